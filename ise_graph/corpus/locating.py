"""From a word to its tokens and from tokens to their characters, quickly for one word or for all."""

import re
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.tokens.markup import Plain

_GLUED = re.compile(r"(?<=[^\W_])|(?<=\w['’_])")
_GOES_ON = re.compile(r"['’_]?[^\W_]")
_SCANS = 100  # of all tokens for one word, which together cost about as much as sorting them
_SEARCHES = 300  # of one text for one word, which together cost about as much as tokenizing it


class _Index:
    """What has been worked out about one corpus. It must not hold the corpus, which it would keep alive."""

    def __init__(self, corpus: Corpus) -> None:
        self.numbers = {word: number for number, word in enumerate(corpus.words)}
        self.scans, self.searches = 0, [0] * len(corpus)
        self.by_word: tuple[NDArray[np.int64], NDArray[np.int64]] | None = None
        self.known, self.spans = np.zeros(len(corpus), bool), np.zeros((len(corpus.tokens), 2), np.int32)

    def tokenize(self, corpus: Corpus, rows: NDArray[np.integer]) -> None:
        for row in rows[~self.known[rows]].tolist():
            self.spans[corpus.offsets[row] : corpus.offsets[row + 1]] = _tokenized(corpus, row)
            self.known[row] = True


_indexes: WeakKeyDictionary[Corpus, _Index] = WeakKeyDictionary()


def numbers_of(corpus: Corpus, words: Sequence[str]) -> list[int]:
    """The places of these words in ``corpus.words``, or none if one of them is not there."""
    numbers = _index(corpus).numbers
    return [numbers[word] for word in words] if all(word in numbers for word in words) else []


def positions_of(corpus: Corpus, number: int) -> NDArray[np.int64]:
    """Where in ``corpus.tokens`` a word stands, in ascending order."""
    index = _index(corpus)
    index.scans += 1
    if index.scans <= _SCANS:
        return np.flatnonzero(corpus.tokens == number)
    if index.by_word is None:
        counts = np.bincount(corpus.tokens, minlength=len(corpus.words))
        index.by_word = np.argsort(corpus.tokens, kind="stable"), np.concatenate([[0], np.cumsum(counts)])
    order, bounds = index.by_word
    return order[bounds[number] : bounds[number + 1]]


def locate(corpus: Corpus, positions: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each of the tokens at ``positions``, its start and end in its document's text."""
    rows = np.searchsorted(corpus.offsets, positions, side="right") - 1
    index, spans, searched = _index(corpus), [], (-1, -1)
    literal = not corpus.tokenizer.lemmas  # which are not in the text as such, so equal counts prove nothing
    found: dict[int, tuple[int, int]] = {}
    if not index.known[rows].all() and len(np.unique(corpus.tokens[positions])) > _SCANS:
        index.tokenize(corpus, np.unique(rows))
    if index.known[rows].all():
        return index.spans[positions].astype(np.int64)
    places, tokens = (positions - corpus.offsets[rows]).tolist(), corpus.tokens[positions].tolist()
    for row, place, token in zip(rows.tolist(), places, tokens, strict=True):
        if not index.known[row] and (row, token) != searched:
            index.searches[row] += 1
            searched = row, token
            found = _search(corpus, row, token) if literal and index.searches[row] <= _SEARCHES else {}
            if not found:
                index.tokenize(corpus, np.array([row]))
        spans.append(index.spans[corpus.offsets[row] + place].tolist() if index.known[row] else found[place])
    return np.array(spans, np.int64).reshape(-1, 2)


def _index(corpus: Corpus) -> _Index:
    if corpus not in _indexes:
        _indexes[corpus] = _Index(corpus)
    return _indexes[corpus]


def _search(corpus: Corpus, row: int, token: int) -> dict[int, tuple[int, int]]:
    """Searching is far quicker than tokenizing, and right if it finds the word as often. Else, nothing."""
    text, word, rules = corpus.documents[row].text, corpus.words[token], corpus.tokenizer
    plain = Plain(text, rules.markup, rules.drop) if rules.markup or rules.drop else None
    text = plain.text if plain else text
    (own,) = np.nonzero(corpus.tokens[corpus.offsets[row] : corpus.offsets[row + 1]] == token)
    lowered, starts, start = text.lower(), [], -1
    while (start := lowered.find(word, start + 1)) >= 0:
        starts.append(start)
    if len(starts) > len(own) or not corpus.tokenizer.segmenter:
        starts = [
            at for at in starts if not (_GLUED.match(lowered, at) or _GOES_ON.match(lowered, at + len(word)))
        ]
    if len(starts) != len(own) or len(lowered) != len(text):
        return {}
    spans = [plain.as_written(at, at + len(word)) if plain else (at, at + len(word)) for at in starts]
    return dict(zip(own.tolist(), spans, strict=True))


def _tokenized(corpus: Corpus, row: int) -> NDArray[np.int32]:
    """The span of each of a document's tokens. A text that was edited since may have too few."""
    length = int(corpus.offsets[row + 1] - corpus.offsets[row])
    spans = [span[1:] for span in corpus.tokenizer.spans(corpus.documents[row].text)]
    return np.array(spans[:length] + [(0, 0)] * (length - len(spans)), np.int32).reshape(-1, 2)
