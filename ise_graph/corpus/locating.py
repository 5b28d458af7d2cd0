"""The index of a corpus: from a word to its tokens, and from tokens to their characters."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary, proxy

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.tokens.markup import Plain
from ise_graph.corpus.tokens.spelling import fold, unaccented
from ise_graph.corpus.tokens.tokenizer import Tokenizer

_SPACE = re.compile(r"(\s+)")
_CACHED_CHUNKS = 500_000


class Spellings:
    """Numbers words, and finds them again however a query spells them.

    Two Greek words match if one lacks its accent, and not if they have it in different places.
    """

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str] = ()) -> None:
        self._tokenizer = replace(tokenizer, possessives=True)
        self._numbers: dict[str, int] = {}
        self._by_key: dict[str, set[int]] = defaultdict(set)
        self._by_unaccented: dict[str, set[int]] = defaultdict(set)
        for word in words:
            self.number(word)

    def number(self, word: str) -> int:
        if word not in self._numbers:
            self._numbers[word] = len(self._numbers)
            for key in self._keys(word):
                self._by_key[key].add(self._numbers[word])
                for bare in unaccented(key):
                    self._by_unaccented[bare].add(self._numbers[word])
        return self._numbers[word]

    def fitting(self, word: str) -> list[int]:
        keys = {fold(word)} if "*" in word else self._keys(word)
        either = keys.union(*map(unaccented, keys))
        return sorted(_filed(self._by_key, either) | _filed(self._by_unaccented, keys))

    def _keys(self, word: str) -> set[str]:
        return {fold(word), fold(self._tokenizer._base(word))}


def _filed(numbers: dict[str, set[int]], keys: set[str]) -> set[int]:
    """The numbers under these keys, in which * stands for any letters."""
    for pattern in [re.sub(r"[\[?]", r"[\g<0>]", key) for key in keys if "*" in key]:
        keys = keys | {key for key in numbers if fnmatchcase(key, pattern)}
    return {number for key in keys for number in numbers.get(key, ())}


class Index:
    """What has been worked out about one corpus, each part when it is first needed."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._rules = proxy(corpus), corpus.tokenizer  # the corpus must be free to go
        self.numbers = {word: number for number, word in enumerate(corpus.words)}
        self.known, self.spans = np.zeros(len(corpus), bool), np.zeros((len(corpus.tokens), 2), np.int32)
        self.written = Spellings(self._rules)
        self.stop_words = Spellings(self._rules, self._rules.stop_words)
        # Most of what stands between two spaces has been seen before, so the loop over a text runs in C.
        self._cached = lru_cache(_CACHED_CHUNKS)(self._packed)

    @cached_property
    def vocabulary(self) -> Spellings:
        return Spellings(self._rules, self._corpus.words)

    @cached_property
    def by_word(self) -> csr_array:
        """Words x positions."""
        tokens = self._corpus.tokens
        shape = len(self._corpus.words), len(tokens)
        return csr_array((np.ones(len(tokens), bool), (tokens, np.arange(len(tokens)))), shape)

    def plain(self, row: int) -> Plain:
        return self._rules._plain(self._corpus.documents[row].text)

    def words(self, text: str) -> NDArray[np.int32]:
        """A row a word of a plain text: its number in ``written``, whether it is kept, its start and end."""
        parts = _SPACE.split(text)
        packed = list(map(self._cached, parts[::2]))
        sizes = np.fromiter(map(len, parts), np.int32, len(parts))
        counts = np.fromiter(map(len, packed), np.int32, len(packed)) // 16
        words = np.frombuffer(bytearray().join(packed), np.int32).reshape(-1, 4)
        words[:, 2:] += np.repeat((np.cumsum(sizes, dtype=np.int32) - sizes)[::2], counts)[:, None]
        return words

    def tokens(self, text: str) -> NDArray[np.int32]:
        """The start and end of each token of a plain text."""
        if self._rules.phrases:
            kept = [span[1:] for span in self._rules._all_spans(text) if self._rules._keeps(span.word)]
            return np.array(kept, np.int32).reshape(-1, 2)
        words = self.words(text)
        return words[words[:, 1] > 0, 2:]

    def _packed(self, chunk: str) -> bytes:
        rules, packed = self._rules, array("i")
        for word, start, end in rules._words(chunk):
            packed.extend((self.written.number(word), rules._keeps(rules._base(word)), start, end))
        return packed.tobytes()


_indexes: WeakKeyDictionary[Corpus, Index] = WeakKeyDictionary()


def index_of(corpus: Corpus) -> Index:
    if corpus not in _indexes:
        _indexes[corpus] = Index(corpus)
    return _indexes[corpus]


def numbers_of(corpus: Corpus, words: Sequence[str]) -> list[int]:
    """The places of these words in ``corpus.words``, or none if one of them is not there."""
    numbers = index_of(corpus).numbers
    return [numbers[word] for word in words] if all(word in numbers for word in words) else []


def positions_of(corpus: Corpus, number: int) -> NDArray[np.int64]:
    """Where in ``corpus.tokens`` a word stands, in ascending order."""
    by_word = index_of(corpus).by_word
    return np.array(by_word.indices[by_word.indptr[number] : by_word.indptr[number + 1]], np.int64)


def rows_at(corpus: Corpus, positions: NDArray[np.integer]) -> NDArray[np.int64]:
    """The documents that hold these tokens."""
    return np.searchsorted(corpus.offsets, positions, side="right") - 1


def locate(corpus: Corpus, positions: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each of the tokens at ``positions``, its start and end in its document's text."""
    index, rows = index_of(corpus), rows_at(corpus, positions)
    for row in np.unique(rows[~index.known[rows]]).tolist():
        plain, (first, last) = index.plain(row), corpus.offsets[row : row + 2]
        # A text that was edited since may have more tokens or fewer.
        spans = index.tokens(plain.text)[: last - first]
        index.spans[first : first + len(spans)], index.known[row] = plain.all_as_written(spans), True
    return index.spans[positions].astype(np.int64)
