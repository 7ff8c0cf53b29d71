"""The quick way in for a column of plain numbers or ISO dates, which Arrow converts all at once.

Each function gives what the rules in `meaning` would, or None to leave the column to them.
"""

import io
import re
from collections.abc import Collection, Iterator

import numpy as np
from arro3 import compute
from arro3.core import Array, DataType, Table
from arro3.io import write_csv

from functree.data import arrow, encoding
from functree.data.column import Numeric
from functree.files.dates import is_date
from functree.files.numerals import MARKERS
from functree.files.table import Text, csv_columns
from functree.kernels.types import Floats, Mask
from functree.values.cell import LARGEST_EXACT_INT
from functree.values.formats import Mark
from functree.values.matching import cleaned

_ISO = re.compile(r"\d{4}-\d\d-\d\d")


def first_known(text: Text, missing: Collection[str]) -> str:
    cells = (
        cell
        for cell in text
        if cell and (word := cell.strip()) not in MARKERS and word not in missing
    )
    return next(cells, "") if text.array.null_count < len(text) else ""


def plain_dates(name: str, text: Text, missing: Collection[str]) -> Numeric | None:
    if not _ISO.match(first_known(text, missing)) or any(map(is_date, missing)):
        return None
    times = arrow.times(text.array.cast(DataType.timestamp("us")))
    gaps = np.isnat(times.view("M8[us]"))
    return encoding.numeric(name, times) if _are_missing(text, gaps, missing) else None


def days_and_times(text: Text) -> tuple[Text, Floats] | None:
    """Cells such as 1/31/2024 9:30 PM, as their days, which recur, and the seconds into them."""
    lines = lines_of(text).replace(" ", "\x1f")
    if "M" in lines or "m" in lines:
        lines = re.sub("\x1f(?=[AaPp][Mm]\n)", " ", lines)
    if lines.count("\x1f") != len(text):  # some cells have no time
        lines = re.sub("\n[^\x1f\n]++(?=\n)", "\\g<0>\x1f", lines)
    halves = csv_columns(lines.encode(), 2, "\x1f")
    if not halves or len(halves[0]) != len(text):
        return None
    days, clocks = halves
    times = clocks.array.cast(DataType.time64("us"))
    # Arrow would take a bare number for a count of microseconds.
    bare = clocks.array.cast(DataType.int64()).null_count < len(text)
    if bare or times.null_count > clocks.array.null_count:
        return None
    return days, np.nan_to_num(arrow.floats(times.cast(DataType.int64())) / 1e6)


def plain_numbers(text: Text, bare: Text, missing: Collection[str]) -> tuple[Floats, bool] | None:
    """The numbers in `bare`, which is `text` or that `stripped`, and whether any has a point."""
    if len(bare) != len(text):
        return None
    values = arrow.floats(bare.array)
    known = np.isfinite(values)
    if not known.any() or not _are_missing(text, ~known, missing):
        return None
    values, cells = np.where(known, values, np.nan), _where(bare, known)
    if "." in cells[0].as_py() or not encoding.are_whole(values):
        return values, True
    # Whole numbers that have leading zeros, or are too long for a float, may be identifiers.
    exact = np.nanmax(np.abs(values)) < LARGEST_EXACT_INT
    if exact and cells.cast(DataType.int64()).cast(cells.field) == cells:
        return values, False
    return None


def lines_of(text: Text) -> str:
    """With a line feed before and after each cell."""
    lines = io.BytesIO()
    write_csv(Table.from_arrays([text.array], names=[""]), lines, header=False, delimiter="\x1f")
    return "\n" + lines.getvalue().decode()


def stripped(lines: str, mark: Mark, unit: str) -> Text | None:
    """The cells without their spaces, thousands separators and unit, and with a decimal point."""
    group = "," if mark == "." else "."
    lines = lines.replace("\n ", "\n") if " " in lines else lines
    if unit or group in lines or " " in lines:
        digits = rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})++|\d++)(?:[{mark}]\d*+)?"
        cell = f"{digits} ?[{unit}]" if unit else digits
        cell += f"|[{unit}] ?-?{digits}" if unit not in ("", "%") else ""
        if not re.fullmatch(rf"(?: *+(?:-?(?:{cell}) *+|[^\d\n]*+)\n)*+", lines, re.ASCII):
            return None
        lines = lines.replace(group, "").replace(" ", "").replace(unit, "e-2" * (unit == "%"))
    columns = csv_columns(lines.replace(mark, ".").encode(), 1, "\x1f")
    return columns[0] if columns else None


def _are_missing(text: Text, unread: Mask, missing: Collection[str]) -> bool:
    if unread.sum() == text.array.null_count:
        return True
    if first_known(Text(text.array.slice(int(unread.argmax()), 1)), missing):
        return False
    return all(word in MARKERS or word in missing for word in words_at(text, unread))


def words_at(text: Text, rows: Mask) -> Iterator[str]:
    """What those cells hold, with few repeats."""
    return map(cleaned, arrow.coded_texts(_where(text, rows))[1] if rows.any() else ())


def _where(text: Text, rows: Mask) -> Array:
    return text.array if rows.all() else compute.filter(text.array, Array.from_numpy(rows))
