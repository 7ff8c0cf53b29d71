"""Rows that a tree has not seen, and how far off it is for them at every step of pruning."""

from collections.abc import Hashable, Iterable, Iterator
from typing import Literal, cast, get_args

import numpy as np
from attrs import frozen

from functree.kernels.pruning import class_weights, value_errors
from functree.kernels.types import Floats, FloatTable, Ints, Mask
from functree.predicting.cells import Query
from functree.predicting.choice import chosen
from functree.predicting.routing import Landings, landings
from functree.selection.scores import Predictions, dot, with_probabilities
from functree.selection.spans import Spans
from functree.trees.shares import Shares
from functree.trees.shrink import Answers
from functree.values.arrays import Arrays
from functree.values.ragged import Ragged
from functree.values.split import WEKA_TOLERANCE

ClassScore = Literal["accuracy", "auc", "log_loss", "brier", "cost"]
ValueScore = Literal["r2", "rmse", "mae"]
type Score = ClassScore | ValueScore


@frozen(eq=False)
class HeldOut:
    """Where the rows `landed` in `tree`. `actual` has their classes' positions, or values."""

    tree: Arrays
    landed: Landings
    actual: Ints | Floats
    weights: Floats

    def cut(self, marked: Mask) -> HeldOut:
        """In the tree with a leaf in place of each marked node."""
        place, (at, row, leaf, part) = (~self.tree.below(marked)).cumsum() - 1, self.landed
        landed = Landings(place[at].astype(np.int32), row, place[leaf], part)
        return HeldOut(self.tree.cut(marked), landed, self.actual, self.weights)

    def predictions(self, answers: Answers, leaves: Ints) -> Predictions[Hashable]:
        """Those of the tree pruned to these leaves."""
        if not isinstance(answers, Shares):
            return Predictions((), self.actual, answers[self._among(leaves).at], self.weights)
        return self._classified(answers.labels(), answers.blocks(len(self.actual)), leaves)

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
                np.take(self._one_by_one(cast("Shares", each), leaves, score), tree)
                for each in several
            ]
        totals, as_leaves = spans.totals_at(alphas), self._as_leaves(several, score, unit)
        return [np.maximum(totals(errors), 0) for errors in as_leaves]

    def _as_leaves(self, several: Iterable[Answers], score: Score, unit: float) -> Iterator[Floats]:
        """The error of the rows that pass each node, were it a leaf."""
        parent, at, weights = self.tree.parent, self.landed.at, self.weights
        if score in get_args(ValueScore):
            for values in map(np.asarray, several):
                yield value_errors(
                    parent, at, self.actual / unit, weights, values / unit, score != "mae"
                )
            return
        order = self.actual.argsort(kind="stable")
        actual = self.actual[order].astype(np.int64)
        start, classes, sums = class_weights(parent, at[order], actual, weights[order])
        nodes = Ragged(start, classes, sums).owners
        for shares in cast("Iterable[Shares]", several):
            label, true, squares = shares.at(start, classes)
            rows = Predictions(
                self.tree.labels, classes.astype(np.int64), label[nodes], sums, true, squares[nodes]
            )
            yield np.bincount(nodes, sums * self._costs(rows, score), len(parent)).astype(float)

    def _one_by_one(self, shares: Shares, leaves: list[Ints], score: Score) -> list[float]:
        """The errors of the tree pruned to each of these sets of leaves."""
        label, table = shares.labels(), shares.table()
        each = (self._classified(label, [table], ends, ranked=score == "auc") for ends in leaves)
        if score == "auc":
            return [(1 - rows.auc) * float(self.weights.sum()) for rows in each]
        return [dot(self.weights, self._costs(rows, score)) for rows in each]

    def _classified(
        self, label: Ints, blocks: Iterable[FloatTable], leaves: Ints, *, ranked: bool = True
    ) -> Predictions[Hashable]:
        """From the nodes' labels and blocks of probabilities."""
        landed = self._among(leaves)
        rows = Predictions(self.tree.labels, self.actual, label[landed.at], self.weights)
        if not len(landed.row):
            line = leaves.searchsorted(landed.at)
            return with_probabilities(rows, (b[leaves] for b in blocks), line, ranked=ranked)
        spread = landed.row[np.diff(landed.row, prepend=-1) != 0]
        table = np.hstack(list(of_rows(landed, blocks)))
        rows.predicted[spread] = chosen(table[spread], self.tree.schema, WEKA_TOLERANCE)
        return with_probabilities(rows, [table], np.arange(len(table)), ranked=ranked)

    def _among(self, leaves: Ints) -> Landings:
        at, row, leaf, part = self.landed
        ends, parts = (leaves[leaves.searchsorted(nodes, "right") - 1] for nodes in (at, leaf))
        return Landings(ends.astype(np.int32), row, parts, part)

    def _costs(self, rows: Predictions[Hashable], score: Score) -> Floats:
        """Each row's error."""
        if score == "brier":
            return rows.brier_scores
        if score == "log_loss":
            return rows.log_losses
        if score == "cost" and (matrix := self.tree.schema.costs):
            pairs = np.asarray(rows.actual, np.intp), np.asarray(rows.predicted, np.intp)
            return np.asarray(np.array(matrix, np.float64)[pairs])
        return np.not_equal(rows.actual, rows.predicted).astype(np.float64)


def of_rows(landed: Landings, blocks: Iterable[FloatTable]) -> Iterator[FloatTable]:
    """From blocks of the nodes' probabilities, those of the rows."""
    at, row, leaf, part = landed
    for block in blocks:
        given = block[at]
        if len(row):
            given[row] = 0
            for k, column in enumerate(block.T):
                given[:, k] += np.bincount(row, part * column[leaf], len(at))
        yield given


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
