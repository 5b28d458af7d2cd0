"""Spreadsheets: xlsx, xls, xlsb and ods."""

from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ise_graph.corpus import names
from ise_graph.runtime.advice import option
from ise_graph.runtime.errors import InputError, listing
from ise_graph.runtime.progress import log

from ..decoding import File
from ..sniffing.rows import first_row
from ..sources import peek
from ..table import Row, extent
from ..values import plain

_CLEAR_LEAD = 5
# Other office files are packed as workbooks are, and name their parts in the clear.
_OTHERS = {
    "a Word file": (b"word/document", "WordDocument".encode("utf-16-le")),
    "a PowerPoint file": (b"ppt/presentation", "PowerPoint Document".encode("utf-16-le")),
    "an OpenDocument text or presentation": (b"opendocument.text", b"opendocument.presentation"),
    "an e-book": (b"application/epub",),
}


def sniff(file: File) -> File:
    """The sheet that was asked for, or the one that clearly holds the data."""
    spec, grids = file.spec, _sheets(file)
    if len(grids) == 1:
        return file.taken_as(sheet=next(iter(grids)))
    wanted = spec.names or names.TEXTS
    headers = {sheet: rows[first_row(rows, spec) :][:1] for sheet, rows in grids.items()}
    named = [sheet for sheet in grids if any(wanted & set(map(names.key, row)) for row in headers[sheet])]
    sizes = {
        sheet: sum(len(cell) for row in rows for cell in row if isinstance(cell, str))
        for sheet, rows in grids.items()
    }
    best, second, *_ = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if named != [best] and (len(named) > 1 or sizes[best] < _CLEAR_LEAD * sizes[second]):
        raise InputError(
            f"{file.name} has several sheets: {listing(grids)}. Choose one with {option('sheet')}."
        )
    others = listing(sheet for sheet in grids if sheet != best)
    log.warning(
        f"{file.name}: the sheet {best!r} is read, and not {others}. Choose another with {option('sheet')}."
    )
    return file.taken_as(sheet=best)


def read(file: File) -> list[Row]:
    return file.parsed.get(file.spec.sheet) or _sheets(file).popitem()[1]


def _sheets(file: File) -> dict[str, list[Row]]:
    """The rows of the spec's sheet, or of each visible one that has any."""
    name, wanted = file.name, file.spec.sheet
    try:
        book = CalamineWorkbook.from_filelike(file.raw)
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        if wanted is None:
            chosen = [sheet.name for sheet in found if sheet.visible == SheetVisibleEnum.Visible]
        else:
            chosen = [_named(name, [sheet.name for sheet in found], str(wanted))]
        merges = b"opendocument" not in peek(file.raw, 200)  # which calamine cannot read there
        grids = {sheet: _rows(book, sheet, merges) for sheet in chosen}
    except CalamineError as error:
        content = peek(file.raw, -1)
        for what, marks in _OTHERS.items():
            if any(mark in content for mark in marks):
                raise InputError(f"{name} is {what}. Save it as plain text, or its table as CSV.") from error
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it as xlsx without a password, or as CSV."
        ) from error
    grids = {sheet: rows for sheet, rows in grids.items() if any(rows)}
    if not grids:
        raise InputError(f"{name} holds no documents.")
    file.parsed.update(grids)
    return grids


def _named(name: str, sheets: list[str], wanted: str) -> str:
    known = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
    known |= {sheet.casefold(): sheet for sheet in sheets}
    if wanted.casefold() not in known:
        raise InputError(f"{name} has no sheet {wanted!r}. Its sheets are {listing(sheets)}.")
    return known[wanted.casefold()]


def _rows(book: CalamineWorkbook, name: str, merges: bool) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
    rows = [list(map(_cell, row)) for row in sheet.to_python(skip_empty_area=False)]
    # A label that is merged down over several rows belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left] if extent(row) else ""
    return [row if extent(row) else [] for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("\r\n", "\n")
    return int(value) if isinstance(value, float) and value.is_integer() else plain(value)
