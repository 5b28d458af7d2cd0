"""Lets a step hand its pieces to a cluster, if one is in use, without knowing about clusters."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")
_mapper: ContextVar[Mapper] = ContextVar("mapper", default=map)


def spread(function: Callable[[_Piece], _Result], pieces: Iterable[_Piece]) -> Iterator[_Result]:
    """A lazy, ordered ``map``. On a cluster, ``function`` is sent once, so it may hold large arrays."""
    return _mapper.get()(function, pieces)


def is_spreading() -> bool:
    return _mapper.get() is not map


@contextmanager
def spreading(mapper: Mapper) -> Iterator[None]:
    token = _mapper.set(mapper)
    try:
        yield
    finally:
        _mapper.reset(token)
