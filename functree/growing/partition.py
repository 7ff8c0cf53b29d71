"""Sending the cases of each node down the branches of its test."""

import numpy as np

from functree.data.column import Codes, Ints, Mask
from functree.growing.arrays import before, distinct, first_largest, ranges
from functree.growing.frontier import Decision, Frontier, frontier
from functree.growing.naming import category_splits, threshold_splits
from functree.growing.problem import Problem
from functree.growing.tests import LEFT, Tests


def decided(problem: Problem, cases: Frontier, tests: Tests) -> Decision:
    """For one test per node of `cases`."""
    node, count = cases.node, len(cases.size)
    ranks = problem.ranks_at(tests.lane, node, cases.rows)
    if problem.numeric == len(problem.lanes):
        child = node + node
        child += _goes_right(problem, tests, node, ranks)
        children = frontier(cases.rows, child, cases.weights, 2 * count)
        heavier = children.weight[1::2] > children.weight[::2]
        splits = threshold_splits(problem, tests, _edges(cases, tests, ranks), heavier)
        return Decision(tests.node, splits, [2] * count, children)

    # An outcome is a category, or a side of a threshold, that occurs in a node.
    nominal, outcome = tests.lane >= problem.numeric, ranks
    if problem.numeric:
        outcome = np.where(nominal.take(node), ranks, _goes_right(problem, tests, node, ranks))
    width = max(problem.most_categories, 2)
    keys, child = distinct(node * width + outcome, count * width)
    owner, code = np.divmod(keys, width)
    branches, child_of = np.bincount(owner), np.arange(len(keys))
    if problem.algorithm.subsets:
        side = np.where(nominal.take(owner), _sides(problem, tests, keys, width, branches), code)
        branches, child_of = np.full(count, 2), 2 * owner + side
        child = child_of.take(child)
    children = frontier(cases.rows, child, cases.weights, int(branches.sum()))
    starts = before(branches)
    heaviest = first_largest(children.weight, starts, branches) - starts
    named = nominal.take(owner).nonzero()[0]
    splits = category_splits(
        problem, tests.lane, owner[named], code[named], child_of[named], heaviest[nominal]
    )
    if len(numeric := (~nominal).nonzero()[0]):
        edges = _edges(cases, tests, ranks).take(numeric, axis=1)
        thresholds = threshold_splits(problem, tests.take(numeric), edges, heaviest.take(numeric))
        kinds = iter(thresholds), iter(splits)
        splits = [next(kinds[is_nominal]) for is_nominal in nominal.tolist()]
    return Decision(tests.node, splits, branches.tolist(), children)


def _goes_right(problem: Problem, tests: Tests, node: Ints, ranks: Codes) -> Mask:
    right = ranks > tests.low.take(node)
    if problem.complete < problem.numeric:
        right &= (ranks != problem.missing) | (tests.detail != LEFT).take(node)
    return right


def _edges(cases: Frontier, tests: Tests, ranks: Codes) -> Ints:
    """For each threshold, a row just below it and a row just above it."""
    edges = np.zeros((2, len(cases.size)), np.intp)
    for edge, rank in zip(edges, (tests.low, tests.high), strict=True):
        at = (ranks == rank.take(cases.node)).nonzero()[0]
        edge[cases.node.take(at)] = cases.rows.take(at)
    return edges


def _sides(problem: Problem, tests: Tests, keys: Ints, width: int, outcomes: Ints) -> Mask:
    """The subset with the missing value goes last, and otherwise the first category goes first."""
    nominal = (tests.lane >= problem.numeric).nonzero()[0]
    low, size = tests.low.take(nominal), (tests.high - tests.low).take(nominal)
    places = ranges(low, size)
    bit = np.minimum(places - low.repeat(size), 62)
    chosen = ~tests.detail.take(nominal).repeat(size) >> bit & 1
    inside = np.zeros(len(keys), bool)
    inside[keys.searchsorted(nominal.repeat(size) * width + tests.members.take(places))] = chosen
    first, last = before(outcomes), outcomes.cumsum() - 1
    has_missing = keys.take(last) % width == problem.missing_code.take(tests.lane)
    goes_first = np.where(has_missing, ~inside.take(last), inside.take(first))
    return np.not_equal(inside, goes_first.repeat(outcomes), out=inside)
