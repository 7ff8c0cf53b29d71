"""The arrays that score every α at once agree with growing, pruning and predicting one by one."""

from collections import Counter

import numpy as np
import pytest
from attrs import evolve
from sklearn import metrics

import functree as ft
from functree.selection import heldout
from tests.selection.tables import table

ROWS = 90
FOLDS = np.arange(ROWS) % 3
WEIGHTS = {"plain": None, "whole": np.arange(ROWS) % 4 + 1, "fractional": np.linspace(0.3, 2, ROWS)}


def by_hand(data, algorithm, alpha, loss=None):
    """Each row's prediction by the other folds' tree."""
    predicted, weights = np.empty(ROWS, object), data.row_weights
    for k in range(3):
        tree = ft.grow(data.take((k != FOLDS).nonzero()[0]), algorithm)
        if alpha is not None:
            share = weights[k != FOLDS].sum() / weights.sum()
            tree = ft.prune(tree, alpha=alpha * share, loss=loss)
        predicted[k == FOLDS] = ft.predict_many(tree, data.take((k == FOLDS).nonzero()[0]))
    return predicted.tolist()


def score(data, predicted):
    measure = metrics.r2_score if isinstance(predicted[0], float) else metrics.accuracy_score
    return measure(data.target.cells(), predicted, sample_weight=data.row_weights)


@pytest.mark.parametrize(
    ("algorithm", "loss", "weights"),
    [
        (ft.ID3(), None, "plain"),
        (ft.C45(min_leaf=2), "gini", "whole"),
        (ft.CART(), "misclassification", "plain"),
        (ft.CART(max_leaves=9), None, "fractional"),
        (ft.J48(pruned=False), None, "plain"),
        (ft.J48(pruned=False), "gini", "whole"),
        (ft.Regression(min_leaf=4), None, "plain"),
        (ft.Regression(min_leaf=4), None, "fractional"),
    ],
    ids=str,
)
def test_every_trial_is_what_its_own_trees_give(algorithm, loss, weights, monkeypatch):
    monkeypatch.setattr(heldout, "_BLOCK", 200)
    data = table(regression=isinstance(algorithm, ft.Regression), weights=WEIGHTS[weights])
    grid = [evolve(algorithm, max_depth=depth) for depth in (0, 2, None)]
    tuning = ft.tune(data, grid, loss=loss, folds=FOLDS)
    for member in grid:
        whole = ft.grow(data, member)
        trials = [trial for trial in tuning.table if trial.algorithm == member]
        assert [t.leaves for t in trials] == [s.leaves for s in ft.pruning_path(whole, loss=loss)]
        for trial in trials[::3] + trials[-1:]:
            assert trial.leaves == len(ft.leaves(ft.prune(whole, alpha=trial.alpha, loss=loss)))
            expected = score(data, by_hand(data, member, trial.alpha, loss))
            assert trial.score == pytest.approx(expected)
    best = tuning.best
    assert best.score == pytest.approx(max(trial.score for trial in tuning.table))
    assert tuning.tree == ft.prune(ft.grow(data, best.algorithm), alpha=best.alpha, loss=loss)


@pytest.mark.parametrize("alpha", [None, 0, 3.0, float("inf")])
@pytest.mark.parametrize("algorithm", [ft.C45(), ft.J48(), ft.CART(max_depth=3)], ids=str)
def test_the_confusion_matrix_counts_the_held_out_predictions(algorithm, alpha):
    data = table(weights=WEIGHTS["whole"])
    scores = ft.cross_validate(data, algorithm, alpha=alpha, folds=FOLDS)
    predicted, actual = by_hand(data, algorithm, alpha), data.target.cells()
    matrix = metrics.confusion_matrix(actual, predicted, sample_weight=WEIGHTS["whole"])
    assert scores.labels == ("low", "mid", "top")
    assert scores.confusion == tuple(map(tuple, matrix.tolist()))
    assert scores.accuracy == pytest.approx(score(data, predicted))
    assert scores.baseline == matrix.sum(axis=1).max() / matrix.sum()
    assert np.isnan(scores.r2)
    assert ft.tune(data, algorithm, alphas=[alpha], folds=FOLDS).scores == scores


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-200, 0), (1e200, 0), (1, 1e9)])
def test_rmse_and_r2_hold_at_any_scale(scale, offset):
    data, algorithm = table(regression=True), ft.Regression(min_leaf=5)
    predicted, y = by_hand(data, algorithm, None), data.target.values
    moved = ft.dataset(data.rows(), target=y * scale + offset)
    scores = ft.cross_validate(moved, algorithm, folds=FOLDS)
    assert scores.r2 == pytest.approx(score(data, predicted))
    assert scores.rmse / scale == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert scores.baseline / scale == pytest.approx(y.std())
    assert np.isnan(scores.accuracy) and scores.confusion == ()


def test_the_standard_error_is_that_of_the_folds_mean():
    data = table()
    right = np.array(by_hand(data, ft.CART(), None)) == data.target.cells()
    each = [right[k == FOLDS].mean() for k in range(3)]
    scores = ft.cross_validate(data, ft.CART(), folds=FOLDS)
    assert scores.standard_error == pytest.approx(np.std(each, ddof=1) / 3**0.5)


@pytest.mark.parametrize("algorithm", [None, ft.C45()], ids=str)
def test_validating_fit_runs_all_of_fit_in_each_fold(algorithm):
    data, outcomes = table(), Counter()
    for k in range(3):
        training, held = (data.take(mask.nonzero()[0]) for mask in (k != FOLDS, k == FOLDS))
        predicted = ft.predict_many(ft.fit(training, algorithm), held)
        outcomes.update(zip(held.target.cells(), predicted, strict=True))
    scores = ft.cross_validate(data, algorithm, alpha="fit", folds=FOLDS)
    assert {(a, p): count for a, p, count in scores.outcomes} == outcomes


def test_on_noise_the_winners_score_flatters_and_the_reported_one_does_not():
    grid = [kind(min_leaf=size) for kind in (ft.CART, ft.C45) for size in (2, 5)]
    noise = [np.random.default_rng(seed).normal(size=(60, 4)) for seed in range(12)]
    tunings = [ft.tune(ft.dataset(x, target=[0, 1] * 30), grid, folds=5) for x in noise]
    assert np.mean([tuning.best.score for tuning in tunings]) > 0.55
    assert np.mean([tuning.scores.score for tuning in tunings]) < 0.53
