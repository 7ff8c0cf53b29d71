"""Judging a forest and its features by the rows that each tree did not see."""

from collections.abc import Hashable, Sequence
from functools import reduce

import numpy as np

from functree.data.dataset import Dataset
from functree.data.task import classes_of, measurements_of
from functree.kernels.out_of_bag import add_out_of_bag
from functree.kernels.routes import TrainingRows
from functree.kernels.types import Floats, FloatTable, Ints
from functree.measures.exact import unit_for
from functree.predicting.cells import Query
from functree.predicting.choice import chosen
from functree.predicting.routing import cell_table, inputs_of, routes_of
from functree.predicting.votes import means_of, shares_of
from functree.selection.cases import Cases
from functree.selection.scores import Predictions, scores_of
from functree.values.arrays import Arrays
from functree.workers import in_parallel

type _Sums = tuple[FloatTable, Floats, Floats]  # of votes, voters and credits

_MOST_SUMS = 1 << 24
_GROUPS = 4  # of trees, each added up by one thread; fixed, so that sums round alike anywhere
_ROWS_AT_ONCE = 1 << 20  # times trees, in one call


def out_of_bag(
    data: Dataset[Hashable],
    cases: Cases,
    trees: Sequence[Arrays],
    samples: Sequence[Ints],
    seeds: Sequence[int],
) -> tuple[float | None, tuple[float, ...]]:
    """The accuracy or R², and each feature's share of the credit; nothing if no row was unseen.

    `samples` has how many cases of each row each tree was grown on.
    """
    schema, size = trees[0].schema, len(data)
    width = len(schema.labels) or 1
    inputs = inputs_of(trees, Query(schema, data))
    cells = cell_table(trees[0], inputs, slice(0, size))
    label = classes_of(data).codes.astype(np.int32) if schema.labels else np.zeros(0, np.int32)
    value = np.zeros(0) if schema.labels else measurements_of(data)
    copies = cases.times()
    weight = copies.astype(np.float64) * (data.weights.values if data.weights else 1)
    # The cases of a group come together, so they are as one copy.
    copies = copies.clip(0, 1) if data.groups else copies
    training = TrainingRows(cases.rows, copies, weight, label, value, unit_for(value))
    votes = [shares_of(tree) if schema.labels else means_of(tree, len(trees)) for tree in trees]
    judged = list(zip(routes_of(trees, inputs), votes, samples, seeds, strict=True))

    def add_up(group: int) -> _Sums:
        sums = np.zeros((size, width)), np.zeros(size), np.zeros(len(cells))
        for start in range(group, len(trees), stride := groups * max(_ROWS_AT_ONCE // size, 1)):
            add_out_of_bag(judged[start : start + stride : groups], cells, training, *sums)
        return sums

    # A table of many classes takes much room, so then there are fewer of them.
    groups = max(min(_GROUPS, len(trees), _MOST_SUMS // (size * width)), 1)
    totals, voters, credits = reduce(
        _added, in_parallel(add_up, range(groups), 6 * size * len(trees))
    )
    if not len(rows := cases.rows[voters[cases.rows] > 0]):
        return None, ()
    means = totals[rows]
    means /= voters[rows, None]
    if schema.labels:
        found = Predictions(
            schema.labels, label[rows].astype(np.intp), chosen(means, schema), weight[rows]
        )
    else:
        found = Predictions((), value[rows], means[:, 0] * len(trees), weight[rows])
    # A feature's presence is an input of its own.
    earned = (
        credits.reshape(-1, len(schema.features) or 1).sum(axis=0).clip(0)[: len(schema.features)]
    )
    return scores_of(found, leaves=0).score, tuple((earned / (earned.sum() or 1)).tolist())


def _added(sums: _Sums, others: _Sums) -> _Sums:
    for own, other in zip(sums, others, strict=True):
        own += other
    return sums
