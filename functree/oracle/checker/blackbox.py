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
from functree.oracle.checker.candidates import Bounds, Contest, Cut, Proposal, Scored
from functree.oracle.checker.growth import may_grow, may_stop, worthwhile
from functree.oracle.checker.setting import Setting, Totals
from functree.oracle.checker.summaries import is_value, majorities

_MOST_TESTS = 1000
Rows = tuple[int, ...]


class Answer(NamedTuple):
    """What was predicted for a row. `shares` is None where probabilities are not judged."""

    row: dict[str, Hashable]
    label: Hashable
    shares: object = None


class Subtree(NamedTuple):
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
        self.contests: dict[tuple[Rows, Bounds, Totals], Contest] = {}
        self.known: dict[tuple[Rows, Rows, int, Bounds], set[Subtree]] = {}
        self.tried = 0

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
        setting, self.known, self.tried = self.setting, {}, 0
        rows, slack = tuple(range(len(setting.data))), setting.slack(setting.total, setting.total)
        return any(
            left < 0 or (leaves == setting.algorithm.max_leaves and left <= taken + slack)
            for leaves, taken, left in self._ways(rows, tuple(asked), 0, Bounds(), setting.total)
        )

    def _ways(
        self, rows: Rows, asked: Rows, depth: int, bounds: Bounds, parent: Totals
    ) -> set[Subtree]:
        """The subtrees on these rows that give these answers. Without `max_leaves`, one will do."""
        if (key := (rows, asked, depth, bounds)) in self.known:
            return self.known[key]
        setting, tally = self.setting, self.setting.tally(rows)
        most, ways = setting.algorithm.max_leaves, self.known.setdefault(key, set())
        fits = self._fits(tally, asked)
        if fits and not may_grow(setting, rows, tally, depth, surely=True):
            ways.add(Subtree(1))
        if (ways and not most) or not may_grow(setting, rows, tally, depth, surely=False):
            return ways
        if (contest := self.contests.get((rows, bounds, parent))) is None:
            contest = Contest(setting, rows, setting.slack(tally, parent), bounds, {})
            self.contests[rows, bounds, parent] = contest
        # max_leaves skips a test that has more branches than there is room for.
        if fits and (may_stop(contest) or (most and any(s.test.parts[2:] for s in contest.best))):
            ways.add(Subtree(1))
        elif fits and most:
            ways.add(Subtree(1, most_left=min(s.gain for s in contest.best)))
        for scored in contest.best if depth + 1 < (most or math.inf) else ():
            if (most or not ways) and worthwhile(contest, scored):
                ways |= self._below(contest, scored, asked, depth)
        return ways

    def _below(self, contest: Contest, scored: Scored, asked: Rows, depth: int) -> set[Subtree]:
        """Those that begin with this test."""
        self.tried += 1
        if self.tried > _MOST_TESTS or contest.slack > contest.impurity:
            raise TooManyTiesError
        (test, gain, _), most = scored, self.setting.algorithm.max_leaves or math.inf

        def joined(before: Subtree, branch: Subtree) -> Subtree:
            taken = min(before.least_taken, branch.least_taken)
            left = max(before.most_left, min(gain, branch.most_left))
            return Subtree(before.leaves + branch.leaves, taken, left)

        grown = {Subtree(0, gain)}
        for branch, bounds in enumerate(contest.bounds_below(test)):
            if grown:
                rows = _taking(test, branch, self.setting.cells[test.feature], contest.rows)
                theirs = _taking(test, branch, self.cells[test.feature], asked)
                ways = self._ways(rows, theirs, depth + 1, bounds, contest.tally)
                grown = {joined(a, b) for b in ways for a in grown if a.leaves + b.leaves <= most}
        return grown

    def _fits(self, tally: Totals, asked: Rows) -> bool:
        """Whether a leaf of these rows may give these answers."""
        setting, answers = self.setting, [self.answers[i] for i in asked]
        # A leaf has one label, so two rows that reach it cannot take different sides of a tie.
        if any(answer.label != answers[0].label for answer in answers if setting.labels):
            return False
        distinct = {repr(answer[1:]): answer for answer in answers}.values()
        if not setting.labels:
            return all(is_value(setting, tally, answer.label) for answer in distinct)
        shares = [Fraction(n, tally.weight) for n in tally.sums]
        return all(
            setting.code(label) in majorities(setting, shares)
            and (given is None or are_shares(setting, given, shares))
            for _, label, given in distinct
        )


def _taking(test: Proposal, branch: int, cells: Sequence[Hashable], rows: Iterable[int]) -> Rows:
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
