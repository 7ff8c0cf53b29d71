"""Shrinking a tree's answers: each step down from a parent of few rows is shortened."""

import numpy as np

from functree.kernels.types import Floats, FloatTable, Int32s, Ints

__all__ = ["smooth_down", "smooth_listed"]

NONE = -1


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
