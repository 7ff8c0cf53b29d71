"""A short cut for large nodes: floats rule out the tests that lose by a wide margin.

Nothing is decided here. Whatever is close is left to `candidates`, in exact arithmetic.
"""

from fractions import Fraction
from heapq import heappop, heappush

import numpy as np

from functree.data.column import Categorical
from functree.kernels.types import Floats, Ints, Mask
from functree.oracle.checker.candidates import Shortlist
from functree.oracle.checker.setting import Setting
from functree.oracle.report import rounded

FEWEST_ROWS = 8
_WIDE = 1e-8
_TINY = 1e-12  # a smaller share of the weight is lost in the sums


def shortlist(setting: Setting, rows: list[int], slack: Fraction, keep: str | None) -> Shortlist:
    """What to try for each feature. One that cannot win gets nothing, unless it is `keep`."""
    conventions, criterion = setting.conventions, setting.algorithm.criterion
    if len(rows) < FEWEST_ROWS or setting.signs or conventions.threshold_by == "ratio":
        return {}
    tallies, margin = _rough_tallies(setting, rows, slack)
    total = tallies.sum(axis=1, keepdims=True)
    chosen, ceilings, bar = {}, {}, -np.inf
    for column in setting.data.columns:
        if (numbers := setting.numbers.get(column.name)) is not None:
            keys, left, sure, gain = _cuts(setting, np.array([numbers[r] for r in rows]), tallies)
        elif isinstance(column, Categorical) and setting.algorithm.subsets:
            codes = column.codes[rows]
            present = np.flatnonzero(np.bincount(codes))
            if len(present) > conventions.most_categories or criterion == "absolute_error":
                continue
            keys, left, sure = _subsets(tallies @ np.equal.outer(codes, present))
            gain = _gain(criterion, left, total)
        else:
            continue
        lighter = np.minimum(left, total - left)
        sure &= lighter[0] >= rounded(setting.min_leaf.high) + _WIDE * total[0]
        sure &= (lighter[2] > _WIDE) | (criterion != "poisson")
        information = _TINY + np.abs(_x_log(left[1], left[1]) + _x_log(1 - left[1], 1 - left[1]))
        per = information if setting.algorithm.by_ratio else 1
        close = gain >= gain[sure].max(initial=0) - margin
        chosen[column.name] = set(keys[close].tolist())
        ceilings[column.name] = ((gain + margin) / per)[close].max(initial=-np.inf)
        if sure.any() and conventions.max_features is None and not conventions.drops_idle_features:
            bar = max(bar, ((gain - margin) / per)[close].min())
    return {f: chosen[f] if ceilings[f] >= bar or f == keep else set() for f in chosen}


def _rough_tallies(setting: Setting, rows: list[int], slack: Fraction) -> tuple[Floats, float]:
    """A column for each row: its size, its share of the weight, and that share by class or times
    its scaled target. Also a margin, in the same units, that covers rounding and the tolerance.
    """
    criterion = setting.algorithm.criterion
    tally, weights = setting.tally(rows), setting.weights[rows]
    targets, shares = [setting.targets[row] for row in rows], weights / weights.sum()
    slack /= setting.weight(tally)
    if setting.labels:
        amounts = np.equal.outer(np.unique(targets), targets) * shares
    else:
        centre = 0 if criterion == "poisson" else tally.sums[0] // tally.weight
        scale = max(abs(y - centre) for y in targets) or 1
        amounts = np.array([(y - centre) / scale for y in targets]) * shares
        slack *= Fraction(setting.per_target, scale) ** (2 if criterion == "squared_error" else 1)
    by_rows = setting.conventions.sizes == "rows"
    sizes = [setting.counts[row] for row in rows] if by_rows else weights
    return np.vstack([sizes, shares, amounts]), _WIDE + 2 * min(rounded(slack), 1e9)


def _cuts(setting: Setting, x: Floats, tallies: Floats) -> tuple[Floats, Floats, Mask, Floats]:
    """For each test: the value below it, the tallies on its left, whether it must count, and its
    gain. The rows are put in order with the missing ones last, and if there are any, again first.
    """
    order, gaps = x.argsort(), np.count_nonzero(x != x)
    scans = []
    for at in (order, np.roll(order, gaps))[: 2 if gaps else 1]:
        low, high = x[at[:-1]], x[at[1:]]
        cuts = np.flatnonzero((low < high) | ((low == low) & (high != high)))
        left = tallies[:, at].cumsum(axis=1)[:, cuts]
        sure = ~(high <= setting.stored(low + 2 * setting.conventions.min_gap))
        if setting.algorithm.criterion == "absolute_error":
            before, after = _absolute_errors(tallies, at), _absolute_errors(tallies, at[::-1])
            gain = before[-1] - before[cuts] - after[::-1][cuts + 1]
        else:
            gain = _gain(setting.algorithm.criterion, left, tallies.sum(axis=1, keepdims=True))
        scans.append((low[cuts], left, sure[cuts], gain))
    keys, lefts, sures, gains = map(np.hstack, zip(*scans, strict=True))
    return keys, lefts, sures, gains


def _subsets(by_category: Floats) -> tuple[Floats, Floats, Mask]:
    """Each subset's number, as in `candidates`, its tallies, and whether it must count."""
    left = by_category[:, :1]
    for i in range(1, by_category.shape[1]):
        left = np.hstack([left, left + by_category[:, i : i + 1]])
    count = left.shape[1] - 1
    return np.arange(count, dtype=float), left[:, :count], np.ones(count, bool)


def _gain(criterion: str, left: Floats, total: Floats) -> Floats:
    def purity(tallies: Floats) -> Floats:
        """Minus the impurity, apart from terms that are the same before and after a test."""
        weight, amounts = np.maximum(tallies[1], _TINY), tallies[2:]
        logs = criterion in ("entropy", "poisson")
        terms = _x_log(amounts, amounts / weight) if logs else amounts**2 / weight
        return np.asarray(terms.sum(axis=0))

    return purity(left) + purity(total - left) - purity(total)


def _absolute_errors(tallies: Floats, order: Ints) -> Floats:
    """Around the median, for the first row, the first two, and so on.

    The error is the sum of the upper half of the targets less that of the lower half. Each row adds
    its weight to a heap of either half, which passes as much from its inner end on to the other.
    """
    lower: list[list[float]] = []  # of [target, weight], with these targets negated
    upper: list[list[float]] = []
    errors, error = [], 0.0
    for weight, amount in tallies[1:, order].T.tolist():
        for giver, taker, sign in (lower, upper, -1), (upper, lower, 1):
            heappush(giver, [sign * amount / (weight or 1), owed := weight])
            while owed > weight * _TINY and giver:
                target, held = heappop(giver)
                moved = min(owed, held)
                heappush(taker, [-target, moved])
                if held > moved:
                    heappush(giver, [target, held - moved])
                error, owed = error - moved * target, owed - moved
        errors.append(error)
    return np.array(errors)


def _x_log(x: Floats, y: Floats) -> Floats:
    return np.asarray(x * np.log2(np.maximum(y, _TINY)))
