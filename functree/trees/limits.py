"""Limits as cuts on a tree: each gives the tree that growing under that limit gives."""

from fractions import Fraction
from heapq import heappop, heappush

import numpy as np

from functree.kernels.types import Mask
from functree.measures.drops import drop_at, drops
from functree.measures.exact import Amount, amount
from functree.measures.impurity import Loss
from functree.values.algorithm import Algorithm
from functree.values.arrays import Arrays, TreeArrays


def limited[L](tree: TreeArrays[L], algorithm: Algorithm) -> TreeArrays[L]:
    """By `min_gain` and then by `max_leaves`, both decided exactly."""
    if algorithm.min_gain:
        tree = tree.cut(_below_gain(tree, algorithm.min_gain, algorithm.criterion))
    if algorithm.max_leaves and tree.is_leaf.sum() > algorithm.max_leaves:
        tree = tree.cut(~_best_first(tree, algorithm.max_leaves, algorithm.criterion))
    return tree


def _below_gain(tree: Arrays, min_gain: float, loss: Loss) -> Mask:
    least = Fraction(float(min_gain))
    pairs = zip(drops(tree, loss), tree.weight.tolist(), strict=True)
    return np.array([drop * least.denominator < least.numerator * amount(n) for drop, n in pairs])


def _best_first(tree: Arrays, max_leaves: int, loss: Loss) -> Mask:
    """Splits are taken by weight × drop, leftmost on ties, skipping any that would overshoot."""
    taken, room = np.zeros(len(tree), bool), max_leaves - 1
    offers: list[tuple[Amount, int]] = [(0, 0)]
    while offers and room:
        _, node = heappop(offers)
        if len(children := tree.children(node)) - 1 <= room:
            taken[node], room = True, room - (len(children) - 1)
            for child in children:
                if tree.size[child] > 1:
                    heappush(offers, (-drop_at(tree, child, loss), child))
    return taken
