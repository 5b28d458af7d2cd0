"""From a token back to the passage in which it was written."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ise_graph.text.corpus import Corpus

_MARGIN = 70  # characters on each side of the word
_SPACE = re.compile(r"\s+")


class Quotation(NamedTuple):
    """``word`` is spelled as its author did, and ``document`` is an id."""

    before: str
    word: str
    after: str
    document: str

    @property
    def text(self) -> str:
        return self.before + self.word + self.after


class Quoter:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._spans = lru_cache(256)(lambda row: corpus.tokenizer.spans(corpus.documents[row].text))

    def at(self, position: int) -> Quotation:
        """The passage around ``corpus.tokens[position]``, on one line."""
        row = int(np.searchsorted(self._corpus.offsets, position, side="right")) - 1
        document = self._corpus.documents[row]
        text, (start, end) = document.text, self._locate(row, position)
        before, after = text[max(0, start - _MARGIN) : start], text[end : end + _MARGIN]
        if start > _MARGIN:
            before = "…" + re.sub(r"^\S{0,20}\s+", "", before)
        if end + _MARGIN < len(text):
            after = re.sub(r"\s+\S{0,20}$", "", after) + "…"
        before, word, after = (_SPACE.sub(" ", part) for part in (before, text[start:end], after))
        return Quotation(before.lstrip(), word, after.rstrip(), document.id)

    def _locate(self, row: int, position: int) -> tuple[int, int]:
        corpus = self._corpus
        text, first = corpus.documents[row].text, int(corpus.offsets[row])
        same = corpus.tokens[first : corpus.offsets[row + 1]] == corpus.tokens[position]
        # Searching is far quicker than tokenizing, and right if it finds the word as often.
        word, lowered = corpus.words[corpus.tokens[position]], text.lower()
        starts, start = [], -1
        while (start := lowered.find(word, start + 1)) >= 0:
            end = start + len(word)
            if not (lowered[start - 1 : start].isalnum() or lowered[end : end + 1].isalnum()):
                starts.append(start)
        if len(starts) == np.count_nonzero(same) and len(lowered) == len(text):
            start = starts[np.count_nonzero(same[: position - first])]
            return start, start + len(word)
        spans = self._spans(row)
        return spans[position - first][1:] if position - first < len(spans) else (0, 0)
