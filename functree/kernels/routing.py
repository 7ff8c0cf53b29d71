"""Sending many rows down a tree. `cells[input, row]` is a number or a code, and NaN if missing."""

import math

import numpy as np

from functree.kernels.keys import has_bit
from functree.kernels.routes import ROUNDING, SPREAD, Routes, Votes
from functree.kernels.types import Floats, FloatTable, Int32s, Ints

__all__ = ["add_votes", "first_best", "send_down", "spread_rows", "subsets_as_bits"]

FEWEST_TO_DIVIDE = 12  # rows at a node; fewer are quicker to step down one by one
STOPPED = -1  # in place of a row that has come to a node which spreads it
LAST_BIT = 62  # of `Routes.right_bits`, for all the categories from there on


def subsets_as_bits(routes: Routes) -> tuple[Floats, Ints]:
    """New `bound` and `right_bits`, with each two-way test of codes below LAST_BIT as bits."""
    bound, right = np.empty(len(routes.bound)), np.zeros(len(routes.bound), np.int64)
    for node in range(len(bound)):
        start, stop = int(routes.member_start[node]), int(routes.member_start[node + 1])
        branches = routes.children.start[node + 1] - routes.children.start[node]
        bound[node], default = routes.bound[node], int(routes.default[node])
        if start == stop or branches != 2 or default == SPREAD:
            continue
        if routes.member_code[stop - 1] < LAST_BIT:
            bound[node], right[node] = np.inf, -default  # every bit is the default at first
            for i in range(start, stop):
                right[node] ^= int(routes.member_branch[i] != default) << int(routes.member_code[i])
    return bound, right


def send_down(routes: Routes, cells: FloatTable, rows: Int32s, at: Int32s) -> None:
    """Set `at[row]` to where each row ends: a leaf, or a node that spreads it. Overwrites `rows`.

    Many rows at a two-way test are divided in two. The rest then all step down, a level at a time.
    """
    moving, pending = 0, [(0, 0, len(rows))]
    while pending:
        node, start, stop = pending.pop()
        if stop - start >= FEWEST_TO_DIVIDE and is_two_way(routes, cells, node, rows, start, stop):
            middle = divide_in_two(routes, cells, node, rows, start, stop)
            pending.append((child_at(routes, node, 1), middle, stop))
            pending.append((node + 1, start, middle))
            continue
        for i in range(start, stop):
            row = rows[i]
            at[row], rows[moving] = node, row
            moving += int(routes.input[node] >= 0)
    while moving:
        step_down(routes, cells, rows, moving, at)
        count, moving = moving, 0
        for i in range(count):  # apart from the steps, so that none waits for the one before
            row = rows[i]
            if row != STOPPED:
                rows[moving] = row
                moving += int(routes.input[at[row]] >= 0)


def step_down(routes: Routes, cells: FloatTable, rows: Int32s, count: int, at: Int32s) -> None:
    """Move the first `count` rows to their children, and overwrite any that is spread."""
    for i in range(count):
        node = int(at[rows[i]])
        branch = branch_for(routes, node, cells[routes.input[node], rows[i]])
        if branch == SPREAD:
            rows[i] = STOPPED
        else:
            at[rows[i]] = child_at(routes, node, branch)


def is_two_way(
    routes: Routes, cells: FloatTable, node: int, rows: Int32s, start: int, stop: int
) -> bool:
    """Whether the node has a bound, and spreads none of these rows."""
    if routes.input[node] < 0 or math.isnan(routes.bound[node]):
        return False
    if routes.default[node] == SPREAD:
        for i in range(start, stop):
            if math.isnan(cells[routes.input[node], rows[i]]):
                return False
    return True


