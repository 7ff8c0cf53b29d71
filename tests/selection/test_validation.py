"""The arrays that score every α at once agree with growing, pruning and predicting one by one."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import functree as ft
from functree.selection.spans import spans_of
from functree.values.flatten import arrays_of
from tests.selection.tables import table

ROWS = 90
FOLDS = np.arange(ROWS) % 3
WEIGHTS = {"plain": None, "whole": np.arange(ROWS) % 4 + 1, "fractional": np.linspace(0.3, 2, ROWS)}


def fold_models(data, algorithm, alpha, loss=None, strength=0, costs=None):
    """Each fold's rows, with the other folds' tree."""
    for k in range(3):
        tree = ft.grow(data.take(k != FOLDS), algorithm)
        if alpha is not None:
            tree = ft.prune(tree, alpha=alpha * tree.weight / data.row_weights.sum(), loss=loss)
        tree = ft.shrink(tree, strength=strength)
        yield data.take(k == FOLDS), ft.decide(tree, costs=costs) if costs else tree


def by_hand(data, *setting, **options):
    predicted = np.empty(ROWS, object)
    for k, (held, tree) in enumerate(fold_models(data, *setting, **options)):
        predicted[k == FOLDS] = ft.predict_many(tree, held)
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
        (ft.CART(max_leaves=9), "entropy", "fractional"),
        (ft.J48(pruned=False), None, "plain"),
        (ft.J48(pruned=False), "gini", "whole"),
        (ft.Regression(min_leaf=4), None, "plain"),
        (ft.Regression(min_leaf=4), None, "fractional"),
    ],
    ids=str,
)
def test_every_trial_is_what_its_own_trees_give(algorithm, loss, weights):
    regression = isinstance(algorithm, ft.Regression)
    data = table(regression=regression, weights=WEIGHTS[weights])
    grid = [evolve(algorithm, max_depth=depth) for depth in (0, 2, None)]
    tuning = ft.tune(data, grid, loss=loss, folds=FOLDS, score="r2" if regression else "accuracy")
    loss = tuning.loss
    for member in grid:
        whole = ft.grow(data, member)
        trials = [trial for trial in tuning.table if trial.algorithm == member]
        assert [t.leaves for t in trials] == [s.leaves for s in ft.pruning_path(whole, loss=loss)]
        for trial in trials[::3] + trials[-1:]:
            assert trial.leaves == len(ft.leaves(ft.prune(whole, alpha=trial.alpha, loss=loss)))
            expected = score(data, by_hand(data, member, trial.alpha, loss, trial.strength))
            assert trial.score == trial.objective == pytest.approx(expected)
    best = tuning.best
    assert best.score == pytest.approx(max(trial.score for trial in tuning.table))
    pruned = ft.prune(ft.grow(data, best.algorithm), alpha=best.alpha, loss=loss)
    expected = ft.shrink(pruned, strength=best.strength)
    assert [t.summary for t in ft.subtrees(tuning.tree)] == [
        t.summary for t in ft.subtrees(expected)
    ]
    assert ft.predict_many(tuning.tree, data) == ft.predict_many(expected, data)


@pytest.mark.parametrize(
    ("algorithm", "name"),
    [
        *product([ft.CART(), ft.J48(pruned=False)], ["auc", "log_loss", "brier", "cost"]),
        *product([ft.Regression()], ["rmse", "mae"]),
    ],
    ids=str,
)
def test_each_score_along_the_path_is_that_of_evaluate(algorithm, name):
    data = table(regression=algorithm == ft.Regression(), weights=WEIGHTS["whole"])
    costs = {"top": 4, ("low", "top"): 2} if name == "cost" else None
    tuning = ft.tune(data, algorithm, score=name, costs=costs, folds=FOLDS)
    power, sign = 2 if name == "rmse" else 1, -1 if name == "auc" else 1
    for trial in tuning.table[::4]:
        models = fold_models(data, algorithm, trial.alpha, tuning.loss, trial.strength, costs)
        each = [ft.evaluate(tree, held) for held, tree in models]
        figures = [getattr(scores, name) ** power for scores in each]
        expected = np.average(figures, weights=[scores.weight for scores in each])
        # Rounding can break ties between the rows that J48 spreads, which moves AUC.
        loose = name == "auc" and isinstance(algorithm, ft.J48)
        assert trial.objective**power == pytest.approx(expected, rel=0.01 if loose else 1e-6)
    assert tuning.score == name
    assert sign * tuning.best.objective == pytest.approx(
        min(sign * t.objective for t in tuning.table)
    )


@settings(max_examples=20)
@given(st.integers(0, 1000), st.sampled_from(["entropy", "gini", "misclassification"]))
def test_the_path_in_floats_is_the_exact_one(seed, loss):
    tree = ft.grow(table(300, seed=seed), ft.C45() if seed % 2 else ft.CART())
    exact = ft.pruning_path(tree, loss=loss)
    sizes = spans_of(arrays_of(tree), loss).sizes(np.array([step.alpha for step in exact]))
    assert sizes.tolist() == [step.leaves for step in exact]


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
    tunings = [
        ft.tune(ft.dataset(x, target=[0, 1] * 30), grid, score="accuracy", folds=5) for x in noise
    ]
    assert np.mean([tuning.best.score for tuning in tunings]) > 0.55
    assert np.mean([tuning.scores.score for tuning in tunings]) < 0.53


def test_score_and_max_leaves_make_each_fold_choose():
    data, options = table(), {"score": "auc", "max_leaves": 3, "costs": {"top": 3}}
    scores = ft.cross_validate(data, ft.CART(), folds=FOLDS, **options)
    trees = [ft.fit(data.take(k != FOLDS), ft.CART(), **options) for k in range(3)]
    each = [ft.evaluate(tree, data.take(k == FOLDS)) for k, tree in enumerate(trees)]
    for name in ("auc", "cost", "log_loss", "leaves"):
        assert getattr(scores, name) == pytest.approx(np.mean([getattr(s, name) for s in each]))
    with pytest.raises(ft.OptionError, match="nothing to choose"):
        ft.cross_validate(data, ft.CART(), alpha=1, score="auc")


def test_a_class_that_a_fold_never_saw_may_have_a_cost():
    data = ft.dataset({"x": [0, 1] * 10 + [2], "y": ["a", "b"] * 10 + ["c"]})
    assert ft.cross_validate(data, costs={"c": 2}, folds=3).recall == {"a": 1, "b": 1, "c": 0}


def test_auc_is_validated_though_the_first_periods_have_one_class():
    y = [int(t >= 60 and t % 3 == 0) for t in range(120)]
    data = ft.dataset({"x": np.add(y, np.arange(120) / 200), "t": range(120), "y": y}, time="t")
    assert ft.cross_validate(data, score="auc").auc > 0.8
