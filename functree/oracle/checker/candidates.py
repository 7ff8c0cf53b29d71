"""Every test that the algorithm could make at a node, and which of them are best."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from functree.oracle.checker.problem import Problem, Tally, added, less
from functree.values.cell import sort_key


class Cut(NamedTuple):
    """A threshold from `low` up to but not at `high`. Missing values take branch `missing`."""

    low: float
    high: float
    missing: int | None


Groups = tuple[tuple[Hashable, ...], ...]
# For some features, the only cuts (by `low`) or subsets (by number) that are worth scoring.
Shortlist = dict[str, set[float]]


class Test(NamedTuple):
    """`how` is None for "known or missing". An implementation may overlook an `optional` test."""

    feature: str
    how: Cut | Groups | None
    parts: tuple[Tally, ...]
    optional: bool = False


class Scored(NamedTuple):
    """`gain` and `per` are multiplied by the node's weight, and features compete on gain/per."""

    test: Test
    gain: Fraction
    per: Fraction


class Search:
    """The tests at one node.

    `leaders` has each feature's tests of largest gain, `bar` is the score that some feature is sure
    to reach, and `best` are the leaders that reach it, in the order in which functree breaks ties.
    `unsearched` are the features whose subsets were too many to compare.
    """

    def __init__(
        self,
        problem: Problem,
        rows: list[int],
        slack: Fraction,
        shortlist: Shortlist,
    ):
        self.problem, self.rows, self.tally = problem, rows, problem.tally(rows)
        self.impurity, self.slack = problem.impurity(self.tally), slack
        self.unsearched: list[str] = []
        self.leaders: dict[str, list[Scored]] = {}
        floors = []
        for feature in problem.cells:
            worth = shortlist.get(feature)
            kind = self._by_number if feature in problem.numbers else self._by_category
            tests = () if worth == set() else kind(feature, worth)
            scored = [self.score(t) for t in tests if self.smallest(t) >= problem.min_leaf.maybe]
            top = max((s.gain for s in scored if self.required(s.test)), default=None)
            least = 0 if top is None else top - self.slack
            self.leaders[feature] = [s for s in scored if s.gain >= least]
            if top is not None:  # among equal gains, any threshold may stand for the feature
                floors.append(min(s.gain / s.per for s in self.leaders[feature]))
        self.bar = max(floors, default=None)
        self.best = [s for tied in self.leaders.values() for s in tied if self.reaches_bar(s)]

    def score(self, test: Test) -> Scored:
        gain = self.impurity
        for part in test.parts:
            gain -= self.problem.impurity(part)
        if self.problem.algorithm.by_ratio and len(test.parts) > 1:
            return Scored(test, max(gain, Fraction()), self._split_information(test))
        return Scored(test, max(gain, Fraction()), self.problem.weight(self.tally))

    def reaches_bar(self, scored: Scored) -> bool:
        return self.bar is None or (scored.gain + self.slack) / scored.per >= self.bar

    def smallest(self, test: Test) -> int:
        return min([part[self.problem.size_at] for part in test.parts])

    def required(self, test: Test) -> bool:
        return not test.optional and self.smallest(test) >= self.problem.min_leaf.surely

    def _split_information(self, test: Test) -> Fraction:
        tiniest = Fraction(1, 2**4000)  # in place of one that underflows
        return self.problem.entropy([part[1] for part in test.parts]) or tiniest

    def _by_number(self, feature: str, worth: set[float] | None) -> Iterator[Test]:
        problem, x = self.problem, self.problem.numbers[feature]
        known = sorted((row for row in self.rows if x[row] == x[row]), key=x.__getitem__)
        missing = problem.tally(row for row in self.rows if x[row] != x[row])
        below, done = (0,) * len(self.tally), 0
        for count, (low, high) in enumerate(pairwise(map(x.__getitem__, known)), 1):
            if low < high and (worth is None or low in worth):
                below, done = added([below, problem.tally(known[done:count])]), count
                gap = problem.conventions.min_gap
                narrow = bool(gap and high <= problem.stored(low + problem.stored(gap)))
                sides = [(1, below), (0, added([below, missing]))] if missing else [(None, below)]
                for side, left in sides:
                    yield Test(feature, Cut(low, high, side), self._halves(left), narrow)
        if known and missing:
            yield Test(feature, None, self._halves(less(self.tally, missing)))

    def _by_category(self, feature: str, worth: set[float] | None) -> Iterator[Test]:
        rows_with = defaultdict(list)
        for row in self.rows:
            rows_with[self.problem.cells[feature][row]].append(row)
        tallies = {c: self.problem.tally(rows_with[c]) for c in sorted(rows_with, key=sort_key)}
        first, *others = tallies

        def subset(chosen: Sequence[Hashable]) -> Test:
            inside = set(chosen)
            groups = tuple(chosen), tuple(c for c in tallies if c not in inside)
            return Test(feature, groups, self._halves(added(map(tallies.__getitem__, chosen))))

        if not others:
            return
        if not self.problem.algorithm.subsets:
            yield Test(feature, tuple((c,) for c in tallies), tuple(tallies.values()))
        elif len(tallies) <= max(2, self.problem.conventions.most_categories):
            for bits in range(2 ** len(others) - 1) if worth is None else sorted(map(int, worth)):
                yield subset([first, *(c for i, c in enumerate(others) if bits >> i & 1)])
        else:
            # With two classes or a measured target, a prefix in order of the mean is best.
            present = [k for k in range(2, len(self.tally)) if self.tally[k]]
            at = present[0] if self.problem.labels else 2
            order = sorted(tallies, key=lambda c: Fraction(tallies[c][at], tallies[c][1]))
            prefixes = [self.score(subset(order[:size])) for size in range(1, len(order))]
            top = max(s.gain for s in prefixes) - self.slack
            winners = [s.test for s in prefixes if s.gain >= top]
            if len(present) <= 2 and all(map(self.required, winners)):
                yield from winners
            else:
                self.unsearched.append(feature)

    def _halves(self, left: Tally) -> tuple[Tally, Tally]:
        return left, less(self.tally, left)
