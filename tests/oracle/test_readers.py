import math
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree import oracle
from functree.oracle import strategies

RANDOM = np.random.default_rng(0)
X = np.where(RANDOM.random((300, 3)) < 0.15, np.nan, RANDOM.normal(size=(300, 3)))
Y = np.nan_to_num(X).sum(axis=1) + 3 * np.isnan(X[:, 0])


def probes(model):
    """Rows on either side of where float32 rounding crosses each threshold, and with NaN."""
    rows = [X]
    for feature, threshold in zip(model.tree_.feature, model.tree_.threshold, strict=True):
        if feature >= 0 and math.isfinite(threshold):
            single = np.float32(threshold)
            edges = [
                float(single) / 2 + float(np.nextafter(single, np.float32(e))) / 2 for e in (-9, 9)
            ]
            for x in [threshold, np.nan, *edges, *np.nextafter(edges, 9), *np.nextafter(edges, -9)]:
                rows.append(X[:40].copy())
                rows[-1][:, feature] = x
    return np.vstack(rows)


def test_an_imported_classifier_predicts_as_its_source_does():
    model = DecisionTreeClassifier(max_leaf_nodes=25).fit(X, Y.round() % 3, RANDOM.random(300))
    tree, rows = oracle.from_sklearn(model), probes(model)
    assert list(ft.predict_many(tree, rows)) == model.predict(rows).tolist()
    assert ft.probabilities_many(tree, rows) == pytest.approx(model.predict_proba(rows))
    assert ft.from_json(ft.to_json(tree)) == tree


def test_an_imported_regressor_predicts_as_its_source_does():
    model = DecisionTreeRegressor(max_depth=5).fit(X, Y)
    tree, rows = oracle.from_sklearn(model), probes(model)
    assert list(ft.predict_many(tree, rows)) == model.predict(rows).tolist()
    assert any(isinstance(getattr(top, "split", None), ft.Known) for top in ft.subtrees(tree))
    assert oracle.audit(tree, ft.dataset(X, target=Y), ft.Regression(max_depth=5)).ok


def test_categorical_splits_predict_as_their_source_does():
    kinds = np.array([*(f"k{i}" for i in range(40)), np.nan], object)
    frame = pd.DataFrame({"size": X[:, 1], "kind": RANDOM.choice(kinds, 300)})
    model = DecisionTreeClassifier(categorical_features=["kind"]).fit(frame, Y > 0)
    asked = pd.concat([frame.assign(kind=np.array([k] * 300, object)) for k in [*kinds, "new"]])
    assert list(ft.predict_many(oracle.from_sklearn(model), asked)) == model.predict(asked).tolist()
    assert oracle.audit(model, ft.dataset(frame, target=Y > 0), ft.CART()).ok


def test_the_other_criterion_is_told_apart():
    model, data = DecisionTreeClassifier().fit(X, Y > 0), ft.dataset(X, target=Y > 0)
    assert oracle.audit(model, data, ft.CART()).ok
    assert not oracle.audit(model, data, ft.CART(criterion="entropy")).ok


def test_what_is_not_one_fitted_tree_is_refused():
    cyclic = DecisionTreeClassifier(max_depth=2).fit(X, Y > 0)
    cyclic.tree_.children_left[1] = 0
    for model in (
        cyclic,
        DecisionTreeClassifier(),
        RandomForestClassifier(2).fit(X, Y > 0),
        DecisionTreeRegressor().fit(X, np.c_[Y, Y]),
    ):
        with pytest.raises(ft.ModelError):
            oracle.from_sklearn(model)


@settings(max_examples=60)
@given(st.data())
def test_a_tree_read_from_its_dictionary_predicts_the_same_and_passes_the_audit(drawn):
    data, algorithm = drawn.draw(strategies.problems(among=strategies.GREEDY))
    tree = ft.grow(data, algorithm)
    assert ft.to_dict(read := oracle.from_dict(ft.to_dict(tree))) == ft.to_dict(tree)
    row = drawn.draw(strategies.rows(data))
    assert ft.predict(read, row) == ft.predict(tree, row)
    assert oracle.audit(read, data, algorithm).ok


def test_categories_that_look_like_bounds_stay_categories_in_an_audit():
    data = ft.dataset({"age": ["<=30", ">30"], "y": ["no", "yes"]})
    assert oracle.audit({"age": {"<=30": "no", ">30": "yes"}}, data, ft.ID3()).ok


def test_a_feature_may_be_given_by_position():
    data = ft.dataset({"u": ["p", "p"], "v": [0, 1], "y": ["no", "yes"]})
    assert oracle.audit({np.int64(1): {0: "no", 1: "yes"}}, data, ft.ID3()).ok


def test_a_cycle_is_refused_but_a_shared_subtree_is_not():
    shared = {"v": {"m": "a", "n": "b"}}
    assert len(ft.leaves(oracle.from_dict({"u": {"p": shared, "q": shared}}))) == 4
    shared["v"]["n"] = {"u": {"p": shared}}
    with pytest.raises(ft.ModelError, match="cycle"):
        oracle.from_dict(shared)


KEYS = st.sampled_from(
    [
        "u",
        "x",
        "p",
        "q",
        "<= 1",
        "> 1",
        "<= nan",
        "> nan",
        "is known",
        "is missing",
        None,
        0,
        (),
        ("p", 1),
    ]
)
JUNK = st.recursive(
    KEYS | st.floats() | st.just([]) | st.just(10**400),
    lambda below: st.dictionaries(KEYS, st.dictionaries(KEYS, below, max_size=3), max_size=2),
    max_leaves=6,
)


@settings(max_examples=300)
@given(JUNK, st.sampled_from(strategies.ALL))
def test_any_nested_junk_gives_a_report_or_a_clear_error(junk, algorithm):
    data = ft.dataset({"u": ["p", "q", None], "x": [0.5, 2, None], "y": [0, 1, 1]})
    with suppress(ft.ModelError):
        assert "finding" in str(oracle.audit(junk, data, algorithm, predictions=[0, 1, 1]))


@pytest.mark.parametrize("keys", [("< 1", "> 1.0"), ("<= 1", ">= 1"), ("<= 1", "> 1", None)])
def test_sides_that_make_no_threshold_are_not_taken_for_categories(keys):
    nested = {"a": dict(zip(keys, "xyz", strict=False))}
    with pytest.raises(ft.ModelError, match="categorical="):
        oracle.from_dict(nested)
    assert ft.predict(oracle.from_dict(nested, categorical=["a"]), {"a": keys[1]}) == "y"


@pytest.mark.parametrize("criterion", ["poisson", "absolute_error"])
def test_a_regressor_of_another_criterion_claims_no_squared_error(criterion):
    model = DecisionTreeRegressor(criterion=criterion, max_depth=1)
    tree = oracle.from_sklearn(model.fit([[0], [0], [1], [1]], [1, 2, 7, 9]))
    assert "sd" not in ft.to_text(tree)
    with pytest.raises(ft.OptionError, match=criterion):
        ft.cost(tree, alpha=0, loss="squared_error")
