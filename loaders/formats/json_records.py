"""JSON lines, and the usual ways to put a table into one JSON value."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ise_graph.runtime.errors import InputError, listing

from .. import names
from ..decoding import Text
from ..items import of_items
from ..table import Hints, Table
from ..values import too_deep

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda name: None if name == "NaN" else float(name))
_START = re.compile(r'\s*(?:\{\s*["}]|\[\s*(?:\{\s*["}]|\[\s*["\d\[]|"|\]\s*$))')
_BETWEEN = re.compile(r"[\s,\x1e\ufeff]*")
_TEXT_NAMES = frozenset().union(*names.TEXT)


def looks_like_json(head: str) -> bool:
    return bool(_START.match(head))


def read_json(text: Text, hints: Hints) -> Table:
    try:
        lines = list(islice(filter(str.strip, text.lines()), 2))
        if len(lines) == 2 and _is_value(lines[0]):
            return of_items(text.name, _line_values(text), hints, _details("jsonl", text))
        values = list(_values(text.name, text.read(), 1))
        details = _details("json", text)
        if len(values) == 1 and isinstance(values[0], dict):
            return _of_object(text.name, values[0], hints, details)
        return of_items(
            text.name,
            values[0] if len(values) == 1 and isinstance(values[0], list) else values,
            hints,
            details,
        )
    except RecursionError:
        raise too_deep(text.name) from None


def _details(format: str, text: Text) -> dict[str, Any]:
    return {"format": format, "encoding": text.encoding}


def _is_value(line: str) -> bool:
    try:
        _DECODER.raw_decode(line.lstrip())
    except ValueError:
        return False
    return True


def _line_values(text: Text) -> Iterator[Any]:
    for number, line in enumerate(text.lines(), 1):
        yield from _values(text.name, line, number)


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
                f"{content[max(at - 20, 0) : at + 20]!r}. "
                "Mend that line, or use --format if the file is not JSON."
            ) from error
        yield value


def _of_object(name: str, value: dict[str, Any], hints: Hints, details: dict[str, Any]) -> Table:
    cells = list(value.values())
    wanted = _TEXT_NAMES | hints.names
    lists = [
        key for key, cell in value.items() if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    own_text = any(isinstance(cell, str) and names.key(key) in wanted for key, cell in value.items())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return of_items(name, [value["columns"], *value["data"]], Hints(header=True), details)
    holding = [key for key in lists if wanted & set(map(names.key, value[key][0]))]
    if lists and (not own_text or (holding and "text" not in value)):
        if len(holding or lists) > 1:
            raise InputError(f"{name} holds several lists of records: {listing(lists)}. Save one to a file.")
        return of_items(name, value[(holding or lists)[0]], hints, details)
    if cells and all(isinstance(cell, list) for cell in cells) and "tokens" not in value:
        if wanted & set(map(names.key, value)) and len(set(map(len, cells))) == 1:
            return Table.of_columns(name, value.items(), details)
        raise InputError(
            f"{name} holds the lists {listing(value)}, which are not columns with a text among them. Name "
            'the text with --text, or save it as records: [{"text": ..., "label": ...}, ...].'
        )
    if len(cells) == 1 and isinstance(cells[0], dict) and any(isinstance(c, list) for c in cells[0].values()):
        return _of_object(name, cells[0], hints, details)
    if cells and all(isinstance(cell, dict) for cell in cells):
        if all(key.isdigit() for cell in cells for key in cell) or wanted & set(map(names.key, value)):
            rows = dict.fromkeys(row for cell in cells for row in cell)  # as pandas saves by default
            return Table.of_columns(
                name, ((key, list(map(c.get, rows))) for key, c in value.items()), details
            )
        return Table.of_records(name, ({"key": key, **cell} for key, cell in value.items()), details)
    return Table.of_records(name, [value], details)
