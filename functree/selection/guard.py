"""What keeps a tree from learning rows by heart. No column is judged by its name."""

from collections.abc import Collection, Hashable

import numpy as np
from attrs import evolve

from functree.data.column import Categorical, Codes, Column, Numeric
from functree.data.dataset import Dataset
from functree.data.encoding import categorical
from functree.kernels.charge import MOST_PLAIN_CATEGORIES
from functree.kernels.types import Floats
from functree.selection.cases import cases_of, ranks_of
from functree.values.algorithm import J48, Algorithm

_FEWEST_VALUES = 5  # a column with fewer may differ in every row by chance
_FEWEST_EQUAL = 20
_ROWS_PER_SLIP = 50  # a numbering may repeat or go back once in so many
_MOST_BLANK = 0.1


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


def copy_of_target(data: Dataset[Hashable]) -> str | None:
    """A feature that has the target's value in every row, of too many for that to be chance."""
    if len(data) < _FEWEST_EQUAL:
        return None
    sample = np.linspace(0, len(data) - 1, _FEWEST_EQUAL).astype(np.int64)  # rules out most
    wanted = data.target.take(sample).cells()
    alike = (column for column in data.columns if column.take(sample).cells() == wanted)
    found = (c.name for c in alike if categorical("", c) == categorical("", data.target))
    return next(found, None)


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
    numbers = _numbers_in(column)
    if np.median(steps := np.diff(numbers)) > 2 or steps.min() > 1:
        return False
    # A count that starts elsewhere may be a year or an age. It misleads only in a sorted table.
    return bool(0 <= numbers[0] <= steps.max()) or _is_sorted(data.target)


def _follows_rows(column: Numeric, data: Dataset[Hashable]) -> bool:
    """It gives each distinct row a whole number of its own, in the table's order or the reverse."""
    values = column.values
    if column.declared or column.dates or (data.time and data.time.name == column.name):
        return False
    if not _is_monotone(values) or (blank := column.missing.sum()) > _MOST_BLANK * len(values):
        return False
    numbers = _numbers_in(column)
    if len(numbers) < _FEWEST_VALUES or np.isinf(numbers).any() or (numbers % 1).any():
        return False
    return bool(len(cases_of(data).rows) - blank - len(numbers) <= len(numbers) // _ROWS_PER_SLIP)


def _numbers_in(column: Numeric) -> Floats:
    return np.unique(column.values[~column.missing])


def _is_monotone(values: Floats) -> bool:
    """But for blanks, and a few steps that go against very many."""
    rises = np.count_nonzero(values[1:] > values[:-1])
    falls = np.count_nonzero(values[1:] < values[:-1])
    return bool(min(rises, falls) <= max(rises, falls) // _ROWS_PER_SLIP)


def _is_sorted(target: Column) -> bool:
    """The rows of each class are together, but for a few that stand alone among others."""
    ranks, _ = ranks_of(target)
    changes = ranks[1:] != ranks[:-1]
    alone = np.append(True, changes) & np.append(changes, True)
    settled = ranks[~alone] if alone.sum() <= len(ranks) // _ROWS_PER_SLIP else ranks
    return _is_in_runs(ranks) or (_is_in_runs(settled) and bool(np.ptp(settled)))


def _is_in_runs(ranks: Codes) -> bool:
    runs = np.count_nonzero(ranks[1:] != ranks[:-1]) + 1
    return bool(runs == np.count_nonzero(np.bincount(ranks)) <= len(ranks) // 2)
