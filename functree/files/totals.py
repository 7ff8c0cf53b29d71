"""Rows of totals, which a tree would take for cases. A row is left out only if it cannot be one."""

import re
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from functree.data import encoding
from functree.data.column import Categorical, Numeric
from functree.data.encoding import Cells
from functree.files.numerals import MARKERS, decimal_mark, numeral
from functree.files.options import Settings
from functree.files.table import FileTable, Text, casefolded
from functree.files.words import FEW, is_ordered
from functree.kernels.types import Floats
from functree.values.errors import DataError

_MOST_BELOW = 5  # rows of averages and the like, below the totals
_ROUNDING = 1e-4
_MOST_GROUPS, _LARGEST_GROUP = 4, 50_000  # that are checked for subtotals
_SUBTITLE = re.compile(r"total|\bsum\b|summe|gesamt|ergebnis|итог|[合总總小集][计計]|汇总")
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
    """A note on a row whose target sums the others', or its group's. If it has a title, it asks."""
    if isinstance(target, np.ndarray) and target.dtype.kind in "fiu":
        target = encoding.from_floats("", target.astype(np.float64))
    if not isinstance(target, Numeric) or target.missing.all():
        return []
    if (row := _row_of_sum(target.values)) is not None:
        lines_from_there = max(table.end, table.numbers[-1]) - table.numbers[row] + 1
        remedy = f"give footer={(settings.footer or 0) + lines_from_there}" if row else "delete it"
        fault = f"the others; if it is a total, {remedy}"
        asks = settings.footer is None and looks_like_totals(table.texts, row)
    elif found := max(_subtotals(table, target.values), key=itemgetter(1), default=None):
        row, titled = found
        asks = titled and settings.footer != 0  # a larger one only leaves out the grand total
        fault = "a group of rows; if it is a subtotal, delete all such rows"
    else:
        return []
    note = f"the target in {table.place(row)} is the sum of {fault}"
    if asks:
        raise DataError(f"{note}, and if not, give footer=0")
    return [note]


def _subtotals(table: FileTable, values: Floats) -> Iterator[tuple[int, bool]]:
    """A row of several that each sum the group above, or below, and whether they have titles."""
    for step in (1, -1):
        places, run = range(len(values))[::step], values[::step]
        for sums in (sums for sums in _sums_in_turn(run) if len(sums) > 1):
            terms = np.nan_to_num(np.delete(run[: sums[-1] + 1], sums))
            if np.abs(run[sums]).max() > np.abs(terms).max():
                titled = all(_has_subtitle(table, places[i], places[i - 1]) for i in sums)
                if titled or (len(sums) > 2 and len(np.unique(terms)) >= FEW):  # or it is chance
                    yield places[sums[0]], titled


def _sums_in_turn(values: Floats, above: Sequence[int] = ()) -> Iterator[list[int]]:
    """Lists of rows, in which each sums the values since the one before, or from the top."""
    start = above[-1] + 1 if above else 0
    group = values[start : start + _LARGEST_GROUP]
    with np.errstate(all="ignore"):
        fits = np.abs(np.nancumsum(group[:-1]) / group[1:] - 1) < _ROUNDING
    for row in np.flatnonzero(fits)[:3].tolist():  # the first may fit by chance
        yield (rows := [*above, start + 1 + row])
        yield from _sums_in_turn(values, rows) if len(rows) < _MOST_GROUPS else ()


def _has_subtitle(table: FileTable, row: int, neighbour: int) -> bool:
    """Whether the row has a word such as Total in a column where its neighbour has none."""

    def titled(cells: Text | Cells, i: int) -> bool:
        if isinstance(cells, Text):
            return bool(_SUBTITLE.search(cells.cells(i, i + 1)[0].casefold()))
        cell = cells.categories[cells.codes[i]] if isinstance(cells, Categorical) else None
        return bool(_SUBTITLE.search(str(cell).casefold()))

    return any(titled(own, row) and not titled(own, neighbour) for own in table.columns.values())


def _row_of_sum(values: Floats) -> int | None:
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
            abs(values[-1]) > 2 * abs(terms).max() and abs(terms.sum() / values[-1] - 1) < _ROUNDING
        )
