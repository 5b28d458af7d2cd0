"""One writer a corpus: a lease kept in the database, so that it holds across machines."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from ise_graph.runtime.errors import BusyError, IseError
from ise_graph.runtime.progress import log
from ise_graph.store.batches import LANES
from ise_graph.store.connection import Connection
from ise_graph.store.statements import statement
from ise_graph.store.writer import Writer, end_transactions

_LEASE_SECONDS = 30.0
_RENEWAL_SECONDS = 2.0
_live_tokens: set[str] = set()


@contextmanager
def locked(connection: Connection, name: str) -> Iterator[Writer]:
    """Hold a corpus's lock, or raise BusyError if a live writer has it."""
    token, stopped = uuid.uuid4().hex, threading.Event()
    lease: dict[str, Any] = {"corpus": name, "token": token, "lease": int(1000 * _LEASE_SECONDS)}

    def renew() -> None:
        while not stopped.wait(_RENEWAL_SECONDS):
            # The writer meets the same trouble, and reports it. It may close the driver under a renewal, too.
            with suppress(Exception):
                connection.execute(statement("lock/renew"), **lease)

    _live_tokens.add(token)
    try:
        previous = _take(connection, lease)
        try:
            threading.Thread(target=renew, name="ise-lock", daemon=True).start()
            if previous not in (None, token):
                end_transactions(connection, previous, range(LANES))
            connection.execute(statement("lock/markers"), lanes=LANES, **lease)
            yield Writer(connection, name, token)
        finally:
            stopped.set()
            with suppress(IseError):  # a lock that cannot be released frees itself
                connection.write(statement("lock/release"), lease)
    finally:
        _live_tokens.discard(token)


def is_held(connection: Connection, name: str) -> bool:
    """Whether a writer that may be alive has the corpus. This takes no more than the right to read."""
    locks = [row["lock"] for row in connection.read("lock/holder", corpus=name)]
    return any(lock["machine"] != _machine() or _alive(lock) for lock in locks)


def _take(connection: Connection, lease: dict[str, Any]) -> Any:
    """Returns the token of the writer that held the lock before, if any."""
    holder = {"token": lease["token"], "host": socket.gethostname(), "machine": _machine()}
    holder |= {"pid": os.getpid(), "started": psutil.Process().create_time()}
    dead, first_expiry = None, None
    while True:
        [row] = connection.execute(statement("lock/take"), holder=holder, dead=dead, **lease)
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
        return lock["token"] in _live_tokens
    try:
        process = psutil.Process(lock["pid"])
        # Another start time means that the id was reused. Clock corrections move it a little.
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - lock["started"]) < 5
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
