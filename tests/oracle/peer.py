"""scikit-learn as a builder."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft


def options(criterion):
    """Under Poisson, a sum of zeros that rounds to above 0 makes it stop where it should split."""
    return {"extremes": "ordinary"} if criterion == "poisson" else {"weights": True}


def as_array(rows):
    cells = [[np.nan if cell is None else cell for cell in row] for row in rows]
    return np.array(cells, object if any(isinstance(c, str) for r in rows for c in r) else float)


def builder(algorithm, **more):
    def build(rows, names, weights=None, alpha=0):
        options = {
            "max_depth": algorithm.max_depth,
            "max_leaf_nodes": algorithm.max_leaves,
            "min_samples_leaf": algorithm.min_leaf or 1,
            "min_samples_split": algorithm.min_split or 2,
            "min_impurity_decrease": algorithm.min_gain,
            "ccp_alpha": alpha / sum(weights or [1] * len(rows)),
            "random_state": 0,
        }
        if text := [i for i in range(len(names)) if any(isinstance(r[i], str) for r in rows)]:
            options["categorical_features"] = text
        kind = (
            DecisionTreeRegressor
            if isinstance(algorithm, ft.Regression)
            else DecisionTreeClassifier
        )
        model = kind(criterion=algorithm.criterion, **options | more)
        return model.fit(as_array([r[:-1] for r in rows]), [r[-1] for r in rows], weights)

    return build


def predict(model, row):
    if getattr(model, "is_categorical_", None) is not None:
        return model.predict(np.array([[np.nan if c is None else c for c in row]], object))[0]
    return model.predict(as_array([row]))[0]
