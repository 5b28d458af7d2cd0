"""Weights that make negatives from a block's own partition act as negatives from all senses.

A context meets a partition's negatives as often as it has edges there, but should meet them by the
partition's share of the noise. Left so, each partition learns an offset of its own, and a sense's
nearest neighbors are the senses that happen to share its partition.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

if TYPE_CHECKING:
    from ise_graph.sense.training.crew import Crew

_LARGEST_WEIGHT = 8.0


@dataclass(frozen=True, eq=False)
class Noise:
    """Each sense's count^0.75, and for each context and identity its edge weight per unit of that noise."""

    senses: NDArray[np.float64]
    contexts: NDArray[np.float64]
    identities: NDArray[np.float64]

    @classmethod
    def of(cls, crew: "Crew") -> Self:
        counts = np.maximum(crew.vocabulary.sense_counts, 1).astype(np.float64)
        noise = np.sqrt(counts * np.sqrt(counts))  # square roots round alike on every machine
        contexts: Any = sum(crew.each_block(_reach, noise))
        identities: Any = sum(_reach(rows, crew.sense_identity[rows], noise) for rows in crew.layout.senses)
        return cls(noise, *(weights / np.maximum(reached, 1) for weights, reached in (contexts, identities)))


def negative_weights(edges: csr_array, due: NDArray[np.float64]) -> NDArray[np.float32]:
    """For each column, the weight of edges that a partition is ``due``, over the weight that it has."""
    weights = column_weights(edges)
    return np.minimum(due / np.where(weights > 0, weights, 1), _LARGEST_WEIGHT).astype(np.float32)


def column_weights(edges: csr_array) -> NDArray[np.float64]:
    return np.bincount(edges.indices, edges.data, edges.shape[1]).astype(np.float64, copy=False)


def _reach(rows: NDArray[np.int64], edges: csr_array, noise: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each column's weight in a partition, and the noise that it meets there."""
    weights = column_weights(edges)
    return np.stack([weights, (weights > 0) * noise[rows].sum()])
