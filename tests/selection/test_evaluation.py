"""`evaluate` gives scikit-learn's figures, and tells what each leaf delivered."""

import math
import pickle

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics

import functree as ft
from functree.predicting import routing
from functree.selection.scores import (
    Predictions,
    joined,
    scores_of,
    weighted_median,
    with_probabilities,
)
from tests.selection.tables import columns

CLASSIFIERS = [ft.CART(max_depth=3), ft.C45(), ft.J48(), ft.ID3(max_depth=2)]


@st.composite
def trials(draw, algorithms):
    """A tree or forest, and other rows of the same kind with weights, counts, both or neither."""
    algorithm, seed = draw(st.sampled_from(algorithms)), draw(st.integers(0, 999))
    regression = isinstance(algorithm, ft.Regression)
    training, test = (columns(60, seed=seed + k, regression=regression) for k in (0, 1000))
    if not regression and draw(st.booleans()):
        training["y"], test["y"] = training["y"] == "top", test["y"] == "top"
    random = np.random.default_rng(seed)
    weights = random.uniform(0.1, 3, 60) if draw(st.booleans()) else None
    counts = random.integers(1, 5, 60) if draw(st.booleans()) else None
    data = ft.dataset(training)
    model = ft.forest(data, algorithm, trees=3) if draw(st.booleans()) else ft.grow(data, algorithm)
    return model, ft.dataset(test, weights=weights, counts=counts)


@settings(max_examples=40)
@given(trials(CLASSIFIERS))
def test_the_scores_of_classes_are_scikit_learns(trial):
    model, data = trial
    scores, labels, weighted = ft.evaluate(*trial), model.schema.labels, data.row_weights
    options = {"sample_weight": weighted}
    hard = data.target.cells(), ft.predict_many(model, data)
    shares = ft.probabilities_many(model, data).clip(0, 1)
    soft = hard[0], shares[:, 1] if len(labels) == 2 else shares
    precision, recall, *_ = metrics.precision_recall_fscore_support(
        *hard, labels=labels, average=None, zero_division=0, **options
    )
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(*hard, **options))
    assert np.array(scores.confusion) == pytest.approx(metrics.confusion_matrix(*hard, **options))
    assert scores.precision == pytest.approx(dict(zip(labels, precision, strict=True)))
    assert scores.recall == pytest.approx(dict(zip(labels, recall, strict=True)))
    assert scores.auc == pytest.approx(metrics.roc_auc_score(*soft, multi_class="ovr", **options))
    assert scores.log_loss == pytest.approx(metrics.log_loss(hard[0], shares, **options))
    if len(labels) == 2:
        assert scores.brier == pytest.approx(metrics.brier_score_loss(*soft, **options))
    else:
        truth = np.array(hard[0])[:, None] == labels
        squares = metrics.mean_squared_error(truth, shares, **options)
        assert scores.brier == pytest.approx(squares * len(labels))
    assert (scores.rows, scores.weight) == (data.row_counts.sum(), weighted.sum())


@settings(max_examples=15)
@given(trials([ft.Regression(min_leaf=4)]))
def test_the_scores_of_numbers_are_scikit_learns(trial):
    model, data = trial
    scores, both = ft.evaluate(*trial), (data.target.values, ft.predict_many(model, data))
    options = {"sample_weight": data.row_weights}
    assert scores.r2 == pytest.approx(metrics.r2_score(*both, **options))
    assert scores.rmse == pytest.approx(metrics.root_mean_squared_error(*both, **options))
    assert scores.mae == pytest.approx(metrics.mean_absolute_error(*both, **options))
    assert math.isnan(scores.auc) and scores.recall == {}
    assert pickle.loads(pickle.dumps(scores)) == scores


@pytest.mark.parametrize("algorithm", [ft.J48(), ft.CART(max_depth=3)], ids=str)
def test_on_its_training_rows_each_leaf_delivers_what_it_promised(algorithm):
    data = ft.dataset(columns(missing=0.2), weights=np.linspace(0.5, 2, 90))
    tree = ft.grow(data, algorithm)
    table = [each for each in ft.evaluate(tree, data).by_leaf if each.leaf.weight]
    assert [each.of for each in table] == [each.leaf.label for each in table]
    assert [each.held_out for each in table] == pytest.approx([each.training for each in table])
    assert [e.support * tree.weight for e in table] == pytest.approx([e.leaf.weight for e in table])
    assert sum(each.rows for each in table) == pytest.approx(90)


