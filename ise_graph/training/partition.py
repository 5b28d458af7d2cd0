"""A partition of the senses with all of its edges: what one worker needs to visit a row of blocks."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.errors import InputError
from ise_graph.training.kernel import native_lanes, visitor
from ise_graph.training.layout import MOST_ROWS, Matrix, aligned
from ise_graph.training.schedule import Visit
from ise_graph.training.tables import Tables


@dataclass(frozen=True, eq=False)
class Summary:
    """All that the driver knows of a partition's edges. ``identities`` are those that it has edges to."""

    context_weights: NDArray[np.float64]
    identities: NDArray[np.int64]
    identity_weights: NDArray[np.float64]
    noise_weight: float


class Outcome(NamedTuple):
    """What a round left in a partition: its copy of the identity vectors, and its sampled loss."""

    identities: Matrix
    loss: float
    scored: int


class Partition:
    senses: Matrix

    def __init__(
        self,
        sense_context: csr_array,
        sense_identity: csr_array,
        counts: NDArray[np.int64],
        context_places: NDArray[np.int64],
        partitions: int,
    ) -> None:
        identities = np.unique(sense_identity.indices).astype(np.int64)
        if len(identities) > MOST_ROWS:
            raise InputError(
                f"{len(counts):,} senses have edges to {len(identities):,} identities, and at most "
                f"{MOST_ROWS:,} can be trained together. Give each sense one identity."
            )
        identity_places = np.zeros(sense_identity.shape[1], np.int64)
        identity_places[identities] = np.arange(len(identities))
        noise = np.maximum(counts, 1).astype(np.float64)
        noise = np.sqrt(noise * np.sqrt(noise))  # count^0.75; square roots round alike on every machine
        self._contexts = Tables.of(sense_context, context_places, partitions)
        self._identities = Tables.of(sense_identity, identity_places)
        self._noise = Tables.of(csr_array(noise[:, None]), np.zeros(1, np.int64))
        identity_weights = np.bincount(identity_places[sense_identity.indices], sense_identity.data)
        self.summary = Summary(self._contexts.weights, identities, identity_weights, self._noise.weights[0])

    def begin_round(self, identities: Matrix) -> None:
        self.outcome = Outcome(aligned(identities[self.summary.identities]), 0.0, 0)

    def visit(self, visit: Visit, contexts: Matrix, negative: int) -> None:
        identities, loss, scored = self.outcome
        tables = self._contexts[visit.contexts], self._identities[0], self._noise[0]
        added = visitor(negative, native_lanes())(self.senses, contexts, identities, *tables, *visit[2:])
        self.outcome = Outcome(identities, loss + added[0], scored + added[1])


def compile_kernels(negative: int) -> None:
    """Compile, or read the cache, now: in a pool's thread it would hold up Ctrl-C."""
    edge, zero = csr_array(np.ones((1, 1))), np.zeros(1, np.int64)
    partition, row = Partition(edge, edge, zero, zero, 1), np.zeros((1, 1), np.float32)
    partition.senses = aligned(row)
    partition.begin_round(row)
    partition.visit(Visit(0, 0, 1, 1, 0.0, 1.0, 0, 1), aligned(row), negative)
