"""Excel and OpenDocument workbooks. Cells are spelt as in a CSV file, to be read by its rules."""

import io
from collections.abc import Collection
from datetime import timedelta

from attrs import evolve
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from functree.files.grid import table_of
from functree.files.options import Settings
from functree.files.table import Table, matching
from functree.values.errors import DataError, suggestion


def workbook_table(content: bytes, settings: Settings, known: Collection[str]) -> Table:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    merges = b"opendocument" not in content[:100]  # the library cannot find that format's
    sheet = _sheet(book, settings.sheet, merges=merges)
    if sheet is None or sheet.start is None:
        raise DataError("the sheet is empty; name another in sheet=")
    mark, (top, left) = settings.decimal or ".", sheet.start
    rows = [[_spelt(cell, mark) for cell in row] for row in sheet.to_python(preserve_errors=True)]
    # A cell merged over several rows holds for them all, though only the first stores it.
    for (first, column), (last, _) in (sheet.merged_cell_ranges or ()) if merges else ():
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    table = table_of(enumerate(rows, top + 1), settings, known, "row")
    several = len(book.sheet_names) > 1 and settings.sheet is None
    notes = [f"read the sheet {sheet.name!r}; sheet= names another"] if several else []
    return evolve(table, notes=(*notes, *table.notes))


def _sheet(book: CalamineWorkbook, name: str | None, *, merges: bool) -> CalamineSheet | None:
    """The one named, or else the first visible one that has room for a table."""
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if name is not None:
        names = [matching(str(name), book.sheet_names)]
        if names[0] not in book.sheet_names:
            remedy = suggestion(names[0], book.sheet_names)
            raise DataError(f"sheet=: no sheet is named {names[0]!r}; {remedy}")
    smaller = []
    for sheet in (book.get_sheet_by_name(name, load_merged_cells=merges) for name in names):
        if min(sheet.height, sheet.width) > 1:
            return sheet
        smaller.append(sheet)
    return max(smaller, key=lambda sheet: sheet.height, default=None)


def _spelt(cell: object, mark: str) -> str:
    match cell:
        case float():
            return repr(cell).removesuffix(".0").replace(".", mark)
        case bool():
            return str(cell).upper()
        case timedelta():
            return _spelt(cell.total_seconds(), mark)
        case CellError():
            return cell.value
    return str(cell).replace("\0", "")
