"""Scoring a split, for all the nodes of a level at once.

Weights and sums are integers throughout, so a running sum can cross from node to node without
error, and tests that make the same partition get the same score. A score is the drop in impurity
plus `floor`, which leaves 0 free to mean "no test".
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from functree.growing import logs
from functree.growing.arrays import before, differences, tally, totals
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem, Weights
from functree.growing.spread import Spread
from functree.values.column import Codes, Floats, Ints, Mask

Scores: TypeAlias = NDArray[np.intp] | Floats


class Items:
    """Things to put in order and cut in two, in segments: cases in nodes, or categories.

    An item's `outcome` is its class, or in regression its weighted deviation.
    """

    def __init__(
        self, segment: Ints, size: Ints, mass: Ints | None, outcome: Codes, node: Ints | None = None
    ) -> None:
        self.segment, self.size, self.mass, self.outcome = segment, size, mass, outcome
        self.node = node  # of each segment, if segments are not simply the nodes
        self.total = size if mass is None else totals(segment, len(size), mass)

    def along(self, of_node: Scores) -> Scores:
        """A quantity of the nodes, for each position of the sorted items."""
        return (of_node if self.node is None else of_node.take(self.node)).repeat(self.size)


# From the sorted items' payloads and the mass on each side of each cut, to the cuts' scores.
Sweep: TypeAlias = Callable[[Codes, Ints, Ints], Scores]


class Criterion(ABC):
    """`mass` is weight in integers: `unit` times it, where that is not 1."""

    floor: float
    slack: Scores  # the most by which rounding can separate two of a node's equal scores
    certain: Mask  # the nodes in which equal scores are a true tie
    worth: Floats | float  # the impurity, times the node's weight, of one point of score
    cases: Items

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        self.problem, self.weight = problem, cases.weight
        self._keys: dict[int, Ints] = {}
        heaviest = cases.weight[cases.weight.argmax()]
        whole = cases.weight.dtype.kind == "i"
        self.scaled = not whole or (
            bool(problem.schema.labels) and heaviest >= len(problem.n_log_n)
        )
        self.unit: Floats | float = 1.0
        self.mass: Ints | None = cases.weights  # type: ignore[assignment]
        if self.scaled:  # to a total near 2**52 in each node
            exponent = self._exponents(cases.weight)
            weights = 1.0 if cases.weights is None else cases.weights
            mass = np.rint(np.ldexp(weights, 52 - exponent.take(cases.node)))
            self.mass = np.maximum(mass, 1).astype(np.intp)
            self.unit = np.ldexp(1.0, np.minimum(52 - exponent, 1000))
        self.least: Floats | None = None  # the mass that each branch needs
        if min_leaf := problem.algorithm.min_leaf:
            rounding = 0 if whole else cases.size + 64
            self.least = np.full(len(cases), min_leaf) * self.unit - rounding

    def node_and_class(self, shift: int) -> Ints:
        """For each case, its node shifted left, plus its class if it has one."""
        if (keys := self._keys.get(shift)) is None:
            keys = self.cases.segment << shift
            if self.problem.schema.labels:
                keys += self.cases.outcome
            self._keys[shift] = keys
        return keys

    def _exponents(self, weight: Weights) -> Ints:
        return np.frexp(weight)[1].astype(np.intp)

    @cached_property
    def _node_classes(self) -> tuple[Ints, Ints]:
        """Each class present in each node, as node × classes + class, and its mass."""
        classes = len(self.problem.schema.labels)
        keys = self.cases.segment * classes + self.cases.outcome
        return tally(keys, len(self.weight) * classes, self.mass)

    @cached_property
    def classes_present(self) -> Ints:
        """How many classes each node has. Regression counts as two."""
        if (classes := len(self.problem.schema.labels)) <= 2:
            return np.full(len(self.weight), 2)
        return np.bincount(self._node_classes[0] // classes)

    @property
    def misclassified(self) -> Ints:
        """The mass outside each node's heaviest class."""
        cells, mass = self._node_classes
        heaviest = np.zeros(len(self.weight), np.intp)
        np.maximum.at(heaviest, cells // len(self.problem.schema.labels), mass)
        return self.cases.total - heaviest

    def class_places(self, node: Ints, label: Ints) -> Ints:
        """The place of each class among those present in its node."""
        keys = node * len(self.problem.schema.labels) + label
        return self._node_classes[0].searchsorted(keys) - before(self.classes_present).take(node)

    def heavy_class(self, place: int) -> Ints:
        """Each node's class at this place, heaviest first, where it has that many."""
        if (classes := len(self.problem.schema.labels)) == 2:
            return np.zeros(len(self.weight), np.intp)
        cells, mass = self._node_classes
        ordered = cells.take(np.lexsort((-mass, cells // classes))) % classes
        return ordered.take(before(self.classes_present) + place, mode="clip")

    @abstractmethod
    def sweep(self, items: Items) -> tuple[Codes, int, Sweep]:
        """What each item must carry through a sort, the bits it takes, and how to score cuts."""

    @abstractmethod
    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        """Scores and the mass on each side, from totals whose first axis runs over the classes."""


class _OfClasses(Criterion):
    """Impurities that depend on one sum over the classes, of `terms` of their counts.

    Moving a cut past an item changes one term on each side, by an amount that depends only on how
    much of its class came before. So all cuts are scored in O(items), however many the classes.
    """

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        self.classes = len(problem.schema.labels)
        self.cases = Items(cases.node, cases.size, self.mass, problem.classes.take(cases.rows))

    @abstractmethod
    def terms(self, counts: Ints) -> Ints: ...

    @abstractmethod
    def _steps(self, passed: Ints, total: Ints, mass: Ints | int) -> tuple[Ints, ...]:
        """The changes to the running sums as each item passes, given its class's mass so far."""

    @abstractmethod
    def _scorer(self, items: Items, sums: Ints) -> Callable[[list[Ints], Ints, Ints], Scores]:
        """From the running sums to scores, where `sums` has the terms of each whole segment."""

    @cached_property
    def node_sums(self) -> Ints:
        return self._class_groups(self.cases)[2]

    def _class_groups(self, items: Items) -> tuple[Ints, Ints, Ints]:
        """The size and mass of each class in each segment, class by class, and `sums`."""
        count = len(items.size)
        keys = np.multiply(items.outcome, count, dtype=np.intp) + items.segment
        groups, size = tally(keys, count * self.classes, None)
        mass = size if items.mass is None else tally(keys, count * self.classes, items.mass)[1]
        return size, mass, totals(groups % count, count, self.terms(mass))

    def sweep(self, items: Items) -> tuple[Codes, int, Sweep]:
        size, mass, sums = self._class_groups(items)
        earlier, total, score = (
            before(mass).repeat(size),
            mass.repeat(size),
            self._scorer(items, sums),
        )
        if (masses := items.mass) is None:  # then the steps are the same for every column
            same = self._steps(np.arange(1, len(total) + 1) - earlier, total, 1)

            def counted(classes: Codes, left: Ints, right: Ints) -> Scores:
                return score(_running(same, self._by_class(classes)), left, right)

            return items.outcome, (self.classes - 1).bit_length(), counted

        def weighed(order: Codes, left: Ints, right: Ints) -> Scores:
            places = self._by_class(items.outcome.take(order))
            own = masses.take(order).take(places)
            steps = self._steps(own.cumsum(axis=1) - earlier, total, own)
            return score(_running(steps, places), left, right)

        return np.arange(len(masses)), len(masses).bit_length(), weighed

    def _by_class(self, classes: Codes) -> Ints:
        """For each line, the flat positions of its items in a stable order by class."""
        lines, length = classes.shape
        if self.classes == 2 and length > 256:
            second = classes.astype(bool).ravel()
            sides = [side.nonzero()[0].reshape(lines, -1) for side in (~second, second)]
            return np.concatenate(sides, axis=1)
        narrow = classes.astype(self.problem.classes.dtype, copy=False)  # sorted by radix
        places = narrow.argsort(axis=1, kind="stable")
        if lines > 1:
            places += np.arange(0, classes.size, length)[:, None]
        return places


def _running(steps: tuple[Ints, ...], places: Ints) -> list[Ints]:
    sums = []
    for step in steps:
        placed = np.empty(places.size, np.intp)
        placed[places] = step
        lines = placed.reshape(places.shape)
        sums.append(np.add.accumulate(lines, axis=1, out=lines))
    return sums


class Entropy(_OfClasses):
    """N·H = φ(N) − Σ φ(N_k), where φ(n) = n·log n."""

    floor = 1 << 40

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        if self.scaled:
            self.slack, self.worth = 32 * cases.size + 256, 1 / self.unit
            self.certain = np.zeros(len(cases), bool)
        else:
            self.slack, self.worth = 2 * logs.ERROR * cases.weight, 2.0**-logs.BITS
            self.certain = cases.weight <= logs.CERTAIN

    def terms(self, counts: Ints) -> Ints:
        if not self.scaled:
            return self.problem.n_log_n.take(counts)
        # Dividing inside the logarithm adds a linear term, which cancels and keeps these small.
        x = counts.astype(np.float64)
        return (x * np.log2(np.maximum(x, 1) * 2.0**-52)).astype(np.intp)

    @cached_property
    def impurity(self) -> Ints:
        return self.terms(self.cases.total) - self.node_sums

    def information(self, left: Ints, right: Ints) -> Ints:
        """N times the split information."""
        return self.terms(left + right) - self.terms(left) - self.terms(right)

    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        sides = left.sum(axis=0), right.sum(axis=0)
        score = (self.terms(left) + self.terms(right)).sum(axis=0)
        score -= self.terms(sides[0]) + self.terms(sides[1])
        return score + (self.impurity.take(node) + self.floor), *sides

    def _steps(self, passed: Ints, total: Ints, mass: Ints | int) -> tuple[Ints, ...]:
        # This is 0 again at the end of each class, so the steps of a segment sum to 0.
        return (differences(self.terms(passed) + self.terms(total - passed) - self.terms(total)),)

    def _scorer(self, items: Items, sums: Ints) -> Callable[[list[Ints], Ints, Ints], Scores]:
        shared: list[Ints] = []  # every column has the same sides if the items have no mass

        def score(running: list[Ints], left: Ints, right: Ints) -> Scores:
            base = shared[0] if shared else self.information(left, right) + self.floor
            if items.mass is None and not shared:
                shared.append(base)
            return np.add(running[0], base, out=running[0])

        return score


class Gini(_OfClasses):
    """N·Gini = N − Σ N_k² / N."""

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        self.worth = 1 / self.unit
        if self.scaled:
            self.floor, self.certain = 2.0**36, np.zeros(len(cases), bool)
            self.slack = 8.0 * cases.size + (2.0**32 if problem.exact else 256)
        else:
            # One rounded division cannot merge two different fractions of numbers this small.
            self.floor, self.certain = 2.0**-20, cases.weight <= 512
            self.slack = cases.weight * 2.0**-48

    def terms(self, counts: Ints) -> Ints:
        return np.square(counts * 2.0**-21).astype(np.intp) if self.scaled else counts * counts

    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        sides = left.sum(axis=0), right.sum(axis=0)
        squares = self.terms(left).sum(axis=0), self.terms(right).sum(axis=0)
        base = self._base(self.node_sums, self.cases.total).take(node)
        return self._purity(*squares, *sides) - base, *sides

    def _steps(self, passed: Ints, total: Ints, mass: Ints | int) -> tuple[Ints, ...]:
        ahead = total - passed
        return (
            self.terms(passed) - self.terms(passed - mass),
            self.terms(ahead) - self.terms(ahead + mass),
        )

    def _scorer(self, items: Items, sums: Ints) -> Callable[[list[Ints], Ints, Ints], Scores]:
        earlier, through = before(sums).repeat(items.size), sums.cumsum().repeat(items.size)
        base = self._base(sums, items.total).repeat(items.size)

        def score(running: list[Ints], left: Ints, right: Ints) -> Scores:
            running[0] -= earlier
            running[1] += through
            purity = self._purity(running[0], running[1], left, right)
            return np.subtract(purity, base, out=purity)

        return score

    def _base(self, sums: Ints, total: Ints) -> Floats:
        return sums * (2.0**42 if self.scaled else 1.0) / total - self.floor

    def _purity(self, left_squares: Ints, right_squares: Ints, left: Ints, right: Ints) -> Floats:
        """Σ over the sides of Σ N_k² / N."""
        a, b = left.astype(np.float64), np.maximum(right, 1.0)
        if self.scaled:
            return (left_squares / a + right_squares / b) * 2.0**42
        purity = left_squares * b
        purity += right_squares * a
        purity /= a * b
        return purity


class SquaredError(Criterion):
    """The score is the share of a node's squared error that a test explains."""

    floor = 2.0**-40

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        spread = Spread(problem, cases)
        self.cases = Items(cases.node, cases.size, self.mass, spread.moments(spread.deviation))
        self.slack = np.full(len(cases), 2.0**-44)
        self._scale = np.square(self.cases.total / spread.one) / np.maximum(spread.variance, 1e-60)
        self.worth = spread.squared_error if problem.algorithm.min_gain else 0

    def sweep(self, items: Items) -> tuple[Codes, int, Sweep]:
        moments = items.outcome.astype(np.intp, copy=False)
        sums = totals(items.segment, len(items.size), moments)
        earlier, mean = before(sums).repeat(items.size), (sums / items.total).repeat(items.size)
        scale = items.along(self._scale)

        def score(order: Codes, left: Ints, right: Ints) -> Scores:
            running = moments.take(order)
            np.add.accumulate(running, axis=1, out=running)
            running -= earlier
            return self._explained(running - mean * left, left, right, scale)

        return np.arange(len(moments)), len(moments).bit_length(), score

    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        """Here the first axis holds the mass and the moment."""
        excess = left[1] - (left[1] + right[1]) / (left[0] + right[0]) * left[0]
        return self._explained(excess, left[0], right[0], self._scale.take(node)), left[0], right[0]

    def _explained(self, excess: Floats, left: Ints, right: Ints, scale: Scores) -> Floats:
        excess *= excess
        excess *= scale / (left * np.maximum(right, 1.0))
        excess += self.floor
        return excess


CRITERIA: dict[str, type[Criterion]] = {
    "entropy": Entropy,
    "gini": Gini,
    "squared_error": SquaredError,
}
