"""Every pruned tree at once, as α rises from 0."""

import math
from heapq import heappop, heappush
from itertools import groupby
from typing import Generic, TypeAlias, final

from attrs import field, frozen

from functree.measures.exact import Amount, float_at_or_above
from functree.measures.impurity import Loss, drop, loss_for
from functree.trees.prune import as_leaf, with_children
from functree.values.summary import L, L_co
from functree.values.tree import Leaf, Node, Tree, fold, subtrees

# Splits that vanish together: minus the α at which they do, the leaves and the drop they add.
_Link: TypeAlias = tuple[float, int, Amount]
_Steps: TypeAlias = list[tuple[float, int, Tree[L]]]


@final
@frozen
class Step(Generic[L_co]):
    """`tree`, of `leaves` leaves, is what `prune` gives from `alpha` up to the next step's."""

    alpha: float
    leaves: int
    tree: Tree[L_co] = field(repr=False)


def pruning_path(tree: Tree[L], *, loss: Loss | None = None) -> tuple[Step[L], ...]:
    """The steps from α = 0 to a lone leaf. Each tree shares what it can with the one before."""
    alphas = collapse_alphas(tree, loss_for(tree, loss, "pruning_path"))
    # A fold meets the subtrees in reverse order, so each case takes the last α that is left.

    def leaf(leaf: Leaf[L]) -> _Steps[L]:
        return [(alphas.pop(), 1, leaf)]

    def node(node: Node[L], below: tuple[_Steps[L], ...]) -> _Steps[L]:
        end = alphas.pop()
        changes = [(s[0], i, s) for i, steps in enumerate(below) for s in steps if s[0] < end]
        sizes, children = [0] * len(below), list(node.children)
        steps: _Steps[L] = []
        for alpha, together in groupby(sorted(changes), key=lambda change: change[0]):
            for _, i, (_, size, child) in together:
                sizes[i], children[i] = size, child
            steps.append((alpha, sum(sizes), with_children(node, tuple(children))))
        return [*steps, (end, 1, as_leaf(node))]

    return tuple(Step(*step) for step in fold(tree, leaf, node))


def collapse_alphas(tree: Tree[L], loss: Loss | None) -> list[float]:
    """For each of `subtrees`, the least α at which pruning leaves no node there. O(n log² n)."""
    loss = loss_for(tree, loss, "pruning")
    own: list[float] = []

    def leaf(_: Leaf[L]) -> list[_Link]:
        own.append(0.0)
        return []

    def node(node: Node[L], below: tuple[list[_Link], ...]) -> list[_Link]:
        *smaller, links = sorted(below, key=len)
        for heap in smaller:
            for link in heap:
                heappush(links, link)
        added, saved = len(below) - 1, drop(node, loss)
        alpha = _break_even(saved, added)
        while links and -links[0][0] >= alpha:  # they last only as long as this node does
            _, more_added, more_saved = heappop(links)
            added, saved = added + more_added, saved + more_saved
            alpha = _break_even(saved, added)
        own.append(alpha)
        heappush(links, (-alpha, added, saved))
        return links

    fold(tree, leaf, node)
    alphas, above = [], [math.inf]
    for top, alpha in zip(subtrees(tree), reversed(own), strict=True):
        alphas.append(min(alpha, above.pop()))
        if isinstance(top, Node):
            above += alphas[-1:] * len(top.children)
    return alphas


def _break_even(saved: Amount, added: int) -> float:
    return float_at_or_above(saved, added) if saved > 0 and added else 0.0
