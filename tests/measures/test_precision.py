"""Measures at the edges: of a float's digits and range, and of their own arguments."""

import math
from itertools import combinations_with_replacement

import pytest
from pytest import approx

import functree as ft
from functree.measures.exact import n_log_n
from tests.tables import table


def test_the_logarithm_of_a_product_is_exactly_the_sum_of_the_logarithms():
    for a, b in combinations_with_replacement(range(2, 30), 2):
        assert n_log_n(a * b) == b * n_log_n(a) + a * n_log_n(b)


def test_entropy_is_right_when_the_ratio_of_two_weights_overflows():
    leaf = ft.grow(table("ab", x="pp", weights=[1e200, 1e-200]), ft.ID3())
    assert ft.cost(leaf, alpha=0) == approx(400 * math.log2(10) * 1e-200, rel=0.002, abs=0)


@pytest.mark.parametrize("loss", ["entropy", "gini"])
def test_with_whole_weights_the_smallest_drop_still_counts(loss):
    tree = ft.grow(table("abab", x="ppqq", weights=[10**9] * 3 + [10**9 + 1]), ft.ID3())
    assert ft.importances(tree, loss=loss) == {"x": 1}


def test_a_split_that_gains_nothing_has_no_importance():
    tree = ft.grow(table("abab", x="ppqq"), ft.ID3())
    assert isinstance(tree, ft.Node) and ft.importances(tree) == {"x": 0}


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_importances_do_not_depend_on_the_scale_of_the_target(scale):
    data = table([y * scale for y in (0, 2, 10, 12)], u="ppqq", v="mnmn")
    assert ft.importances(ft.grow(data, ft.Regression())) == approx({"u": 100 / 104, "v": 4 / 104})


def test_a_drop_in_squared_error_does_not_suffer_from_the_rounding_of_the_mean():
    gap = math.ulp(1e9)
    (best,) = ft.splits(table([1e9, 1e9 + gap], x="pq"), ft.Regression())
    assert best.gain == gap**2 / 4


def test_importances_come_largest_first():
    tree = ft.grow(table([0, 2, 10, 12], v="mnmn", u="ppqq"), ft.Regression())
    assert list(ft.importances(tree)) == ["u", "v"]


def test_an_infinite_base_is_refused():
    with pytest.raises(ft.OptionError, match="base is inf"):
        ft.entropy(table("ab", x="pq"), base=math.inf)


def test_options_must_be_named():
    data = table("ab", x=[1, 2])
    for measure, arguments in (ft.entropy, [10]), (ft.gain_ratio, ["x", 1.5]):
        with pytest.raises(TypeError, match="positional"):
            measure(data, *arguments)


def test_a_tiny_gain_keeps_its_sign_and_digits_with_fractional_weights():
    assert ft.gain(table("abab", x="ppqq", weights=[0.1, 0.7, 0.2, 1.4]), "x") == 0
    nudge = 2**-20
    data = table("abab", x="ppqq", weights=[0.5 + nudge, 0.5 - nudge, 0.5 - nudge, 0.5 + nudge])
    assert ft.gain(data, "x") == approx(2 * nudge**2 / math.log(2), rel=1e-8, abs=0)


def test_gain_is_right_when_the_ratio_of_two_weights_overflows():
    data = table("abab", x="ppqq", weights=[1e200, 1e200, 1e200, 1e-200])
    assert ft.gain(data, "x") == approx(math.log2(3) - 4 / 3)
