"""From a token back to the passage in which it was written."""

import re
from typing import NamedTuple

import numpy as np

from ise_graph.text.corpus import Corpus
from ise_graph.text.locating import locate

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

    def at(self, position: int) -> Quotation:
        """The passage around ``corpus.tokens[position]``, on one line."""
        row = int(np.searchsorted(self._corpus.offsets, position, side="right")) - 1
        document = self._corpus.documents[row]
        text, (start, end) = document.text, locate(self._corpus, np.array([position]))[0].tolist()
        before, after = text[max(0, start - _MARGIN) : start], text[end : end + _MARGIN]
        if start > _MARGIN:
            before = "…" + re.sub(r"^\S{0,20}\s+", "", before)
        if end + _MARGIN < len(text):
            after = re.sub(r"\s+\S{0,20}$", "", after) + "…"
        before, word, after = (_SPACE.sub(" ", part) for part in (before, text[start:end], after))
        return Quotation(before.lstrip(), word, after.rstrip(), document.id)
