"""From class probabilities to a label: the likeliest, or under costs the cheapest."""

from collections.abc import Hashable, Mapping

import numpy as np

from functree.kernels.routes import ROUNDING
from functree.kernels.routing import first_best
from functree.kernels.types import FloatTable, Int32s, Ints, Mask
from functree.values.ragged import Ragged
from functree.values.split import WEKA_TOLERANCE
from functree.values.summary import Schema


def chosen(shares: FloatTable, schema: Schema[Hashable], tolerance: float = ROUNDING) -> Ints:
    """For each row of shares, the `first_best` column.

    The columns are the schema's labels, then any others that leaves were given.
    """
    best = np.empty(len(shares), np.int64)
    first_best(np.ascontiguousarray(merits_of(shares, schema), np.float64), tolerance, best)
    return best


def choice[L](shares: Mapping[L, float], schema: Schema[L], tolerance: float = ROUNDING) -> L:
    """`chosen`, for one row."""
    labels = tuple(dict.fromkeys([*schema.labels, *shares]))
    line = np.array([[shares.get(label, 0.0) for label in labels]])
    return labels[chosen(line, schema, tolerance).item()]


def are_chosen(shares: Ragged[np.float64], label: Int32s, schema: Schema[Hashable]) -> Mask:
    """Whether each place's label is one that its shares would choose, ties included."""
    owners = shares.owners
    if schema.costs:
        width = max(len(schema.labels), int(shares.keys.max()) + 1, int(label.max()) + 1)
        table = np.zeros((len(label), width))
        table[owners, shares.keys] = shares.values
        return _are_nearly_best(merits_of(table, schema), label)
    own = np.bincount(owners, shares.values * (shares.keys == label[owners]), len(label))
    return np.asarray(np.maximum.reduceat(shares.values, shares.start[:-1]) - own <= WEKA_TOLERANCE)


def is_chosen[L](shares: Mapping[L, float], label: L, schema: Schema[L]) -> bool:
    """`are_chosen`, for one place."""
    if not schema.costs:
        return max(shares.values()) - shares.get(label, 0.0) <= WEKA_TOLERANCE
    labels = tuple(dict.fromkeys([*schema.labels, *shares, label]))
    merits = merits_of(np.array([[shares.get(each, 0.0) for each in labels]]), schema)
    return bool(_are_nearly_best(merits, labels.index(label))[0])


def _are_nearly_best(merits: FloatTable, label: Int32s | int) -> Mask:
    own = merits[np.arange(len(merits)), label]
    return np.asarray(merits.max(axis=1) - own <= np.maximum(WEKA_TOLERANCE, abs(own) * ROUNDING))


def merits_of(shares: FloatTable, schema: Schema[Hashable]) -> FloatTable:
    """The shares themselves, or what each label is expected to save, in units of a cheap mistake.

    Only the differences within a row mean anything.
    """
    if not schema.costs:
        return shares
    hits = np.eye(shares.shape[1], dtype=bool)
    costs = 1.0 - hits
    costs[: len(schema.labels), : len(schema.labels)] = schema.costs
    costs /= costs[costs > 0].min(initial=costs.max() or 1)
    # Where every miss of a class costs the same, only its own label saves anything.
    miss = costs.max(axis=1)
    alike = (costs == miss[:, None] * ~hits).all(axis=1)
    merits: FloatTable = shares * (miss * alike)
    for actual in (~alike).nonzero()[0]:  # in order, so that rows round alike
        merits -= shares[:, actual, None] * costs[actual]
    return merits
