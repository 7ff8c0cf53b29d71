"""The score is the share of a node's squared error that a test explains."""

from collections.abc import Callable

import numpy as np

from functree.data.column import Codes, Floats, Ints
from functree.growing.arrays import before, totals
from functree.growing.criteria.base import Criterion, Items, Scores, Sweep
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem
from functree.growing.spread import Spread


class SquaredError(Criterion):
    floor = 2.0**-40

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        self._spread = spread = Spread(problem, cases)
        self.cases = Items(cases.node, cases.size, self.mass, spread.moments(spread.deviation))
        self.slack = np.full(len(cases), 2.0**-44)
        self._scale = np.square(self.cases.total / spread.one) / np.maximum(spread.variance, 1e-60)

    @property
    def worth(self) -> Floats:
        return self._spread.squared_error

    def sweep(self, items: Items) -> Sweep:
        moments = items.outcome.astype(np.intp, copy=False)
        sums = totals(items.segment, len(items.size), moments)
        earlier, mean = before(sums).repeat(items.size), (sums / items.total).repeat(items.size)
        scale = items.along(self._scale)

        def scorer(left: Ints, right: Ints) -> Callable[[Codes], Scores]:
            expected, factor = earlier + (mean * left).astype(np.intp), _factor(scale, left, right)

            def scores(order: Codes) -> Scores:
                running = moments.take(order, mode="wrap")  # skips the check of bounds
                np.add.accumulate(running, axis=1, out=running)
                return self._explained(np.subtract(running, expected, out=running), factor)

            return scores

        return Sweep(np.arange(len(moments)), len(moments).bit_length(), scorer)

    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        """Here the first axis holds the mass and the moment."""
        excess = left[1] - (left[1] + right[1]) / (left[0] + right[0]) * left[0]
        factor = _factor(self._scale.take(node), left[0], right[0])
        return self._explained(excess, factor), left[0], right[0]

    def _explained(self, excess: Scores, factor: Floats) -> Floats:
        """From how far the left side's sum is above its share."""
        explained: Floats = np.square(excess, dtype=np.float64)
        explained *= factor
        explained += self.floor
        return explained


def _factor(scale: Scores, left: Ints, right: Ints) -> Floats:
    return np.asarray(scale / (left * np.maximum(right, 1.0)), np.float64)
