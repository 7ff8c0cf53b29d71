"""An invalid tree cannot be built, and the array form is the same value as the nodes."""

import math
import pickle

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given

import functree as ft
from functree.oracle import strategies
from functree.values.flatten import arrays_of
from functree.values.nodes import tree_at
from tests.tables import table

SCHEMA = ft.Schema(("x",), ("a", "b"))
A, B = (ft.Leaf(ft.Summary(SCHEMA, label, 1, ((label, 1),))) for label in "ab")
BOTH = ft.Summary(SCHEMA, "a", 2, (("a", 1), ("b", 1)))
HALF = ft.Threshold("x", 0.5, 0)
STRANGER = ft.Leaf(ft.Summary(ft.Schema(("x",), ("a", "c")), "c"))


@pytest.mark.parametrize(
    ("build", "named"),
    [
        (lambda: ft.Threshold("x", 0.5, -1), "'x' has the default -1"),
        (lambda: ft.Threshold("x", 0.5, 2), "'x' has the default 2"),
        (lambda: ft.Threshold("x", math.nan, 0), "'x' has the threshold nan"),
        (lambda: ft.Threshold("x", "1", 0), "'x' has the threshold '1'"),
        (lambda: ft.Threshold("x", 0.5, 0, comparison=">"), "'x' has the comparison '>'"),
        (lambda: ft.Threshold("x", 1e300, 0, dates=True), "no date"),
        (lambda: ft.Known(3), "feature is 3"),
        (lambda: ft.Categories("x", (("p",), ("p",)), 0), "'p' more than once"),
        (lambda: ft.Categories("x", (("p",), ()), 0), "an empty group"),
        (lambda: ft.Categories("x", ("p", "q"), 0), "give a tuple"),
        (lambda: ft.Categories("x", (("p",), ("q",)), 2), "the default 2"),
        (lambda: ft.Node(HALF, (A,), BOTH), "'x' has 1 children"),
        (lambda: ft.Node(HALF, (A, "b"), BOTH), "'b' at branch 1"),
        (lambda: ft.Node(HALF, (A, STRANGER), BOTH), "another schema at branch 1"),
        (lambda: ft.Node(ft.Known("y"), (A, B), BOTH), "'y' has a feature that its schema lacks"),
        (lambda: ft.Node("x", (A, B), BOTH), "split is 'x'"),
        (lambda: ft.Leaf("a"), "summary is 'a'"),
        (lambda: ft.Summary(SCHEMA, "a", -1), "weight is -1"),
        (lambda: ft.Summary(SCHEMA, "a", 1, (("a", math.nan),)), "count of 'a' is nan"),
        (lambda: ft.Forest(()), "no trees"),
        (lambda: ft.Forest((A, STRANGER)), "tree 2 differs"),
        (lambda: ft.Forest((A,), math.nan), "oob_score is nan"),
    ],
)
def test_an_invalid_value_is_refused_where_it_is_built(build, named):
    with pytest.raises(ft.ModelError, match=named):
        build()


def test_lists_are_frozen():
    children, groups, counts = [A, B], [["p"], ["q"]], [["a", np.int64(1)], ["b", 1]]
    node = ft.Node(ft.Categories("x", groups, 0), children, ft.Summary(SCHEMA, "a", 2, counts))
    forest = ft.Forest(trees := [node])
    for changed in children, groups[0], groups, counts, trees:
        changed.reverse()
        changed.pop()
    assert forest == ft.Forest((ft.Node(ft.Categories("x", (("p",), ("q",)), 0), (A, B), BOTH),))
    assert ft.predict(forest, {"x": "q"}) == "b" == ft.predict_many(forest, {"x": ["q"]})[0]


@given(strategies.built_trees() | strategies.trees())
def test_a_tree_from_arrays_is_the_tree_built_by_hand(tree):
    by_hand = ft.fold(tree, lambda leaf: leaf, lambda n, below: ft.Node(n.split, below, n.summary))
    for lazy in (
        tree_at(arrays_of(by_hand)),
        pickle.loads(pickle.dumps(tree_at(arrays_of(by_hand)))),
    ):
        assert lazy == by_hand == tree and hash(lazy) == hash(by_hand)
        assert [pickle.loads(pickle.dumps(top)) for top in ft.subtrees(lazy)] == [
            *ft.subtrees(tree)
        ]


@pytest.mark.parametrize("new", [{"a": "b", "b": "a"}, {"a": "low", "b": "high"}])
def test_a_relabelled_leaf_of_a_forest_votes_for_its_label(new):
    forest = ft.forest(table("a" * 20 + "b" * 20, x=[0] * 20 + [1] * 20), trees=5)

    def relabel(leaf):
        return ft.Leaf(evolve(leaf.summary, label=new[leaf.label]))

    relabelled = ft.Forest(tuple(ft.map_leaves(tree, relabel) for tree in forest.trees))
    rows, wanted = [{"x": 0}, {"x": 1}], (new["a"], new["b"])
    assert ft.predict_many(relabelled, rows) == wanted
    assert tuple(ft.predict(relabelled, row) for row in rows) == wanted
    assert ft.probabilities(relabelled, rows[0]) == ft.probabilities(forest, rows[0])


def test_rows_whose_keys_are_integers_are_predicted():
    rows = [{0: 1.5, 1: "a"}, {0: 2.5, 1: "b"}]
    tree = ft.grow(ft.dataset(rows), ft.CART())
    assert ft.predict_many(tree, rows) == ("a", "b") and ft.predict(tree, rows[1]) == "b"
