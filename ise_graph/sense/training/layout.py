"""Senses and contexts dealt into partitions. The deal depends on the vocabulary alone."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ise_graph.sense.model.geometry import Matrix as Matrix
from ise_graph.sense.network.vocabulary import Vocabulary

BATCH = 16  # edges that the kernel steps on at once
LINE = 16  # floats in a cache line; rows are whole lines
MOST_ROWS = 1 << 16  # the tables give a row of a partition 16 bits
_FEWEST_ROWS = 64  # with fewer, a partition's senses are a poor sample to draw negatives from
_TOKENS_PER_BLOCK = 4_000
_MOST_PARTITIONS = 128
_BALANCED_DEALS = 512


@dataclass(frozen=True, eq=False)
class Layout:
    """``senses[p]`` and ``contexts[p]`` are the vocabulary's rows in partition ``p``, commonest first."""

    senses: list[NDArray[np.int64]]
    contexts: list[NDArray[np.int64]]

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        """A power of two of partitions: more for more text, and never a function of the workers."""
        sizes = len(vocabulary), len(vocabulary.words)
        suited = min(
            (vocabulary.sense_counts.sum() / _TOKENS_PER_BLOCK) ** 0.5,
            min(sizes) / _FEWEST_ROWS,
            _MOST_PARTITIONS,
        )
        count = 1
        while 2 * count <= suited or count * MOST_ROWS < max(sizes):
            count *= 2
        return cls(_deal(vocabulary.sense_counts, count), _deal(vocabulary.word_counts, count))

    def __len__(self) -> int:
        return len(self.senses)

    @cached_property
    def context_places(self) -> NDArray[np.int64]:
        """For each word, its partition x ``MOST_ROWS`` + its row there."""
        places = np.empty(sum(map(len, self.contexts)), np.int64)
        for partition, rows in enumerate(self.contexts):
            places[rows] = partition * MOST_ROWS + np.arange(len(rows))
        return places


def mix(state: Any) -> Any:
    """splitmix64's output function, for a uint64 or an array of them."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


def aligned(matrix: Matrix) -> Matrix:
    """A copy whose rows are whole cache lines, padded with zeros. Training leaves the padding zero."""
    rows, width = len(matrix), -(-matrix.shape[1] // LINE) * LINE
    memory = np.zeros(rows * width + LINE, np.float32)
    start = -memory.ctypes.data // 4 % LINE
    copy = memory[start : start + rows * width].reshape(rows, width)
    copy[:, : matrix.shape[1]] = matrix
    return copy


def split(matrix: Matrix, partitions: list[NDArray[np.int64]]) -> list[Matrix]:
    """The partitions' rows, aligned, in one allocation so that it can have huge pages."""
    return cut(aligned(matrix[np.concatenate(partitions)]), partitions)


def cut(matrix: Matrix, partitions: list[NDArray[np.int64]]) -> list[Matrix]:
    """Views of a matrix that has the partitions' rows one after the other."""
    return np.split(matrix, np.cumsum([*map(len, partitions)])[:-1])


def join(parts: list[Matrix], partitions: list[NDArray[np.int64]], vector_size: int) -> Matrix:
    matrix = np.empty((sum(map(len, partitions)), vector_size), np.float32)
    for part, rows in zip(parts, partitions, strict=True):
        matrix[rows] = part[:, :vector_size]
    return matrix


def _deal(counts: NDArray[np.int64], partitions: int) -> list[NDArray[np.int64]]:
    """Equal numbers of rows, of nearly equal weight: in each deal the lightest hand gets the heaviest."""
    # Ties in the vocabulary's order would give a partition the senses of one identity.
    order = np.lexsort((mix(np.arange(1, len(counts) + 1, dtype=np.uint64)), -counts))
    hands = np.arange(len(counts)) % partitions
    loads = np.zeros(partitions)
    for start in range(0, min(len(counts), _BALANCED_DEALS * partitions), partitions):
        dealt = counts[order[start : start + partitions]]
        takers = np.argsort(loads, kind="stable")[: len(dealt)]
        hands[start : start + partitions] = takers
        loads[takers] += dealt
    # The first hands stay a little heavier. Reversed bits spread them over a cluster's ranges of partitions.
    return [order[hands == hand] for hand in sorted(range(partitions), key=lambda hand: f"{hand:032b}"[::-1])]
