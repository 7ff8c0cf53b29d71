"""The places in a tree that text and pictures show."""

from collections.abc import Hashable
from typing import NamedTuple

from functree.values.algorithm import require_count
from functree.values.flatten import arrays_of
from functree.values.ragged import starts
from functree.values.split import Split
from functree.values.tree import Node, Tree, require_tree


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
    arrays = arrays_of(tree)
    before, sizes = starts(arrays.is_leaf).tolist(), arrays.size.tolist()
    places: list[Place] = []
    pending: list[tuple[Tree[Hashable], int, tuple[Split, int] | None, int]] = [(tree, -1, None, 0)]
    position = 0
    while pending:
        top, parent, branch, depth = pending.pop()
        first, hidden = before[position], 0
        if isinstance(top, Node) and depth != max_depth:
            position += 1
            for i in reversed(range(len(top.children))):
                pending.append((top.children[i], len(places), (top.split, i), depth + 1))
        else:
            position += sizes[position]
            hidden = (before[position] - first) * isinstance(top, Node)
        places.append(Place(top, parent, branch, depth, first + 1, hidden))
    return places


def places_below(places: list[Place]) -> list[list[int]]:
    """For each place, the numbers of those that hang from it."""
    children: list[list[int]] = [[] for _ in places]
    for i, place in enumerate(places[1:], 1):
        children[place.parent].append(i)
    return children
