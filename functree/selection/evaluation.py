"""Scoring a finished model on rows that it has not seen."""

import warnings
from collections.abc import Hashable, Iterable
from itertools import chain
from statistics import fmean
from typing import cast

import numpy as np
from attrs import evolve

from functree.data.column import Codes
from functree.data.dataset import Dataset, require_dataset
from functree.data.outcomes import outcomes, require_target
from functree.data.task import measurements_of
from functree.data.unseen import warn_of_unseen
from functree.kernels.types import Floats, FloatTable
from functree.predicting.cells import Query
from functree.predicting.many import mean_shares, predictions
from functree.predicting.routing import ends
from functree.selection.by_leaf import leaf_scores
from functree.selection.scores import Predictions, Scores, scores_of, with_probabilities
from functree.trees.decide import positive_class
from functree.trees.shares import given_shares
from functree.values.cell import sort_key
from functree.values.errors import FunctreeWarning, ModelError
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, require_model, trees_of
from functree.values.summary import int_if_whole


def evaluate[L](
    model: Model[L], data: Dataset[Hashable], *, positive: L | None = None
) -> Scores[L]:
    """The scores of a tree or forest on these rows, with a tree's figures leaf by leaf.

    `by_leaf` gives the rate of the class `positive`. By default that is the rarer of two classes,
    and with more it is each leaf's own label. A class that training lacked is always missed.

    >>> from functree import CART, dataset, grow
    >>> tree = grow(dataset({"x": [1, 2, 3], "y": ["a", "a", "b"]}), CART())
    >>> scores = evaluate(tree, dataset({"x": [0, 1, 2, 9], "y": ["a", "a", "b", "b"]}))
    >>> scores.accuracy, scores.recall, [round(each.held_out, 2) for each in scores.by_leaf]
    (0.75, {'a': 1.0, 'b': 0.5}, [0.33, 1.0])
    """
    require_model(model)
    require_dataset(data)
    schema, trees = model.schema, trees_of(model)
    require_target(schema, data)
    wanted, found = schema.target or "target", data.target.name
    if found.casefold() != wanted.casefold() and "target" not in (found, wanted):
        message = f"the model predicts {wanted!r}, and is scored against {found!r}"
        warnings.warn(message, FunctreeWarning, stacklevel=2)
    positive, query = positive_class(trees[0], positive), Query(schema, data, None)
    if schema.labels:
        rows = _classified(model, data, query)
    else:
        rows = Predictions((), measurements_of(data), _numbers(model, query), data.row_weights)
    warn_of_unseen(schema, query.categorical.values())
    size = int_if_whole(fmean(arrays_of(tree).is_leaf.sum() for tree in trees))
    groups = None if data.groups is None else data.groups.codes
    scores = scores_of(rows, leaves=size, costs=schema.costs, counts=data.row_counts, groups=groups)
    if len(schema.labels) == 2 < len(rows.labels) and rows.actual.max() < 2:
        scores = evolve(scores, brier=scores.brier / 2)  # a label given to a leaf is no third class
    if isinstance(model, Forest):
        return scores
    by_leaf = leaf_scores(arrays_of(model), query, rows, data.row_counts, positive)
    return evolve(scores, by_leaf=tuple(by_leaf))


def _numbers[L](model: Model[L], query: Query) -> Floats:
    predicted = predictions(model, query)
    try:
        return predicted.astype(np.float64)
    except TypeError, ValueError:
        raise ModelError("a regression whose labels are not numbers has no scores") from None


def _classified[L](model: Model[L], data: Dataset[Hashable], query: Query) -> Predictions[L]:
    """Classes that the model lacks come after its own."""
    known = model.schema.labels if isinstance(model, Forest) else arrays_of(model).labels
    target, predicted = outcomes(data, known), predictions(model, query).tolist()
    labels = tuple(dict.fromkeys([*known, *predicted, *cast("tuple[L]", target.categories)]))
    if new := sorted(set(target.categories) - {*known, *predicted}, key=sort_key):
        message = f"the model has never seen {new!r:.80} in {target.name!r}, and gets those wrong"
        warnings.warn(message, FunctreeWarning, stacklevel=3)
    code: dict[Hashable, int] = {label: i for i, label in enumerate(labels)}
    actual, chosen = (np.array([code[k] for k in some]) for some in (target.categories, predicted))
    rows = Predictions(labels, actual[target.codes], chosen, data.row_weights)
    blocks, line = _probabilities(model, query)
    lacking = (np.zeros((line.max() + 1, 1)) for _ in labels[len(model.schema.labels) :])
    return with_probabilities(rows, chain(blocks, lacking), line)


def _probabilities[L](model: Model[L], query: Query) -> tuple[Iterable[FloatTable], Codes]:
    """With each row's line in them. Where that is one leaf's, they come a few classes at a time."""
    if not isinstance(model, Forest):
        at = ends(tree := arrays_of(model), query)
        if tree.is_leaf[at].all():
            shares = evolve(given_shares(tree), classes=len(model.schema.labels))
            return shares.blocks(query.size), at
    return [mean_shares(model, query)], np.arange(query.size)
