"""How an algorithm reads a dataset. The algorithm decides the task, never the target's dtype."""

from collections.abc import Hashable, Iterable

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.column import Categorical, Column, Numeric
from functree.data.dataset import Dataset
from functree.kernels.types import Floats
from functree.values.algorithm import ID3, J48, Algorithm
from functree.values.cell import LARGEST_EXACT_INT
from functree.values.errors import DataError
from functree.values.formats import ColumnFormat
from functree.values.summary import Schema

ID3_MOST_CODES = 10


def features_for[L](data: Dataset[L], algorithm: Algorithm) -> tuple[Column, ...]:
    """The columns, each of the kind that the algorithm takes it for."""
    if isinstance(algorithm, J48) and data.unlabelled:
        return tuple(map(_declaring, data.columns, data.unlabelled_columns))
    if not isinstance(algorithm, ID3):
        return data.columns
    return tuple(
        encoding.categorical(column.name, column) if _holds_codes(column) else column
        for column in data.columns
    )


def schema_of[L: Hashable](
    data: Dataset[Hashable], labels: tuple[L, ...], columns: Iterable[Column]
) -> Schema[L]:
    """Of a tree grown on the data's `columns` from `features_for`. Regression has no `labels`."""
    formats = {known.name: known for known in data.formats}
    for column in columns:
        if isinstance(column, Categorical):
            name, categories = column.name, column.levels or column.categories
            formats[name] = (
                evolve(formats[name], categories=categories)
                if name in formats
                else ColumnFormat(name, "categories", categories=categories)
            )
    return Schema(data.features, labels, target=data.target.name, formats=tuple(formats.values()))


def classes_of[L](data: Dataset[L]) -> Categorical:
    """The target of a classifier."""
    target = data.target
    if isinstance(target, Categorical):
        return target
    classes = encoding.categorical(target.name, target)
    for label in classes.categories:
        if isinstance(label, float):
            raise DataError(
                f"target {target.name!r} holds {label}, which is a measurement and not a class; "
                "use Regression, or name the target in categorical="
            )
    if target.integers:
        return classes
    return evolve(classes, categories=tuple(np.array(classes.categories, float).tolist()))


def measurements_of[L](data: Dataset[L]) -> Floats:
    """The target of a regression."""
    target = data.target
    if isinstance(target, Categorical):
        for label in target.categories:
            if isinstance(label, bool) or not isinstance(label, int | float):
                raise DataError(
                    f"Regression needs numbers, but target {target.name!r} holds {label!r}; "
                    "use a classifier such as CART, or name the target in numeric="
                )
    values = encoding.numeric(target.name, target).values
    if (infinite := np.isinf(values)).any():
        row = int(infinite.argmax()) + 1
        raise DataError(f"target {target.name!r} is infinite in row {row}; leave that row out")
    return values


def _declaring(column: Column, unlabelled: Column) -> Column:
    """With the categories of the rows that have no target too, though these do not occur."""
    if isinstance(column, Numeric):
        return column
    both = encoding.categorical(column.name, column.cells() + unlabelled.cells())
    return evolve(both, buffer=both.codes[: len(column)].tobytes())


def _holds_codes(column: Column) -> bool:
    if not isinstance(column, Numeric) or column.declared or column.dates:
        return False
    # The first rows rule out most columns, without a sort of the whole.
    return _are_codes(set(column.values[:64].tolist())) and (
        len(column) <= 64 or _are_codes(set(np.unique(column.values).tolist()))
    )


def _are_codes(distinct: set[float]) -> bool:
    """A longer whole number has been rounded, so as a category it would not meet its own cell."""
    known = [x for x in distinct if x == x]
    return len(known) <= ID3_MOST_CODES and all(
        x.is_integer() and abs(x) < LARGEST_EXACT_INT for x in known
    )
