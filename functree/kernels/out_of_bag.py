"""What the trees of a forest make of the rows that they did not see."""

import math
from typing import NamedTuple

import numpy as np

from functree.kernels.chance import mixed
from functree.kernels.routes import Routes, TrainingRows, Votes
from functree.kernels.routing import add_row_votes, send_down
from functree.kernels.structure import parents
from functree.kernels.types import Floats, FloatTable, Int32s, Ints

__all__ = ["add_out_of_bag"]

FEW_COPIES = 16  # of a row; with more, one hardly changes a tree, and chance would weigh too much


class LeftOut(NamedTuple):
    """A tree left out the `share` of each of these rows' cases, and they end `at` these nodes."""

    rows: Int32s
    share: Floats
    at: Int32s  # by row of the table


def add_out_of_bag(
    trees: list[tuple[Routes, Votes, Ints, int]],
    cells: FloatTable,
    training: TrainingRows,
    totals: FloatTable,
    voters: Floats,
    credits: Floats,
) -> None:
    """Add the trees' votes to `totals`, and to `credits[input]` what their tests earned.

    Each tree comes with the number of times that it drew each row, and its seed. One of a row's few
    copies stands for them all, and the tree votes if by chance it missed that one.
    """
    for routes, votes, times, seed in trees:
        left_out = left_out_by(routes, cells, times, training)
        for i in range(len(left_out.rows)):
            row = left_out.rows[i]
            missed = mixed(mixed(mixed(seed) + i) + 1) < left_out.share[i] * 2.0**32
            if missed or training.copies[row] > FEW_COPIES:
                add_row_votes(routes, votes, cells, row, left_out.at[row], totals)
                voters[row] += 1
        parent, _ = parents(routes.size)
        if len(votes.start):
            credit_shares(routes, votes, parent, left_out, training, credits)
        else:
            credit_means(routes, votes.amount, parent, left_out, training, credits)


def left_out_by(routes: Routes, cells: FloatTable, times: Ints, training: TrainingRows) -> LeftOut:
    """The rows that a bootstrap missed. Of c copies drawn t times, that is (1 − 1/c)^t of them."""
    found, count = np.empty(len(times), np.int32), 0
    for row in training.rows:
        found[count] = row
        count += int(training.copies[row] > min(times[row], 1))
    rows, moving, share = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count)
    for i in range(count):
        row = int(found[i])
        rows[i], moving[i] = row, row
        share[i] = math.pow(1 - 1 / training.copies[row], times[row]) if times[row] else 1.0
    send_down(routes, cells, moving, found)
    return LeftOut(rows, share, found)


def credit_shares(
    routes: Routes,
    votes: Votes,
    parent: Ints,
    left_out: LeftOut,
    training: TrainingRows,
    credits: Floats,
) -> None:
    """A test earns the rise in the share of each row's own class, from the node to its child."""
    passing = np.zeros(len(votes.label))  # by node and class
    for i in range(len(left_out.rows)):
        row, node = left_out.rows[i], int(left_out.at[left_out.rows[i]])
        weight = left_out.share[i] * training.weight[row]
        entry = entry_of(votes, node, training.label[row])
        while entry < 0 and node:  # below the last node that has the class, its share is 0
            node = int(parent[node])
            entry = entry_of(votes, node, training.label[row])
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
    routes: Routes,
    means: Floats,
    parent: Ints,
    left_out: LeftOut,
    training: TrainingRows,
    credits: Floats,
) -> None:
    """A test earns the shift to each child's mean, times how far its rows are from the others.

    Distances from the node's own mean would give credit for the error in that mean.
    """
    weights, sums = np.zeros(len(parent)), np.zeros(len(parent))  # of deviations from the mean
    for i in range(len(left_out.rows)):
        row, node = left_out.rows[i], int(left_out.at[left_out.rows[i]])
        weight = left_out.share[i] * training.weight[row]
        weights[node] += weight
        sums[node] += weight * (training.value[row] / training.unit - means[node] / training.unit)
    shifts = np.empty(len(parent))
    for node in range(len(parent) - 1, 0, -1):
        above = parent[node]
        shifts[node] = means[node] / training.unit - means[above] / training.unit
        weights[above] += weights[node]
        sums[above] += sums[node] + weights[node] * shifts[node]
    for node in range(1, len(parent)):
        above = parent[node]
        part = weights[node] / weights[above] if weights[node] else 0.0
        excess = sums[node] + weights[node] * shifts[node] - part * sums[above]
        read = int(routes.input[above])  # mypy takes a minute over three nested subscripts
        credits[read] += excess * shifts[node]
