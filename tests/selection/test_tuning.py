import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.selection import grid
from functree.selection.old_folds import canonical_order, held_out_rows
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


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 1e300, None])] * 40), min_size=1, max_size=9))
def test_the_canonical_order_is_lexicographic(rows):
    rows = rows + [(*row[:-1], 1) for row in rows]  # these differ only after the key has overflowed
    order = canonical_order(ft.dataset(rows, target=["a"] * len(rows)))
    keys = [[np.inf if cell is None else cell for cell in row] for row in rows]
    assert [keys[i] for i in order] == sorted(keys)


@pytest.mark.parametrize("regression", [False, True])
def test_folds_are_stratified_and_follow_the_seed(regression):
    data = table(100, regression=regression)
    folds, others = (held_out_rows(data, 5, seed, regression=regression) for seed in (0, 1))
    assert sorted(np.concatenate(folds)) == list(range(100))
    assert set(folds[0]) != set(others[0])
    strata = data.target.values.argsort().argsort() // 10 if regression else data.target.codes
    assert np.ptp([np.bincount(strata[rows]) for rows in folds], axis=0).max() <= 1


def test_one_tree_per_fold_serves_every_depth_and_alpha(monkeypatch):
    calls, grow_samples = [], grid.grow_samples
    monkeypatch.setattr(
        grid, "grow_samples", lambda *a, **k: calls.append(1) or grow_samples(*a, **k)
    )
    algorithms = [kind(max_depth=depth) for kind in (ft.CART, ft.C45) for depth in range(1, 7)]
    assert len(ft.tune(table(), algorithms, alphas=range(10), folds=4).table) == 120
    assert len(calls) == 2 * (4 + 1)


def test_one_se_takes_the_smallest_tree_within_a_standard_error():
    data = table(300)
    top, small = (ft.tune(data, ft.CART(), one_se=one_se) for one_se in (False, True))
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
        ({"executor": 4}, "executor is 4"),
        ({"batches": 0}, "batches is 0"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.tune(table(), **options)


@pytest.mark.parametrize("run", [ft.fit, ft.tune, ft.cross_validate, ft.forest])
def test_numbers_are_not_taken_for_classes_unasked(run):
    for y in (range(21), [0.5, 1.5, 2] * 7):
        with pytest.raises(ft.DataError, match="Regression"):
            run(ft.dataset({"x": range(21), "y": y}))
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
