"""The tests that the grower weighs at a node, with their branches and scores."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby
from typing import Generic, NamedTuple, TypeVar, final, overload

from attrs import evolve, field, frozen

from functree.data.dataset import Dataset
from functree.growing.stumps import RootSearch, Stump, root_search
from functree.growing.ties import best_exactly
from functree.kernels.growth import best_of, slack_of, tests_of
from functree.kernels.j48 import weka_ratio
from functree.kernels.records import Test
from functree.kernels.ties import UNDECIDED
from functree.measures.exact import Amount, amount, nearest_float
from functree.measures.impurity import Loss, drop_between, impurity, leaf_cost
from functree.values.algorithm import J48, Algorithm, Regression
from functree.values.split import Split
from functree.values.summary import Summary

L_co = TypeVar("L_co", bound=Hashable, covariant=True, default=Hashable)


class Merits(NamedTuple):
    gain: float
    split_information: float
    gain_ratio: float
    conditional_impurity: float
    charge: float = 0.0


@final
@frozen(repr=False)
class Candidate(Generic[L_co]):
    """A test, the summary of each branch, and its scores in the algorithm's own impurity per row.

    `J48`, or an algorithm with a `charge`, has taken `charge` off the gain for the tests it tried.
    """

    split: Split
    branches: tuple[Summary[L_co], ...]
    _measure: Callable[[], Merits] = field(eq=False)  # exact arithmetic is slow, so it waits

    @property
    def feature(self) -> str:
        return self.split.feature

    @property
    def gain(self) -> float:
        return self._merits.gain

    @property
    def split_information(self) -> float:
        return self._merits.split_information

    @property
    def gain_ratio(self) -> float:
        return self._merits.gain_ratio

    @property
    def conditional_impurity(self) -> float:
        return self._merits.conditional_impurity

    @property
    def charge(self) -> float:
        return self._merits.charge

    @cached_property
    def _merits(self) -> Merits:
        return self._measure()

    def __repr__(self) -> str:
        scores = ", ".join(f"{name}={getattr(self, name)!r}" for name in Merits._fields[:4])
        return f"Candidate(split={self.split!r}, {scores})"


@overload
def candidates(data: Dataset[Hashable], algorithm: Regression) -> tuple[Candidate[float], ...]: ...
@overload
def candidates[L](data: Dataset[L], algorithm: Algorithm) -> tuple[Candidate[L], ...]: ...
def candidates(data: Dataset[Hashable], algorithm: Algorithm) -> tuple[Candidate[Hashable], ...]:
    """Every test that the algorithm considers for these rows, in the order of its tie rule.

    Tests that the grower counts as tied for the best have the same gain, so `max` picks as it does.
    """
    search = root_search(data, algorithm)
    tests, found = list[Test](), list[Candidate[Hashable]]()
    for column in range(len(data.columns)):
        alone = search.of_column(column)
        own = sorted(_tests(alone, every=True))
        tests += [test._replace(column=column) for test in own]
        found += map(partial(_candidate, search), own, alone.stumps(own))
    if not search.problem.target.exact and not isinstance(algorithm, J48):
        for first, *tied in _near_best(search, tests):
            for i in tied:
                found[i] = evolve(found[i], measure=partial(_tied, found[i], found[first]))
    return tuple(found)


@overload
def splits(data: Dataset[Hashable], algorithm: Regression) -> tuple[Candidate[float], ...]: ...
@overload
def splits[L](data: Dataset[L], algorithm: Algorithm) -> tuple[Candidate[L], ...]: ...
def splits(data: Dataset[Hashable], algorithm: Algorithm) -> tuple[Candidate[Hashable], ...]:
    """Each feature's best test, the grower's choice first. A feature that has none is left out.

    The rest go by gain or ratio. `J48` may pass over a larger ratio of less than average gain.
    """
    search, j48 = root_search(data, algorithm), isinstance(algorithm, J48)
    pure = not search.parent.squared_error and len(search.parent.counts) < 2
    found = dict[Test, Candidate[Hashable]]()
    for column in range(len(data.columns)):
        alone = search.of_column(column)
        own = _tests(alone, every=pure and not j48)
        if own and (offer := own[0] if j48 else _best(alone, own)):
            found[offer._replace(column=column)] = _candidate(search, offer, *alone.stumps([offer]))
    chosen = _best(search, list(found))

    def merit(test: Test) -> Amount | float:
        if j48 or not search.problem.target.exact:
            return found[test].gain_ratio if algorithm.by_ratio else test.score
        gained, information = _amounts(search.parent, found[test].branches, algorithm.criterion)
        return Fraction(gained, information) if algorithm.by_ratio else gained

    return tuple(found[test] for test in sorted(found, key=lambda t: (t != chosen, -merit(t))))


def _tests(alone: RootSearch, *, every: bool) -> list[Test]:
    return list(map(Test._make, tests_of(alone.problem, alone.root, 0, 1, every)))


def _best(search: RootSearch, tests: list[Test]) -> Test | None:
    place = best_of(search.problem, search.root, in_order := sorted(tests))
    if place == UNDECIDED:
        return best_exactly(search.problem, search.root, tests)
    return in_order[place] if place >= 0 else None


def _near_best(search: RootSearch, tests: Sequence[Test]) -> Iterator[list[int]]:
    """The places of the tests within rounding of the best: of each column, or of them all."""
    slack, apart = slack_of(search.problem, search.root), search.algorithm.by_ratio
    for _, run in groupby(range(len(tests)), lambda i: apart and tests[i].column):
        places = list(run)
        bar = max(tests[i].score for i in places) - slack
        yield [i for i in places if tests[i].score >= bar]


def _candidate(search: RootSearch, test: Test, stump: Stump) -> Candidate[Hashable]:
    if isinstance(search.algorithm, J48):
        return Candidate(*stump, partial(_as_weka, search.parent, test))
    loss = search.algorithm.criterion
    return Candidate(*stump, partial(_merits, search.parent, stump[1], loss, test.charge))


def _amounts(
    parent: Summary[Hashable], branches: Sequence[Summary[Hashable]], loss: Loss
) -> tuple[Amount, Amount]:
    """The gain and the split information, times the weight."""
    weights = [branch.weight for branch in branches]
    return drop_between(parent, branches, loss), impurity(weights, "entropy")


def _merits(
    parent: Summary[Hashable], branches: Sequence[Summary[Hashable]], loss: Loss, charge: float
) -> Merits:
    (gained, information), weight = _amounts(parent, branches, loss), amount(parent.weight)
    gained -= amount(min(charge * parent.weight, sys.float_info.max))
    return Merits(
        gain=nearest_float(gained, weight),
        split_information=nearest_float(information, weight),
        gain_ratio=nearest_float(gained, information) if information else 0.0,
        conditional_impurity=nearest_float(sum(leaf_cost(b, loss) for b in branches), weight),
        charge=charge,
    )


def _tied(own: Candidate[Hashable], first: Candidate[Hashable]) -> Merits:
    return own._merits._replace(gain=first.gain)


def _as_weka(parent: Summary[Hashable], test: Test) -> Merits:
    entropy = nearest_float(leaf_cost(parent, "entropy"), amount(parent.weight))
    left = entropy - test.score - test.charge
    return Merits(test.score, test.information, weka_ratio(test), left, test.charge)
