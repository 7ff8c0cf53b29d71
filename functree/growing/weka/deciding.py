"""C4.5's choice among the columns' offers."""

from functools import cached_property

import numpy as np

from functree.data.column import Categorical, Floats, Ints, Mask, Numeric
from functree.growing.frontier import Decision, Frontier
from functree.growing.problem import Problem
from functree.growing.weka.branching import branch_counts, children
from functree.growing.weka.offers import Offers, WekaEntropy, offers
from functree.growing.weka.tolerance import EPSILON, scanned, scanned_runs
from functree.values.split import Categories, Split, Threshold
from functree.workers import Workers

_MANY_VALUES = 0.3  # of the rows
_NEARLY_AVERAGE = 1e-3


class Weka:
    """Decides the levels of one tree, for which some rules look at the whole training set."""

    def __init__(self, problem: Problem, rows: Ints) -> None:
        self.problem, self._rows = problem, rows
        self._observed: dict[int, tuple[Floats, Ints]] = {}

    def decide(self, cases: Frontier, each: Workers, drawn: Ints | None) -> Decision | None:
        problem = self.problem
        criterion = WekaEntropy(problem, cases)
        found = offers(criterion, cases, each)
        impure = criterion.misclassified / criterion.per_weight >= EPSILON
        allowed = found.admissible & impure[:, None]
        if drawn is not None:
            in_draw = np.zeros_like(allowed)
            in_draw[np.arange(len(cases)), drawn] = True
            allowed &= in_draw | ~(allowed & in_draw).any(axis=1, keepdims=True)
        lane = self.choices(found, allowed)
        if not len(node := (lane >= 0).nonzero()[0]):
            return None
        lane = lane.take(node)
        low, high = found.low[node, lane], found.high[node, lane]
        splits = list(map(self.split, lane.tolist(), low.tolist(), high.tolist()))
        below = children(problem, cases.only(node), lane, low)
        return Decision(node, splits, branch_counts(problem, lane).tolist(), below)

    def choices(self, found: Offers, allowed: Mask) -> Ints:
        """The lane of best ratio among those of at least average gain, or -1, for each node."""
        counted = allowed & self._few_valued
        average = (found.gain * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1)
        good = allowed & (found.gain >= average[:, None] - _NEARLY_AVERAGE)
        by_column = self.problem.position.argsort()
        ratios = (found.ratio * (good & counted.any(axis=1, keepdims=True))).take(by_column, axis=1)
        if not ratios.size:
            return np.full(len(ratios), -1)
        places = scanned_runs(ratios.ravel(), np.full(len(ratios), len(by_column)))
        return np.where(places < 0, -1, by_column.take(places % len(by_column)))

    def split(self, lane: int, low: int, high: int) -> Split:
        problem, column = self.problem, self.problem.lanes[lane]
        if isinstance(column, Categorical):
            return self._nominal[lane]
        a, b = (float(problem.by_rank[lane][rank]) for rank in (low, high))
        middle = a / 2 + b / 2
        threshold = self._observed_up_to(lane, middle if middle < b else a)
        if threshold == -np.inf:
            threshold = float(np.finfo(float).min)
        return Threshold(column.name, threshold, None, column.dates, "weka")

    @cached_property
    def _few_valued(self) -> Mask:
        problem = self.problem
        lanes = np.arange(len(problem.lanes))
        most = _MANY_VALUES * (len(self._rows) + problem.data.unlabelled)
        few = (lanes < problem.numeric) | (most - branch_counts(problem, lanes) > EPSILON)
        return few if few.any() else ~few

    @cached_property
    def _nominal(self) -> dict[int, Split]:
        return {
            lane: Categories(c.name, tuple((v,) for v in c.categories if v is not None), None)
            for lane, c in enumerate(self.problem.lanes)
            if isinstance(c, Categorical)
        }

    def _observed_up_to(self, lane: int, middle: float) -> float:
        """The largest value of the training set not above the middle, to within the tolerance."""
        if lane not in self._observed:
            self._observed[lane] = np.unique(self._in_file_order(lane), return_index=True)
        values, first_seen = self._observed[lane]
        stop = int(values.searchsorted(middle, "right"))
        while stop < len(values) and float(values[stop]) - middle < EPSILON:
            stop += 1
        start = stop - 1
        while start and float(values[start]) - float(values[start - 1]) <= EPSILON:
            start -= 1
        if start + 1 == stop:
            return float(values[start])
        close = values[start:stop].take(first_seen[start:stop].argsort())
        return float(close[scanned(close, -np.inf)])

    def _in_file_order(self, lane: int) -> Floats:
        data = self.problem.data
        values: Floats = np.asarray(self.problem.cells[lane]).take(self._rows)
        if not data.unlabelled:
            return values
        left_out = data.unlabelled_columns[self.problem.position[lane]]
        assert isinstance(left_out, Numeric)
        return np.insert(values, self._rows.searchsorted(data.unlabelled_places), left_out.values)
