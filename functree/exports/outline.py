"""The places in a tree that text and pictures show."""

from collections.abc import Hashable, Iterator

from attrs import define, frozen

from functree.values.algorithm import require_count
from functree.values.nodes import InArrays
from functree.values.split import Split
from functree.values.summary import Summary
from functree.values.tree import Node, Tree, all_children, leaves, require_tree


@define(weakref_slot=False)
class Place:
    """A subtree, which hangs from the place numbered `parent` (-1 at the root) by `branch`."""

    summary: Summary[Hashable]
    split: Split | None  # if its branches are shown
    parent: int
    branch: tuple[Split, int] | None
    depth: int
    leaf: int  # the number of this leaf, or of the first one below, counted from 1
    hidden: int  # leaves below, where a depth limit cuts the tree off here


@frozen
class Outline:
    """The places down to `max_depth`, in the order of `subtrees`.

    Each pass makes them afresh, in O(nodes). Keeping them would cost more in garbage collection.
    """

    tree: Tree[Hashable]
    max_depth: int | None

    def __iter__(self) -> Iterator[Place]:
        pending: list[tuple[Tree[Hashable], int, tuple[Split, int] | None, int]]
        pending, number, leaf = [(self.tree, -1, None, 0)], 0, 1
        while pending:
            top, parent, branch, depth = pending.pop()
            if isinstance(top, Node) and depth != self.max_depth:
                children = all_children(top) if self.max_depth is None else top.children
                for i in range(len(children) - 1, -1, -1):
                    pending.append((children[i], number, (top.split, i), depth + 1))
                yield Place(top.summary, top.split, parent, branch, depth, leaf, 0)
            else:
                hidden = _leaf_count(top) if isinstance(top, Node) else 0
                yield Place(top.summary, None, parent, branch, depth, leaf, hidden)
                leaf += hidden or 1
            number += 1


def outline(tree: Tree[Hashable], caller: str, max_depth: int | None = None) -> Outline:
    require_tree(tree, caller)
    if max_depth is not None:
        require_count("max_depth", max_depth, least=0)
    return Outline(tree, max_depth)


def _leaf_count(node: Node[Hashable]) -> int:
    """Without making the nodes that a depth limit hides."""
    if not isinstance(source := node.source, InArrays):
        return len(leaves(node))
    inputs = source.arrays.input[source.position :][: source.arrays.size[source.position]]
    return int((inputs < 0).sum())
