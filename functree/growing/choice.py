"""Choosing among the candidates: by their rounded scores where those decide, or else exactly."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction

import numpy as np

from functree.data.column import Ints
from functree.growing.arrays import before, run_starts, tally, totals
from functree.growing.criteria import Criterion, Scores
from functree.growing.frontier import Frontier
from functree.growing.partition import decided
from functree.growing.problem import Problem
from functree.growing.records import runs
from functree.growing.summaries import as_leaves
from functree.growing.tests import LEFT, Tests
from functree.measures.exact import Amount
from functree.measures.impurity import drop, impurity
from functree.values.tree import Node

_CASES_AT_ONCE = 1 << 18
_CROWD = 8  # this many tied tests on one column suggest that none of them gains anything


def best_of_each_column(criterion: Criterion, cases: Frontier, tests: Tests) -> Tests:
    lanes = len(criterion.problem.lanes)
    return _by_gain(criterion, cases, tests, tests.node * lanes + tests.lane, len(cases) * lanes)


def best_of_each_node(criterion: Criterion, cases: Frontier, tests: Tests) -> Tests:
    """One test for each node that has any, in the order of the nodes."""
    if not criterion.problem.algorithm.by_ratio:
        return _by_gain(criterion, cases, tests, tests.node, len(cases))
    if criterion.problem.numeric:
        tests = best_of_each_column(criterion, cases, tests)
    information = np.maximum(tests.information, 1)
    ratio = (tests.score - criterion.floor) / information
    error = criterion.slack.take(tests.node) / information
    near = _near(tests.node, len(cases), ratio - error, ratio + error)
    return _first_best(criterion, cases, tests, near, tests.node, ratio, exact_ratio)


def exact_gain(problem: Problem, stump: Node[Hashable]) -> Amount:
    return drop(stump, problem.algorithm.criterion)


def exact_information(stump: Node[Hashable]) -> Amount:
    return impurity([child.weight for child in stump.children], "entropy")


def exact_ratio(problem: Problem, stump: Node[Hashable]) -> Amount:
    return Fraction(exact_gain(problem, stump), exact_information(stump) or 1)


def stumps(problem: Problem, cases: Frontier, tests: Tests) -> Iterator[Node[Hashable]]:
    """Each test as a node with leaves below it."""
    batch = cases.size.take(tests.node).cumsum() // _CASES_AT_ONCE
    for chosen in np.split(np.arange(len(batch)), run_starts(batch).nonzero()[0])[1:]:
        some = tests.take(chosen)
        copies = cases.copies(some.node)
        decision = decided(problem, copies, some)
        below = runs(tuple(as_leaves(problem, decision.children)[0]), decision.branches)
        summaries = (parent.summary for parent in as_leaves(problem, copies)[0])
        yield from map(Node, decision.splits, below, summaries)


def _by_gain(
    criterion: Criterion, cases: Frontier, tests: Tests, group: Ints, groups: int
) -> Tests:
    near = _near(group, groups, tests.score, tests.score + criterion.slack.take(tests.node))
    return _first_best(criterion, cases, tests, near, group, tests.score, exact_gain)


def _near(group: Ints, groups: int, lowest: Scores, highest: Scores) -> Ints:
    """The candidates that none in their group surely beats."""
    assured = np.zeros(groups, lowest.dtype)
    np.maximum.at(assured, group, lowest)
    return (highest >= assured.take(group)).nonzero()[0]


def _first_best(
    criterion: Criterion,
    cases: Frontier,
    tests: Tests,
    near: Ints,
    group: Ints,
    score: Scores,
    exactly: Callable[[Problem, Node[Hashable]], Amount],
) -> Tests:
    problem = criterion.problem
    near = near.take(_tie_order(problem, tests, near))
    leads = run_starts(group.take(near))
    winners = near[leads]
    if len(winners) == len(near) or not problem.exact:
        return tests.take(winners)
    contest = leads.cumsum() - 1
    true_tie = cases.weight.take(tests.node.take(near)) <= criterion.certain
    true_tie &= score.take(near) == score.take(winners).take(contest)
    doubtful = contest[~(leads | true_tie)]
    if len(doubtful):
        rivals = np.bincount(doubtful, minlength=len(winners)).take(contest).nonzero()[0]
        rivals = rivals.take(_uncrowded(problem, cases, tests.take(near.take(rivals))))
        entries = near.take(rivals)
        best: dict[int, Amount] = {}
        found = stumps(problem, cases, tests.take(entries))
        for i, entry, stump in zip(contest.take(rivals).tolist(), entries, found, strict=True):
            if (value := exactly(problem, stump)) > best.get(i, -1):
                best[i], winners[i] = value, entry
    return tests.take(winners)


def _tie_order(problem: Problem, tests: Tests, near: Ints) -> Ints:
    """By node, then the first column, the lowest threshold, and missing values to the right."""
    lane = tests.lane.take(near)
    key = tests.node.take(near) * len(problem.lanes) + problem.position.take(lane)
    if problem.complete < problem.numeric:  # otherwise a column's tests were found in order
        cut = (2 * tests.low.take(near) + (tests.detail.take(near) == LEFT)) * (
            lane < problem.numeric
        )
        key = key * 2 * problem.missing + cut
    return key.argsort(kind="stable")


def _uncrowded(problem: Problem, cases: Frontier, tests: Tests) -> Ints:
    """The positions of the tests, less all but the first on a column that tells nothing."""
    starts = run_starts(tests.node * len(problem.lanes) + tests.lane).nonzero()[0]
    sizes = np.diff(starts, append=len(tests.node))
    kept = np.ones(len(tests.node), bool)
    if len(crowded := (sizes > _CROWD).nonzero()[0]):
        grouped, first = cases.node.argsort(), before(cases.size)
        for start, size in zip(starts[crowded].tolist(), sizes[crowded].tolist(), strict=True):
            node = tests.node[start]
            own = grouped[first[node] : first[node] + cases.size[node]]
            if _independent(problem, cases, own, tests.lane[start]):
                kept[start + 1 : start + size] = False
    return kept.nonzero()[0]


def _independent(problem: Problem, cases: Frontier, own: Ints, lane: int) -> bool:
    """Whether every value of the column has the class shares of the whole node."""
    rows, classes = cases.rows.take(own), len(problem.schema.labels)
    value = np.unique(problem.ranks[lane].take(rows), return_inverse=True)[1]
    weights = None if cases.weights is None else cases.weights.take(own).astype(np.intp)
    cells, count = tally(value * classes + problem.classes.take(rows), len(own) * classes, weights)
    value, label = np.divmod(cells, classes)
    if (total := int(count.sum())) >= 1 << 31:
        count = count.astype(object)
    expected = totals(value, len(own), count).take(value) * totals(label, classes, count).take(
        label
    )
    return bool((count * total == expected).all())
