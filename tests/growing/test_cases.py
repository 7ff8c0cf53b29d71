"""Small tables on which tree libraries have been known to go wrong."""

import math
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from tests.tables import LOANS, table

ENTROPY = ft.CART(criterion="entropy")
EXACT = [ft.ID3(), ft.C45(), ft.CART(), ENTROPY]
every_exact = pytest.mark.parametrize("algorithm", EXACT, ids=repr)


def labels(tree):
    return "".join(leaf.label for leaf in ft.leaves(tree))


def test_id3_on_the_loans_table():
    expected = {"有自己的房子": {0: {"有工作": {0: "no", 1: "yes"}}, 1: "yes"}}
    assert ft.to_dict(ft.grow(LOANS, ft.ID3())) == expected


@every_exact
def test_text_needs_no_encoding_and_integer_classes_stay_classes(algorithm):
    colours = ft.grow(table("ab", x=["red", "blue"]), algorithm)
    assert ft.predict_many(colours, {"x": ["red", "blue"]}) == ("a", "b")
    label = ft.predict(ft.grow(table([0, 0, 1, 1], x="pppq"), algorithm), {"x": "p"})
    assert (type(label), label) == (int, 0)


@every_exact
def test_ties_go_to_the_first_column_and_the_first_label(algorithm):
    assert ft.grow(table("ab", v=[0, 1], u=[0, 1]), algorithm).split.feature == "v"
    assert ft.grow(table("ab", v="pq", u=[0.5, 1]), algorithm).split.feature == "v"
    for y in "ab", "ba":
        tree = ft.grow(table(y, x=[7, 7]), algorithm)
        assert tree.label == "a" and ft.probabilities(tree, {}) == {"a": 0.5, "b": 0.5}


def test_ties_go_to_the_lowest_threshold_then_missing_to_the_right():
    assert ft.grow(table("aba", x=[1, 2, 3]), ENTROPY).split.threshold == 1.5
    assert ft.grow(table("abc", x=[1, 2, None]), ENTROPY).split == ft.Threshold("x", 1.5, 1)


@pytest.mark.parametrize("algorithm", [ft.C45(), ft.CART()])
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2, unique=True).map(sorted))
def test_any_two_numbers_are_told_apart_by_a_finite_threshold(algorithm, pair):
    if pair != [-math.inf, -sys.float_info.max]:
        tree = ft.grow(table("ab", x=pair), algorithm)
        assert pair[0] <= tree.split.threshold < pair[1] and math.isfinite(tree.split.threshold)
        assert ft.predict_many(tree, {"x": pair}) == ("a", "b")


@pytest.mark.parametrize(
    ("pair", "threshold"),
    [
        ([1e-9, 3e-9], 2e-9),
        ([16777216, 16777217], 16777216.5),
        ([1 + 2**-52, 1 + 2**-51], 1 + 2**-52),
        ([1e308, 1.7e308], 1.35e308),
        ([0.1, 0.2], 0.15),
        ([1234.1, 1234.2], 1234.15),
    ],
)
def test_the_threshold_is_the_midpoint(pair, threshold):
    assert ft.grow(table("ab", x=pair), ft.CART()).split.threshold == threshold


def test_a_constant_target_is_one_exact_leaf():
    tree = ft.grow(table([1000.1] * 7, x=range(7)), ft.Regression())
    assert (type(tree), tree.label, ft.cost(tree, alpha=0)) == (ft.Leaf, 1000.1, 0)


def test_regression_sees_small_differences_on_a_large_offset():
    tree = ft.grow(table([1e9, 1e9, 1e9 + 1e-6, 1e9 + 1e-6], x=range(4)), ft.Regression())
    assert [leaf.label for leaf in ft.leaves(tree)] == [1e9, 1e9 + 1e-6]


def test_a_mean_is_accurate_beside_an_outlier():
    y = [1e9, *np.random.default_rng(0).random(50_000).tolist()]
    mean = ft.grow(ft.dataset({"y": y}), ft.Regression()).label
    assert mean == pytest.approx(math.fsum(y) / len(y), abs=2e-7)


@every_exact
def test_xor_is_learnt_and_a_constant_column_is_never_split(algorithm):
    tree = ft.grow(table("abba", k=[5] * 4, u=[10, 10, 20, 20], v=[10, 20, 10, 20]), algorithm)
    assert labels(tree) == "abba" and ft.importances(tree)["k"] == 0


def test_alternating_classes_make_a_chain_that_still_works(tmp_path):
    data = table("ab" * 750, x=range(1500))
    tree = ft.grow(data, ft.CART())
    assert ft.depth(tree) == 1499 and ft.predict_many(tree, data) == tuple("ab" * 750)
    assert ft.prune(tree, alpha=0) == tree and len(ft.to_text(tree).splitlines()) > 1500
    ft.save(tree, tmp_path / "tree.json")
    assert hash(ft.load(tmp_path / "tree.json")) == hash(tree)


def test_id3_takes_the_gain_and_c45_the_ratio():
    data = table("aaaabbbb", k="ppqqrrss", f="uuuuuvvv", n="mnmnmnmn")
    assert [ft.grow(data, a).split.feature for a in (ft.ID3(), ft.C45())] == ["k", "f"]


def two_features(totals, first, second, values):
    """Binary features whose first branches hold these counts of the classes a and b."""

    def column(counts):
        runs = zip(counts, totals, strict=True)
        return [values[i >= count] for count, total in runs for i in range(total)]

    return table("a" * totals[0] + "b" * totals[1], u=column(first), v=column(second))


