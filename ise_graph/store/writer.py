"""Writes that happen exactly once, and only while their writer holds the lock."""

import copy
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from ise_graph.runtime.errors import BusyError, IseError
from ise_graph.runtime.progress import Task
from ise_graph.store.batches import LANES, Halving, in_lanes, slices
from ise_graph.store.connection import Connection, Rows, Transaction
from ise_graph.store.failures import TooLargeError
from ise_graph.store.records import FORMAT
from ise_graph.store.statements import statement

T = TypeVar("T")
Columns = Mapping[str, Any]  # parallel lists or arrays


class Writer:
    """Each transaction first stamps a marker node. So one whose commit was not answered is not applied
    twice, and one from a writer whose lock was taken over is not applied at all.

    Statements are named as in cypher/, and get ``$corpus``.
    """

    def __init__(self, connection: Connection, corpus: str, token: str) -> None:
        self.connection, self.corpus, self._token = connection, corpus, token
        self._halving: defaultdict[str, Halving] = defaultdict(Halving)
        self._lanes: SimpleQueue[int] = SimpleQueue()
        for lane in range(LANES):
            self._lanes.put(lane)

    def on(self, corpus: str) -> "Writer":
        """The same lock, for writing under another name, such as the staging one."""
        other = copy.copy(self)
        other.corpus = corpus
        return other

    def write(self, name: str, /, **parameters: Any) -> Rows:
        return self.transact(lambda transaction: transaction.run(name, corpus=self.corpus, **parameters))

    def update(self, **properties: Any) -> None:
        """Set properties of the Corpus node. None removes one."""
        self.write("corpus/update", properties={**properties, "format": FORMAT})

    def write_rows(
        self,
        name: str,
        columns: Columns,
        /,
        *,
        size: int = 10_000,
        parallel: bool = False,
        task: Task | None = None,
        **parameters: Any,
    ) -> Rows:
        """Run a statement on ``size`` rows of ``columns`` at a time, or fewer if the server needs that.

        ``parallel`` suits batches that touch different nodes.
        """

        def write_part(rows: slice) -> Rows:
            result = self.write(name, **{key: column[rows] for key, column in columns.items()}, **parameters)
            if task:
                task.advance(rows.stop - rows.start)
            return result

        batches = slices(len(next(iter(columns.values()))), size)
        run = in_lanes if parallel and len(batches) > 1 else map
        done = run(lambda rows: self._halving[name].run(write_part, rows), batches)
        return [row for parts in done for part in parts for row in part]

    def repeat(self, name: str, /, *, limit: int, **parameters: Any) -> None:
        """Run a statement that handles up to ``$limit`` things and returns ``done``, until none is left."""
        more = True

        def handle(things: slice) -> None:
            nonlocal more
            size = things.stop - things.start
            more = more and self.write(name, limit=size, **parameters)[0]["done"] >= size

        while more:
            self._halving[name].run(handle, slice(0, limit))

    def transact(self, work: Callable[[Transaction], T]) -> T:
        """Commit ``work`` exactly once. It may be called more often, so it must only run statements."""
        lane, batch = self._lanes.get(), uuid.uuid4().hex
        results: list[T] = []

        def marked(transaction: Transaction) -> T:
            marker = transaction.run("lock/mark", token=self._token, lane=lane, batch=batch)
            if not marker:
                raise BusyError(
                    f"Another writer took over {self.corpus!r} while this one was stalled or cut off. "
                    "Run the same command again when it has finished."
                )
            if not marker[0]["done"]:
                results.append(work(transaction))
            return results[-1]

        try:
            return self.connection.transact(
                marked,
                writes=True,
                metadata={"ise_writer": self._token, "ise_lane": lane},
                after_disconnection=lambda: end_transactions(self.connection, self._token, [lane]),
            )
        except TooLargeError:
            # If memory ran out on the way to or from a commit, only the marker knows the outcome.
            if results and self._committed(lane, batch):
                return results[-1]
            raise
        finally:
            self._lanes.put(lane)

    def _committed(self, lane: int, batch: str) -> bool:
        rows = self.connection.execute(statement("lock/committed"), token=self._token, lane=lane, batch=batch)
        return bool(rows)


def end_transactions(connection: Connection, token: str, lanes: Iterable[int]) -> None:
    """Free the markers that a writer's abandoned transactions hold, if this user may."""
    with suppress(IseError):
        connection.write(statement("lock/terminate"), {"token": token, "lanes": list(lanes)})
