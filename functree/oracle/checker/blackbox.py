"""Whether some tree that the algorithm allows gives a set of answers, when the tree is hidden.

The search tries every tied test at every node. A row that a test leaves undecided, between the two
sides of a cut or in a category that the node did not see, says nothing below that test.
"""

import math
from bisect import bisect_left
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from functree.oracle.checker.answers import are_shares
from functree.oracle.checker.candidates import Bounds, Cut, Search, Test
from functree.oracle.checker.growth import may_grow, may_stop, worthwhile
from functree.oracle.checker.setting import Setting, Tally
from functree.oracle.checker.summaries import is_value, majorities

_MOST_VISITS = 5000
Rows = tuple[int, ...]


class Answer(NamedTuple):
    """What was predicted for a row. `shares` is None where probabilities are not judged."""

    row: dict[str, Hashable]
    label: object
    shares: object = None


class Growth(NamedTuple):
    """What `max_leaves` needs to know of a subtree: its size, the least gain of a test in it, and
    the most that a leaf could still gain, which is no more than any test above that leaf did.
    """

    leaves: int
    least_taken: Fraction | float = math.inf
    most_left: Fraction | float = -math.inf


class TooManyTiesError(Exception):
    pass


class Trees:
    """All those that the algorithm may grow from the data."""

    def __init__(self, setting: Setting, answers: Sequence[Answer]):
        self.setting, self.answers = setting, answers
        self.cells: dict[str, list[Hashable]] = {}
        for name in setting.cells:
            cells: Any = [answer.row[name] for answer in answers]
            self.cells[name] = setting.stored(cells).tolist() if name in setting.numbers else cells
        self.searches: dict[tuple[Rows, Bounds, Tally], Search] = {}
        self.known: dict[tuple[Rows, Rows, int, Bounds], set[Growth]] = {}

    def conflict(self) -> list[Answer]:
        """A few answers that no one tree gives, and none if some tree gives them all."""
        rest, core = tuple(range(len(self.answers))), tuple[int, ...]()
        if self.give(rest):
            return []

        def refuted(count: int) -> bool:
            try:
                return not self.give(core + rest[:count])
            except TooManyTiesError:
                return False

        while count := bisect_left(range(len(rest)), True, key=refuted):
            core, rest = (rest[count - 1], *core), rest[: count - 1]
        return [self.answers[i] for i in core]

    def give(self, asked: Iterable[int]) -> bool:
        """Whether some tree gives the answers at these positions."""
        setting, most, self.known = self.setting, self.setting.algorithm.max_leaves, {}
        slack = setting.slack(setting.total, setting.total)
        return any(
            left < 0 or (leaves == most and left <= taken + slack)
            for leaves, taken, left in self._ways(
                tuple(range(len(setting.data))), tuple(asked), 0, Bounds(), setting.total
            )
        )

    def _ways(
        self, rows: Rows, asked: Rows, depth: int, bounds: Bounds, parent: Tally
    ) -> set[Growth]:
        """The subtrees on these rows that give these answers. Without `max_leaves`, one will do."""
        if (key := (rows, asked, depth, bounds)) in self.known:
            return self.known[key]
        if len(self.known) > _MOST_VISITS:
            raise TooManyTiesError
        setting, most, tally = (
            self.setting,
            self.setting.algorithm.max_leaves,
            self.setting.tally(rows),
        )
        ways = self.known[key] = set()
        fits = all(self._fits(tally, self.answers[i]) for i in asked)
        if fits and not may_grow(setting, rows, tally, depth, surely=True):
            ways.add(Growth(1))
        if (ways and not most) or not may_grow(setting, rows, tally, depth, surely=False):
            return ways
        if (search := self.searches.get((rows, bounds, parent))) is None:
            search = Search(setting, rows, setting.slack(tally, parent), bounds, {})
            self.searches[rows, bounds, parent] = search
        if fits and (
            may_stop(search) or (most and any(len(s.test.parts) > 2 for s in search.best))
        ):
            ways.add(Growth(1))  # max_leaves skips a test with more branches than it has room for
        elif fits and most:
            ways.add(Growth(1, most_left=min(s.gain for s in search.best)))
        for test, gain, _ in filter(lambda s: worthwhile(search, s), search.best):
            if ways and not most:
                break
            grown = {Growth(0, gain)}
            for branch, below in enumerate(search.bounds_below(test)):
                part = _taking(test, branch, setting.cells[test.feature], rows)
                theirs = _taking(test, branch, self.cells[test.feature], asked)
                grown = {
                    Growth(a.leaves + b.leaves, min(a[1], b[1]), max(a[2], min(gain, b[2])))
                    for a in grown
                    for b in self._ways(part, theirs, depth + 1, below, tally)
                    if a.leaves + b.leaves <= (most or math.inf)
                }
            ways |= grown
        return ways

    def _fits(self, tally: Tally, answer: Answer) -> bool:
        """Whether a leaf of these rows may give this answer."""
        if not self.setting.labels:
            return is_value(self.setting, tally, answer.label)
        shares = [Fraction(n, tally.weight) for n in tally.sums]
        return self.setting.code(answer.label) in majorities(self.setting, shares) and (
            answer.shares is None or are_shares(self.setting, answer.shares, shares)
        )


def _taking(test: Test, branch: int, cells: Sequence[Hashable], rows: Rows) -> Rows:
    """The rows that surely take a branch."""

    def takes(cell: Any) -> bool:
        if test.how is None:
            return branch == math.isnan(cell)
        if not isinstance(test.how, Cut):
            return cell in test.how[branch]
        if math.isnan(cell):
            return branch == test.how.missing
        return bool(cell >= test.how.high if branch else cell <= test.how.low)

    return tuple(row for row in rows if takes(cells[row]))
