"""Look through the texts for what the tokens cannot give: stop words, phrases, signs and wildcards."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.queries import Query
from ise_graph.corpus.tokens.markup import Plain
from ise_graph.corpus.tokens.tokenizer import Tokenizer
from ise_graph.corpus.tokens.variants import fold

_SPACE = re.compile(r"(\s+)")
_CACHED_CHUNKS = 500_000


class _Words:
    """Numbers words, and finds them again however a query spells them."""

    def __init__(self, tokenizer: Tokenizer, words: Iterable[str] = ()) -> None:
        self._tokenizer = replace(tokenizer, possessives=True)
        self._numbers: dict[str, int] = {}
        self._by_key: dict[str, set[int]] = defaultdict(set)
        for word in words:
            self.number(word)

    def number(self, word: str) -> int:
        if word not in self._numbers:
            self._numbers[word] = len(self._numbers)
            for key in self._keys(word):
                self._by_key[key].add(self._numbers[word])
        return self._numbers[word]

    def fitting(self, word: str) -> list[int]:
        if "*" in word:
            wanted = re.sub(r"[\[?]", r"[\g<0>]", fold(word))
            keys = {key for key in self._by_key if fnmatchcase(key, wanted)}
        else:
            keys = self._keys(word)
        return sorted({number for key in keys for number in self._by_key.get(key, ())})

    def _keys(self, word: str) -> set[str]:
        return {fold(word), fold(self._tokenizer._base(word))}


class _Reader(dict[str, bytes]):
    """A cache from what stands between two spaces to its words, so that the loop over a text runs in C."""

    def __init__(self, corpus: Corpus) -> None:
        rules = self._tokenizer = corpus.tokenizer
        self.written, self.vocabulary = _Words(rules), _Words(rules, corpus.words)
        self.stop_words = _Words(rules, rules.stop_words)

    def __missing__(self, chunk: str) -> bytes:
        rules, packed = self._tokenizer, array("i")
        for word, start, end in rules._words(chunk):
            packed.extend((self.written.number(word), rules._keeps(rules._base(word)), start, end))
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        return self.setdefault(chunk, packed.tobytes())

    def read(self, text: str) -> NDArray[np.int32]:
        """A row a word of a text without markup: its number, whether it is kept, its start and its end."""
        parts = _SPACE.split(text)
        packed = list(map(self.__getitem__, parts[::2]))
        sizes = np.fromiter(map(len, parts), np.int32, len(parts))
        counts = np.fromiter(map(len, packed), np.int32, len(packed)) // 16
        words = np.frombuffer(bytearray().join(packed), np.int32).reshape(-1, 4)
        words[:, 2:] += np.repeat((np.cumsum(sizes, dtype=np.int32) - sizes)[::2], counts)[:, None]
        return words


_readers: WeakKeyDictionary[Corpus, _Reader] = WeakKeyDictionary()


def tokens_for(corpus: Corpus, word: str) -> list[int] | None:
    """The places in ``corpus.words`` of a word's spellings, or None if some may be no tokens."""
    reader = _reader(corpus)
    unsure = reader.stop_words.fitting(word) or ("*" in word and corpus.tokenizer.lemmas)
    return None if unsure else reader.vocabulary.fitting(word)


def search(corpus: Corpus, query: Query) -> NDArray[np.int64]:
    """A row a mention: its document's row, position, width, start and end."""
    rules, reader, rows = corpus.tokenizer, _reader(corpus), _candidates(corpus, query)
    if not len(rows):
        return np.empty((0, 5), np.int64)

    def plain(row: int) -> Plain:
        return Plain(corpus.documents[row].text, rules.markup, rules.drop)

    tables = [reader.read(plain(row).text) for row in rows.tolist()]
    bounds = np.cumsum([0, *map(len, tables)])
    numbers = np.concatenate([table[:, 0] for table in tables])
    firsts = np.flatnonzero(np.isin(numbers, reader.written.fitting(query.words[0])))
    for step, word in enumerate(query.words[1:], 1):
        firsts = firsts[firsts + step < bounds[np.searchsorted(bounds, firsts, "right")]]
        firsts = firsts[np.isin(numbers[firsts + step], reader.written.fitting(word))]

    found, size = [], len(query.words)
    owners, cuts = np.unique(np.searchsorted(bounds, firsts, "right") - 1, return_index=True)
    for owner, own in zip(owners.tolist(), np.split(firsts, cuts[1:]), strict=False):
        row, table = int(rows[owner]), tables[owner]
        text = plain(row)
        places = (table[at : at + size, 2:].tolist() for at in (own - bounds[owner]).tolist())
        spans = np.array([span for at in places if (span := query.span(text.text, at))]).reshape(-1, 2)
        tokens = table[table[:, 1] > 0, 2:]
        if rules.phrases:
            kept = [span[1:] for span in rules._all_spans(text.text) if rules._keeps(span.word)]
            tokens = np.array(kept, np.int32).reshape(-1, 2)
        before = np.searchsorted(tokens[:, 1], spans[:, 0], "right")
        widths = np.searchsorted(tokens[:, 0], spans[:, 1]) - before
        positions = np.minimum(corpus.offsets[row] + before, corpus.offsets[row + 1] - 1).clip(0)
        for position, width, span in zip(positions.tolist(), widths.tolist(), spans.tolist(), strict=True):
            found.append((row, position, width, *text.as_written(*span)))
    return np.array(found, np.int64).reshape(-1, 5)


def _candidates(corpus: Corpus, query: Query) -> NDArray[np.int64]:
    """The documents that have those of the words that are tokens. A phrase's token would hide its words."""
    rows = np.arange(len(corpus) if query.words else 0)
    for word in () if corpus.tokenizer.phrases else query.words:
        if (tokens := tokens_for(corpus, word)) is not None:
            positions = np.flatnonzero(np.isin(corpus.tokens, tokens))
            rows = np.intersect1d(rows, np.searchsorted(corpus.offsets, positions, "right") - 1)
    return rows


def _reader(corpus: Corpus) -> _Reader:
    if corpus not in _readers:
        _readers[corpus] = _Reader(corpus)
    return _readers[corpus]
