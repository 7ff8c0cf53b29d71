"""Every pruned tree at once, as α rises from 0."""

import math
from collections import Counter
from heapq import heappop, heappush
from typing import Generic, NamedTuple, TypeAlias, final

from attrs import field, frozen

from functree.measures.drops import drops
from functree.measures.exact import Amount, float_at_or_above
from functree.measures.impurity import AnyLoss, loss_for
from functree.trees.prune import as_leaf
from functree.values.arrays import TreeArrays
from functree.values.flatten import arrays_of
from functree.values.summary import L, L_co
from functree.values.tree import Node, Tree, Unbuilt

# Splits that vanish together: minus the α at which they do, the leaves and the drop they add.
_Link: TypeAlias = tuple[float, int, Amount]


@final
@frozen
class Step(Generic[L_co]):
    """`tree`, of `leaves` leaves, is what `prune` gives from `alpha` up to the next step's."""

    alpha: float
    leaves: int
    tree: Tree[L_co] = field(repr=False)


def pruning_path(tree: Tree[L], *, loss: AnyLoss[L] | None = None) -> tuple[Step[L], ...]:
    """The steps from α = 0 to a lone leaf. Each tree shares what it keeps whole. O(n log² n)."""
    loss = loss_for(tree, loss, "pruning_path")
    arrays = arrays_of(tree)
    alphas, parents = collapse_alphas(tree, loss), arrays.parent.tolist()
    first_cut = [
        math.inf if leaf else a for leaf, a in zip(arrays.is_leaf.tolist(), alphas, strict=True)
    ]
    lost = Counter[float]({0.0: 0})
    for node in range(len(parents) - 1, 0, -1):
        parent = parents[node]
        first_cut[parent] = min(first_cut[parent], first_cut[node])
        lost[alphas[parent]] += parent != node - 1  # every child but the first adds a leaf
    path, leaves, steps = _Path(arrays, alphas, first_cut), int(arrays.is_leaf.sum()), []
    for alpha, count in sorted(lost.items()):
        steps.append(Step(alpha, leaves := leaves - count, path.pruned(tree, 0, alpha)))
    return tuple(steps)


def collapse_alphas(tree: Tree[L], loss: AnyLoss[L] | None) -> list[float]:
    """For each of `subtrees`, the least α at which pruning leaves no node there."""
    arrays = arrays_of(tree)
    saves, parents = drops(arrays, loss_for(tree, loss, "pruning")), arrays.parent.tolist()
    alphas, branches = [0.0] * len(parents), [0] * len(parents)
    below: dict[int, list[_Link]] = {}  # a heap for each node, of the links under it so far
    for node in range(len(parents) - 1, -1, -1):
        parent = parents[node]
        if branches[node]:
            links, added, saved = below.pop(node, []), branches[node] - 1, saves[node]
            alpha = _break_even(saved, added)
            while links and -links[0][0] >= alpha:  # they last only as long as this node does
                _, more_added, more_saved = heappop(links)
                added, saved = added + more_added, saved + more_saved
                alpha = _break_even(saved, added)
            alphas[node] = alpha
            heappush(links, (-alpha, added, saved))
            below[parent] = _merged(below[parent], links) if parent in below else links
        branches[parent] += 1
    for node, parent in enumerate(parents):
        alphas[node] = min(alphas[node], alphas[parent])
    return alphas


def _merged(a: list[_Link], b: list[_Link]) -> list[_Link]:
    smaller, larger = (a, b) if len(a) < len(b) else (b, a)
    for link in smaller:
        heappush(larger, link)
    return larger


def _break_even(saved: Amount, added: int) -> float:
    if saved <= 0:
        return 0.0
    return float_at_or_above(saved, added) if added else math.inf


class _Path(NamedTuple, Generic[L]):
    """By position: the α at which a node goes, and the least at which any below it does."""

    arrays: TreeArrays[L]
    alphas: list[float]
    first_cut: list[float]

    def pruned(self, tree: Tree[L], position: int, alpha: float) -> Tree[L]:
        if not isinstance(tree, Node) or alpha < self.first_cut[position]:
            return tree
        if alpha >= self.alphas[position]:
            return as_leaf(tree)
        return _Pruned(self, tree, position, alpha).node(tree.split, tree.summary)


@frozen
class _Pruned(Unbuilt[L]):
    """So that a step costs nothing until its tree is looked into."""

    path: _Path[L]
    original: Node[L]
    position: int
    alpha: float

    def children(self) -> tuple[Tree[L], ...]:
        places = zip(self.original.children, self.path.arrays.children(self.position), strict=True)
        return tuple(self.path.pruned(child, position, self.alpha) for child, position in places)
