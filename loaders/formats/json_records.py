"""JSON lines, and the usual ways to put a table into one JSON value."""

import json
import re
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError

from ..decoding import File
from ..items import of_items
from ..sniffing.layouts import sniff_items, sniff_object
from ..spec import ReadSpec
from ..table import Row, Table

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*["\d\[]|"|\]\s*$))')
_BETWEEN = re.compile(r"[\s,\x1e\ufeff]*")


def fits(head: str) -> bool:
    return bool(_START.match(head))


def sniff(file: File) -> File:
    file = file.taken_as(format="jsonl" if _has_a_value_a_line(file) else "json")
    if isinstance(content := _content(file), dict):
        within, layout = sniff_object(file.name, content, names.TEXTS | file.spec.names)
        return file.taken_as(within=within, layout=layout)
    return file.taken_as(layout=sniff_items(content))


def read(file: File) -> Table | list[Row]:
    name, content = file.name, reduce(getitem, file.spec.within, _content(file))
    match file.spec.layout:
        case "split":
            return Table.of_rows(name, [content["columns"], *content["data"]], ReadSpec(header=True))
        case "lists":
            return Table.of_columns(name, content.items())
        case "columns":
            rows = dict.fromkeys(row for cells in content.values() for row in cells)
            return Table.of_columns(name, ((key, list(map(own.get, rows))) for key, own in content.items()))
        case "index":
            return Table.of_records(name, ({"key": key, **record} for key, record in content.items()))
        case "record":
            return Table.of_records(name, [content])
    return of_items(name, content, file.spec.layout)


def _has_a_value_a_line(file: File) -> bool:
    lines = list(islice(filter(str.strip, file.lines()), 2))
    try:
        return len(lines) == 2 and bool(_DECODER.raw_decode(lines[0].lstrip()))
    except ValueError:
        return False


def _content(file: File) -> Any:
    """The file's one object or list, or else its values."""
    if file.spec.format == "jsonl":
        return (value for at, line in enumerate(file.lines(), 1) for value in _values(file.name, line, at))
    if "json" not in file.parsed:
        values = list(_values(file.name, file.read(), 1))
        file.parsed["json"] = values[0] if len(values) == 1 and isinstance(values[0], dict | list) else values
    return file.parsed["json"]


def _values(name: str, content: str, first_line: int) -> Iterator[Any]:
    at = 0
    while (at := _BETWEEN.match(content, at).end()) < len(content):  # type: ignore[union-attr]
        try:
            value, at = _DECODER.raw_decode(content, at)
        except ValueError as error:
            at = min(getattr(error, "pos", at), len(content.rstrip()))
            line = first_line + content.count("\n", 0, at)
            raise InputError(
                f"{name}, line {line:,}: this is not valid JSON ({getattr(error, 'msg', error)}) near "
                f"{content[max(at - 20, 0) : at + 20]!r}. Mend that line, or use {option('format')} if the "
                "file is not JSON."
            ) from error
        yield value
