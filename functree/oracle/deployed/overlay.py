"""Two trees laid over each other, to find where their labels differ."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from functree.oracle.deployed.space import Region, Space
from functree.values.tree import Leaf, Node, Tree, fold, subtrees


class Shape(NamedTuple):
    """A subtree, as far as its labels go. Two with the same `key` label every row alike."""

    key: int
    size: int
    tree: Tree[Hashable]
    below: tuple[Shape, ...] = ()


def shapes(
    trees: Sequence[Tree[Hashable]], *, combined: bool = False, whole: bool = False
) -> list[Shape]:
    """Unless the trees are wanted `whole`, a subtree with only one label becomes a leaf.

    Where leaves are `combined`, or rows spread, their counts matter as well as their labels.
    """
    tops = (top for tree in trees for top in subtrees(tree))
    combined = combined or (not whole and any(_may_spread(top) and top.weight for top in tops))
    keys: dict[object, int] = {}

    def leaf(leaf: Leaf[Hashable]) -> Shape:
        return Shape(keys.setdefault(leaf.summary if combined else leaf.label, len(keys)), 1, leaf)

    def node(node: Node[Hashable], below: tuple[Shape, ...]) -> Shape:
        uniform = all(not child.below and child.key == below[0].key for child in below)
        if uniform and not (whole or combined or _may_spread(node)):
            return below[0]
        own = Node, node.split, combined and node.summary, *(child.key for child in below)
        return Shape(keys.setdefault(own, len(keys)), sum(c.size for c in below), node, below)

    return [fold(tree, leaf, node) for tree in trees]


def overlay(
    space: Space, region: Region, a: Shape, b: Shape, steps: float = math.inf
) -> Iterator[tuple[Region, Shape, Shape]]:
    """The parts of the region that reach two unlike leaves, or a test that spreads them."""
    pending = [(region, a, b)]
    while pending and (steps := steps - 1) >= 0:
        region, a, b = pending.pop()
        a, b = (a, b) if a.below and a.size >= b.size else (b, a)  # keep the two in step
        if a.key == b.key:
            continue
        if not a.below or not isinstance(a.tree, Node):
            yield region, a, b
            continue
        for branch, part in reversed(space.divided(a.tree, region).items()):
            if branch is None:
                yield part, a, b
            else:
                pending.append((part, a.below[branch], b))


def _may_spread(top: Tree[Hashable]) -> bool:
    return isinstance(top, Node) and getattr(top.split, "default", 0) is None
