"""Excel and OpenDocument workbooks. Cells are spelt as in a CSV file, to be read by its rules."""

import io
import re
from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from attrs import evolve
lazy from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from functree.files.grid import body_of, table_of, top_of
from functree.files.options import Settings
from functree.files.table import UNCOMPUTED, FileTable, matching
from functree.files.xlsx import require_compact, surveyed
from functree.values.errors import DataError, suggestion

_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def workbook_table(content: bytes, settings: Settings, known: Collection[str]) -> FileTable:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    merges = b"opendocument" not in content[:100]  # the library cannot find that format's
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    sheets = []
    for name in visible if settings.sheet is None else [_named(settings.sheet, book.sheet_names)]:
        formulas = surveyed(content, name)
        sheets.append((book.get_sheet_by_name(name, load_merged_cells=merges), formulas))
        if min(sheets[-1][0].height, sheets[-1][0].width) > 1:  # it has room for a table
            del sheets[:-1]
            break
    sheet, formulas = max(sheets, key=lambda found: found[0].height)
    if sheet.start is None:
        raise DataError("the sheet is empty; name another in sheet=")
    filled = (len(row) - row.count("") for row in sheet.iter_rows())
    require_compact(sheet.height, sheet.width, filled)
    mark, (above, left) = settings.decimal or ".", sheet.start
    rows: list[list[Any]] = sheet.to_python(preserve_errors=True)
    durations = any(timedelta in map(type, row) for row in rows)
    rows = [
        [cell.value if isinstance(cell, CellError) else _spelt(cell, mark) for cell in row]
        for row in rows
    ]
    rows = _with_formulas(rows, [(row - above, column - left) for row, column in formulas])
    # A cell merged over several rows holds for them all, though only the first stores it.
    for (first, column), (last, _) in (sheet.merged_cell_ranges or ()) if merges else ():
        if first >= above and 0 <= column - left < sheet.width:
            for cells in rows[first - above + 1 : last - above + 1]:
                cells[column - left] = rows[first - above][column - left]
    del rows[max(len(rows) - (settings.footer or 0), 0) :]
    top, below = top_of(enumerate(rows, above + 1), settings, known, "row")
    table = evolve(table_of(top, body_of(below, top), known), workbook=True, durations=durations)
    several = len(book.sheet_names) > 1 and settings.sheet is None
    return table.noted(f"read the sheet {sheet.name!r}; sheet= names another") if several else table


def _with_formulas(rows: list[list[str]], formulas: list[tuple[int, int]]) -> list[list[str]]:
    """Those that were never computed may lie outside the stored cells. A few there are no data."""
    height, width = len(rows), len(rows[0])
    in_row, in_column = (Counter(place[axis] for place in formulas) for axis in (0, 1))
    for row, column in formulas:
        if row >= 0 and 0 <= column < width:
            rows += [[""] * width for _ in range(len(rows), row + 1)]
            rows[row][column] = UNCOMPUTED
        elif 2 * in_column[column] > height or (row < 0 and 2 * in_row[row] > width):
            raise DataError(f"a row or column beside the table {UNCOMPUTED}")
    return rows


def _named(name: str, sheets: list[str]) -> str:
    if (found := matching(str(name), sheets)) not in sheets:
        raise DataError(f"sheet=: no sheet is named {found!r}; {suggestion(found, sheets)}")
    return found


def _spelt(cell: object, mark: str) -> str:
    match cell:
        case float():
            text = repr(cell).removesuffix(".0")
            return (text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text).replace(".", mark)
        case bool():
            return str(cell).upper()
        case timedelta():
            return _spelt(cell.total_seconds(), mark)
    return str(cell).replace("\0", "")
