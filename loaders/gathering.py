"""Whatever the user points at, as one table."""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from .files import Files
from .items import of_frame, of_list, of_mapping
from .sources import SUFFIXES, locate, of_stream
from .table import Table
from .values import is_sequence, too_deep

_DATA_SUFFIXES = (*SUFFIXES, ".txt", ".gz", ".bz2", ".xz", ".zip")


def gather(source: Any, files: Files, texts_only: bool) -> tuple[list[Table], list[str] | None]:
    """A table for each file, and the absolute paths, if the source is files.

    With ``texts_only``, a list of lists is tokens and never rows.
    """
    try:
        if isinstance(source, str | os.PathLike):
            source = [source]
        elif isinstance(source, Table):
            return [source], None
        elif (frame := of_frame(source)) is not None:
            return [frame], None
        elif isinstance(source, Mapping):
            return [of_mapping("the mapping", source.items(), "columns")], None
        elif hasattr(source, "read"):
            if isinstance(source.read(0), str):
                source = io.BytesIO(source.read().encode(errors="replace"))
                files = replace(files, given=replace(files.given, encoding="utf-8"))
            return list(files.read_source(of_stream("the stream", source))), []
        elif not is_sequence(source):
            raise InputError(f"Give a path, a frame or an iterable to read, not {type(source).__name__}.")
        elif not ((source := list(source)) and all(_is_path(item, texts_only) for item in source)):
            return [of_list(source, files.given, texts_only)], None
        return list(_files(source, files)), [absolute(path) for path in source if os.fspath(path) != "-"]
    except RecursionError:
        raise too_deep("The input") from None


def absolute(path: str | os.PathLike[str]) -> str:
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 (Path raises for an unknown user)


def merge(tables: list[Table], name_files: bool = False) -> Table:
    """The tables one below the other. Columns of one name, in any case, are one column.

    The column "file" is added to several tables, or with ``name_files``.
    """
    first = tables[0]
    if len(tables) == 1 and not name_files:
        return first
    spelling: dict[str, str] = {}
    for table in tables:
        if len(set(map(names.key, table.columns))) == len(table.columns):
            table.columns = {
                spelling.setdefault(names.key(n), n): cells for n, cells in table.columns.items()
            }
    columns = {
        name: list(chain.from_iterable(table.columns.get(name) or [None] * len(table) for table in tables))
        for name in dict.fromkeys(chain.from_iterable(table.columns for table in tables))
    }
    merged = replace(
        first,
        name=first.name + f" and {len(tables) - 1:,} more" * (len(tables) > 1),
        columns=columns,
        roles=first.roles if all(table.roles == first.roles for table in tables) else {},
        passive=set().union(*(table.passive for table in tables)),
        typed=all(table.typed for table in tables),
    )
    if "file" not in columns:
        columns["file"] = [stem for table in tables for stem in [_stem(table.name)] * len(table)]
        merged.passive.add("file")
    return merged


def _stem(name: str) -> str:
    path = Path(name)
    while path.suffix.lower() in _DATA_SUFFIXES:
        path = path.with_suffix("")
    return path.name


def _is_path(item: Any, must_exist: bool) -> bool:
    """A string in a list is a text, unless it can hardly be anything but a path."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if not must_exist and item.lower().endswith(_DATA_SUFFIXES) and len(item.split()) == 1:
        return True
    named = any(map(str.isalnum, item[:300])) and any(mark in item for mark in "./\\")
    return named and os.path.exists(item)  # noqa: PTH110 (Path raises for a name that is too long)


def _files(paths: list[Any], files: Files) -> Iterator[Table]:
    seen = set()
    for given in paths:
        if os.fspath(given) == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError("Nothing is piped to standard input. Pipe a file in, or give its path.")
            yield from files.read_source(of_stream("standard input", sys.stdin.buffer))
            continue
        for path in locate(given):
            if path.resolve() in seen:
                log.warning(f"{path} is given twice, and read once.")
                continue
            seen.add(path.resolve())
            yield from files.read_path(path)
