"""What a notebook shows for a tree."""

from collections.abc import Hashable

from functree.exports.svg import to_svg
from functree.exports.text import to_text
from functree.values.tree import Leaf, Node, Tree, shown_in_notebook

_MOST_ENDS = 48
_MOST_DEPTH = 8
_MOST_BRANCHES = 200


@shown_in_notebook.register(Leaf)
@shown_in_notebook.register(Node)
def mime_bundle(tree: Tree[Hashable]) -> dict[str, str]:
    """A picture and a text of as many levels as fit in a cell's output."""
    level, ends, depth = [tree], 1, 0
    while depth < _MOST_DEPTH:
        nodes = [top for top in level if isinstance(top, Node)]
        ends += sum(len(node.children) - 1 for node in nodes)
        if ends > (_MOST_ENDS if depth else _MOST_BRANCHES):
            break
        level, depth = [child for node in nodes for child in node.children], depth + 1
    return {
        "image/svg+xml": to_svg(tree, max_depth=depth),
        "text/plain": to_text(tree, max_depth=depth),
    }
