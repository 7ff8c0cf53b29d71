import math
from decimal import Context
from fractions import Fraction
from operator import lshift

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import functree as ft
from functree.kernels import big_ints
from functree.measures import exact
from tests.tables import LOANS, VIEWERS, table


def six_places(values):
    return approx(values, abs=5e-7)


def test_the_loans_table():
    assert ft.entropy(LOANS) == six_places(0.970951)
    assert ft.gini(LOANS) == 0.48
    gains = [ft.gain(LOANS, feature) for feature in LOANS.features]
    assert gains == six_places([0.083007, 0.323650, 0.419973, 0.362990])
    ratios = [ft.gain_ratio(LOANS, feature) for feature in LOANS.features]
    assert ratios == six_places([0.052372, 0.352447, 0.432538, 0.231854])
    ranked = ft.splits(LOANS, ft.ID3())
    assert [c.gain for c in ranked] == sorted(gains, reverse=True)
    assert [c.gain_ratio for c in ranked] == [ratios[i] for i in (2, 3, 1, 0)]
    assert ranked[0].conditional_impurity == ft.conditional_entropy(LOANS, ranked[0].feature)
    assert ranked[0].split_information == ft.split_information(LOANS, ranked[0].feature)


def test_the_viewers_table_in_base_10():
    assert ft.entropy(VIEWERS, base=10) == six_places(0.292285)
    assert ft.conditional_entropy(VIEWERS, "学历", base=10) == six_places(0.292285)
    assert ft.gain(VIEWERS, "学历", base=10) == 0
    assert ft.conditional_entropy(VIEWERS, "喜爱节目类型", base=10) == six_places(0.215093)
    assert ft.gain(VIEWERS, "喜爱节目类型", base=10) == six_places(0.077192)
    assert ft.gain_ratio(VIEWERS, "喜爱节目类型", base=10) == six_places(0.264098)
    for algorithm in ft.ID3(), ft.C45():
        assert ft.grow(VIEWERS, algorithm).split.feature == "喜爱节目类型"


def test_a_threshold_divides_in_two_and_missing_is_a_third_part():
    data = table("aabbab", x=[1, 2, 3, 4, None, None])
    assert ft.gain(data, "x", threshold=2) == approx(2 / 3)
    assert ft.split_information(data, "x", threshold=2, base=3) == approx(1)


def test_a_constant_column_has_ratio_zero():
    assert ft.gain_ratio(table("ab", x="pp"), "x") == 0


@pytest.mark.parametrize("unit", [1, 0.1, 1e-200, 1e200])
def test_measures_depend_on_the_proportions_of_the_weights(unit):
    weighted = table("abb", x="ppq", weights=[unit, 2 * unit, 3 * unit])
    copies = table("abbbbb", x="pppqqq")
    assert ft.gini(weighted) == approx(ft.gini(copies), rel=1e-13)
    for measure in ft.gain, ft.gain_ratio, ft.split_information, ft.conditional_entropy:
        assert measure(weighted, "x") == approx(measure(copies, "x"), rel=1e-13)


def test_splits_rank_by_the_algorithms_own_score():
    data = table("aaaabbbb", k="ppqqrrss", f="uuuuuvvv", n="mnmnmnmn", c="zzzzzzzz")
    assert [c.feature for c in ft.splits(data, ft.ID3())] == ["k", "f", "n"]
    assert [c.feature for c in ft.splits(data, ft.C45())] == ["f", "k", "n"]
    assert [c.gain for c in ft.splits(data, ft.CART())] == [0.5, 0.3, 0]
    assert ft.splits(data, ft.J48())[0].split == ft.grow(data, ft.J48(pruned=False)).split
    (best,) = ft.splits(table([0, 2, 10, 12], x=[1, 2, 3, 4]), ft.Regression())
    assert (best.split.threshold, best.gain, best.conditional_impurity) == (2.5, 25, 1)


def test_importances_are_shares_of_the_drop_in_cost():
    tree = ft.grow(LOANS, ft.ID3())
    expected = {"有工作": 0.567462, "有自己的房子": 0.432538, "年龄": 0, "信贷情况": 0}
    assert ft.importances(tree) == six_places(expected)
    assert list(ft.importances(tree)) == list(expected)
    assert ft.importances(tree, loss="misclassification")["有工作"] == 0.5
    assert set(ft.importances(tree.children[1]).values()) == {0}
    assert ft.importances(ft.Forest((tree, tree.children[0], tree.children[1])))["有工作"] == (
        six_places(1.567462 / 2)
    )


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ft.gain(LOANS, "age"), "no feature is named 'age'"),
        (lambda: ft.entropy(LOANS, base=1), "above 1"),
        (lambda: ft.gain_ratio(LOANS, "年龄", base=0.5), "above 1"),
        (lambda: ft.gain(VIEWERS, "学历", threshold=1), "categorical"),
        (lambda: ft.gain(LOANS, "年龄", threshold=math.nan), "give a number"),
        (lambda: ft.entropy(["a", "b"]), "not a Dataset"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ft.FunctreeError, match=words):
        call()


@given(st.integers(1, 10**7))
def test_exact_terms_are_right_to_70_digits(n):
    wide = Context(prec=120)
    real = Fraction(wide.divide(wide.ln(n), wide.ln(2)))
    assert abs(Fraction(exact.n_log_n(n), n * exact.ONE) - real) < Fraction(1, 10**75)


@given(
    st.lists(
        st.builds(lshift, st.integers(-(2**70), 2**70), st.integers(0, 2100)),
        min_size=2,
        max_size=2,
    ),
    st.integers(1, 10**9),
)
def test_a_sum_rounds_up_to_the_smallest_float_not_below_its_share(values, parts):
    packed = exact.as_big_ints(values)
    big_ints.add_into(packed, 0, 1)
    x, real = (
        big_ints.quotient_rounded_up(packed, 0, parts),
        Fraction(sum(values), parts * exact.ONE),
    )
    assert x == 0 if real <= 0 else Fraction(math.nextafter(x, -1)) < real <= Fraction(x)


@given(st.lists(st.floats(0, allow_infinity=False), min_size=1))
def test_floats_are_held_exactly(values):
    held = big_ints.floats_as_big_ints(np.array(values))
    assert [big_ints.quotient_rounded_up(held, i, 1) for i in range(len(values))] == values
