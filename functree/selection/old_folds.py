"""Dealing rows into folds, in a way that does not depend on the order they came in."""

from collections.abc import Hashable, Iterable
from typing import TypeAlias

import numpy as np

from functree.data import encoding
from functree.data.column import Categorical, Codes, Column, Ints
from functree.data.dataset import Dataset
from functree.data.source import cells_of
from functree.values.algorithm import require_count
from functree.values.errors import DataError, OptionError

# How many folds, or the fold of each row.
Folds: TypeAlias = int | Iterable[Hashable] | None


def held_out_rows(
    data: Dataset[Hashable], folds: Folds, seed: int, *, regression: bool
) -> tuple[Ints, ...]:
    """The rows of each fold, which gets its share of each class or of each range of values."""
    require_count("seed", seed, least=0)
    if len(data) < 2:
        raise DataError("cross-validation needs 2 rows or more; use grow for a single row")
    order = canonical_order(data)
    if isinstance(folds, Iterable):
        given = _named_folds(folds, len(data))
        return tuple(order[given.codes[order] == k] for k in range(len(given.categories)))
    count = default_folds(len(data)) if folds is None else folds
    require_count("folds", count, least=2)
    if count > len(data):
        raise OptionError(
            f"folds is {count}, but there are {len(data)} rows; give no more than that"
        )
    shuffle = np.random.default_rng(seed).permutation(len(data))
    strata = _ranks(data.target)[0][order]
    if regression:  # values too rare to share out go with their neighbours
        strata = strata.searchsorted(strata) // count
    dealt = order[shuffle[strata[shuffle].argsort(kind="stable")]]
    return tuple(dealt[k::count] for k in range(count))


def default_folds(rows: int) -> int:
    """Ten, but no more than there are rows, and fewer where rows are plenty.

    >>> [default_folds(rows) for rows in (4, 1_000, 20_000, 50_000, 1_000_000)]
    [4, 10, 5, 3, 2]
    """
    return min(rows, 10 if rows <= 10_000 else 5 if rows <= 30_000 else 3 if rows <= 100_000 else 2)


def other_rows(rows: Ints, size: int) -> Ints:
    """The positions below `size` that are not among `rows`, ascending."""
    return np.flatnonzero(np.bincount(rows, minlength=size) == 0)


def canonical_order(data: Dataset[Hashable]) -> Ints:
    """The rows sorted by target, then by each feature, then by weight."""
    key, span = np.zeros(len(data), np.int64), 1
    for column in (data.target, *data.columns, *([data.weights] if data.weights else [])):
        ranks, count = _ranks(column)
        if span * count >= 2**63:
            distinct, key = np.unique(key, return_inverse=True)
            if (span := len(distinct)) == len(data):
                break
        key, span = key * count + ranks, span * count
        if count == len(data):
            break
    return key.argsort()  # rows that still tie are equal, so their order cannot matter


def _ranks(column: Column) -> tuple[Codes, int]:
    if isinstance(column, Categorical):
        return column.codes, len(column.categories)
    distinct, ranks = np.unique(column.values, return_inverse=True)
    return ranks, len(distinct)


def _named_folds(folds: Iterable[Hashable], size: int) -> Categorical:
    given = encoding.categorical("folds", cells_of("folds", folds))
    if len(given) != size:
        raise OptionError(f"folds has {len(given)} values for {size} rows; give one per row")
    if given.missing.any():
        raise OptionError(f"folds has no value for row {given.missing.argmax() + 1}; give it one")
    if len(given.categories) < 2:
        raise OptionError("folds puts every row in one fold; give 2 different values or more")
    return given
