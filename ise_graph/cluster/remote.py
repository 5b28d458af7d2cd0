"""The block schedule on a cluster. Senses and edges stay with their worker; contexts go round."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ise_graph.cluster.membership import Cluster, WorkerLostError
from ise_graph.cluster.worker import RowReader, Worker
from ise_graph.corpus.settings import Settings
from ise_graph.runtime import progress
from ise_graph.runtime.errors import ServerError, StateError
from ise_graph.sense.network.fingerprints import fingerprint
from ise_graph.sense.network.vocabulary import Vocabulary
from ise_graph.sense.training.crew import BlockFunction, Crew, VectorsLostError
from ise_graph.sense.training.layout import Matrix, join
from ise_graph.sense.training.noise import Noise
from ise_graph.sense.training.partition import Outcome, Summary
from ise_graph.sense.training.schedule import Schedule, Visit

_MOST_LOSSES = 10


class Hiring(Cluster):
    def crew(self, *edges: Any, workers: int | None = None) -> "RemoteCrew":
        return RemoteCrew(self, *edges, workers=workers)


class RemoteCrew(Crew):
    """Each worker has one core and a range of partitions, so their number is a power of two.

    ``source`` is the sense-context edges, or a function with which workers read their own.
    """

    may_lose_vectors = True

    def __init__(
        self,
        cluster: Cluster,
        vocabulary: Vocabulary,
        sense_identity: csr_array,
        settings: Settings,
        source: csr_array | RowReader,
        *,
        workers: int | None,
    ) -> None:
        super().__init__(vocabulary, sense_identity, settings)
        most = min(cluster.cpus(), len(self.layout), workers or len(self.layout))
        self.workers = 1 << (most.bit_length() - 1)
        self._size = len(self.layout) // self.workers
        self._groups = [range(first, first + self._size) for first in range(0, len(self.layout), self._size)]
        self._cluster = cluster
        self._source = source if isinstance(source, csr_array) else cluster.put(source)
        self._handles: dict[int, Any] = {}  # of the workers that are ready, by group
        self._hashes: dict[int, NDArray[np.uint64]] = {}
        self._shared: Any = None  # what the tables are built from, while they are needed
        self._contexts: list[Any] = []
        self._losses = 0

    def __enter__(self) -> Self:
        self._staff()  # which leaves no worker behind if it fails
        hashes = np.empty(len(self.vocabulary), np.uint64)
        for partition, rows in enumerate(self.layout.senses):
            hashes[rows] = self._hashes[partition]
        self.fingerprint = fingerprint(self.vocabulary, self.sense_identity, hashes)
        return self

    def __exit__(self, *_: object) -> None:
        self._cluster.stop(self._handles.values())

    def each_block(self, function: BlockFunction, *arguments: Any) -> Iterator[Any]:
        call = self._cluster.put((function, arguments))
        pending: dict[int, Any] = {}
        for partition in range(len(self.layout)):
            while True:
                for later in range(partition, len(self.layout)):
                    if later not in pending:
                        pending[later] = self._handles[later // self._size].apply.remote(later, call)
                try:
                    result = self._cluster.get(pending.pop(partition))
                    break
                except WorkerLostError as error:
                    self._replace(error)
                    pending.clear()
            yield result

    def prepare(self, negative: int) -> list[Summary]:
        with progress.task("Indexing edges"):
            shared = self._cluster.put((self.sense_identity, self.layout, Noise.of(self), negative))
            while True:
                try:
                    summaries = self._ask(lambda worker: worker.prepare.remote(shared))
                    break
                except WorkerLostError as error:
                    self._replace(error)
        self._shared = shared
        return [summary for group in summaries for summary in group]

    def load(self, senses: Matrix, contexts: Matrix) -> None:
        self._contexts = [self._cluster.put(contexts[rows]) for rows in self._rows(self.layout.contexts)]
        rows = self._rows(self.layout.senses)
        with self._holding_vectors():
            self._cluster.get(
                [worker.load.remote(senses[rows[group]]) for group, worker in self._handles.items()]
            )

    def run(self, schedule: Schedule, round_: int, identities: Matrix) -> list[Outcome]:
        """The whole round is sent at once: each call waits for the contexts that an earlier one returns."""
        diagonals = schedule.diagonals(round_)
        with self._holding_vectors():
            receipts = [worker.begin_round.remote(identities) for worker in self._handles.values()]
            for first in range(0, len(diagonals), self._size):
                receipts += self._send(chain(*diagonals[first : first + self._size]))
            outcomes = self._ask(lambda worker: worker.outcomes.remote())
            self._cluster.get(receipts)
        return [outcome for group in outcomes for outcome in group]

    def vectors(self, vector_size: int) -> tuple[Matrix, Matrix]:
        with self._holding_vectors():
            senses = self._ask(lambda worker: worker.senses.remote())
            contexts = self._cluster.get(self._contexts)
        return (
            join(senses, self._rows(self.layout.senses), vector_size),
            join(contexts, self._rows(self.layout.contexts), vector_size),
        )

    def release(self) -> None:
        self._shared, self._contexts = None, []
        for worker in self._handles.values():
            worker.release.remote()

    def _send(self, visits: Iterable[Visit]) -> Iterator[Any]:
        """One call a worker, for diagonals during which each keeps the same contexts. Yields receipts."""
        stays: dict[tuple[int, int], list[Visit]] = {}
        for visit in visits:
            stays.setdefault((visit.senses // self._size, visit.contexts // self._size), []).append(visit)
        for (host, guests), stay in stays.items():
            call = self._handles[host].visit.options(num_returns=2).remote
            self._contexts[guests], receipt = call(stay, self._groups[guests], self._contexts[guests])
            yield receipt

    def _rows(self, partitions: list[NDArray[np.int64]]) -> list[NDArray[np.int64]]:
        return [np.concatenate(partitions[group.start : group.stop]) for group in self._groups]

    def _ask(self, call: Callable[[Any], Any]) -> list[Any]:
        return self._cluster.get([call(self._handles[group]) for group in range(self.workers)])

    @contextmanager
    def _holding_vectors(self) -> Iterator[None]:
        try:
            yield
        except WorkerLostError as error:
            self._replace(error)
            raise VectorsLostError from error

    def _replace(self, error: WorkerLostError) -> None:
        self._count_loss(error)
        for group, worker in list(self._handles.items()):
            try:
                self._cluster.get(worker.version.remote())
            except WorkerLostError:
                self._cluster.stop([self._handles.pop(group)])  # it may only be out of reach
        self._staff()

    def _count_loss(self, error: WorkerLostError) -> None:
        self._losses += 1
        if self._losses > _MOST_LOSSES:
            raise ServerError(
                f"Ray workers died {self._losses} times; they may lack memory. {error}"
            ) from error
        progress.log.warning("A Ray worker was lost. Another takes over its partitions.")

    def _staff(self) -> None:
        """Give every group that has no worker a new one."""
        while vacant := [group for group in range(self.workers) if group not in self._handles]:
            new: dict[int, Any] = {}
            try:
                with progress.task("Starting workers"):
                    started = self._cluster.start(Worker, len(vacant), may_share=self._losses > 0)
                new = dict(zip(vacant, started, strict=True))
                self._supply(new)
                self._handles.update(new)
                new = {}
            except WorkerLostError as error:
                if not new and not self._losses:  # none ever started: an installation is at fault
                    raise
                self._count_loss(error)
            finally:
                self._cluster.stop(new.values())

    def _supply(self, workers: dict[int, Any]) -> None:
        with progress.task("Giving the workers their edges", total=len(workers) * self._size) as task:
            calls = {}
            for partition in (group * self._size + at for at in range(self._size) for group in workers):
                rows = self.layout.senses[partition]
                source = self._source[rows] if isinstance(self._source, csr_array) else self._source
                calls[partition] = workers[partition // self._size].take.remote(partition, rows, source)
            for partition, call in calls.items():
                hashes, notices = self._cluster.get(call)
                if not np.array_equal(self._hashes.setdefault(partition, hashes.copy()), hashes):
                    raise StateError(
                        "The graph was edited while a worker was being replaced. Train it again."
                    )
                for notice in notices:
                    progress.log.warning(notice)
                task.advance()
        if self._shared is not None:
            self._cluster.get([worker.prepare.remote(self._shared) for worker in workers.values()])
