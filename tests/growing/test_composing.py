"""Partitions, growing by one's own choice, and refitting. Their laws are in tests/laws."""

from datetime import date

import pytest
from attrs import evolve
from pytest import approx

import functree as ft
from tests.tables import chain, table

DATA = table("aabbab", x=range(6), c="ppqqrr")
TREE = ft.grow(DATA, ft.CART())


def test_a_branch_that_no_row_takes_is_an_empty_dataset():
    full, empty = ft.partition(DATA, ft.Threshold("x", 9, 0))
    assert (full, len(empty), empty.labels, empty.rows()) == (DATA, 0, (), [])
    for use in ft.entropy, ft.fit, lambda data: ft.summarise(data, ft.CART()):
        with pytest.raises(ft.DataError, match="no rows"):
            use(empty)


def test_a_row_that_fits_no_branch_is_shared_out_if_there_is_no_default():
    data = table("aabb", x=[1, None, 1, 2], weights=[1, 2, 2, 1])
    parts = ft.partition(data, ft.Threshold("x", 1, None))
    assert [part.row_weights.tolist() for part in parts] == [[1, 1.5, 2], [0.5, 1]]


def test_dates_are_partitioned_as_dates_only():
    data = table("ab", day=[date(1970, 1, 1), date(1970, 1, 3)])
    assert [p.labels for p in ft.partition(data, ft.Threshold("day", 9, 0, True))] == [
        ("a",),
        ("b",),
    ]
    with pytest.raises(ft.DataError, match="give a number"):
        ft.partition(data, ft.Threshold("day", 9, 0))


def test_id3_decides_which_columns_are_codes_on_the_whole_table():
    data = table("aaaaaabbbaab", x=range(12))
    tree = ft.grow_with(data, ft.ID3(), lambda rows, _: ft.splits(rows, ft.ID3())[0].split)
    assert tree == ft.grow(data, ft.ID3())
    assert isinstance(tree.children[1].split, ft.Threshold)


def test_a_chosen_test_may_have_an_empty_branch():
    splits = [ft.Threshold("x", 9, 0), ft.Threshold("x", 1, 0), None]
    tree = ft.grow_with(DATA, ft.CART(), lambda _, depth: splits[depth])
    assert [(leaf.label, leaf.weight) for leaf in ft.leaves(tree)] == [("a", 2), ("b", 4), ("a", 0)]
    assert ft.grow_with(DATA, ft.CART(min_leaf=3), lambda *_: splits[1]) == ft.Leaf(TREE.summary)


def test_growing_and_refitting_work_at_depth_5000():
    data = table(["ab"[i % 2] for i in range(5001)], x=range(5001))
    tree = ft.grow_with(data, ft.CART(), lambda rows, _: ft.Threshold("x", len(rows) - 1.5, 0))
    assert tree == ft.refit(chain(5000), data) == chain(5000)


def test_refit_gives_an_empty_branch_its_parents_label_and_keeps_its_tests():
    tree = ft.refit(TREE, table("bba", x=[0, 0, 1], c="ppp"))
    assert [(leaf.label, leaf.weight) for leaf in ft.leaves(tree)] == [("b", 3)] + [("b", 0)] * 3
    assert ft.probabilities(tree, {"x": 5, "c": "r"}) == approx({"a": 1 / 3, "b": 2 / 3})
    assert ft.refit(tree, DATA) == TREE


def test_refit_takes_in_a_new_class_and_decides_again():
    tree = ft.refit(
        ft.decide(TREE, costs={"b": 5}), table("aaabA0", x=[0, 0, 0, 0, 0, 3], c="p" * 6)
    )
    assert tree.schema.labels == ("0", "a", "b")
    assert tree.schema.costs == ((0, 1, 1), (1, 0, 1), (1, 5, 0))
    assert (tree.children[0].counts, tree.children[0].label) == ({"a": 4, "b": 1}, "b")


@pytest.mark.parametrize("labels", [(0.0, 1.0), (False, True), ("0", "1")])
def test_refit_keeps_the_type_of_the_labels(labels):
    tree = ft.grow(table(labels, x=[0, 1]), ft.CART())
    assert repr(ft.refit(tree, table([0, 1], x=[0, 1]))) == repr(tree)


def test_refit_reads_categories_as_predict_does():
    tree = ft.grow(table("ab", c=["north", "south"]), ft.CART())
    assert ft.refit(tree, table("ab", c=["North", "SOUTH "])) == tree
    with pytest.warns(ft.FunctreeWarning, match="no training row had in 1 of 2 rows: 'east'"):
        ft.refit(tree, table("ab", c=["east", "south"]))


@pytest.mark.parametrize("options", [{}, {"costs": "balanced"}, {"algorithm": ft.J48()}])
def test_refitting_a_fitted_tree_on_its_own_rows_changes_nothing(options, examples):
    data = ft.read(examples / "credit-2024.csv", ignore="account")
    tree = ft.fit(data, **options)
    assert isinstance(tree, ft.Node) and ft.refit(tree, data) == tree


def test_refit_needs_only_the_features_that_are_tested():
    tree = ft.grow(DATA, ft.CART(max_depth=1))
    assert ft.refit(tree, DATA.select(tree.split.feature)) == tree


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ft.partition(DATA, ft.Known("y")), "no feature is named 'y'"),
        (lambda: ft.partition(DATA, ft.Threshold("c", 1, 0)), "'c' is 'p'; give a number"),
        (lambda: ft.grow_with(DATA, ft.CART(), lambda *_: ft.Known("xx")), "did you mean 'x'"),
        (lambda: ft.grow_with(DATA, ft.CART(), lambda *_: "x"), "give a Threshold"),
        (lambda: ft.grow_with(DATA, ft.CART(), lambda *_: ft.Known("x")), "never ends the branch"),
        (lambda: ft.grow_with(DATA, ft.CART(), None), "give a function"),
        (lambda: ft.grow_with(DATA, ft.J48(), lambda *_: None), "cannot follow"),
        (lambda: ft.grow_with(DATA, ft.CART(monotone={"x": 1}), lambda *_: None), "cannot follow"),
        (lambda: ft.refit(TREE, DATA.drop("x")), "no feature is named 'x'"),
        (lambda: ft.refit(TREE, ft.dataset({"c": ["p"], "x": [1]})), "data's target is 'x'"),
        (lambda: ft.refit(TREE, evolve(DATA, target=DATA.column("c"))), "target is 'c'"),
        (lambda: ft.refit(TREE, table("yz", x=[1, 2], c="pq")), "spell them as in training"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ft.FunctreeError, match=message):
        mistake()


def test_refitting_on_tiny_weights_gives_a_leaf_its_majority():
    grown = ft.grow(ft.dataset({"x": range(10), "y": list("aaaaabbbbb")}), ft.J48())
    tree = ft.refit(
        grown, ft.dataset({"x": range(10), "y": list("aaaaaabbbb")}, weights=[1e-8] * 10)
    )
    assert [leaf.label for leaf in ft.leaves(tree)] == ["a", "b"]
