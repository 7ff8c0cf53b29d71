"""What the trees of a forest make of the rows that they did not see."""

import numpy as np

from functree.kernels.routes import Routes, Unseen, Votes
from functree.kernels.routing import add_row_votes, send_down
from functree.kernels.structure import parents
from functree.kernels.types import Floats, FloatTable, Int32s, Ints

__all__ = ["add_unseen"]


def add_unseen(
    trees: list[tuple[Routes, Votes, Unseen]],
    cells: FloatTable,
    totals: FloatTable,
    voters: Floats,
    credits: Floats,
) -> None:
    """Add the trees' votes to `totals`, and to `credits[input]` what their tests earned."""
    for routes, votes, unseen in trees:
        add_tree(routes, votes, cells, unseen, totals, voters, credits)


def add_tree(
    routes: Routes,
    votes: Votes,
    cells: FloatTable,
    unseen: Unseen,
    totals: FloatTable,
    voters: Floats,
    credits: Floats,
) -> None:
    rows, at = np.empty(len(unseen.rows), np.int32), np.empty(len(voters), np.int32)
    for i in range(len(rows)):
        rows[i] = unseen.rows[i]
    send_down(routes, cells, rows, at)
    for i in range(len(rows)):
        row = unseen.rows[i]
        add_row_votes(routes, votes, cells, row, at[row], unseen.cases[i], totals)
        voters[row] += unseen.cases[i]
    parent, _ = parents(routes.size)
    if len(votes.start):
        credit_shares(routes, votes, parent, at, unseen, credits)
    else:
        credit_means(routes, votes.amount, parent, at, unseen, credits)


def credit_shares(
    routes: Routes, votes: Votes, parent: Ints, at: Int32s, unseen: Unseen, credits: Floats
) -> None:
    """A test earns the rise in the share of each row's own class, from the node to its child."""
    passing = np.zeros(len(votes.label))  # by node and class
    for i in range(len(unseen.rows)):
        row, node = unseen.rows[i], int(at[unseen.rows[i]])
        weight, entry = (
            unseen.cases[i] * unseen.weight[row],
            entry_of(votes, node, unseen.label[row]),
        )
        while entry < 0 and node:  # below the last node that has the class, its share is 0
            node = int(parent[node])
            entry = entry_of(votes, node, unseen.label[row])
            if entry >= 0:
                credits[routes.input[node]] -= weight * votes.amount[entry] / votes.total[node]
        if entry >= 0:
            passing[entry] += weight
    for node in range(len(parent) - 1, 0, -1):
        above = parent[node]
        entry = votes.start[above]
        for own in range(votes.start[node], votes.start[node + 1]):
            while entry + 1 < votes.start[above + 1] and votes.label[entry] != votes.label[own]:
                entry += 1
            rise = votes.amount[own] / votes.total[node] - votes.amount[entry] / votes.total[above]
            credits[routes.input[above]] += passing[own] * rise
            passing[entry] += passing[own]


def entry_of(votes: Votes, node: int, label: int) -> int:
    for entry in range(votes.start[node], votes.start[node + 1]):
        if votes.label[entry] == label:
            return entry
    return -1


def credit_means(
    routes: Routes, means: Floats, parent: Ints, at: Int32s, unseen: Unseen, credits: Floats
) -> None:
    """A test earns each row's deviation from the node's mean, times that of its child's mean."""
    weights, sums = np.zeros(len(parent)), np.zeros(len(parent))
    for i in range(len(unseen.rows)):
        row = unseen.rows[i]
        weight = unseen.cases[i] * unseen.weight[row]
        weights[at[row]] += weight
        sums[at[row]] += weight * (unseen.value[row] / unseen.unit - means[at[row]] / unseen.unit)
    for node in range(len(parent) - 1, 0, -1):
        above = parent[node]
        shift = means[node] / unseen.unit - means[above] / unseen.unit
        deviation = sums[node] + weights[node] * shift
        credits[routes.input[above]] += deviation * shift
        weights[above] += weights[node]
        sums[above] += deviation
