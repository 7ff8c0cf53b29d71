"""A table's distinct rows, in an order that does not depend on the one they came in.

Whatever is drawn at random is drawn from these, so shuffling a table changes nothing, and a row
with a count of 3 is the same as three rows.
"""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
from attrs import frozen

from functree.data.column import Categorical, Codes, Column
from functree.data.dataset import Dataset
from functree.kernels.ranking import few_ranks
from functree.kernels.types import Ints


@frozen(eq=False)
class Cases:
    """`order` sorts the table. `rows` has one of each run of equal rows, and `counts` its cases."""

    order: Ints
    rows: Ints
    counts: Ints

    @cached_property
    def total(self) -> int:
        return int(self.counts.sum())

    def times(self) -> Ints:
        """For each row of the table, its cases once equal rows have given theirs to one of them."""
        times = np.zeros(len(self.order), np.intp)
        times[self.rows] = self.counts
        return times


def cases_of(data: Dataset[Hashable]) -> Cases:
    """Sorted by target, then by each feature, then by weight, group and time."""
    roles = [column for column in (data.weights, data.groups, data.time) if column is not None]
    key, span = np.zeros(len(data), np.int64), 1
    for column in (data.target, *data.columns, *roles):
        ranks, count = ranks_of(column)
        if span * count >= 2**63:
            distinct, key = np.unique(key, return_inverse=True)
            if (span := len(distinct)) == len(data):
                break
        key, span = key * count + ranks, span * count
        if count == len(data):
            break
    order = key.argsort()  # rows that still tie are equal, so their order cannot matter
    starts = np.flatnonzero(np.diff(key[order], prepend=-1))
    counts = np.add.reduceat(data.row_counts[order].astype(np.intp), starts)
    return Cases(order, order[starts], counts)


def ranks_of(column: Column) -> tuple[Codes, int]:
    """Each cell's place among the column's values, and how many values there are."""
    if isinstance(column, Categorical):
        return column.codes, len(column.categories)
    codes, first_rows = few_ranks(column.values.view(np.int64), 256)
    if len(codes):
        return codes, len(first_rows)
    distinct, ranks = np.unique(column.values, return_inverse=True)
    return ranks, len(distinct)
