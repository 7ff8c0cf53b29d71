"""Passes over a tree in preorder: its weakest links, and the errors of held-out rows."""

import numpy as np

from functree.kernels.big_ints import BigInts, add_into, floats_as_big_ints, quotient_rounded_up
from functree.kernels.types import Floats, Int32s, Ints

__all__ = [
    "break_evens",
    "class_weights",
    "floats_as_big_ints",
    "least_below",
    "value_errors",
]

NONE = -1


def break_evens(parent: Ints, branches: Ints, saved: BigInts) -> Floats:
    """For each node, the least α at which pruning leaves no test there. O(nodes × log nodes).

    `saved` is each test's drop in cost, and is used up. A node with no `branches` gets -infinity.
    """
    alpha, added = np.full(len(parent), -np.inf), np.empty(len(parent), np.int64)
    # Each node is the top of a skew heap of the tests below it that would go before it does.
    heap = np.full(2 * len(parent), NONE, np.int64)  # its two children
    for node in range(len(parent) - 1, -1, -1):
        if branches[node] == 0:
            continue
        added[node] = branches[node] - 1
        alpha[node] = quotient_rounded_up(saved, node, int(added[node]))
        while heap[2 * node] != NONE and alpha[heap[2 * node]] >= alpha[node]:
            top = int(heap[2 * node])  # that test lasts only as long as this one
            heap[2 * node] = heap[2 * top]
            merge(heap, alpha, node, int(heap[2 * top + 1]))
            add_into(saved, node, top)
            added[node] += added[top]
            alpha[node] = quotient_rounded_up(saved, node, int(added[node]))
        if node:
            merge(heap, alpha, int(parent[node]), node)
    for node in range(len(parent)):
        alpha[node] = min(alpha[node], alpha[parent[node]])
    return alpha


def least_below(parent: Ints, values: Floats) -> None:
    """Lower each node's value to the least in its subtree."""
    for node in range(len(parent) - 1, 0, -1):
        values[parent[node]] = min(values[parent[node]], values[node])


def merge(heap: Ints, key: Floats, at: int, other: int) -> None:
    """Merge another skew heap into the one below `at` on the left. The largest key is on top."""
    side = 0
    while other != NONE:
        below = int(heap[2 * at + side])
        if below == NONE or key[other] > key[below]:
            below, other = other, below
        if side:
            heap[2 * at + 1] = int(heap[2 * at])
        heap[2 * at] = below
        at, side = below, 1


def class_weights(
    parent: Ints, at: Int32s, actual: Ints, weights: Floats
) -> tuple[Ints, Int32s, Floats]:
    """For each node, a list of the classes that land `at` or below it, with their weights.

    The rows come class by class.
    """
    start, latest = np.zeros(len(parent) + 1, np.int64), np.full(len(parent), NONE, np.int64)
    for row in range(len(at)):
        node = int(at[row])
        while latest[node] != actual[row]:
            latest[node] = actual[row]
            start[node] += 1
            node = int(parent[node])
    for node in range(len(parent)):
        start[node + 1] += start[node]
        latest[node] = NONE
    # Each list is filled from its end, which brings `start` back to its beginning.
    keys, sums = np.empty(start[-1], np.int32), np.zeros(start[-1])
    for row in range(len(at)):
        node = int(at[row])
        while node != NONE:
            if latest[node] != actual[row]:
                latest[node] = actual[row]
                start[node] -= 1
                keys[start[node]] = actual[row]
            sums[start[node]] += weights[row]
            node = int(parent[node]) if node else NONE
    return start, keys, sums


def value_errors(
    parent: Ints, at: Int32s, actual: Floats, weights: Floats, value: Floats, squared: bool
) -> Floats:
    """For each node, how far the rows that land `at` or below it are from its value, weighted."""
    errors = np.zeros(len(parent))
    for row in range(len(at)):
        node = int(at[row])
        while node != NONE:
            gap = abs(actual[row] - value[node])
            errors[node] += weights[row] * (gap * gap if squared else gap)
            node = int(parent[node]) if node else NONE
    return errors