def rates(*groups):
    """Rows for each (x, how many are late, how many paid)."""
    rows = [(x, y) for x, late, paid in groups for y in ["late"] * late + ["paid"] * paid]
    return ft.dataset(rows, names=["x", "y"])


TREE = ft.grow(rates(("new", 4, 6), ("old", 1, 19), ("rare", 1, 1)), ft.ID3())


def test_the_table_of_leaves_follows_the_rarer_class():
    held = rates(("new", 3, 2), ("old", 2, 13))
    new, old, rare = ft.evaluate(TREE, held).by_leaf
    assert (new.of, new.rows, new.training) == ("late", 5, 0.4)
    assert (new.held_out, new.support, new.lift) == pytest.approx((0.6, 0.25, 2.4))
    assert (old.training, old.held_out) == pytest.approx((0.05, 2 / 15))
    assert rare.rows == 0 and math.isnan(rare.held_out) and math.isnan(rare.lift)
    assert ft.evaluate(TREE, held, positive="paid").by_leaf[0].held_out == pytest.approx(0.4)


def test_the_table_of_a_regression_has_means():
    tree = ft.grow(ft.dataset({"x": [0, 0, 1], "y": [1.0, 3.0, 8.0]}), ft.Regression())
    low, high = ft.evaluate(tree, ft.dataset({"x": [0, 1, 1], "y": [3.0, 5.0, 10.0]})).by_leaf
    assert (low.of, low.training, low.held_out, low.lift) == pytest.approx((None, 2, 3, 0.5))
    assert (high.training, high.held_out, high.lift) == pytest.approx((8, 7.5, 1.25))


def test_a_tree_of_medians_is_judged_by_medians():
    data = ft.dataset({"x": [0, 0, 0, 1, 1, 1, 1], "y": [1.0, 2.0, 9.0, 20.0, 21.0, 23.0, 90.0]})
    scores = ft.evaluate(ft.grow(data, ft.Regression(criterion="absolute_error")), data)
    assert [(each.training, each.held_out) for each in scores.by_leaf] == [(2, 2), (22, 22)]
    assert (scores.by_leaf[0].lift, scores.baseline_mae) == pytest.approx((0.1, 122 / 7))


def test_counts_are_rows_written_out():
    table = {"x": ["new", "new", "old", "old"], "n": [3, 2, 2, 13], "y": ["late", "paid"] * 2}
    counted = ft.evaluate(TREE, ft.dataset(table, counts="n"))
    written = ft.evaluate(TREE, rates(("new", 3, 2), ("old", 2, 13)))
    assert written.standard_error == pytest.approx(math.sqrt(0.75 * 0.25 / 19))
    for name in ("rows", "score", "standard_error", "auc", "log_loss", "brier"):
        assert getattr(counted, name) == pytest.approx(getattr(written, name))
    assert ft.evaluate(TREE, ft.dataset(table, weights="n")).rows == 4


def test_the_cost_is_that_of_the_models_own_costs():
    decided = ft.decide(TREE, costs={"late": 4})
    scores = ft.evaluate(decided, rates(("new", 3, 2), ("old", 2, 13)))
    assert (scores.cost, scores.baseline_cost) == pytest.approx(((2 + 2 * 4) / 20, 15 / 20))


def test_a_class_that_training_lacked_is_missed():
    data = ft.dataset({"x": ["new", "old", "old"], "y": ["fraud", "paid", "late"]})
    with pytest.warns(ft.FunctreeWarning, match="never seen.*'fraud'"):
        scores = ft.evaluate(ft.decide(TREE, costs={"late": 4}), data)
    assert scores.recall == {"late": 0, "paid": 1, "fraud": 0}
    assert scores.cost == pytest.approx(5 / 3)


def test_one_class_alone_has_no_auc():
    scores = ft.evaluate(TREE, rates(("old", 0, 3)))
    assert scores.accuracy == 1 and math.isnan(scores.auc)


@pytest.mark.parametrize(
    ("trained", "tested"),
    [([0, 1], ["0", "1"]), (["0", "1"], [0.0, 1.0]), ([False, True], ["FALSE", "TRUE"])],
)
def test_labels_may_be_spelt_otherwise(trained, tested):
    tree = ft.grow(ft.dataset({"x": [1, 2], "y": trained}), ft.CART())
    scores = ft.evaluate(tree, ft.dataset({"x": [1, 2], "y": tested}))
    assert (scores.accuracy, scores.labels) == (1, tuple(trained))


