"""N·Gini = N − Σ N_k² / N."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from functree.data.column import Codes, Floats, Ints
from functree.growing.arrays import before, totals
from functree.growing.criteria.base import Items, Scores, Sweep
from functree.growing.criteria.classes import Finish, OfClasses
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem

_SHRINK = 2.0**-21  # keeps the squares of scaled masses within an integer


class Gini(OfClasses):
    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        if self.scaled:
            self.floor = 2.0**36
            self.slack = 8.0 * cases.size + (2.0**32 if problem.exact else 256)
        else:
            # One rounded division cannot merge two different fractions of numbers this small.
            self.floor, self.certain, self.slack = 2.0**-20, 256, cases.weight * 2.0**-48

    @property
    def worth(self) -> Floats | float:
        return 1 / self.unit

    def terms(self, counts: Ints) -> Ints:
        return np.square(counts * _SHRINK).astype(np.intp) if self.scaled else counts * counts

    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        sides = left.sum(axis=0), right.sum(axis=0)
        if self._is_binary:
            total, second = sides[0] + sides[1], left[-1] + right[-1]
            return self._binary(*sides)(left[-1] * total - second * sides[0]), *sides
        squares = self.terms(left).sum(axis=0), self.terms(right).sum(axis=0)
        return self._purity(*sides)(*squares) - self._node_base.take(node), *sides

    def sweep(self, items: Items) -> Sweep:
        if not self._is_binary:
            return super().sweep(items)
        second = items.outcome.astype(np.intp) * (1 if items.mass is None else items.mass)
        whole = totals(items.segment, len(items.size), second)
        earlier, in_segment = before(whole).repeat(items.size), whole.repeat(items.size)

        def scorer(left: Ints, right: Ints) -> Callable[[Codes], Scores]:
            total, score = left + right, self._binary(left, right)
            expected = in_segment * left + earlier * total

            def scores(payload: Codes) -> Scores:
                excess = payload.astype(np.intp) if items.mass is None else second.take(payload)
                np.add.accumulate(excess, axis=1, out=excess)
                excess *= total
                return score(np.subtract(excess, expected, out=excess))

            return scores

        if items.mass is None:
            return Sweep(items.outcome, 1, scorer)
        return Sweep(np.arange(len(second)), len(second).bit_length(), scorer)

    @property
    def _is_binary(self) -> bool:
        return self.classes == 2 and not self.scaled

    def _binary(self, left: Ints, right: Ints) -> Callable[[Ints], Floats]:
        """With two classes, the drop follows from N × how far one is on the left from its share."""
        divisor = np.maximum(left * right, 1) * ((left + right) * 0.5)

        def score(excess: Ints) -> Floats:
            drop: Floats = np.square(excess, dtype=np.float64)
            drop /= divisor
            drop += self.floor
            return drop

        return score

    def _steps(self, passed: Ints, total: Ints, mass: Ints | int) -> tuple[Ints, ...]:
        ahead = total - passed
        return (
            self.terms(passed) - self.terms(passed - mass),
            self.terms(ahead) - self.terms(ahead + mass),
        )

    def _finish(self, items: Items) -> Finish:
        sums = self.sums(items)
        earlier, through = before(sums).repeat(items.size), sums.cumsum().repeat(items.size)
        base = self._base(sums, items.total).repeat(items.size)

        def finish(left: Ints, right: Ints) -> Callable[[list[Ints]], Scores]:
            purity = self._purity(left, right)

            def score(running: list[Ints]) -> Scores:
                running[0] -= earlier
                running[1] += through
                scores = purity(running[0], running[1])
                return np.subtract(scores, base, out=scores)

            return score

        return finish

    @cached_property
    def _node_base(self) -> Floats:
        return self._base(self.sums(self.cases), self.cases.total)

    def _base(self, sums: Ints, total: Ints) -> Floats:
        return sums / (total * _SHRINK**2 if self.scaled else total) - self.floor

    def _purity(self, left: Ints, right: Ints) -> Callable[[Ints, Ints], Floats]:
        """From each side's Σ N_k², to the sum over the sides of Σ N_k² / N."""
        a, b = left.astype(np.float64), np.maximum(right, 1.0)
        divisor = a * b * _SHRINK**2 if self.scaled else a * b

        def purity(left_squares: Ints, right_squares: Ints) -> Floats:
            both: Floats = b * left_squares
            both += right_squares * a
            both /= divisor
            return both

        return purity
