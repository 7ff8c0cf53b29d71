"""Impurity times weight, from a tree's own counts. Exact when the weights are whole."""

import math
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias, cast, get_args

from functree.measures.exact import MOST_EXACT_WEIGHT, ONE, Amount, amount, n_log_n
from functree.values.errors import ModelError, OptionError
from functree.values.summary import L, Summary
from functree.values.tree import Node, Tree, require_tree

Loss: TypeAlias = Literal[
    "entropy", "gini", "misclassification", "squared_error", "absolute_error", "poisson"
]

_ROUNDING_BITS = 46  # an inexact drop this many bits below the node's impurity is noise


def impurity(counts: Sequence[float], loss: Loss) -> Amount:
    """N·H in bits, N·Gini or the misclassified weight, for class weights that total N.

    >>> impurity([2, 2], "entropy") / ONE, impurity([3, 1], "gini") / ONE
    (4.0, Fraction(3, 2))
    """
    if len(counts) < 2:
        return 0
    if loss == "entropy":
        if _whole(total := sum(counts)):
            return n_log_n(int(total)) - sum(map(n_log_n, cast("Sequence[int]", counts)))
        return amount(_inexact_entropy(counts))
    exact = [amount(count) for count in counts]
    if loss == "misclassification":
        return sum(exact) - max(exact)
    gini = sum(exact) - Fraction(sum(n * n for n in exact), sum(exact))
    return gini if _whole(sum(counts)) else int(gini)


def leaf_cost(summary: Summary[Hashable], loss: Loss) -> Amount:
    """The impurity of a place in a tree, were it a leaf."""
    if loss == "squared_error":
        return amount(summary.squared_error)
    return impurity([count for _, count in summary.counts], loss)


def drop(node: Node[L], loss: Loss) -> Amount:
    """How much less the children cost as leaves than the node does."""
    summary = node.summary
    if loss == "squared_error" and not 1e-280 < summary.squared_error < math.inf:
        return _spread_of_means(node)
    fall = before = leaf_cost(summary, loss)
    exact = loss != "squared_error"
    for child in node.children:
        fall -= leaf_cost(child.summary, loss)
        exact = exact and _whole(child.summary.weight)
    return fall if exact or fall * (1 << _ROUNDING_BITS) > before else 0


def loss_for(tree: Tree[L], loss: Loss | None, caller: str) -> Loss:
    """The loss to price this tree by: the one given if it suits, or else its default."""
    require_tree(tree, caller)
    if not tree.weight and isinstance(tree, Node):
        raise ModelError(f"{caller} needs training counts, and this tree carries none")
    suitable: tuple[Loss, ...] = get_args(Loss)[:3] if tree.schema.labels else ("squared_error",)
    if loss is not None and loss not in suitable:
        task = "classification" if tree.schema.labels else "regression"
        raise OptionError(f"loss is {loss!r}; for {task} give {' or '.join(map(repr, suitable))}")
    return loss or suitable[0]


def _whole(weight: float) -> bool:
    return type(weight) is int and weight <= MOST_EXACT_WEIGHT


def _inexact_entropy(counts: Sequence[float]) -> float:
    *others, largest = sorted(counts)
    rest = math.fsum(others)
    total = rest + largest
    # log1p keeps the majority's term accurate where its share is nearly 1.
    nats = largest * math.log1p(rest / largest)
    return (nats + math.fsum(n * _log_ratio(total, n) for n in others if n)) / math.log(2)


def _log_ratio(a: float, b: float) -> float:
    return math.log(a / b) if a / b < math.inf else math.log(a) - math.log(b)


def _spread_of_means(node: Node[L]) -> Fraction:
    """The drop in squared error where the errors themselves are out of a float's range."""
    mean = amount(cast("float", node.label))
    gaps = [(amount(c.weight), amount(cast("float", c.label)) - mean) for c in node.children]
    return Fraction(sum(weight * gap * gap for weight, gap in gaps), ONE * ONE)
