import pickle

import numpy as np
import pytest

import functree as ft
from functree.selection import contenders, grid
from tests.selection.tables import columns, shuffled, table


@pytest.mark.parametrize("algorithm", [None, ft.C45(), ft.J48(), ft.Regression()], ids=str)
@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 3, 90)], ids=["plain", "weighted"])
def test_the_order_of_rows_changes_nothing(algorithm, weights):
    data = table(regression=algorithm == ft.Regression(), weights=weights)
    first, second = (ft.tune(rows, algorithm, folds=4) for rows in (data, shuffled(data)))
    if algorithm == ft.J48():  # its fractional cases add up in the order of the rows
        assert (first.scores, first.table) == (second.scores, second.table)
    else:
        assert first == second


def test_one_tree_per_fold_serves_every_depth_and_alpha(monkeypatch):
    calls, grow_arrays = [], grid.grow_arrays
    monkeypatch.setattr(
        grid, "grow_arrays", lambda *a, **k: calls.append(1) or grow_arrays(*a, **k)
    )
    algorithms = [kind(max_depth=depth) for kind in (ft.CART, ft.C45) for depth in range(1, 7)]
    assert len(ft.tune(table(), algorithms, alphas=range(10), folds=4).table) == 120
    assert len(calls) == 2 * (4 + 1)


def test_one_se_takes_the_smallest_tree_within_a_standard_error():
    data = table(300)
    top, small = (
        ft.tune(data, ft.CART(), score="accuracy", one_se=one_se) for one_se in (False, True)
    )
    close = [t for t in top.table if t.score >= top.best.score - top.best.standard_error]
    assert small.best == min(close, key=lambda trial: trial.leaves)
    assert len(ft.leaves(small.tree)) == small.best.leaves < top.best.leaves


def test_fit_is_the_tree_of_tune_and_the_result_is_a_value():
    data = table()
    tuning = ft.tune(data, seed=2)
    assert ft.fit(data, seed=2) == tuning.tree
    assert {tuning} == {pickle.loads(pickle.dumps(tuning))}


def test_a_pruned_j48_is_left_as_it_prunes_itself():
    data = table()
    assert ft.fit(data, ft.J48()) == ft.grow(data, ft.J48())
    assert [trial.alpha for trial in ft.tune(data, ft.J48()).table] == [None]


@pytest.mark.parametrize("algorithm", [None, ft.ID3(), ft.Regression()], ids=str)
def test_max_leaves_takes_the_best_of_the_trees_that_are_small_enough(algorithm):
    regression = algorithm == ft.Regression()
    data, score = table(300, regression=regression), "rmse" if regression else "brier"
    trials = ft.tune(data, algorithm, score=score).table
    for most in (1, 3, 6):
        best = min((t for t in trials if t.leaves <= most), key=lambda t: t.objective)
        assert len(ft.leaves(ft.fit(data, algorithm, score=score, max_leaves=most))) == best.leaves
    assert best.leaves > 3


@pytest.mark.parametrize(("rows", "algorithm", "most"), [(9, None, 2), (200, ft.J48(), 3)], ids=str)
def test_max_leaves_binds_a_tree_that_would_not_be_pruned(rows, algorithm, most):
    data = table(rows)
    assert 1 < len(ft.leaves(ft.fit(data, algorithm, max_leaves=most))) <= most
    assert len(ft.leaves(ft.fit(data, algorithm))) > most


def test_with_very_many_classes_only_trees_of_a_few_leaves_for_each_are_tried(monkeypatch):
    data = table(300)
    every = ft.tune(data).table
    monkeypatch.setattr(contenders, "_MOST_SHARES", 1)
    few, same = ft.tune(data).table, [trial for trial in every if trial.leaves <= 12]
    assert [trial.objective for trial in few] == pytest.approx([t.objective for t in same])


def test_costs_change_the_labels_and_the_choice_and_leave_the_counts_true():
    x = np.repeat([0, 1, 2], 200)
    y = np.where(np.arange(600) % 200 < np.array([2, 30, 60])[x], "bad", "good")
    data = ft.dataset({"x": x, "y": y})
    plain, costed = ft.fit(data), ft.tune(data, costs={"bad": 10})
    assert [leaf.label for leaf in ft.leaves(plain)] == ["good"] * 3
    assert [leaf.label for leaf in ft.leaves(costed.tree)] == ["good", "bad", "bad"]
    assert len(ft.leaves(ft.fit(data, costs={"bad": 10}, score="cost"))) == 2
    assert (costed.score, costed.tree.counts) == ("cost", plain.counts)
    assert costed.tree == ft.decide(costed.tree, costs={"bad": 10})
    assert costed.scores.cost < costed.scores.baseline_cost


