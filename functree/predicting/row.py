"""Predictions for one row."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import add
from typing import cast

import numpy as np

from functree.data.source import Record, Row, as_row
from functree.kernels.routes import ROUNDING
from functree.predicting.choice import choice, is_chosen
from functree.values.errors import DataError, ModelError, suggestion
from functree.values.forest import Forest, Model, require_model, trees_of
from functree.values.split import WEKA_TOLERANCE, Categories
from functree.values.summary import Summary
from functree.values.tree import Leaf, Node, Tree

type AnyRow = Row | Record | Sequence[object]


def predict[L](tree: Model[L], row: AnyRow) -> L:
    """The label or value for a mapping of features, or for their values in training order."""
    if not isinstance(row, dict):
        row = as_mapping(tree, row)
    top = tree
    try:
        while type(top) is Node:
            split = top.split
            cell = row[split.feature]
            if type(split) is Categories:
                cell = top.summary.schema.category(split.feature, cell)
            if (branch := split.branch(cell)) is None:
                break
            top = top.children[branch]
    except KeyError:
        if not all(isinstance(name, str) for name in row):
            return predict(tree, as_mapping(tree, row))
        raise absent(split.feature, row) from None
    if type(top) is Leaf:
        return top.summary.label
    tolerance = ROUNDING if isinstance(tree, Forest) else WEKA_TOLERANCE
    if tree.schema.labels:
        return choice(_mean(tree, row, _votes), tree.schema, tolerance)
    trees, mean = trees_of(tree), 0.0
    for member in trees:
        for leaf, _, part in reached(member, row):
            mean += part * (cast("float", leaf.label) / len(trees))
    return cast("L", mean)


def probabilities[L](tree: Model[L], row: AnyRow) -> dict[L, float]:
    """Every class with its probability where the row ends up."""
    row = as_mapping(tree, row)
    require_classes(tree)
    means = _mean(tree, row, lambda _, shares: shares)
    return {label: min(mean, 1.0) for label, mean in means.items()}


def _mean[L](
    model: Model[L], row: Row, say: Callable[[Leaf[L], dict[L, float]], dict[L, float]]
) -> dict[L, float]:
    """Of what the leaves that the row reaches say, given their class shares."""
    total, trees = dict.fromkeys(model.schema.labels, 0.0), trees_of(model)
    for tree in trees:
        for leaf, evidence, part in reached(tree, row):
            for label, share in say(leaf, class_shares(evidence)).items():
                total[label] = total.get(label, 0.0) + part * share
    return {label: share / len(trees) for label, share in total.items()}


def _votes[L](leaf: Leaf[L], shares: dict[L, float]) -> dict[L, float]:
    """A leaf that was given a label which its shares would not choose votes for that alone."""
    usual = leaf.label is None or is_chosen(shares, leaf.label, leaf.schema)
    return shares if usual else {leaf.label: 1.0}


def reached[L](tree: Tree[L], row: Row) -> Iterator[tuple[Leaf[L], Summary[L], float]]:
    """Each leaf that a part of the row reaches, the counts that speak for it, and that part.

    An empty leaf borrows its parent's counts.
    """
    pending = [(tree, tree.summary, 1.0)]
    while pending:
        top, above, weight = pending.pop()
        evidence = top.summary if top.summary.counts or not above.counts else above
        if isinstance(top, Leaf):
            yield top, evidence, weight
        else:
            pending += [(top.children[i], evidence, weight * s) for i, s in taken(top, row)[::-1]]


def taken[L](node: Node[L], row: Row) -> list[tuple[int, float]]:
    """The branches that a row takes, each with the part of the row that goes there."""
    cell = cell_of(row, node.split.feature)
    if type(node.split) is Categories:
        cell = node.schema.category(node.split.feature, cell)
    if (branch := node.split.branch(cell)) is not None:
        return [(branch, 1.0)]
    # Added in order, as the kernel does. `sum` would compensate for rounding.
    if not (total := reduce(add, [child.weight for child in node.children])):
        raise cannot_spread(node.split.feature, repr(row[node.split.feature]))
    return [(i, child.weight / total) for i, child in enumerate(node.children) if child.weight]


def class_shares[L](summary: Summary[L]) -> dict[L, float]:
    if summary.shares:
        return dict(zip(summary.schema.labels, summary.shares, strict=True))
    if not summary.counts:
        return {summary.label: 1.0}
    return {label: count / summary.weight for label, count in summary.counts}


def as_mapping[L](model: Model[L], row: object) -> Row:
    require_model(model)
    row = as_row(row)
    if isinstance(row, Mapping) or hasattr(row, "keys"):  # a pandas row is no Mapping
        return {str(name): cell for name, cell in dict(cast("Row", row)).items()}
    if hasattr(row, "_asdict"):
        return cast("Row", row._asdict())
    features = model.schema.features
    if isinstance(row, list | tuple | np.ndarray) and len(row) == len(features):
        return dict(zip(features, row, strict=True))
    raise DataError(
        f"the row is {row!r:.60}; give a mapping from names to values, "
        f"or the {len(features)} features in training order"
    )


def cell_of(row: Row, feature: str) -> object:
    if feature not in row:
        raise absent(feature, row)
    return row[feature]


def absent(feature: str, names: Iterable[str]) -> DataError:
    unknown = suggestion(feature, map(str, names))
    hint = f" ({unknown})" if unknown.endswith("?") else ""
    return DataError(f"the tree needs {feature!r}{hint}; add it, with None if it is missing")


def cannot_spread(feature: str, what: str) -> ModelError:
    return ModelError(
        f"no branch for {feature!r} fits {what}, and the tree has no counts to choose one by; "
        "give a value that the tree names"
    )


def require_classes[L](model: Model[L]) -> None:
    if not model.schema.labels:
        raise ModelError("a regression tree has no class probabilities; use predict")
