"""XGBoost and LightGBM, with one round and no regularisation, grow a regression tree."""

import json

import numpy as np
import pytest

import functree as ft
from functree import oracle

ALGORITHM = ft.Regression(max_depth=3)
ONE_TREE = {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0, "max_depth": 3, "n_jobs": 1}


def xgboost():
    return pytest.importorskip("xgboost").XGBRegressor(tree_method="exact", **ONE_TREE)


def lightgbm():
    exact = {"min_child_samples": 1, "min_data_in_bin": 1}
    return pytest.importorskip("lightgbm").LGBMRegressor(verbose=-1, **exact, **ONE_TREE)


def fitted(model, rows):
    if len(rows) < 2:
        raise oracle.Declined
    return model.fit(np.array([row[:-1] for row in rows]), [row[-1] for row in rows])


def xgboost_tree(rows, names):
    model = fitted(xgboost(), rows)

    def nested(node):
        if "leaf" in node:
            return float(model.intercept_[0]) + node["leaf"]
        at, (yes, no) = node["split_condition"], map(nested, node["children"])
        return {names[int(node["split"][1:])]: {f"< {at}": yes, f">= {at}": no}}

    return nested(json.loads(model.get_booster().get_dump(dump_format="json")[0]))


def lightgbm_tree(rows, names):
    def nested(node):
        if "leaf_value" in node:
            return node["leaf_value"]
        at, left, right = node["threshold"], nested(node["left_child"]), nested(node["right_child"])
        return {names[node["split_feature"]]: {f"<= {at}": left, f"> {at}": right}}

    return nested(fitted(lightgbm(), rows).booster_.dump_model()["tree_info"][0]["tree_structure"])


@pytest.mark.parametrize(
    ("make", "build", "drops"), [(xgboost, xgboost_tree, False), (lightgbm, lightgbm_tree, True)]
)
def test_a_single_boosted_tree_passes_with_a_stated_tolerance(make, build, drops):
    make()
    conventions = oracle.Conventions(tolerance=0.01, drops_idle_features=drops)
    stated = {"conventions": conventions, "extremes": False, "examples": 60}
    assert oracle.check(build, ALGORITHM, **stated).tables
    assert oracle.check_estimator(make, ALGORITHM, **stated).tables
    assert not oracle.survey(build, ALGORITHM, extremes=False, examples=10).ok
