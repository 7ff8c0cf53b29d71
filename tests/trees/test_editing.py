"""Unfolding, editing and simplifying. The laws that these keep are in tests/laws."""

from dataclasses import dataclass

import pytest
from attrs import evolve

import functree as ft
from tests.tables import chain, table

DATA = table("aabbab", x=range(6), c="ppqqrr")
TREE = ft.grow(DATA, ft.CART())


def built(shape, data):
    """A tree of (split, *branches) and None for a leaf, counted on the data."""

    def step(seed):
        shape, rows = seed
        summary = ft.summarise(rows or data, ft.CART())
        if shape is None:
            return ft.Leaf(summary)
        return shape[0], zip(shape[1:], ft.partition(rows or data, shape[0]), strict=True), summary

    return ft.refit(ft.unfold((shape, data), step), data)


def up_to(t, default=0):
    return ft.Threshold("x", t, default)


def test_unfold_gives_parts_that_lack_a_class_the_schema_of_the_root():
    def step(rows):
        best, summary = ft.splits(rows, ft.CART()), ft.summarise(rows, ft.CART())
        if len(summary.counts) == 1:
            return ft.Leaf(summary)
        return best[0].split, ft.partition(rows, best[0].split), summary

    assert ft.unfold(DATA, step) == TREE


def test_everything_works_at_depth_5000():
    tree, path = chain(5000), (0,) * 5000
    assert ft.path_of(tree, {"x": 0}) == path
    other = ft.at(tree, (*path[1:], 1))
    edited = ft.replace(tree, path, other)
    assert ft.at(edited, path) is other
    assert ft.depth(ft.simplify(edited)) == 4999
    assert ft.simplify(tree) is ft.map_leaves(tree, lambda leaf: leaf) is tree
    assert ft.depth(ft.cut(tree, lambda node: node.weight <= 11)) == 4990

    def step(top):
        return (top.split, top.children, top.summary) if isinstance(top, ft.Node) else top

    assert ft.unfold(tree, step) == tree


def test_edits_share_what_they_keep():
    left, right = TREE.children
    assert ft.replace(TREE, [0], ft.Leaf(TREE.summary)).children[1] is right
    assert ft.cut(TREE, lambda node: node is right).children[0] is left
    assert ft.cut(TREE, lambda _: False) is ft.replace(TREE, [1], right) is TREE


def test_a_subtree_grown_on_other_rows_is_grafted():
    graft = ft.grow(table("bb", x=[1, 2]), ft.CART())
    edited = ft.replace(TREE, [0], graft)
    assert ft.at(edited, [0]).schema == TREE.schema
    assert ft.probabilities(edited, {"x": 0}) == {"a": 0, "b": 1}


def test_a_leaf_can_be_given_a_label_of_ones_own():
    def refer(leaf):
        return ft.Leaf(evolve(leaf.summary, label="ask")) if leaf.weight < 2 else leaf

    edited = ft.from_json(ft.to_json(ft.map_leaves(TREE, refer)))
    assert ft.predict_many(edited, DATA) == ("a", "a", "b", "b", "ask", "ask")


def test_a_path_is_found_for_any_kind_of_row():
    @dataclass
    class Row:
        c: str

    tree = ft.grow(DATA.select("c"), ft.ID3())
    assert [ft.path_of(tree, row) for row in (Row("q"), ["r"], {"c": " R"})] == [(1,), (2,), (2,)]


@pytest.mark.parametrize(
    ("y", "before", "after"),
    [
        ("aaab", (up_to(2.5), (up_to(0.5), None, None), None), (up_to(2.5), None, None)),
        ("aaab", (up_to(1.5), (up_to(2.5), None, None), None), None),
        ("aabb", (up_to(1.5), (up_to(2.5), None, None), None), (up_to(1.5), None, None)),
        ("aaab", (up_to(0.5), None, (up_to(2.5), None, None)), (up_to(2.5), None, None)),
        (
            "aabb",
            (ft.Categories("c", [["p"], ["q"]], 0), *[(up_to(1.5), None, None)] * 2),
            (up_to(1.5), None, None),
        ),
    ],
    ids=["one label", "one label in reach", "settled above", "a needless cut", "equal branches"],
)
def test_simplify_removes_a_test_and_pools_the_counts(y, before, after):
    data = table(y, x=range(4), c="pqpq")
    assert ft.simplify(built(before, data)) == built(after, data)


