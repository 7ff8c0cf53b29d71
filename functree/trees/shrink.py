"""Smoother predictions: a place with few rows is pulled towards the places above it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from attrs import evolve

from functree.kernels.pruning import smooth_down
from functree.kernels.types import Floats, FloatTable, Ints
from functree.predicting.choice import chosen
from functree.predicting.votes import as_table, means_of, shares_of
from functree.values.algorithm import require_amount
from functree.values.arrays import Arrays, TreeArrays
from functree.values.errors import ModelError
from functree.values.flatten import arrays_of
from functree.values.summary import L
from functree.values.tree import Tree, require_tree


class Answers(NamedTuple):
    """What each node, or row, is given: a class's position and the probabilities, or a value."""

    label: Ints | Floats
    shares: FloatTable | None = None


def shrink(tree: Tree[L], *, strength: float = 10) -> Tree[L]:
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
    if not strength and not tree.summary.shares and tree.summary.unshrunk is None:
        return tree
    return shrunk(arrays_of(tree), float(strength)).tree()


def shrunk(tree: TreeArrays[L], strength: float) -> TreeArrays[L]:
    ((label, shares),) = answers_at(tree, [strength])
    plain = evolve(tree, schema=evolve(tree.schema, strength=strength), as_grown=False)
    if shares is not None:
        return evolve(plain, label=label.astype(np.int32), shares=shares if strength else None)
    return evolve(plain, labels=(), label=label, unshrunk=_values(tree) if strength else None)


def answers_at(tree: Arrays, strengths: Iterable[float]) -> Iterator[Answers]:
    """Those of every node, at each strength in turn."""
    if classes := len(tree.schema.labels):
        counted = tree if tree.shares is None else evolve(tree, shares=None)
        own = as_table(shares_of(counted), np.arange(len(tree)), len(tree.labels))[:, :classes]
    else:
        own = _values(tree)[:, None]
    for strength in strengths:
        smooth = own.copy()
        if strength:
            smooth_down(tree.parent, tree.rows, np.ascontiguousarray(own), strength, smooth)
        if classes:
            shares = smooth.clip(0, 1, out=smooth)  # rounding may overshoot
            yield Answers(chosen(shares, tree.schema), shares)
        else:
            yield Answers(smooth[:, 0].copy())


def _values(tree: Arrays) -> Floats:
    """A regression's values before any shrinking."""
    values = means_of(tree, 1).amount
    if tree.unshrunk is None:
        return values
    return np.where(np.isnan(tree.unshrunk), values, tree.unshrunk)
