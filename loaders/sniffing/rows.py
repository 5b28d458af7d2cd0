"""Rows of cells: what is a title, what is the header, and what is data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ise_graph.corpus import names
from ise_graph.corpus.scales import find_scale
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from ..spec import ReadSpec
from ..table import Row, Table, extent, numbered, require_narrow
from ..values import as_label, as_text, is_blank
from .shapes import is_number, mean_words, repeats, word_count

_TOP = 40
_SURVEY = re.compile(r'\{"ImportId":|Open-Ended Response$')  # as Qualtrics and SurveyMonkey write
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum|summe|gesamt|totale|totaal|итого|合计|合計", re.IGNORECASE)


def filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row)


def names_columns(row: Row, spec: ReadSpec) -> bool:
    """Whether a cell is a column name that we know or that the user gave."""
    keys = {names.key(cell) for cell in row if isinstance(cell, str) and len(cell) <= 300}
    return bool(keys & (names.KNOWN | spec.names))


def has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R writes no name above its row numbers. A row that ends in a delimiter is one cell longer too."""
    counted = all(len(row) == len(header) + 1 and is_number(row[0]) for row in body)
    filled_up = counted and any(extent(row) == len(row) for row in body)
    return filled_up and not is_number(header[0]) and len({row[0] for row in body}) == len(body)


def first_row(rows: Sequence[Row], spec: ReadSpec) -> int:
    """Where the table starts, below any titles, comments and empty rows."""
    top = [at for at, row in enumerate(rows[:1000]) if filled(row)]
    if not top:
        return len(rows)
    head, *rest = (rows[at] for at in top)
    # The second header row of a survey may look more like names than the first.
    surveyed = rest and spec.header is not False and filled(head) > 1
    if surveyed and (filled(head) >= filled(rest[0]) or is_blank(rest[0][0])) and more_header(head, rest):
        return top[0]
    sizes = Counter(filled(rows[at]) for at in top)
    usual = max(sizes, key=lambda size: (sizes[size], size))
    for at in top[:_TOP]:
        row, above = rows[at], [rows[earlier] for earlier in top if earlier < at]
        set_apart = at > 0 and not filled(rows[at - 1])
        titles = all(filled(title) < filled(row) or _is_comment(title) for title in above)
        named = spec.header is not False and names_columns(row, spec) and not _is_comment(row)
        if named and filled(row) >= min(usual, 2) and (titles or set_apart) and _is_unique(rows, at):
            return at
    # Names for groups of columns have a clear header below them.
    unnamed = spec.header is not False and not names_columns(rows[top[0]], spec)
    if unnamed and len(top) > 5:
        table = [rows[at] for at in top]
        above_names = names_columns(table[1], spec) and _header_votes(table, spec) > 0
        if _header_votes(table[1:], spec) >= (1 if above_names else 3):
            return top[1]
    start = next((at for at in top[:_TOP] if filled(rows[at]) > 1 and not _is_comment(rows[at])), top[0])
    if start == top[0] or usual < 2:
        return top[0]
    # A lone cell may also be a document that has no label, if nothing says that a table starts below it.
    lone = all(len(rows[at]) == 1 for at in top if at < start)
    below = [row for row in rows[start : start + 1000] if filled(row)]
    return start if lone or not filled(rows[start - 1]) or _header_votes(below, spec) > 0 else top[0]


def tabulated(name: str, content: Table | list[Row], spec: ReadSpec) -> Table:
    """What a format gave, as a table that knows its spec. Rows have yet to be told from their header."""
    if isinstance(content, list):
        spec = _sniff_rows(name, content, spec)
        content = Table.of_rows(name, content, spec)
    else:
        spec = replace(spec, header=None)
    return replace(content, spec=spec, typed=spec.format not in ("csv", "tsv"))


def _sniff_rows(name: str, rows: list[Row], spec: ReadSpec) -> ReadSpec:
    above = first_row(rows, spec)
    if titles := [row for row in rows[:above] if filled(row)]:
        log.warning(
            f"{name}: {len(titles)} row(s) above the table are left out, from {_shown(titles[0])} on."
        )
    width = max(map(extent, rows[above:]), default=0)
    require_narrow(name, width)
    if not (body := dict(numbered(rows, above, width))):
        raise InputError(f"{name} holds no documents.")
    if not _has_header(name, list(body.values()), spec):
        return replace(spec, header=False, rows_above=above)
    header = body.pop(min(body))
    # Below a lone name such as "feedback", the same word may be a document.
    if left_out := [number for number, row in body.items() if width > 1 and row == header]:
        log.warning(f"{name}: {len(left_out):,} row(s) that repeat the header are left out.")
    numbers = [number for number, row in body.items() if width == 1 or row != header]
    data = [body[number] for number in numbers]
    if data and _is_called_total(data[-1]):
        if _adds_up(data[-1], data[:-1]):
            log.warning(f"{name}: the last row holds totals, and is left out.")
            left_out, data = [*left_out, numbers[-1]], data[:-1]
        else:
            log.warning(f"{name}: the last row is read as a document. If it holds totals, delete it.")
    if more := more_header(list(map(as_text, header)), data):
        log.warning(f"{name}: {more} more header row(s) are left out, from {_shown(data[0])} on.")
    spec = replace(spec, header=True, rows_above=above, row_names=has_row_names(header, data[more:]))
    return replace(spec, rows_left_out=tuple(sorted(left_out + numbers[:more])))


