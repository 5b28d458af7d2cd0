"""What is kept of a word's meanings, so that later mentions get the same numbers."""

import io
import json
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.induction.encodings import Encodings
from ise_graph.induction.neighbors import surroundings
from ise_graph.induction.passages import passages_of
from ise_graph.text.mentions import Mentions

_PENALTY = 2.0  # of a ridge regression on rows of about unit length
_AT_ONCE = 20_000  # mentions


@dataclass(frozen=True, eq=False)
class Inventory:
    """A mention goes to the row with the best ``weights @ features + biases``, and gets that row's number.

    The features are a pretrained model's vector or, if there are ``words``, their weights around the mention.
    """

    numbers: NDArray[np.int32]
    weights: NDArray[np.float16]
    biases: NDArray[np.float32]
    words: tuple[str, ...] = ()

    @classmethod
    def single(cls) -> Self:
        """The inventory of a word with one meaning."""
        return cls(np.ones(1, np.int32), np.zeros((1, 0), np.float16), np.zeros(1, np.float32))

    @property
    def is_single(self) -> bool:
        return bool(np.all(self.numbers == self.numbers[0]))

    def rows(self, mentions: Mentions, encodings: Encodings) -> NDArray[np.intp]:
        """The best row for each mention."""
        found = np.zeros(len(mentions), np.intp)
        for first in range(0, 0 if self.is_single else len(mentions), _AT_ONCE):
            part = slice(first, first + _AT_ONCE)
            found[part] = (self._scores(mentions.select(part), encodings) + self.biases).argmax(axis=1)
        return found

    def _scores(self, mentions: Mentions, encodings: Encodings) -> NDArray[np.float64]:
        weights = self.weights.T.astype(np.float64)
        if not self.words:
            return encodings.of(passages_of(mentions)) @ weights
        around, rows = surroundings(mentions), {word: row for row, word in enumerate(self.words)}
        near = np.unique(around.indices)
        own = np.array([rows.get(mentions.corpus.words[word], -1) for word in near.tolist()], np.intp)
        return around[:, near[own >= 0]] @ weights[own[own >= 0]]

    def merged(self, keep: int, *others: int) -> Self:
        """The inventory in which ``keep`` also takes the mentions of ``others``."""
        return replace(
            self, numbers=np.where(np.isin(self.numbers, others), keep, self.numbers).astype(np.int32)
        )

    def to_bytes(self) -> bytes:
        words = np.frombuffer(json.dumps(self.words).encode(), np.uint8)
        np.savez_compressed(file := io.BytesIO(), self.numbers, self.weights, self.biases, words)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        numbers, weights, biases, words = np.load(io.BytesIO(data)).values()
        return cls(numbers, weights, biases, tuple(json.loads(words.tobytes())))


def ridge(products: NDArray[np.floating], targets: NDArray[np.floating]) -> NDArray[np.floating]:
    """The weight of each example in a ridge regression, from the examples' inner products."""
    return np.linalg.solve(products + _PENALTY * np.eye(len(products)), targets)