@pytest.mark.parametrize("algorithm", [ft.ID3(), ENTROPY], ids=repr)
@pytest.mark.parametrize("values", ["pq", (0.5, 1.5)])
def test_equal_gains_tie_and_gains_6e_14_apart_do_not(algorithm, values):
    def winner(*counts):
        return ft.grow(two_features(*counts, values), algorithm).split.feature

    for k in 1, 50:
        equal = (0, 3 * k), (k, 6 * k)
        assert winner((3 * k, 7 * k), *equal) == winner((3 * k, 7 * k), *equal[::-1]) == "u"
    close = (1053, 1515), (941, 1378)
    assert (winner((2503, 3001), *close), winner((2503, 3001), *close[::-1])) == ("u", "v")


@every_exact
@pytest.mark.parametrize("heavy", [10**5, 10**10])
def test_one_row_among_heavy_ones_breaks_a_tie(algorithm, heavy):
    weights = [heavy, heavy, heavy + 1, heavy, heavy, heavy]
    assert (
        ft.grow(table("aaabbb", u="ppqpqq", v="pqppqq", weights=weights), algorithm).split.feature
        == "v"
    )


def test_each_limit_stops_growth():
    def size(**limit):
        return len(ft.leaves(ft.grow(LOANS, ft.ID3(**limit))))

    assert [size(max_depth=depth) for depth in (0, 1, 2)] == [1, 2, 3]
    assert [size(max_leaves=most) for most in (1, 2, 3, 4)] == [1, 2, 3, 3]
    assert [size(min_split=least) for least in (9, 10, 15, 16)] == [3, 2, 2, 1]
    assert [size(min_leaf=least) for least in (3, 5, 7)] == [3, 2, 1]
    assert [size(min_gain=least) for least in (0.41, 0.42)] == [3, 1]


@pytest.mark.parametrize(
    ("algorithm", "y", "gain"),
    [(ft.ID3, "ab", 1.0), (ft.CART, "ab", 0.5), (ft.Regression, [0, 4], 4.0)],
)
def test_a_gain_equal_to_min_gain_is_enough(algorithm, y, gain):
    data = table(y, x=[1, 2])
    assert isinstance(ft.grow(data, algorithm(min_gain=gain)), ft.Node)
    assert isinstance(ft.grow(data, algorithm(min_gain=math.nextafter(gain, 9))), ft.Leaf)


def test_max_leaves_takes_the_largest_drop_and_skips_what_overshoots():
    steps = table([0, 1, 100, 110], x=range(4))
    assert [e.label for e in ft.leaves(ft.grow(steps, ft.Regression(max_leaves=3)))] == [
        0.5,
        100,
        110,
    ]
    tied = table([0, 2, 100, 102], x=range(4))
    assert [e.label for e in ft.leaves(ft.grow(tied, ft.Regression(max_leaves=3)))] == [0, 2, 101]
    data = table("abcdee", side="lllrrr", wide="pqrppp", narrow="uuuuvv")
    assert labels(ft.grow(data, ft.C45(max_leaves=3))) == "ade"


def test_fractional_weights_that_add_up_to_a_limit_meet_it():
    data = table("a" * 10 + "b" * 10, x=range(20), weights=[0.1] * 20)
    assert labels(ft.grow(data, ft.CART(min_leaf=1, min_split=2))) == "ab"


def test_the_best_subset_under_min_leaf_need_not_be_a_prefix():
    data = table("a" + "abab" + "b", x="p" + "qqqq" + "r")
    assert ft.grow(data, ft.CART(min_leaf=2)).split.groups == (("p", "r"), ("q",))


def test_the_subset_with_the_missing_value_comes_last():
    assert ft.grow(table("aba", x=["p", "q", None]), ft.CART()).split.groups == (
        ("q",),
        ("p", None),
    )


def test_many_categories_of_many_classes_are_still_separated():
    names = [f"c{i:02}" for i in range(30)]
    data = table(["z"] * 60 + list("ab" * 15), x=names * 3)
    assert ft.grow(data, ft.CART(max_depth=1)).split.groups == (
        tuple(names[::2]),
        tuple(names[1::2]),
    )


def test_progress_rises_to_one(monkeypatch):
    monkeypatch.setattr("functree.growing.step._MOST_BUDGET", 0)  # a step for each node
    reports = []
    ft.grow(ft.dataset({"x": range(5), "y": list("ababa")}), ft.CART(), progress=reports.append)
    assert reports == pytest.approx([0, 0.2, 0.4, 0.6, 1])


@pytest.mark.parametrize("scale", [1e-300, 1e-200, 1e200])
def test_max_leaves_compares_drops_at_any_scale(scale):
    data = table([0, scale, 10 * scale, 14 * scale], x=range(4))
    assert [e.weight for e in ft.leaves(ft.grow(data, ft.Regression(max_leaves=3)))] == [2, 1, 1]


def test_a_very_light_row_still_has_its_squared_error():
    data = table([0.2, 0.2, 0.1], x=[2, 0, 1], weights=[1e6, 1e-9, 1e-12])
    root = ft.grow(data, ft.Regression(max_depth=0))
    assert ft.cost(root, alpha=0) == pytest.approx(1e-14, rel=1e-9, abs=0)


def test_when_every_cut_ties_the_first_is_taken():
    """Each row is its own class, so under Gini all 599 cuts of the root are equally good."""
    tree = ft.grow(table(range(600), x=range(600)), ft.CART())
    assert tree.split.threshold == 0.5 and ft.depth(tree) == 599
