"""How well rows were predicted by trees that had not seen them."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Generic, final

import numpy as np
from attrs import astuple, evolve, field, fields, frozen

from functree.data.column import Codes
from functree.kernels.types import Floats, FloatTable, Ints, Mask
from functree.measures.exact import unit_for
from functree.values.summary import L_co, int_if_whole
from functree.values.tree import Leaf

_LEAST_PROBABILITY = 2.0**-52  # as in scikit-learn, so that no row makes log loss infinite


@final
@frozen
class LeafScore(Generic[L_co]):
    """What a leaf promised in `training`, and what its `held_out` rows delivered.

    Both are the rate of the class `of`, or in regression the target's mean (the median, in a tree
    grown on absolute error). `support` is the leaf's share of the held-out weight, and `lift` its
    held-out figure over that of all rows. A figure that has no rows behind it is NaN.
    """

    leaf: Leaf[L_co] = field(repr=False)
    of: L_co | None
    training: float = field(eq=repr)
    held_out: float = field(eq=repr)
    rows: float
    support: float
    lift: float = field(eq=repr)


@final
@frozen(repr=False)
class Scores(Generic[L_co]):
    """`score` is the accuracy or R² over all held-out rows, which count by their weight.

    `baseline` is what a lone leaf gets: the majority class's share, or the RMSE of the mean; so are
    `baseline_mae` and `baseline_cost`. `cost` is the mean, where the model has costs. `leaves` is
    the mean over the trees. `outcomes` holds (actual, predicted, weight). A figure that does not
    apply is NaN.
    """

    score: float
    standard_error: float
    baseline: float
    leaves: float
    folds: int
    rmse: float = field(default=math.nan, eq=repr)  # by repr, NaN equals itself
    labels: tuple[L_co, ...] = field(default=(), repr=False)
    outcomes: tuple[tuple[L_co, L_co, float], ...] = field(default=(), repr=False)
    rows: float = field(default=0, kw_only=True)
    weight: float = field(default=0, kw_only=True)
    mae: float = field(default=math.nan, eq=repr, kw_only=True)
    baseline_mae: float = field(default=math.nan, eq=repr, kw_only=True)
    auc: float = field(default=math.nan, eq=repr, kw_only=True)
    log_loss: float = field(default=math.nan, eq=repr, kw_only=True)
    brier: float = field(default=math.nan, eq=repr, kw_only=True)
    cost: float = field(default=math.nan, eq=repr, kw_only=True)
    baseline_cost: float = field(default=math.nan, eq=repr, kw_only=True)
    by_leaf: tuple[LeafScore[L_co], ...] = field(default=(), kw_only=True, repr=False)

    @property
    def accuracy(self) -> float:
        return self.score if self.labels else math.nan

    @property
    def r2(self) -> float:
        return math.nan if self.labels else self.score

    @property
    def confusion(self) -> tuple[tuple[float, ...], ...]:
        """A row for each actual class and a column for each predicted one, ordered as `labels`."""
        weights = {(actual, predicted): weight for actual, predicted, weight in self.outcomes}
        return tuple(tuple(weights.get((a, p), 0) for p in self.labels) for a in self.labels)

    @property
    def recall(self) -> dict[L_co, float]:
        """The share of each class that was found; 0 for a class that did not occur."""
        return self._share_right(side=0)

    @property
    def precision(self) -> dict[L_co, float]:
        """The share of each label's predictions that were right; 0 if there were none."""
        return self._share_right(side=1)

    def __repr__(self) -> str:
        figures = ((each.name, getattr(self, each.name)) for each in fields(Scores) if each.repr)
        return f"Scores({', '.join(f'{name}={x!r}' for name, x in figures if not math.isnan(x))})"

    def _share_right(self, side: int) -> dict[L_co, float]:
        totals = dict.fromkeys(self.labels, 0.0)
        for *pair, weight in self.outcomes:
            totals[pair[side]] += weight
        right = {a: weight / totals[a] for a, p, weight in self.outcomes if a == p and weight}
        return {label: right.get(label, 0.0) for label in self.labels}


