"""Rows of cells to a table: what is a title, what is the header, and what is data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ise_graph.runtime.errors import InputError
from ise_graph.runtime.progress import log

from . import names
from .shapes import is_blank, is_number, mean_words, repeats, word_count
from .table import Hints, Table, require_narrow
from .values import as_label, as_text

Row = Sequence[Any]
_TOP = 40
_SURVEY = re.compile(r'\{"ImportId":|Open-Ended Response$')  # as Qualtrics and SurveyMonkey write
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum|summe|gesamt|totale|totaal|итого|合计|合計", re.IGNORECASE)


def filled(row: Row) -> int:
    return sum(not is_blank(cell) for cell in row)


def extent(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    size = len(row)
    while size and is_blank(row[size - 1]):
        size -= 1
    return size


def names_columns(row: Row, hints: Hints) -> bool:
    """Whether a cell is a column name that we know or that the user gave."""
    keys = {names.key(cell) for cell in row if isinstance(cell, str) and len(cell) <= 300}
    return bool(keys & (names.KNOWN | hints.names))


def has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R writes no name above its row numbers. A row that ends in a delimiter is one cell longer too."""
    numbered = all(len(row) == len(header) + 1 and is_number(row[0]) for row in body)
    filled_up = numbered and any(extent(row) == len(row) for row in body)
    return filled_up and not is_number(header[0]) and len({row[0] for row in body}) == len(body)


def first_row(rows: Sequence[Row], hints: Hints) -> int:
    """Where the table starts, below any titles, comments and empty rows."""
    top = [at for at, row in enumerate(rows[:1000]) if filled(row)]
    if not top:
        return len(rows)
    head, *rest = (rows[at] for at in top)
    # The second header row of a survey may look more like names than the first.
    surveyed = rest and hints.header is not False and not hints.earlier.legacy and filled(head) > 1
    if surveyed and (filled(head) >= filled(rest[0]) or is_blank(rest[0][0])) and more_header(head, rest):
        return top[0]
    sizes = Counter(filled(rows[at]) for at in top)
    usual = max(sizes, key=lambda size: (sizes[size], size))
    for at in top[:_TOP]:
        row, above = rows[at], [rows[earlier] for earlier in top if earlier < at]
        set_apart = at > 0 and not filled(rows[at - 1])
        titles = all(filled(title) < filled(row) or _is_comment(title) for title in above)
        named = hints.header is not False and names_columns(row, hints) and not _is_comment(row)
        if named and filled(row) >= min(usual, 2) and (titles or set_apart) and _is_unique(rows, at):
            return at
    # Names for groups of columns have a clear header below them.
    unnamed = hints.header is not False and not names_columns(rows[top[0]], hints)
    if unnamed and len(top) > 5:
        table = [rows[at] for at in top]
        above_names = names_columns(table[1], hints) and _header_votes(table, hints) > 0
        if _header_votes(table[1:], hints) >= (1 if above_names else 3):
            return top[1]
    start = next((at for at in top[:_TOP] if filled(rows[at]) > 1 and not _is_comment(rows[at])), top[0])
    if start == top[0] or usual < 2:
        return top[0]
    # A lone cell may also be a document that has no label, if nothing says that a table starts below it.
    lone = all(len(rows[at]) == 1 for at in top if at < start)
    below = [row for row in rows[start : start + 1000] if filled(row)]
    return start if lone or not filled(rows[start - 1]) or _header_votes(below, hints) > 0 else top[0]


