"""Values that were spoiled when they were saved: lists as text, dates as numbers, "café" as "cafÃ©"."""

import ast
import datetime
import json
import re
from contextlib import suppress
from typing import Any

import numpy as np

from ise_graph.runtime.progress import log

from .table import Table
from .values import plain

_ITEM = (
    r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d{1,18}(?:\.0*)?(?![\d.])|[Tt]rue|[Ff]alse|None|null|nan"""
)
# As Python, numpy and JSON write them. numpy puts no commas between items, and may name their type.
_ITEMS = rf"\s*(?:(?:np\.\w+\((?:{_ITEM})\)|{_ITEM})(?:,\s*|\s+|(?=[\])}}])))*+"
LIST = re.compile(rf"""\s*(?:\[{_ITEMS}\]|\((?=['")]){_ITEMS}\)|\{{(?=['"]){_ITEMS}\}})\s*""")
RECORDS = re.compile(r"""\s*\[\s*\{\s*["']\w+["']\s*:""")
_FIND = re.compile(rf"np\.\w+\(|({_ITEM})")
_WORDS = {"true": True, "false": False, "none": None, "null": None, "nan": None}


def restore_types(table: Table) -> None:
    for name in table.spec.lists:
        table.columns[name] = list(map(_as_list, table.columns[name]))
    for name in table.spec.dates:
        table.columns[name] = [None if cell is None else as_date(cell) for cell in table.columns[name]]


def mend(table: Table) -> None:
    for name in table.spec.records:
        table.columns[name] = list(map(_as_list, table.columns[name]))
    for name in table.spec.one_hot:
        table.columns[name] = [np.flatnonzero(cell or ()).tolist() for cell in table.columns[name]]
    for name in table.spec.mended:
        cells = table.columns[name]
        mended = {text: new for text in odd_texts(cells) if (new := decoded(text, in_parts=True)) != text}
        table.columns[name] = [_mended(cell, mended) for cell in cells]
        for old, new in list(mended.items())[:1]:
            start = max(next(at for at, mark in enumerate(old) if mark != new[at : at + 1]) - 15, 0)
            log.warning(
                f"{table.name}: {len(mended):,} value(s) of {name!r} were saved in the wrong encoding, and "
                f"are mended: {old[start : start + 30]!r} is read as {new[start : start + 30]!r}."
            )


def _as_list(cell: Any) -> Any:
    with suppress(SyntaxError, ValueError, TypeError, RecursionError):
        if isinstance(cell, str) and LIST.fullmatch(cell):
            return [_as_item(item) for item in _FIND.findall(cell) if item]
        if isinstance(cell, str) and (start := RECORDS.match(cell)):
            return json.loads(cell) if '"' in start[0] else ast.literal_eval(cell.replace("}\n {", "}, {"))
    return cell


def _as_item(written: str) -> Any:
    if written[0] in "'\"" and "\\" not in written:
        return written[1:-1]
    return _WORDS[written.lower()] if written.isalpha() else ast.literal_eval(written.replace("\\/", "/"))


def as_date(milliseconds: int) -> str:
    return plain(datetime.datetime(1970, 1, 1) + datetime.timedelta(milliseconds=milliseconds))


def odd_texts(cells: list[Any]) -> list[str]:
    items = (item for cell in cells for item in (cell if isinstance(cell, list) else (cell,)))
    return list(dict.fromkeys(item for item in items if isinstance(item, str) and not item.isascii()))


def decoded(text: str, in_parts: bool) -> str:
    import ftfy

    new, steps = ftfy.fix_encoding_and_explain(text, decode_inconsistent_utf8=in_parts, fix_c1_controls=False)
    return new if any("utf" in step.parameter for step in steps or ()) else text


def _mended(cell: Any, repairs: dict[str, str]) -> Any:
    if isinstance(cell, list):
        return [_mended(item, repairs) for item in cell]
    return repairs.get(cell, cell) if isinstance(cell, str) else cell
