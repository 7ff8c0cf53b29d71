"""Predictions for a whole table, equal to those for its rows one by one."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from functree.predicting.layout import layout
from functree.predicting.row import class_shares, predict, probabilities, require_classes
from functree.predicting.stepping import landings
from functree.predicting.table import Table
from functree.values.column import Floats, Ints, Mask
from functree.values.dataset import Dataset
from functree.values.forest import Forest, Model, require_model
from functree.values.source import Source
from functree.values.tree import L, Tree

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
    flat, at = layout(tree), landings(tree, table)
    labels: NDArray[np.object_] = flat.labels.take(at)
    for i, row in _rows_at(table, ~flat.is_leaf.take(at)):
        labels[i] = predict(tree, row)
    return labels


def _mean_shares(model: Model[L], table: Table) -> Floats:
    members = model.trees if isinstance(model, Forest) else (model,)
    total = np.zeros((table.size, len(model.schema.labels)))
    for member in members:
        total += _shares(member, table, landings(member, table))
    return total / len(members)


def _shares(tree: Tree[L], table: Table, at: Ints) -> Floats:
    flat = layout(tree)
    column = {label: i for i, label in enumerate(tree.schema.labels)}
    ends, which = np.unique(at, return_inverse=True)
    of_end = np.zeros((len(ends), len(column)))
    for i, end in enumerate(ends.tolist()):
        top = flat.nodes[end]
        if flat.is_leaf[end] and (top.summary.counts or not tree.summary.counts):
            for label, share in class_shares(top.summary).items():
                if label in column:
                    of_end[i, column[label]] = share
    shares = of_end.take(which, axis=0)
    for i, row in _rows_at(table, ~of_end.any(axis=1).take(which)):  # spread, or in an empty leaf
        found = probabilities(tree, row)
        shares[i] = [found[label] for label in column]
    return shares


def _rows_at(table: Table, chosen: Mask) -> Iterable[tuple[int, Mapping[str, object]]]:
    return ((i, table.row(i)) for i in chosen.nonzero()[0].tolist())