def divide_in_two(
    routes: Routes, cells: FloatTable, node: int, rows: Int32s, start: int, stop: int
) -> int:
    """Gives where the second branch starts. Every row is swapped, since an `if` is mispredicted."""
    read, bound = int(routes.input[node]), routes.bound[node]
    missing_left, middle = routes.default[node] == 0, start
    right = int(routes.right_bits[node]) if len(routes.right_bits) else 0
    for i in range(start, stop):
        row, x = rows[i], cells[read, rows[i]]
        rows[i], rows[middle] = rows[middle], row
        if right:
            middle += 1 - has_bit(right, int(x if x < LAST_BIT else LAST_BIT))  # also for NaN
        else:
            middle += int(not x > bound) if missing_left else int(x <= bound)
    return middle


def branch_for(routes: Routes, node: int, x: float) -> int:
    """The branch that a cell takes, or SPREAD."""
    if math.isnan(x):
        return int(routes.default[node])
    if not math.isnan(routes.bound[node]):
        branch = int(x > routes.bound[node])
        if len(routes.right_bits):  # a number has no bits, and a category is below any bound
            branch |= has_bit(int(routes.right_bits[node]), int(min(abs(x), LAST_BIT)))
        return branch
    code, low = int(x), int(routes.member_start[node])
    count = int(routes.member_start[node + 1]) - low
    while count > 1:  # a binary search
        half = count >> 1
        low += half * int(routes.member_code[low + half] <= code)
        count -= half
    return int(
        routes.member_branch[low] if routes.member_code[low] == code else routes.default[node]
    )


def child_at(routes: Routes, node: int, branch: int) -> int:
    if math.isnan(routes.bound[node]):
        return int(routes.children.node[routes.children.start[node] + branch])
    return node + 1 + int(routes.size[node + 1]) * branch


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
        branch = branch_for(routes, node, cells[routes.input[node], row])
        if branch != SPREAD:
            pending.append((child_at(routes, node, branch), part))
            continue
        branches, total = 2, 0.0
        if math.isnan(routes.bound[node]):
            branches = int(routes.children.start[node + 1] - routes.children.start[node])
        for branch in range(branches):
            total += routes.weight[child_at(routes, node, branch)]
        if total == 0:
            reached.append((node, np.nan))
        for branch in range(branches - 1, -1, -1):
            child = child_at(routes, node, branch)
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
    rows, at = np.empty(cells.shape[1], np.int32), np.empty(cells.shape[1], np.int32)
    for tree in range(len(routes)):
        own, its_votes = routes[tree], votes[tree]
        for row in range(len(rows)):
            rows[row] = row
        send_down(own, cells, rows, at)
        for row in range(len(rows)):
            node = int(at[row])
            if own.input[node] < 0:  # spares most rows a call
                add_vote(its_votes, node, 1.0, totals, row)
            else:
                add_row_votes(own, its_votes, cells, row, node, totals)


def add_row_votes(
    routes: Routes, votes: Votes, cells: FloatTable, row: int, at: int, totals: FloatTable
) -> None:
    if routes.input[at] < 0:
        add_vote(votes, at, 1.0, totals, row)
    else:
        for leaf, share in spread(routes, cells, row, at):
            add_vote(votes, leaf, share, totals, row)


def add_vote(votes: Votes, leaf: int, share: float, totals: FloatTable, row: int) -> None:
    if len(votes.start) == 0:
        totals[row, 0] += share * (votes.amount[leaf] / votes.total[0])
    else:
        for j in range(votes.start[leaf], votes.start[leaf + 1]):
            totals[row, votes.label[j]] += share * (votes.amount[j] / votes.total[leaf])


def first_best(merits: FloatTable, tolerance: float, best: Ints) -> None:
    """For each row, the first column that no later one beats by over `tolerance` or rounding."""
    for row in range(len(best)):
        chosen, most = 0, merits[row, 0]
        for column in range(1, merits.shape[1]):
            better = merits[row, column] - most > max(tolerance, abs(most) * ROUNDING)
            chosen += (column - chosen) * int(better)
            most = merits[row, column] if better else most
        best[row] = chosen
