"""Cutting work into transactions that fit the server, and running several at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ise_graph.store.failures import TooLargeError

T = TypeVar("T")
R = TypeVar("R")

LANES = 4  # keeps two cores busy while some transactions are being packed, sent or flushed to disk
_FITS_BEFORE_DOUBLING = 16


class Halving:
    """Runs work on ranges of rows, and uses smaller ranges from the time one proves too large.

    The shortage may have been another program's, so the ranges double again after some have fitted.
    """

    def __init__(self) -> None:
        self._largest: int | None = None
        self._fitted = 0

    def run(self, work: Callable[[slice], R], rows: slice) -> list[R]:
        results, start = [], rows.start
        while start < rows.stop:
            stop = min(rows.stop, start + (self._largest or rows.stop))
            try:
                results.append(work(slice(start, stop)))
            except TooLargeError:
                if stop - start == 1:
                    raise
                self._largest, self._fitted = (stop - start) // 2, 0
                continue
            if stop - start == self._largest:
                self._fitted += 1
                if self._fitted >= _FITS_BEFORE_DOUBLING:
                    self._largest, self._fitted = 2 * (stop - start), 0
            start = stop
        return results


def slices(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def weighted_slices(costs: NDArray[np.integer], budget: int) -> list[slice]:
    """Consecutive ranges that each cost about ``budget``, or hold one row that costs more."""
    starts = np.unique((np.cumsum(costs) - costs) // budget, return_index=True)[1].tolist()
    return [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(costs)], strict=False)]


def in_lanes(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """``map`` on LANES threads. It looks only a little ahead, which bounds memory and lets Ctrl-C in."""
    pool = ThreadPoolExecutor(LANES, "ise-store")
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * LANES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def read_in_parts(read: Callable[[slice], R], batches: Iterable[slice]) -> Iterator[R]:
    """Read the batches in lanes, each in parts if the server needs that, and give the results in order."""
    halving = Halving()
    for parts in in_lanes(lambda batch: halving.run(read, batch), batches):
        yield from parts
