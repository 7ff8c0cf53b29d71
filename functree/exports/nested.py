"""A tree as the nested dictionaries that textbooks print."""

from collections.abc import Hashable
from typing import TypeAlias

from functree.predicting.condition import condition
from functree.values.forest import require_tree
from functree.values.split import Categories
from functree.values.tree import L, Leaf, Node, Tree, fold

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
        return {split.feature: {_key(split.groups[i]): below[i] for i in order}}

    return fold(tree, leaf, node)


def _key(group: tuple[Hashable, ...]) -> Hashable:
    """A category stands alone, unless it would then read as another kind of branch."""
    match group:
        case (tuple() | frozenset() | "is known" | "is missing",):
            return group
        case (str(text),) if text.startswith(("<= ", "< ", "> ", ">= ")):
            return group
        case (category,):
            return category
    return group
