"""Every pruned tree at once, as α rises from 0."""

import math
from typing import Generic, NamedTuple, final

import numpy as np
from attrs import field, frozen

from functree.kernels.pruning import break_evens, least_below
from functree.kernels.types import Floats
from functree.measures.drops import drops
from functree.measures.exact import as_big_ints
from functree.measures.impurity import AnyLoss, loss_for
from functree.trees.prune import as_leaf
from functree.values.arrays import TreeArrays
from functree.values.flatten import arrays_of
from functree.values.summary import L_co
from functree.values.tree import Node, Tree, Unbuilt


@final
@frozen
class Step(Generic[L_co]):
    """`tree`, of `leaves` leaves, is what `prune` gives from `alpha` up to the next step's."""

    alpha: float
    leaves: int
    tree: Tree[L_co] = field(repr=False)


def pruning_path[L](tree: Tree[L], *, loss: AnyLoss[L] | None = None) -> tuple[Step[L], ...]:
    """The steps from α = 0 to a lone leaf. Each tree shares what it keeps whole. O(n log n)."""
    loss = loss_for(tree, loss, "pruning_path")
    arrays, alphas = arrays_of(tree), collapse_alphas(tree, loss)
    first_cut = np.where(arrays.is_leaf, math.inf, alphas)
    least_below(arrays.parent, first_cut)
    steps, step = np.unique(alphas, return_inverse=True)
    lost = np.bincount(step, np.maximum(arrays.branches - 1, 0)).astype(np.int64)
    leaves = arrays.is_leaf.sum() - lost.cumsum()
    path = _Path(arrays, alphas.tolist(), first_cut.tolist())
    sizes = zip(steps.tolist(), leaves.tolist(), strict=True)
    return tuple([Step(alpha, size, path.pruned(tree, 0, alpha)) for alpha, size in sizes])


def collapse_alphas[L](tree: Tree[L], loss: AnyLoss[L] | None) -> Floats:
    """For each of `subtrees`, the least α at which pruning leaves no node there."""
    arrays = arrays_of(tree)
    saved = as_big_ints(drops(arrays, loss_for(tree, loss, "pruning")))
    return break_evens(arrays.parent, arrays.branches, saved).clip(0)


class _Path[L](NamedTuple):
    """By position: the α at which a node goes, and the least at which any below it does."""

    arrays: TreeArrays[L]
    alphas: list[float]
    first_cut: list[float]

    def pruned(self, tree: Tree[L], position: int, alpha: float) -> Tree[L]:
        if not isinstance(tree, Node) or alpha < self.first_cut[position]:
            return tree
        if alpha >= self.alphas[position]:
            return as_leaf(tree)
        return Node(tree.split, _Pruned(self, tree, position, alpha), tree.summary)


class _Pruned[L](Unbuilt[L]):
    """So that a step costs nothing until its tree is looked into."""

    __slots__ = ("alpha", "original", "path", "position")

    def __init__(self, path: _Path[L], original: Node[L], position: int, alpha: float) -> None:
        self.path, self.original, self.position, self.alpha = path, original, position, alpha

    def children(self) -> tuple[Tree[L], ...]:
        places = zip(self.original.children, self.path.arrays.children(self.position), strict=True)
        return tuple(self.path.pruned(child, position, self.alpha) for child, position in places)
