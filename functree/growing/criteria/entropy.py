"""N·H = φ(N) − Σ φ(N_k), where φ(n) = n·log n."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from functree.data.column import Floats, Ints
from functree.growing import logs
from functree.growing.arrays import differences
from functree.growing.criteria.base import Items, Scores
from functree.growing.criteria.classes import Finish, OfClasses
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem


class Entropy(OfClasses):
    floor = 1 << 40

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        if self.scaled:
            self.slack = 32 * cases.size + 256
        else:
            self.slack, self.certain = 2 * logs.ERROR * cases.weight, logs.CERTAIN

    @property
    def worth(self) -> Floats | float:
        return 1 / self.unit if self.scaled else 2.0**-logs.BITS

    def terms(self, counts: Ints) -> Ints:
        if not self.scaled:
            return self.problem.n_log_n.take(counts)
        # Dividing inside the logarithm adds a linear term, which cancels and keeps these small.
        x = counts.astype(np.float64)
        return (x * np.log2(np.maximum(x, 1) * 2.0**-52)).astype(np.intp)

    @cached_property
    def impurity(self) -> Ints:
        """Of each node."""
        return self.terms(self.cases.total) - self.sums(self.cases)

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
        return (differences(self.information(passed, total - passed)),)

    def _finish(self, items: Items) -> Finish:
        def finish(left: Ints, right: Ints) -> Callable[[list[Ints]], Scores]:
            base = self.information(left, right) + self.floor
            return lambda running: np.subtract(base, running[0], out=running[0])

        return finish
