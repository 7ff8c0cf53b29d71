"""Columns out of Arrow arrays. A text that recurs becomes just one Python object."""

from datetime import date, time
from decimal import Decimal
from itertools import batched
from typing import TYPE_CHECKING, Any, cast
lazy from uuid import UUID

import numpy as np
from arro3 import compute
from arro3.core import Array, ChunkedArray, DataType, dictionary_dictionary, dictionary_indices
from numpy.typing import NDArray

from functree.data import encoding
from functree.data.column import Codes
from functree.data.encoding import Cells
from functree.kernels.types import Floats, Ints
from functree.values.errors import DataError

if TYPE_CHECKING:
    from arro3.core.types import ArrowArrayExportable, ArrowStreamExportable

_NOT_A_TIME = np.iinfo(np.int64).min
_DAY = 86400
# A month is 30 days, as when DuckDB and PostgreSQL compare intervals.
SECONDS = {
    "years": 360 * _DAY,
    "mons": 30 * _DAY,
    "days": _DAY,
    "hours": 3600,
    "mins": 60,
    "secs": 1,
}
_SAMPLE = 2000  # if so many cells all differ, looking for repeats is not worth the time


def arrow_cells(name: str, column: ArrowArrayExportable | ArrowStreamExportable) -> Cells:
    chunks = ChunkedArray.from_arrow(column)
    inner = (kind := chunks.type).value_type or kind
    if DataType.is_nested(kind) or DataType.is_nested(inner) or "RunEndEncoded" in repr(kind):
        if DataType.is_nested(kind) and "Interval(" in repr(kind):  # arro3 would panic
            raise DataError(f"column {name!r} holds nested intervals; give one value in a cell")
        return list(cast("Any", column).to_pylist())  # arro3 panics on some of these
    if DataType.is_dictionary(kind):
        # The dictionaries of all the chunks together may need wider codes.
        array = chunks.cast(DataType.dictionary(DataType.int32(), inner)).combine_chunks()
        values = cast("list[object]", dictionary_dictionary(array).to_pylist())
        return encoding.coded(name, _filled(dictionary_indices(array), -1), values)
    array, extension = chunks.combine_chunks(), chunks.field.metadata.get(b"ARROW:extension:name")
    if extension == b"arrow.uuid":
        return [cell and UUID(bytes=cell) for cell in cast("list[bytes]", array.to_pylist())]
    if extension == b"arrow.bool8":
        return arrow_cells(name, array.cast(DataType.bool()))
    if DataType.is_interval(kind):
        return _seconds(array)
    if DataType.is_floating(kind):
        return floats(array)
    if DataType.is_integer(kind):
        return encoding.with_gaps(name, _filled(array, 0), compute.is_null(array).to_numpy())
    if DataType.is_timestamp(kind) or DataType.is_duration(kind):
        return encoding.inferred(name, times(array))
    if kind == DataType.date32():  # a database's "infinity" is beyond Python's dates
        days = times(array.cast(DataType.timestamp("s"))).astype("M8[D]")
        return cast("list[object]", days.clip(*np.array([date.min, date.max], "M8[D]")).tolist())
    if DataType.is_time(kind):  # a database's 24:00 is beyond Python's times of day
        micro = _filled(array.cast(DataType.time64("us")).cast(DataType.int64()), 0)
        clocks = zip(array.to_pylist(), (micro == _DAY * 10**6).tolist(), strict=True)
        return [time.max if at_the_end else clock for clock, at_the_end in clocks]
    if DataType.is_boolean(kind):
        return encoding.coded(name, _filled(array.cast(DataType.int8()), -1), [False, True])
    if kind in (DataType.string(), DataType.large_string(), DataType.string_view()):
        return encoding.coded(name, *coded_texts(array))
    return cast("list[object]", array.to_pylist())


def floats(array: Array) -> Floats:
    """NaN where a cell is missing, or is text that spells no number."""
    return _filled(array.cast(DataType.float64()), np.nan)


def times(array: Array) -> NDArray[np.generic]:
    """Timestamps, in UTC, or durations."""
    letter = "M" if DataType.is_timestamp(array.type) else "m"
    ticks = _filled(array.cast(DataType.int64()), _NOT_A_TIME)
    return ticks.view(f"{letter}8[{array.type.time_unit}]")


def _seconds(intervals: Array) -> Floats:
    """By way of text, as in "1 days 2.5 secs", which is the only way that arro3 gives them."""
    codes, texts = coded_texts(intervals.cast(DataType.string()))
    terms = (batched(text.split(), 2, strict=True) for text in texts)
    seconds = [float(sum(Decimal(n) * SECONDS[unit] for n, unit in own)) for own in terms]
    return np.array([*seconds, np.nan]).take(codes)


def coded_texts(array: Array) -> tuple[Codes, list[str]]:
    """Each cell's place in a list of texts, or -1 if it is missing. Few of the texts repeat."""
    if len(array) > _SAMPLE and all(_differ(array.slice(0, first)) for first in (64, _SAMPLE)):
        known = compute.is_not_null(array)
        rows = known.to_numpy().nonzero()[0][_rough_order(compute.filter(array, known))]
        codes = np.full(len(array), -1)
        codes[rows] = np.arange(len(rows))
        return codes, array.take(Array.from_numpy(rows)).to_numpy().tolist()
    encoded = array.cast(DataType.dictionary(DataType.int32(), DataType.large_string()))
    texts = dictionary_dictionary(encoded).to_numpy().tolist()
    return _filled(dictionary_indices(encoded), -1), texts


def _differ(texts: Array) -> bool:
    return len(set(texts.to_pylist())) == len(texts)


def _rough_order(texts: Array) -> Ints:
    """By their first 32 bytes. Python is several times slower to sort them."""
    starts = texts.cast(DataType.large_binary()).to_numpy().astype("S32")
    table = starts.view(np.uint8).reshape(len(texts), -1)
    sample = table[:: len(texts) // _SAMPLE + 1]
    varying = np.argsort((sample == sample[0]).all(axis=0), kind="stable")[:8]
    # Sorting eight bytes that vary, as one number, is quick and leaves little to do.
    order = table.take(varying, axis=1).view(">u8").ravel().astype(np.uint64).argsort()
    return order[starts[order].argsort(kind="stable")]


def _filled(array: Array, filler: float) -> NDArray[Any]:
    if not array.null_count:
        return array.to_numpy()
    known = compute.is_not_null(array)
    values = compute.filter(array, known).to_numpy()
    filled = np.full(len(array), filler, values.dtype)
    filled[known.to_numpy()] = values
    return filled
