"""The folds of a table as a test for trees: what they hold out, and what the answers score."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from statistics import fmean

import numpy as np
from attrs import evolve, frozen

from functree.data.dataset import Dataset
from functree.data.task import classes_of, measurements_of
from functree.kernels.types import Floats, Ints
from functree.measures.exact import unit_for
from functree.predicting.cells import Query
from functree.selection.folds import Fold
from functree.selection.heldout import HeldOut, Score, held_out
from functree.selection.scores import Predictions, Scores, joined, scores_of
from functree.trees.decide import Matrix
from functree.values.arrays import Arrays
from functree.values.summary import Schema


@frozen(eq=False, slots=False)
class Examination:
    """`actual` has each row's position among `schema.labels`, or in regression its value."""

    data: Dataset[Hashable]
    folds: tuple[Fold, ...]
    schema: Schema[Hashable]
    actual: Ints | Floats
    query: Query

    @cached_property
    def weights(self) -> list[Floats]:
        """Of the rows that each fold holds out."""
        each = np.ones(len(self.data)) if self.data.weights is None else self.data.weights.values
        return [each[fold.rows] * fold.counts for fold in self.folds]

    @cached_property
    def fold_weights(self) -> Floats:
        return np.array([weights.sum() for weights in self.weights])

    @cached_property
    def unit(self) -> float:
        return unit_for(self.actual)

    def held_out(self, tree: Arrays, fold: int) -> HeldOut:
        """A fold's tree takes this schema for its costs, which are slow to check again."""
        rows = self.folds[fold].rows
        costed = evolve(tree, schema=self.schema) if self.schema.costs else tree
        return held_out(costed, self.query, rows, self.actual[rows], self.weights[fold])

    def with_costs(self, tree: Arrays) -> Arrays:
        if not self.schema.costs:
            return tree
        return evolve(tree, schema=evolve(tree.schema, costs=self.schema.costs))

    def figures(self, errors: Floats, score: Score) -> tuple[Floats, Floats]:
        """The score and its standard error, from `errors` with a line for each fold."""
        mean, deviation = mean_error(errors, self.fold_weights)
        if score == "r2":
            if not (variance := self._variance()):
                return 1.0 * (mean == 0), 0 * deviation
            return 1 - mean / variance, deviation / variance
        if score == "rmse":
            root = np.sqrt(mean)
            return root * self.unit, (np.sqrt(mean + deviation) - root) * self.unit
        if score == "mae":
            return mean * self.unit, deviation * self.unit
        return 1 - mean if score in ("accuracy", "auc") else mean, deviation

    def scores(self, found: Sequence[tuple[Predictions[Hashable], int]]) -> Scores[Hashable]:
        """From each fold's predictions for its rows, and the size of its tree."""
        predictions, leaves = zip(*found, strict=True)
        return scores_of(
            joined(predictions),
            leaves=fmean(leaves),
            fold_sizes=[len(fold.rows) for fold in self.folds],
            costs=self.schema.costs,
            counts=np.concatenate([fold.counts for fold in self.folds], dtype=np.float64),
        )

    def _variance(self) -> float:
        values = np.concatenate([self.actual[fold.rows] for fold in self.folds]) / self.unit
        values, weights = values - values[0], np.concatenate(self.weights)
        return float(np.average((values - np.average(values, None, weights)) ** 2, None, weights))


def examination(
    data: Dataset[Hashable], folds: tuple[Fold, ...], costs: Matrix, *, regression: bool
) -> Examination:
    classes = None if regression else classes_of(data)
    schema = Schema(data.features, () if classes is None else classes.categories, costs=costs)
    actual = measurements_of(data) if classes is None else classes.codes.astype(np.intp)
    return Examination(data, folds, schema, actual, Query(schema, data))


def mean_error(errors: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The error for each unit of weight, and its standard error between the folds."""
    mean, folds = errors.sum(axis=0) / weights.sum(), len(weights)
    deviations = (errors - np.multiply.outer(weights, mean)) / weights.sum()
    return mean, np.sqrt((deviations**2).sum(axis=0) * folds / max(folds - 1, 1))
