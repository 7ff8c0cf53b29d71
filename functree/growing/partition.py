"""Sending the cases of each node down the branches of its test, and naming that test."""

import math
from collections.abc import Hashable
from itertools import pairwise

import numpy as np
from attrs import frozen

from functree.growing.arrays import before, distinct, first_largest, ranges
from functree.growing.frontier import Frontier, frontier
from functree.growing.problem import Problem
from functree.growing.tests import LEFT, NONE_MISSING, NOTHING, Tests
from functree.values.column import Categorical, Codes, Ints, Mask, Numeric
from functree.values.split import Categories, Known, Split, Threshold


@frozen(eq=False)
class Partition:
    """Node i has `branches[i]` children and `outcomes[i]` outcomes, each in a run of its own.

    An outcome is a side of a threshold, or a category: it has a `code` and a `branch`.
    """

    children: Frontier
    branches: Ints
    outcomes: Ints = NOTHING
    code: Ints = NOTHING
    branch: Ints = NOTHING


def partition(problem: Problem, cases: Frontier, tests: Tests) -> Partition:
    """For one test per node."""
    node, count = cases.node, len(cases)
    ranks = problem.ranks.take((tests.lane * problem.ranks.shape[1]).take(node) + cases.rows)
    if problem.numeric == len(problem.lanes):
        child = node + node + _goes_right(problem, tests, node, ranks)
        return Partition(frontier(cases.rows, child, cases.weights, 2 * count), np.full(count, 2))

    nominal = tests.lane >= problem.numeric
    if problem.numeric:
        ranks = np.where(nominal.take(node), ranks, _goes_right(problem, tests, node, ranks))
    width = max(int(problem.category_count.max()), 2)
    keys, child = distinct(node * width + ranks, count * width)
    owner, code = np.divmod(keys, width)
    branches = outcomes = np.bincount(owner)
    branch = NOTHING
    if problem.algorithm.subsets:
        branch = np.where(nominal.take(owner), _sides(problem, tests, keys, width, outcomes), code)
        child, branches = (2 * owner + branch).take(child), np.full(count, 2)
    children = frontier(cases.rows, child, cases.weights, int(branches.sum()))
    return Partition(children, branches, outcomes, code, branch)


def _goes_right(problem: Problem, tests: Tests, node: Ints, ranks: Codes) -> Mask:
    right = ranks > tests.low.take(node)
    if problem.complete < problem.numeric:
        right &= (ranks != problem.missing) | (tests.detail != LEFT).take(node)
    return right


def _sides(problem: Problem, tests: Tests, keys: Ints, width: int, outcomes: Ints) -> Mask:
    """The subset with the missing value goes last, and otherwise the first category goes first."""
    nominal = (tests.lane >= problem.numeric).nonzero()[0]
    low, size = tests.low.take(nominal), (tests.high - tests.low).take(nominal)
    places = ranges(low, size)
    bit = np.minimum(places - low.repeat(size), 62)
    chosen = tests.detail.take(nominal).repeat(size) >> bit & 1
    inside = np.zeros(len(keys), bool)
    inside[keys.searchsorted(nominal.repeat(size) * width + tests.members.take(places))] = chosen
    first, last = before(outcomes), outcomes.cumsum() - 1
    has_missing = keys.take(last) % width == problem.missing_code.take(tests.lane)
    return inside != np.where(has_missing, ~inside.take(last), inside.take(first)).repeat(outcomes)


def named(problem: Problem, tests: Tests, divided: Partition) -> list[Split]:
    """The tests as values. Equal tests of categories are one object."""
    weight, starts = divided.children.weight, before(divided.branches)
    if not len(divided.outcomes):
        return _thresholds(problem, tests, weight[1::2] > weight[::2])
    heaviest = first_largest(weight, starts, divided.branches) - starts  # type: ignore[misc]
    numeric = (tests.lane < problem.numeric).nonzero()[0]
    thresholds = iter(_thresholds(problem, tests.take(numeric), heaviest.take(numeric)))
    marks = divided.code * 2 + divided.branch if len(divided.branch) else divided.code
    packed, edges = marks.tobytes(), [0, *(divided.outcomes.cumsum() * marks.itemsize).tolist()]
    known: dict[tuple[int, int, bytes], Split] = {}
    splits = []
    for lane, default, (a, b) in zip(
        tests.lane.tolist(), heaviest.tolist(), pairwise(edges), strict=True
    ):
        if lane < problem.numeric:
            splits.append(next(thresholds))
            continue
        if (split := known.get(key := (lane, default, packed[a:b]))) is None:
            split = known[key] = _categories(problem, *key)
        splits.append(split)
    return splits


def _categories(problem: Problem, lane: int, default: int, packed: bytes) -> Split:
    column, marks = problem.lanes[lane], memoryview(packed).cast("n")
    assert isinstance(column, Categorical)
    if not problem.algorithm.subsets:
        return Categories(column.name, tuple([(column.categories[m],) for m in marks]), default)
    groups: tuple[list[Hashable], list[Hashable]] = [], []
    for mark in marks:
        groups[mark & 1].append(column.categories[mark >> 1])
    return Categories(column.name, (tuple(groups[0]), tuple(groups[1])), default)


def _thresholds(problem: Problem, tests: Tests, heaviest: Codes | Mask) -> list[Split]:
    first = tests.lane * problem.ranks.shape[1]
    below = problem.ranked_rows.take(first + tests.low).tolist()
    above = problem.ranked_rows.take(first + tests.high, mode="clip").tolist()
    details = (part.tolist() for part in (tests.lane, tests.high, tests.detail, heaviest))
    splits: list[Split] = []
    for a, b, lane, high, detail, heavier in zip(below, above, *details, strict=True):
        column = problem.lanes[lane]
        assert isinstance(column, Numeric)
        if high == problem.missing:
            splits.append(Known(column.name))
        else:
            t = midpoint(problem.number(lane, a), problem.number(lane, b))
            default = int(heavier if detail == NONE_MISSING else detail != LEFT)
            splits.append(Threshold(column.name, t, default, column.dates))
    return splits


def midpoint(a: float, b: float) -> float:
    """Halfway between a < b, finite and in [a, b). Short decimals have a short decimal midpoint.

    >>> midpoint(42.3, 42.4), (42.3 + 42.4) / 2, midpoint(1.0, math.inf)
    (42.35, 42.349999999999994, 1.0)
    """
    if a == -math.inf:
        return math.nextafter(b, a)
    middle = a / 2 + b / 2
    short = float(f"{middle:.10g}")
    if a < short < b and abs(short - middle) <= math.ulp(max(-a, b)):
        return short
    return middle if a <= middle < b else a
