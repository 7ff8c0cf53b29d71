"""Sending cases down J48's branches. One whose value is missing goes down all of them, in parts."""

import numpy as np

from functree.data.column import Codes, Ints, Mask
from functree.growing.arrays import before, ranges
from functree.growing.frontier import Frontier, frontier
from functree.growing.problem import Problem, Weights
from functree.growing.weka.tolerance import EPSILON


def branched(
    problem: Problem, rows: Ints, node: Ints, weights: Weights | None, lane: Ints, low: Ints
) -> tuple[Ints, Ints, Weights | None]:
    """For each part of a case: which case it came from, its child, and its weight.

    Node i tests `lane[i]`, at the rank `low[i]` if that is numeric. Children are numbered on
    from node to node.
    """
    branches = branch_counts(problem, lane)
    first = before(branches)
    ranks = problem.ranks_at(lane, node, rows).astype(np.intp)
    branch: Codes | Mask = ranks
    if problem.numeric:
        branch = ranks > low.take(node)
        if problem.numeric < len(problem.lanes):
            branch = np.where((lane < problem.numeric).take(node), branch, ranks)
    child: Ints = np.add(first.take(node), branch, dtype=np.intp)
    if (
        not problem.any_missing
        or not (lost := ranks == problem.missing_code[lane].take(node)).any()
    ):
        return np.arange(len(rows)), child, weights

    known, missing = (~lost).nonzero()[0], lost.nonzero()[0]
    weight = np.ones(len(rows)) if weights is None else weights.astype(np.float64)
    child = child.take(known)
    of_child = np.bincount(child, weight.take(known), minlength=branches.sum())
    of_node = np.add.reduceat(of_child, first).repeat(branches)
    share = np.where(of_node < EPSILON, 1 / branches.repeat(branches), of_child)
    np.divide(share, of_node, out=share, where=of_node >= EPSILON)
    takers = (share > EPSILON).nonzero()[0]
    start = takers.searchsorted(first)
    parts = np.diff(start, append=len(takers)).take(node.take(missing))
    into, source = takers.take(ranges(start.take(node.take(missing)), parts)), missing.repeat(parts)
    weight = np.concatenate([weight.take(known), weight.take(source) * share.take(into)])
    return np.concatenate([known, source]), np.concatenate([child, into]), weight


def children(problem: Problem, cases: Frontier, lane: Ints, low: Ints) -> Frontier:
    source, child, weights = branched(problem, cases.rows, cases.node, cases.weights, lane, low)
    return frontier(
        cases.rows.take(source), child, weights, int(branch_counts(problem, lane).sum())
    )


def branch_counts(problem: Problem, lane: Ints) -> Ints:
    """A category has a branch whether or not it occurs in the node, and missing has none."""
    counts = problem.value_count - (problem.missing_code >= 0)
    return np.where(lane < problem.numeric, 2, counts.take(lane))
