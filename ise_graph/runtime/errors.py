"""Errors that users can act on. Each message names the cause and the way out."""

import difflib
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class IseError(Exception):
    """The base of our errors. The command prints it without a traceback and exits with ``exit_code``."""

    exit_code = 1


class InputError(IseError, ValueError):
    """A file, argument or setting cannot be used."""

    exit_code = 2


class NotFoundError(IseError, LookupError):
    """No such corpus, word, identity, document, run or query."""

    exit_code = 3


class ExistsError(IseError):
    """The name or path is taken, and replacing it was not asked for."""

    exit_code = 4


class BusyError(IseError):
    """Another writer holds the corpus."""

    exit_code = 5


class ServerError(IseError):
    """Neo4j or Ray cannot be reached or started, or failed during the work."""

    exit_code = 6


class ResourceError(IseError):
    """There is too little memory or disk."""

    exit_code = 7


class StateError(IseError):
    """What is stored is incomplete, damaged or of a newer format."""

    exit_code = 8


class TrainingError(IseError):
    """Training diverged."""

    exit_code = 9


def listing(names: Iterable[object], limit: int = 25) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - limit:,} more" if len(quoted) > limit else ""
    return ", ".join(quoted[:limit]) + rest


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers near spellings, with a space before it, or "" if there are none."""
    near = difflib.get_close_matches(name, list(known), n=5, cutoff=0.7)
    return f" Did you mean {listing(near)}?" if near else ""


def require_count(name: str, value: int, minimum: int = 1) -> None:
    """Refuse a setting that is not a whole number of at least ``minimum``."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra. In your clone of ise-graph, run "
            f'`uv sync --extra {extra}` or `pip install ".[{extra}]"`.'
        ) from error
