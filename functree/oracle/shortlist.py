"""A short cut for large nodes: floats rule out the thresholds that lose by a wide margin.

Nothing is decided here. Whatever is close is left to `candidates`, in exact arithmetic.
"""

from fractions import Fraction

import numpy as np

from functree.oracle.problem import Problem
from functree.oracle.report import rounded
from functree.values.column import Floats, Numeric

FEWEST_ROWS = 8
_WIDE = 1e-8
_TINY = 1e-300


def shortlist(
    problem: Problem, rows: list[int], slack: Fraction, keep: str | None
) -> dict[str, set[float]] | None:
    """The numeric features that could win, and `keep`, with the values to try a threshold after."""
    if len(rows) < FEWEST_ROWS or not problem.numbers:
        return None
    at = np.array(rows)
    weights = problem.data.row_weights[at]
    if weights.max() > 1e4 * float(weights.min()):  # light rows would drown in the sums
        return None
    tallies, margin = _rough_tallies(problem, rows, weights, slack)
    lows, ceilings, bar = {}, {}, -np.inf
    for column in problem.data.columns:
        if isinstance(column, Numeric) and column.name in problem.numbers:
            x = problem.stored(column.values[at])
            low, gain, per, sure = _cuts(problem, x, tallies)
            close = gain >= gain[sure].max(initial=0) - margin
            lows[column.name] = set(low[close].tolist())
            ceilings[column.name] = ((gain + margin) / per)[close].max(initial=-np.inf)
            if sure.any():
                bar = max(bar, ((gain - margin) / per)[close].min())
    return {name: lows[name] for name in lows if ceilings[name] >= bar or name == keep}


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


def _cuts(
    problem: Problem, x: Floats, tallies: Floats
) -> tuple[Floats, Floats, Floats, np.typing.NDArray[np.bool_]]:
    """For each test: the value below it, its gain, what divides that, and whether it must count."""
    order = x.argsort()
    x, running = x[order], tallies[:, order].cumsum(axis=1)
    total, known = running[:, -1:], np.count_nonzero(x == x)
    cuts = np.flatnonzero(x[:-1] < x[1:])
    low, left = x[cuts], running[:, cuts]
    gap = 2 * problem.conventions.min_gap
    sure = x[cuts + 1] > problem.stored(low + gap)
    if 0 < known < len(x):
        all_known = running[:, known - 1 : known]
        left = np.hstack([left, left + (total - all_known), all_known])
        low, sure = np.hstack([low, low, np.nan]), np.hstack([sure, sure, True])
    right = total - left
    sure &= np.minimum(left[0], right[0]) >= problem.algorithm.min_leaf + _WIDE * total[0]
    gain = _purity(problem, left) + _purity(problem, right) - _purity(problem, total)
    ratio = problem.algorithm.by_ratio
    return low, gain, -_x_log_x(left[1]) - _x_log_x(right[1]) if ratio else np.ones(len(low)), sure


def _purity(problem: Problem, tallies: Floats) -> Floats:
    """Minus the impurity, apart from terms that are the same before and after a test."""
    purity: Floats
    if problem.algorithm.criterion == "entropy":
        purity = _x_log_x(tallies[2:]).sum(axis=0) - _x_log_x(tallies[1])
    else:
        purity = (tallies[2:] ** 2).sum(axis=0) / tallies[1]
    return purity


def _x_log_x(x: Floats) -> Floats:
    product: Floats = x * np.log2(np.maximum(x, _TINY))
    return product
