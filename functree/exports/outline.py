"""The places in a tree that text and pictures show."""

from collections.abc import Hashable
from typing import NamedTuple

from functree.values.algorithm import require_count
from functree.values.split import Split
from functree.values.tree import Node, Tree, leaves, require_tree, subtrees


class Place(NamedTuple):
    """A subtree, which hangs from the place numbered `parent` (-1 at the root) by `branch`."""

    tree: Tree[Hashable]
    parent: int
    branch: tuple[Split, int] | None
    depth: int
    leaf: int  # the number of this leaf, or of the first one below, counted from 1
    hidden: int  # leaves below, where a depth limit cuts the tree off here

    @property
    def node(self) -> Node[Hashable] | None:
        """The node, if its branches are shown."""
        return self.tree if isinstance(self.tree, Node) and not self.hidden else None


def outline(tree: Tree[Hashable], caller: str, max_depth: int | None = None) -> list[Place]:
    """The places down to `max_depth`, in the order of `subtrees`. O(nodes)."""
    require_tree(tree, caller)
    if max_depth is not None:
        require_count("max_depth", max_depth, least=0)
    places: list[Place] = []
    ways: list[tuple[int, tuple[Split, int] | None, int]] = [(-1, None, 0)]
    leaf = 1
    for top in subtrees(tree):
        parent, branch, depth = ways.pop()
        if max_depth is None or depth <= max_depth:
            hidden = len(leaves(top)) if depth == max_depth and isinstance(top, Node) else 0
            places.append(Place(top, parent, branch, depth, leaf, hidden))
        if isinstance(top, Node):
            branches = reversed(range(len(top.children)))
            ways += [(len(places) - 1, (top.split, i), depth + 1) for i in branches]
        else:
            leaf += 1
    return places


def children_of(places: list[Place]) -> list[list[int]]:
    """For each place, the numbers of those that hang from it."""
    children: list[list[int]] = [[] for _ in places]
    for i, place in enumerate(places[1:], 1):
        children[place.parent].append(i)
    return children
