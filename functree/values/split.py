"""The tests at the nodes of a tree. Each sends a cell to one branch, counted from 0.

`default` is the branch for a cell that fits no other. Where it is None, as in `J48`, such a row is
spread over all the branches by their training weight, and `branch` returns None.
"""

import math
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Literal, TypeAlias, final

import numpy as np
from attrs import field, frozen

from functree.values.cell import is_missing, plain, spelling, to_number
from functree.values.errors import DataError

Comparison: TypeAlias = Literal["<=", "<", "float32", "weka"]
WEKA_TOLERANCE = 1e-6


@final
@frozen(weakref_slot=False)
class Threshold:
    """Branch 0 takes numbers up to `threshold`, and branch 1 the rest.

    `comparison` is "<=" unless the tree follows another program: "<", "float32" (the number is
    rounded first) or "weka" (with a tolerance). In every case `x <= bound` is the exact test.
    With `dates`, the threshold counts seconds from 1970 UTC.
    """

    feature: str
    threshold: float
    default: int | None
    dates: bool = False
    comparison: Comparison = "<="
    bound: float = field(init=False, eq=False, repr=False)

    @bound.default
    def _bound(self) -> float:
        if self.comparison == "<=":
            return self.threshold
        return _largest_passing(self.threshold, self.comparison)

    def branch(self, cell: object) -> int | None:
        x = cell if isinstance(cell, float) else number_in(self.feature, cell, dates=self.dates)
        return 0 if x <= self.bound else 1 if x == x else self.default


@final
@frozen(weakref_slot=False)
class Known:
    """Branch 0 takes rows that have the feature, and branch 1 those where it is missing."""

    feature: str

    def branch(self, cell: object) -> int:
        return int(is_missing(cell))


@final
@frozen(weakref_slot=False)
class Categories:
    """Branch i takes the categories in `groups[i]`, where None stands for missing."""

    feature: str
    groups: tuple[tuple[Hashable, ...], ...]
    default: int | None

    def branch(self, cell: object) -> int | None:
        found = self._find(cell)
        return self.default if found is None else found

    @cached_property
    def _find(self) -> Callable[[object], int | None]:
        pairs = ((category, i) for i, group in enumerate(self.groups) for category in group)
        return finder(self.feature, pairs)


Split: TypeAlias = Threshold | Known | Categories


def branch_count(split: Split) -> int:
    return len(split.groups) if isinstance(split, Categories) else 2


def finder(feature: str, pairs: Iterable[tuple[Hashable, int]]) -> Callable[[object], int | None]:
    """A look-up of cells among numbered categories, in which text meets what it spells.

    >>> find = finder("x", [(1, 0), ("007", 1), (None, 2)])
    >>> find("1"), find(7), find(float("nan"))
    (0, None, 2)
    """
    exact = dict(pairs)
    spelt: dict[tuple[bool, str], int] = {}

    def find(cell: object) -> int | None:
        try:
            return exact[cell]
        except KeyError:
            pass
        except TypeError:
            raise DataError(f"{feature!r} is {cell!r}; give one category") from None
        if (cell := plain(cell)) is None:
            return exact.get(None)
        if not spelt:
            known = reversed([pair for pair in exact.items() if pair[0] is not None])
            spelt.update({(type(c) is str, spelling(c)): number for c, number in known})
        return exact.get(cell, spelt.get((type(cell) is not str, spelling(cell))))

    return find


def number_in(feature: str, cell: object, *, dates: bool) -> float:
    """A cell of a numeric feature, at prediction."""
    try:
        return float(cell) if type(cell) is int and not dates else to_number(cell, dates=dates)
    except (ValueError, OverflowError):
        wanted = "a date, as in 2024-01-31" if dates else "a number"
        raise DataError(f"{feature!r} is {cell!r}; give {wanted}, or None if missing") from None


def _largest_passing(threshold: float, comparison: Comparison) -> float:
    if comparison == "<":
        return math.nextafter(threshold, -math.inf)
    if comparison == "weka":
        edge = threshold + WEKA_TOLERANCE
        margin = 2 * max(math.ulp(edge), math.ulp(WEKA_TOLERANCE))
        low = max(threshold, edge - margin)
        return _bisect(lambda x: x - threshold < WEKA_TOLERANCE, low, edge + margin)
    with np.errstate(over="ignore"):
        single = np.float32(threshold)
        below = single if float(single) <= threshold else np.nextafter(single, -np.inf)
        halfway = float(below) / 2 + float(np.nextafter(below, np.inf)) / 2
        return halfway if np.float32(halfway) == below else math.nextafter(halfway, -math.inf)


def _bisect(passes: Callable[[float], bool], low: float, high: float) -> float:
    while low < (middle := low / 2 + high / 2) < high:
        low, high = (middle, high) if passes(middle) else (low, middle)
    return low
