"""Predictions for a whole table, equal to those for its rows one by one."""

from collections.abc import Hashable, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from functree.data.unseen import warn_of_unseen
from functree.kernels.routes import ROUNDING
from functree.kernels.types import Floats, Ints
from functree.predicting.cells import Query, Rows
from functree.predicting.choice import chosen
from functree.predicting.routing import ends, parts, summed_votes
from functree.predicting.row import require_classes
from functree.predicting.votes import means_of, shares_of, votes_of
from functree.values.arrays import Arrays
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, require_model, trees_of
from functree.values.split import WEKA_TOLERANCE
from functree.values.tree import Tree


def predict_many[L](
    tree: Model[L], source: Rows, *, names: Sequence[str] | None = None
) -> tuple[L, ...]:
    """The prediction for each row. Columns are matched by name, and extra ones are ignored.

    Rows without names give the features in training order.
    """
    require_model(tree)
    found = predictions(tree, query := Query(tree.schema, source, names))
    warn_of_unseen(tree.schema, query.categorical.values())
    return tuple(found.tolist())


def probabilities_many[L](
    tree: Model[L], source: Rows, *, names: Sequence[str] | None = None
) -> Floats:
    """A new array of class shares: one row for each row, one column for each of `schema.labels`."""
    require_model(tree)
    require_classes(tree)
    found = mean_shares(tree, query := Query(tree.schema, source, names))
    warn_of_unseen(tree.schema, query.categorical.values())
    return found


def predictions[L](model: Model[L], query: Query) -> NDArray[np.object_ | np.float64]:
    if isinstance(model, Forest):
        return _combined(list(map(arrays_of, model.trees)), query, ROUNDING)
    tree = arrays_of(model)
    at = ends(tree, query)
    labels = tree.label.take(at)
    own = _objects(tree.labels).take(labels) if tree.labels else cast("Floats", labels)
    if not tree.as_grown and (spread := tree.input.take(at) >= 0).any():
        own[spread] = _combined([tree], query, WEKA_TOLERANCE)[spread]
    return own


def mean_shares[L](model: Model[L], query: Query) -> Floats:
    trees = list(map(arrays_of, trees_of(model)))
    width = max(len(tree.labels) for tree in trees)
    totals = summed_votes(trees, list(map(shares_of, trees)), width, query)
    means = totals[:, : len(model.schema.labels)] / len(trees)
    return means.clip(None, 1, out=means)  # the parts of a spread row may round to more


def leaf_numbers[L](tree: Tree[L], query: Query) -> Ints:
    """Each row's place among `leaves`, from 1. A spread row has that of its largest part."""
    arrays = arrays_of(tree)
    at = ends(arrays, query)
    for row, leaf, share in parts(arrays, query, at.copy()):
        largest_first = np.lexsort((-share, row))
        spread, first = np.unique(row[largest_first], return_index=True)
        at[spread] = leaf[largest_first[first]]
    return arrays.is_leaf.cumsum()[at]


def _combined(
    trees: Sequence[Arrays], query: Query, tolerance: float
) -> NDArray[np.object_ | np.float64]:
    schema = trees[0].schema
    if not schema.labels:
        return summed_votes(trees, [means_of(tree, len(trees)) for tree in trees], 1, query)[:, 0]
    labels = tuple(dict.fromkeys(label for tree in trees for label in tree.labels))
    column = {label: i for i, label in enumerate(labels)}
    totals = summed_votes(trees, [votes_of(tree, column) for tree in trees], len(labels), query)
    picks = chosen(totals / len(trees), schema, tolerance)
    found: NDArray[np.object_] = _objects(labels).take(picks)
    return found


def _objects(labels: Sequence[Hashable]) -> NDArray[np.object_]:
    return np.fromiter(labels, object, len(labels))
