"""A tree's whole pruning path as arrays, so that every α is scored at once.

The leaves' costs are floats here, where those of `pruning_path` are exact.
"""

import sys
from collections.abc import Callable

import numpy as np
from attrs import frozen

from functree.kernels.pruning import break_evens, floats_as_big_ints
from functree.kernels.types import Floats, Ints
from functree.measures.impurity import Loss
from functree.values.arrays import Arrays

AS_GROWN = -1.0  # stands for no pruning, since even α = 0 removes the splits that gain nothing
LARGEST_COST = 1e300  # so that sums of costs stay finite

_SAME_ALPHA = 1e-9  # αs that differ by less than this part are taken for one
_NO_DROP = 1e-13  # and a drop below this part of the node's cost, for none


@frozen(eq=False)
class Spans:
    """Node i is a leaf of the pruned tree for `start[i] <= α < stop[i]`."""

    start: Floats
    stop: Floats

    def steps(self) -> Floats:
        """The αs at which the pruned tree changes, from 0 up."""
        steps = np.unique(np.maximum(self.start, 0))
        return np.append(steps[:-1][steps[:-1] < steps[1:] * (1 - _SAME_ALPHA)], steps[-1])

    def leaves_at(self, alpha: float) -> Ints:
        alpha = min(alpha, sys.float_info.max)
        return ((self.start <= alpha) & (alpha < self.stop)).nonzero()[0]

    def totals(self, amounts: Floats, alphas: Floats) -> Floats:
        """At each of these ascending αs, the sum of the amounts of the nodes that are leaves."""
        return self.totals_at(alphas)(amounts)

    def totals_at(self, alphas: Floats) -> Callable[[Floats], Floats]:
        """`totals` for any number of amounts, with the search among the αs done once."""
        alphas, size = np.minimum(alphas, sys.float_info.max), len(alphas) + 1
        first, last = alphas.searchsorted(self.start), alphas.searchsorted(self.stop)
        used = (first < last).nonzero()[0]
        first, last = first[used], last[used]

        def totals(amounts: Floats) -> Floats:
            own = amounts[used]
            changes = np.bincount(first, own, size) - np.bincount(last, own, size)
            return changes.cumsum(dtype=np.float64)[:-1]

        return totals

    def sizes(self, alphas: Floats) -> Ints:
        return self.totals(np.ones(len(self.start)), alphas).astype(np.int64)


def spans_of(tree: Arrays, loss: Loss, max_depth: int | None = None) -> Spans:
    """For the tree cut at that depth, but numbering the nodes of the whole."""
    parent, costs = tree.parent, np.minimum(_leaf_costs(tree, loss), LARGEST_COST)
    drops = costs - np.bincount(parent[1:], costs[1:], len(tree)).astype(np.float64)
    drops[drops <= costs * _NO_DROP] = 0
    branches = tree.branches
    if max_depth is not None:
        branches[tree.depth >= max_depth] = 0
    start = break_evens(parent, branches, floats_as_big_ints(drops))
    start *= 1 - _SAME_ALPHA  # so that a tie prunes
    stop = start[parent]
    stop[0] = np.inf
    return Spans(start, stop)


def _leaf_costs(tree: Arrays, loss: Loss) -> Floats:
    """What each node would cost as a leaf."""
    if not tree.schema.labels:
        errors = {"absolute_error": tree.absolute_error, "poisson": tree.deviance}
        return np.asarray(errors.get(loss, tree.squared_error))
    if loss == "misclassification":
        return tree.misclassified
    owners, counts = tree.counts.owners, tree.counts.values
    shares = np.maximum(counts / tree.weight[owners], 1e-300)
    each = 1 - shares if loss == "gini" else -np.log2(shares)
    return np.bincount(owners, counts * each, len(tree)).astype(np.float64)
