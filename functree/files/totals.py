"""Rows of totals, which a tree would take for cases. A row is left out only if it cannot be one."""

from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from functree.data import encoding
from functree.data.column import Numeric
from functree.data.encoding import Cells
from functree.files.numerals import MARKERS, decimal_mark, numeral
from functree.files.options import Settings
from functree.files.table import FileTable, Text, casefolded
from functree.files.words import FEW, is_ordered
from functree.values.errors import DataError

_MOST_BELOW = 5  # rows of averages and the like, below the totals
_TITLES = frozenset(
    {"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计", "合計", "總計"}
)


def looks_like_totals(texts: Collection[Text], row: int) -> bool:
    """Whether the row has a title such as Total, as no other has, and otherwise numbers."""
    cells = [(text, "".join(text.cells(row, row + 1 or None))) for text in texts]
    filled = [(text, cell) for text, cell in cells if cell.strip(" -") not in MARKERS]
    match [(text, cell) for text, cell in filled if not is_ordered(cell.strip())]:
        case [(text, title)] if casefolded(title).rstrip(":") in _TITLES and len(filled) > 1:
            return text.cells().count(title) == 1
    return False


def without_totals(table: FileTable, target: str | None, settings: Settings) -> FileTable:
    """A titled last row goes if its target is empty or the others' sum, and else is asked about."""
    if not table.totalled or settings.footer is not None:
        return table
    text = table.columns.get(target or "")
    cells = [cell.strip() for cell in text.cells()] if isinstance(text, Text) else []
    mark = settings.decimal or decimal_mark(cells) or "."
    numbers = [read.value for cell in cells if (read := numeral(cell, mark))]
    if not cells or (cells[-1].strip("-") and not _ends_in_sum(numbers)):
        raise DataError(
            f"{table.place(-1)} may be totals or data; give footer=1 to leave it out, "
            "or footer=0 to keep it"
        )
    return table.with_rows(table.numbers[:-1]).noted(f"left out the totals in {table.place(-1)}")


def on_sums(table: FileTable, target: Cells | None, settings: Settings) -> list[str]:
    """A note on a row at either end whose target sums the others'. If it has a title, it asks."""
    if (row := _row_of_sum(target)) is None:
        return []
    lines_from_there = max(table.end, table.numbers[-1]) - table.numbers[row] + 1
    remedy = f"give footer={(settings.footer or 0) + lines_from_there}" if row else "delete it"
    note = f"the target in {table.place(row)} is the sum of the others; if it is a total, {remedy}"
    texts = [text for text in table.columns.values() if isinstance(text, Text)]
    if settings.footer is None and looks_like_totals(texts, row):
        raise DataError(f"{note}, and if not, give footer=0")
    return [note]


def _row_of_sum(target: Cells | None) -> int | None:
    if isinstance(target, np.ndarray) and target.dtype.kind in "fiu":
        target = encoding.from_floats("", target.astype(np.float64))
    if not isinstance(target, Numeric) or target.missing.all():
        return None
    values = target.values
    if (row := int(np.nanargmax(np.abs(values)))) == 0:
        return row if _ends_in_sum(values[::-1]) else None
    near_the_end = len(values) - 1 - row <= _MOST_BELOW
    return row if near_the_end and _ends_in_sum(values[: row + 1]) else None


def _ends_in_sum(numbers: ArrayLike) -> bool:
    """Whether the last is the sum of ten or more others, and too far beyond them to be a case."""
    values = np.asarray(numbers, np.float64)
    if np.count_nonzero(terms := values[:-1][~np.isnan(values[:-1])]) < FEW:
        return False
    with np.errstate(all="ignore"):
        return bool(
            abs(values[-1]) > 2 * abs(terms).max() and abs(terms.sum() / values[-1] - 1) < 1e-4
        )
