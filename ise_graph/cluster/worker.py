"""One worker of a cluster: some partitions of the senses, with their edges and vectors."""

import logging
from collections.abc import Callable
from logging.handlers import BufferingHandler
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

import ise_graph
from ise_graph.runtime import progress
from ise_graph.sense.network.fingerprints import hash_rows
from ise_graph.sense.training.crew import BlockFunction
from ise_graph.sense.training.layout import Layout, Matrix, aligned, cut
from ise_graph.sense.training.noise import Noise
from ise_graph.sense.training.partition import Outcome, Partition, Summary
from ise_graph.sense.training.schedule import Visit

RowReader = Callable[[NDArray[np.int64]], csr_array]
_MOST_NOTICES = 1000


class Worker:
    """Vectors come and go as one matrix, with the partitions' rows one after the other."""

    def __init__(self) -> None:
        self._edges: dict[int, tuple[NDArray[np.int64], csr_array]] = {}
        self._partitions: dict[int, Partition] = {}
        self._notices = BufferingHandler(_MOST_NOTICES)
        self._notices.setLevel(logging.WARNING)
        progress.log.addHandler(self._notices)

    def version(self) -> str:
        return ise_graph.__version__

    def take(
        self, partition: int, rows: NDArray[np.int64], source: csr_array | RowReader
    ) -> tuple[NDArray[np.uint64], list[str]]:
        """Hold a partition's edges. Returns their hashes, and any notices from reading them."""
        edges = source.copy() if isinstance(source, csr_array) else source(rows)
        self._edges[partition] = rows.copy(), edges
        notices = [record.getMessage() for record in self._notices.buffer]
        self._notices.flush()
        return hash_rows(edges), notices

    def apply(self, partition: int, call: tuple[BlockFunction, tuple[Any, ...]]) -> Any:
        function, arguments = call
        return function(*self._edges[partition], *arguments)

    def prepare(self, shared: tuple[csr_array, Layout, Noise, int]) -> list[Summary]:
        sense_identity, self._layout, noise, self._negative = shared
        self._partitions = {
            index: Partition(rows, edges, sense_identity, self._layout, noise)
            for index, (rows, edges) in self._edges.items()
        }
        return [partition.summary for partition in self._partitions.values()]

    def load(self, senses: Matrix) -> None:
        self._senses = aligned(senses)
        parts = cut(self._senses, [self._layout.senses[index] for index in self._partitions])
        for partition, part in zip(self._partitions.values(), parts, strict=True):
            partition.senses = part

    def begin_round(self, identities: Matrix) -> None:
        for partition in self._partitions.values():
            partition.begin_round(identities)

    def visit(self, visits: list[Visit], group: range, contexts: Matrix) -> tuple[Matrix, None]:
        """Train against the context partitions in ``group``. Returns them, and a receipt for the driver."""
        trained = aligned(contexts)
        parts = dict(zip(group, cut(trained, self._layout.contexts[group.start : group.stop]), strict=True))
        for visit in visits:
            self._partitions[visit.senses].visit(visit, parts[visit.contexts], self._negative)
        return trained, None

    def outcomes(self) -> list[Outcome]:
        return [partition.outcome for partition in self._partitions.values()]

    def senses(self) -> Matrix:
        return self._senses

    def release(self) -> None:
        self._partitions, self._senses = {}, np.zeros((0, 0), np.float32)
