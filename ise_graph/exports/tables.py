"""Tables as CSV that is safe to open in a spreadsheet, as Parquet, or as JSON lines."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.files import StrPath, check_target, new_path

_SUFFIXES = (".csv", ".parquet", ".jsonl")
# Spreadsheets skip leading blanks, and some take the full-width signs too.
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")


def check_table(path: StrPath, replace: bool) -> None:
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise InputError(f"{path} does not say what kind of table to write. End it in {listing(_SUFFIXES)}.")
    check_target(path, replace)


def write_table(frame: pd.DataFrame, path: StrPath, replace: bool = False) -> None:
    """Write a table in the format of the path's extension."""
    check_table(path, replace)
    with new_path(path, replace) as file:
        match Path(path).suffix.lower():
            case ".csv":
                cells = frame.astype(object).where(frame.notna(), None)
                write_csv(file, list(frame.columns), cells.itertuples(index=False))
            case ".parquet":
                frame.to_parquet(file, index=False)
            case _:
                frame.to_json(file, orient="records", lines=True, force_ascii=False)


def write_csv(file: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the system's legacy encoding.
    with file.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_inert, header))
        writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> Any:
    """An apostrophe makes a spreadsheet take what follows as text."""
    if isinstance(cell, list | tuple):
        cell = "; ".join(map(str, cell))
    if isinstance(cell, str):
        cell = cell.replace("\0", "\ufffd")
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return cell
