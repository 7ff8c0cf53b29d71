"""The data, the algorithm and the conventions, as plain lists and exact numbers."""

import math
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.data.task import classes_of, features_for, measurements_of
from functree.oracle.checker import arithmetic
from functree.oracle.conventions import Conventions
from functree.values.algorithm import J48, Algorithm, Regression
from functree.values.cell import spelling
from functree.values.split import WEKA_TOLERANCE

ROUNDING = 1e-10  # the least tolerance where weights or targets are not whole
_MOST_EXACT_WEIGHT = 2**40
_EPSILON = Fraction(1, 2**52)

# What some rows add up to, as integers: their number, their weight, and then either the weight of
# each class or Σwy and Σwy². Weights are in units of 1/`per_weight`, targets of 1/`per_target`.
Tally = tuple[int, ...]


class Limit(NamedTuple):
    """With rounding in the sizes, one of `surely` meets the limit and one of `maybe` might."""

    maybe: int
    surely: int


class Problem:
    def __init__(self, data: Dataset[Hashable], algorithm: Algorithm, conventions: Conventions):
        self.data, self.algorithm, self.conventions = data, algorithm, conventions
        self.numbers: dict[str, list[float]] = {}
        self.cells: dict[str, Sequence[Hashable]] = {}
        for column in features_for(data, algorithm):
            if isinstance(column, Numeric):
                self.numbers[column.name] = self.stored(column.values).tolist()
            self.cells[column.name] = self.numbers.get(column.name) or column.cells()

        weights, self.per_weight = arithmetic.as_integers(data.row_weights.tolist())
        self.whole = self.per_weight == 1 and sum(weights) <= _MOST_EXACT_WEIGHT
        self.labels: tuple[Hashable, ...] = ()
        self.tallies: list[Tally]
        if isinstance(algorithm, Regression):
            self.targets, self.per_target = arithmetic.as_integers(measurements_of(data).tolist())
            pairs = zip(weights, self.targets, strict=True)
            self.tallies = [(1, w, w * y, w * y * y) for w, y in pairs]
        else:
            classes = classes_of(data)
            self.labels, self.targets = classes.categories, classes.codes.tolist()
            pairs, codes = zip(weights, self.targets, strict=True), range(len(self.labels))
            self.tallies = [(1, w, *(w * (y == k) for k in codes)) for w, y in pairs]

        exact = self.whole and self.labels
        least = WEKA_TOLERANCE if isinstance(algorithm, J48) else 0 if exact else ROUNDING
        self.tolerance = Fraction(max(float(conventions.tolerance), least))
        self.size_at = 0 if conventions.sizes == "rows" else 1
        self.min_leaf = self._limit(algorithm.min_leaf)
        self.min_split = self._limit(algorithm.min_split)
        self.total = self.tally(range(len(data)))

    def stored(self, values: np.typing.ArrayLike) -> np.typing.NDArray[np.float64]:
        """Numbers as the implementation holds them."""
        with np.errstate(over="ignore"):
            return np.asarray(values, "f4" if self.conventions.float32 else "f8").astype(np.float64)

    def tally(self, rows: Iterable[int]) -> Tally:
        return added(map(self.tallies.__getitem__, rows))

    def weight(self, tally: Tally) -> Fraction:
        return Fraction(tally[1], self.per_weight)

    def impurity(self, tally: Tally, loss: str | None = None) -> Fraction:
        """The weight of some rows times their impurity."""
        _, weight, *sums = tally
        match loss or self.algorithm.criterion:
            case "entropy":
                return self.entropy(sums)
            case "gini":
                return arithmetic.gini(sums) / self.per_weight
            case "misclassification":
                return Fraction(weight - max(sums), self.per_weight)
        units = self.per_weight * self.per_target**2
        return Fraction(weight * sums[1] - sums[0] ** 2, weight * units)

    def entropy(self, weights: Sequence[int]) -> Fraction:
        if self.whole:
            return arithmetic.entropy(weights)
        return arithmetic.rounded_entropy(weights) / self.per_weight

    def squares(self, tally: Tally) -> Fraction:
        """Σwy²."""
        return Fraction(tally[3], self.per_weight * self.per_target**2)

    def slack(self, tally: Tally, parent: Tally) -> Fraction:
        """By how much rounding may move an `impurity`, or a gain, at a node."""
        if self.labels:
            return self.tolerance * self.weight(tally)
        slack = self.tolerance * self.impurity(tally)
        if self.conventions.running_sums:  # and a variance below epsilon counts as none
            slack += _EPSILON * (8 * parent[0] * self.squares(parent) + self.weight(tally))
        return slack

    def code(self, label: object) -> int | None:
        """The place of a label among the classes. Text meets what it spells."""
        if label in self.labels:
            return self.labels.index(label)
        spelt = [spelling(known) for known in self.labels]
        return spelt.index(spelling(label)) if spelling(label) in spelt else None

    def _limit(self, size: float) -> Limit:
        least = Fraction(float(size)) * (self.per_weight if self.size_at else 1)
        doubt = least * Fraction(ROUNDING) if self.size_at and not self.whole else 0
        return Limit(math.ceil(least - doubt), math.ceil(least + doubt))


def added(tallies: Iterable[Tally]) -> Tally:
    return tuple(map(sum, zip(*tallies, strict=True)))


def less(whole: Tally, part: Tally) -> Tally:
    return tuple([a - b for a, b in zip(whole, part, strict=True)])
