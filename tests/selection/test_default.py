"""`fit` with no algorithm is sensible, and hard to fool."""

import numpy as np
import pytest

import functree as ft
from tests.selection.tables import columns

ROWS = 300


def by_class(**options):
    source = columns(ROWS, **options)
    return {name: cells[source["y"].argsort(kind="stable")] for name, cells in source.items()}


@pytest.mark.parametrize("algorithm", [None, ft.ID3(), ft.C45()], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_the_loans_table_gives_the_textbook_tree(examples, algorithm, seed):
    tree = ft.fit(ft.read(examples / "loans.csv"), algorithm, seed=seed)
    tested = [top.split.feature for top in ft.subtrees(tree) if isinstance(top, ft.Node)]
    assert tested == ["有自己的房子", "有工作"]
    assert [leaf.counts for leaf in ft.leaves(tree)] == [{"no": 6}, {"yes": 3}, {"yes": 6}]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer", [f"c{i}" for i in range(ROWS)]),
        ("customer", [f"c{i * 3 // 4}" for i in range(ROWS)]),
        ("customer", [f"c{i % 70}" for i in range(ROWS)]),
        ("ticket", [f"t{i}" if i % 3 else None for i in range(ROWS)]),
        *(
            (name, range(ROWS))
            for name in (
                "id",
                "PassengerId",
                "row_number",
                "Unnamed: 0",
                "编号",
                "userid",
                "sample",
            )
        ),
        ("Order No.", range(10_000, 10_000 + 7 * ROWS, 7)),
    ],
)
def test_a_column_of_identifiers_changes_nothing_even_in_a_file_sorted_by_class(name, cells):
    plain, named = (ft.dataset(more | by_class()) for more in ({}, {name: cells}))
    expected, found = ft.tune(plain, folds=4), ft.tune(named, folds=4)
    assert found.ignored == (name,)
    assert (found.table, found.scores) == (expected.table, expected.scores)
    assert ft.predict_many(found.tree, plain) == ft.predict_many(expected.tree, plain)
    assert found.tree.schema.features == named.features


def test_shuffled_row_numbers_under_any_name_cost_little():
    numbers = np.random.default_rng(0).permutation(ROWS)
    plain, numbered = (ft.fit(ft.dataset(more | by_class())) for more in ({}, {"n": numbers}))
    fresh = ft.dataset({"n": range(1000)} | columns(1000, seed=9))
    right = [np.equal(ft.predict_many(t, fresh), fresh.target.cells()) for t in (plain, numbered)]
    assert right[1].mean() > right[0].mean() - 0.03


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("day", range(ROWS)),
        ("humid", range(ROWS)),
        ("store_id", [i // 30 for i in range(ROWS)]),
        ("town", [f"t{i // 6}" for i in range(ROWS)]),
    ],
)
def test_a_many_valued_column_that_tells_the_class_is_kept(name, cells):
    tuning = ft.tune(ft.dataset({name: cells, "y": ["a"] * 120 + ["b"] * 180}))
    assert (tuning.ignored, tuning.best.leaves) == ((), 2)


def test_ignoring_identifiers_can_be_turned_off_and_on():
    classes = ft.dataset({"id": range(ROWS)} | by_class())
    assert ft.fit(classes, ignore_identifiers=False).split.feature == "id"
    assert ft.fit(ft.dataset({"id": range(ROWS)} | by_class(), numeric="id")).split.feature == "id"
    texts = {"who": [f"c{i}" for i in range(ROWS)], "band": [f"b{i // 10}" for i in range(ROWS)]}
    numbers = ft.dataset(texts | by_class(regression=True))
    assert ft.tune(numbers, ft.Regression(), ignore_identifiers=True, folds=2).ignored == ("who",)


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


def test_the_scale_of_the_weights_changes_nothing():
    plain, light = (ft.dataset(columns(ROWS), weights=[w] * ROWS) for w in (1, 2**-10))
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
