"""How the figures and branches of a calculation by hand are written."""

import math
from collections.abc import Hashable

from attrs import frozen

from functree.explaining.condition import Interval, condition, listing
from functree.explaining.wording import shown_number
from functree.measures.exact import amount, nearest_float
from functree.measures.impurity import leaf_cost
from functree.measures.information import require_base
from functree.values.algorithm import Criterion
from functree.values.split import Split
from functree.values.summary import Summary

_IMPURITIES = {
    "entropy": "entropy",
    "gini": "Gini",
    "squared_error": "variance",
    "absolute_error": "absolute error",
    "poisson": "deviance",
}
_MOST_CATEGORIES = 8


@frozen
class Notation:
    """Impurity per row by a criterion. `base` is that of the logarithms in an entropy."""

    criterion: Criterion
    base: float

    def __attrs_post_init__(self) -> None:
        require_base(self.base)

    @property
    def name(self) -> str:
        return _IMPURITIES[self.criterion]

    @property
    def average(self) -> str:
        return "median" if self.criterion == "absolute_error" else "mean"

    @property
    def unit(self) -> str:
        named = {2: "bits", math.e: "nats"}.get(self.base, f"base {self.base:g}")
        return named if self.criterion == "entropy" else ""

    def impurity(self, summary: Summary[Hashable]) -> float:
        if self.criterion == "squared_error":
            return summary.squared_error / (summary.weight or 1)
        return nearest_float(leaf_cost(summary, self.criterion), amount(summary.weight or 1))

    def in_unit(self, score: float) -> float:
        return score / math.log2(self.base) if self.unit else score

    def figure(self, score: float) -> str:
        classifies = self.criterion in ("entropy", "gini")
        return f"{self.in_unit(score):.6f}" if classifies else shown_number(score)


def branch_text(split: Split, branch: int, *, incomplete: bool) -> str:
    """A branch's condition, which speaks of missing values only if the rows have some."""
    holds = condition(split, branch)
    if isinstance(holds, Interval):
        text, missing = holds.bounds if holds.known else holds.test, holds.known and holds.missing
    else:
        text = holds.bounds or listing(holds.values, _MOST_CATEGORIES)
        missing = bool(holds.bounds) and holds.holds(None)
    return f"{text} or missing" if missing and incomplete else text