def _shown(row: Row) -> str:
    return repr(", ".join(as_text(cell) for cell in row if not is_blank(cell))[:60])


def more_header(header: Row, body: Sequence[Row]) -> int:
    """How many rows below the names go on with the header: the questions of a survey, or units."""
    for at, row in enumerate(body[:2]):
        if any(_SURVEY.match(as_text(cell)) for cell in row):
            return at + 1
    questions, units, others, lacks_prose = set(), 0, 0, False
    for at, (name, cell) in enumerate(zip(header, map(as_text, body[0]) if body[3:] else (), strict=False)):
        values = [row[at] for row in body[1:200] if at < len(row) and not is_blank(row[at])]
        numeric = bool(values) and not any(map(word_count, values)) and all(map(_has_digit, values))
        if not cell.strip():
            lacks_prose |= mean_words(values) >= 3
        elif (numeric and _has_digit(cell) and not word_count(cell)) or cell in values:
            return 0
        elif names.key(cell) == names.key(name) or (
            cell.rstrip().endswith(("?", "？")) and mean_words(values) < 3
        ):
            questions.add(cell)
        elif numeric and names.key(name) not in names.KNOWN:
            units += 1
        else:
            others += 1
    # A document may be a question too, and may have a word for a number. So one odd cell shows nothing.
    return int(len(questions) > 1 or (units > 0 and lacks_prose and not others))


def _has_digit(cell: Any) -> bool:
    return any(map(str.isdigit, as_text(cell)))


def _is_comment(row: Row) -> bool:
    return isinstance(row[0], str) and row[0].startswith("# ") and not row[0].startswith("# of")


def _is_called_total(row: Row) -> bool:
    first, *rest = [cell for cell in row if not is_blank(cell)] or [""]
    return bool(rest and _TOTAL.fullmatch(as_text(first).strip())) and all(map(is_number, rest))


def _adds_up(row: Row, above: Sequence[Row]) -> bool:
    """Whether each number is its column's sum, and that is no accident of a few small labels."""
    for at in (at for at, cell in enumerate(row) if is_number(cell)):
        cells = [as_label(own[at]) for own in (row, *above) if at < len(own) and is_number(own[at])]
        if not (scale := find_scale(cells)) or cells[0] not in scale.spans:
            return False
        total, *numbers = (scale.spans[cell].start for cell in cells if cell in scale.spans)
        if total in numbers or not math.isclose(total, sum(numbers), rel_tol=1e-3):
            return False
    return len(above) >= 10 or all(filled(row) < filled(other) for other in above)


def _is_unique(rows: Sequence[Row], at: int) -> bool:
    """A row of data may have the label "review" too, but then other rows have it as well."""
    others = [row for row in rows[at + 1 :][:1000] if row != rows[at]]
    known = [(column, cell) for column, cell in enumerate(rows[at]) if names.key(cell) in names.KNOWN]
    recurs = [any(row[column : column + 1] == [cell] for row in others) for column, cell in known]
    if len(known) == filled(rows[at]) or not known:
        return True
    return not all(recurs) and max(map(word_count, rows[at])) <= (4 if len(known) == 1 and at else 40)


def _has_header(name: str, rows: list[Row], spec: ReadSpec) -> bool:
    if spec.header is not None:
        return spec.header
    votes = (
        3 if any(_SURVEY.match(as_text(c)) for row in rows[1:3] for c in row) else _header_votes(rows, spec)
    )
    guessed = votes < 3 and not names_columns(rows[0], spec)
    if guessed and votes == 1 and filled(rows[0]) == 1:  # a name, or as well a short document
        votes = 0
    if votes == 0 and len(rows) > 1:
        log.warning(
            f"{name}: the first row is read as a document. If it names the columns, use "
            f"{option('header', True)}."
        )
    elif guessed and votes > 0:
        log.warning(
            f"{name}: the first row is read as the header. If it is a document, use "
            f"{option('header', False)}."
        )
    return votes > 0


def _header_votes(rows: Sequence[Row], spec: ReadSpec) -> int:
    """Above 0 if the first row is unlike those below it, and below 0 if it is like them."""
    first = rows[0]
    if names_columns(first, spec) and _is_unique(rows, 0):
        return 1
    body = rows[1 :: len(rows) // 5000 + 1]
    if body.count(first) < len(body) / 10:  # as where files were joined; more copies are data
        body = [row for row in body if row != first]
    votes = 0
    for at, cell in enumerate(first):
        values = [row[at] for row in body if at < len(row) and not is_blank(row[at])]
        if is_blank(cell) or not values:
            continue
        if mean_words(values) >= 3 and not repeats(values):
            is_name = word_count(cell) <= 3 and not as_text(cell).rstrip().endswith((".", "!", "。", "！"))
            by_pandas = as_text(cell) == str(at)  # as pandas names columns that have no name
            votes += 4 if by_pandas else 1 if is_name else 0 if "?" in as_text(cell) else -1
        elif all(map(is_number, values)):
            votes += -2 if is_number(cell) else 2
        elif as_label(cell).casefold() in {as_label(value).casefold() for value in values}:
            votes -= 2
        elif repeats(values):
            votes += 1
    return votes
