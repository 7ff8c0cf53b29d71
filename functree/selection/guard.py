"""What keeps a tree from learning rows by heart. No column is judged by its name."""

from collections.abc import Collection, Hashable

import numpy as np
from attrs import evolve

from functree.data.column import Categorical, Codes, Column, Numeric
from functree.data.dataset import Dataset
from functree.data.encoding import categorical
from functree.kernels.charge import MOST_PLAIN_CATEGORIES
from functree.kernels.types import Floats, Mask
from functree.selection.cases import cases_of, ranks_of
from functree.values.algorithm import J48, Algorithm

_FEWEST_VALUES = 5  # a column with fewer may differ in every row by chance
_FEWEST_EQUAL = 20
_ROWS_PER_SLIP = 50  # a numbering may repeat or go back once in so many
_LONGEST_SLIP = 9  # rows
_LEAST_KNOWN = 0.9
_NO_NUMBERS: Floats = np.zeros(0)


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
    found = tuple(column.name for column in numeric if len(_row_numbers(column, data)))
    if not 0 < len(found) < len(data.columns):
        return ()
    monotone = isinstance(data.target, Numeric) and not _slips(data.target.values).any()
    return found if monotone or _is_nearly_sorted(ranks_of(data.target)[0]) else ()


def copy_of_target(data: Dataset[Hashable]) -> str | None:
    """A feature that has the target's value in every row, of too many for that to be chance."""
    if len(data) < _FEWEST_EQUAL:
        return None
    target, rows = data.target, (0, len(data) // 2, -1)  # three rows rule out most columns
    alike = (c for c in data.columns if all(_cell(c, row) == _cell(target, row) for row in rows))
    equal = (c for c in alike if categorical("", c) == categorical("", target))
    return next((c.name for c in equal if ranks_of(c)[1] > 1), None)


def _cell(column: Column, row: int) -> Hashable:
    if isinstance(column, Numeric):
        return column.values.item(row)
    return column.categories[int(column.codes[row])]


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
    if not len(numbers := _row_numbers(column, data)):
        return False
    if np.median(steps := np.diff(numbers)) > 2 or steps.min() > 1:
        return False
    # A count that starts elsewhere may be a year or an age. It misleads only in a sorted table.
    blanks_before = max(column.missing.argmin(), column.missing[::-1].argmin())
    from_the_start = 0 <= numbers[0] <= steps.max() + blanks_before
    return bool(from_the_start) or _is_sorted(ranks_of(data.target)[0])


def _row_numbers(column: Numeric, data: Dataset[Hashable]) -> Floats:
    """Its values if it numbers the distinct rows, forwards or backwards, and otherwise none."""
    if column.declared or column.dates or (data.time and data.time.name == column.name):
        return _NO_NUMBERS
    if not len(in_order := _without_slips(column.values)):
        return _NO_NUMBERS
    numbers = np.unique(in_order)
    if len(numbers) < _FEWEST_VALUES or np.isinf(numbers).any() or (numbers % 1).any():
        return _NO_NUMBERS
    repeats = len(cases_of(data).rows) - (len(column) - len(in_order)) - len(numbers)
    return numbers if repeats <= len(numbers) // _ROWS_PER_SLIP else _NO_NUMBERS


def _without_slips(values: Floats) -> Floats:
    """Without blanks and the few values that break their order, or none if they have no order."""
    allowed = len(values) // _ROWS_PER_SLIP
    if np.count_nonzero(_slips(values)) > allowed:
        return _NO_NUMBERS
    kept = known = values[~np.isnan(values)]
    if len(known) < _LEAST_KNOWN * len(values):
        return _NO_NUMBERS
    for _ in range(_LONGEST_SLIP + 1):
        if not (slips := _slips(kept)).any():
            return kept if len(known) - len(kept) <= 2 * allowed else _NO_NUMBERS
        kept = kept[~(np.append(slips, False) | np.append(False, slips))]  # either may be at fault
    return _NO_NUMBERS


def _slips(values: Floats) -> Mask:
    """The steps up or the steps down, whichever are fewer."""
    return min(values[1:] > values[:-1], values[1:] < values[:-1], key=np.count_nonzero)


def _is_sorted(classes: Codes) -> bool:
    """The rows of each class are together."""
    runs = np.count_nonzero(classes[1:] != classes[:-1]) + 1
    return bool(runs == np.count_nonzero(np.bincount(classes)) <= len(classes) // 2)


def _is_nearly_sorted(classes: Codes) -> bool:
    """But for a few rows that stand alone among those of other classes."""
    if _is_sorted(classes):
        return True
    changes = classes[1:] != classes[:-1]
    alone = np.append(True, changes) & np.append(changes, True)
    if alone.sum() > len(classes) // _ROWS_PER_SLIP:
        return False
    return _is_sorted(rest := classes[~alone]) and bool(np.ptp(rest))
