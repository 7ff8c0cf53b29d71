"""The data, the algorithm and the conventions, as plain lists and exact numbers."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import add, sub
from typing import NamedTuple

import numpy as np

from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.data.task import classes_of, features_for, measurements_of
from functree.kernels.types import Floats
from functree.oracle.checker import arithmetic
from functree.oracle.conventions import Conventions
from functree.values.algorithm import J48, Algorithm, Regression
from functree.values.cell import spelling
from functree.values.errors import DataError, OptionError
from functree.values.split import WEKA_TOLERANCE

ROUNDING = 1e-10  # the least tolerance where weights or targets are not whole
_SUMMING = Fraction(1e-13)  # the rounding of a plain sum, relative to its terms
_MOST_EXACT_WEIGHT = 2**40
_EPSILON = Fraction(1, 2**52)


class Totals(NamedTuple):
    """What some rows add up to, in units of 1/`per_weight` and 1/`per_target`.

    `sums` has the weight of each class, or else Σwy, Σwy² and, for Poisson, Σwy log y.
    `members` are the rows themselves, and are kept only where a median is needed.
    """

    rows: int = 0
    weight: int = 0
    sums: tuple[int, ...] = ()
    members: frozenset[int] = frozenset()

    def plus(self, other: Totals) -> Totals:
        sums, members = tuple(map(add, self.sums, other.sums)), self.members | other.members
        return Totals(self.rows + other.rows, self.weight + other.weight, sums, members)

    def minus(self, part: Totals) -> Totals:
        sums, members = tuple(map(sub, self.sums, part.sums)), self.members - part.members
        return Totals(self.rows - part.rows, self.weight - part.weight, sums, members)


class Estimate(NamedTuple):
    """A number that rounding may have put anywhere from `low` to `high`."""

    low: Fraction
    high: Fraction

    def midpoint(self, other: Estimate) -> Estimate:
        return Estimate((self.low + other.low) / 2, (self.high + other.high) / 2)


class Setting:
    """`cells` has every feature. `numbers` has those that are cut by order, with NaN for missing:
    the numeric ones, and those with `levels`, where the number is the level's index.
    """

    def __init__(self, data: Dataset[Hashable], algorithm: Algorithm, conventions: Conventions):
        self.data, self.algorithm, self.conventions = data, algorithm, conventions
        self.cells: dict[str, Sequence[Hashable]] = {}
        self.numbers: dict[str, list[float]] = {}
        self.levels: dict[str, tuple[Hashable, ...]] = {}
        for column in features_for(data, algorithm):
            name = column.name
            if isinstance(column, Numeric):
                self.cells[name] = self.numbers[name] = self.stored(column.values).tolist()
                continue
            self.cells[name] = column.cells()
            if column.levels:
                index = {level: float(i) for i, level in enumerate(column.levels)}
                self.numbers[name] = [index.get(cell, math.nan) for cell in self.cells[name]]
                self.levels[name] = column.levels

        self.labels: tuple[Hashable, ...] = ()
        self.weights, self.counts = data.row_weights, list(map(int, data.row_counts.tolist()))
        if isinstance(algorithm, Regression):
            self.targets, self.per_target = arithmetic.as_integers(measurements_of(data).tolist())
        else:
            classes = classes_of(data)
            self.labels, self.targets = classes.categories, classes.codes.tolist()
            self.weights = self.weights * self._class_weights()[classes.codes]
        self.signs: dict[str, int] = dict(getattr(algorithm, "monotone", ()))
        self._require_suitable()

        weights, self.per_weight = arithmetic.as_integers(self.weights.tolist())
        self.whole = (
            data.whole_weights and self.per_weight == 1 and sum(weights) <= _MOST_EXACT_WEIGHT
        )
        rows = zip(self.counts, weights, self.targets, strict=True)
        self.terms = [(n, w, *(w * term for term in self._terms(y))) for n, w, y in rows]
        self.total = self.tally(range(len(data)))
        exact = self.whole and self.labels
        least = WEKA_TOLERANCE if isinstance(algorithm, J48) else 0 if exact else ROUNDING
        self.tolerance = Fraction(max(float(conventions.tolerance), least))
        self.min_leaf, self.min_split = map(self._limit, (algorithm.min_leaf, algorithm.min_split))

    def stored(self, values: np.typing.ArrayLike) -> Floats:
        """Numbers as the implementation holds them."""
        with np.errstate(over="ignore"):
            return np.asarray(values, "f4" if self.conventions.float32 else "f8").astype(np.float64)

    def tally(self, rows: Sequence[int]) -> Totals:
        terms: Iterable[tuple[int, ...]] = map(self.terms.__getitem__, rows)
        count, weight, *sums = map(sum, zip((0,) * len(self.terms[0]), *terms, strict=True))
        members = rows if self.algorithm.criterion == "absolute_error" else ()
        return Totals(count, weight, tuple(sums), frozenset(members))

    def weight(self, tally: Totals) -> Fraction:
        return Fraction(tally.weight, self.per_weight)

    def size(self, tally: Totals) -> int | Fraction:
        """What `min_leaf` and `min_split` count."""
        return tally.rows if self.conventions.sizes == "rows" else self.weight(tally)

    def impurity(self, tally: Totals, loss: str | None = None) -> Fraction:
        """The weight of some rows times their impurity."""
        _, weight, sums, members = tally
        match loss or self.algorithm.criterion:
            case "entropy":
                return self.entropy(sums)
            case "gini":
                return arithmetic.gini(sums) / self.per_weight
            case "misclassification":
                return Fraction(weight - max(sums), self.per_weight)
            case "squared_error":
                error = Fraction(weight * sums[1] - sums[0] ** 2, weight * self.per_target)
            case "absolute_error":
                median, _ = self._middle(tally, 0)
                distances = (self.terms[r][1] * abs(self.targets[r] - median) for r in members)
                error = Fraction(sum(distances))
            case _:  # Poisson deviance, 2 Σ wy log(y / mean), since Σ w (mean − y) is 0
                log_mean = arithmetic.ln(sums[0]) - arithmetic.ln(weight)
                constant = weight * sums[1] == sums[0] ** 2
                deviance = 0 if constant else 2 * (sums[2] - sums[0] * log_mean)
                error = Fraction(deviance, arithmetic.ONE)
        return error / (self.per_weight * self.per_target)

    def entropy(self, weights: Sequence[int]) -> Fraction:
        if self.whole:
            return arithmetic.entropy(weights)
        return arithmetic.rounded_entropy(weights) / self.per_weight

    def value(self, tally: Totals) -> Estimate:
        """The mean, the median, or the share of the last class."""
        if self.labels:
            low = high = Fraction(tally.sums[-1], tally.weight)
            return Estimate(low - self.tolerance - _SUMMING, high + self.tolerance + _SUMMING)
        if self.algorithm.criterion == "absolute_error":
            below, above = self._middle(tally, 0 if self.whole else Fraction(ROUNDING))
            low, high = Fraction(below, self.per_target), Fraction(above, self.per_target)
            if self.whole:
                low = high = (low + high) / 2
        else:
            low = high = Fraction(tally.sums[0], tally.weight * self.per_target)
        variance = self.impurity(tally, "squared_error") / self.weight(tally)
        error = Fraction(ROUNDING) * arithmetic.root(variance) + Fraction(math.ulp(0))
        # A program may add a leaf's value to the root's, so a stated tolerance is relative to both.
        stated, size = Fraction(float(self.conventions.tolerance)), self._magnitude(tally)
        error += _SUMMING * size + (stated and stated * max(size, self._magnitude(self.total)))
        return Estimate(low - error, high + error)

    def slack(self, tally: Totals, parent: Totals, loss: str | None = None) -> Fraction:
        """By how much rounding may move an `impurity`, or a gain, at a node."""
        if self.labels:
            return self.tolerance * self.weight(tally)
        slack = self.tolerance * self.impurity(tally, loss)
        if self.conventions.running_sums:  # and an impurity below epsilon counts as none
            size = self._magnitude(parent)
            term = size**2 if (loss or self.algorithm.criterion) == "squared_error" else 32 * size
            slack += _EPSILON * (8 * parent.rows * self.weight(parent) * term + self.weight(tally))
        return slack

    def code(self, label: object) -> int | None:
        """The place of a label among the classes. Text meets what it spells."""
        if label in self.labels:
            return self.labels.index(label)
        spelt = [spelling(known) for known in self.labels]
        return spelt.index(spelling(label)) if spelling(label) in spelt else None

    def _terms(self, y: int) -> Sequence[int]:
        if self.labels:
            return [y == k for k in range(len(self.labels))]
        return y, y * y, y * arithmetic.ln(y) if self.algorithm.criterion == "poisson" else 0

    def _middle(self, tally: Totals, doubt: Fraction | int) -> tuple[int, int]:
        """The targets just below and just above half the weight, give or take a share of it."""
        order = sorted(tally.members, key=self.targets.__getitem__)
        twice = list(accumulate(2 * self.terms[row][1] for row in order))
        below = order[bisect_left(twice, tally.weight * (1 - doubt))]
        above = order[bisect_right(twice, tally.weight * (1 + doubt))]
        return self.targets[below], self.targets[above]

    def _magnitude(self, tally: Totals) -> Fraction:
        """The root mean square of the targets."""
        return arithmetic.root(Fraction(tally.sums[1], tally.weight * self.per_target**2))

    def _class_weights(self) -> Floats:
        stated = self.conventions.class_weights
        if isinstance(stated, str):
            sizes = np.bincount(self.targets, self.counts)
            return np.asarray(sizes.sum() / (len(sizes) * sizes), np.float64)
        by_code = {self.code(label): weight for label, weight in stated}
        return np.array([by_code.get(k, 1) for k in range(len(self.labels))], np.float64)

    def _limit(self, size: float) -> Estimate:
        least = Fraction(float(size))
        if share := self.conventions.relative_sizes and size < 1:
            least *= self.size(self.total)
        inexact = share or not (self.whole or self.conventions.sizes == "rows")
        doubt = least * Fraction(ROUNDING) * inexact
        return Estimate(least - doubt, least + doubt)

    def _require_suitable(self) -> None:
        if self.algorithm.criterion == "poisson" and min(self.targets) < 0:
            raise DataError("a target is below 0, which Poisson forbids; use another criterion")
        if unordered := self.signs.keys() - self.numbers.keys():
            raise OptionError(
                f"monotone names {min(unordered)!r}; give a numeric or ordered feature"
            )
        if self.signs and len(self.labels) > 2:
            raise OptionError(f"monotone needs two classes, not {len(self.labels)}; leave it out")
