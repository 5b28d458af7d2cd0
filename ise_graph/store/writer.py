"""One writer a corpus, whose writes happen exactly once, and only while it holds the lock.

The lock is a lease kept in the database, so that it holds across machines.
"""

import copy
import os
import socket
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

import psutil

from ise_graph.runtime.errors import BusyError, IseError
from ise_graph.runtime.progress import Task, log
from ise_graph.store.batches import LANES, Halving, in_lanes, slices
from ise_graph.store.connection import Connection, Rows, Transaction
from ise_graph.store.failures import TooLargeError
from ise_graph.store.model import LABELS, Columns, Node
from ise_graph.store.records import FORMAT
from ise_graph.store.schema import ensure_schema
from ise_graph.store.statements import statement
from ise_graph.store.stored import StoredCorpus

T = TypeVar("T")

_LEASE_SECONDS = 30.0
_RENEWAL_SECONDS = 2.0
_writers: dict[tuple[Connection, str, int], "Writer"] = {}  # of this process, by corpus and thread


class Writer(StoredCorpus):
    """Each transaction first stamps a marker node. So one whose commit was not answered is not applied
    twice, and one from a writer whose lock was taken over is not applied at all.

    ``record`` follows the writes. ``finished`` has, by document, the outcomes of a change that an earlier
    writer was cut short in, and that this one has finished.
    """

    def __init__(self, connection: Connection, name: str) -> None:
        super().__init__(connection, name)
        self.token, self.finished = uuid.uuid4().hex, dict[str, str]()
        self._halving: defaultdict[str, Halving] = defaultdict(Halving)
        self._lanes: SimpleQueue[int] = SimpleQueue()
        for lane in range(LANES):
            self._lanes.put(lane)

    def on(self, name: str) -> "Writer":
        """With the same lock."""
        (other := copy.copy(self)).name = name
        self._records.clear()
        return other

    def write(self, statement: str, /, **parameters: Any) -> Rows:
        return self.transact(lambda transaction: transaction.run(statement, corpus=self.name, **parameters))

    def update(self, **properties: Any) -> None:
        """Set properties of the Corpus node. None removes one."""
        self.write("corpus/update", properties={**properties, "format": FORMAT})

    def create_nodes(self, kind: str, properties: list[Node], task: Task) -> list[int]:
        """Returns their ids."""
        columns = {"properties": properties}
        rows = self.write_rows("changes/create_nodes", columns, task=task, labels=list(LABELS[kind]))
        return [node for row in rows for node in row["ids"]]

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
        """Run a statement on ``size`` rows of ``columns`` at a time."""

        def write(transaction: Transaction, rows: slice) -> Rows:
            own = {key: column[rows] for key, column in columns.items()}
            return transaction.run(name, corpus=self.name, **own, **parameters)

        batches = slices(len(next(iter(columns.values()))), size)
        return [row for rows in self.transact_rows(write, batches, name, parallel, task) for row in rows]

    def transact_rows(
        self,
        work: Callable[[Transaction, slice], T],
        batches: list[slice],
        name: str,
        parallel: bool = False,
        task: Task | None = None,
    ) -> list[T]:
        """A transaction for each batch, or for its parts if the server needs that for work of this name.

        ``parallel`` suits batches that touch different nodes.
        """

        def commit(rows: slice) -> T:
            result = self.transact(lambda transaction: work(transaction, rows))
            if task:
                task.advance(rows.stop - rows.start)
            return result

        run = in_lanes if parallel and len(batches) > 1 else map
        return [
            part
            for parts in run(lambda rows: self._halving[name].run(commit, rows), batches)
            for part in parts
        ]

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
            marker = transaction.run("lock/mark", token=self.token, lane=lane, batch=batch)
            if not marker:
                raise BusyError(
                    f"Another writer took over {self.name!r} while this one was stalled or cut off. "
                    "Run the same command again when it has finished."
                )
            if not marker[0]["done"]:
                results.append(work(transaction))
            return results[-1]

        try:
            return self.connection.transact(
                marked,
                metadata={"ise_writer": self.token, "ise_lane": lane},
                after_disconnection=lambda: _end_transactions(self.connection, self.token, [lane]),
            )
        except TooLargeError:
            # If memory ran out on the way to or from a commit, only the marker knows the outcome.
            if results and self.connection.execute(
                "lock/committed", token=self.token, lane=lane, batch=batch
            ):
                return results[-1]
            raise
        finally:
            self._lanes.put(lane)
            self._records.clear()


