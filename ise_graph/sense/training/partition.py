"""A partition of the senses with all of its edges: what one worker needs to visit a row of blocks.

The compiled modules are imported where they run, so that nothing else waits for numba.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.runtime.errors import InputError
from ise_graph.sense.training.layout import MOST_ROWS, Layout, Matrix, aligned
from ise_graph.sense.training.noise import Noise, column_weights, negative_weights
from ise_graph.sense.training.schedule import Visit


@dataclass(frozen=True, eq=False)
class Summary:
    """All that the driver knows of a partition's edges. ``identities`` are those that it has edges to."""

    context_weights: NDArray[np.float64]
    identities: NDArray[np.int64]
    identity_weights: NDArray[np.float64]


class Outcome(NamedTuple):
    """What a round left in a partition: its copy of the identity vectors, and its sampled loss."""

    identities: Matrix
    loss: float
    scored: int


class Partition:
    senses: Matrix
    outcome: Outcome

    def __init__(
        self,
        rows: NDArray[np.int64],
        edges: csr_array,
        sense_identity: csr_array,
        layout: Layout,
        noise: Noise,
    ) -> None:
        """``edges`` are the sense-context edges of ``rows``; ``sense_identity`` is the whole network's."""
        from ise_graph.sense.training.tables import Tables

        identity_edges, own_noise = sense_identity[rows], noise.senses[rows]
        identities = np.unique(identity_edges.indices).astype(np.int64)
        if len(identities) > MOST_ROWS:
            raise InputError(
                f"{len(rows):,} senses have edges to {len(identities):,} identities, and at most "
                f"{MOST_ROWS:,} can be trained together. Give each sense one identity."
            )
        identity_places = np.zeros(sense_identity.shape[1], np.int64)
        identity_places[identities] = np.arange(len(identities))
        self._contexts = Tables.of(edges, layout.context_places, len(layout))
        self._identities = Tables.of(identity_edges, identity_places)
        self._noise = Tables.of(csr_array(own_noise[:, None]), np.zeros(1, np.int64))
        weights = negative_weights(edges, noise.contexts * own_noise.sum())
        self._context_noise = [weights[columns] for columns in layout.contexts]
        weights = negative_weights(identity_edges, noise.identities * own_noise.sum())
        self._identity_noise = weights[identities]
        self.summary = Summary(self._contexts.weights, identities, column_weights(identity_edges)[identities])

    def begin_round(self, identities: Matrix) -> None:
        self.outcome = Outcome(aligned(identities[self.summary.identities]), 0.0, 0)

    def visit(self, visit: Visit, contexts: Matrix, negative: int) -> None:
        from ise_graph.sense.training.kernel import native_lanes, visitor

        identities, loss, scored = self.outcome
        table, weights = self._contexts[visit.contexts], self._context_noise[visit.contexts]
        added = visitor(negative, native_lanes())(
            self.senses,
            self._noise[0],
            (contexts, table, weights, visit.context_samples),
            (identities, self._identities[0], self._identity_noise, visit.identity_samples),
            visit.rate,
            visit.contexts_learn,
            visit.seed,
            visit.loss_stride,
        )
        self.outcome = Outcome(identities, loss + added[0], scored + added[1])


def compile_kernels(negative: int) -> None:
    """Compile, or read the cache, now: in a pool's thread it would hold up Ctrl-C."""
    edge, rows, row = csr_array(np.ones((1, 1))), np.zeros(1, np.int64), np.zeros((1, 1), np.float32)
    partition = Partition(rows, edge, edge, Layout([rows], [rows]), Noise(*np.ones((3, 1))))
    partition.senses = aligned(row)
    partition.begin_round(row)
    partition.visit(Visit(0, 0, 1, 1, 0.0, True, 0, 1), aligned(row), negative)
