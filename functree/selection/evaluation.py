"""Scoring a finished model on rows that it has not seen."""

import math
import warnings
from collections.abc import Hashable, Iterator
from statistics import fmean
from typing import cast

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import measurements_of
from functree.predicting.layout import layout
from functree.predicting.many import predict_many, probabilities_many
from functree.predicting.stepping import landings, spread_rows
from functree.predicting.table import Table
from functree.selection.scores import LeafScore, Predictions, Scores, scores_of, tidy
from functree.trees.decide import Matrix, position
from functree.values.errors import DataError, FunctreeWarning, OptionError
from functree.values.forest import Forest, Model, require_model
from functree.values.matching import finder
from functree.values.summary import L, Schema
from functree.values.tree import Leaf, Tree, leaves


def evaluate(model: Model[L], data: Dataset[Hashable], *, positive: L | None = None) -> Scores[L]:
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
    schema = model.schema
    _require_target(schema, data)
    if positive is not None and not schema.labels:
        raise OptionError("positive is given, but a regression has no classes; leave it out")
    watched = None if positive is None else position("positive", positive, schema.labels)
    if schema.labels:
        rows = _classified(model, data)
    else:
        predicted = np.array(predict_many(model, data), np.float64)
        rows = Predictions((), measurements_of(data), predicted, data.row_weights)
    trees = model.trees if isinstance(model, Forest) else (model,)
    size = fmean(len(leaves(tree)) for tree in trees)
    costs = _widened(schema.costs, len(rows.labels))
    scores = scores_of(rows, leaves=tidy(size), costs=costs, counts=data.row_counts)
    if isinstance(model, Forest):
        return scores
    return evolve(scores, by_leaf=tuple(_leaf_scores(model, data, rows, watched)))


def _require_target(schema: Schema[Hashable], data: Dataset[Hashable]) -> None:
    """A table that lacks the target has had its last column taken for it."""
    wanted, found = schema.target or "target", data.target.name
    if found != wanted and (found in schema.features or wanted in data.features):
        raise DataError(
            f"the model predicts {wanted!r}, but the data's target is {found!r}; "
            "name the column of true outcomes in target="
        )
    if found.casefold() != wanted.casefold() and "target" not in (found, wanted):
        message = f"the model predicts {wanted!r}, and is scored against {found!r}"
        warnings.warn(message, FunctreeWarning, stacklevel=3)


def _classified(model: Model[L], data: Dataset[Hashable]) -> Predictions[L]:
    """Classes that the model lacks come after its own."""
    known, target = model.schema.labels, encoding.categorical(data.target.name, data.target)
    find = finder(target.name, zip(known, range(len(known)), strict=True))
    places = {label: find(label) for label in target.categories}
    new = [cast("L", label) for label, place in places.items() if place is None]
    if len(new) == len(places):
        raise DataError(
            f"the model's classes are {list(known)!r:.80}, but {target.name!r} holds {new!r:.80}; "
            "name the column of true outcomes in target=, or spell them as in training"
        )
    if new:
        message = f"the model has never seen {new!r:.80} in {target.name!r}, and gets those wrong"
        warnings.warn(message, FunctreeWarning, stacklevel=3)
    labels = (*known, *new)
    codes = {label: code for code, label in enumerate(labels)}
    places |= {label: codes[label] for label in new}
    actual = np.array(list(places.values()), np.intp)[target.codes]
    predicted = np.fromiter(map(codes.__getitem__, predict_many(model, data)), np.intp)
    given = np.pad(probabilities_many(model, data), [(0, 0), (0, len(new))])
    return Predictions(labels, actual, predicted, data.row_weights, given)


def _widened(costs: Matrix, classes: int) -> Matrix:
    """Missing a class that training lacked costs 1."""
    return costs + ((1,) * len(costs),) * (classes - len(costs)) if costs else ()


def _leaf_scores(
    tree: Tree[L], data: Dataset[Hashable], rows: Predictions[L], watched: int | None
) -> Iterator[LeafScore[L]]:
    ends, labels = leaves(tree), tree.schema.labels
    row, leaf, share = _arrivals(tree, data)
    weights = rows.weights[row] * share / rows.weights.sum()
    cases = np.bincount(leaf, data.row_counts[row] * share, len(ends))
    support = np.bincount(leaf, weights, len(ends))
    if watched is None and len(labels) == 2:
        watched = int(tree.counts.get(labels[1], 0) <= tree.counts.get(labels[0], 0))
    if labels:
        of = np.array([labels.index(end.label) if watched is None else watched for end in ends])
        values = rows.actual[row] == of[leaf]
        overall = np.bincount(rows.actual[row].astype(np.intp), weights, len(labels))[of]
    else:
        values = rows.actual[row]
        overall = weights @ values
    with np.errstate(invalid="ignore", divide="ignore"):
        held_out = np.bincount(leaf, weights * values, len(ends)) / support
        lift = held_out / overall
    for i, end in enumerate(ends):
        label = labels[of[i]] if labels else None
        figures = float(held_out[i]), tidy(cases[i]), float(support[i]), float(lift[i])
        yield LeafScore(end, label, _promised(end, label), *figures)


def _promised(leaf: Leaf[L], of: L | None) -> float:
    """The training rows' own figure, before any shrinking."""
    if of is not None:
        return leaf.counts.get(of, 0) / leaf.weight if leaf.weight else math.nan
    return cast("float", leaf.label) if leaf.summary.unshrunk is None else leaf.summary.unshrunk


def _arrivals(tree: Tree[L], data: Dataset[Hashable]) -> tuple[Ints, Ints, Floats]:
    """Each part of a row that reaches a leaf: the row, the leaf's number and the share."""
    table, is_leaf = Table(data, None, tree.schema.features), layout(tree).is_leaf
    landed = landings(tree, table)
    whole = is_leaf[landed].nonzero()[0]
    parts = [(whole, landed[whole], np.ones(len(whole))), *spread_rows(tree, table, landed)]
    row, at, share = map(np.concatenate, zip(*parts, strict=True))
    return row, is_leaf.cumsum()[at] - 1, share