def to_table(name: str, rows: list[Row], hints: Hints, details: dict[str, Any]) -> Table:
    start = first_row(rows, hints)
    if titles := [row for row in rows[:start] if filled(row)]:
        title = " ".join(as_text(cell) for cell in titles[0] if not is_blank(cell))
        log.warning(f"{name}: {len(titles)} row(s) above the table are left out, from {title[:60]!r} on.")
    width = max(map(extent, rows[start:]), default=0)
    require_narrow(name, width)
    # In a single column, a quoted empty cell is an empty document, and an empty line is nothing.
    rows = [row for row in rows[start:] if extent(row) or (width == 1 and row == [""])]
    if not rows:
        raise InputError(f"{name} holds no documents.")
    headed = _has_header(name, rows, hints)
    header = [as_text(cell) for cell in rows[0]] if headed else []
    # Below a lone name such as "feedback", the same word may be a document.
    body = [row for row in rows if row != rows[0]] if headed and width > 1 else rows[headed:]
    if (again := len(rows) - len(body) - 1) > 0:
        log.warning(f"{name}: {again:,} row(s) that repeat the header are left out.")
    if headed and body and _is_called_total(body[-1]):
        if _adds_up(body[-1], body[:-1]):
            log.warning(f"{name}: the last row holds totals, and is left out.")
            body.pop()
        else:
            log.warning(f"{name}: the last row is read as a document. If it holds totals, delete it.")
    if headed and not hints.earlier.legacy and (more := more_header(header, body)):
        wording = ", ".join(as_text(cell) for cell in body[0] if not is_blank(cell))
        log.warning(f"{name}: {more} more header row(s) are left out, from {wording[:60]!r} on.")
        body = body[more:]
    if headed and has_row_names(header, body):
        header = ["", *header]
    columns = (
        (header[at] if at < len(header) else "", [row[at] if at < len(row) else None for row in body])
        for at in range(width)
    )
    table = Table.of_columns(name, columns, details | {"header": headed})
    table.headed = headed
    return table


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
    for at, cell in enumerate(row):
        if is_number(cell):
            numbers = [_amount(other[at]) for other in above if at < len(other) and is_number(other[at])]
            if _amount(cell) in numbers or not math.isclose(_amount(cell), sum(numbers), rel_tol=1e-3):
                return False
    return len(above) >= 10 or all(filled(row) < filled(other) for other in above)


def _amount(cell: Any) -> float:
    """The last mark is the decimal one, unless three digits follow it."""
    number = re.sub(r"[.,](?=\d{3}\b|.*[.,])", "", cell).replace(",", ".") if isinstance(cell, str) else cell
    return float(number)


def _is_unique(rows: Sequence[Row], at: int) -> bool:
    """A row of data may have the label "review" too, but then other rows have it as well."""
    others = [row for row in rows[at + 1 :][:1000] if row != rows[at]]
    known = [(column, cell) for column, cell in enumerate(rows[at]) if names.key(cell) in names.KNOWN]
    recurs = [any(row[column : column + 1] == [cell] for row in others) for column, cell in known]
    if len(known) == filled(rows[at]) or not known:
        return True
    return not all(recurs) and max(map(word_count, rows[at])) <= (4 if len(known) == 1 and at else 40)


def _has_header(name: str, rows: list[Row], hints: Hints) -> bool:
    if hints.header is not None:
        return hints.header
    votes = (
        3 if any(_SURVEY.match(as_text(c)) for row in rows[1:3] for c in row) else _header_votes(rows, hints)
    )
    guessed = votes < 3 and not names_columns(rows[0], hints)
    if guessed and votes == 1 and filled(rows[0]) == 1:  # a name, or as well a short document
        votes = 0
    if votes == 0 and len(rows) > 1:
        log.warning(f"{name}: the first row is read as a document. If it names the columns, use --header.")
    elif guessed and votes > 0:
        log.warning(f"{name}: the first row is read as the header. If it is a document, use --no-header.")
    return votes > 0


def _header_votes(rows: Sequence[Row], hints: Hints) -> int:
    """Above 0 if the first row is unlike those below it, and below 0 if it is like them."""
    first = rows[0]
    if names_columns(first, hints) and _is_unique(rows, 0):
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
            numbered = as_text(cell) == str(at)  # as pandas names columns that have no name
            votes += 4 if numbered else 1 if is_name else 0 if "?" in as_text(cell) else -1
        elif all(map(is_number, values)):
            votes += -2 if is_number(cell) else 2
        elif as_label(cell).casefold() in {as_label(value).casefold() for value in values}:
            votes -= 2
        elif repeats(values):
            votes += 1
    return votes
