"""What each test of a tree saves, from its array form."""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from functree.measures.exact import MOST_EXACT_WEIGHT, Amount, amount
from functree.measures.impurity import (
    SMALLEST_ERROR,
    AnyLoss,
    drop_between,
    impurity,
    leaf_cost,
    without_noise,
)
from functree.values.arrays import TreeArrays
from functree.values.nodes import summary_at


def drop_at[L](tree: TreeArrays[L], node: int, loss: AnyLoss[L]) -> Amount:
    below = [summary_at(tree, child) for child in tree.children(node)]
    return drop_between(summary_at(tree, node), below, loss)


def drops[L](tree: TreeArrays[L], loss: AnyLoss[L]) -> list[Amount]:
    """`drop_at` each node, and 0 at a leaf, with each cost worked out once."""
    is_leaf = tree.is_leaf.tolist()
    if (found := _costs(tree, loss)) is None:
        return [0 if leaf else drop_at(tree, node, loss) for node, leaf in enumerate(is_leaf)]
    costs, exact = found
    falls = list(costs)
    for cost, parent in zip(costs[1:], tree.parent[1:].tolist(), strict=True):
        falls[parent] -= cost
    return [
        0 if leaf else fall if exact else without_noise(fall, cost)
        for leaf, fall, cost in zip(is_leaf, falls, costs, strict=True)
    ]


def _costs[L](tree: TreeArrays[L], loss: AnyLoss[L]) -> tuple[list[Amount], bool] | None:
    """Each node's cost as a leaf and whether all are exact, or None if nodes differ in that."""
    if not isinstance(loss, str):
        return [leaf_cost(summary_at(tree, node), loss) for node in range(len(tree))], True
    if tree.schema.labels:
        counts = tree.counts.values
        if not len(counts) or (counts % 1).any() or tree.weight.max() > MOST_EXACT_WEIGHT:
            return None
        cost, whole = (
            cache(lambda own: impurity(own, loss)),
            tuple(counts.astype(np.int64).tolist()),
        )
        return [cost(whole[a:b]) for a, b in pairwise(tree.counts.start.tolist())], True
    errors = tree.squared_error if loss == "squared_error" else None
    if (
        errors is None
        or not errors[~tree.is_leaf].min(initial=1) > SMALLEST_ERROR
        or errors.max() == math.inf
    ):
        return None
    return [amount(error) if error else 0 for error in errors.tolist()], False
