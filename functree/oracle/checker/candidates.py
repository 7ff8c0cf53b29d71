"""Every test that the algorithm could make at a node, and which of them are best."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from functree.oracle.checker.setting import Estimate, Setting, Totals
from functree.values.cell import sort_key


class Cut(NamedTuple):
    """A threshold from `low` up to but not at `high`. Missing values take branch `missing`."""

    low: float
    high: float
    missing: int | None


Groups = tuple[tuple[Hashable, ...], ...]
# For some features, the only cuts (by `low`) or subsets (by number) that are worth scoring.
Shortlist = dict[str, set[float]]


class Bounds(NamedTuple):
    """What monotone cuts higher up allow of the values at a node, and the features that may have
    been dropped there as `idle`.
    """

    lower: Estimate | None = None
    upper: Estimate | None = None
    idle: frozenset[str] = frozenset()


class Proposal(NamedTuple):
    """`how` is None for "known or missing". An implementation may overlook an `optional` test."""

    feature: str
    how: Cut | Groups | None
    parts: tuple[Totals, ...]
    optional: bool = False


class Scored(NamedTuple):
    """`gain` and `per` are multiplied by the node's weight, and features compete on gain/per."""

    test: Proposal
    gain: Fraction
    per: Fraction


class Contest:
    """The tests at one node.

    `leaders` has the tests that may stand for each feature, `bar` is the score that some feature is
    sure to reach, and `best` are the leaders that reach it, in functree's order for ties.
    `unsearched` are the features whose subsets were too many to compare.
    """

    def __init__(
        self,
        setting: Setting,
        rows: Sequence[int],
        slack: Fraction,
        bounds: Bounds,
        shortlist: Shortlist,
    ):
        self.setting, self.rows, self.tally = setting, rows, setting.tally(rows)
        self.impurity, self.slack, self.bounds = setting.impurity(self.tally), slack, bounds
        self.unsearched: list[str] = []
        self.leaders: dict[str, list[Scored]] = {}
        floors = []
        for feature in setting.cells:
            worth = shortlist.get(feature)
            kind = self._by_number if feature in setting.numbers else self._by_category
            tests = () if worth == set() else kind(feature, worth)
            scored = [self.score(test) for test in tests if not self.objection(test)]
            top = max((self.merit(s) for s in scored if self.required(s.test)), default=None)
            self.leaders[feature] = [s for s in scored if self.merit(s, slack) >= (top or 0)]
            # Among equal gains, any threshold may stand for the feature.
            if top is not None and feature not in bounds.idle:
                floors.append(min(s.gain / s.per for s in self.leaders[feature]))
        # Where only some features are looked at, those left out may be the best ones.
        left_out = len(setting.cells) - setting.conventions.features_tried(len(setting.cells))
        self.bar = sorted(floors, reverse=True)[left_out] if left_out < len(floors) else None
        self.best = [s for tied in self.leaders.values() for s in tied if self.reaches_bar(s)]

    def score(self, test: Proposal) -> Scored:
        gain = self.impurity
        for part in test.parts:
            gain -= self.setting.impurity(part)
        per = self.setting.weight(self.tally)
        if self.setting.algorithm.by_ratio and len(test.parts) > 1:
            tiniest = Fraction(1, 2**4000)  # in place of a split information that underflows
            per = self.setting.entropy([part.weight for part in test.parts]) or tiniest
        return Scored(test, max(gain, Fraction()), per)

    def merit(self, scored: Scored, slack: Fraction | int = 0) -> Fraction:
        """What the tests of one feature compete on."""
        gain = scored.gain + slack
        return gain / scored.per if self.setting.conventions.threshold_by == "ratio" else gain

    def reaches_bar(self, scored: Scored) -> bool:
        return self.bar is None or (scored.gain + self.slack) / scored.per >= self.bar

    def objection(self, test: Proposal, *, doubtful: bool = False) -> str | None:
        """The option that rules a test out or, if `doubtful`, that might once it is rounded."""
        setting = self.setting
        least = setting.min_leaf.high if doubtful else setting.min_leaf.low
        if least and min(map(setting.size, test.parts)) < least:
            return "min_leaf"
        if setting.algorithm.criterion == "poisson" and not all(p.sums[0] for p in test.parts):
            return "poisson"
        if setting.signs:
            values, (lower, upper, _) = list(map(setting.value, test.parts)), self.bounds
            rising = [(a, b) for v in values for a, b in ((lower, v), (v, upper)) if a and b]
            if sign := self.sign(test):
                rising += pairwise(values[::sign])
            if any(a.high > b.low if doubtful else a.low > b.high for a, b in rising):
                return "monotone"
        return None

    def required(self, test: Proposal) -> bool:
        return not test.optional and not self.objection(test, doubtful=True)

    def sign(self, test: Proposal) -> int:
        return self.setting.signs.get(test.feature, 0) if isinstance(test.how, Cut) else 0

    def bounds_below(self, test: Proposal) -> list[Bounds]:
        """For each branch. A monotone cut puts the midpoint of its two values between them."""
        bounds = self.bounds
        if self.setting.conventions.drops_idle_features:
            idle = (
                f for f, tied in self.leaders.items() if all(s.gain <= self.slack for s in tied)
            )
            bounds = bounds._replace(idle=bounds.idle.union(idle))
        if not (sign := self.sign(test)):
            return [bounds] * len(test.parts)
        middle = Estimate.midpoint(*map(self.setting.value, test.parts))
        return [bounds._replace(upper=middle), bounds._replace(lower=middle)][::sign]

    def _by_number(self, feature: str, worth: set[float] | None) -> Iterator[Proposal]:
        setting, x = self.setting, self.setting.numbers[feature]
        known = sorted((row for row in self.rows if x[row] == x[row]), key=x.__getitem__)
        missing = setting.tally([row for row in self.rows if x[row] != x[row]])
        below, done, gap = setting.tally([]), 0, setting.conventions.min_gap
        for count, (low, high) in enumerate(pairwise(map(x.__getitem__, known)), 1):
            if low < high and (worth is None or low in worth):
                below, done = below.plus(setting.tally(known[done:count])), count
                narrow = bool(gap and high <= setting.stored(low + setting.stored(gap)))
                sides = [(1, below), (0, below.plus(missing))] if missing.rows else [(None, below)]
                for side, left in sides:
                    yield Proposal(feature, Cut(low, high, side), self._halves(left), narrow)
        if known and missing.rows:
            yield Proposal(feature, None, self._halves(self.tally.minus(missing)))

    def _by_category(self, feature: str, worth: set[float] | None) -> Iterator[Proposal]:
        setting, rows_with = self.setting, defaultdict(list)
        for row in self.rows:
            rows_with[setting.cells[feature][row]].append(row)
        tallies = {c: setting.tally(rows_with[c]) for c in sorted(rows_with, key=sort_key)}
        first, *others = tallies

        def subset(chosen: Sequence[Hashable]) -> Proposal:
            inside = set(chosen)
            groups = tuple(chosen), tuple(c for c in tallies if c not in inside)
            left = reduce(Totals.plus, map(tallies.__getitem__, chosen))
            return Proposal(feature, groups, self._halves(left))

        present = [k for k, n in enumerate(self.tally.sums) if n] if setting.labels else [0]
        if not others:
            return
        if not setting.algorithm.subsets:
            yield Proposal(feature, tuple((c,) for c in tallies), tuple(tallies.values()))
        elif len(tallies) <= max(2, setting.conventions.most_categories):
            for bits in range(2 ** len(others) - 1) if worth is None else sorted(map(int, worth)):
                yield subset([first, *(c for i, c in enumerate(others) if bits >> i & 1)])
        elif len(present) > 2:
            self.unsearched.append(feature)
        else:
            means = {c: Fraction(t.sums[present[0]], t.weight) for c, t in tallies.items()}
            order = sorted(tallies, key=means.__getitem__)
            prefixes = [self.score(subset(order[:size])) for size in range(1, len(order))]
            top = max(s.gain for s in prefixes) - self.slack
            winners = [s.test for s in prefixes if s.gain >= top]
            # A prefix in order of the mean is the best subset, except for absolute error.
            if setting.algorithm.criterion != "absolute_error" and all(map(self.required, winners)):
                yield from winners
                return
            self.unsearched.append(feature)
            reach = max(map(abs, means.values()))
            for s, (a, b) in zip(prefixes, pairwise(order), strict=True):
                yield s.test._replace(optional=(means[b] - means[a]) * 10**9 <= reach)  # a near tie

    def _halves(self, left: Totals) -> tuple[Totals, Totals]:
        return left, self.tally.minus(left)
