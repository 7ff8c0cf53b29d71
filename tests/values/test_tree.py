import copy
import math
import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from tests.selection.tables import table as mixed_table
from tests.tables import LOANS, chain, table


def test_a_tree_5000_deep_compares_hashes_prints_and_copies():
    tree, twin = chain(5000), chain(5000)
    assert ft.depth(tree) == 5000
    assert tree == twin and hash(tree) == hash(twin)
    assert tree != chain(4999) and tree != tree.children[1]
    assert repr(tree).count("Leaf(") == 5001
    assert pickle.loads(pickle.dumps(tree)) == copy.deepcopy(tree) == twin


def test_trees_that_differ_only_far_down_are_unequal():
    def relabelled(leaf):
        return ft.Leaf(attrs.evolve(leaf.summary, label="b"))

    def node(node, below):
        deepest = node.weight == 2
        return attrs.evolve(node, children=(relabelled(below[0]), below[1]) if deepest else below)

    assert ft.fold(chain(900), leaf=lambda leaf: leaf, node=node) != chain(900)


def test_repr_shows_the_structure():
    schema = ft.Schema(("x",), ("a",))
    leaf = ft.Leaf(summary := ft.Summary(schema, "a"))
    node = ft.Node(split := ft.Known("x"), (leaf, leaf), summary)
    assert (
        repr(node) == f"Node(split={split!r}, children=({leaf!r}, {leaf!r}), summary={summary!r})"
    )


def test_fold_visits_children_left_to_right():
    tree = ft.grow(LOANS, ft.ID3())
    nested = ft.fold(tree, leaf=lambda leaf: leaf.label, node=lambda _, below: below)
    assert nested == (("no", "yes"), "yes")
    assert [leaf.weight for leaf in ft.leaves(tree)] == [6, 3, 6]
    assert [top.weight for top in ft.subtrees(tree)] == [15, 9, 6, 3, 6]
    assert (ft.depth(tree), ft.depth(tree.children[1])) == (2, 0)


def test_nothing_in_a_tree_can_be_assigned():
    tree = ft.grow(table("ab", x=[1, 2]), ft.CART())
    for part in tree, tree.split, tree.summary, tree.schema, tree.children[0]:
        with pytest.raises(AttributeError):
            setattr(part, attrs.fields(type(part))[0].name, None)
    tree.counts["a"] = 9
    assert tree.counts == {"a": 1, "b": 1}


def test_a_tree_that_has_predicted_is_the_same_value():
    tree = ft.grow(LOANS, ft.ID3())
    before = pickle.dumps(tree)
    ft.predict_many(tree, LOANS)
    ft.predict(tree, LOANS.rows()[0])
    assert pickle.dumps(tree) == before


def test_pipe_applies_a_function():
    assert LOANS.pipe(ft.grow, ft.ID3()).pipe(ft.prune, alpha=8.0).pipe(ft.depth) == 0


PASSES = {
    "<=": lambda x, t: x <= t,
    "<": lambda x, t: x < t,
    "float32": lambda x, t: float(np.float32(x)) <= t,
    "weka": lambda x, t: x - t < 1e-6,
}


@given(st.floats(-1e30, 1e30) | st.floats(-1e-5, 1e-5), st.sampled_from(sorted(PASSES)))
def test_the_bound_is_the_last_float_that_passes_the_comparison(threshold, comparison):
    bound = ft.Threshold("x", threshold, 0, comparison=comparison).bound
    assert PASSES[comparison](bound, threshold)
    assert not PASSES[comparison](math.nextafter(bound, math.inf), threshold)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ft.ID3(max_depth=-1), "max_depth is -1"),
        (lambda: ft.ID3(max_depth=2.5), "whole number"),
        (lambda: ft.C45(max_leaves=0), "max_leaves is 0"),
        (lambda: ft.CART(min_leaf=-1), "min_leaf"),
        (lambda: ft.CART(min_split=math.inf), "infinite"),
        (lambda: ft.Regression(min_gain=math.nan), "min_gain"),
        (lambda: ft.CART(criterion="mse"), "'gini' or 'entropy'"),
        (lambda: ft.J48(confidence=0.9), "up to 0.5"),
        (lambda: ft.grow(LOANS, ft.ID3), r"give ID3\(\)"),
        (lambda: ft.grow([[1, "a"]], ft.ID3()), "not a Dataset"),
        (lambda: ft.grow(LOANS, ft.ID3(), progress=True), "progress is True"),
        (lambda: ft.dataset([[1, "a"]], label="str"), "give a type"),
        (lambda: ft.gain(LOANS, 0), "no feature is named 0"),
        (lambda: ft.depth({"x": {}}), "not a tree"),
        (lambda: ft.leaves(ft.Forest((chain(1),))), "not a forest"),
    ],
)
def test_a_bad_option_is_named(make, words):
    with pytest.raises(ft.FunctreeError, match=words):
        make()


def test_an_algorithm_shows_only_what_was_changed():
    assert repr(ft.J48(max_depth=3, min_leaf=2)) == "J48(max_depth=3)"


def one_by_one(tree):
    yield tree
    for child in tree.children if isinstance(tree, ft.Node) else ():
        yield from one_by_one(child)


@pytest.mark.parametrize("strength", [0, 3])
@pytest.mark.parametrize("algorithm", [ft.ID3(), ft.CART(), ft.J48(), ft.Regression()], ids=str)
def test_nodes_made_in_bulk_are_those_made_one_by_one(algorithm, strength):
    data = mixed_table(regression=algorithm == ft.Regression(), weights=np.arange(90) % 3 + 0.5)
    tree, twin = (ft.shrink(ft.grow(data, algorithm), strength=strength) for _ in range(2))
    assert list(map(repr, ft.subtrees(tree))) == list(map(repr, one_by_one(twin)))


def test_a_subtree_is_saved_alike_after_a_walk():
    def relabelled(leaf):
        return ft.Leaf(attrs.evolve(leaf.summary, label=leaf.label * 2))

    grown = ft.grow(ft.dataset({"x": range(200), "y": list("ab") * 100}), ft.CART())
    renamed = ft.map_leaves(grown, relabelled)
    walked, fresh = (ft.from_json(ft.to_json(renamed)) for _ in range(2))
    assert ft.depth(walked) == 199
    for depth in (50, 51):
        assert ft.to_json(ft.at(walked, [1] * depth)) == ft.to_json(ft.at(fresh, [1] * depth))


def test_a_walk_keeps_the_nodes_that_were_made_before_it():
    tree = ft.grow(mixed_table(regression=True), ft.Regression())
    seen = tree.children[0].children[1]
    assert any(top is seen for top in ft.subtrees(tree))
