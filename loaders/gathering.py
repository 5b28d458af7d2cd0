"""Whatever the user points at, as one table."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from . import names
from .files import SUFFIXES, read_path, read_source
from .items import is_frame, of_frame, of_mapping, of_python
from .sources import locate, of_stream, standard_input
from .table import Hints, Table
from .values import too_deep

_DATA_SUFFIXES = (*SUFFIXES, ".txt", ".gz", ".bz2", ".xz", ".zip")


def gather(source: Any, hints: Hints, texts_only: bool) -> list[Table]:
    """A table for each file. With ``texts_only``, a list of lists is tokens and never rows."""
    try:
        return list(_tables(source, hints, texts_only))
    except RecursionError:
        raise too_deep("The input") from None


def merge(tables: list[Table]) -> Table:
    """The tables one below the other. Columns of one name, in any case, are one column."""
    first = tables[0]
    if len(tables) == 1:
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
        name=f"{first.name} and {len(tables) - 1:,} more",
        columns=columns,
        details={key: _shared([t.details[key] for t in tables if key in t.details]) for key in first.details},
        roles=first.roles if all(table.roles == first.roles for table in tables) else {},
        passive=set().union(*(table.passive for table in tables)),
        typed=all(table.typed for table in tables),
    )
    if "file" not in columns:
        columns["file"] = [stem for table in tables for stem in [_stem(table.name)] * len(table)]
        merged.passive.add("file")
    return merged


def _shared(values: list[Any]) -> Any:
    return values[0] if len(set(values)) == 1 else ", ".join(dict.fromkeys(map(str, values)))


def _stem(name: str) -> str:
    path = Path(name)
    while path.suffix.lower() in _DATA_SUFFIXES:
        path = path.with_suffix("")
    return path.name


def _tables(source: Any, hints: Hints, texts_only: bool) -> Iterator[Table]:
    if isinstance(source, str | os.PathLike):
        yield from _files([source], hints)
    elif is_frame(source):
        yield of_frame(source)
    elif isinstance(source, Mapping):
        yield of_mapping("the mapping", source.items(), "columns")
    elif hasattr(source, "read"):
        if isinstance(source.read(0), str):
            source, hints = (
                io.BytesIO(source.read().encode(errors="replace")),
                replace(hints, encoding="utf-8"),
            )
        yield from read_source(of_stream("the stream", source), hints)
    elif isinstance(source, Iterable) and not isinstance(source, bytes):
        items = list(source)
        if items and all(_is_path(item, texts_only) for item in items):
            yield from _files(items, hints)
        else:
            yield of_python(items, hints, texts_only)
    else:
        raise InputError(f"Give a path, a frame or an iterable to read, not {type(source).__name__}.")


def _is_path(item: Any, must_exist: bool) -> bool:
    """A string in a list is a text, unless it can hardly be anything but a path."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if not must_exist and item.lower().endswith(_DATA_SUFFIXES) and len(item.split()) == 1:
        return True
    named = any(map(str.isalnum, item[:300])) and any(mark in item for mark in "./\\")
    return named and os.path.exists(item)  # noqa: PTH110 (Path raises for a name that is too long)


def _files(paths: list[Any], hints: Hints) -> Iterator[Table]:
    seen = set()
    for given in paths:
        if os.fspath(given) == "-":
            yield from read_source(standard_input(), hints)
            continue
        for path in locate(given):
            if path.resolve() in seen:
                log.warning(f"{path} is given twice, and read once.")
                continue
            seen.add(path.resolve())
            yield from read_path(path, hints)
