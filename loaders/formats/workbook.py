"""Spreadsheets: xlsx, xls, xlsb and ods."""

from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from .. import grid, names
from ..sources import peek
from ..table import Hints, Table
from ..values import plain

_CLEAR_LEAD = 5
# Other office files are packed as workbooks are, and name their parts in the clear.
_OTHERS = {
    "a Word file": (b"word/document", "WordDocument".encode("utf-16-le")),
    "a PowerPoint file": (b"ppt/presentation", "PowerPoint Document".encode("utf-16-le")),
    "an OpenDocument text or presentation": (b"opendocument.text", b"opendocument.presentation"),
    "an e-book": (b"application/epub",),
}


def read_workbook(name: str, file: IO[bytes], hints: Hints) -> Table:
    try:
        book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if hints.sheet is None:
            wanted = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            wanted = [_named(name, [sheet.name for sheet in sheets], str(hints.sheet))]
        merges = b"opendocument" not in peek(file, 200)  # which calamine cannot read there
        grids = {sheet: _rows(book, sheet, merges) for sheet in wanted}
    except CalamineError as error:
        content = peek(file, -1)
        for what, marks in _OTHERS.items():
            if any(mark in content for mark in marks):
                raise InputError(f"{name} is {what}. Save it as plain text, or its table as CSV.") from error
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it as xlsx without a password, or as CSV."
        ) from error
    grids = {sheet: rows for sheet, rows in grids.items() if any(rows)}
    if not grids:
        raise InputError(f"{name} holds no documents.")
    sheet = _clear_choice(name, grids, hints)
    return grid.to_table(name, grids[sheet], hints, {"format": "xlsx", "sheet": sheet})


def _named(name: str, sheets: list[str], wanted: str) -> str:
    known = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    known |= {sheet.casefold(): sheet for sheet in sheets}
    if wanted.casefold() not in known:
        raise InputError(f"{name} has no sheet {wanted!r}. Its sheets are {listing(sheets)}.")
    return known[wanted.casefold()]


def _rows(book: CalamineWorkbook, name: str, merges: bool) -> list[grid.Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A label that is merged down over several rows belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left] if grid.filled(row) else ""
    return [row if grid.extent(row) else [] for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return int(value) if isinstance(value, float) and value.is_integer() else plain(value)


def _clear_choice(name: str, grids: dict[str, list[grid.Row]], hints: Hints) -> str:
    if len(grids) == 1:
        return next(iter(grids))
    wanted = hints.names or frozenset().union(*names.TEXT)
    headers = {sheet: rows[grid.first_row(rows, hints) :][:1] for sheet, rows in grids.items()}
    named = [sheet for sheet in grids if any(wanted & set(map(names.key, row)) for row in headers[sheet])]
    sizes = {
        sheet: sum(len(cell) for row in rows for cell in row if isinstance(cell, str))
        for sheet, rows in grids.items()
    }
    best, second, *_ = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if named != [best] and (len(named) > 1 or sizes[best] < _CLEAR_LEAD * sizes[second]):
        raise InputError(f"{name} has several sheets: {listing(grids)}. Choose one with --sheet.")
    others = listing(sheet for sheet in grids if sheet != best)
    log.warning(f"{name}: the sheet {best!r} is read, and not {others}. Choose another with --sheet.")
    return best
