"""The pruning path as one number per node and a few per step, with no tree for each step."""

import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple, cast

import numpy as np

from functree.data.column import Floats
from functree.data.dataset import Dataset
from functree.data.task import classes_of, measurements_of
from functree.exports.outline import Place
from functree.measures.exact import ONE, Amount, amount
from functree.measures.impurity import Loss, drop
from functree.predicting.layout import layout
from functree.predicting.row import predict
from functree.predicting.stepping import landings
from functree.predicting.table import Table
from functree.trees.path import collapse_alphas, pruning_path
from functree.values.matching import finder
from functree.values.summary import Summary
from functree.values.tree import Leaf, Node


class Stage(NamedTuple):
    """`alpha` is None before any pruning. `cut` numbers the places that stop being nodes here.

    `error` is the share of training rows that are misclassified, or their RMSE.
    """

    alpha: float | None
    cut: list[int]
    leaves: int
    error: float


def stages(places: list[Place], loss: Loss | None) -> list[Stage]:
    """The steps of `pruning_path`, after the tree itself unless that is the first of them."""
    tree = places[0].tree
    cuts: dict[float, list[int]] = {0.0: []}
    for i, alpha in enumerate(collapse_alphas(tree, loss)):
        if places[i].node:
            cuts.setdefault(alpha, []).append(i)
    ends = [place.tree.summary for place in places if not place.node]
    measurable = all(end.squared_error < math.inf for end in ends)
    wrong: Amount = sum(_wrong(end) for end in ends if measurable)

    def error() -> float:
        mean = max(int(wrong * ONE * ONE // amount(tree.weight)), 0)
        scaled = mean // ONE if tree.schema.labels else math.isqrt(mean)
        return scaled / ONE if measurable and scaled < ONE << 1023 else math.nan

    leaves = len(ends)
    found = [Stage(None, [], leaves, error())] if cuts[0.0] else []
    for alpha, cut in sorted(cuts.items()):
        for node in (cast("Node[Hashable]", places[i].tree) for i in cut):
            if tree.schema.labels:
                wrong += _wrong(node.summary) - sum(_wrong(c.summary) for c in node.children)
            else:
                wrong += drop(node, "squared_error")  # even where the error itself overflows
            leaves -= len(node.children) - 1
        found.append(Stage(alpha, cut, leaves, error()))
    return found


def _wrong(summary: Summary[Hashable]) -> int:
    """The misclassified weight, or the squared error."""
    if not summary.schema.labels:
        return amount(summary.squared_error)
    return amount(summary.weight) - amount(dict(summary.counts).get(summary.label, 0))


def errors_on(
    data: Dataset[Hashable], places: list[Place], path: list[Stage], loss: Loss | None
) -> Iterator[float]:
    """The error of each stage on other rows. Only the rows that a cut reaches are looked at."""
    tree = places[0].tree
    table = Table(data, None, tree.schema.features)
    at = landings(tree, table)
    order = at.argsort(kind="stable")  # the rows of a subtree are now adjacent
    at, target = at[order], _Target(data, places)
    actual, weights = target.values[order], data.row_weights[order] / data.row_weights.sum()
    end = layout(tree).end
    start, stop = at.searchsorted(range(len(places))), at.searchsorted(end)
    answers = np.array([target.encoded(place.tree.label) for place in places])
    wrong = weights * target.missed(actual, answers[at])
    total = float(wrong.sum())

    def answer(rows: slice, predicted: float) -> float:
        before = wrong[rows].sum()
        wrong[rows] = weights[rows] * target.missed(actual[rows], predicted)
        return float(wrong[rows].sum() - before)

    # J48 shares some rows among the leaves below a node, and those need the pruned trees.
    shared = np.array([not isinstance(place.tree, Leaf) for place in places])[at]
    trees = {s.alpha: s.tree for s in pruning_path(tree, loss=loss)} if shared.any() else {}
    stale, limit = shared, end[at]
    for stage in path:
        cut = set(stage.cut)
        for i in (i for i in stage.cut if places[i].parent not in cut):
            total += answer(rows := slice(start[i], stop[i]), answers[i])
            if trees:
                shared[rows] = False
                stale = (stale | ((at < i) & (i < limit))) & shared
        if trees:
            pruned = tree if stage.alpha is None else trees[stage.alpha]
            for row in stale.nonzero()[0].tolist():
                label = predict(pruned, table.row(order[row]))
                total += answer(slice(row, row + 1), target.encoded(label))
            stale = np.zeros_like(shared)
        yield target.error(max(total, 0.0))


class _Target:
    """Actual and predicted labels as numbers: class codes, or values scaled to square safely."""

    def __init__(self, data: Dataset[Hashable], places: list[Place]) -> None:
        labels = places[0].tree.schema.labels
        self._code = finder(data.target.name, ((label, i) for i, label in enumerate(labels)))
        self._scale = 0.0
        if labels:
            classes = classes_of(data)
            self.values = np.array(list(map(self.encoded, classes.categories)))[classes.codes]
        else:
            values = measurements_of(data)
            means = (abs(cast("float", place.tree.label)) for place in places)
            self._scale = max(float(np.abs(values).max()), *means) or 1.0
            self.values = values / self._scale

    def encoded(self, label: Hashable) -> float:
        if self._scale:
            return cast("float", label) / self._scale
        return math.nan if (code := self._code(label)) is None else code

    def missed(self, actual: Floats, predicted: Floats | float) -> Floats:
        return (actual - predicted) ** 2 if self._scale else 1.0 - (actual == predicted)

    def error(self, mean: float) -> float:
        return math.sqrt(mean) * self._scale if self._scale else mean
