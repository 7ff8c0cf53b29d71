"""What J48 does to a grown tree: it collapses, moves thresholds, prunes and fills in labels."""

from statistics import NormalDist

import numpy as np
from attrs import evolve

from functree.data.column import numbers_in
from functree.growing.assembly import assembled
from functree.growing.problem import in_summing_order, node_of_rows
from functree.growing.ranking import Ranked
from functree.kernels.fragments import Fragment
from functree.kernels.raising import raised
from functree.kernels.records import WEKA_TOLERANCE, Problem
from functree.kernels.structure import children_of
from functree.kernels.types import Floats, Ints
from functree.values.algorithm import J48
from functree.values.arrays import Arrays

_NO_BETTER = 1e-3


def after_growth(
    tree: Arrays, table: Ranked, problem: Problem, algorithm: J48, times: Ints | None
) -> Arrays:
    rows = np.arange(len(table.data)) if times is None else times.nonzero()[0]
    tree = with_observed_thresholds(_collapsed(tree), table, rows)
    if algorithm.pruned and len(tree) > 1:
        tree = _pruned(tree, table, problem, algorithm, rows)
    return with_empty_leaves(tree)


def _collapsed(tree: Arrays) -> Arrays:
    """Without the subtrees that misclassify as much of the training set as their root does."""
    errors = tree.misclassified
    in_leaves = np.append(0, (errors * tree.is_leaf).cumsum())
    return tree.cut(in_leaves[tree.end] - in_leaves[:-1] >= errors - _NO_BETTER)


def _pruned(tree: Arrays, table: Ranked, problem: Problem, algorithm: J48, rows: Ints) -> Arrays:
    root = node_of_rows(in_summing_order(rows, problem))
    z = NormalDist().inv_cdf(1 - algorithm.confidence)
    tests = tree.input, tree.threshold, children_of(tree.size)
    kept = raised(problem, root, *tests, algorithm.confidence, z)
    source = (kept := Fragment._make(kept)).input.astype(np.int64)
    return evolve(
        assembled(table, algorithm, [kept]),
        input=np.where(source < 0, -1, tree.input[source]),
        threshold=tree.threshold[source],
        members=tree.members.take(np.maximum(source, 0), source >= 0),
    )


def with_empty_leaves(tree: Arrays) -> Arrays:
    """A leaf of next to no weight has none, and its parent's label."""
    empty = tree.is_leaf & (tree.weight < WEKA_TOLERANCE) & (tree.depth > 0)
    if not empty.any():
        return evolve(tree, as_grown=False)
    return evolve(
        tree,
        label=np.where(empty, tree.label[tree.parent], tree.label),
        weight=tree.weight * ~empty,
        rows=tree.rows * ~empty,
        counts=tree.counts.take(np.arange(len(tree)), ~empty),
        as_grown=False,
    )


def with_observed_thresholds(tree: Arrays, table: Ranked, rows: Ints) -> Arrays:
    threshold = tree.threshold.copy()
    numeric = ~tree.is_leaf & ~np.isnan(threshold)
    for column in set(tree.input[numeric].tolist()):
        nodes = tree.input == column
        threshold[nodes] = observed_up_to(threshold[nodes], table, column, rows)
    return evolve(tree, threshold=threshold, as_grown=False)


def observed_up_to(middles: Floats, table: Ranked, column: int, rows: Ints) -> Floats:
    """For each, the largest value of the training set not above it, to within the tolerance."""
    data, feature = table.data, table.features[column]
    cells, values = feature.values, feature.distinct
    if len(rows) < len(data) or data.unlabelled:
        cells = cells[rows]
        if data.unlabelled:
            theirs = numbers_in(data.unlabelled_columns[column])
            cells = np.insert(cells, rows.searchsorted(data.unlabelled_places), theirs)
        values = np.unique(cells)
    found = []
    for middle, stop in zip(
        middles.tolist(), values.searchsorted(middles, "right").tolist(), strict=True
    ):
        while stop < len(values) and values.item(stop) - middle < WEKA_TOLERANCE:
            stop += 1
        start = stop - 1
        while start and values.item(start) - values.item(start - 1) <= WEKA_TOLERANCE:
            start -= 1
        low, high = values.item(start), values.item(stop - 1)
        found.append(low if low == high else _largest(cells[(low <= cells) & (cells <= high)]))
    return np.maximum(found, np.finfo(float).min)


def _largest(in_file_order: Floats) -> float:
    """Weka's maximum replaces the best only by a clearly larger value, so order matters."""
    best = -np.inf
    for value in np.unique(np.maximum.accumulate(in_file_order)).tolist():
        best = value if value - best > WEKA_TOLERANCE else best
    return best
