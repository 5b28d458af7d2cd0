"""JSON lines, and the usual ways to put a table into one JSON value."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ise_graph.corpus import names
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing

from ..decoding import File
from ..items import of_items
from ..spec import ReadSpec
from ..table import Row, Table, extent

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*["\d\[]|"|\]\s*$))')
_BETWEEN = re.compile(r"[\s,\x1e\ufeff]*")


def fits(head: str) -> bool:
    return bool(_START.match(head))


def has_a_value_a_line(file: File) -> bool:
    lines = list(islice(filter(str.strip, file.lines()), 2))
    try:
        return len(lines) == 2 and bool(_DECODER.raw_decode(lines[0].lstrip()))
    except ValueError:
        return False


def read(file: File) -> Table | list[Row]:
    if file.spec.format == "jsonl":
        lines = enumerate(file.lines(), 1)
        return of_items(file.name, (value for at, line in lines for value in _values(file.name, line, at)))
    values = list(_values(file.name, file.read(), 1))
    if len(values) == 1 and isinstance(values[0], dict):
        return _of_object(file.name, values[0], names.TEXTS | file.spec.names)
    return of_items(file.name, values[0] if len(values) == 1 and isinstance(values[0], list) else values)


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


def _of_object(name: str, value: dict[str, Any], wanted: frozenset[str]) -> Table | list[Row]:
    cells = list(value.values())
    lists = [
        key for key, cell in value.items() if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    own_text = any(isinstance(cell, str) and names.key(key) in wanted for key, cell in value.items())
    rows: list[Any] = (
        [value.get("columns"), *value["data"]] if isinstance(value.get("data"), list) else [None]
    )
    if all(isinstance(row, list) for row in rows) and extent(rows[0]):  # as pandas splits a frame
        return Table.of_rows(name, rows, ReadSpec(header=True))
    holding = [key for key in lists if wanted & set(map(names.key, value[key][0]))]
    if lists and (not own_text or (holding and "text" not in value)):
        if len(holding or lists) > 1:
            raise InputError(f"{name} holds several lists of records: {listing(lists)}. Save one to a file.")
        return of_items(name, value[(holding or lists)[0]])
    if cells and all(isinstance(cell, list) for cell in cells) and "tokens" not in value:
        if wanted & set(map(names.key, value)) and len(set(map(len, cells))) == 1:
            return Table.of_columns(name, value.items())
        raise InputError(
            f"{name} holds the lists {listing(value)}, which are not columns with a text among them. Name "
            f'the text with {option("text")}, or save it as records: [{{"text": ..., "label": ...}}, '
            "...]."
        )
    if len(cells) == 1 and isinstance(cells[0], dict) and any(isinstance(c, list) for c in cells[0].values()):
        return _of_object(name, cells[0], wanted)
    if cells and all(isinstance(cell, dict) for cell in cells):
        if all(key.isdigit() for cell in cells for key in cell) or wanted & set(map(names.key, value)):
            keys = dict.fromkeys(row for cell in cells for row in cell)  # as pandas saves by default
            return Table.of_columns(name, ((key, list(map(c.get, keys))) for key, c in value.items()))
        return Table.of_records(name, ({"key": key, **cell} for key, cell in value.items()))
    return Table.of_records(name, [value])