def test_simplify_keeps_a_test_that_only_missing_values_need():
    tree = built((up_to(0.5), None, (up_to(2.5, 1), None, None)), table("aaab", x=range(4)))
    assert ft.simplify(tree) is tree


def test_simplify_keeps_the_probabilities_that_a_spread_row_depends_on():
    data = table("aaaabaaab" + "bbbba", x=[0] * 9 + [1] * 5, c="ppppqqqqq" + "ppppp")
    nested = ft.Categories("c", [["p"], ["q"]], None)
    tree = built((up_to(0.5, None), (nested, None, None), None), data)
    assert ft.simplify(tree) is tree
    assert ft.depth(ft.simplify(tree.children[0])) == 0


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: ft.at(TREE, [0, 0]), "step 2 of the path goes below a leaf"),
        (lambda: ft.at(TREE, [1, 2]), "step 2 of the path is 2; .* branches 0 to 1"),
        (lambda: ft.at(TREE, [-1]), "step 1 of the path is -1"),
        (lambda: ft.replace(TREE, 1, TREE), "give a tuple of branch numbers"),
        (lambda: ft.replace(TREE, [0], "a"), "not a tree"),
        (lambda: ft.replace(TREE, [0], ft.grow(table("az", x=[1, 2]), ft.ID3())), "class 'z'"),
        (lambda: ft.replace(TREE, [0], ft.grow(table("ab", z=[1, 2]), ft.ID3())), "schema lacks"),
        (
            lambda: ft.replace(TREE, [0], ft.grow(table([1.5], x=[1]), ft.Regression())),
            "and regress",
        ),
        (lambda: ft.map_leaves(TREE, lambda leaf: leaf.label), "give a Leaf or a Node"),
        (lambda: ft.cut(TREE, 3), "give a function of a node"),
        (lambda: ft.unfold(0, lambda seed: None), "step gave None"),
        (lambda: ft.unfold(0, lambda n: TREE if n else (up_to(1), [1], TREE.summary)), "1 child"),
        (lambda: ft.path_of(built((up_to(2, None), None, None), DATA), {"x": None}), "spread"),
        (lambda: ft.simplify(ft.forest(DATA, ft.CART(), trees=2)), "not a forest"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ft.FunctreeError, match=message):
        mistake()


def test_a_step_that_never_ends_is_stopped(monkeypatch):
    monkeypatch.setattr("functree.trees.unfold._DEEPEST", 100)
    with pytest.raises(ft.ModelError, match="ends no branch"):
        ft.unfold(0, lambda n: (up_to(n), [n + 1, n + 1], TREE.summary))


def test_a_subtree_without_costs_takes_those_of_the_tree():
    data = table("aaaabaaabb", x=[0] * 5 + [1] * 5)
    plain = ft.grow(data, ft.CART())
    costed = ft.decide(plain, costs={"b": 9})
    assert ft.replace(costed, (0,), ft.at(plain, (0,))) == costed
    chosen = ft.Leaf(evolve(ft.at(plain, (0,)).summary, label="refer"))
    assert ft.at(ft.replace(costed, (0,), chosen), (0,)).label == "refer"
    assert ft.at(ft.replace(plain, (0,), ft.at(costed, (0,))), (0,)).label == "b"


def test_a_graft_that_spells_a_category_another_way_is_refused():
    host = ft.grow(ft.dataset({"x": [0, 0, 1, 1], "c": list("abab"), "y": list("nnpp")}), ft.CART())
    graft = ft.grow(ft.dataset({"x": [0, 0], "c": ["a", "A"], "y": ["n", "p"]}), ft.CART())
    for edit in (
        lambda: ft.replace(host, (0,), graft),
        lambda: ft.map_leaves(host, lambda _: graft),
        lambda: ft.unfold(None, lambda seed: seed or (host.split, [graft, graft], host.summary)),
    ):
        with pytest.raises(ft.ModelError, match="for 'A', which the whole tree takes for 'a'"):
            edit()


def test_no_strength_undoes_the_shrinking_of_a_graft():
    tree = ft.grow(ft.dataset({"x": range(9), "y": list("aaabbbaaa")}), ft.CART())
    grafted = ft.replace(tree, (1,), ft.shrink(tree.children[1]))
    assert grafted != tree == ft.shrink(grafted, strength=0)
