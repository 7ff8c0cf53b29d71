"""From the cells of a source to typed columns. The same values give the same column."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Sequence
from datetime import date
from itertools import compress, count, islice
from operator import itemgetter, lt, ne
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from functree.data.column import Categorical, Codes, Column, Numeric, code_type, occurring
from functree.kernels.ranking import few_ranks
from functree.kernels.types import Floats, Mask
from functree.values.cell import (
    EARLIEST,
    LARGEST_EXACT_INT,
    LATEST,
    is_number,
    plain,
    sort_key,
    to_number,
)
from functree.values.errors import DataError

type Cells = Sequence[object] | NDArray[np.generic] | Column

_SLOT_BITS = 14
_MANY = 1000
_PLAIN_NUMBERS = frozenset({float, int, np.float64, np.int64})


class TooLongError(DataError):
    """Whole numbers differ, but not as floats."""


def inferred(name: str, cells: Cells) -> Column:
    """Numbers and dates are numeric; text, booleans and enums are categorical."""
    if isinstance(cells, Column):
        return cells if cells.name == name else evolve(cells, name=name)
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "fiumM":
        return _from_array(name, cells)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "b":
        return categorical(name, cells)
    if (numbers := _plain_numbers(name, cells)) is not None:
        return numbers
    column = categorical(name, cells)
    kinds = set(map(type, column.categories)) - {type(None)}
    if all(map(is_number, kinds)) or all(issubclass(kind, date) for kind in kinds):
        return _from_categories(column)
    if any(is_number(kind) or issubclass(kind, date) for kind in kinds):
        raise _mixed(column)
    return column


def numeric(name: str, cells: Cells) -> Numeric:
    """The column as numbers, parsing any text."""
    if isinstance(cells, Column) or (isinstance(cells, np.ndarray) and cells.dtype.kind != "O"):
        column = inferred(name, cells)
    else:
        column = _plain_numbers(name, cells) or categorical(name, cells)
    return column if isinstance(column, Numeric) else _from_categories(column)


def categorical(name: str, cells: Cells) -> Categorical:
    """The column as categories in no order. Whole numbers become ints, whatever their dtype."""
    if isinstance(cells, Categorical):
        return Categorical(name, cells.buffer, cells.categories)
    if isinstance(cells, Numeric):
        return categorical(name, cells.cells() if cells.dates else cells.values)
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf" and len(cells):
        return _from_distinct_numbers(name, cells)
    if isinstance(cells, np.ndarray) and (column := _from_few_texts(name, cells)) is not None:
        return column
    if isinstance(cells, np.ndarray) and (column := _from_few_objects(name, cells)) is not None:
        return column
    if isinstance(cells, np.ndarray):
        cells = cells.astype(f"{kind}8[us]") if (kind := cells.dtype.kind) in "mM" else cells
        cells = cells.tolist()
    numbering: defaultdict[object, int] = defaultdict(count().__next__)
    try:
        codes = np.fromiter(map(numbering.__getitem__, cells), np.int32, len(cells))
    except TypeError:
        cell = next((cell for cell in cells if not isinstance(cell, Hashable)), cells[0])
        raise DataError(f"column {name!r} holds {cell!r:.60}; give one value in a cell") from None
    return from_codes(name, codes, list(numbering))


def from_codes(name: str, codes: Codes, values: Sequence[object]) -> Categorical:
    """The column whose cells are `values[code]`. The values may repeat, in any order."""
    if len(values) > _MANY and (column := _from_many_texts(name, codes, values)):
        return column
    cleaned = [value if type(value) is str and value else _category(value) for value in values]
    distinct: dict[Any, None] = dict.fromkeys(cleaned)
    missing = [None] if distinct.pop(None, True) is None else []
    all_text = set(map(type, distinct)) == {str}
    categories = sorted(distinct, key=None if all_text else sort_key) + missing
    place = dict(zip(categories, count()))
    places = np.array(list(map(place.__getitem__, cleaned)), code_type(len(categories)))
    return occurring(name, places.take(codes), categories)


def coded(name: str, codes: Codes, values: Sequence[object]) -> Cells:
    """As `from_codes`, with -1 for a missing cell. A column that has no value has no kind."""
    gaps = len(codes) and codes.item(codes.argmin()) < 0  # quicker than `min`
    column = from_codes(name, codes, [*values, None] if gaps else values)
    return [None] * len(column) if column.categories == (None,) else column


def with_gaps(name: str, integers: NDArray[np.integer], missing: Mask) -> Cells:
    """Whole numbers, of which some may be missing."""
    if not missing.any():
        return integers
    if np.abs(integers.astype(np.float64)).max() >= LARGEST_EXACT_INT:
        return np.where(missing, np.array(None), integers.astype(object))
    return from_floats(name, np.where(missing, np.nan, integers), integers=True)


def from_floats(
    name: str, values: Floats, *, dates: bool = False, integers: bool = False
) -> Numeric:
    """The column of these floats, with one zero and one NaN so that equal columns are equal."""
    values = (values.clip(EARLIEST, LATEST) if dates else values) + 0.0
    lowest = values.item(values.argmin()) if len(values) else 0  # quicker than `min`
    if lowest != lowest:
        values[np.isnan(values)] = np.nan
    if not lowest > -np.inf and {-np.inf, -sys.float_info.max} <= set(values[values < -1e308]):
        raise DataError(f"column {name!r} has no finite threshold above -inf; replace the -inf")
    return Numeric(name, values.tobytes(), dates, False, integers)


def are_whole(values: Floats) -> bool:
    """Apart from those that are missing."""
    return not (np.isinf(values) | (values > np.floor(values))).any()


def _category(value: object) -> Hashable:
    value = plain(value)
    return int(value) if type(value) is float and value.is_integer() else value


def _plain_numbers(name: str, cells: Sequence[object] | NDArray[np.generic]) -> Numeric | None:
    """The quick way in for a column of ints and floats."""
    if not len(cells) or isinstance(cells[0], str | bytes):
        return None
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds <= _PLAIN_NUMBERS:
        return None
    try:
        values = np.array(cells, np.float64)
    except OverflowError:
        raise DataError(f"column {name!r} has a number beyond 1e308; rescale it") from None
    integers = kinds <= {int, np.int64}
    if not kinds <= {float, np.float64}:
        _require_distinct(name, cells, values)
    return from_floats(name, values, integers=integers)


def _from_array(name: str, cells: NDArray[np.generic]) -> Numeric:
    kind = cells.dtype.kind
    if kind in "mM":
        micro = cells.astype(f"{kind}8[us]")
        seconds = np.where(np.isnat(micro), np.nan, micro.view(np.int64) / 1e6)
        return from_floats(name, seconds, dates=kind == "M")
    values = cells.astype(np.float64, copy=False)
    if kind == "f":
        return from_floats(name, values)
    _require_distinct(name, cells, values)
    return Numeric(name, values.tobytes(), integers=True)


def _from_distinct_numbers(name: str, cells: NDArray[np.generic]) -> Categorical:
    if cells.dtype.kind == "b":
        return occurring(name, cells.astype(np.uint8), (False, True))
    cells = np.ascontiguousarray(cells)
    low, high = float(cells.min()), float(cells.max())
    if max(-low, high) < LARGEST_EXACT_INT and high - low < len(cells):
        whole = cells.astype(np.intp, copy=False)
        if cells.dtype.kind != "f" or (whole == cells).all():  # counting is quicker than sorting
            return occurring(name, whole - int(low), range(int(low), int(high) + 1))
    values, codes = np.unique(cells, return_inverse=True)
    return from_codes(name, codes, values.tolist())


def _from_many_texts(name: str, codes: Codes, values: Sequence[Any]) -> Categorical | None:
    """The quick way in for many texts, perhaps with None after them."""
    texts, missing = (values[:-1], [None]) if values[-1] is None else (values, [])
    if set(map(type, texts)) != {str} or not all(texts):
        return None
    if all(map(lt, texts, islice(texts, 1, None))):
        return occurring(name, codes % len(values), values)
    order = sorted(range(len(texts)), key=texts.__getitem__)
    ranked = itemgetter(*order)(texts)
    new = list(map(ne, ranked, (None, *ranked)))
    places = np.full(len(values), sum(new))
    places[order] = np.cumsum(new) - 1
    return occurring(name, places.take(codes), [*compress(ranked, new), *missing])


def _from_few_texts(name: str, cells: NDArray[np.generic]) -> Categorical | None:
    """The quick way in for a long array of text: hash each cell, unless two texts collide."""
    if cells.dtype.kind not in "SU" or len(cells) < 1 << _SLOT_BITS:
        return None
    size = -(-cells.itemsize // 8) * (8 if cells.dtype.kind == "S" else 2)
    words = cells.astype(f"{cells.dtype.kind}{size}").view(np.uint64).reshape(len(cells), -1)
    slot = np.zeros(len(cells), np.uint64)
    for column in words.T:  # eight bytes of every cell
        slot ^= column
        slot ^= slot >> 29
        slot *= np.uint64(0x9E3779B97F4A7C15)
    place = (slot >> 64 - _SLOT_BITS).view(np.int64)
    example = np.full(1 << _SLOT_BITS, -1)
    example[place] = np.arange(len(cells))
    if not np.array_equal(words[example].take(place, axis=0), words):
        return None
    used = example >= 0
    return from_codes(name, (used.cumsum() - 1).take(place), cells[example[used]].tolist())


def _from_few_objects(name: str, cells: NDArray[np.generic]) -> Categorical | None:
    """The quick way in where many cells are the same object, as a reader of files leaves them."""
    if cells.dtype.kind != "O" or len(cells) < _MANY:
        return None
    addresses = np.frombuffer(cells.tobytes(), np.intp).astype(np.int64, copy=False)
    codes, first_rows = few_ranks(addresses, 256)
    if not len(codes):
        return None
    order = first_rows.argsort()  # of equal values, such as 1 and True, the first is kept
    distinct = categorical(name, cells[first_rows[order]])
    return evolve(distinct, buffer=distinct.codes[order.argsort()].take(codes).tobytes())


def _from_categories(column: Categorical) -> Numeric:
    dates = any(isinstance(category, date) for category in column.categories)
    numbers = []
    for code, category in enumerate(column.categories):
        try:
            numbers.append(to_number(category, dates=dates))
        except ValueError:
            raise _stray(column, code, "dates" if dates else "numbers") from None
    _require_distinct(column.name, column.categories, np.array(numbers))
    integers = all(category is None or type(category) is int for category in column.categories)
    values = np.array(numbers, np.float64).take(column.codes)
    return from_floats(column.name, values, dates=dates, integers=integers)


def _require_distinct(
    name: str, cells: Sequence[object] | NDArray[np.generic], values: Floats
) -> None:
    sizes = np.abs(values)
    if not len(sizes) or sizes.item(sizes.argmax()) < LARGEST_EXACT_INT:
        return
    large = (sizes >= LARGEST_EXACT_INT).nonzero()[0]
    if len({cells[i] for i in large.tolist()}) > len(np.unique(values[large])):
        raise TooLongError(
            f"column {name!r} has whole numbers too long for a float to tell apart; "
            "subtract an offset, or name it in categorical= or ignore="
        )


def _mixed(column: Categorical) -> DataError:
    """Blames the first cell that is not of the kind in the majority."""
    dates = any(isinstance(category, date) for category in column.categories)
    ordered = np.array(
        [isinstance(c, date) if dates else is_number(type(c)) for c in column.categories]
    ).take(column.codes)
    others = ~ordered & ~column.missing
    if ordered.sum() < others.sum():
        return _stray(column, int(column.codes[ordered.argmax()]), "text")
    return _stray(column, int(column.codes[others.argmax()]), "dates" if dates else "numbers")


def _stray(column: Categorical, code: int, among: str) -> DataError:
    row = int((column.codes == code).argmax()) + 1
    return DataError(
        f"column {column.name!r}, row {row}: {column.categories[code]!r} among {among}; "
        "correct it, leave it empty if it is missing, or name the column in categorical="
    )
