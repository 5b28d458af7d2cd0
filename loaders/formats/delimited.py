"""CSV, TSV and their kin, however they were quoted."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from .. import grid
from ..decoding import Text, decode
from ..shapes import is_number, mean_words, repeats
from ..table import Hints, Table

_DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
_NO_DELIMITER = "\ud800"  # no decoded text holds it
_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_HEAD_LINES = 2_000
_HEAD_CHARACTERS = 500_000


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quote: str | None = '"'
    backslash: bool = False
    strict: bool = True
    padded: bool = False

    def reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar="\\" if self.backslash else None,
            skipinitialspace=self.padded,
            strict=self.strict,
        )


@dataclass
class _Reading:
    """The rows that one dialect gives, up to its first ``fault``. ``short`` rows are known by line."""

    dialect: _Dialect
    rows: list[grid.Row]
    short: list[int]
    fault: str = ""
    last_line: int = 0


def find_delimiter(text: Text, hints: Hints, expected: bool) -> str | None:
    """The delimiter of a table, or None for prose. Less evidence will do if a table is ``expected``."""
    if hints.delimiter is not None:
        given = {name: mark for mark, name in _DELIMITERS.items()} | {"\\t": "\t"}
        delimiter = given.get(hints.delimiter, hints.delimiter)
        if len(delimiter) != 1 or delimiter in "\r\n\"'\\":
            raise InputError(f"The delimiter must be one character, or 'tab', not {hints.delimiter!r}.")
        return delimiter
    head = _head(text)
    if head and (declared := _DECLARATION.fullmatch(head[0])) and declared[1] in _DELIMITERS:
        return declared[1]
    with _long_cells():
        scores = {mark: _score(head, mark, hints, expected) for mark in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else None


def read_delimited(text: Text, delimiter: str | None, hints: Hints) -> Table:
    readings: list[_Reading] = []
    with _long_cells():
        for dialect in _dialects(text, delimiter or _NO_DELIMITER, hints):
            if any(earlier.dialect.quote == dialect.quote and not earlier.fault for earlier in readings):
                continue
            readings.append(reading := _read(text, dialect, hints))
            if not (reading.fault or reading.short):
                break
    sound = [reading for reading in readings if not reading.fault]
    # Without its quotes, a file that was cut inside a cell of many lines would pass for one with short rows.
    if readings[0].fault:
        sound = [reading for reading in sound if len(reading.short) <= 0.02 * len(reading.rows)]
    if not sound:
        raise InputError(f"{text.name}, {max(readings, key=lambda reading: len(reading.rows)).fault}")
    reading = min(sound, key=lambda reading: len(reading.short))
    if _is_cut(reading, text):
        raise InputError(
            f"{text.name}, line {reading.last_line:,}: the last row is cut short, as when a file is still "
            "being written. Save or copy the file again. If the row is whole, give it a cell for each "
            "column, and end its line."
        )
    if reading.short:
        log.warning(
            f"{text.name}: {len(reading.short):,} row(s) have too few cells, the first on line "
            f"{reading.short[0]:,}. The rest of each is read as empty. "
            "If a text goes on over several lines, put it in quotes."
        )
    details = {
        "format": "tsv" if delimiter == "\t" else "csv",
        "encoding": text.encoding,
        "delimiter": _DELIMITERS.get(delimiter or "", delimiter or "none"),
        "quote": reading.dialect.quote or "none",
    }
    return replace(grid.to_table(text.name, reading.rows, hints, details), typed=False)


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and the cells of each line of a small table, which may be parted by white space."""
    with path.open("rb") as file:
        text = decode(str(path), file, Hints())
        delimiter = find_delimiter(text, Hints(), expected=True)
        dialect = _Dialect(delimiter or " ", None if delimiter == "\t" else '"', strict=False, padded=True)
        for number, line in enumerate(text.lines(), 1):
            with _long_cells():
                cells: list[str] = next(dialect.reader([line.strip()]), [])
            yield number, [cell.strip().strip('"') for cell in cells]


@contextmanager
def _long_cells() -> Iterator[None]:
    before = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _head(text: Text) -> list[str]:
    head, size = [], 0
    for line in islice(text.lines(), _HEAD_LINES):
        head.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(head) >= 20:
            break
    return head


def _score(head: list[str], delimiter: str, hints: Hints, expected: bool) -> float:
    """How well the delimiter explains the first lines: 0 for not at all."""
    whole, best = "".join(head), 0.0
    if delimiter not in whole:
        return 0.0
    # In prose, a space follows a comma or a semicolon.
    spaced = len(re.findall(rf"{re.escape(delimiter)}(?:[\"'”’]? |[”’])", whole))
    prose = delimiter != "\t" and spaced > 0.9 * whole.count(delimiter)
    for quote in ('"', "'", None):
        rows = list(_Dialect(delimiter, quote, strict=False, padded=True).reader(head))
        rows = [row for row in rows[grid.first_row(rows, hints) :] if grid.filled(row)]
        if not rows or len(rows[0]) < 2:
            continue
        # The header or the rows may end in a delimiter.
        width, least = len(rows[0]), grid.extent(rows[0])
        even = sum(len(row) == width or least == grid.extent(row) > 1 for row in rows) / len(rows)
        split = sum(len(row) > 1 for row in rows) / len(rows)
        leading = Counter(row[0] for row in rows)
        labeled = len(rows) >= 10 and split > 0.98 and len(leading) <= len(rows) / 5 and not prose
        if grid.names_columns(rows[0], hints) and (expected or (split > 0.8 and not prose) or even > 0.8):
            best = max(best, 2 + even)
        elif prose:
            best = max(best, even / 2 if expected and even > 0.9 else 0)
        elif (expected and split > 0.5) or labeled or even > (0.8 if delimiter == "\t" else 0.95):
            indented = all(grid.filled(row) < 2 for row in rows)
            best = max(best, 0 if indented and not expected else 0.5 + even)
    return best