@pytest.mark.parametrize("rows", [1, 2, 3, 9])
def test_a_table_too_small_to_validate_is_learnt(rows):
    y = ["a", "b"] * 5
    data = ft.dataset({"x": range(rows), "y": y[:rows]})
    assert ft.predict_many(ft.fit(data), data) == tuple(y[:rows])


@pytest.mark.parametrize("algorithm", [None, ft.Regression()], ids=str)
def test_a_constant_target_gives_a_leaf_that_is_always_right(algorithm):
    tuning = ft.tune(ft.dataset({"x": range(30), "y": [7] * 30}), algorithm)
    assert (tuning.best.leaves, tuning.tree.label, tuning.scores.score) == (1, 7, 1)


def test_a_chain_deeper_than_the_stack_is_tuned():
    data = ft.dataset({"x": range(2200), "y": ["a", "b"] * 1100})
    tuning = ft.tune(data, ft.CART(), alphas=[None], folds=np.arange(2200) < 20)
    assert ft.depth(tuning.tree) == 2199


@pytest.mark.parametrize("run", [ft.fit, ft.tune, ft.cross_validate, ft.forest])
def test_progress_rises_to_one(run):
    seen = []
    run(table(20), progress=seen.append)
    assert seen == sorted(seen)
    assert 0 <= seen[0] < seen[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 91}, "folds is 91, but there are 90 rows"),
        ({"folds": 1}, "folds is 1; give a whole number, 2 or more"),
        ({"folds": 2.5}, "folds is 2.5"),
        ({"folds": [0, 1]}, "2 values for 90 rows"),
        ({"folds": [0] * 90}, "every row in one fold"),
        ({"folds": [0, 1, None] * 30}, "no value for row 3"),
        ({"seed": -1}, "seed is -1"),
        ({"alphas": [1, -2]}, "alpha is -2"),
        ({"alphas": []}, "alphas is"),
        ({"alphas": 2}, "alphas is 2"),
        ({"loss": "squared_error"}, "for classification give"),
        ({"algorithms": []}, "algorithms is empty"),
        ({"algorithms": "cart"}, "algorithm is 'cart'"),
        ({"algorithms": ft.CART}, "give ID3"),
        ({"algorithms": ft.Regression()}, "Regression needs numbers"),
        ({"algorithms": [ft.CART(), ft.Regression()]}, "mixes Regression"),
        ({"score": "r2"}, "score is 'r2'; for classification give 'accuracy' or 'auc'"),
        ({"score": "auc", "folds": 90}, "no fold holds two classes"),
        ({"strength": -1}, "strength is -1"),
        ({"max_leaves": 0}, "max_leaves is 0"),
        ({"max_leaves": 2, "alphas": [0]}, "none of alphas prunes that far"),
        ({"costs": {"high": 2}}, "no class is named 'high'"),
        ({"ignore_identifiers": "yes"}, "give True or False"),
        ({"executor": 4}, "executor is 4"),
        ({"batches": 0}, "batches is 0"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.tune(table(), **options)


@pytest.mark.parametrize("run", [ft.fit, ft.tune, ft.cross_validate, ft.forest])
def test_numbers_are_not_taken_for_classes_unasked(run):
    with pytest.raises(ft.DataError, match="Regression"):
        run(ft.dataset({"x": range(21), "y": range(21)}))
    with pytest.raises(ft.DataError, match="Regression"):
        run(table(regression=True), ft.CART())
    with pytest.raises(ft.DataError, match="not a Dataset"):
        run(columns())


def test_many_numbered_classes_are_fine_when_asked_for():
    source = {"x": [*range(21)] * 4, "y": [*range(21)] * 4}
    assert len(ft.leaves(ft.fit(ft.dataset(source, categorical="y")))) == 21
    assert len(ft.leaves(ft.fit(ft.dataset(source), ft.CART()))) == 21


def test_cross_validation_needs_two_rows_and_an_algorithm_for_an_alpha():
    with pytest.raises(ft.DataError, match="2 rows or more"):
        ft.cross_validate(table(1), ft.CART())
    with pytest.raises(ft.OptionError, match="no algorithm is given"):
        ft.cross_validate(table(), alpha=1)


def test_the_order_of_mixed_criteria_changes_nothing():
    data, grid = (
        table(regression=True),
        [ft.Regression(), ft.Regression(criterion="absolute_error")],
    )
    assert ft.tune(data, grid).best == ft.tune(data, grid[::-1]).best