@frozen(eq=False)
class Predictions(Generic[L_co]):
    """For each held-out row: positions in `labels`, or with no labels the values themselves.

    Of a row's probabilities, scores need only that of its `true` class and the sum of their
    `squares`. `areas` pairs classes with their AUC against the rest, once for each fold.
    """

    labels: tuple[L_co, ...]
    actual: Floats | Ints
    predicted: Floats | Ints
    weights: Floats
    true: Floats = field(factory=lambda: np.zeros(0))
    squares: Floats = field(factory=lambda: np.zeros(0))
    areas: tuple[tuple[int, float], ...] = ()

    @property
    def auc(self) -> float:
        by_class: dict[int, list[float]] = {}
        for k, area in self.areas:
            by_class.setdefault(k, []).append(area)
        return fmean(map(fmean, by_class.values())) if by_class else math.nan

    @property
    def log_losses(self) -> Floats:
        return np.abs(np.log(self.true.clip(_LEAST_PROBABILITY, 1)))

    @property
    def brier_scores(self) -> Floats:
        """Of two classes, only one counts."""
        others = (self.squares - self.true**2).clip(0)
        return (others + (1 - self.true) ** 2) / (2 if len(self.labels) == 2 else 1)


def with_probabilities[L](
    rows: Predictions[L], blocks: Iterable[FloatTable], line: Codes, *, ranked: bool = True
) -> Predictions[L]:
    """From a table that comes a few labels at a time, and the `line` of it that each row has.

    Areas need it `ranked`.
    """
    actual, first = rows.actual.astype(np.intp), 0
    true, squares, areas = np.zeros(len(actual)), np.zeros(len(actual)), []
    present = np.bincount(actual).nonzero()[0].tolist() if ranked else []
    # Two classes have the same area.
    wanted = set() if len(present) < 2 else {1} if len(rows.labels) == 2 else set(present)
    for block in blocks:
        stop = first + block.shape[1]
        own = ((first <= actual) & (actual < stop)).nonzero()[0]
        true[own] = block[line[own], actual[own] - first]
        squares += np.einsum("ij,ij->i", block, block)[line]
        for k in wanted.intersection(range(first, stop)):
            rank = np.unique(block[:, k - first], return_inverse=True)[1]
            areas.append((k, _area(actual == k, rank.take(line), rows.weights)))
        first = stop
    return evolve(rows, true=true, squares=squares, areas=tuple(areas))


def joined[L](folds: Sequence[Predictions[L]]) -> Predictions[L]:
    """Areas stay within their folds, since two trees' probabilities do not compare."""
    _, *columns, areas = zip(*(astuple(fold, recurse=False) for fold in folds), strict=True)
    actual, predicted, weights, true, squares = map(np.concatenate, columns)
    return Predictions(folds[0].labels, actual, predicted, weights, true, squares, sum(areas, ()))


def scores_of[L](
    rows: Predictions[L],
    *,
    leaves: float,
    fold_sizes: Sequence[int] = (),
    costs: Sequence[Sequence[float]] = (),
    counts: Floats | None = None,
    groups: Codes | None = None,
) -> Scores[L]:
    """Every score. The rows come fold after fold, and each stands for `counts` cases.

    The standard error is between the folds, or else the `groups`, or else the cases.
    """
    counts = np.ones(len(rows.actual)) if counts is None else counts
    shares, folds = rows.weights / rows.weights.sum(), len(fold_sizes) or 1
    size = Scores[L](0, 0, 0, leaves, folds)
    size = evolve(size, rows=int_if_whole(counts.sum()), weight=int_if_whole(rows.weights.sum()))
    scores, errors = _of_classes(size, rows, costs) if rows.labels else _of_values(size, rows)
    units = np.repeat(np.arange(folds), fold_sizes) if folds > 1 else groups
    scores = evolve(scores, standard_error=_standard_error(errors, shares, counts, units))
    if not len(rows.true):
        return scores
    log_loss, brier = dot(shares, rows.log_losses), dot(shares, rows.brier_scores)
    return evolve(scores, auc=rows.auc, log_loss=log_loss, brier=brier)


