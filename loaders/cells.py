"""Cells that were spoiled when they were saved: lists as text, dates as numbers, "café" as "cafÃ©"."""

import ast
import datetime
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ise_graph.corpus.names import says_date, says_no_date
from ise_graph.runtime.progress import log

from .documents import metadata_columns
from .nesting import is_nested
from .sniffing.shapes import sample
from .table import Table
from .values import as_label, as_text, is_blank, number_type, plain

_DAY = 86_400_000
_ITEM = (
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d{1,18}(?:\.0*)?(?![\d.])|[Tt]rue|[Ff]alse|None|null|nan"""
)
# As Python, numpy and JSON write them. numpy puts no commas between items, and may name their type.
_ITEMS = rf"\s*(?:(?:np\.\w+\((?:{_ITEM})\)|{_ITEM})(?:,\s*|\s+|(?=[\])}}])))*+"
_LIST = re.compile(rf"""\s*(?:\[{_ITEMS}\]|\((?=['")]){_ITEMS}\)|\{{(?=['"]){_ITEMS}\}})\s*""")
_RECORDS = re.compile(r"""\s*\[\s*\{\s*["']\w+["']\s*:""")
_FIND = re.compile(rf"np\.\w+\(|({_ITEM})")
_WORDS = {"true": True, "false": False, "none": None, "null": None, "nan": None}


def sniff_types(table: Table) -> dict[str, Any]:
    """The fields of the spec that must be settled before columns are chosen."""
    lists, dates = [], []
    for name, cells in table.columns.items():
        if _mostly(_LIST.fullmatch, cells):
            lists.append(name)
        elif table.spec.format in ("json", "jsonl") and _are_milliseconds(name, cells):
            dates.append(name)
            log.warning(
                f"{table.name}: {name!r} counts milliseconds since 1970, as pandas saves dates. "
                f"It is read as dates, such as {_as_date(next(filter(None, cells)))!r}."
            )
    return {"lists": tuple(lists), "dates": tuple(dates)}


def sniff_roles(table: Table, chosen: Mapping[str, list[str]], verbatim: bool) -> dict[str, Any]:
    """The fields of the spec that depend on which columns were chosen."""
    columns, metadata = table.columns, () if table.typed else metadata_columns(table, chosen)
    mendable = () if verbatim else (name for name in columns if name not in chosen["id"])
    if one_hot := tuple(name for name in chosen["label"] if _is_one_hot(columns[name])):
        log.warning(
            "The labels are lists of 0 and 1. Each is read as the places of its ones, counted from 0."
        )
    return {
        "mended": tuple(name for name in mendable if _is_damaged(columns[name])),
        "records": tuple(name for name in chosen["text"] if _mostly(_RECORDS.match, columns[name])),
        "numbers": tuple(name for name in metadata if number_type(columns[name])),
        "one_hot": one_hot,
        "token_lists": bool(chosen["tags"]) or all(_holds_tokens(columns[name]) for name in chosen["text"]),
        "whole_ids": any(_are_padded_numbers(columns[name]) for name in chosen["id"]),
    }


def convert(table: Table, found: Mapping[str, Any]) -> None:
    """Do as these fields of a spec say, and note them in the table's."""
    table.spec = replace(table.spec, **found)
    changes: dict[str, Callable[[Any], Any]]
    changes = {"lists": _as_list, "records": _as_list, "dates": _as_date, "one_hot": _places_of_ones}
    for field, change in changes.items():
        for name in found.get(field, ()):
            table.columns[name] = [None if cell is None else change(cell) for cell in table.columns[name]]
    for name in found.get("mended", ()):
        cells = table.columns[name]
        mended = {text: new for text in _odd_texts(cells) if (new := _decoded(text, in_parts=True)) != text}
        table.columns[name] = [_mended(cell, mended) for cell in cells]
        for old, new in list(mended.items())[:1]:
            start = max(next(at for at, mark in enumerate(old) if mark != new[at : at + 1]) - 15, 0)
            log.warning(
                f"{table.name}: {len(mended):,} value(s) of {name!r} were saved in the wrong encoding, and "
                f"are mended: {old[start : start + 30]!r} is read as {new[start : start + 30]!r}."
            )


def _mostly(fits: Callable[[str], object], cells: list[Any]) -> bool:
    some = sample(cells)
    return sum(isinstance(cell, str) and bool(fits(cell)) for cell in some) > len(some) / 2


def _are_milliseconds(name: str, cells: list[Any]) -> bool:
    if not all(cell is None or (type(cell) is int and abs(cell) < 10**13) for cell in cells):
        return False
    numbers = list(filter(None, cells))
    if says_no_date(name) or not any(abs(number) > 10**11 for number in numbers):
        return False
    # Midnights are sure, unless they are just round numbers.
    return says_date(name) or (not any(n % _DAY for n in numbers) and any(n % 10**8 for n in numbers))


def _is_damaged(column: list[Any]) -> bool:
    """Mending a part of a text would also change sound Portuguese, so it takes a sure sign of damage."""
    return any(_decoded(text, in_parts="â€" in text) != text for text in _odd_texts(column))


def _is_one_hot(column: Sequence[Any]) -> bool:
    cells = [cell for cell in column if cell is not None]
    alike = all(isinstance(cell, list) and len(cell) == len(cells[0]) > 1 for cell in cells)
    return bool(cells) and alike and all(item in (0, 1) for cell in cells for item in cell)


def _holds_tokens(column: Sequence[Any]) -> bool:
    """Whether the cells are lists of tokens. A list may also hold a text's paragraphs."""
    cells = sample(column)
    items = [as_text(item) for cell in cells if isinstance(cell, list) for item in cell[:50]]
    lists = sum(isinstance(cell, list) for cell in cells)
    flat = lists > len(cells) / 2 and not any(map(is_nested, cells))
    return flat and sum(item.count(" ") for item in items) < 2 * len(items)


def _are_padded_numbers(column: Sequence[Any]) -> bool:
    """One gap in a column of whole numbers makes pandas write them all as 1.0, 2.0."""
    cells = [as_text(cell).strip() for cell in column if not is_blank(cell)]
    return all(as_label(cell).isdigit() for cell in cells) and not all(map(str.isdigit, cells))


def _places_of_ones(cell: list[int]) -> list[int]:
    return np.flatnonzero(cell).tolist()


def _as_list(cell: Any) -> Any:
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        if isinstance(cell, str) and _LIST.fullmatch(cell):
            return [_as_item(item) for item in _FIND.findall(cell) if item]
        if isinstance(cell, str) and (start := _RECORDS.match(cell)):
            return json.loads(cell) if '"' in start[0] else ast.literal_eval(cell.replace("}\n {", "}, {"))
    return cell


def _as_item(written: str) -> Any:
    if written[0] in "'\"" and "\\" not in written:
        return written[1:-1]
    return _WORDS[written.lower()] if written.isalpha() else ast.literal_eval(written.replace("\\/", "/"))


def _as_date(milliseconds: int) -> str:
    return plain(datetime.datetime(1970, 1, 1) + datetime.timedelta(milliseconds=milliseconds))


def _odd_texts(cells: list[Any]) -> list[str]:
    items = (item for cell in cells for item in (cell if isinstance(cell, list) else (cell,)))
    return list(dict.fromkeys(item for item in items if isinstance(item, str) and not item.isascii()))


def _decoded(text: str, in_parts: bool) -> str:
    import ftfy

    new, steps = ftfy.fix_encoding_and_explain(text, decode_inconsistent_utf8=in_parts, fix_c1_controls=False)
    return new if any("utf" in step.parameter for step in steps or ()) else text


def _mended(cell: Any, repairs: dict[str, str]) -> Any:
    if isinstance(cell, list):
        return [_mended(item, repairs) for item in cell]
    return repairs.get(cell, cell) if isinstance(cell, str) else cell