def _dialects(text: Text, delimiter: str, hints: Hints) -> list[_Dialect]:
    """The ways to read the file, likeliest first."""
    lines = _head(text)
    head, edge = "".join(lines), re.escape(delimiter)
    top = "".join(lines[:2])
    padded = delimiter not in " \t" and 0 < top.count(delimiter) == top.count(delimiter + " ")
    plain = _Dialect(delimiter, padded=padded)
    if hints.quote is not None:
        if hints.quote not in ('"', "'", "none"):
            raise InputError(f"The quote must be \", ' or none, not {hints.quote!r}.")
        given = replace(plain, quote=None if hints.quote == "none" else hints.quote)
        return [given, replace(given, backslash=True)] if given.quote else [given]

    def wrapped(quote: str) -> int:
        opening = re.findall(rf"(?:^|{edge}){' *' * padded}{quote}", head, re.MULTILINE)
        return min(len(opening), len(re.findall(rf"{quote}(?:{edge}|$)", head, re.MULTILINE)))

    single, unquoted = replace(plain, quote="'"), replace(plain, quote=None)
    quoted = [plain, replace(plain, backslash=True), replace(plain, padded=delimiter not in " \t")]
    # A writer that quotes with ' leaves none outside a quoted cell.
    outside = re.sub(rf"(?:^|(?<={edge}))'(?:[^']|'')*+'(?={edge}|$)", "", head, flags=re.MULTILINE)
    if wrapped("'") > max(wrapped('"'), len(lines) / 2) or ("''" in head and "'" not in outside):
        return [single, replace(single, backslash=True), *quoted, unquoted]
    if wrapped('"') > len(lines) / 2:
        return [*quoted, replace(plain, strict=False)]
    return [*quoted, unquoted, single, replace(plain, strict=False)]


def _read(text: Text, dialect: _Dialect, hints: Hints) -> _Reading:
    # Where quotes are not checked, a last line end shows up in a cell that was never closed.
    reader = dialect.reader(chain(text.lines(), [] if dialect.strict else ["\n"]))
    rows, starts, fault = list[grid.Row](), [1], ""
    try:
        for row in reader:
            declares = not rows and _DECLARATION.fullmatch(dialect.delimiter.join(row))
            rows.append([] if declares else row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        fault = _open_quote(starts[-1])
    if len(rows) > 2 and len(rows[0]) == 1 and _FENCE.fullmatch(rows[0][0]):  # copied from Markdown
        rows = [[] if len(row) == 1 and _FENCE.fullmatch(row[0]) else row for row in rows]
    first = grid.first_row(rows, hints)
    width = len(rows[first]) + grid.has_row_names(rows[first], rows[first + 1 :]) if rows[first:] else 0
    multiline = starts[-1] > len(starts)
    merged = _first_merged(rows[first:], dialect) if multiline and hints.quote is None else None
    short: list[int] = []
    for at in range(first, len(rows)):
        row = rows[at]
        if at - first == merged or (not dialect.strict and any("\n" in cell for cell in row)):
            return _Reading(dialect, rows[:at], short, _open_quote(starts[at]))
        if len(row) > width and grid.extent(row) > width:
            fault = (
                f"line {starts[at]:,}: there are {grid.extent(row)} cells where the table has {width}. "
                f"Put quotes around text that holds {dialect.delimiter!r}, "
                "or use --delimiter, --quote or --format text."
            )
            return _Reading(dialect, rows[:at], short, fault)
        if len(row) < width and grid.extent(row) and len(row) < grid.extent(rows[first]):
            short.append(starts[at])
    last = next((at for at in reversed(range(len(rows))) if grid.extent(rows[at])), 0)
    return _Reading(dialect, rows, short, fault, starts[last])


def _is_cut(reading: _Reading, text: Text) -> bool:
    """Some programs leave out a row's last empty cells, and some the last line end. Few do both."""
    if reading.short == [reading.last_line]:
        return True
    if len(reading.rows) < 3 or not text.stops_in_a_line():
        return False
    *above, last = reading.rows
    if (short := reading.last_line in reading.short) or len(last) < 2:
        return short
    cell, others = last[-1], [row[len(last) - 1] for row in above if len(row) >= len(last)]
    if cell in others or is_number(cell):
        return False
    if not cell:
        return mean_words(others) >= 3
    return repeats(others) and sum(other.startswith(cell) for other in others) > 1  # a label's first letters


def _open_quote(line: int) -> str:
    return (
        f"line {line:,}: a quote opens a cell and does not close it. The file may be cut short. "
        "Mend that line, or use --quote none if quotes are part of the text."
    )


def _first_merged(rows: list[grid.Row], dialect: _Dialect) -> int | None:
    """The first row that is really several, which two stray quotes have joined."""
    broken = {
        at for at, row in enumerate(rows) if any("\n" in cell and dialect.delimiter in cell for cell in row)
    }
    if not broken:
        return None
    whole = [row for at, row in enumerate(rows) if at not in broken and len(row) == len(rows[0])]
    seen = [set(column) - {""} for column in zip(*whole, strict=True)]
    for at in sorted(broken):
        lines = [
            line.split(dialect.delimiter) for line in dialect.delimiter.join(rows[at]).split("\n") if line
        ]
        if len(lines) > 1 and all(len(cells) == len(rows[0]) for cells in lines):
            for cells, values in zip(zip(*lines, strict=True), seen, strict=False):
                if all(cell in values or cell.isdigit() for cell in cells):
                    return at
    return None
