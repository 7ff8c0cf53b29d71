"""Sending many rows down a tree. `cells[input, row]` is a number or a code, and NaN if missing."""

import math

import numpy as np

from functree.kernels.routes import SPREAD, Routes, Votes
from functree.kernels.types import Floats, FloatTable, Int32s, Ints

__all__ = ["add_votes", "children_taken", "landings", "parents", "sizes", "spread_rows"]


def landings(routes: Routes, cells: FloatTable, rows: Ints) -> Int32s:
    """Where each of these rows ends: at a leaf, or at a node that spreads it.

    The rows at a node are `order[start[node] : stop[node]]`, which it divides among its children.
    """
    nodes = len(routes.size)
    start, stop = np.empty(nodes, np.int64), np.empty(nodes, np.int64)
    order, spare = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    at = np.empty(cells.shape[1], np.int32)
    for i in range(len(rows)):
        order[i] = rows[i]
    node, start[0], stop[0] = 0, 0, len(rows)
    while node < nodes:
        if routes.input[node] < 0 or start[node] == stop[node]:
            for i in range(start[node], stop[node]):
                at[order[i]] = node
            node += int(routes.size[node])
            continue
        if math.isnan(routes.bound[node]) or spreads_any(routes, cells, node, order, start, stop):
            divide(routes, cells, node, order, start, stop, at, spare)
        else:
            divide_in_two(routes, cells, node, order, start, stop)
        node += 1
    for i in range(len(rows)):
        spare[i] = at[rows[i]]
    return spare


def spreads_any(
    routes: Routes, cells: FloatTable, node: int, order: Int32s, start: Ints, stop: Ints
) -> bool:
    if routes.default_child[node] == SPREAD:
        for i in range(start[node], stop[node]):
            if math.isnan(cells[routes.input[node], order[i]]):
                return True
    return False


def divide_in_two(
    routes: Routes, cells: FloatTable, node: int, order: Int32s, start: Ints, stop: Ints
) -> None:
    """By a threshold. Every row is swapped, as a branch here could not be predicted."""
    left, right = node + 1, node + 1 + int(routes.size[node + 1])
    line, bound, middle = int(routes.input[node]), routes.bound[node], int(start[node])
    missing_left = routes.default_child[node] == left
    for i in range(start[node], stop[node]):
        row = order[i]
        order[i] = order[middle]
        order[middle] = row
        x = cells[line, row]
        middle += int(not x > bound) if missing_left else int(x <= bound)
    start[left], stop[left], start[right], stop[right] = start[node], middle, middle, stop[node]


def divide(
    routes: Routes,
    cells: FloatTable,
    node: int,
    order: Int32s,
    start: Ints,
    stop: Ints,
    at: Int32s,
    spare: Int32s,
) -> None:
    """By any test, with a counting sort. Rows that are spread stay at the node."""
    child, moving = node + 1, 0
    while child < node + routes.size[node]:
        stop[child] = 0
        child += int(routes.size[child])
    for i in range(start[node], stop[node]):
        row = order[i]
        child = child_for(routes, node, cells[routes.input[node], row])
        at[row] = node if child == SPREAD else child
        if child != SPREAD:
            spare[moving] = row
            stop[child] += 1
            moving += 1
    child, edge = node + 1, int(start[node])
    while child < node + routes.size[node]:
        start[child], stop[child], edge = edge, edge, edge + int(stop[child])
        child += int(routes.size[child])
    for i in range(moving):
        child = int(at[spare[i]])
        order[stop[child]] = spare[i]
        stop[child] += 1


def child_for(routes: Routes, node: int, x: float) -> int:
    """The child that a cell goes to, or SPREAD."""
    if math.isnan(x):
        return int(routes.default_child[node])
    if not math.isnan(routes.bound[node]):
        return node + 1 + int(routes.size[node + 1]) * int(x > routes.bound[node])
    code, low = int(x), int(routes.member_start[node])
    count = int(routes.member_start[node + 1]) - low
    while count > 1:  # a binary search
        half = count >> 1
        low += half * int(routes.member_code[low + half] <= code)
        count -= half
    if routes.member_code[low] == code:
        return int(routes.member_child[low])
    return int(routes.default_child[node])


