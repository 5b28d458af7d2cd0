"""What repeats something before it. Quotations, form letters and reposts say nothing new."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.corpus.corpus import Corpus
from ise_graph.corpus.mentions import Mentions


class Copies(NamedTuple):
    """Equal things share a number. The numbers count from 0, in the order in which they first appear."""

    numbers: NDArray[np.int32]

    @classmethod
    def of(cls, keys: Iterable[Hashable]) -> Self:
        known: dict[Hashable, int] = {}
        return cls(np.array([known.setdefault(key, len(known)) for key in keys], np.int32))

    @classmethod
    def of_rows(cls, rows: NDArray[Any]) -> Self:
        return cls.of(map(np.ndarray.tobytes, rows))

    @classmethod
    def of_documents(cls, corpus: Corpus) -> Self:
        """Those with the same tokens, if they have any."""
        texts = np.split(corpus.tokens, corpus.offsets[1:-1])
        return cls.of(tokens.tobytes() or row for row, tokens in enumerate(texts))

    @classmethod
    def of_mentions(cls, mentions: Mentions) -> Self:
        """Those with the same three tokens a side."""
        return cls.of_rows(mentions.neighbors(3))

    @property
    def firsts(self) -> NDArray[np.bool_]:
        return np.diff(np.maximum.accumulate(self.numbers), prepend=-1) > 0

    @property
    def sizes(self) -> NDArray[np.intp]:
        """For each, how many there are of it."""
        return np.bincount(self.numbers)[self.numbers]
