"""`fit` with no algorithm finds what is there, and tells true probabilities."""

from datetime import datetime

import numpy as np
import pytest

import functree as ft
from functree.values.cell import to_date
from tests.selection.tables import columns, table

ROWS = 300


@pytest.mark.parametrize("algorithm", [None, ft.ID3(), ft.C45()], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_the_loans_table_gives_the_textbook_tree(examples, algorithm, seed):
    tree = ft.fit(ft.read(examples / "loans.csv"), algorithm, seed=seed)
    tested = [top.split.feature for top in ft.subtrees(tree) if isinstance(top, ft.Node)]
    assert tested == ["有自己的房子", "有工作"]
    assert [leaf.counts for leaf in ft.leaves(tree)] == [{"no": 6}, {"yes": 3}, {"yes": 6}]


@pytest.mark.parametrize("regression", [False, True])
def test_the_default_is_a_value_and_naming_it_changes_nothing(regression):
    data = table(regression=regression)
    algorithm = ft.default_algorithm(data)
    assert isinstance(algorithm, ft.Regression if regression else ft.CART)
    assert ft.tune(data) == ft.tune(data, algorithm)
    assert isinstance(ft.forest(data, trees=2).trees[0].label, float if regression else str)


@pytest.mark.parametrize("algorithm", [None, ft.CART(), ft.C45()], ids=str)
def test_a_rare_class_is_ranked_though_no_leaf_predicts_it(algorithm):
    y = ["late"] * 20 + ["paid"] * 30 + ["late"] + ["paid"] * 149
    tree = ft.fit(ft.dataset({"x": ["new"] * 50 + ["old"] * 150, "y": y}), algorithm)
    new, old = (ft.probabilities(tree, {"x": x})["late"] for x in ("new", "old"))
    assert len(ft.leaves(tree)) == 2
    assert (new, old) == (pytest.approx(0.4, abs=0.02), pytest.approx(0.01, abs=0.005))


@pytest.mark.parametrize("rows", [4, 30, 3000])
def test_no_class_is_ever_called_impossible(rows):
    x = np.random.default_rng(0).normal(size=(rows, 2))
    tree = ft.fit(ft.dataset(x, target=np.digitize(x[:, 0], [0, 1])))
    assert len(ft.leaves(tree)) > 1
    assert min(min(leaf.summary.shares) for leaf in ft.leaves(tree)) > 0


def test_noise_seldom_gives_more_than_a_leaf():
    tables = [np.random.default_rng(seed).normal(size=(200, 6)) for seed in range(40)]
    trees = [ft.fit(ft.dataset(x[:, 1:], target=x[:, 0] > 0)) for x in tables]
    assert sum(isinstance(tree, ft.Node) for tree in trees) <= 3


def test_values_without_noise_are_not_shrunk():
    data = ft.dataset({"x": [1, 2, 3] * 20, "y": [0.5, 7.25, 3.0] * 20})
    assert ft.predict_many(ft.fit(data), data) == data.labels


@pytest.mark.parametrize("scale", [1e-9, 1, 1e4])
@pytest.mark.parametrize("regression", [False, True])
def test_thresholds_are_short_and_part_the_rows_as_before(scale, regression):
    source = columns(ROWS, regression=regression)
    data = ft.dataset(source | {"size": source["size"] * scale})
    tuning = ft.tune(data)
    long = ft.prune(ft.grow(data, tuning.best.algorithm), alpha=tuning.best.alpha, loss=tuning.loss)
    assert [ft.path_of(tuning.tree, r) for r in data.rows()] == [
        ft.path_of(long, r) for r in data.rows()
    ]
    splits = [t.split for t in ft.subtrees(tuning.tree) if isinstance(t, ft.Node)]
    thresholds = [split.threshold for split in splits if isinstance(split, ft.Threshold)]
    assert len(thresholds) > 2
    assert all(float(f"{threshold:.5g}") == threshold for threshold in thresholds)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (1472.51, 1473.473022486898, 1473),
        (0.1 + 0.2, 0.3000000000000001, 0.1 + 0.2),
        (-np.inf, 5, None),
        (-1.7e308, 1.7e308, 0),
        (datetime(2024, 3, 1), datetime(2024, 3, 2), datetime(2024, 3, 1)),
        (datetime(2024, 3, 1), datetime(2024, 3, 5), datetime(2024, 3, 3)),
        (datetime(2024, 3, 1, 9, 7), datetime(2024, 3, 1, 11, 3), datetime(2024, 3, 1, 10)),
    ],
)
def test_a_threshold_between_two_values(before, after, expected):
    data = ft.dataset({"x": [before, after] * 10, "y": ["a", "b"] * 10})
    split = (tree := ft.fit(data)).split
    assert ft.predict_many(tree, data) == data.labels
    assert expected in (None, to_date(split.threshold) if split.dates else split.threshold)


def test_rare_classes_are_found_and_a_lone_row_does_no_harm():
    x = np.random.default_rng(0).normal(size=(500, 3))
    y = np.where(x[:, 0] > 0, "common", "usual")
    x[:3, 1], y[:3], y[3] = [9, 10, 11], "rare", "once"
    tree = ft.fit(ft.dataset(x, target=y))
    assert ft.predict_many(tree, [[1, 10, 0], [1, 0, 0], [-1, 0, 0]]) == ("rare", "common", "usual")
    assert len(ft.leaves(tree)) <= 4


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_units_change_nothing(unit):
    source = columns(ROWS)
    scaled = source | {"size": source["size"] * unit, "age": source["age"] * unit}
    trees = [(ft.fit(ft.dataset(table)), table) for table in (source, scaled)]
    assert len(ft.leaves(trees[0][0])) > 3
    assert ft.predict_many(*trees[0]) == ft.predict_many(*trees[1])


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_a_target_too_extreme_to_price_is_refused(unit):
    source = columns(regression=True)
    with pytest.raises(ft.DataError, match="give it another unit"):
        ft.fit(ft.dataset(source | {"y": source["y"] * unit}), ft.Regression())


@pytest.mark.parametrize("weight", [2.0**-600, 2**-10, 64])
def test_the_scale_of_the_weights_changes_nothing(weight):
    plain, light = (ft.dataset(columns(ROWS), weights=[w] * ROWS) for w in (1, weight))
    assert ft.predict_many(ft.fit(plain), plain) == ft.predict_many(ft.fit(light), plain)


def test_it_is_as_accurate_as_c50_with_two_thirds_of_the_leaves(public_data):
    found = []
    for name in ("vote", "credit-g", "soybean", "penguins"):
        data = ft.read(public_data / f"{name}.csv")
        y = data.target.codes
        scores = ft.cross_validate(data, folds=[(y[:i] == c).sum() % 10 for i, c in enumerate(y)])
        found.append((scores.accuracy, scores.leaves))
    accuracy, leaves = np.mean(found, axis=0)
    assert accuracy >= 0.891
    assert leaves <= 20


@pytest.mark.parametrize(
    ("stored", "typed"),
    [(np.float32([0.1, 0.2]), [0.1, 0.2]), (np.array([6, 7]) * 0.1, [0.6, 0.7])],
)
def test_a_short_threshold_is_not_a_value_that_was_stored_inexactly(stored, typed):
    tree = ft.fit(ft.dataset({"x": np.tile(stored, 50), "y": ["no", "yes"] * 50}))
    assert ft.predict_many(tree, {"x": typed}) == ("no", "yes")
