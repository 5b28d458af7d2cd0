"""Tables as CSV that is safe to open in a spreadsheet, Parquet, JSON lines, Markdown or LaTeX."""

import csv
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from ise_graph.exports.typesetting import latex, markdown, with_caveats
from ise_graph.runtime.about import About
from ise_graph.runtime.errors import InputError, import_extra, listing
from ise_graph.runtime.files import StrPath, check_target, new_path
from ise_graph.runtime.values import plain

_SUFFIXES = (".csv", ".parquet", ".jsonl", ".md", ".tex")
# Spreadsheets skip leading blanks, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")


def check_table(path: StrPath, replace: bool) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Give the table's path, such as 'words.csv', not {path!r:.60}.")
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} does not say what kind of table to write. End it in {listing(_SUFFIXES)}.")
    if Path(path).suffix.lower() == ".parquet":
        arrow()
    check_target(path, replace)


def arrow(module: str = "pyarrow") -> ModuleType:
    return import_extra(module, "parquet", "Writing Parquet")


def write_table(frame: pd.DataFrame, path: StrPath, replace: bool = False) -> None:
    """Write a table in the format of the path's extension: .csv, .md, .tex, .parquet or .jsonl.

    In the first three, each cell is one value, and a table of meanings has a row for each meaning.
    The caveats in ``attrs["notes"]`` go along: in a last column, ``ise_caveats``, or on a page as a note.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"write_table takes a DataFrame and then a path, not a {type(frame).__name__}.")
    if any(frame.index.names) or frame.index.inferred_type == "string":  # it holds data, as after groupby
        frame = frame.reset_index([at for at, name in enumerate(frame.index.names) if name not in frame])
    if frame.columns.has_duplicates:
        raise InputError(
            f"Columns share the name {frame.columns[frame.columns.duplicated()][0]!r}. Rename one."
        )
    check_table(path, replace)
    frame = with_caveats(frame)
    with new_path(path, replace) as file:
        match suffix := Path(path).suffix.lower():
            case ".csv":
                write_csv(file, *_flat(frame))
            case ".md" | ".tex":
                typeset = markdown if suffix == ".md" else latex
                file.write_text(typeset(*_flat(frame)), encoding="utf-8", errors="replace")
            case ".parquet":
                _write_parquet(file, frame)
            case _:
                _write_json_lines(file, frame)


def _write_parquet(file: Path, frame: pd.DataFrame) -> None:
    """A column has one type and one zone there, so a column of several is written as text."""
    pa, frame = arrow(), frame.copy(deep=False)
    for name in frame.columns[frame.dtypes == "object"]:
        cells = frame[name].dropna()
        try:
            if pa.types.is_integer(pa.array(cells).type):  # which pandas would read back as floats
                frame[name] = frame[name].astype("Int64")
            mixed = len({str(cell.tzinfo) for cell in cells if isinstance(cell, datetime | time)}) > 1
        except (pa.ArrowException, OverflowError, TypeError):
            mixed = True
        if mixed:
            frame[name] = frame[name].map(lambda cell: str(_single(cell)), na_action="ignore")
    frame.to_parquet(file, index=False)


def _write_json_lines(file: Path, frame: pd.DataFrame) -> None:
    """pandas would write a date as a number or in UTC, and round a small p-value to 0."""
    with file.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        for row in frame.astype(object).itertuples(index=False):
            record = plain(dict(zip(frame.columns, row, strict=True)), _spelled)
            stream.write(json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n")


def _spelled(cell: Any) -> str:
    """Dates and durations are in ISO 8601."""
    if isinstance(cell, timedelta):
        return pd.Timedelta(cell).isoformat()
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def write_csv(file: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the system's legacy encoding.
    with file.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


def _flat(frame: pd.DataFrame) -> tuple[list[str], list[list[Any]]]:
    """The header and rows. The lists that ``About.per_meaning`` names run in step, and become rows."""
    if parallel := [name for name in About.of(frame).per_meaning if name in frame]:
        frame = frame.explode(parallel)
    cells = frame.astype(object).where(frame.notna(), None)
    return list(map(str, frame.columns)), [list(map(_single, row)) for row in cells.itertuples(index=False)]


def _single(cell: Any) -> Any:
    """A list, a quotation or a context with its counts, as text."""
    if isinstance(cell, date | time | timedelta):
        return plain(cell, _spelled)
    if isinstance(cell, list | tuple | np.ndarray):
        return "; ".join(str(_single(item)) for item in cell)
    if not isinstance(cell, Mapping) or not cell:
        return cell
    if "text" in cell and "document" in cell:
        return f"[{cell['document']}] {cell['text']}"
    if "context" in cell:
        return f"{cell['context']} ({':'.join(str(cell[key]) for key in cell if key != 'context')})"
    return ", ".join(f"{key}: {plain(value, _spelled)}" for key, value in cell.items())


def _inert(cell: Any) -> Any:
    """An apostrophe makes a spreadsheet take what follows as text."""
    if isinstance(cell := _single(cell), str):
        cell = cell.replace("\0", "\ufffd")
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return cell
