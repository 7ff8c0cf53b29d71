"""Columns with a use beyond being a feature, checked: target, weights, counts, groups and time.

`kept` marks the rows that have a target. The others are left out, so their cells may be empty.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from datetime import datetime

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.column import Categorical, Column, Numeric, numbers_in
from functree.data.encoding import Cells
from functree.kernels.types import Mask
from functree.values.cell import LARGEST_EXACT_INT, is_missing, plain, to_date, to_number
from functree.values.errors import DataError, OptionError
from functree.values.matching import finder

_LARGEST_WEIGHT = 1e290


def target(name: str, cells: Cells) -> Column:
    """Labels come back as given, so only what a float holds faithfully is stored as one."""
    try:
        column = encoding.inferred(name, cells)
    except encoding.TooLongError:
        return encoding.categorical(name, cells)
    if isinstance(column, Categorical):
        return column
    rounded = column.integers and np.fmax.reduce(np.abs(column.values)) >= LARGEST_EXACT_INT
    return encoding.categorical(name, cells) if column.dates or rounded else column


def with_label_type(target: Column, label: type[Hashable] | None) -> Column:
    if label is None:
        return target
    if not isinstance(label, type):
        raise OptionError(f"label is {label!r}; give a type, as in label=str")
    if isinstance(target, Numeric) and label is float:
        return evolve(target, integers=False)
    for value in encoding.categorical(target.name, target).categories:
        if value is not None and not isinstance(value, label):
            raise DataError(
                f"target {target.name!r} holds {value!r}, which is not of type "
                f"{label.__name__}; convert it, or change label="
            )
    return evolve(target, integers=True) if isinstance(target, Numeric) and label is int else target


def weights(name: str, cells: Cells, kept: Mask) -> Numeric | None:
    column = encoding.numeric(name, cells)
    valid = (column.values >= 0) & (column.values < np.inf)
    _refuse("weight", column, kept & ~valid, "give a finite number, 0 or more")
    return unless_all_one(Numeric("weights", column.buffer))


def counts(name: str, cells: Cells, kept: Mask) -> Numeric | None:
    column = encoding.numeric(name, cells)
    values = column.values
    valid = (values >= 0) & (values < np.inf) & (values == np.floor(values)) & (not column.dates)
    _refuse("count", column, kept & ~valid, "give a whole number, 0 or more, or use weights=")
    return unless_all_one(Numeric("counts", column.buffer))


def require_amounts(weights: Column | None, counts: Column | None) -> None:
    """Of the rows that a dataset keeps."""
    for column in filter(None, (weights, counts)):
        if not isinstance(column, Numeric) or not column.values.min() > 0:
            raise DataError(f"{column.name!r} has cells that are not above 0; use dataset()")
    cases = counts.values if isinstance(counts, Numeric) else None
    if cases is not None and (cases / LARGEST_EXACT_INT).sum() >= 1:
        raise DataError("the counts add up to more than 2**53 cases; use weights=")
    if cases is not None and not encoding.are_whole(cases):
        raise DataError("the counts are not whole numbers; use weights=")
    most = _LARGEST_WEIGHT if cases is None else _LARGEST_WEIGHT / cases
    if isinstance(weights, Numeric) and (weights.values > most).any():
        raise DataError("the weights are too large to add up; divide them by a constant")


def groups(name: str, cells: Cells, kept: Mask) -> Categorical:
    column = encoding.categorical(name, cells)
    _refuse("group", column, kept & column.missing, "give the row a group, if only its own")
    return column


def time(column: Column, kept: Mask) -> Numeric:
    """When each row was observed, from numbers, dates, text that spells either, or levels."""
    _refuse("time", column, kept & column.missing, "give one, or leave the row out")
    if isinstance(column, Numeric):
        return column
    if column.levels:
        return encoding.from_floats(column.name, numbers_in(column))
    with suppress(DataError):
        return encoding.numeric(column.name, column)
    try:
        seconds = np.array([to_number(category, dates=True) for category in column.categories])
    except ValueError:
        raise DataError(
            f"time=: {column.name!r} holds neither numbers nor dates such as 2024-01-31 "
            "throughout; convert it, or list its values in ordered="
        ) from None
    return encoding.from_floats(column.name, seconds.take(column.codes), dates=True)


def ordered(name: str, cells: Cells, order: Iterable[Hashable]) -> Categorical:
    """The column with these levels, lowest first."""
    place = f"ordered=: the order of {name!r}"
    if isinstance(order, str | bytes | Set | Mapping) or not isinstance(order, Iterable):
        raise OptionError(f"{place} is {order!r:.60}; give a list of its values, lowest first")
    column, given = encoding.categorical(name, cells), list(map(plain, order))
    if any(type(category) is datetime and not category.tzinfo for category in column.categories):
        given = list(map(_as_in_a_frame, given))
    if not given or any(map(is_missing, given)):
        raise OptionError(f"{place} is empty or lists a missing value; list the known values")
    levels = tuple(encoding.categorical(name, given).cells())
    if len(set(levels)) < len(levels):
        repeated = Counter(levels).most_common(1)[0][0]
        raise OptionError(f"{place} lists {repeated!r} more than once; list each value once")
    find = finder(name, ((level, i) for i, level in enumerate(levels)))
    ranks = list(map(find, column.categories))
    for category, rank in zip(column.categories, ranks, strict=True):
        if rank is None and category is not None:
            raise DataError(f"{place} omits {category!r}; list every value, lowest first")
    values = [None if rank is None else levels[rank] for rank in ranks]
    return evolve(encoding.from_codes(name, column.codes, values), levels=levels)


def _as_in_a_frame(cell: object) -> object:
    """A period is its start, and a time in a zone is that in UTC."""
    if hasattr(cell, "start_time") or (isinstance(cell, datetime) and cell.tzinfo):
        return to_date(to_number(cell, dates=True))
    return cell


def unless_all_one(column: Numeric) -> Numeric | None:
    return None if (column.values == 1).all() else column


def _refuse(what: str, column: Column, bad: Mask, remedy: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        cell = "missing" if column.missing[row] else column.cells()[row]
        raise DataError(f"the {what} in row {row + 1} is {cell}; {remedy}")