@contextmanager
def locked(stored: StoredCorpus, *, with_schema: bool = True) -> Iterator[Writer]:
    """Hold a corpus's lock, or raise BusyError if a live writer has it. Its thread may take it again."""
    connection, stopped = stored.connection, threading.Event()
    if (key := (connection, stored.name, threading.get_ident())) in _writers:
        yield _writers[key].on(stored.name)
        return
    if with_schema:
        ensure_schema(connection)
    writer = _writers[key] = Writer(connection, stored.name)
    lease: dict[str, Any] = {
        "corpus": stored.name,
        "token": writer.token,
        "lease": int(1000 * _LEASE_SECONDS),
    }

    def renew() -> None:
        while not stopped.wait(_RENEWAL_SECONDS):
            # The writer meets the same trouble, and reports it. It may close the driver under a renewal, too.
            with suppress(Exception):
                connection.execute("lock/renew", **lease)

    try:
        previous = _take(connection, lease)
        try:
            threading.Thread(target=renew, name="ise-lock", daemon=True).start()
            if previous not in (None, writer.token):
                _end_transactions(connection, previous, range(LANES))
            connection.execute("lock/markers", lanes=LANES, **lease)
            yield writer
        finally:
            stopped.set()
            with suppress(IseError):  # a lock that cannot be released frees itself
                connection.write(statement("lock/release"), lease)
    finally:
        del _writers[key]


def held_by_another(stored: StoredCorpus) -> bool:
    """Whether a writer that may be alive has the corpus. This takes no more than the right to read."""
    if (stored.connection, stored.name, threading.get_ident()) in _writers:
        return False
    locks = [row["lock"] for row in stored.read("lock/holder")]
    return any(lock["machine"] != _machine() or _alive(lock) for lock in locks)


def _end_transactions(connection: Connection, token: str, lanes: Iterable[int]) -> None:
    """Free the markers that a writer's abandoned transactions hold, if this user may."""
    with suppress(IseError):
        connection.write(statement("lock/terminate"), {"token": token, "lanes": list(lanes)})


def _take(connection: Connection, lease: dict[str, Any]) -> Any:
    """Returns the token of the writer that held the lock before, if any."""
    holder = {"token": lease["token"], "host": socket.gethostname(), "machine": _machine()}
    holder |= {"pid": os.getpid(), "started": psutil.Process().create_time()}
    dead, first_expiry = None, None
    while True:
        [row] = connection.execute("lock/take", holder=holder, dead=dead, **lease)
        lock = row["lock"]
        if row["taken"]:
            return lock.get("token")
        who = f"process {lock['pid']} on {lock['host']}"
        here = lock["machine"] == holder["machine"]
        if here and not _alive(lock):
            dead = lock["token"]
            continue
        # A writer elsewhere is either seen to renew its lease, or outlasted.
        if here or first_expiry not in (None, lock["expires"]):
            raise BusyError(
                f"{lease['corpus']!r} is being written by {who}. Try again when that has finished."
            )
        if first_expiry is None:
            first_expiry = lock["expires"]
            log.info(f"Waiting up to {_LEASE_SECONDS:.0f} s to see whether {who} still holds the corpus.")
        time.sleep(_RENEWAL_SECONDS / 4)


def _machine() -> str:
    """Equal for two processes only if they see the same process ids. Containers may share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {Path('/proc/self/ns/pid').readlink()}"
    except OSError:
        return f"{socket.gethostname()} {uuid.getnode():x}"


def _alive(lock: dict[str, Any]) -> bool:
    if lock["pid"] == os.getpid():
        return any(lock["token"] == writer.token for writer in list(_writers.values()))
    try:
        process = psutil.Process(lock["pid"])
        # Another start time means that the id was reused. Clock corrections move it a little.
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - lock["started"]) < 5
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
