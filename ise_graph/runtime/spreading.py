"""Lets a step hand its pieces to a cluster, if one is in use, without knowing about Ray."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")


class Spreader(Protocol):
    def map(self, function: Callable[[Any], Any], pieces: Iterable[Any]) -> Iterator[Any]: ...

    def crew(self, *edges: Any, workers: int | None = None) -> AbstractContextManager[Any]:
        """Workers that hold a network's edges, for ``train``."""


_current: ContextVar[Spreader | None] = ContextVar("cluster", default=None)


def spread(function: Callable[[_Piece], _Result], pieces: Iterable[_Piece]) -> Iterator[_Result]:
    """A lazy, ordered ``map``. On a cluster, ``function`` is sent once, so it may hold large arrays."""
    cluster = _current.get()
    return cluster.map(function, pieces) if cluster else map(function, pieces)


def current_cluster() -> Spreader | None:
    return _current.get()


@contextmanager
def spreading(cluster: Spreader) -> Iterator[None]:
    token = _current.set(cluster)
    try:
        yield
    finally:
        _current.reset(token)
