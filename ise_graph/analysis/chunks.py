"""Work on many words in threads, with results that do not depend on the number of threads."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import joblib
import numpy as np

_MOST_THREADS = 4  # about half of a word's work holds the GIL

_Result = TypeVar("_Result")


def in_chunks(
    work: Callable[[Sequence[int], np.random.Generator], list[_Result]],
    rows: Sequence[int],
    size: int,
    random: np.random.Generator,
) -> Iterator[_Result]:
    """``work``'s results for all ``rows``, in order. Each chunk of ``size`` has its own random numbers."""
    chunks = [rows[start : start + size] for start in range(0, len(rows), size)]
    threads = min(joblib.cpu_count(), _MOST_THREADS, max(len(chunks), 1))
    calls = map(joblib.delayed(work), chunks, random.spawn(len(chunks)))
    for results in joblib.Parallel(threads, require="sharedmem", return_as="generator")(calls):
        yield from results
