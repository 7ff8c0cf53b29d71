"""Predictions for one row."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from functree.data.source import Row
from functree.values.errors import DataError, ModelError, suggestion
from functree.values.forest import Forest, Model, require_model
from functree.values.split import WEKA_TOLERANCE
from functree.values.summary import L, Summary
from functree.values.tree import Leaf, Node, Tree


def predict(tree: Model[L], row: Row | Sequence[object]) -> L:
    """The label or value for a mapping of features, or for their values in training order."""
    if type(row) is not dict:
        row = as_mapping(tree, row)
    top = tree
    try:
        while type(top) is Node:
            split = top.split
            if (branch := split.branch(row[split.feature])) is None:
                break
            top = top.children[branch]
    except KeyError:
        raise absent(split.feature, row) from None
    if type(top) is Leaf:
        return top.summary.label
    if isinstance(top, Forest) and not top.schema.labels:
        values = cast("list[float]", [predict(member, row) for member in top.trees])
        return cast("L", sum_in_order(value / len(values) for value in values))
    return likeliest(probabilities(tree, row), WEKA_TOLERANCE if isinstance(top, Node) else 0)


def probabilities(tree: Model[L], row: Row | Sequence[object]) -> dict[L, float]:
    """Every class with its share of the training weight where the row ends up."""
    row = as_mapping(tree, row)
    require_classes(tree)
    members = tree.trees if isinstance(tree, Forest) else (tree,)
    total = dict.fromkeys(tree.schema.labels, 0.0)
    for member in members:
        shares: defaultdict[L, float] = defaultdict(float)
        for _, evidence, weight in reached(member, row):
            for label, share in class_shares(evidence).items():
                shares[label] += weight * share
        for label, share in shares.items():
            total[label] = total.get(label, 0.0) + share
    return {label: share / len(members) for label, share in total.items()}


def reached(tree: Tree[L], row: Row) -> Iterator[tuple[Leaf[L], Summary[L], float]]:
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


def taken(node: Node[L], row: Row) -> list[tuple[int, float]]:
    """The branches that a row takes, each with the part of the row that goes there."""
    if (branch := node.split.branch(cell_of(row, node.split.feature))) is not None:
        return [(branch, 1.0)]
    if not (total := math.fsum(child.weight for child in node.children)):
        raise ModelError(
            f"no branch for {node.split.feature!r} fits {row[node.split.feature]!r}, and the tree "
            "has no counts to choose one by; give a value that the tree names"
        )
    return [(i, child.weight / total) for i, child in enumerate(node.children) if child.weight]


def class_shares(summary: Summary[L]) -> dict[L, float]:
    if summary.shares:
        return dict(zip(summary.schema.labels, summary.shares, strict=True))
    if not summary.counts:
        return {summary.label: 1.0}
    return {label: count / summary.weight for label, count in summary.counts}


def likeliest(shares: Mapping[L, float], tolerance: float) -> L:
    """The first label that no later one beats by more than the tolerance."""
    best = next(iter(shares))
    for label, share in shares.items():
        if share - shares[best] > tolerance:
            best = label
    return best


def sum_in_order(terms: Iterable[float]) -> float:
    """Rounds as NumPy's running totals do, unlike `sum`, which compensates from Python 3.12 on."""
    total = 0.0
    for term in terms:
        total += term
    return total


def as_mapping(model: Model[L], row: object) -> Row:
    require_model(model)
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


def require_classes(model: Model[L]) -> None:
    if not model.schema.labels:
        raise ModelError("a regression tree has no class probabilities; use predict")