def test_a_lone_leaf_ranks_nothing_however_its_folds_differ():
    folds = [
        with_probabilities(
            Predictions("ab", y, y, np.ones(3)), [np.array([[1 - late, late]])], 0 * y
        )
        for y, late in [(np.array([0, 1, 1]), 0.2), (np.array([0, 0, 1]), 0.6)]
    ]
    assert scores_of(joined(folds), leaves=1, fold_sizes=[3, 3]).auc == 0.5


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"other": [1], "x": ["new"]}, "predicts 'y', but the data's target is 'x'"),
        ({"y": ["late"], "x": ["new"], "id": [7]}, "predicts 'y', but the data's target is 'id'"),
        ({"x": ["new"], "y": [1]}, r"classes are \['late', 'paid'\], but 'y' holds \[1\]"),
        ({"z": ["new"], "y": ["late"]}, "'x'"),
    ],
)
def test_a_table_that_does_not_fit_is_refused(table, message):
    with pytest.raises(ft.DataError, match=message):
        ft.evaluate(TREE, ft.dataset(table))


def test_a_target_of_another_name_is_pointed_out():
    with pytest.warns(ft.FunctreeWarning, match="predicts 'y', and is scored against 'outcome'"):
        assert ft.evaluate(TREE, ft.dataset({"x": ["old"], "outcome": ["paid"]})).accuracy == 1


def test_rows_of_one_group_do_not_narrow_the_standard_error():
    rows = {"x": [1, 2, 3, 4, 5], "y": list("aabba")}
    tree = ft.grow(ft.dataset(rows), ft.CART(max_depth=1))
    copies = {name: cells * 9 for name, cells in rows.items()}
    once, grouped = ft.dataset(rows), ft.dataset(copies, groups=copies["x"])
    assert ft.evaluate(tree, once).standard_error == pytest.approx(0.2)
    assert ft.evaluate(tree, grouped).standard_error == pytest.approx(0.2)


def test_a_regression_relabelled_with_words_is_refused():
    data = ft.dataset({"x": [1, 2], "y": [0.5, 1.5]})
    tree = ft.grow(data, ft.Regression())
    banded = ft.map_leaves(tree, lambda leaf: ft.Leaf(evolve(leaf.summary, label="low")))
    with pytest.raises(ft.ModelError, match="not numbers"):
        ft.evaluate(banded, data)


def test_the_parts_of_spread_rows_may_come_a_few_at_a_time(monkeypatch):
    random = np.random.default_rng(0)
    x = random.integers(12, size=400)
    y = (x + (random.random(400) < 0.2)) % 3
    tree = ft.grow(ft.dataset({"x": [f"v{v}" for v in x]}, target=y), ft.J48())
    held = ft.dataset({"x": [f"v{v}" if i % 3 else None for i, v in enumerate(x)]}, target=y)
    whole = ft.evaluate(tree, held)
    monkeypatch.setattr(routing, "_BLOCK", 40)
    apart = ft.evaluate(tree, held)
    assert len(whole.by_leaf) == 12 and sum(leaf.rows for leaf in apart.by_leaf) == pytest.approx(
        400
    )
    for a, b in zip(whole.by_leaf, apart.by_leaf, strict=True):
        assert (a.rows, a.held_out) == pytest.approx((b.rows, b.held_out))


def test_a_label_given_to_a_leaf_does_not_change_the_brier_score():
    data = ft.dataset({"x": [0, 0, 0, 1, 1, 1], "y": list("aababb")})
    tree = ft.grow(data, ft.CART())
    referred = ft.replace(tree, (0,), ft.Leaf(evolve(tree.children[0].summary, label="refer")))
    assert ft.evaluate(referred, data).brier == pytest.approx(2 / 9)


def test_a_leafs_figures_are_exact_where_they_can_be():
    data = ft.dataset({"x": [0] * 70 + [1] * 30, "y": [7.0] * 70 + [1e300] * 30})
    low, _ = ft.evaluate(ft.grow(data, ft.Regression()), data).by_leaf
    assert (low.held_out, low.support) == (7, 0.7)


def test_a_leaf_whose_rows_weigh_next_to_nothing_has_no_median():
    assert math.isnan(weighted_median(np.array([1.0, 2.0]), np.array([5e-324, 5e-324]) / 4))
