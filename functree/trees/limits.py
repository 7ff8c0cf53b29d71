"""Limits as cuts on a tree: each gives the tree that growing under that limit gives."""

from collections.abc import Callable
from fractions import Fraction
from heapq import heappop, heappush

from functree.measures.exact import Amount, amount
from functree.measures.impurity import Loss, drop
from functree.trees.prune import as_leaf
from functree.values.summary import L
from functree.values.tree import Node, Part, Tree, assemble


def truncate(tree: Tree[L], max_depth: int) -> Tree[L]:
    return _cut(tree, lambda _, depth: depth < max_depth)


def with_min_gain(tree: Tree[L], min_gain: float, loss: Loss) -> Tree[L]:
    """Without the splits whose own drop in impurity is below `min_gain`."""
    least = Fraction(float(min_gain))
    return _cut(tree, lambda node, _: drop(node, loss) >= least * amount(node.weight))


def best_first(tree: Tree[L], max_leaves: int, loss: Loss) -> Tree[L]:
    """Splits are taken by weight × drop, leftmost on ties, skipping any that would overshoot."""
    taken: set[int] = set()
    offers: list[tuple[Amount, tuple[int, ...], Node[L]]] = []
    if isinstance(tree, Node):
        offers.append((0, (), tree))
    room = max_leaves - 1
    while offers and room:
        _, path, node = heappop(offers)
        if len(node.children) - 1 <= room:
            room -= len(node.children) - 1
            taken.add(id(node))
            for branch, child in enumerate(node.children):
                if isinstance(child, Node):
                    heappush(offers, (-drop(child, loss), (*path, branch), child))
    return _cut(tree, lambda node, _: id(node) in taken)


def _cut(tree: Tree[L], stays: Callable[[Node[L], int], bool]) -> Tree[L]:
    """Top down, each node that does not stay at its depth becomes a leaf."""
    parts: list[Part[L]] = []
    pending = [(tree, 0)]
    while pending:
        top, depth = pending.pop()
        if isinstance(top, Node) and stays(top, depth):
            parts.append((top.split, len(top.children), top.summary))
            pending += [(child, depth + 1) for child in reversed(top.children)]
        else:
            parts.append(as_leaf(top))
    return assemble(parts)
