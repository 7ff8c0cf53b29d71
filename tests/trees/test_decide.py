"""Costs change labels, and nothing else."""

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from tests.selection.tables import table

DATA = table()
LABELS = ("low", "mid", "top")
MODELS = [ft.grow(DATA, a) for a in (ft.CART(min_leaf=6), ft.J48(), ft.C45(max_depth=2))]
MODELS += [ft.forest(DATA, ft.CART(min_leaf=6), trees=4)]
labels = st.sampled_from(LABELS)
costs = st.dictionaries(labels | st.tuples(labels, labels), st.integers(0, 9), min_size=1)


def price(given, actual, predicted):
    return given.get((actual, predicted), 0 if actual == predicted else given.get(actual, 1))


@settings(max_examples=40)
@given(st.sampled_from(MODELS), costs)
def test_each_row_gets_a_cheapest_label_and_the_same_probabilities(model, given):
    decided, shares = ft.decide(model, costs=given), ft.probabilities_many(model, DATA)
    assert ft.probabilities_many(decided, DATA) == pytest.approx(shares)
    expected = shares @ [[price(given, a, p) for p in LABELS] for a in LABELS]
    chosen = list(map(LABELS.index, ft.predict_many(decided, DATA)))
    assert expected[range(len(DATA)), chosen] == pytest.approx(expected.min(axis=1))


@settings(max_examples=25)
@given(st.sampled_from(MODELS[:3]), costs, costs)
def test_deciding_commutes_with_pruning_and_shrinking_and_forgets_earlier_costs(
    tree, given, earlier
):
    decided = ft.decide(tree, costs=given)
    assert ft.prune(decided, alpha=4) == ft.decide(ft.prune(tree, alpha=4), costs=given)
    assert ft.shrink(decided) == ft.decide(ft.shrink(tree), costs=given)
    assert ft.decide(ft.decide(tree, costs=earlier), costs=given) == decided
    assert ft.decide(decided, costs=None) == tree


def leaf(late, paid):
    y = ["late"] * late + ["paid"] * paid
    return ft.grow(ft.dataset({"x": np.zeros(len(y)), "y": y}), ft.CART())


def test_the_three_ways_to_give_costs():
    tree = leaf(2, 8)
    assert ft.decide(tree, costs={"late": 18}).schema.costs == ((0, 18), (1, 0))
    assert ft.decide(tree, costs={("paid", "late"): 0.5}).schema.costs == ((0, 1), (0.5, 0))
    assert ft.decide(tree, costs="balanced").schema.costs == ((0, 2.5), (0.625, 0))
    assert ft.decide(tree, costs={"late": Decimal(1), "paid": np.int8(1)}) == tree


@pytest.mark.parametrize("late", range(1, 12))
def test_a_tie_goes_to_the_first_label_whatever_the_rounding(late):
    assert ft.decide(leaf(late, 23), costs="balanced").label == "late"


def test_a_forest_loses_the_score_of_its_former_labels():
    assert MODELS[3].oob_score is not None
    assert ft.decide(MODELS[3], costs="balanced").oob_score is None


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"late": -1}, "'late' costs -1; give a finite number, 0 or more"),
        ({"late": float("nan")}, "costs nan"),
        ({"late": float("inf")}, "costs inf"),
        ({"late": 10**400}, "costs 1000"),
        ({"late": "5"}, "costs '5'"),
        ({"lat": 5}, "no class is named 'lat'; did you mean 'late'"),
        ({("late", "gone"): 5}, "no class is named 'gone'"),
        ("even", "give 'balanced'"),
        ([[0, 1], [5, 0]], "give 'balanced'"),
    ],
)
def test_costs_that_make_no_sense_are_refused(given, message):
    with pytest.raises(ft.OptionError, match=message):
        ft.decide(leaf(2, 8), costs=given)


def test_a_regression_has_no_costs():
    with pytest.raises(ft.OptionError, match="no classes"):
        ft.decide(ft.grow(table(regression=True), ft.Regression()), costs="balanced")


@pytest.mark.parametrize("cost", [30_001, 77_777, 1_234_567_891])
def test_a_tie_of_large_costs_goes_to_the_first_label(cost):
    for n in range(1, 40):
        table = {"x": [0] * 3, "n": [3 * n, 7 * n, 1], "y": list("abc")}
        tree = ft.grow(ft.dataset(table, counts="n"), ft.CART())
        assert ft.decide(tree, costs={"a": 7 * cost, "b": 3 * cost}).label == "a"