def dot(a: Floats, b: Floats | Ints) -> float:
    """Not `a @ b`, whose rounding depends on the number of threads, which it leaves spinning."""
    return float((a * b).sum())


def weighted_median(values: Floats | Ints, weights: Floats) -> float:
    """Midway between the lower and the upper weighted median; NaN of no weight."""
    if not weights.any():
        return math.nan
    ends = (np.quantile(x, 0.5, weights=weights, method="inverted_cdf") for x in (values, -values))
    return float(next(ends) / 2 - next(ends) / 2)


def _of_classes[L](
    scores: Scores[L], rows: Predictions[L], costs: Sequence[Sequence[float]]
) -> tuple[Scores[L], Floats]:
    """The scores of the labels, and what each row's error would take off the accuracy."""
    labels, weights, total = rows.labels, rows.weights, float(rows.weights.sum())
    actual, predicted = rows.actual.astype(np.intp), rows.predicted.astype(np.intp)
    pairs, which = np.unique(actual * len(labels) + predicted, return_inverse=True)
    outcomes = tuple(
        (labels[pair // len(labels)], labels[pair % len(labels)], int_if_whole(weight))
        for pair, weight in zip(pairs.tolist(), np.bincount(which, weights).tolist(), strict=True)
    )
    classes = np.bincount(actual, weights, len(labels)) / total
    accuracy = float((weights * (actual == predicted)).sum() / total)
    scores = evolve(
        scores, score=accuracy, baseline=float(classes.max()), labels=labels, outcomes=outcomes
    )
    if costs:
        matrix = 1 - np.eye(len(labels))  # for any class that training lacked
        matrix[: len(costs), : len(costs)] = costs
        alone = min(dot(classes, line) for line in matrix.T[: len(costs)])
        cost = dot(weights / total, matrix[actual, predicted])
        scores = evolve(scores, cost=cost, baseline_cost=alone)
    return scores, (actual != predicted).astype(np.float64)


def _of_values[L](scores: Scores[L], rows: Predictions[L]) -> tuple[Scores[L], Floats]:
    """The scores of the values, and each row's squared error over the target's variance."""
    scale = unit_for(np.append(rows.actual, rows.predicted))
    actual, shares = rows.actual / scale, rows.weights / rows.weights.sum()
    gaps, offsets = actual - rows.predicted / scale, actual - np.median(actual)
    error, variance = dot(shares, gaps**2), dot(shares, (offsets - dot(shares, offsets)) ** 2)
    scores = evolve(
        scores,
        score=1 - error / variance if variance else float(not error),
        baseline=math.sqrt(variance) * scale,
        rmse=math.sqrt(error) * scale,
        mae=dot(shares, np.abs(gaps)) * scale,
        baseline_mae=dot(shares, np.abs(actual - weighted_median(actual, rows.weights))) * scale,
    )
    return scores, (gaps / math.sqrt(variance or math.inf)).clip(-1e50, 1e50) ** 2


def _standard_error(errors: Floats, shares: Floats, counts: Floats, units: Codes | None) -> float:
    """Of the mean error, where rows that share one of the `units` do not err independently."""
    deviations = shares * (errors - dot(shares, errors))
    if units is not None and units.any():
        deviations = np.bincount(units, deviations).astype(np.float64)
        counts = np.ones(len(deviations))
    return math.sqrt((deviations**2 / counts).sum() * counts.sum() / max(counts.sum() - 1, 1))


def _area(positive: Mask, rank: Ints, weights: Floats) -> float:
    """The chance that a positive row ranks above a negative one, a tie counting half."""
    sums = np.bincount(2 * rank + positive, weights, 2 * rank.max() + 2)
    negatives, positives = sums[::2], sums[1::2]
    below = (negatives.cumsum() - negatives / 2) / negatives.sum()
    return float((positives * below).sum() / positives.sum())
