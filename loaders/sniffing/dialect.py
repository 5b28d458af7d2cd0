"""The delimiter and the quotes of CSV, TSV and their kin."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from ..decoding import File
from ..formats.delimited import DELIMITERS, mark, parse, parse_file
from ..spec import ReadSpec
from ..table import Row, extent
from .rows import filled, first_row, has_row_names, names_columns
from .shapes import is_number, mean_words, repeats

_NAMES = {mark: name for name, mark in DELIMITERS.items() if name != "none"}
_DECLARATION = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
_HEAD_LINES = 2_000
_HEAD_CHARACTERS = 500_000


@dataclass
class _Trial:
    """The rows that one dialect gives, up to its first ``fault``. ``short`` rows are known by line."""

    spec: ReadSpec
    rows: list[Row]
    short: list[int]
    fault: str = ""
    last_line: int = 0


def find_delimiter(file: File, expected: bool) -> str:
    """The delimiter of a table, or "none" for prose. Less evidence will do if a table is ``expected``."""
    if (given := file.spec.delimiter) is not None:
        given = "tab" if given == "\\t" else _NAMES.get(given, given)
        if given not in DELIMITERS and (len(given) != 1 or given in "\r\n\"'\\"):
            raise InputError(f"The delimiter must be one character, or 'tab', not {given!r}.")
        return given
    head = _head(file)
    if head and (declared := _DECLARATION.fullmatch(head[0])) and declared[1] in _NAMES:
        return _NAMES[declared[1]]
    scores = {name: _score(head, mark, file.spec, expected) for mark, name in _NAMES.items()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else "none"


def sniff_dialect(file: File) -> ReadSpec:
    """The way of quoting that gives the whole file rows of one width. A file that has none is refused."""
    head, trials = _head(file), list[_Trial]()
    for dialect in _dialects(head, replace(file.spec, wrapping=_wrapping(head))):
        if any(earlier.spec.quote == dialect.quote and not earlier.fault for earlier in trials):
            continue
        trials.append(trial := _try(replace(file, spec=dialect), quote_given=file.spec.quote is not None))
        if not (trial.fault or trial.short):
            break
    sound = [trial for trial in trials if not trial.fault]
    # Without its quotes, a file that was cut inside a cell of many lines would pass for one with short rows.
    if trials[0].fault:
        sound = [trial for trial in sound if len(trial.short) <= 0.02 * len(trial.rows)]
    if not sound:
        raise InputError(f"{file.name}, {max(trials, key=lambda trial: len(trial.rows)).fault}")
    trial = min(sound, key=lambda trial: len(trial.short))
    if _is_cut(trial, file):
        raise InputError(
            f"{file.name}, line {trial.last_line:,}: the last row is cut short, as when a file is still "
            "being written. Save or copy the file again. If the row is whole, give it a cell for each "
            "column, and end its line."
        )
    if trial.short:
        log.warning(
            f"{file.name}: {len(trial.short):,} row(s) have too few cells, the first on line "
            f"{trial.short[0]:,}. The rest of each is read as empty. "
            "If a text goes on over several lines, put it in quotes."
        )
    return trial.spec


def _head(file: File) -> list[str]:
    head, size = [], 0
    for line in islice(file.lines(), _HEAD_LINES):
        head.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and len(head) >= 20:
            break
    return head


def _wrapping(head: list[str]) -> tuple[str, ...]:
    if len(head) > 2 and _FENCE.fullmatch(head[0]):
        return head[0].strip(), "```"
    return (head[0].replace('"', "").strip(),) if head and _DECLARATION.fullmatch(head[0]) else ()


def _score(head: list[str], delimiter: str, spec: ReadSpec, expected: bool) -> float:
    """How well the delimiter explains the first lines: 0 for not at all."""
    whole, best = "".join(head), 0.0
    if delimiter not in whole:
        return 0.0
    # In prose, a space follows a comma or a semicolon.
    spaced = len(re.findall(rf"{re.escape(delimiter)}(?:[\"'”’]? |[”’])", whole))
    prose = delimiter != "\t" and spaced > 0.9 * whole.count(delimiter)
    for quote in ('"', "'", "none"):
        rows = parse(head, ReadSpec(delimiter=delimiter, quote=quote, padded=True, stray_quotes=True)).rows
        rows = [row for row in rows[first_row(rows, spec) :] if filled(row)]
        if not rows or len(rows[0]) < 2:
            continue
        # The header or the rows may end in a delimiter.
        width, least = len(rows[0]), extent(rows[0])
        even = sum(len(row) == width or least == extent(row) > 1 for row in rows) / len(rows)
        split = sum(len(row) > 1 for row in rows) / len(rows)
        leading = Counter(row[0] for row in rows)
        labeled = len(rows) >= 10 and split > 0.98 and len(leading) <= len(rows) / 5 and not prose
        if names_columns(rows[0], spec) and (expected or (split > 0.8 and not prose) or even > 0.8):
            best = max(best, 2 + even)
        elif prose:
            best = max(best, even / 2 if expected and even > 0.9 else 0)
        elif (expected and split > 0.5) or labeled or even > (0.8 if delimiter == "\t" else 0.95):
            indented = all(filled(row) < 2 for row in rows)
            best = max(best, 0 if indented and not expected else 0.5 + even)
    return best


def _dialects(lines: list[str], spec: ReadSpec) -> list[ReadSpec]:
    """The ways to read the file, likeliest first."""
    delimiter, edge = mark(spec), re.escape(mark(spec))
    # Below a padded line, a quoted cell may go without its space, as few programs would read it with one.
    head, top = "".join(lines), "".join(lines[:2])
    if lines and f"{delimiter} " in lines[0]:
        top = lines[0] + "".join(lines[1:2]).replace(f'{delimiter}"', "")
    padded = delimiter not in " \t" and 0 < top.count(delimiter) == top.count(delimiter + " ")
    plain = replace(spec, quote=spec.quote or '"', padded=padded)
    if spec.quote is not None:
        if spec.quote not in ('"', "'", "none"):
            raise InputError(f"The quote must be \", ' or none, not {spec.quote!r}.")
        return [plain] if spec.quote == "none" else [plain, replace(plain, backslash=True)]

    def wrapped(quote: str) -> int:
        opening = re.findall(rf"(?:^|{edge}){' *' * padded}{quote}", head, re.MULTILINE)
        return min(len(opening), len(re.findall(rf"{quote}(?:{edge}|$)", head, re.MULTILINE)))

    single, unquoted = replace(plain, quote="'"), replace(plain, quote="none")
    quoted = [plain, replace(plain, backslash=True), replace(plain, padded=delimiter not in " \t")]
    # A writer that quotes with ' leaves none outside a quoted cell.
    outside = re.sub(rf"(?:^|(?<={edge}))'(?:[^']|'')*+'(?={edge}|$)", "", head, flags=re.MULTILINE)
    if wrapped("'") > max(wrapped('"'), len(lines) / 2) or ("''" in head and "'" not in outside):
        return [single, replace(single, backslash=True), *quoted, unquoted]
    if wrapped('"') > len(lines) / 2:
        return [*quoted, replace(plain, stray_quotes=True)]
    return [*quoted, unquoted, single, replace(plain, stray_quotes=True)]


def _try(file: File, quote_given: bool) -> _Trial:
    spec, (rows, starts, broken) = file.spec, parse_file(file)
    fault = _open_quote(starts[-1]) if broken else ""
    first = first_row(rows, spec)
    width = len(rows[first]) + has_row_names(rows[first], rows[first + 1 :]) if rows[first:] else 0
    multiline = starts[-1] > len(starts)
    merged = _first_merged(rows[first:], mark(spec)) if multiline and not quote_given else None
    short: list[int] = []
    for at in range(first, len(rows)):
        row = rows[at]
        if at - first == merged or (spec.stray_quotes and any("\n" in cell for cell in row)):
            return _Trial(spec, rows[:at], short, _open_quote(starts[at]))
        if len(row) > width and extent(row) > width:
            fault = (
                f"line {starts[at]:,}: there are {extent(row)} cells where the table has {width}. Put "
                f"quotes around text that holds {mark(spec)!r}, or use {option('delimiter')}, "
                f"{option('quote')} or {option('format', 'text')}."
            )
            return _Trial(spec, rows[:at], short, fault)
        if len(row) < width and extent(row) and len(row) < extent(rows[first]):
            short.append(starts[at])
    last = next((at for at in reversed(range(len(rows))) if extent(rows[at])), 0)
    return _Trial(spec, rows, short, fault, starts[last])


def _is_cut(trial: _Trial, file: File) -> bool:
    """Some programs leave out a row's last empty cells, and some the last line end. Few do both."""
    if trial.short == [trial.last_line]:
        return True
    if len(trial.rows) < 3 or not file.stops_in_a_line():
        return False
    *above, last = trial.rows
    if (short := trial.last_line in trial.short) or len(last) < 2:
        return short
    cell, others = last[-1], [row[len(last) - 1] for row in above if len(row) >= len(last)]
    if cell in others or is_number(cell):
        return False
    if not cell:
        return mean_words(others) >= 3
    return repeats(others) and sum(other.startswith(cell) for other in others) > 1  # a label's first letters


def _open_quote(line: int) -> str:
    return (
        f"line {line:,}: a quote opens a cell and does not close it. The file may be cut short. Mend that "
        f"line, or use {option('quote', 'none')} if quotes are part of the text."
    )


def _first_merged(rows: list[Row], delimiter: str) -> int | None:
    """The first row that is really several, which two stray quotes have joined."""
    broken = {at for at, row in enumerate(rows) if any("\n" in cell and delimiter in cell for cell in row)}
    if not broken:
        return None
    whole = [row for at, row in enumerate(rows) if at not in broken and len(row) == len(rows[0])]
    seen = [set(column) - {""} for column in zip(*whole, strict=True)]
    for at in sorted(broken):
        lines = [line.split(delimiter) for line in delimiter.join(rows[at]).split("\n") if line]
        if len(lines) > 1 and all(len(cells) == len(rows[0]) for cells in lines):
            for cells, values in zip(zip(*lines, strict=True), seen, strict=False):
                if all(cell in values or cell.isdigit() for cell in cells):
                    return at
    return None
