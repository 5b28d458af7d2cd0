"""Locks between commands. The system frees one when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ise_graph.runtime.progress import task


@contextmanager
def held(file: Path, holder: str) -> Iterator[None]:
    """Hold a lock, which the same thread may take again, and say who is waited for."""
    lock = FileLock(file, is_singleton=True)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        with task(f"Waiting for {holder}"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
