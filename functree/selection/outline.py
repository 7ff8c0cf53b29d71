"""A tree's whole pruning path as arrays, so that every α is scored at once."""

import sys
from collections.abc import Hashable, Sequence

import numpy as np
from attrs import frozen

from functree.data.column import Floats, Ints
from functree.measures.impurity import Loss
from functree.predicting.layout import layout
from functree.trees.limits import truncate
from functree.trees.path import collapse_alphas
from functree.values.tree import Tree

AS_GROWN = -1.0  # stands for no pruning, since even α = 0 removes the splits that gain nothing


@frozen(eq=False)
class Outline:
    """Subtree i is a leaf of the pruned tree for `start[i] <= α < stop[i]`."""

    start: Floats
    stop: Floats

    def is_leaf(self, alpha: float) -> Ints:
        alpha = min(alpha, sys.float_info.max)
        return ((self.start <= alpha) & (alpha < self.stop)).nonzero()[0]

    def spans(self, alphas: Floats) -> tuple[Ints, Ints]:
        """For each subtree, the run of these ascending αs at which it is a leaf."""
        alphas = alphas.clip(max=sys.float_info.max)
        return alphas.searchsorted(self.start), alphas.searchsorted(self.stop)

    def totals(self, amounts: Floats, alphas: Floats) -> Floats:
        """For each α, the sum of the amounts of the subtrees that are leaves then."""
        first, last = self.spans(alphas)
        used, size = first < last, len(alphas) + 1
        changes = np.bincount(first, amounts * used, size) - np.bincount(last, amounts * used, size)
        return changes.cumsum()[:-1].astype(np.float64)

    def leaves(self, alphas: Floats) -> Ints:
        return self.totals(np.ones(len(self.start)), alphas).astype(np.intp)


def outlines(
    tree: Tree[Hashable], depths: Sequence[int | None], loss: Loss | None, *, pruned: bool
) -> tuple[Outline, ...]:
    """One for the tree cut at each depth, all numbering the subtrees of the uncut tree."""
    parent = layout(tree).parent
    level = _levels(layout(tree).end)

    def outline(depth: int | None) -> Outline:
        whole = depth is None or depth >= level.max()
        depth = int(level.max()) + 1 if depth is None else depth
        kept, start = level <= depth, np.full(len(level), -np.inf)
        if pruned:
            start[kept] = collapse_alphas(tree if whole else truncate(tree, depth), loss)
        else:
            start[kept] = np.inf
        start[layout(tree).is_leaf | (level >= depth)] = -np.inf
        stop = start.take(parent)
        stop[0] = np.inf
        return Outline(start, stop)

    return tuple(map(outline, depths))


def _levels(end: Ints) -> Ints:
    closed = np.bincount(end).cumsum()[:-1]
    return np.asarray(np.arange(len(end)) - closed)