def spread(routes: Routes, cells: FloatTable, row: int, top: int) -> list[tuple[int, float]]:
    """Each leaf below `top` that a part of the row reaches, left to right, with that part.

    A part is NaN where a node has no training weight to share the row by.
    """
    reached: list[tuple[int, float]] = []
    pending = [(top, 1.0)]
    while pending:
        node, part = pending.pop()
        if routes.input[node] < 0:
            reached.append((node, part))
            continue
        child = child_for(routes, node, cells[routes.input[node], row])
        if child != SPREAD:
            pending.append((child, part))
            continue
        children, total = [node + 1], float(routes.weight[node + 1])
        while children[-1] + routes.size[children[-1]] < node + routes.size[node]:
            children.append(children[-1] + int(routes.size[children[-1]]))
            total += routes.weight[children[-1]]
        if total == 0:
            reached.append((node, np.nan))
        while children:
            child = children.pop()
            if routes.weight[child] > 0:
                pending.append((child, part * (routes.weight[child] / total)))
    return reached


def spread_rows(routes: Routes, cells: FloatTable, at: Int32s) -> tuple[Ints, Ints, Floats]:
    """For the rows that landed at an inner node, the row, leaf and share of each of their parts."""
    parts: list[tuple[int, int, float]] = []
    for row in range(len(at)):
        if routes.input[at[row]] >= 0:
            for leaf, share in spread(routes, cells, row, int(at[row])):
                parts.append((row, leaf, share))
    rows, leaves = np.empty(len(parts), np.int64), np.empty(len(parts), np.int64)
    shares = np.empty(len(parts))
    for i in range(len(parts)):
        rows[i], leaves[i], shares[i] = parts[i]
    return rows, leaves, shares


def add_votes(
    routes: list[Routes], votes: list[Votes], cells: FloatTable, totals: FloatTable
) -> None:
    """Add to `totals[row, label]` the votes of the leaves that the row reaches in each tree."""
    rows = np.empty(cells.shape[1], np.int64)
    for row in range(len(rows)):
        rows[row] = row
    for tree in range(len(routes)):
        own, its_votes = routes[tree], votes[tree]
        at = landings(own, cells, rows)
        for row in range(len(rows)):
            if own.input[at[row]] < 0:
                add_vote(its_votes, at[row], 1.0, totals, row)
            else:
                add_row_votes(own, its_votes, cells, row, at[row], 1.0, totals)


def add_row_votes(
    routes: Routes,
    votes: Votes,
    cells: FloatTable,
    row: int,
    at: int,
    part: float,
    totals: FloatTable,
) -> None:
    if routes.input[at] < 0:
        add_vote(votes, at, part, totals, row)
    else:
        for leaf, share in spread(routes, cells, row, at):
            add_vote(votes, leaf, part * share, totals, row)


def add_vote(votes: Votes, leaf: int, share: float, totals: FloatTable, row: int) -> None:
    if len(votes.start) == 0:
        totals[row, 0] += share * (votes.amount[leaf] / votes.total[0])
    else:
        for j in range(votes.start[leaf], votes.start[leaf + 1]):
            totals[row, votes.label[j]] += share * (votes.amount[j] / votes.total[leaf])


def children_taken(
    size: Int32s, default: Int32s, member_start: Ints, member_branch: Int32s
) -> tuple[Int32s, Int32s]:
    """The child at each node's default branch, and at the branch of each member."""
    default_child = np.full(len(size), SPREAD, np.int32)
    member_child, children = np.empty(len(member_branch), np.int32), np.empty(len(size), np.int32)
    for node in range(len(size)):
        branches, child = 0, node + 1
        while child < node + size[node]:
            children[branches] = child
            branches, child = branches + 1, child + int(size[child])
        if branches and default[node] != SPREAD:
            default_child[node] = children[default[node]]
        if len(member_branch):
            for j in range(member_start[node], member_start[node + 1]):
                member_child[j] = children[member_branch[j]]
    return default_child, member_child


def sizes(branches: Int32s) -> Int32s:
    """The nodes in each subtree, from how many children each node has."""
    size = np.full(len(branches), 1, np.int32)
    for node in range(len(size) - 1, -1, -1):
        for _ in range(branches[node]):
            size[node] += size[node + size[node]]
    return size


def parents(size: Int32s) -> tuple[Ints, Ints]:
    """Each node's parent, the root being its own, and its depth."""
    parent, depth = np.zeros(len(size), np.int64), np.zeros(len(size), np.int64)
    for node in range(len(size)):
        child = node + 1
        while child < node + size[node]:
            parent[child], depth[child] = node, depth[node] + 1
            child += int(size[child])
    return parent, depth
