"""Predictions for a whole table, equal to those for its rows one by one."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset
from functree.data.source import Source
from functree.predicting.layout import layout
from functree.predicting.row import class_shares, require_classes
from functree.predicting.stepping import landings, spread_rows
from functree.predicting.table import Table
from functree.values.forest import Forest, Model, require_model
from functree.values.split import WEKA_TOLERANCE
from functree.values.summary import L
from functree.values.tree import Tree

Rows: TypeAlias = Source | Dataset[Hashable]


def predict_many(
    tree: Model[L], source: Rows, *, names: Sequence[str] | None = None
) -> tuple[L, ...]:
    """The prediction for each row. Columns are matched by name, and extra ones are ignored.

    Rows without names give the features in training order.
    """
    require_model(tree)
    table = Table(source, names, tree.schema.features)
    if not isinstance(tree, Forest):
        return tuple(_labels(tree, table).tolist())
    if tree.schema.labels:
        likeliest = _mean_shares(tree, table).argmax(axis=1)
        return tuple(map(tree.schema.labels.__getitem__, likeliest.tolist()))
    total = np.zeros(table.size)
    for member in tree.trees:
        total += _labels(member, table).astype(np.float64) / len(tree.trees)
    return cast("tuple[L, ...]", tuple(total.tolist()))


def probabilities_many(
    tree: Model[L], source: Rows, *, names: Sequence[str] | None = None
) -> Floats:
    """A new array of class shares: one row for each row, one column for each of `schema.labels`."""
    require_model(tree)
    require_classes(tree)
    return _mean_shares(tree, Table(source, names, tree.schema.features))


def _labels(tree: Tree[L], table: Table) -> NDArray[np.object_]:
    flat, landed = layout(tree), landings(tree, table)
    labels: NDArray[np.object_] = flat.labels.take(landed)
    for rows, shares in _spread_shares(tree, table, landed):
        best = np.zeros(len(rows), np.intp)
        for i, column in enumerate(shares.T):
            best[column - shares[np.arange(len(rows)), best] > WEKA_TOLERANCE] = i
        labels[rows] = np.fromiter(tree.schema.labels, object).take(best)
    return labels


def _mean_shares(model: Model[L], table: Table) -> Floats:
    members = model.trees if isinstance(model, Forest) else (model,)
    total = np.zeros((table.size, len(model.schema.labels)))
    for tree in members:
        shares = shares_at(tree, landed := landings(tree, table))
        for rows, spread in _spread_shares(tree, table, landed):
            shares[rows] = spread
        total += shares
    return total / len(members)


def _spread_shares(tree: Tree[L], table: Table, landed: Ints) -> Iterator[tuple[Ints, Floats]]:
    for parts in spread_rows(tree, table, landed):
        require_classes(tree)
        rows, which = np.unique(parts.row, return_inverse=True)
        weighed = shares_at(tree, parts.at) * parts.share[:, None]
        yield rows, np.stack([np.bincount(which, column) for column in weighed.T], axis=1)


def shares_at(tree: Tree[L], at: Ints) -> Floats:
    """The class shares at these positions in `subtrees`. An empty leaf borrows its parent's."""
    flat, column = layout(tree), {label: i for i, label in enumerate(tree.schema.labels)}
    ends = np.bincount(at, minlength=1).nonzero()[0]
    # Equal leaves are often one object, and then one line serves them all.
    keys = [id(top) if (top := flat.nodes[i]).summary.counts else ~i for i in ends.tolist()]
    _, first, line_of = np.unique(keys, return_index=True, return_inverse=True)
    shares = np.zeros((len(first), len(column)))
    for line, end in zip(shares, ends.take(first).tolist(), strict=True):
        while tree.summary.counts and not flat.nodes[end].summary.counts:
            end = flat.parent[end]
        for label, share in class_shares(flat.nodes[end].summary).items():
            if label in column:
                line[column[label]] = share
    place = np.empty(len(flat.nodes), np.intp)
    place[ends] = line_of
    return shares[place.take(at)]
