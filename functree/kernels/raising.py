"""C4.5's pruning on estimated errors, with subtree raising."""

import math
from typing import NamedTuple

import numpy as np

from functree.kernels.fragments import Fragment, Journal, as_fragment, write_node
from functree.kernels.keys import rank_of
from functree.kernels.partition import Division, Fork, child_on, partition_rows
from functree.kernels.records import WEKA_TOLERANCE, CaseTable, OpenNode, Problem, Tally, Work
from functree.kernels.routes import SPREAD, Children
from functree.kernels.summaries import tally_of, weigh
from functree.kernels.types import Floats, Int32s
from functree.kernels.work import work_for

__all__ = ["estimated_errors", "raised"]

MARGIN = 0.1  # errors that a simpler tree may add


class Visit(NamedTuple):
    """What a node had when pruning last came to it: a run of cases, and one of `Pruning.counts`."""

    start: int
    size: int
    tally: Tally
    first_count: int


class Pruning(NamedTuple):
    """A tree in preorder, and what pruning has made of it.

    A node now has the test and the children that the node `source` had at first, or is a leaf if
    that is -1.
    """

    column: Int32s
    threshold: Floats
    children: Children
    spreads: bool  # whether any value is missing
    source: Int32s
    latest: Int32s  # each node's place in `visits`, where the first has no cases
    visits: list[Visit]
    counts: list[tuple[int, float]]
    estimate: Floats
    confidence: float
    z: float


def raised(
    problem: Problem,
    root: OpenNode,
    column: Int32s,
    threshold: Floats,
    children: Children,
    confidence: float,
    z: float,
) -> Fragment:
    """The pruned tree. In place of its input, each node has its test's `source`."""
    nodes = len(column)
    work, source = work_for(problem, root.size), np.empty(nodes, np.int32)
    visits = [Visit(0, 0, Tally(0.0, 0.0, 0.0, impure=False), 0)]
    for node in range(nodes):
        source[node] = node if column[node] >= 0 else -1
    missing = [feature.missing for feature in problem.features if feature.missing >= 0]
    spreads, latest = len(missing) > 0, np.zeros(nodes, np.int32)
    tree = Pruning(
        column, threshold, children, spreads, source, latest, visits, [], np.zeros(nodes),
        confidence, z,
    )  # fmt: skip
    any_raised = descend(problem, tree, copied(root, 0, 0), True, work)
    if any_raised and (spreads or not problem.target.whole_weights):
        descend(problem, tree, root, False, work)  # raising changed the order of the sums
    return what_is_left(tree, root, work)


def descend(problem: Problem, tree: Pruning, root: OpenNode, prunes: bool, work: Work) -> bool:
    """Visit each node, and prune it after its children. Says whether a subtree was raised."""
    pending, any_raised = [(0, root, False)], False
    while pending:
        node, cases, children_done = pending.pop()
        if children_done and not (prunes and prune_or_raise(problem, tree, node, cases, work)):
            continue
        any_raised = any_raised or children_done
        visit(problem, tree, node, cases, work)
        if tree.source[node] >= 0:
            pending.append((node, cases, True))
            below = sent_down(problem, tree, node, cases, work)
            for branch in range(below.branches):
                child = current_child(tree, node, branch)
                if tree.source[child] >= 0:
                    pending.append((child, child_on(branch, below), False))
                else:
                    visit(problem, tree, child, child_on(branch, below), work)
    return any_raised


def current_child(tree: Pruning, node: int, branch: int) -> int:
    first = int(tree.children.start[tree.source[node]])
    return int(tree.children.node[first + branch])


def branches_of(tree: Pruning, node: int) -> int:
    return int(tree.children.start[tree.source[node] + 1] - tree.children.start[tree.source[node]])


def visit(problem: Problem, tree: Pruning, node: int, cases: OpenNode, work: Work) -> None:
    """Count the node's cases, and estimate its errors as a leaf."""
    if cases.size == 0 and tree.source[node] < 0:
        tree.latest[node], tree.estimate[node] = 0, 0.0
        return
    tally = tally_of(problem, cases, work)
    tree.latest[node] = len(tree.visits)
    tree.estimate[node] = leaf_estimate(tree, tally, first=0, stop=0, work=work)
    tree.visits.append(Visit(cases.start, cases.size, tally, len(tree.counts)))
    for k in range(tally.classes):
        tree.counts.append((int(work.present[k]), float(work.counts[k])))


def prune_or_raise(problem: Problem, tree: Pruning, node: int, cases: OpenNode, work: Work) -> bool:
    """Make the node a leaf, or keep it, or raise its heaviest child and say so."""
    as_leaf, as_tree, heaviest, most = float(tree.estimate[node]), 0.0, 0, 0.0
    for branch in range(branches_of(tree, node)):
        child = current_child(tree, node, branch)
        as_tree += float(tree.estimate[child])
        weight = tree.visits[tree.latest[child]].tally.weight
        if most - weight < WEKA_TOLERANCE:  # the last wins a tie
            heaviest, most = child, weight
    if_raised = as_leaf
    if tree.source[heaviest] >= 0:
        if_raised = estimate_with_all(problem, tree, heaviest, cases, work)

    if (
        as_leaf - as_tree - MARGIN < WEKA_TOLERANCE
        and as_leaf - if_raised - MARGIN < WEKA_TOLERANCE
    ):
        tree.source[node] = -1
        forget_below(tree, node)
    elif if_raised - as_tree - MARGIN < WEKA_TOLERANCE:
        tree.source[node] = tree.source[heaviest]
        return True
    else:
        tree.estimate[node] = as_tree
    return False


