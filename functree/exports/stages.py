"""The steps of the pruning path with their errors, and no tree for each step."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from functree.data.dataset import Dataset
from functree.data.outcomes import outcomes, require_target
from functree.data.task import measurements_of
from functree.kernels.types import Floats, Ints
from functree.measures.impurity import Loss
from functree.predicting.cells import Query
from functree.predicting.routing import Landings
from functree.predicting.votes import means_of
from functree.selection.heldout import ClassScore, HeldOut, held_out
from functree.selection.spans import Spans
from functree.trees.path import collapse_alphas
from functree.trees.shares import given_shares
from functree.values.arrays import Arrays
from functree.values.errors import ModelError
from functree.values.flatten import arrays_of
from functree.values.tree import Tree

type Errors = dict[str, dict[str, Floats]]  # by measure, and by the rows that were scored

# The Brier score moves even where every leaf predicts the common class.
_CLASS_SCORES: dict[str, ClassScore] = {"Brier score": "brier", "error": "accuracy"}


class Stages(NamedTuple):
    """The first α is None if pruning at 0 changes the tree. Node i is a leaf from `cut_at[i]`."""

    alphas: list[float | None]
    cut_at: Ints
    leaves: Ints
    errors: Errors


def stages(tree: Tree[Hashable], loss: Loss | None, data: Dataset[Hashable] | None) -> Stages:
    """Those of `pruning_path`, scored on the tree's own counts and on any other `data`."""
    arrays, collapses = arrays_of(tree), collapse_alphas(tree, loss)
    steps, step = np.unique(collapses, return_inverse=True)
    unpruned = int(np.any(step[~arrays.is_leaf] == 0))
    cut_at = np.where(arrays.is_leaf, 0, step + unpruned)
    # The stages' numbers stand in for their αs, which may be infinite.
    spans = Spans(cut_at.astype(np.float64), np.append(np.inf, cut_at[arrays.parent[1:]]))
    numbers = np.arange(len(steps) + unpruned, dtype=np.float64)
    if data is not None:
        require_target(tree.schema, data)
    errors = (_of_classes if tree.schema.labels else _of_values)(arrays, spans, numbers, data)
    return Stages([None] * unpruned + steps.tolist(), cut_at, spans.sizes(numbers), errors)


def _of_classes(
    tree: Arrays, spans: Spans, numbers: Floats, data: Dataset[Hashable] | None
) -> Errors:
    answers, none = given_shares(tree), np.zeros(0, np.int64)
    counts = tree.counts.take(np.arange(len(tree)), tree.is_leaf)
    landed = Landings(counts.owners.astype(np.int32), none, none, np.zeros(0))
    classes, weights = counts.keys.astype(np.int64), counts.values / tree.weight[0]
    scored = {"training": HeldOut(tree, landed, classes, weights)}
    if data is not None:
        target, position = outcomes(data, tree.labels), {k: i for i, k in enumerate(tree.labels)}
        actual = np.array([position.get(label, -1) for label in target.categories])[target.codes]
        rows, weights = np.flatnonzero(actual >= 0), data.row_weights / data.row_weights.sum()
        query = Query(tree.schema, data, None)
        scored["held-out"] = held_out(tree, query, rows, actual[rows], weights[rows])
    # Whatever weight is of no class that the tree knows is wrong at every stage.
    return {
        measure: {
            name: (
                held.errors(answers, spans, numbers, score) + max(1 - held.weights.sum(), 0)
            ).round(12)
            for name, held in scored.items()
        }
        for measure, score in _CLASS_SCORES.items()
    }


@np.errstate(over="ignore", invalid="ignore")
def _of_values(
    tree: Arrays, spans: Spans, numbers: Floats, data: Dataset[Hashable] | None
) -> Errors:
    """By absolute error, for a tree that was grown by it, and otherwise by squared error."""
    power = 2 if tree.absolute_error is None else 1
    own = tree.squared_error if power == 2 else tree.absolute_error
    own = np.zeros(len(tree)) if own is None else own
    if tree.unshrunk is not None and power == 2 and not tree.labels:
        own = own + tree.weight * np.nan_to_num(tree.label - tree.unshrunk) ** 2
    errors = {"training": np.maximum(spans.totals(own / tree.weight[0], numbers), 0) ** (1 / power)}
    if data is not None:
        if not all(isinstance(label, int | float) for label in tree.labels):
            raise ModelError("this regression's leaves are not all numbers; leave out data=")
        actual, values = measurements_of(data), means_of(tree, 1).amount
        unit = float(max(np.abs(actual).max(), np.abs(values).max())) or 1.0
        query, weights = Query(tree.schema, data, None), data.row_weights / data.row_weights.sum()
        held = held_out(tree, query, np.arange(len(data)), actual, weights)
        mean = held.errors(values, spans, numbers, "rmse" if power == 2 else "mae", unit)
        errors["held-out"] = mean ** (1 / power) * unit
    return {"RMSE" if power == 2 else "mean error": errors}
