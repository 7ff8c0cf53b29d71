"""Scoring a finished model on rows that it has not seen."""

import math
import warnings
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain
from statistics import fmean
from typing import cast

import numpy as np
from attrs import evolve

from functree.data.dataset import Dataset, require_dataset
from functree.data.outcomes import outcomes, require_target
from functree.data.task import measurements_of
from functree.data.unseen import warn_of_unseen
from functree.kernels.types import Floats, FloatTable, Ints
from functree.predicting.cells import Query
from functree.predicting.many import mean_shares, predictions
from functree.predicting.routing import landings
from functree.selection.heldout import of_rows
from functree.selection.scores import (
    LeafScore,
    Predictions,
    Scores,
    dot,
    scores_of,
    weighted_median,
    with_probabilities,
)
from functree.trees.decide import positive_class
from functree.trees.shares import given_shares
from functree.values.arrays import TreeArrays
from functree.values.cell import sort_key
from functree.values.errors import FunctreeWarning, ModelError
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, require_model
from functree.values.summary import int_if_whole
from functree.values.tree import Leaf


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
    schema, trees = model.schema, model.trees if isinstance(model, Forest) else (model,)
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
    if isinstance(model, Forest):
        return scores
    by_leaf = _leaf_scores(arrays_of(model), query, rows, data.row_counts, positive)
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
    lacking = (np.zeros((query.size, 1)) for _ in labels[len(model.schema.labels) :])
    return with_probabilities(rows, chain(_probabilities(model, query), lacking))


def _probabilities[L](model: Model[L], query: Query) -> Iterable[FloatTable]:
    if isinstance(model, Forest):
        return [mean_shares(model, query)]
    shares = evolve(given_shares(tree := arrays_of(model)), classes=len(model.schema.labels))
    return of_rows(landings(tree, query), shares.blocks(query.size))


def _leaf_scores[L](
    tree: TreeArrays[L], query: Query, rows: Predictions[L], counts: Floats, positive: L | None
) -> Iterator[LeafScore[L]]:
    row, node, share = _arrivals(tree, query)
    values, weights, cases = rows.actual[row], rows.weights[row] * share, counts[row] * share
    total, typical = rows.weights.sum(), _mean if tree.absolute_error is None else weighted_median
    if rows.labels:
        overall = np.bincount(values.astype(np.intp), weights, len(rows.labels)) / total
    else:
        overall = np.array([typical(values, weights)])
    order = node.argsort(kind="stable")
    starts = node[order].searchsorted(np.arange(len(tree) + 1))
    for i in tree.is_leaf.nonzero()[0].tolist():
        leaf, own = Leaf(tree.summary(i)), order[starts[i] : starts[i + 1]]
        of = (leaf.label if positive is None else positive) if rows.labels else None
        code = rows.labels.index(of) if rows.labels else 0
        held_out = typical(
            1.0 * (values[own] == code) if rows.labels else values[own], weights[own]
        )
        lift = held_out / overall.item(code) if overall[code] else math.nan
        size = int_if_whole(cases[own].sum()), float(weights[own].sum() / total)
        yield LeafScore(leaf, of, _promised(leaf, of), held_out, *size, lift)


def _mean(values: Floats | Ints, weights: Floats) -> float:
    return dot(weights / weights.sum(), values) if len(values) else math.nan


def _promised[L](leaf: Leaf[L], of: L | None) -> float:
    """The training rows' own figure, before any shrinking."""
    if leaf.schema.labels:
        return leaf.counts.get(cast("L", of), 0) / leaf.weight if leaf.weight else math.nan
    return cast("float", leaf.label) if leaf.summary.unshrunk is None else leaf.summary.unshrunk


def _arrivals[L](tree: TreeArrays[L], query: Query) -> tuple[Ints, Ints, Floats]:
    """Each part of a row that reaches a leaf: the row, the leaf and the share."""
    at, row, leaf, share = landings(tree, query)
    whole = tree.is_leaf[at].nonzero()[0]
    return np.append(whole, row), np.append(at[whole], leaf), np.append(np.ones(len(whole)), share)
