"""Impurities that depend on one sum over the classes, of terms of their counts.

Moving a cut past an item changes one term on each side, by an amount that depends only on how much
of the item's class came before. So all cuts are scored in O(items), however many the classes.
"""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from functree.data.column import Codes, Ints
from functree.growing.arrays import before, tally, totals
from functree.growing.criteria.base import Criterion, Items, Scores, Sweep
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem, Weights

# From the mass on each side of each cut, and then from the running sums, to the scores.
Finish: TypeAlias = Callable[[Ints, Ints], Callable[[list[Ints]], Scores]]


class OfClasses(Criterion):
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
    def _finish(self, items: Items) -> Finish: ...

    def sums(self, items: Items) -> Ints:
        """The terms of each whole segment."""
        groups, mass = self._by_group(items, items.mass)
        return totals(groups % len(items.size), len(items.size), self.terms(mass))

    @cached_property
    def _node_classes(self) -> tuple[Ints, Ints, Ints]:
        """Each class present in each node, node by node: the node, the class and its mass."""
        keys = self.cases.segment * self.classes + self.cases.outcome
        cells, mass = tally(keys, len(self.weight) * self.classes, self.mass)
        return *np.divmod(cells, self.classes), mass

    @cached_property
    def classes_present(self) -> Ints:
        return np.bincount(self._node_classes[0])

    @property
    def misclassified(self) -> Ints:
        """The mass outside each node's heaviest class."""
        heaviest = np.maximum.reduceat(self._node_classes[2], before(self.classes_present))
        return self.cases.total - heaviest

    def class_places(self, node: Ints, label: Ints) -> Ints:
        """The place of each class among those present in its node."""
        present = self._node_classes[0] * self.classes + self._node_classes[1]
        places = present.searchsorted(node * self.classes + label)
        return places - before(self.classes_present).take(node)

    def heavy_class(self, place: int) -> Ints:
        """Each node's class at this place, heaviest first, where it has that many."""
        return self._heaviest_first.take(before(self.classes_present) + place, mode="clip")

    @cached_property
    def _heaviest_first(self) -> Ints:
        node, label, mass = self._node_classes
        return label.take(np.lexsort((-mass, node)))

    def sweep(self, items: Items) -> Sweep:
        mass = size = self._by_group(items, None)[1]
        if (masses := items.mass) is not None:
            mass = self._by_group(items, masses)[1]
        earlier, total, finish = before(mass).repeat(size), mass.repeat(size), self._finish(items)
        if masses is None:  # then the steps are the same for every ordering
            same = self._steps(np.arange(1, len(total) + 1) - earlier, total, 1)

            def counted(left: Ints, right: Ints) -> Callable[[Codes], Scores]:
                score = finish(left, right)
                return lambda classes: score(_running(same, self._by_class(classes)))

            return Sweep(items.outcome, (self.classes - 1).bit_length(), counted)

        def running(order: Codes) -> list[Ints]:
            places = self._by_class(items.outcome.take(order))
            own = masses.take(order).take(places)
            return _running(self._steps(own.cumsum(axis=1) - earlier, total, own), places)

        def weighed(left: Ints, right: Ints) -> Callable[[Codes], Scores]:
            return lambda order: finish(left, right)(running(order))

        return Sweep(np.arange(len(masses)), len(masses).bit_length(), weighed)

    def _can_count(self, weight: Weights) -> bool:
        return bool(weight[weight.argmax()] < len(self.problem.n_log_n))

    def _by_group(self, items: Items, amounts: Ints | None) -> tuple[Ints, Ints]:
        """A tally for each class in each segment, class by class."""
        keys = items.outcome * np.intp(len(items.size))
        keys += items.segment
        return tally(keys, len(items.size) * self.classes, amounts)

    def _by_class(self, classes: Codes) -> Ints:
        """For each line, the flat positions of its items in a stable order by class."""
        lines, length = classes.shape
        if self.classes == 2:
            second = classes.astype(bool).ravel()
            first = (~second).nonzero()[0].reshape(lines, -1)
            return np.concatenate([first, second.nonzero()[0].reshape(lines, -1)], axis=1)
        narrow = classes.astype(self.problem.classes.dtype, copy=False)  # sorted by radix
        places = narrow.argsort(axis=1, kind="stable")
        if lines > 1:
            places += np.arange(0, classes.size, length)[:, None]
        return places


def _running(steps: tuple[Ints, ...], places: Ints) -> list[Ints]:
    sums = []
    for step in steps:
        lines = np.empty(places.shape, np.intp)
        lines.ravel()[places] = step
        sums.append(np.add.accumulate(lines, axis=1, out=lines))
    return sums
