"""The calculation by hand, against figures worked out on paper."""

import html
import random
import re
from operator import attrgetter

import pytest
from attrs import evolve
from hypothesis import given, settings
from pytest import approx

import functree as ft
from functree.oracle import strategies
from tests.tables import LOANS, table


def lines(working):
    return [" ".join(line.split()) for line in str(working).splitlines()]


def test_each_threshold_is_listed_with_its_counts_and_scores():
    assert lines(ft.working(table("aaba", x=[1, 2, 3, 4]), ft.CART(max_depth=1)))[4:13] == [
        "Node 1, the root: 4 rows (a: 3, b: 1), Gini 0.375000",
        "branch rows a b Gini after gain",
        "x <= 1.5 1 1 0 0.000000 0.333333 0.041667",
        "> 1.5 3 2 1 0.444444",
        "x <= 2.5 2 2 0 0.000000 0.250000 0.125000 ←",
        "> 2.5 2 1 1 0.500000",
        "x <= 3.5 3 2 1 0.444444 0.333333 0.041667",
        "> 3.5 1 1 0 0.000000",
        "Test x <= 2.5: it has the largest gain.",
    ]


def test_j48_shows_the_known_rows_that_it_scores():
    """The gain is 1 bit on 4 of the 5 rows, and the sizes are 2, 2 and 1."""
    text = lines(ft.working(table("aabba", x=["p", "p", "q", "q", None]), ft.J48()))
    assert "x known 4 2 2 1.000000" in text
    assert "x = p 2 2 0 0.000000 0.000000 0.000000 0.800000 1.521928 0.525649 ←" in text


def test_a_regression_shows_means_and_variances():
    text = lines(ft.working(table([0, 2, 10], x=[1, 2, 3]), ft.Regression()))
    assert "x <= 2.5 2 1 1 0.666667 18 ←" in text


@pytest.mark.parametrize(
    ("data", "algorithm", "reason"),
    [
        (table("ab", x="pq", z="pq"), ft.ID3(), "comes first in a tie with a test of z"),
        (table("ab", x="pp"), ft.ID3(), "no test separates its rows"),
        (table("ab", x="pq"), ft.C45(min_leaf=2), "into branches of min_leaf, 2"),
        (LOANS, ft.ID3(max_depth=1), "max_depth is 1"),
        (LOANS, ft.ID3(min_split=10), "smaller than min_split, 10"),
        (LOANS, ft.ID3(min_gain=0.5), "less than min_gain, 0.5"),
        (LOANS, ft.ID3(max_leaves=2), "max_leaves being 2"),
        (table("aaaaab", x="pppqqq"), ft.J48(), "correct no training error"),
        (
            table("aaaabbb" + "aaabbbb", x="p" * 7 + "q" * 7),
            ft.J48(confidence=0.01),
            "2 leaves down to 1",
        ),
    ],
)
def test_the_reasons_are_given(data, algorithm, reason):
    assert reason in str(ft.working(data, algorithm))


@settings(max_examples=60)
@given(strategies.problems(counts=True, ordered=True, monotone=True, max_rows=20))
def test_the_winners_make_the_tree(problem):
    data, algorithm = problem
    working = ft.working(data, algorithm)
    assert working.tree == ft.grow(data, algorithm)
    tree = ft.grow(
        data, evolve(algorithm, pruned=False) if isinstance(algorithm, ft.J48) else algorithm
    )
    assert str(working).count("←") == sum(isinstance(top, ft.Node) for top in ft.subtrees(tree))
    for node, top in zip(working.nodes, ft.subtrees(tree), strict=True):
        assert ft.at(tree, node.path) is top
        sizes = [branch.weight for branch in node.winner.branches] if node.winner else []
        children = getattr(top, "children", ())
        assert sizes == approx([child.weight for child in children if child.weight])


def test_a_notebook_gets_the_data_as_text_and_not_too_much_of_it():
    odd = "<img src=x> & co"
    page = ft.working(table([odd, "b"], **{odd: [odd, "q"]}), ft.ID3())._repr_mimebundle_()
    assert "<img" not in page["text/html"] and html.escape(odd) in page["text/html"]
    long = ft.working(table("ab" * 600, x=range(1200)), ft.CART(max_depth=1))._repr_mimebundle_()
    assert len(re.findall("<tr>", long["text/html"])) == 2000


def test_too_long_a_working_is_refused():
    with pytest.raises(ft.DataError, match="more than 100,000 tests"):
        ft.working(table("a" * 100_001 + "b", x=range(100_002)), ft.CART())


@pytest.mark.parametrize("kind", [ft.C45, ft.CART])
def test_a_charge_minds_the_categories_of_the_whole_table_at_every_node(kind):
    draw = random.Random(0)
    names = [f"n{int(draw.expovariate(0.15))}" for _ in range(60)]
    data = table(draw.choices("ab", k=60), name=names, x=draw.choices(range(9), k=60))
    tree = ft.grow(data, algorithm := kind(charge="all"))
    for node in ft.working(data, algorithm).nodes:
        if node.winner and kind is ft.CART:
            assert node.winner == max(node.tried, key=attrgetter("gain"))

    def best(rows, _):
        return next((test.split for test in ft.splits(rows, algorithm)), None)

    assert ft.grow_with(data, algorithm, best) == tree


def test_a_subset_that_only_monotone_bounds_bring_up_is_listed():
    x, m = [None, 0, 6, 3, None, 0, None, 0, None], [None, *"uuspqstr"]
    columns = {"x": x, "c": list("ccccabaaa"), "m": m, "y": list("babbaaaba")}
    data = ft.dataset(columns, counts=[1, 3, 3, 3, 2, 2, 2, 2, 1])
    working = ft.working(data, ft.CART(min_split=5, monotone={"x": 1}))
    for node, top in zip(working.nodes, ft.subtrees(working.tree), strict=True):
        if isinstance(top, ft.Node):
            assert node.winner in node.tried and node.winner.split == top.split
            assert node.winner.branches == tuple(child.summary for child in top.children)


def test_an_ordered_test_says_where_missing_values_go():
    source = {"x": ["S", "S", "L", "L", "L", None, None], "y": list("aabbbaa")}
    data = ft.dataset(source, ordered={"x": ["S", "L"]})
    assert "x <= S or missing" in str(ft.working(data, ft.CART()))
    assert "x <= S (or missing" in str(ft.explain(ft.grow(data, ft.CART()), {"x": None}))


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_a_variance_that_no_float_holds_is_refused(size):
    data = ft.dataset({"x": [1, 2, 3], "y": [size, 2 * size, 5 * size]})
    with pytest.raises(ft.DataError, match="rescale"):
        ft.working(data, ft.Regression())
