"""A tree as the nested dictionaries that textbooks print."""

from collections.abc import Hashable

from functree.explaining.condition import condition
from functree.values.split import Categories
from functree.values.tree import Leaf, Node, Tree, fold, require_tree

type Nested[L] = L | dict[str, dict[Hashable, "Nested[L]"]]


def to_dict[L](tree: Tree[L]) -> Nested[L]:
    """`{feature: {branch: subtree}}`, where a leaf is its label. O(nodes).

    A branch is a category, a tuple of categories, or a numeric test such as "<= 2.5".
    Among categories, the branch that takes unseen values comes first.
    """
    require_tree(tree, "to_dict")

    def leaf(leaf: Leaf[L]) -> Nested[L]:
        return leaf.label

    def node(node: Node[L], below: tuple[Nested[L], ...]) -> Nested[L]:
        split = node.split
        if not isinstance(split, Categories):
            tests = condition(split, 0).test, condition(split, 1).test
            return {split.feature: {tests[0]: below[0], tests[1]: below[1]}}
        keys = split.groups if _like_bounds(split) else list(map(_key, split.groups))
        branches = {keys[first]: below[first]} if (first := split.default) else {}
        branches.update(zip(keys, below, strict=True))
        return {split.feature: branches}

    return fold(tree, leaf, node)


def _like_bounds(split: Categories) -> bool:
    """Whether the branches would read as the sides of a threshold, as "<=30" and ">30" do."""
    match split.groups:
        case (first,), (second,):
            return {str(first).lstrip()[:1], str(second).lstrip()[:1]} == {"<", ">"}
    return False


def _key(group: tuple[Hashable, ...]) -> Hashable:
    """A category stands alone, unless it would then read as another kind of branch."""
    if len(group) > 1 or isinstance(only := group[0], tuple | frozenset):
        return group
    return group if only in ("is known", "is missing") else only
