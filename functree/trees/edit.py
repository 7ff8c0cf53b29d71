"""Edits of a tree. Each works at any depth, and shares the subtrees that it keeps.

A path is the branch taken at each node from the root, so `()` is the root itself.
"""

from collections.abc import Callable, Iterable
from numbers import Integral

from functree.predicting.row import AnyRow, as_mapping, taken
from functree.trees.decide import relabelled
from functree.trees.prune import with_children
from functree.trees.unfold import with_schema
from functree.values.errors import DataError, ModelError, OptionError
from functree.values.functions import require_function
from functree.values.tree import Leaf, Node, Tree, fold, require_tree


def cut[L](tree: Tree[L], where: Callable[[Node[L]], object]) -> Tree[L]:
    """With a leaf in place of each node for which `where` holds. O(nodes)."""
    require_tree(tree, "cut")
    require_function("where", where, "a node")

    def node(node: Node[L], below: tuple[Tree[L], ...]) -> Tree[L]:
        return Leaf(node.summary) if where(node) else with_children(node, below)

    return fold(tree, lambda leaf: leaf, node)


def map_leaves[L](tree: Tree[L], f: Callable[[Leaf[L]], Tree[L]]) -> Tree[L]:
    """With `f(leaf)`, which may be a whole subtree, in place of each leaf. O(nodes)."""
    require_tree(tree, "map_leaves")
    require_function("f", f, "a leaf")
    return fold(tree, lambda leaf: _graft(f(leaf), tree), with_children)


def at[L](tree: Tree[L], path: Iterable[int]) -> Tree[L]:
    """The subtree at the end of a path. O(its length)."""
    require_tree(tree, "at")
    return _descend(tree, path)[1]


def replace[L](tree: Tree[L], path: Iterable[int], subtree: Tree[L]) -> Tree[L]:
    """With a subtree, given the tree's schema, at the end of a path.

    The summaries above it stay as they were; `refit` counts them all afresh.
    """
    require_tree(tree, "replace")
    require_tree(subtree, "replace")
    above, _ = _descend(tree, path)
    subtree = _graft(subtree, tree) if above else subtree
    for node, branch in reversed(above):
        before, after = node.children[:branch], node.children[branch + 1 :]
        subtree = with_children(node, (*before, subtree, *after))
    return subtree


def path_of[L](tree: Tree[L], row: AnyRow) -> tuple[int, ...]:
    """The path to a row's leaf."""
    require_tree(tree, "path_of")
    cells, path = as_mapping(tree, row), []
    while isinstance(tree, Node):
        (branch, _), *others = taken(tree, cells)
        if others:
            raise DataError(
                f"{tree.split.feature!r} is {cells[tree.split.feature]!r}, so the row is spread "
                "over several branches; explain gives all its paths"
            )
        path.append(branch)
        tree = tree.children[branch]
    return tuple(path)


def _descend[L](tree: Tree[L], path: Iterable[int]) -> tuple[list[tuple[Node[L], int]], Tree[L]]:
    """Each node on the path with the branch taken there, and the subtree reached."""
    if isinstance(path, str) or not isinstance(path, Iterable):
        raise OptionError(f"path is {path!r:.60}; give a tuple of branch numbers, such as (0, 1)")
    above: list[tuple[Node[L], int]] = []
    for step, branch in enumerate(path, 1):
        if isinstance(tree, Leaf):
            raise OptionError(f"step {step} of the path goes below a leaf; end the path before it")
        if not isinstance(branch, Integral) or not 0 <= branch < len(tree.children):
            raise OptionError(
                f"step {step} of the path is {branch!r:.60}; the test of {tree.split.feature!r} "
                f"there has the branches 0 to {len(tree.children) - 1}"
            )
        above.append((tree, int(branch)))
        tree = tree.children[int(branch)]
    return above, tree


def _graft[L](subtree: Tree[L], onto: Tree[L]) -> Tree[L]:
    if not isinstance(subtree, Leaf | Node):
        raise ModelError(f"a leaf would become {subtree!r:.60}; give a Leaf or a Node")
    moved, costs = with_schema(subtree, onto.schema), onto.schema.costs
    # Labels that were merely the likeliest come under the tree's costs. Chosen ones stay.
    if costs and not subtree.schema.costs and subtree.weight and subtree == relabelled(subtree, ()):
        return relabelled(moved, costs)
    return moved
