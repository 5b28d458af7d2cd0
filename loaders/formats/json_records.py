"""JSON lines, and the usual ways to put a table into one JSON value, by pandas' names for them."""

import json
import re
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import getitem
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

from ..decoding import File
from ..items import of_items, sniff_items
from ..spec import ReadSpec
from ..table import Row, Table, extent

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*["\d\[]|"|\]\s*$))')
_BETWEEN = re.compile(r"[\s,\x1e\ufeff]*")


def fits(head: str) -> bool:
    return bool(_START.match(head))


def sniff(file: File) -> File:
    file = file.taken_as(format="jsonl" if _has_a_value_a_line(file) else "json")
    if isinstance(content := _content(file), dict):
        within, layout = _sniff_object(file.name, content, names.TEXTS | file.spec.names)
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


def _sniff_object(name: str, value: dict[str, Any], wanted: frozenset[str]) -> tuple[tuple[str, ...], str]:
    """The keys that lead to the data, and its layout. ``wanted`` has the names that a text may have."""
    cells, has_text = list(value.values()), bool(wanted & set(map(names.key, value)))
    rows: list[Any] = (
        [value.get("columns"), *value["data"]] if isinstance(value.get("data"), list) else [None]
    )
    if all(isinstance(row, list) for row in rows) and extent(rows[0]):
        return (), "split"
    lists = [
        key for key, cell in value.items() if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    own_text = any(isinstance(cell, str) and names.key(key) in wanted for key, cell in value.items())
    holding = [key for key in lists if wanted & set(map(names.key, value[key][0]))]
    wrapped = len(cells) == 1 and isinstance(cells[0], dict) and list in map(type, cells[0].values())
    if wrapped or (lists and (not own_text or (holding and "text" not in value))):
        found = holding or [key for key in value if _leads_to_text(value[key], wanted)] or lists or [*value]
        if len(found) > 1:
            raise InputError(f"{name} holds several lists of records: {listing(found)}. Save one to a file.")
        inner = value[found[0]]
        within, layout = _sniff_object(name, inner, wanted) if isinstance(inner, dict) else ((), "records")
        return (*found, *within), layout
    if cells and all(isinstance(cell, list) for cell in cells) and "tokens" not in value:
        if has_text and len(set(map(len, cells))) == 1:
            return (), "lists"
        raise InputError(
            f"{name} holds the lists {listing(value)}, which are not columns with a text among them. Name "
            f'the text with {option("text")}, or save it as records: [{{"text": ..., "label": ...}}, '
            "...]."
        )
    if cells and all(isinstance(cell, dict) for cell in cells):
        return (), "columns" if has_text or all(key.isdigit() for cell in cells for key in cell) else "index"
    return (), "record"


def _leads_to_text(cell: Any, wanted: frozenset[str], listed: bool = False) -> bool:
    """Whether a record in a list, however far down, has a field of a wanted name."""
    if isinstance(cell, list):
        return any(_leads_to_text(item, wanted, True) for item in cell[:50])
    fields = cell.items() if isinstance(cell, dict) else ()
    return any((listed and names.key(k) in wanted) or _leads_to_text(v, wanted, listed) for k, v in fields)
