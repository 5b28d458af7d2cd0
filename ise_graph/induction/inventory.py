"""What is kept of a word's meanings, so that later mentions get the same numbers."""

import io
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Inventory:
    """A mention goes to the row with the best ``weights @ features + biases``, and gets that row's number.

    The features are a pretrained model's vector or, if there are ``words``, their weights around the mention.
    """

    numbers: NDArray[np.int32]
    weights: NDArray[np.float16]
    biases: NDArray[np.float32]
    words: tuple[str, ...] = ()

    def merged(self, keep: int, *others: int) -> Self:
        """The inventory in which ``keep`` also takes the mentions of ``others``."""
        return replace(
            self, numbers=np.where(np.isin(self.numbers, others), keep, self.numbers).astype(np.int32)
        )

    def to_bytes(self) -> bytes:
        words = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        np.savez_compressed(file := io.BytesIO(), self.numbers, self.weights, self.biases, words)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        numbers, weights, biases, words = np.load(io.BytesIO(data)).values()
        return cls(numbers, weights, biases, tuple(words.tobytes().decode().splitlines()))
