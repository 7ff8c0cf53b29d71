"""Finding the test for each node of a level."""

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from functree.data.column import Ints
from functree.growing.categories import many_way
from functree.growing.choice import best_of_each_node
from functree.growing.criteria import CRITERIA, Criterion, Entropy
from functree.growing.frontier import Decision, Frontier
from functree.growing.lanes import blocks_of
from functree.growing.partition import decided
from functree.growing.problem import Problem
from functree.growing.scan import Scanner
from functree.growing.subsets import subsets
from functree.growing.tests import Tests, joined
from functree.growing.thresholds import has_few_values, thresholds
from functree.workers import Workers

_BATCH = 1 << 18  # cases searched at once, which bounds the memory and keeps sort keys narrow


def decide(problem: Problem, cases: Frontier, each: Workers, drawn: Ints | None) -> Decision | None:
    """Split each node that has a test on its best one, of those on the lanes it drew if `drawn`."""
    if len(cases.rows) < 2 * _BATCH or len(cases) == 1:
        tests = _chosen(problem, cases, each, drawn)
    else:
        found = []
        for nodes, part in cases.batches(_BATCH):
            tests = _chosen(problem, part, each, None if drawn is None else drawn[:, nodes])
            found.append(tests._replace(node=tests.node + nodes.start))
        tests = joined(found)
    if not len(tests.node):
        return None
    return decided(problem, cases.only(tests.node), tests)


def _chosen(problem: Problem, cases: Frontier, each: Workers, drawn: Ints | None) -> Tests:
    algorithm = problem.algorithm
    criterion = CRITERIA[algorithm.criterion](problem, cases)
    found = candidates(criterion, cases, each, drawn, every_column=algorithm.by_ratio)
    tests = best_of_each_node(criterion, cases, found)
    if drawn is not None and len(tests.node) < len(cases):  # an unlucky draw ends no branch
        unlucky = np.setdiff1d(np.arange(len(cases)), tests.node, assume_unique=True)
        more = _chosen(problem, cases.only(unlucky), each, None)
        tests = _gainful(criterion, tests)
        tests = joined([tests, more._replace(node=unlucky.take(more.node))])
        return tests.take(tests.node.argsort())
    return _gainful(criterion, tests)


def candidates(
    criterion: Criterion, cases: Frontier, each: Workers, drawn: Ints | None, *, every_column: bool
) -> Tests:
    """The tests that may be best in their node, or with `every_column` for their column."""
    problem = criterion.problem
    searches: list[Callable[[], Tests]] = []
    if problem.numeric:
        shared, bar = None, None if every_column else np.zeros_like(criterion.slack)
        for start, stop in (0, problem.complete), (problem.complete, problem.numeric):
            for block in blocks_of(start, stop, cases, drawn):
                if has_few_values(problem, cases, block):
                    scanner = None
                else:
                    bits = problem.missing.bit_length()
                    scanner = shared = shared or Scanner(criterion, criterion.cases, bits)
                searches.append(partial(thresholds, criterion, scanner, cases, block, bar))
    for block in blocks_of(problem.numeric, len(problem.lanes), cases, drawn):
        if isinstance(criterion, Entropy) and not problem.algorithm.subsets:
            searches.append(partial(many_way, criterion, cases, block, each=every_column))
        else:
            searches.append(partial(subsets, criterion, cases, block))
    return joined(each(operator.call, searches))


def _gainful(criterion: Criterion, tests: Tests) -> Tests:
    """Without the tests that are clearly below `min_gain`. The finished tree settles the rest."""
    if not (min_gain := criterion.problem.algorithm.min_gain):
        return tests
    with np.errstate(over="ignore"):
        worth = (criterion.worth / criterion.weight).take(tests.node)
        most = (tests.score + criterion.slack.take(tests.node)) * worth
    return tests.take((most >= min_gain * (1 - 1e-6)).nonzero()[0])
