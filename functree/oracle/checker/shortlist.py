"""A short cut for large nodes: floats rule out the tests that lose by a wide margin.

Nothing is decided here. Whatever is close is left to `candidates`, in exact arithmetic.
"""

from fractions import Fraction

import numpy as np

from functree.data.column import Categorical, Floats, Mask, Numeric
from functree.oracle.checker.candidates import Shortlist
from functree.oracle.checker.problem import Problem
from functree.oracle.report import rounded

FEWEST_ROWS = 8
_WIDE = 1e-8
_TINY = 1e-12  # a smaller share of the weight is lost in the sums


def shortlist(problem: Problem, rows: list[int], slack: Fraction, keep: str | None) -> Shortlist:
    """What to try for each feature. One that cannot win gets nothing, unless it is `keep`."""
    if len(rows) < FEWEST_ROWS:
        return {}
    at = np.array(rows)
    tallies, margin = _rough_tallies(problem, rows, problem.data.row_weights[at], slack)
    total = tallies.sum(axis=1, keepdims=True)
    chosen, ceilings, bar = {}, {}, -np.inf
    for column in problem.data.columns:
        if isinstance(column, Numeric) and column.name in problem.numbers:
            keys, left, sure = _cuts(problem, problem.stored(column.values[at]), tallies)
        elif isinstance(column, Categorical) and problem.algorithm.subsets:
            codes = column.codes[at]
            present = np.flatnonzero(np.bincount(codes))
            if len(present) > problem.conventions.most_categories:
                continue
            keys, left, sure = _subsets(tallies @ np.equal.outer(codes, present))
        else:
            continue
        right = total - left
        sure &= np.minimum(left[0], right[0]) >= problem.algorithm.min_leaf + _WIDE * total[0]
        gain = _purity(problem, left) + _purity(problem, right) - _purity(problem, total)
        information = _TINY + np.abs(_x_log_x(left[1]) + _x_log_x(right[1]))
        per = information if problem.algorithm.by_ratio else 1
        close = gain >= gain[sure].max(initial=0) - margin
        chosen[column.name] = set(keys[close].tolist())
        ceilings[column.name] = ((gain + margin) / per)[close].max(initial=-np.inf)
        if sure.any():
            bar = max(bar, ((gain - margin) / per)[close].min())
    return {f: chosen[f] if ceilings[f] >= bar or f == keep else set() for f in chosen}


def _rough_tallies(
    problem: Problem, rows: list[int], weights: Floats, slack: Fraction
) -> tuple[Floats, float]:
    """A column for each row: its size, its share of the weight, and that share by class or times
    its centred target. Also a margin, in the same units, that covers rounding and the tolerance.
    """
    tally, shares = problem.tally(rows), weights / weights.sum()
    targets = [problem.targets[row] for row in rows]
    slack /= problem.weight(tally)
    if problem.labels:
        amounts = np.equal.outer(np.unique(targets), targets) * shares
    else:
        centre = tally[2] // tally[1]
        spread = max(abs(y - centre) for y in targets) or 1
        amounts = np.array([(y - centre) / spread for y in targets]) * shares
        slack = slack * problem.per_target**2 / spread**2
    sizes = weights if problem.size_at else np.ones(len(rows))
    return np.vstack([sizes, shares, amounts]), _WIDE + 2 * min(rounded(slack), 1e9)


def _cuts(problem: Problem, x: Floats, tallies: Floats) -> tuple[Floats, Floats, Mask]:
    """For each test: the value below it, the tallies on its left, and whether it must count."""
    order = x.argsort()
    x, running = x[order], tallies[:, order].cumsum(axis=1)
    known, cuts = np.count_nonzero(x == x), np.flatnonzero(x[:-1] < x[1:])
    low, left = x[cuts], running[:, cuts]
    sure = x[cuts + 1] > problem.stored(low + 2 * problem.conventions.min_gap)
    if 0 < known < len(x):
        all_known = running[:, known - 1 : known]
        left = np.hstack([left, left + (running[:, -1:] - all_known), all_known])
        low, sure = np.hstack([low, low, np.nan]), np.hstack([sure, sure, True])
    return low, left, sure


def _subsets(by_category: Floats) -> tuple[Floats, Floats, Mask]:
    """The same for each subset, numbered as in `candidates`."""
    left = by_category[:, :1]
    for i in range(1, by_category.shape[1]):
        left = np.hstack([left, left + by_category[:, i : i + 1]])
    count = left.shape[1] - 1
    return np.arange(count, dtype=float), left[:, :count], np.ones(count, bool)


def _purity(problem: Problem, tallies: Floats) -> Floats:
    """Minus the impurity, apart from terms that are the same before and after a test."""
    purity: Floats
    if problem.algorithm.criterion == "entropy":
        purity = _x_log_x(tallies[2:]).sum(axis=0) - _x_log_x(tallies[1])
    else:
        purity = (tallies[2:] ** 2).sum(axis=0) / np.maximum(tallies[1], _TINY)
    return np.asarray(purity)


def _x_log_x(x: Floats) -> Floats:
    product: Floats = x * np.log2(np.maximum(x, _TINY))
    return product
