"""How well rows were predicted by trees that had not seen them."""

import math
from collections.abc import Hashable, Sequence
from typing import Generic, cast, final

import numpy as np
from attrs import field, frozen

from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset
from functree.data.task import classes_of, measurements_of
from functree.values.summary import L, L_co


@final
@frozen
class Scores(Generic[L_co]):
    """`score` is the accuracy or R² over all held-out rows, which count by their weight.

    `baseline` is what a lone leaf gets: the majority class's share, or the RMSE of the mean.
    `leaves` is the mean over the folds' trees. `outcomes` holds (actual, predicted, weight).
    """

    score: float
    standard_error: float
    baseline: float
    leaves: float
    folds: int
    rmse: float | None = None
    labels: tuple[L_co, ...] = field(default=(), repr=False)
    outcomes: tuple[tuple[L_co, L_co, float], ...] = field(default=(), repr=False)

    @property
    def accuracy(self) -> float | None:
        return self.score if self.labels else None

    @property
    def r2(self) -> float | None:
        return None if self.labels else self.score

    @property
    def confusion(self) -> tuple[tuple[float, ...], ...]:
        """A row for each actual class and a column for each predicted one, ordered as `labels`."""
        weights = {(actual, predicted): weight for actual, predicted, weight in self.outcomes}
        return tuple(tuple(weights.get((a, p), 0) for p in self.labels) for a in self.labels)


@frozen(eq=False)
class Truth(Generic[L_co]):
    """The target as numbers: class codes, or values scaled so that their squares stay in range."""

    values: Floats
    weights: Floats
    whole_weights: bool
    labels: tuple[L_co, ...]
    centre: float = 0.0
    scale: float = 1.0

    def encoded(self, predictions: Sequence[Hashable]) -> Floats:
        if not self.labels:
            return np.array(predictions, np.float64) / self.scale - self.centre
        codes: dict[Hashable, float] = {
            label: float(code) for code, label in enumerate(self.labels)
        }
        return np.array([codes[label] for label in predictions])

    def error(self, rows: Ints, predicted: Floats | Ints | float) -> float:
        """The misclassified weight, or the weighted squared error."""
        gaps = self.values[rows] - predicted
        return float((self.weights[rows] * (gaps != 0 if self.labels else gaps * gaps)).sum())

    def worst_error(self, rows: Ints) -> float:
        """The error that scores 0: all rows wrong, or all given their mean."""
        if self.labels:
            return float(self.weights[rows].sum())
        return self.error(rows, np.average(self.values[rows], weights=self.weights[rows]))


def truth_of(data: Dataset[L], *, regression: bool) -> Truth[L]:
    weights = data.row_weights, data.whole_weights
    if not regression:
        classes = classes_of(data)
        labels = cast("tuple[L, ...]", classes.categories)
        return Truth(classes.codes.astype(np.float64), *weights, labels)
    values = measurements_of(data)
    scale = math.ldexp(0.5, math.frexp(np.abs(values).max())[1])  # a power of 2 loses no digit
    centre = float(np.median(values / scale))
    return Truth(values / scale - centre, *weights, (), centre, scale)


def summarised(
    truth: Truth[Hashable], folds: Sequence[Ints], errors: Floats
) -> tuple[Floats, Floats]:
    """The score and its standard error for each column of `errors`, which has a line per fold."""
    worst = truth.worst_error(np.concatenate(folds))
    if not worst:
        return 1.0 * (errors.sum(axis=0) == 0), np.zeros(errors.shape[1])
    shares = np.array([[truth.weights[rows].sum()] for rows in folds])
    shares /= shares.sum()
    total = errors.sum(axis=0)
    spread = ((errors - shares * total) / worst) ** 2
    return (worst - total) / worst, np.sqrt(
        spread.sum(axis=0) * len(folds) / max(len(folds) - 1, 1)
    )


def scored(
    truth: Truth[L], folds: Sequence[Ints], answers: Sequence[tuple[Floats, int]]
) -> Scores[L]:
    """From each fold's predictions and number of leaves."""
    predictions, leaves = zip(*answers, strict=True)
    errors = np.array([[truth.error(*pair)] for pair in zip(folds, predictions, strict=True)])
    score, standard_error = (float(x[0]) for x in summarised(truth, folds, errors))
    rows, size = np.concatenate(folds), (sum(leaves) / len(folds), len(folds))
    weights = truth.weights[rows]
    if not truth.labels:
        baseline, rmse = (
            math.sqrt(error / weights.sum()) * truth.scale
            for error in (truth.worst_error(rows), errors.sum())
        )
        return Scores(score, standard_error, baseline, *size, rmse)
    labels, actual = truth.labels, truth.values[rows].astype(np.intp)
    keys = actual * len(labels) + np.concatenate(predictions).astype(np.intp)
    pairs, which = np.unique(keys, return_inverse=True)
    totals = np.bincount(which, weights).astype(np.int64 if truth.whole_weights else np.float64)
    outcomes = tuple(
        (labels[pair // len(labels)], labels[pair % len(labels)], total)
        for pair, total in zip(pairs.tolist(), totals.tolist(), strict=True)
    )
    baseline = float(np.bincount(actual, weights).max() / weights.sum())
    return Scores(score, standard_error, baseline, *size, None, labels, outcomes)
