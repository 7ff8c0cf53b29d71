"""Rows that a tree has not seen, and how far off it is for them at every step of pruning."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np
from attrs import frozen

from functree.kernels.pruning import class_errors, value_errors
from functree.kernels.types import Floats, FloatTable, Ints, Mask
from functree.predicting.cells import Query
from functree.predicting.choice import chosen
from functree.predicting.routing import Landings, landings
from functree.selection.scores import auc, dot
from functree.selection.spans import Spans
from functree.trees.shrink import Answers
from functree.values.arrays import Arrays
from functree.values.split import WEKA_TOLERANCE

ClassScore: TypeAlias = Literal["accuracy", "auc", "log_loss", "brier", "cost"]
ValueScore: TypeAlias = Literal["r2", "rmse", "mae"]
Score: TypeAlias = ClassScore | ValueScore


@frozen(eq=False)
class HeldOut:
    """Where the rows `landed` in `tree`. `actual` holds their classes' positions, or their values.

    `answers` in the methods are what each node of the tree says when it is a leaf.
    """

    tree: Arrays
    landed: Landings
    actual: Ints | Floats
    weights: Floats

    def cut(self, marked: Mask) -> "HeldOut":
        """In the tree with a leaf in place of each marked node."""
        place, (at, row, leaf, part) = (~self.tree.below(marked)).cumsum() - 1, self.landed
        landed = Landings(place[at].astype(np.int32), row, place[leaf], part)
        return HeldOut(self.tree.cut(marked), landed, self.actual, self.weights)

    def predictions(self, answers: Answers, leaves: Ints) -> Answers:
        """For each row, from the tree pruned to these leaves."""
        landed, row, leaf, part = self.landed
        at = leaves[leaves.searchsorted(landed, "right") - 1]
        if answers.shares is None:
            return Answers(answers.label[at])
        label, shares = answers.label[at], answers.shares[at]
        if len(row):
            shares[row] = 0
            leaf = leaves[leaves.searchsorted(leaf, "right") - 1]
            np.add.at(shares, row, part[:, None] * answers.shares[leaf])
            label[row] = chosen(shares[row], self.tree.schema, WEKA_TOLERANCE)
        return Answers(label, shares)

    def errors(
        self, answers: Answers, spans: Spans, alphas: Floats, score: Score, unit: float = 1
    ) -> Floats:
        """The rows' summed, weighted errors at each of these ascending αs. O(rows × depth + αs).

        An error is 1 − accuracy, 1 − AUC, the score itself, or for R² and RMSE the square of the
        distance. Distances are in this `unit`, which can keep their squares within range.
        AUC, and rows that `J48` spreads over several leaves, take O(rows) for each α.
        """
        return self.errors_of_each([answers], spans, alphas, score, unit)[0]

    def errors_of_each(
        self, several: Iterable[Answers], spans: Spans, alphas: Floats, score: Score, unit: float
    ) -> list[Floats]:
        if score == "auc" or len(self.landed.row):
            _, first, tree = np.unique(spans.sizes(alphas), return_index=True, return_inverse=True)
            leaves = list(map(spans.leaves_at, alphas[first]))
            return [
                np.take([self._error(self.predictions(each, ends), score) for ends in leaves], tree)
                for each in several
            ]
        totals = spans.totals_at(alphas)
        return [np.maximum(totals(self._as_leaves(each, score, unit)), 0) for each in several]

    def _as_leaves(self, answers: Answers, score: Score, unit: float) -> Floats:
        """The error of the rows that pass each node, were it a leaf."""
        parent, at, weights = self.tree.parent, self.landed.at, self.weights
        if answers.shares is None:
            actual, values = self.actual / unit, answers.label / unit
            return value_errors(parent, at, actual, weights, values, score != "mae")
        costs = self._costs(answers, score)
        return class_errors(parent, at, np.asarray(self.actual, np.int64), weights, costs)

    def _error(self, given: Answers, score: Score) -> float:
        rows, actual = np.arange(len(self.actual)), np.asarray(self.actual, np.int64)
        if score != "auc":
            return dot(self.weights, self._costs(given, score)[rows, actual])
        area = auc(actual, np.asarray(given.shares), self.weights, [rows])
        return (1 - area) * float(self.weights.sum())

    def _costs(self, answers: Answers, score: Score) -> FloatTable:
        """The error of each answer, for a row of each class."""
        label, shares = np.asarray(answers.label, np.int64), np.asarray(answers.shares)
        classes = shares.shape[1]
        if score == "brier":
            part = 0.5 if classes == 2 else 1.0
            costs: FloatTable = shares * (-2 * part)
            costs += (np.einsum("ij,ij->i", shares, shares)[:, None] + 1) * part
            return costs
        if score == "log_loss":
            return np.asarray(-np.log(np.maximum(shares, np.finfo(float).eps)))
        if score == "cost" and (matrix := self.tree.schema.costs):
            return np.ascontiguousarray(np.array(matrix, np.float64).T[label])
        return np.not_equal.outer(label, np.arange(classes)).astype(np.float64)


def held_out(
    tree: Arrays, query: Query, rows: Ints, actual: Ints | Floats, weights: Floats
) -> HeldOut:
    """For these rows of the query, with their targets and weights."""
    at, row, leaf, part = landings(tree, query)
    place = np.full(query.size if len(row) else 0, -1)
    if len(row):
        place[rows] = np.arange(len(rows))
    kept = place[row] >= 0
    return HeldOut(
        tree, Landings(at[rows], place[row[kept]], leaf[kept], part[kept]), actual, weights
    )
