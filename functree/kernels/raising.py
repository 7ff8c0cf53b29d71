"""C4.5's pruning on estimated errors, with subtree raising."""

import math
from typing import NamedTuple

import numpy as np

from functree.kernels.fragments import Fragment, Journal, as_fragment, write_leaf, write_node
from functree.kernels.partition import Fork, partition_rows
from functree.kernels.records import EPSILON, CaseTable, Open, Problem, Tally, Work
from functree.kernels.routes import SPREAD
from functree.kernels.summaries import tally_of, weigh
from functree.kernels.types import Floats, Int32s
from functree.kernels.work import work_for

__all__ = ["estimated_errors", "raised"]

MARGIN = 0.1  # errors that a simpler tree may add


class Pruning(NamedTuple):
    """A tree in preorder, and what pruning has made of it.

    A node now has the test and the children that the node `source` had at first, or is a leaf if
    that is -1. `cases`, `counts` and `estimate` are as they were when it was last visited.
    """

    column: Int32s
    bound: Floats
    children: list[list[int]]
    source: Int32s
    cases: list[tuple[int, int, float]]  # the start, count and weight of its run
    counts: list[list[tuple[int, float]]]
    estimate: Floats
    confidence: float
    z: float


def raised(
    problem: Problem,
    root: Open,
    column: Int32s,
    bound: Floats,
    size: Int32s,
    confidence: float,
    z: float,
) -> Fragment:
    """The pruned tree, counted afresh. In place of its input, each node has its test's `source`."""
    nodes = len(size)
    source = np.empty(nodes, np.int32)
    for node in range(nodes):
        source[node] = node if column[node] >= 0 else -1
    children = [children_of(size, node) for node in range(nodes)]
    none: list[tuple[int, float]] = []
    tree = Pruning(
        column,
        bound,
        children,
        source,
        [(0, 0, 0.0)] * nodes,
        [none] * nodes,
        np.zeros(nodes),
        confidence,
        z,
    )
    work = work_for(problem, root.size)
    pending = [(0, copied(root, 0, 0), False)]
    while pending:
        node, cases, children_done = pending.pop()
        if children_done:
            if judge(problem, tree, node, cases, work):
                pending.append((node, cases, False))
            continue
        tally = tally_of(problem, cases, work)
        tree.counts[node] = [
            (int(work.present[k]), float(work.counts[k])) for k in range(tally.classes)
        ]
        tree.cases[node] = cases.start, cases.size, tally.weight
        tree.estimate[node] = leaf_estimate(tree, tally, [], work)
        if source[node] >= 0:
            pending.append((node, cases, True))
            for child, its_cases in sent_down(problem, tree, node, cases, work):
                pending.append((child, its_cases, False))
    return recounted(problem, tree, root, work)


def children_of(size: Int32s, node: int) -> list[int]:
    found: list[int] = []
    child = node + 1
    while child < node + size[node]:
        found.append(child)
        child += int(size[child])
    return found


def judge(problem: Problem, tree: Pruning, node: int, cases: Open, work: Work) -> bool:
    """Make the node a leaf, or keep it, or raise its heaviest child and say so."""
    as_leaf, as_tree, heaviest, most = float(tree.estimate[node]), 0.0, 0, 0.0
    for child in tree.children[tree.source[node]]:
        as_tree += float(tree.estimate[child])
        if most - tree.cases[child][2] < EPSILON:  # the last wins a tie
            heaviest, most = child, tree.cases[child][2]
    if_raised = as_leaf
    if tree.source[heaviest] >= 0:
        if_raised = estimate_with_all(problem, tree, heaviest, cases, work)

    if as_leaf - as_tree - MARGIN < EPSILON and as_leaf - if_raised - MARGIN < EPSILON:
        tree.source[node] = -1
    elif if_raised - as_tree - MARGIN < EPSILON:
        tree.source[node] = tree.source[heaviest]
        return True
    else:
        tree.estimate[node] = as_tree
    return False


