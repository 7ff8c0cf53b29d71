"""Passes over a tree in preorder: weakest links, shrinkage, and the errors of held-out rows."""

import numpy as np

from functree.kernels.big_ints import BigInts, add_into, floats_as_big_ints, quotient_rounded_up
from functree.kernels.types import Floats, FloatTable, Int32s, Ints

__all__ = [
    "break_evens",
    "class_weights",
    "floats_as_big_ints",
    "least_below",
    "smooth_down",
    "smooth_listed",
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


def trusts(parent: Ints, rows: Floats, strength: float) -> Floats:
    """How much of the step down to each node is taken: little, from a parent of few rows."""
    trust = np.full(len(parent), 1.0)
    if strength > 0:
        for node in range(1, len(parent)):
            above = parent[node]
            # It must not rise down a path, as it would below a graft of more rows than its place.
            trust[node] = min(rows[above] / (rows[above] + strength), trust[above])
    return trust


def smooth_down(parent: Ints, rows: Floats, strength: float, table: FloatTable) -> None:
    """Shorten each step from a parent's line of the table to its child's."""
    trust = trusts(parent, rows, strength)
    for node in range(len(parent) - 1, 0, -1):
        for k in range(table.shape[1]):
            table[node, k] -= table[parent[node], k]
    for node in range(1, len(parent)):
        for k in range(table.shape[1]):
            table[node, k] = table[parent[node], k] + trust[node] * table[node, k]


def smooth_listed(
    parent: Ints,
    rows: Floats,
    strength: float,
    start: Ints,
    keys: Int32s,
    own: Floats,
    asked_start: Ints,
    asked: Int32s,
    classes: int,
    tolerance: float,
) -> tuple[Ints, Floats, Floats]:
    """Of the table that `smooth_down` would make from each node's list of shares: each line's
    first largest column, the cells that are `asked` for, and each line's sum of squares.

    To be shrunk, a node may list only classes that its parent does. The step down to it then
    changes no others, so a single `line` serves the whole walk.
    """
    trust, smooth = trusts(parent, rows, strength), np.zeros(len(own))
    label, squares = np.empty(len(parent), np.int64), np.empty(len(parent))
    # The same two, among the classes that a node does not list.
    rest_label, rest_squares = np.full(len(parent), NONE, np.int64), np.zeros(len(parent))
    line, place, found = np.zeros(classes), np.full(classes, NONE, np.int64), np.empty(len(asked))
    for node in range(len(parent)):
        above, first, unshrunk = parent[node], start[node], trust[node] == 1
        best, total = int(rest_label[above]), rest_squares[above]
        for i in range(first, start[node + 1]):
            place[keys[i]] = i
        for i in range(start[above], start[above + 1]):
            k = int(keys[i])
            listed = place[k] >= first
            line[k] = smooth[i] + trust[node] * ((own[place[k]] if listed else 0.0) - own[i])
            if not listed:
                best, total = likelier(line, best, k, tolerance), total + line[k] * line[k]
        rest_label[node], rest_squares[node] = best, total
        for i in range(first, start[node + 1]):
            k = int(keys[i])
            smooth[i] = own[i] if unshrunk else line[k]
            line[k] = smooth[i]
            best, total = likelier(line, best, k, tolerance), total + line[k] * line[k]
        label[node], squares[node] = best, total
        for i in range(asked_start[node], asked_start[node + 1]):
            found[i] = 0.0 if unshrunk and place[asked[i]] < first else line[asked[i]]
    return label, found, squares


def likelier(line: Floats, best: int, other: int, tolerance: float) -> int:
    """Of two classes, the first unless the second has a larger share by more than `tolerance`."""
    if best == NONE:
        return other
    first, second = min(best, other), max(best, other)
    return second if line[second] - line[first] > tolerance else first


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
    """For each node, the weighted distance, or its square, of those rows from the node's value."""
    errors = np.zeros(len(parent))
    for row in range(len(at)):
        node = int(at[row])
        while node != NONE:
            gap = abs(actual[row] - value[node])
            errors[node] += weights[row] * (gap * gap if squared else gap)
            node = int(parent[node]) if node else NONE
    return errors
