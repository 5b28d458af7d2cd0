"""Who carries out the schedule: threads here, or the workers of a cluster (``jobs.cluster``)."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ise_graph import progress
from ise_graph.network import Network
from ise_graph.training.layout import Layout, Matrix, aligned
from ise_graph.training.partition import Outcome, Partition, Summary
from ise_graph.training.schedule import Schedule, Visit


class VectorsLostError(Exception):
    """A worker died with its vectors. Its successor is ready for ``Crew.load``."""


class Crew(Protocol):
    """Holds the partitions. Lists have an item for each, in order; matrices are in the vocabulary's order."""

    layout: Layout
    summaries: list[Summary]
    workers: int
    fallible: bool  # whether it may raise VectorsLostError

    def digests(self) -> list[bytes]: ...

    def load(self, senses: Matrix, contexts: Matrix) -> None: ...

    def run(self, schedule: Schedule, round_: int, identities: Matrix, negative: int) -> list[Outcome]: ...

    def vectors(self, vector_size: int) -> tuple[Matrix, Matrix]: ...


class Threads:
    """A crew in this process. The kernel releases the GIL, and the calling thread only waits."""

    fallible = False

    def __init__(self, network: Network, layout: Layout, pool: ThreadPoolExecutor, workers: int) -> None:
        self.layout, self.workers, self._pool = layout, workers, pool
        places, counts = layout.context_places(), network.vocabulary.sense_counts

        def prepare(rows: NDArray[np.int64]) -> Partition:
            edges = network.sense_context[rows], network.sense_identity[rows]
            partition = Partition(*edges, counts[rows], places, len(layout))
            task.advance()
            return partition

        with progress.task("Indexing edges", total=len(layout)) as task:
            self._partitions = list(pool.map(prepare, layout.senses))
        self.summaries = [partition.summary for partition in self._partitions]

    def digests(self) -> list[bytes]:
        return list(self._pool.map(Partition.digest, self._partitions))

    def load(self, senses: Matrix, contexts: Matrix) -> None:
        for partition, part in zip(self._partitions, split(senses, self.layout.senses), strict=True):
            partition.senses = part
        self._contexts = split(contexts, self.layout.contexts)

    def run(self, schedule: Schedule, round_: int, identities: Matrix, negative: int) -> list[Outcome]:
        def carry_out(visit: Visit, *earlier: Future[None] | None) -> None:
            for future in filter(None, earlier):  # already running: the pool starts its tasks in order
                future.result()
            self._partitions[visit.senses].visit(visit, self._contexts[visit.contexts], negative)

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


@contextmanager
def threads(network: Network, workers: int) -> Iterator[Threads]:
    layout = Layout.of(network.vocabulary)
    workers = min(workers, len(layout))
    pool = ThreadPoolExecutor(workers, thread_name_prefix="ise-train")
    try:
        yield Threads(network, layout, pool, workers)
    finally:
        # On Ctrl-C, the visits under way end within milliseconds, but compiling would not.
        pool.shutdown(wait=False, cancel_futures=True)


def split(matrix: Matrix, partitions: list[NDArray[np.int64]]) -> list[Matrix]:
    """The partitions' rows, aligned, in one allocation so that it can have huge pages."""
    return np.split(aligned(matrix[np.concatenate(partitions)]), np.cumsum([*map(len, partitions)])[:-1])


def join(parts: list[Matrix], partitions: list[NDArray[np.int64]], vector_size: int) -> Matrix:
    matrix = np.empty((sum(map(len, partitions)), vector_size), np.float32)
    for part, rows in zip(parts, partitions, strict=True):
        matrix[rows] = part[:, :vector_size]
    return matrix
