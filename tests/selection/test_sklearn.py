import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import functree as ft
from functree.sklearn import TreeClassifier, TreeRegressor
from tests.selection.tables import columns


def split(frame=pd.DataFrame, **options):
    source = columns(**options)
    y = source.pop("y")
    return frame(source), y


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_classifier_is_fit_on_a_frame_with_text(frame):
    X, y = split(frame)
    model, tree = TreeClassifier().fit(X, y), ft.fit(ft.dataset(X, target=y))
    assert model.tree_ == tree
    assert tuple(model.predict(X)) == ft.predict_many(tree, X)
    assert (model.predict_proba(X) == ft.probabilities_many(tree, X)).all()
    assert list(model.feature_names_in_) == ["size", "age", "colour"]
    assert model.feature_importances_[2] == ft.importances(tree)["colour"]


def test_the_options_reach_the_pure_functions():
    X, y = split(regression=True)
    data = ft.dataset(X, target=y, categorical="age")
    grown = ft.grow(data, ft.Regression(max_depth=4, min_leaf=3))
    model = TreeRegressor(ft.Regression(min_leaf=3), max_depth=4, categorical=["age"])
    assert model.set_params(alpha=None).fit(X, y).tree_ == grown
    assert model.set_params(alpha=5).fit(X, y).tree_ == ft.prune(grown, alpha=5) != grown
    expected = ft.fit(data, ft.Regression(max_depth=4, min_leaf=3), folds=np.arange(90) // 30)
    assert model.set_params(alpha="fit", cv=KFold(3)).fit(X, y).tree_ == expected


def test_a_search_over_a_pipeline():
    X, y = split()
    pipeline = make_pipeline(FunctionTransformer(), TreeClassifier(alpha=1.0))
    grid = {"treeclassifier__algorithm": [ft.C45(), ft.J48()], "treeclassifier__max_depth": [0, 3]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_params_["treeclassifier__max_depth"] == 3


def test_rows_may_mix_text_and_numbers():
    rows = [["007", 1], ["7", 2], ["7", 10], ["007", 9]]
    model = TreeClassifier(alpha=None).fit(rows, [0, 1, 2, 2])
    assert model.predict([["007", 1.5], ["7", 1.5], ["7", 20]]).tolist() == [0, 1, 2]


def test_any_number_of_numbered_classes_and_one_of_no_weight():
    y = np.arange(25).repeat(4)
    model = TreeClassifier(strength=0).fit(y[:, None], y, sample_weight=y != 0)
    assert model.predict_proba([[3]]).tolist() == [[float(label == 3) for label in range(25)]]


def test_boosted_stumps_are_as_accurate_as_scikit_learns():
    X, y = make_classification(600, 8, n_informative=5, random_state=0)
    ours, theirs = (
        AdaBoostClassifier(stump, n_estimators=25, random_state=0).fit(X[:300], y[:300])
        for stump in (
            TreeClassifier(alpha=None, max_depth=1, min_leaf=5),
            DecisionTreeClassifier(criterion="entropy", max_depth=1, min_samples_leaf=5),
        )
    )
    assert len(ours.estimators_) == 25
    assert ours.score(X[300:], y[300:]) >= theirs.score(X[300:], y[300:]) - 0.01


def test_class_weight_moves_labels_and_not_probabilities():
    X, y = split()
    plain = TreeClassifier(alpha=None, max_depth=2).fit(X, y)
    weights = {"low": 1, "mid": 9, "top": 1, "absent": 2}
    costed = clone(plain).set_params(class_weight=weights).fit(X, y)
    assert costed.predict_proba(X) == pytest.approx(plain.predict_proba(X))
    assert (costed.predict(X) == "mid").sum() > (plain.predict(X) == "mid").sum()
    balanced = TreeClassifier(class_weight="balanced", scoring="roc_auc").fit(X, y)
    assert balanced.tree_ == ft.fit(ft.dataset(X, target=y), costs="balanced", score="auc")


@pytest.mark.parametrize("cv", [GroupKFold(3), TimeSeriesSplit(3), ShuffleSplit(3, random_state=0)])
def test_a_splitter_gives_the_folds_of_the_rows_that_have_weight(cv, monkeypatch):
    X, y = split()
    groups, weights, calls = np.arange(90) // 6, np.arange(90) % 9 > 0, []
    monkeypatch.setattr("functree.sklearn.fit", lambda *a, **k: calls.append(k) or ft.fit(*a, **k))
    groups = groups if isinstance(cv, GroupKFold) else None
    TreeClassifier(cv=cv).fit(X, y, sample_weight=weights, groups=groups)
    for given, expected in zip(calls[0]["folds"], cv.split(X, y, groups), strict=True):
        for positions, rows in zip(given, expected, strict=True):
            assert weights.nonzero()[0][positions].tolist() == rows[weights[rows]].tolist()


def test_groups_keep_copies_from_being_learnt_by_heart():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(80, 3)).repeat(3, axis=0), random.integers(2, size=80).repeat(3)
    model = TreeClassifier(random_state=3).fit(X, y, groups=np.arange(240) // 3)
    assert model.tree_ == ft.fit(ft.dataset(X, target=y, groups=np.arange(240) // 3), seed=3)
    assert len(ft.leaves(model.tree_)) < 4


def test_nested_parameters_replace_the_algorithm():
    model = TreeClassifier(ft.J48()).set_params(algorithm__confidence=0.1, alpha=None)
    assert clone(model).algorithm == ft.J48(confidence=0.1)
    assert clone(model).set_params(**model.get_params()).get_params() == model.get_params()
    assert TreeRegressor().set_params(algorithm__min_split=9).algorithm.min_split == 9
    with pytest.raises(ValueError, match="did you mean 'max_depth'"):
        model.set_params(algorithm__maxdepth=2)


@pytest.mark.parametrize("criterion", ["absolute_error", "poisson"])
def test_criteria_orders_and_signs_reach_the_tree(criterion):
    X, y = split(regression=True)
    order = {"colour": ["blue", "green", "grey", "red"]}
    algorithm = ft.Regression(criterion=criterion, monotone={"age": 1}, min_leaf=5)
    model = TreeRegressor(alpha=None, criterion=criterion, min_leaf=5, ordered=order)
    expected = ft.grow(ft.dataset(X, target=np.exp(y), ordered=order), algorithm)
    for signs in ({"age": 1}, np.array([0, 1, 0])):
        assert model.set_params(monotone=signs).fit(X, np.exp(y)).tree_ == expected


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TreeClassifier(ft.Regression()), "use TreeRegressor"),
        (TreeRegressor(ft.CART()), "use TreeClassifier"),
        (TreeClassifier(ft.C45(), monotone={"age": 1}), "C45 has no option 'monotone'"),
        (TreeClassifier(monotone=[1, 0]), "one for each of the columns"),
        (TreeClassifier(class_weight={2: 5}), "no class is named 2"),
        (TreeRegressor(class_weight="balanced"), "no classes"),
        (TreeClassifier(alpha="auto"), "alpha is 'auto'"),
    ],
)
def test_options_that_make_no_sense_are_refused(model, message):
    with pytest.raises(ft.OptionError, match=message):
        model.fit(split()[0], [0, 1] * 45)


@pytest.mark.parametrize("options", [{"scoring": ["f1"]}, {"cv": [([0, 10**6], [1])]}])
def test_unusable_scorers_and_splits_are_refused(options):
    with pytest.raises(ft.OptionError):
        TreeClassifier(**options).fit(*split())


@pytest.mark.parametrize("table", [dict, pl.DataFrame, lambda c: duckdb.from_df(pd.DataFrame(c))])
def test_columns_in_another_order_are_refused_in_any_named_table(table):
    columns, y = {"age": [25, 60] * 20, "income": [50_000] * 40}, [0, 1] * 20
    model = TreeClassifier().fit(table(columns), y)
    assert model.score(table(columns), y) == 1
    assert list(model.feature_names_in_) == ["age", "income"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(table(dict(reversed(columns.items()))))


def test_a_feature_that_counts_the_rows_can_be_kept():
    X, y = {"age": range(20, 60), "income": [50_000] * 40}, np.arange(40) >= 20
    assert TreeClassifier(ignore_identifiers=False).fit(X, y).score(X, y) == 1


def test_a_feature_may_also_give_the_groups():
    frame = pd.DataFrame({"shop": np.arange(40) // 4, "x": np.arange(40) % 5})
    model = TreeClassifier(cv=2).fit(frame, frame["x"] > 2, groups=frame["shop"])
    assert model.tree_.schema.features == ("shop", "x")


def test_the_index_that_arrow_makes_a_column_is_no_feature():
    frame = pd.DataFrame({"x": np.arange(50) % 3}, index=np.arange(50) ** 2)
    model = TreeClassifier(alpha=None).fit(pa.table(frame), np.arange(50) // 25)
    assert model.tree_.schema.features == ("x",)
    assert (model.predict(pa.table(frame)) == model.predict(frame)).all()
