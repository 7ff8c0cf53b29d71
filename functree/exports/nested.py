"""A tree as the nested dictionaries that textbooks print."""

from collections.abc import Hashable
from typing import TypeAlias

from functree.explaining.condition import condition
from functree.values.split import Categories
from functree.values.summary import L
from functree.values.tree import Leaf, Node, Tree, fold, require_tree

Nested: TypeAlias = L | dict[str, dict[Hashable, "Nested[L]"]]


def to_dict(tree: Tree[L]) -> Nested[L]:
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
            return {split.feature: {condition(split, i).test: b for i, b in enumerate(below)}}
        order = sorted(range(len(below)), key=lambda i: i != split.default)
        keys = split.groups if _like_bounds(split) else list(map(_key, split.groups))
        return {split.feature: {keys[i]: below[i] for i in order}}

    return fold(tree, leaf, node)


def _like_bounds(split: Categories) -> bool:
    """Whether the branches would read as the sides of a threshold, as "<=30" and ">30" do."""
    signs = [str(group[0]).lstrip()[:1] for group in split.groups if len(group) == 1]
    return len(split.groups) == 2 and sorted(signs) == ["<", ">"]


def _key(group: tuple[Hashable, ...]) -> Hashable:
    """A category stands alone, unless it would then read as another kind of branch."""
    match group:
        case (tuple() | frozenset() | "is known" | "is missing",):
            return group
        case (category,):
            return category
    return group
