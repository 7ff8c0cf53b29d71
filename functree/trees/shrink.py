"""Smoother predictions: a place with few rows is pulled towards the places above it."""

from collections.abc import Iterable, Iterator

import numpy as np
from attrs import evolve

from functree.kernels.shrinking import smooth_down
from functree.kernels.types import Floats
from functree.predicting.choice import chosen
from functree.predicting.votes import means_of
from functree.trees.shares import Shares, counted_shares
from functree.values.algorithm import require_amount
from functree.values.arrays import Arrays, TreeArrays
from functree.values.errors import ModelError
from functree.values.flatten import arrays_of
from functree.values.nodes import tree_at
from functree.values.tree import Tree, require_tree

# What each node says when it is a leaf: its class probabilities, or in regression its value.
type Answers = Shares | Floats


def shrink[L](tree: Tree[L], *, strength: float = 10) -> Tree[L]:
    """The same tests and counts, with smoother probabilities or values. O(nodes × classes).

    With p the class shares or the mean, the root keeps q = p, and each child gets
    q(parent) + (p(child) − p(parent)) / (1 + strength / rows(parent)). Labels follow q. It starts
    from the counts each time, so a strength of 0 undoes it.

    >>> from functree import CART, dataset, grow, probabilities
    >>> tree = grow(dataset({"x": range(10), "y": ["a"] * 5 + ["b"] * 5}), CART())
    >>> probabilities(shrink(tree), {"x": 0})
    {'a': 0.75, 'b': 0.25}
    """
    require_tree(tree, "shrink")
    require_amount("strength", strength)
    if not tree.weight:
        raise ModelError("shrink needs training counts, and this tree carries none")
    arrays = arrays_of(tree)
    if not strength and arrays.shares is None and arrays.unshrunk is None:
        return tree
    return tree_at(shrunk(arrays, float(strength)))


def shrunk[L](tree: TreeArrays[L], strength: float) -> TreeArrays[L]:
    (answers,) = answers_at(tree, [strength])
    plain = evolve(tree, schema=evolve(tree.schema, strength=strength), as_grown=False)
    if isinstance(answers, Shares):
        label = chosen(shares := answers.table(), tree.schema).astype(np.int32)
        return evolve(plain, label=label, shares=shares if strength else None)
    return evolve(plain, labels=(), label=answers, unshrunk=_values(tree) if strength else None)


def answers_at(tree: Arrays, strengths: Iterable[float]) -> Iterator[Answers]:
    own = counted_shares(tree) if tree.schema.labels else _values(tree)
    for strength in strengths:
        if isinstance(own, Shares):
            yield evolve(own, strength=strength)
        else:
            smooth = own.copy()
            if strength:
                smooth_down(tree.parent, tree.rows, strength, smooth[:, None])
            yield smooth


def _values(tree: Arrays) -> Floats:
    """A regression's values before any shrinking."""
    values = means_of(tree, 1).amount
    if tree.unshrunk is None:
        return values
    return np.where(np.isnan(tree.unshrunk), values, tree.unshrunk)
