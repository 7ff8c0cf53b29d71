"""Rules of growth that show only at the edge of a limit, a tolerance or a draw."""

from decimal import Decimal
from itertools import product

import pytest

import functree as ft
from functree.kernels.ranking import n_log_n_table
from tests.growing import weka
from tests.tables import table

UNPRUNED = ft.J48(pruned=False)


def test_ten_weights_of_a_tenth_meet_a_min_split_of_one():
    data = table("aaaaabbbbb", x=range(10), weights=[0.1] * 10)
    assert isinstance(ft.grow(data, ft.CART(min_split=1)), ft.Node)


@pytest.mark.parametrize(("start", "step"), [(1, "1e-8"), (42, "1e-5"), (10**8, "1e-2")])
def test_short_decimals_of_any_size_have_a_short_midpoint(start, step):
    for i in range(20):
        low, middle, high = (float(start + Decimal(step) * (2 * i + k) / 2) for k in range(3))
        assert ft.grow(table("ab", x=[low, high]), ft.CART()).split.threshold == middle


def test_j48_without_features_gives_a_leaf():
    tree = ft.grow(ft.dataset({"y": list("aabbb")}), ft.J48())
    assert (type(tree), tree.label) == (ft.Leaf, "b")


@pytest.mark.parametrize(
    ("unlabelled", "threshold"),
    [
        ([1.0000009], 1.0000009),
        ([1.0000011], 0),
        ([0.9999991, 0.9999999], 0.9999991),
        ([0.9999999, 0.9999991], 0.9999999),
    ],
)
def test_j48_takes_the_first_value_seen_within_the_tolerance_of_the_middle(unlabelled, threshold):
    data = table([*"aabb", *[None] * len(unlabelled)], x=[0, 0, 2, 2, *unlabelled])
    assert ft.grow(data, UNPRUNED).split.threshold == threshold


@pytest.mark.parametrize("algorithm", [ft.CART(), UNPRUNED], ids=repr)
def test_an_unlucky_draw_ends_no_branch(algorithm):
    data = table("ab" * 20, constant=[1] * 40, x="pq" * 20)
    trees = ft.forest(data, algorithm, trees=8, features=1, seed=0).trees
    assert all(isinstance(tree, ft.Node) for tree in trees)


def test_min_leaf_binds_a_column_in_which_no_value_repeats():
    assert ft.grow(table("abbbbb", x=range(6)), ft.CART(min_leaf=2)).split.threshold == 1.5


def test_j48_shares_out_missing_values_afresh_when_it_tries_raising_a_subtree():
    columns = {"x": "q??pqqpqqqqp", "u": "qpqq?qqqq?pq", "v": "pqrqqpq?qrqq"}
    cells = {name: [None if c == "?" else c for c in column] for name, column in columns.items()}
    tree = ft.grow(table("baaabbbbaaba", **cells), ft.J48())
    assert weka.printed(tree) == ["x = p: a (3.6/1.0)", "x = q: b (8.4/3.4)"]


@pytest.mark.parametrize(("unlabelled", "kind"), [(0, ft.Leaf), (3, ft.Node)])
def test_j48_counts_unlabelled_rows_in_deciding_what_is_many_valued(unlabelled, kind):
    rows = 4 + unlabelled
    data = table([*"aabb", *[None] * unlabelled], constant=[1] * rows, x="ppqqppp"[:rows])
    assert isinstance(ft.grow(data, UNPRUNED), kind)


def test_the_table_of_logarithms_is_additive():
    terms = n_log_n_table(5000)
    for a, b in product(range(2, 70), repeat=2):
        assert terms[a * b] == b * terms[a] + a * terms[b]


def test_a_min_split_just_above_fractional_weights_stops_growth():
    data = table("ab", x="pq", weights=[0.5, 0.499])
    assert isinstance(ft.grow(data, ft.CART(min_split=1)), ft.Leaf)


def test_subsets_are_right_among_hundreds_of_classes():
    y = [f"c{i}" for i in range(300)]
    data = table(y * 2, wide="pqr" * 200, narrow="u" * 300 + "v" * 300)
    assert [c.feature for c in ft.splits(data, ft.CART())] == ["wide", "narrow"]


def test_the_threshold_is_the_midpoint_when_missing_values_go_left():
    tree = ft.grow(table("abba", x=[1, 2, 3, None]), ft.CART())
    assert tree.split == ft.Threshold("x", 1.5, 0) and tree.summary.squared_error == 0


def test_a_column_that_matters_only_by_being_missing_is_tested_for_that():
    assert ft.grow(table("aabb", x=[1, 2, None, None]), ft.CART()).split == ft.Known("x")


def test_the_smallest_gain_ratio_beats_none():
    heavy = 10**9
    data = table("aaabb", u="pqqpq", v="pqppq", weights=[heavy + 1, heavy, 1, heavy, heavy])
    assert ft.grow(data, ft.C45()).split.feature == "v"


def test_a_part_of_the_lightest_weight_is_still_a_case():
    x = [None] * 20 + [0, 1] * 10
    data = table("ab" * 20, x=x, weights=[5e-324] * 20 + [1] * 20)
    tree = ft.grow(data, ft.J48())
    assert [leaf.weight for leaf in ft.leaves(tree)] == [10, 10]
    assert ft.from_json(ft.to_json(tree)) == tree


def test_columns_of_another_length_never_reach_the_kernels():
    short, long = table("ab", x=[0, 1]), table("abab", x=range(4))
    with pytest.raises(ft.DataError, match="'x' has 2 cells for 4 rows"):
        ft.grow(ft.Dataset(short.columns, long.target), ft.CART())


def test_poisson_tells_apart_large_counts_that_differ_little():
    columns = {"x": [0, 1, 0, 1, 1, 1, 1, 1, 1, 0, 1, 0], "c": list("pqpqqpppqppp")}
    counts = [1e9 + more for more in (1, 1, 0, 3, 3, 1, 1, 1, 3, 0, 3, 1)]
    for ordered in (columns, dict(reversed(columns.items()))):
        tree = ft.grow(ft.dataset(ordered, target=counts), ft.Regression(criterion="poisson"))
        assert tree.split.feature == "x"