def forget_below(tree: Pruning, node: int) -> None:
    """Most of a tree is pruned away, and this keeps the rest in the processor's cache."""
    while len(tree.visits) > tree.latest[node] + 1:
        tree.visits.pop()
    while len(tree.counts) > tree.visits[-1].first_count + tree.visits[-1].tally.classes:
        tree.counts.pop()


def estimate_with_all(
    problem: Problem, tree: Pruning, top: int, cases: OpenNode, work: Work
) -> float:
    """The errors of a subtree if it took all its parent's cases.

    Where no value is missing, its own cases stay where they are, and only the others go down.
    """
    afresh, had = tree.spreads, tree.visits[tree.latest[top]]
    total = 0.0 if afresh else float(tree.estimate[top])
    pending = [(top, copied(cases, had.start, 0 if afresh else had.size))]
    while pending:
        node, own = pending.pop()
        if tree.source[node] >= 0:
            weigh(problem, own, work)
            below = sent_down(problem, tree, node, own, work)
            for branch in range(below.branches):
                if below.starts[branch] < below.starts[branch + 1]:
                    pending.append((current_child(tree, node, branch), child_on(branch, below)))
        elif afresh:
            total += leaf_estimate(tree, tally_of(problem, own, work), first=0, stop=0, work=work)
        else:
            tally, had = tally_of(problem, own, work), tree.visits[tree.latest[node]]
            errors = leaf_estimate(
                tree, tally, had.first_count, had.first_count + had.tally.classes, work
            )
            total += errors - tree.estimate[node]
    return total


def copied(cases: OpenNode, skip_from: int, skip: int) -> OpenNode:
    """The cases in a sample of their own, but for a run of them."""
    count, source = cases.size - skip, cases.sample
    rows, parts = np.empty(count, np.int32), np.empty(count if len(source.parts) else 0)
    for i in range(count):
        place = cases.start + i + (skip if cases.start + i >= skip_from else 0)
        rows[i] = source.rows[place]
        if len(parts):
            parts[i] = source.parts[place]
    own = CaseTable(rows, parts, np.empty(0, np.int32))
    return OpenNode(own, 0, count, 0, cases.lineage)


def sent_down(problem: Problem, tree: Pruning, node: int, cases: OpenNode, work: Work) -> Division:
    """The cases' weights must be in `work`."""
    test = tree.source[node]
    feature, threshold = problem.features[tree.column[test]], tree.threshold[test]
    for case in range(cases.size):
        row = cases.sample.rows[cases.start + case]
        if feature.categorical:
            rank = rank_of(feature, row)
            work.branch[case] = SPREAD if rank == feature.missing else rank
        else:
            x = feature.values[row]
            work.branch[case] = SPREAD if math.isnan(x) else int(x - threshold >= WEKA_TOLERANCE)
    lineages = cases.lineage, cases.lineage
    return partition_rows(problem, cases, branches_of(tree, node), lineages, work)


def leaf_estimate(tree: Pruning, tally: Tally, first: int, stop: int, work: Work) -> float:
    """For the cases just tallied, together with a run of `tree.counts`."""
    weight, most = tally.weight, 0.0
    for i in range(first, stop):
        label, count = tree.counts[i]
        work.by_label[label], weight, most = count, weight + count, max(most, count)
    for k in range(tally.classes):
        most = max(most, float(work.counts[k] + work.by_label[work.present[k]]))
    for i in range(first, stop):
        work.by_label[tree.counts[i][0]] = 0
    return estimated_errors(weight, weight - most, tree.confidence, tree.z)


def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of the errors among this much weight; z = Φ⁻¹(1 − confidence)."""
    if weight < WEKA_TOLERANCE:
        return 0.0
    n, e = weight, max(errors, 1.0)
    added = max(n - e, 0.0)
    if e + 0.5 < n:
        f = (e + 0.5) / n
        deviation = math.sqrt(f * (1 - f) / n + z * z / (4 * n * n))
        added = n * (f + z * z / (2 * n) + z * deviation) / (1 + z * z / n) - e
    if errors < 1:
        if_none = n * (1 - math.pow(confidence, 1 / n))
        added = if_none + errors * (added - if_none)
    return errors + added


def what_is_left(tree: Pruning, root: OpenNode, work: Work) -> Fragment:
    journal, pending = Journal([], [], []), [0]
    while pending:
        node = pending.pop()
        had = tree.visits[tree.latest[node]]
        branches = branches_of(tree, node) if tree.source[node] >= 0 else 0
        for k in range(had.tally.classes):
            work.present[k], work.counts[k] = tree.counts[had.first_count + k]
        fork = Fork(branches, np.nan, [])
        write_node(journal, root, had.tally, int(tree.source[node]), fork, SPREAD, work)
        for branch in range(branches - 1, -1, -1):
            pending.append(current_child(tree, node, branch))
    return as_fragment(journal)
