import numpy as np
import pytest

import functree as ft
from functree.selection.frequencies import as_cases


def counted(groups, name=str):
    rows = [(name(i), y, 900 if y == i % 2 else 100) for i in range(groups) for y in (0, 1)]
    return ft.dataset(rows, names=["group", "y", "n"], weights="n")


@pytest.mark.parametrize("data", [counted(2), counted(10), counted(2, float)], ids=repr)
def test_a_frequency_table_is_fitted_as_its_cases_are(data):
    assert len(ft.leaves(ft.fit(data))) == 2 and ft.fit(data).weight == data.row_weights.sum()
    assert ft.cross_validate(data, ft.CART()).score == 0.9
    assert ft.forest(data, trees=10).oob_score == pytest.approx(0.9, abs=0.01)


def test_row_numbers_do_not_hide_a_frequency_table():
    plain = counted(10)
    numbered = ft.dataset(
        {"id": range(20), "group": plain.column("group"), "y": plain.target},
        weights=plain.row_weights,
    )
    assert ft.tune(numbered).scores.score == ft.cross_validate(numbered, folds=2).score == 0.9
    assert ft.forest(numbered, trees=10).oob_score == pytest.approx(0.9, abs=0.01)


def test_one_heavy_row_for_each_category_is_a_frequency_table():
    data = ft.dataset({"city": list("ABCDEF"), "y": list("aaabbb")}, weights=[10**9 + 7] * 6)
    assert ft.fit(data) == ft.grow(data, ft.CART())


@pytest.mark.parametrize("features", [1, 3])
def test_whole_weights_on_ordinary_rows_do_not_leak_into_the_test_folds(features):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(200, features)), rng.integers(0, 2, 200)
    noise = ft.dataset(x, target=y, weights=rng.integers(50, 90, 200))
    assert as_cases(noise) is noise and ft.cross_validate(noise, ft.CART()).score < 0.65


@pytest.mark.parametrize("name", ["price_index", "Glycemic Index", "NO", "%"])
def test_a_measurement_is_not_taken_for_a_row_number(name):
    data = ft.dataset({name: range(30, 210, 3), "y": ["a"] * 30 + ["b"] * 30})
    assert ft.fit(data).split.feature == name


def test_a_many_valued_column_that_matters_only_with_another_is_kept():
    rng = np.random.default_rng(0)
    state, u = np.arange(400) % 50, rng.random(400)
    data = ft.dataset({"state": state.astype(str), "u": u}, target=(state % 2 == 0) == (u > 0.5))
    reports = []
    tuning = ft.tune(data, progress=reports.append)
    assert tuning.ignored == () and tuning.scores.score > 0.8
    assert reports == sorted(reports) and reports[-1] == 1
    assert ft.importances(ft.forest(data, trees=5))["state"] > 0
