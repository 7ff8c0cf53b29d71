"""The tests at the nodes of a tree. Each sends a cell to one branch, counted from 0.

`default` is the branch for a cell that fits no other. Where it is None, as in `J48`, such a row is
spread over all the branches by their training weight, and `branch` returns None.
"""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import repeat
from numbers import Real
from typing import Literal, final, get_args

import numpy as np
from attrs import field, frozen

from functree.kernels.records import WEKA_TOLERANCE as WEKA_TOLERANCE
from functree.values.cell import is_missing, to_date
from functree.values.errors import ModelError
from functree.values.freezing import as_tuple, distinct, freeze
from functree.values.matching import finder, number_in

Comparison = Literal["<=", "<", "float32", "weka"]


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

    def __attrs_post_init__(self) -> None:
        _require_feature(self.feature)
        if type(self.threshold) is not float or self.threshold != self.threshold:
            freeze(self, "threshold", self._as_float(self.threshold))
        freeze(self, "default", _checked_default(self, 2))
        if self.dates is not False:
            self._check_date()
        if self.comparison == "<=":
            freeze(self, "bound", self.threshold)
        elif self.comparison in get_args(Comparison):
            freeze(self, "bound", largest_passing(self.threshold, self.comparison))
        else:
            known = ", ".join(map(repr, get_args(Comparison)))
            raise _invalid(self, f"the comparison {self.comparison!r:.60}; give one of {known}")

    def _as_float(self, threshold: object) -> float:
        with suppress(OverflowError):
            if isinstance(threshold, Real | Decimal) and not math.isnan(threshold):
                return float(threshold)
        raise _invalid(self, f"the threshold {threshold!r:.60}; give a number")

    def _check_date(self) -> None:
        if not isinstance(self.dates, bool | np.bool_):
            raise _invalid(self, f"dates={self.dates!r:.60}; give True or False")
        freeze(self, "dates", bool(self.dates))
        try:
            to_date(self.threshold * self.dates)
        except OverflowError, ValueError:
            raise _invalid(self, "a threshold that is no date; give seconds from 1970") from None

    def branch(self, cell: object) -> int | None:
        x = cell if isinstance(cell, float) else number_in(self.feature, cell, dates=self.dates)
        return 0 if x <= self.bound else 1 if x == x else self.default


@final
@frozen(weakref_slot=False)
class Known:
    """Branch 0 takes rows that have the feature, and branch 1 those where it is missing."""

    feature: str

    def __attrs_post_init__(self) -> None:
        _require_feature(self.feature)

    def branch(self, cell: object) -> int:
        return int(is_missing(cell))


@final
@frozen(weakref_slot=False)
class Categories:
    """Branch i takes the categories in `groups[i]`, where None stands for missing.

    An `ordered` test cuts a feature's levels in two: its groups list them all, lowest first.
    """

    feature: str
    groups: tuple[tuple[Hashable, ...], ...]
    default: int | None
    ordered: bool = field(default=False, kw_only=True, repr=False)

    def __attrs_post_init__(self) -> None:
        _require_feature(self.feature)
        what = f"the groups of {self.feature!r}"
        groups = self.groups
        if type(groups) is not tuple or set(map(type, groups)) != {tuple}:
            groups = tuple(map(as_tuple, repeat(what), as_tuple(what, groups)))
        if not groups or not all(groups):
            raise _invalid(self, "an empty group, or none; give categories for each branch")
        if self.ordered and len(groups) != 2:
            raise _invalid(self, f"{len(groups)} groups; an ordered test has two")
        members = distinct(what, [*group for group in groups])
        if "" in members or not {str, int, type(None)}.issuperset(map(type, members)):
            for category in members:
                if category is not None and is_missing(category):
                    raise _invalid(self, f"the category {category!r}; write missing as None")
        freeze(self, "groups", groups)
        freeze(self, "default", _checked_default(self, len(groups)))
        freeze(self, "ordered", bool(self.ordered))

    def branch(self, cell: object) -> int | None:
        found = self._find(cell)
        return self.default if found is None else found

    @cached_property
    def _find(self) -> Callable[[object], int | None]:
        pairs = ((category, i) for i, group in enumerate(self.groups) for category in group)
        return finder(self.feature, pairs)


Split = Threshold | Known | Categories


def branch_count(split: Split) -> int:
    return len(split.groups) if isinstance(split, Categories) else 2


def spreads(split: Split) -> bool:
    """Whether a row that fits no branch is shared among them all."""
    return not isinstance(split, Known) and split.default is None


def _require_feature(feature: object) -> None:
    if not isinstance(feature, str):
        raise ModelError(f"a split's feature is {feature!r:.60}; give its name")


def _checked_default(split: Threshold | Categories, branches: int) -> int | None:
    default: object = split.default
    if default is None:
        return None
    if isinstance(default, int | np.integer) and 0 <= default < branches:
        return int(default)
    raise _invalid(split, f"the default {default!r:.60}; give a branch below {branches}, or None")


def _invalid(split: Split, what: str) -> ModelError:
    return ModelError(f"the test of {split.feature!r} has {what}")


def largest_passing(threshold: float, comparison: Comparison) -> float:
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
