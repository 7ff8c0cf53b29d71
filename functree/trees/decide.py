"""Labels that cost least, where some mistakes cost more than others."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Literal, overload

import numpy as np
from attrs import evolve

from functree.predicting.choice import chosen
from functree.trees.shares import given_shares
from functree.values.cell import plain
from functree.values.errors import ModelError, OptionError, suggestion
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, require_model, trees_of
from functree.values.matching import finder
from functree.values.nodes import tree_at
from functree.values.tree import Tree

# What it costs to miss each class, or what each (actual, predicted) costs.
type Costs[K: Hashable] = (
    Mapping[K, float] | Mapping[tuple[K, K], float] | Literal["balanced"] | None
)
type Matrix = tuple[tuple[float, ...], ...]

_DEAREST = 1e100  # so that costs times weights stay finite


@overload
def decide[L](model: Tree[L], *, costs: Costs[L]) -> Tree[L]: ...
@overload
def decide[L](model: Forest[L], *, costs: Costs[L]) -> Forest[L]: ...
def decide[L](model: Model[L], *, costs: Costs[L]) -> Model[L]:
    """The model that predicts the label of least expected cost, with the same probabilities.

    `{"bad": 18}` is the cost of missing a class, `{(actual, predicted): cost}` that of one outcome,
    and any mistake not named costs 1. "balanced" makes the classes matter equally. The costs
    replace any that the model had, and None takes them away. O(nodes × classes²).

    >>> from functree import CART, dataset, grow
    >>> leaf = grow(dataset({"x": [0] * 10, "y": ["bad"] + ["good"] * 9}), CART())
    >>> decide(leaf, costs={"bad": 8}).label, decide(leaf, costs={"bad": 10}).label
    ('good', 'bad')
    """
    require_model(model)
    weights = Counter[L](dict.fromkeys(model.schema.labels, 0))
    for tree in trees_of(model):
        if not tree.weight:
            raise ModelError("decide needs training counts, and this tree carries none")
        weights.update(tree.counts)
    matrix = cost_matrix(costs, weights)
    if not isinstance(model, Forest):
        return relabelled(model, matrix)
    # The out-of-bag score was that of the former labels.
    score = model.oob_score if matrix == model.schema.costs else None
    trees = tuple(relabelled(tree, matrix) for tree in model.trees)
    return evolve(model, trees=trees, oob_score=score)


def cost_matrix[L: Hashable](costs: Costs[L], weights: Mapping[L, float]) -> Matrix:
    """`Schema.costs` for the classes with these training weights; empty if all mistakes cost 1.

    >>> cost_matrix({"bad": 18}, {"bad": 1, "good": 9})
    ((0, 18), (1, 0))
    """
    if costs is None:
        return ()
    _require_classes("costs", labels := list(weights))
    if isinstance(costs, str) and costs == "balanced":
        even = sum(weights.values()) / sum(map(bool, weights.values()))
        costs = {label: even / weight for label, weight in weights.items() if weight}
    if not isinstance(costs, Mapping):
        raise OptionError(f"costs is {costs!r:.60}; give 'balanced', or a cost for each label")
    given = dict(_entries(costs.items(), labels))
    places = range(len(labels))
    if all(cost == (actual != predicted) for (actual, predicted), cost in given.items()):
        return ()
    return tuple(
        tuple(given.get((a, p), 0 if a == p else given.get((a, None), 1)) for p in places)
        for a in places
    )


def relabelled[L](tree: Tree[L], matrix: Matrix) -> Tree[L]:
    """With these costs, and at each place the label that they choose by its probabilities."""
    if not (labels := tree.schema.labels):
        return tree
    arrays, schema = arrays_of(tree), evolve(tree.schema, costs=matrix)
    label = chosen(given_shares(arrays).table(0, len(labels)), schema).astype(np.int32)
    return tree_at(evolve(arrays, schema=schema, label=label, as_grown=False))


def positive_class[L](tree: Tree[L], positive: object) -> L | None:
    """The class whose rate is of interest: the one named, or else the rarer of two."""
    labels = tree.schema.labels
    if positive is None:
        counts = tree.counts
        return min(labels[::-1], key=lambda k: counts.get(k, 0)) if len(labels) == 2 else None
    return labels[position("positive", positive, labels)]


def position(option: str, label: object, labels: Sequence[Hashable]) -> int:
    """Where a label that the user named comes. Text meets what it spells, as "1" meets 1."""
    _require_classes(option, labels)
    if (found := finder(option, zip(labels, count()))(label)) is None:
        remedy = suggestion(str(label), map(str, labels))
        raise OptionError(f"{option}=: no class is named {label!r:.60}; {remedy}")
    return found


def _require_classes(option: str, labels: Sequence[Hashable]) -> None:
    if not labels:
        raise OptionError(f"{option} is given, but a regression has no classes; leave it out")


def _entries(
    costs: Iterable[tuple[object, object]], labels: Sequence[Hashable]
) -> Iterator[tuple[tuple[int, int | None], float]]:
    """Each cost under (actual, predicted), where None stands for every wrong prediction."""
    for key, given in costs:
        cost = float(given) if isinstance(given, Decimal | Fraction) else plain(given)
        if isinstance(cost, bool) or not isinstance(cost, int | float) or not 0 <= cost <= _DEAREST:
            raise OptionError(
                f"costs=: {key!r:.60} costs {given!r:.60}; give a finite number, 0 or more"
            )
        if isinstance(key, tuple) and len(key) == 2 and key not in labels:
            yield (position("costs", key[0], labels), position("costs", key[1], labels)), cost
        else:
            yield (position("costs", key, labels), None), cost
