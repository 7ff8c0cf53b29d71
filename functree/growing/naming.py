"""From tests on ranks and codes to the splits that a tree holds."""

import math
from collections.abc import Iterable
from itertools import repeat
from operator import attrgetter, getitem

import numpy as np

from functree.data.column import Codes, Ints, Mask
from functree.growing.arrays import run_ends, run_sizes
from functree.growing.problem import Problem
from functree.growing.records import records, runs
from functree.growing.tests import LEFT, NONE_MISSING, Tests
from functree.values.split import Categories, Known, Split, Threshold

_NAME, _DATES = attrgetter("name"), attrgetter("dates")


def threshold_splits(
    problem: Problem, tests: Tests, edges: Ints, heaviest: Codes | Mask
) -> list[Split]:
    """`edges` holds the rows on either side of each cut, and `heaviest` the heavier branch."""
    lanes = tests.lane.tolist()
    columns = list(map(problem.lanes.__getitem__, lanes))
    cells = list(map(problem.cells.__getitem__, lanes))
    points = list(map(midpoint, *(map(getitem, cells, rows) for rows in edges.tolist())))
    default = heaviest
    if any_missing := problem.complete < problem.numeric:
        default = np.where(tests.detail == NONE_MISSING, heaviest, tests.detail != LEFT)
    parts = map(_NAME, columns), points, map(int, default.tolist()), map(_DATES, columns)
    splits: list[Split] = records(Threshold, len(lanes), *parts, repeat("<="), points)
    if any_missing:
        for i in (tests.high == problem.missing).nonzero()[0].tolist():
            splits[i] = Known(columns[i].name)
    return splits


def category_splits(
    problem: Problem, lane: Ints, owner: Ints, code: Ints, child: Ints, heaviest: Ints
) -> list[Split]:
    """For each category present in a node: that node, the code, and the child it goes to."""
    places = problem.first_category.take(lane).take(owner) + code
    ends = run_ends(owner)
    if problem.algorithm.subsets:
        order = child.argsort(kind="stable")
        members = tuple(problem.categories.take(places.take(order)).tolist())
        subsets = runs(members, run_sizes(child.take(order)).tolist())
        groups: Iterable[object] = zip(subsets, subsets, strict=True)
    else:
        groups = runs(tuple(problem.singletons.take(places).tolist()), run_sizes(owner).tolist())
    columns = map(problem.lanes.__getitem__, lane.take(owner.take(ends)).tolist())
    return records(
        Categories, len(ends), map(_NAME, columns), groups, heaviest.tolist(), repeat(False)
    )


def midpoint(a: float, b: float) -> float:
    """Halfway between a < b, finite and in [a, b). Short decimals have a short decimal midpoint.

    >>> midpoint(42.3, 42.4), (42.3 + 42.4) / 2, midpoint(1.0, math.inf)
    (42.35, 42.349999999999994, 1.0)
    """
    middle = a / 2 + b / 2
    if -1e9 < middle < 1e9:
        scale = 1e9 if -10 < middle < 10 else 1e6 if -1e4 < middle < 1e4 else 1e3
        short = round(middle * scale) / scale
        if a < short < b and abs(short - middle) <= math.ulp(b if b > -a else a):
            return short
    elif a == -math.inf:
        return math.nextafter(b, a)
    return middle if a <= middle < b else a
