import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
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
    model = TreeClassifier().fit([["007", 1], ["7", 2], ["7", 10], ["007", 9]], [0, 1, 2, 2])
    assert model.predict([["007", 1.5], ["7", 1.5], ["7", 20]]).tolist() == [0, 1, 2]


def test_any_number_of_numbered_classes_and_one_of_no_weight():
    y = np.arange(25).repeat(4)
    model = TreeClassifier().fit(y[:, None], y, sample_weight=y != 0)
    assert model.predict_proba([[3]]).tolist() == [[float(label == 3) for label in range(25)]]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (TreeClassifier(ft.Regression()), "use TreeRegressor"),
        (TreeRegressor(ft.CART()), "use TreeClassifier"),
        (TreeClassifier(cv=ShuffleSplit(2, random_state=0)), "every row exactly once"),
        (TreeClassifier(alpha="auto"), "alpha is 'auto'"),
    ],
)
def test_options_that_make_no_sense_are_refused(model, message):
    with pytest.raises(ft.OptionError, match=message):
        model.fit(split()[0], [0, 1] * 45)
