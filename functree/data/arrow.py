"""Columns out of Arrow arrays. Of text, only the distinct values become Python objects."""

from typing import Any, cast

import numpy as np
from arro3 import compute
from arro3.core import Array, ChunkedArray, DataType, dictionary_dictionary, dictionary_indices
from arro3.core.types import ArrowArrayExportable, ArrowStreamExportable
from numpy.typing import NDArray

from functree.data import encoding
from functree.data.column import Codes, Floats
from functree.data.encoding import Cells

_NOT_A_TIME = np.iinfo(np.int64).min


def arrow_cells(name: str, column: ArrowArrayExportable | ArrowStreamExportable) -> Cells:
    chunks = ChunkedArray.from_arrow(column)
    if DataType.is_dictionary(kind := chunks.type) and kind.value_type is not None:
        # The dictionaries of all the chunks together may need wider codes.
        array = chunks.cast(DataType.dictionary(DataType.int32(), kind.value_type)).combine_chunks()
        values = cast("list[object]", dictionary_dictionary(array).to_pylist())
        return encoding.coded(name, _filled(dictionary_indices(array), -1), values)
    array = chunks.combine_chunks()
    if DataType.is_floating(kind):
        return floats(array)
    if DataType.is_integer(kind):
        return encoding.with_gaps(name, _filled(array, 0), compute.is_null(array).to_numpy())
    if DataType.is_timestamp(kind) or DataType.is_duration(kind):
        return encoding.inferred(name, times(array))
    if DataType.is_boolean(kind):
        return encoding.coded(name, _filled(array.cast(DataType.int8()), -1), [False, True])
    if kind in (DataType.string(), DataType.large_string(), DataType.string_view()):
        return encoding.coded(name, *distinct_texts(array))
    return cast("list[object]", array.to_pylist())


def floats(array: Array) -> Floats:
    """NaN where a cell is missing, or is text that spells no number."""
    return _filled(array.cast(DataType.float64()), np.nan)


def times(array: Array) -> NDArray[np.generic]:
    """Timestamps, in UTC, or durations."""
    letter = "M" if DataType.is_timestamp(array.type) else "m"
    ticks = _filled(array.cast(DataType.int64()), _NOT_A_TIME)
    return ticks.view(f"{letter}8[{array.type.time_unit}]")


def distinct_texts(array: Array) -> tuple[Codes, list[str]]:
    """Each cell's place among the distinct texts, -1 if it is missing, and those texts."""
    encoded = array.cast(DataType.dictionary(DataType.int32(), DataType.large_string()))
    texts = dictionary_dictionary(encoded).to_numpy().tolist()
    return _filled(dictionary_indices(encoded), -1), texts


def _filled(array: Array, filler: float) -> NDArray[Any]:
    if not array.null_count:
        return array.to_numpy()
    known = compute.is_not_null(array)
    values = compute.filter(array, known).to_numpy()
    filled = np.full(len(array), filler, values.dtype)
    filled[known.to_numpy()] = values
    return filled
