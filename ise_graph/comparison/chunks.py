"""Work on many words at once, with results that do not depend on the number of cores.

The work is many small numpy calls, which threads make slower, and it reads the whole corpus, which a
fresh process would have to be sent. So it is forked, on Linux alone: elsewhere forking is not safe.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import joblib
import numpy as np

from ise_graph.runtime.errors import ResourceError
from ise_graph.runtime.progress import Task

_Result = TypeVar("_Result")
_Work = Callable[[Sequence[int], np.random.Generator], list[_Result]]

_CHUNKS_PER_PROCESS = 3  # fewer do not repay a fork
_MOST_PROCESSES = 8

_adopted: _Work[Any]


def in_chunks(
    work: _Work[_Result], rows: Sequence[int], size: int, random: np.random.Generator, task: Task
) -> list[_Result]:
    """``work``'s results for all ``rows``, in order. Each chunk of ``size`` has its own random numbers."""
    chunks = [rows[start : start + size] for start in range(0, len(rows), size)]
    results: list[_Result] = []
    for chunk, done in zip(chunks, _map(work, chunks, random.spawn(len(chunks))), strict=True):
        results += done
        task.advance(len(chunk))
    return results


def _map(
    work: _Work[_Result], chunks: list[Sequence[int]], randoms: list[np.random.Generator]
) -> Iterator[list[_Result]]:
    processes = min(joblib.cpu_count(), len(chunks) // _CHUNKS_PER_PROCESS, _MOST_PROCESSES)
    if processes < 2 or sys.platform != "linux" or multiprocessing.current_process().daemon:
        yield from map(work, chunks, randoms)
        return
    yield work(chunks[0], randoms[0])  # what it compiles and caches, the others inherit
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _adopt, (work,))
    try:
        yield from pool.map(_run, chunks[1:], randoms[1:])
    except BrokenProcessPool:
        raise ResourceError(
            "A process of the comparison was killed, probably for lack of memory. "
            "Set LOKY_MAX_CPU_COUNT=1 to use only one."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: _Work[Any]) -> None:
    global _adopted
    _adopted = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(chunk: Sequence[int], random: np.random.Generator) -> list[Any]:
    return _adopted(chunk, random)
