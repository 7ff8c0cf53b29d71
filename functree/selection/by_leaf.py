"""What each leaf of a tree promised in training, and what it delivered on other rows."""

import math
from collections.abc import Iterable, Iterator
from typing import cast

import numpy as np

from functree.kernels.types import Floats
from functree.measures.exact import unit_for
from functree.predicting.cells import Query
from functree.predicting.routing import Parts, ends, parts
from functree.selection.scores import LeafScore, Predictions, dot, weighted_median
from functree.values.arrays import TreeArrays
from functree.values.nodes import summary_at
from functree.values.summary import int_if_whole
from functree.values.tree import Leaf


def leaf_scores[L](
    tree: TreeArrays[L], query: Query, rows: Predictions[L], counts: Floats, positive: L | None
) -> Iterator[LeafScore[L]]:
    """Rates are of the class `positive`, or if that is None of each leaf's own label."""
    weights = rows.weights / unit_for(rows.weights.sum(keepdims=True)) / 2  # so no sum overflows
    total = weights.sum()
    of = tree.label if positive is None else np.full(len(tree), rows.labels.index(positive))
    sums = np.zeros((3, len(tree)))
    for row, leaf, share in _arrivals(tree, query):
        values = rows.actual[row] == of[leaf] if rows.labels else rows.actual[row]
        amounts = counts[row], weights[row], weights[row] * values
        sums += [np.bincount(leaf, share * amount, len(tree)) for amount in amounts]
    cases, masses, moments = sums
    held_out = moments / np.where(masses, masses, np.nan)
    if rows.labels:
        overall = np.bincount(rows.actual.astype(np.intp), weights, len(rows.labels))[of] / total
    elif tree.absolute_error is None:
        overall = np.full(len(tree), dot(weights, rows.actual) / total)
    else:
        held_out = _medians(tree, rows, _arrivals(tree, query))
        overall = np.full(len(tree), weighted_median(rows.actual, rows.weights))

    for i in tree.is_leaf.nonzero()[0].tolist():
        place, label = Leaf(summary_at(tree, i)), rows.labels[of[i]] if rows.labels else None
        lift = held_out.item(i) / overall.item(i) if overall[i] else math.nan
        size = int_if_whole(cases[i]), min(float(masses[i] / total), 1.0)
        yield LeafScore(place, label, _promised(place, label), held_out.item(i), *size, lift)


def _arrivals[L](tree: TreeArrays[L], query: Query) -> Iterator[Parts]:
    """The rows that reach a leaf whole, and then the parts of the others."""
    whole = tree.is_leaf[at := ends(tree, query)].nonzero()[0]
    yield whole, at[whole].astype(np.int64), np.ones(len(whole))
    yield from parts(tree, query, at)


def _medians[L](tree: TreeArrays[L], rows: Predictions[L], arrivals: Iterable[Parts]) -> Floats:
    row, leaf, share = map(np.concatenate, zip(*arrivals, strict=True))
    order = leaf.argsort(kind="stable")
    by_node = np.split(order, leaf[order].searchsorted(np.arange(1, len(tree))))
    values, weights = rows.actual[row], rows.weights[row] * share
    return np.array([weighted_median(values[own], weights[own]) for own in by_node])


def _promised[L](leaf: Leaf[L], of: L | None) -> float:
    """The training rows' own figure, before any shrinking."""
    if leaf.schema.labels:
        return leaf.counts.get(cast("L", of), 0) / leaf.weight if leaf.weight else math.nan
    return cast("float", leaf.label) if leaf.summary.unshrunk is None else leaf.summary.unshrunk
