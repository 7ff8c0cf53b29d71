"""Excel and OpenDocument workbooks. Cells are spelt as in a CSV file, to be read by its rules."""

import io
from collections.abc import Collection
from datetime import timedelta

from attrs import evolve
from python_calamine import CalamineWorkbook, SheetVisibleEnum

from functree.files.grid import table_of
from functree.files.options import Settings
from functree.files.table import Table, matching
from functree.values.errors import DataError, suggestion


def workbook_table(content: bytes, settings: Settings, known: Collection[str]) -> Table:
    """The sheet asked for, or else the first visible one that holds anything."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if settings.sheet is not None:
        names = [matching(str(settings.sheet), book.sheet_names)]
        if names[0] not in book.sheet_names:
            remedy = suggestion(names[0], book.sheet_names)
            raise DataError(f"sheet=: no sheet is named {names[0]!r}; {remedy}")
    sheet = next((s for s in map(book.get_sheet_by_name, names) if s.start is not None), None)
    if sheet is None or sheet.start is None:
        raise DataError("the sheet is empty; name another in sheet=")
    mark = settings.decimal or "."
    rows = ([_spelt(cell, mark) for cell in row] for row in sheet.to_python())
    table = table_of(enumerate(rows, sheet.start[0] + 1), settings, known, "row")
    notes = [f"read the sheet {sheet.name!r}"] if len(book.sheet_names) > 1 else []
    return evolve(table, notes=(*notes, *table.notes))


def _spelt(cell: object, mark: str) -> str:
    match cell:
        case bool():
            return str(cell).upper()
        case float():
            return repr(cell).removesuffix(".0").replace(".", mark)
        case timedelta():
            return _spelt(cell.total_seconds(), mark)
    return str(cell).replace("\0", "")
