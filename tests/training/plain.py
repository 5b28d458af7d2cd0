"""What tests and benchmarks hold training to: Algorithm 1 one edge at a time, and unrefined vectors."""

from typing import Any

import numpy as np
from numba.extending import register_jitable
from scipy.sparse import csr_array

from ise_graph.options.training import Training
from ise_graph.runtime.compiling import compiled
from ise_graph.sense.model.embedding import Embedding
from ise_graph.sense.network import Network
from ise_graph.sense.training.crew import Threads
from ise_graph.sense.training.state import State
from ise_graph.sense.training.trainer import fit

_EDGES_PER_DRAW = 1 << 20


def train_unrefined(network: Network, **options: Any) -> Embedding:
    with Threads(network) as crew:
        return fit(crew, Training(**options))


def train_plainly(
    network: Network,
    *,
    samples: int,
    vector_size: int = 100,
    negative: int = 5,
    learning_rate: float = 0.025,
    seed: int = 1,
) -> Embedding:
    """Draw one edge from each network in turn, each with negatives of its own, and step on it."""
    state, random = State.cold(network.vocabulary, vector_size, seed), np.random.default_rng([seed, 1])
    context_edges, identity_edges = _Urn(network.sense_context), _Urn(network.sense_identity)
    noise = _Urn(csr_array(network.vocabulary.sense_counts[:, None] ** 0.75))
    iterations = samples // 2
    for first in range(0, iterations, _EDGES_PER_DRAW):
        times = np.arange(first, min(first + _EDGES_PER_DRAW, iterations))
        _iterate(
            state.senses,
            state.contexts,
            state.identities,
            np.stack(
                [*context_edges.draw(random, len(times)), *identity_edges.draw(random, len(times))], axis=1
            ),
            noise.draw(random, len(times) * 2 * negative)[0].reshape(len(times), 2, negative),
            (learning_rate * (1 - times / iterations)).astype(np.float32),
        )
    return Embedding(network.vocabulary, state.senses, state.contexts, state.identities, network.settings)


class _Urn:
    def __init__(self, edges: csr_array) -> None:
        self._edges, self._ends = edges.tocoo(), np.cumsum(edges.data, dtype=np.float64)

    def draw(self, random: np.random.Generator, count: int) -> tuple[Any, Any]:
        """Rows and columns in proportion to their weight. Searching in sorted order is much faster."""
        drawn = np.searchsorted(self._ends, np.sort(random.random(count)) * self._ends[-1], side="right")
        random.shuffle(drawn)
        return self._edges.row[drawn].astype(np.int64), self._edges.col[drawn].astype(np.int64)


@compiled
def _iterate(senses: Any, contexts: Any, identities: Any, edges: Any, negatives: Any, rates: Any) -> None:
    for time in range(len(rates)):
        _step(senses, edges[time, 0], contexts[edges[time, 1]], negatives[time, 0], rates[time])
        _step(senses, edges[time, 2], identities[edges[time, 3]], negatives[time, 1], rates[time])


@register_jitable(fastmath=True)
def _step(senses: Any, sense: int, partner: Any, negatives: Any, rate: float) -> None:
    """Ascend log sigmoid(sense . partner) + the sum of log sigmoid(-negative . partner)."""
    change = np.zeros(len(partner), np.float32)
    for k in range(1 + len(negatives)):
        vector, score = senses[negatives[k - 1] if k else sense], np.float32(0)
        for index in range(len(partner)):
            score += vector[index] * partner[index]
        gradient = np.float32(rate * ((k == 0) - 1 / (1 + np.exp(-score))))
        for index in range(len(partner)):
            change[index] += gradient * vector[index]
            vector[index] += gradient * partner[index]
    for index in range(len(partner)):
        partner[index] += change[index]
