"""Who carries out the schedule: threads here, or the workers of a cluster (``cluster``)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.corpus.settings import Settings
from ise_graph.runtime import progress
from ise_graph.runtime.spreading import current_cluster
from ise_graph.sense.network import Network
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.layout import Layout, Matrix, join, split
from ise_graph.sense.training.noise import Noise
from ise_graph.sense.training.partition import Outcome, Partition, Summary, compile_kernels
from ise_graph.sense.training.schedule import Schedule, Visit

# Takes the vocabulary's rows of one partition, their edges, and further arguments, which it must not change.
BlockFunction = Callable[..., Any]


class VectorsLostError(Exception):
    """A worker died with its vectors. Its successor is ready for ``Crew.load``."""


class Crew(ABC):
    """Holds a network's edges a partition at a time, and trains the partitions.

    Lists have an item for each partition, and matrices are in the vocabulary's order. Steps that are written
    against this give the same bytes on one machine and on a cluster.
    """

    workers: int
    fingerprint: str
    may_lose_vectors = False

    def __init__(self, vocabulary: Vocabulary, sense_identity: csr_array, settings: Settings) -> None:
        self.vocabulary, self.sense_identity, self.settings = vocabulary, sense_identity, settings
        self.layout = Layout.of(vocabulary)

    @abstractmethod
    def each_block(self, function: BlockFunction, *arguments: Any) -> Iterator[Any]:
        """The function's result for each partition, in order."""

    def map_rows(self, function: BlockFunction, *arguments: Any) -> NDArray[Any]:
        """A row for each sense, from a function that returns one for each row of its block."""
        results = self.each_block(function, *arguments)
        first = next(results)
        whole = np.empty((len(self.vocabulary), *first.shape[1:]), first.dtype)
        whole[self.layout.senses[0]] = first
        for rows, result in zip(self.layout.senses[1:], results, strict=True):
            whole[rows] = result
        return whole

    @abstractmethod
    def prepare(self, negative: int) -> list[Summary]:
        """Build the tables that edges are drawn from."""

    @abstractmethod
    def load(self, senses: Matrix, contexts: Matrix) -> None: ...

    @abstractmethod
    def run(self, schedule: Schedule, round_: int, identities: Matrix) -> list[Outcome]: ...

    @abstractmethod
    def vectors(self, vector_size: int) -> tuple[Matrix, Matrix]:
        """The senses and the contexts."""

    @abstractmethod
    def release(self) -> None:
        """Free the tables and the vectors."""


class Threads(Crew):
    """A crew in this process. The kernel releases the GIL, and the calling thread only waits."""

    def __init__(self, network: Network, workers: int | None = None) -> None:
        from joblib import cpu_count

        super().__init__(network.vocabulary, network.sense_identity, network.settings)
        self.workers = min(workers or cpu_count(), len(self.layout))
        self._pool = ThreadPoolExecutor(self.workers, thread_name_prefix="ise-train")
        self._network = network
        self._partitions: list[Partition] = []
        self._contexts: list[Matrix] = []

    @cached_property
    def fingerprint(self) -> str:  # type: ignore[override]
        return self._network.fingerprint

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def each_block(self, function: BlockFunction, *arguments: Any) -> Iterator[Any]:
        return self._pool.map(
            lambda rows: function(rows, self._network.sense_context[rows], *arguments), self.layout.senses
        )

    def prepare(self, negative: int) -> list[Summary]:
        with progress.task("Indexing edges"):
            compile_kernels(negative)
            built = self.each_block(Partition, self.sense_identity, self.layout, Noise.of(self))
            self._partitions, self._negative = list(built), negative
        return [partition.summary for partition in self._partitions]

    def load(self, senses: Matrix, contexts: Matrix) -> None:
        for partition, part in zip(self._partitions, split(senses, self.layout.senses), strict=True):
            partition.senses = part
        self._contexts = split(contexts, self.layout.contexts)

    def run(self, schedule: Schedule, round_: int, identities: Matrix) -> list[Outcome]:
        def carry_out(visit: Visit, *earlier: Future[None] | None) -> None:
            for future in filter(None, earlier):  # already running: the pool starts its tasks in order
                future.result()
            self._partitions[visit.senses].visit(visit, self._contexts[visit.contexts], self._negative)

        for partition in self._partitions:
            partition.begin_round(identities)
        by_senses: dict[int, Future[None]] = {}
        by_contexts: dict[int, Future[None]] = {}
        for diagonal in schedule.diagonals(round_):
            for visit in diagonal:
                earlier = by_senses.get(visit.senses), by_contexts.get(visit.contexts)
                future = self._pool.submit(carry_out, visit, *earlier)
                by_senses[visit.senses] = by_contexts[visit.contexts] = future
        for future in by_senses.values():
            future.result()
        return [partition.outcome for partition in self._partitions]

    def vectors(self, vector_size: int) -> tuple[Matrix, Matrix]:
        senses = join([partition.senses for partition in self._partitions], self.layout.senses, vector_size)
        return senses, join(self._contexts, self.layout.contexts, vector_size)

    def release(self) -> None:
        self._partitions, self._contexts = [], []


def hire(network: Network, workers: int | None) -> AbstractContextManager[Crew]:
    """The workers of the cluster in use, or else threads."""
    if cluster := current_cluster():
        edges = network.vocabulary, network.sense_identity, network.settings, network.sense_context
        return cluster.crew(*edges, workers=workers)
    return Threads(network, workers)
