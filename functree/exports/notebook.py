"""What a notebook shows for a tree. Every program imports this, so the exports wait until asked."""

from collections.abc import Hashable

import numpy as np

from functree.values.flatten import arrays_of
from functree.values.tree import Leaf, Node, Tree, shown_in_notebook
lazy from functree.exports.svg import to_svg
lazy from functree.exports.text import to_text

_MOST_ENDS = 48
_MOST_DEPTH = 8
_MOST_BRANCHES = 200


@shown_in_notebook.register(Leaf)
@shown_in_notebook.register(Node)
def mime_bundle(tree: Tree[Hashable]) -> dict[str, str]:
    """A picture and a text of as many levels as fit in a cell's output."""
    arrays = arrays_of(tree)
    finished = np.bincount(arrays.depth[arrays.is_leaf])
    ends = (np.bincount(arrays.depth) + finished.cumsum() - finished)[1:]  # if cut at each depth
    depth = int(np.sum(ends[:_MOST_DEPTH] <= _MOST_ENDS) or np.sum(ends[:1] <= _MOST_BRANCHES))
    return {
        "image/svg+xml": to_svg(tree, max_depth=depth),
        "text/plain": to_text(tree, max_depth=depth),
    }
