"""What keeps a tree from learning rows by heart. No column is judged by its name."""

from collections.abc import Collection, Hashable

import numpy as np
from attrs import evolve

from functree.data.column import Categorical, Column, Numeric
from functree.data.dataset import Dataset
from functree.kernels.charge import MOST_PLAIN_CATEGORIES
from functree.kernels.types import Floats
from functree.selection.cases import cases_of, ranks_of
from functree.values.algorithm import J48, Algorithm

_FEWEST_VALUES = 5  # a column with fewer may differ in every row by chance


def identifiers(data: Dataset[Hashable]) -> tuple[str, ...]:
    """The features that only tell the rows apart, unless the table has no others."""
    found = tuple(
        c.name
        for c in data.columns
        if (_counts_rows(c, data) if isinstance(c, Numeric) else _names_rows(c, data))
    )
    return found if len(found) < len(data.columns) else ()


def suspects(data: Dataset[Hashable]) -> tuple[str, ...]:
    """Other features that follow the rows of a table sorted by its target. They may be real."""
    numeric = [column for column in data.columns if isinstance(column, Numeric)]
    found = tuple(column.name for column in numeric if _follows_rows(column, data))
    if not 0 < len(found) < len(data.columns):
        return ()
    rising = isinstance(data.target, Numeric) and _is_monotone(data.target.values)
    return found if rising or _is_sorted(data.target) else ()


def guarded(algorithm: Algorithm, data: Dataset[Hashable]) -> Algorithm:
    """Where a column has many categories, its tests must pay for the search that finds them."""
    sizes = [len(c.categories) for c in data.columns if isinstance(c, Categorical) and not c.levels]
    if isinstance(algorithm, J48) or max(sizes, default=0) <= MOST_PLAIN_CATEGORIES:
        return algorithm
    return evolve(algorithm, charge=algorithm.charge or "categories")


def without[L](data: Dataset[L], features: Collection[str]) -> Dataset[L]:
    """These features are emptied and not removed, so a tree still takes rows that have them."""

    def emptied(columns: tuple[Column, ...]) -> tuple[Column, ...]:
        return tuple(
            Categorical(c.name, bytes(len(c)), (None,)) if c.name in features else c
            for c in columns
        )

    unlabelled = emptied(data.unlabelled_columns)
    return evolve(data, columns=emptied(data.columns), unlabelled_columns=unlabelled)


def _names_rows(column: Categorical, data: Dataset[Hashable]) -> bool:
    """No value is seen more than twice, so there is nothing to learn of any."""
    if column.levels or len(column.categories) < max(_FEWEST_VALUES, len(data) // 2 + 1):
        return False
    cases = np.bincount(column.codes, data.row_counts)
    return bool(cases.max() <= 2 and cases.min() == 1)


def _counts_rows(column: Numeric, data: Dataset[Hashable]) -> bool:
    """It goes up or down by 1, though some rows may have been left out since."""
    if not _follows_rows(column, data):
        return False
    numbers = np.unique(column.values)
    if np.median(steps := np.diff(numbers)) > 2 or steps.min() > 1:
        return False
    # A count that starts elsewhere may be a year or an age. It misleads only in a sorted table.
    return bool(0 <= numbers[0] <= steps.max()) or _is_sorted(data.target)


def _follows_rows(column: Numeric, data: Dataset[Hashable]) -> bool:
    """It gives each distinct row a whole number of its own, in the table's order or the reverse."""
    values = column.values
    if column.declared or column.dates or (data.time and data.time.name == column.name):
        return False
    if not _is_monotone(values):
        return False
    numbers = np.unique(values)
    if len(numbers) < _FEWEST_VALUES or np.isinf(numbers).any() or (numbers % 1).any():
        return False
    return len(numbers) == len(cases_of(data).rows)


def _is_monotone(values: Floats) -> bool:
    return bool((values[1:] >= values[:-1]).all() or (values[1:] <= values[:-1]).all())


def _is_sorted(target: Column) -> bool:
    """The rows of each class are together."""
    ranks, count = ranks_of(target)
    return bool(np.count_nonzero(ranks[1:] != ranks[:-1]) < count <= len(ranks) // 2)
