"""Alias tables, which draw an edge in proportion to its weight with one read of memory."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.runtime.compiling import compiled
from ise_graph.runtime.errors import InputError
from ise_graph.sense.training.layout import MOST_ROWS


@dataclass(frozen=True, eq=False)
class Tables:
    """One table for each partition of a matrix's columns, and the weight that each holds.

    An entry is three uint32: a threshold, the edge drawn below it, and the edge drawn otherwise.
    An edge is its row x ``MOST_ROWS`` + its column within the partition.
    """

    entries: NDArray[np.uint32]
    starts: NDArray[np.int64]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, edges: csr_array, places: NDArray[np.int64], partitions: int = 1) -> Self:
        """``places`` gives each column's partition x ``MOST_ROWS`` + its column there."""
        weights = edges.data.astype(np.float64)
        if not np.isfinite(weights.sum()) or weights.min(initial=0) < 0:
            wrong = weights[np.argmax(np.where(weights < 0, np.inf, weights))]
            raise InputError(f"An edge has the weight {wrong}. Weights must be finite and not negative.")
        starts, totals = np.zeros(partitions + 1, np.int64), np.zeros(partitions)
        entries = np.empty((np.count_nonzero(weights), 3), np.uint32)
        _compiled_fill(edges.indptr.astype(np.int64), places[edges.indices], weights, entries, starts, totals)
        return cls(entries, starts, totals)

    def __getitem__(self, partition: int) -> NDArray[np.uint32]:
        return self.entries[self.starts[partition] : self.starts[partition + 1]]


def _fill(indptr: Any, places: Any, weights: Any, entries: Any, starts: Any, totals: Any) -> None:
    partitions = len(totals)
    for edge in range(len(weights)):
        if weights[edge] > 0:
            starts[places[edge] // MOST_ROWS + 1] += 1
            totals[places[edge] // MOST_ROWS] += weights[edge]
    ends = np.empty(partitions, np.int64)
    for partition in range(partitions):
        ends[partition] = starts[partition]
        starts[partition + 1] += starts[partition]

    shares = np.empty(len(entries), np.float64)  # of one entry's probability
    for row in range(len(indptr) - 1):
        for edge in range(indptr[row], indptr[row + 1]):
            if weights[edge] > 0:
                partition = places[edge] // MOST_ROWS
                at = ends[partition]
                ends[partition] += 1
                entries[at, 0] = 0
                entries[at, 1] = entries[at, 2] = row * MOST_ROWS + places[edge] % MOST_ROWS
                shares[at] = weights[edge] / totals[partition] * (starts[partition + 1] - starts[partition])

    # Vose's method in one sweep: each light entry is filled up from the next heavy one.
    for partition in range(partitions):
        heavy, end = starts[partition], ends[partition]
        for at in range(starts[partition], end):
            light = at
            while light <= at and shares[light] < 1:
                while heavy < end and shares[heavy] < 1:
                    heavy += 1
                if heavy == end:
                    break
                entries[light, 0] = np.uint32(shares[light] * 2.0**32)
                entries[light, 2] = entries[heavy, 1]
                shares[heavy] -= 1 - shares[light]
                light = heavy


_compiled_fill = compiled(_fill, MOST_ROWS)
