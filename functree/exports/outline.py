"""A tree as a flat list of the places to show, which text and pictures are made from."""

from collections.abc import Hashable
from typing import NamedTuple

from functree.explaining.condition import Condition, condition
from functree.values.algorithm import require_count
from functree.values.tree import Node, Tree, leaves, require_tree


class Place(NamedTuple):
    """A subtree, and how it hangs from the place numbered `parent` (-1 at the root)."""

    tree: Tree[Hashable]
    parent: int
    depth: int
    condition: Condition | None
    last: bool  # among its parent's children
    hidden: int  # leaves below, where a depth limit cuts the tree off here

    @property
    def test(self) -> Node[Hashable] | None:
        """The node, if its branches are shown."""
        return self.tree if isinstance(self.tree, Node) and not self.hidden else None


def outline(tree: Tree[Hashable], caller: str, max_depth: int | None = None) -> list[Place]:
    """The places down to `max_depth`, in the order of `subtrees`. O(nodes)."""
    require_tree(tree, caller)
    if max_depth is not None:
        require_count("max_depth", max_depth, least=0)
    places: list[Place] = []
    pending = [Place(tree, -1, 0, None, True, 0)]
    while pending:
        place = pending.pop()
        if isinstance(top := place.tree, Node) and place.depth == max_depth:
            place = place._replace(hidden=len(leaves(top)))
        elif isinstance(top, Node):
            last = len(top.children) - 1
            pending += [
                Place(child, len(places), place.depth + 1, condition(top.split, i), i == last, 0)
                for i, child in enumerate(top.children)
            ][::-1]
        places.append(place)
    return places


def children_of(places: list[Place]) -> list[list[int]]:
    """For each place, the numbers of those that hang from it."""
    children: list[list[int]] = [[] for _ in places]
    for i, place in enumerate(places[1:], 1):
        children[place.parent].append(i)
    return children
