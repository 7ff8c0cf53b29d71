"""Fitted scikit-learn trees. Only their attributes are read, so nothing is imported."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from attrs import evolve

from functree.data.frames import require_unique
from functree.values.cell import plain, sort_key
from functree.values.errors import ModelError
from functree.values.forest import Forest
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Part, Tree, assemble

_SUBSET = 1  # the kind of split that lists its categories


def from_sklearn(model: object, *, names: Sequence[str] | None = None) -> Tree[Hashable]:
    """The tree of a DecisionTreeClassifier or DecisionTreeRegressor, which predicts as it does.

    Features have the `names` given, or those that the model saw, or else x0, x1 and so on.
    """
    return _tree(model, model, names)


def from_sklearn_forest(model: Any) -> Forest[Hashable]:
    """Of a random forest or extra trees, which average their trees as functree does."""
    if not all(hasattr(model, name) for name in ("estimators_", "criterion", "predict")):
        raise ModelError(f"{model!r:.60} is no fitted random forest; give one, or a single tree")
    return Forest(tuple(_tree(tree, model, None) for tree in model.estimators_))


def _tree(model: Any, fitted: Any, names: Sequence[str] | None) -> Tree[Hashable]:
    """`fitted` knows the features and the classes: it is the model, or else its forest."""
    if not hasattr(getattr(model, "tree_", None), "children_left"):
        raise ModelError(
            f"{model!r:.60} holds no scikit-learn tree; give a fitted DecisionTreeClassifier or "
            "DecisionTreeRegressor, or one of a forest's estimators_"
        )
    if fitted.n_outputs_ != 1:
        raise ModelError(f"the model has {fitted.n_outputs_} targets; fit one model to each")
    width = fitted.n_features_in_
    usual = getattr(fitted, "feature_names_in_", [f"x{i}" for i in range(width)])
    features = tuple(require_unique(usual if names is None else names))
    if len(features) != width:
        raise ModelError(f"the model has {width} features, not {len(features)}; name each one")
    classes = [plain(label) for label in getattr(fitted, "classes_", ())]
    schema = Schema(features, tuple(sorted(classes, key=sort_key)))
    categories = _categories(model)

    state = model.tree_.__getstate__()
    parts: list[Part[Hashable]] = []
    pending, seen = [0], set()
    while pending:
        if (at := pending.pop()) in seen or not 0 <= at < len(state["nodes"]):
            raise ModelError(
                f"the model is damaged: node {at} is absent or in a cycle; fit it again"
            )
        seen.add(at)
        node = state["nodes"][at]
        summary = _summary(schema, classes, node, state["values"][at, 0].tolist(), fitted.criterion)
        if node["left_child"] == -1:
            parts.append(Leaf(summary))
        elif not 0 <= (column := int(node["feature"])) < width:
            raise ModelError(f"the model is damaged: node {at} tests no feature; fit it again")
        else:
            parts.append((_split(features[column], node, categories.get(column)), 2, summary))
            pending += [int(node["right_child"]), int(node["left_child"])]
    return assemble(parts)


def _categories(model: Any) -> dict[int, list[Hashable]]:
    """For each categorical column, its categories in the order of their codes."""
    if getattr(model, "is_categorical_", None) is None:
        return {}
    columns = np.flatnonzero(model.is_categorical_).tolist()
    if model._categorical_encoder is None:
        raise ModelError("only the forest of this tree knows its categories; fit a single tree")
    # None and "" are categories of their own there, which functree cannot tell from missing.
    known = [[c for c in v.tolist() if c == c] for v in model._categorical_encoder.categories_]
    if any(plain(category) is None for values in known for category in values):
        raise ModelError("the model has None or '' as a category; fit it with NaN for missing")
    return dict(zip(columns, known, strict=True))


def _split(name: str, node: np.void, categories: list[Hashable] | None) -> Split:
    default = 0 if node["missing_go_to_left"] else 1
    if categories is None:
        if node["threshold"] == math.inf and default:
            return Known(name)
        return Threshold(name, float(node["threshold"]), default, comparison="float32")
    if node["split_kind"] != _SUBSET:
        raise ModelError(f"{name!r} is split by a hash of its categories; use splitter='best'")
    groups: tuple[list[Hashable], list[Hashable]] = ([], [])
    for code, category in enumerate(categories):
        goes_left = int(node["left_cat_bitset"][code // 32]) >> code % 32 & 1
        groups[1 - goes_left].append(category)
    groups[default].append(None)
    return Categories(name, (tuple(groups[0]), tuple(groups[1])), default)


def _summary(
    schema: Schema[Hashable],
    classes: list[object],
    node: np.void,
    values: list[float],
    criterion: str,
) -> Summary[Hashable]:
    weight, rows = float(node["weighted_n_node_samples"]), int(node["n_node_samples"])
    if not classes:
        error = max(float(node["impurity"]) * weight, 0.0)
        summary = Summary[Hashable](schema, values[0], _tidy(weight), rows=rows)
        if criterion == "absolute_error":
            return evolve(summary, absolute_error=error)
        if criterion == "poisson":  # its impurity is half the deviance
            return evolve(summary, deviance=2 * error)
        return evolve(summary, squared_error=error)
    counts = {
        label: _tidy(v * weight / sum(values))
        for label, v in zip(classes, values, strict=True)
        if v
    }
    ordered = tuple((label, counts[label]) for label in schema.labels if label in counts)
    return Summary(schema, classes[values.index(max(values))], _tidy(weight), ordered, rows=rows)


def _tidy(weight: float) -> float:
    """Counts are kept as shares, so whole ones come back with rounding."""
    return round(weight) if math.isclose(weight, round(weight), rel_tol=1e-14) else weight
