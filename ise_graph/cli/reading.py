"""The options that say how to read files and split their text."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ise_graph.cli.options import options_of
from ise_graph.options.reading import FileOptions, TokenOptions
from ise_graph.runtime.errors import InputError

# A command passes what these two add through ``as_arguments``.
file_options = options_of(FileOptions)
token_options = options_of(TokenOptions)


def as_source(paths: Sequence[str | Path]) -> list[Any]:
    """The files of a command as the source of ``ise.read``, or of a function that calls it."""
    return [_Typed(path) for path in paths]


def as_arguments(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were given, as arguments of ``ise.read``."""
    return {key: _single(value) for key, value in options.items() if value is not None and value != ()}


def read_words(file: str) -> list[str]:
    """The entries of a file that has one a line."""
    from ise_graph.loaders import read_entries

    if not (words := [entry.strip() for entry in read_entries(file, "--words") if entry.strip()]):
        raise InputError(f"{file} has no words. Write one a line.")
    return words


class _Typed:
    """A path as it was typed. Path() would turn "https://" into "https:/", and a string may be a text."""

    def __init__(self, path: str | Path) -> None:
        self._path = str(path)

    def __fspath__(self) -> str:
        return self._path


def _single(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) and len(value) == 1 else value
