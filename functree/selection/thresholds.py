"""Thresholds that are short to write, and part the training rows as before."""

import math
from typing import cast

import numpy as np
from attrs import evolve

from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.predicting.cells import Query
from functree.predicting.routing import ends
from functree.values.arrays import TreeArrays

_DAY = 86_400
_FLOAT32_ERROR = 2.0**-22


def with_short_thresholds[L](tree: TreeArrays[L], data: Dataset[L]) -> TreeArrays[L]:
    """`J48`'s stay, since they are values from the table. O(rows × depth)."""
    tests = [i for i in np.isfinite(tree.threshold).nonzero()[0].tolist() if tree.size[i] > 1]
    if not tests or tree.default[tests[0]] < 0:
        return tree
    at = ends(tree, Query(tree.schema, data))
    order = at.argsort()  # the rows of a subtree are now adjacent
    first = at[order].searchsorted(np.arange(len(tree) + 1)).tolist()
    columns, thresholds = {column.name: column for column in data.columns}, tree.threshold.copy()
    for node in tests:
        column = cast("Numeric", columns[tree.inputs[tree.input[node]].feature])
        values = column.values[order[first[node] : first[node + tree.size[node]]]]
        middle = thresholds.item(node)
        low, high = float(values[values <= middle].max()), float(values[values > middle].min())
        thresholds[node] = (short_date if column.dates else short_number)(low, middle, high)
    return evolve(tree, threshold=thresholds)


def short_number(low: float, middle: float, high: float) -> float:
    """The number of fewest decimals from `low` to before `high`, as near the middle as may be.

    It is `low` itself only if that is whole, and never next to either end, since a fraction may be
    stored as a little more or less.

    >>> short_number(1472.5, 1472.99, 1473.48), short_number(2.0, 2.5, 3.0)
    (1473.0, 2.0)
    >>> short_number(1.7, 1.75, 1.8), short_number(120.0, 305.0, 490.0)
    (1.75, 300.0)
    """
    if low.is_integer() and high - low <= 1:
        return low
    if not math.isfinite(10 * (abs(low) + abs(high))):
        return middle
    coarsest = -math.ceil(math.log10(high - low))
    rounded = (round(middle, decimals) + 0.0 for decimals in range(coarsest, coarsest + 3))
    margin = min(_FLOAT32_ERROR * max(abs(low), abs(high)), (high - low) / 4)
    return next((short for short in rounded if low + margin < short < high - margin), middle)


def short_date(low: float, middle: float, high: float) -> float:
    """Midnight if it can be, or else a whole hour, minute or second."""
    for unit in (_DAY, 3600, 60, 1):
        for short in (round(middle / unit) * unit, middle // unit * unit):
            if low <= short < high:
                return short
    return middle