def estimate_with_all(problem: Problem, tree: Pruning, top: int, cases: Open, work: Work) -> float:
    """The errors of a subtree if it took all its parent's cases.

    Where no value is missing, its own cases stay where they are, and only the others go down.
    """
    afresh = False
    for feature in problem.features:
        afresh = afresh or feature.missing >= 0
    start, count, _ = tree.cases[top]
    total = 0.0 if afresh else float(tree.estimate[top])
    pending = [(top, copied(cases, start, 0 if afresh else count))]
    while pending:
        node, own = pending.pop()
        if tree.source[node] >= 0:
            weigh(problem, own, work)
            for child, its_cases in sent_down(problem, tree, node, own, work):
                if its_cases.size:
                    pending.append((child, its_cases))
        elif afresh:
            total += leaf_estimate(tree, tally_of(problem, own, work), [], work)
        else:
            tally = tally_of(problem, own, work)
            total += leaf_estimate(tree, tally, tree.counts[node], work) - tree.estimate[node]
    return total


def copied(cases: Open, skip_from: int, skip: int) -> Open:
    """The cases in a sample of their own, but for a run of them."""
    count, source = cases.size - skip, cases.sample
    rows, parts = np.empty(count, np.int32), np.empty(count if len(source.parts) else 0)
    for i in range(count):
        place = cases.start + i + (skip if cases.start + i >= skip_from else 0)
        rows[i] = source.rows[place]
        if len(parts):
            parts[i] = source.parts[place]
    own = CaseTable(rows, parts, np.empty(0, np.int64))
    return Open(own, 0, count, 0, 0, 0, cases.lower, cases.upper, 0.0, 0)


def sent_down(
    problem: Problem, tree: Pruning, node: int, cases: Open, work: Work
) -> list[tuple[int, Open]]:
    """Each child with its cases, whose weights must be in `work`."""
    test = tree.source[node]
    feature, children = problem.features[tree.column[test]], tree.children[test]
    for case in range(cases.size):
        row = cases.sample.rows[cases.start + case]
        if feature.categorical:
            rank = int(feature.codes[row]) if len(feature.codes) else int(feature.ranks[row])
            work.branch[case] = SPREAD if rank == feature.missing else rank
        else:
            x = feature.values[row]
            work.branch[case] = SPREAD if math.isnan(x) else int(x > tree.bound[test])
    division = partition_rows(problem, cases, len(children), 0, work)
    return [(children[i], division.children[i]) for i in range(len(children))]


def leaf_estimate(tree: Pruning, tally: Tally, more: list[tuple[int, float]], work: Work) -> float:
    """For the cases just tallied, together with `more` weight of some classes."""
    weight, most = tally.weight, 0.0
    for label, count in more:
        work.by_label[label], weight, most = count, weight + count, max(most, count)
    for k in range(tally.classes):
        most = max(most, float(work.counts[k] + work.by_label[work.present[k]]))
    for label, _ in more:
        work.by_label[label] = 0
    return estimated_errors(weight, weight - most, tree.confidence, tree.z)


def estimated_errors(weight: float, errors: float, confidence: float, z: float) -> float:
    """The upper confidence limit of the errors among this much weight; z = Φ⁻¹(1 − confidence)."""
    if weight < EPSILON:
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


def recounted(problem: Problem, tree: Pruning, root: Open, work: Work) -> Fragment:
    journal, pending = Journal([], [], []), [(0, root)]
    while pending:
        node, cases = pending.pop()
        tally = tally_of(problem, cases, work)
        if tree.source[node] < 0:
            write_leaf(journal, cases, tally, work)
            continue
        below = sent_down(problem, tree, node, cases, work)
        fork = Fork(len(below), np.nan, [], -1)
        write_node(journal, cases, tally, int(tree.source[node]), fork, SPREAD, work)
        while below:
            pending.append(below.pop())
    return as_fragment(journal)
