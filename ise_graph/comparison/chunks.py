"""Work on many words at once, in threads, with results that do not depend on the number of cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import joblib
import numpy as np

from ise_graph.runtime.progress import Task

_Result = TypeVar("_Result")
_Work = Callable[[Sequence[int], np.random.Generator], list[_Result]]

_MOST_THREADS = 4  # the kernels release the interpreter's lock, but the code between them needs it


def in_chunks(
    work: _Work[_Result], rows: Sequence[int], size: int, random: np.random.Generator, task: Task
) -> list[_Result]:
    """``work``'s results for all ``rows``, in order. Each chunk of ``size`` has its own random numbers."""
    chunks = [rows[start : start + size] for start in range(0, len(rows), size)]
    results: list[_Result] = []
    pool = ThreadPoolExecutor(min(joblib.cpu_count(), _MOST_THREADS))
    try:
        for chunk, done in zip(chunks, pool.map(work, chunks, random.spawn(len(chunks))), strict=True):
            results += done
            task.advance(len(chunk))
    finally:
        pool.shutdown(cancel_futures=True)
    return results
