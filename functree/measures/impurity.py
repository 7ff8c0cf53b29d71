"""Impurity times weight, from a tree's own counts. Exact when the weights are whole."""

import math
import sys
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import lru_cache
from numbers import Rational, Real
from typing import Literal, cast, get_args, overload

from functree.measures.exact import MOST_EXACT_WEIGHT, ONE, Amount, amount, n_log_n
from functree.values.errors import ModelError, OptionError
from functree.values.summary import Summary
from functree.values.tree import Node, Tree, require_tree

Loss = Literal["entropy", "gini", "misclassification", "squared_error", "absolute_error", "poisson"]
type AnyLoss[L] = Loss | Callable[[Summary[L]], float]  # or a leaf's cost from its summary

SMALLEST_ERROR = 1e-280  # below this a squared error has lost digits
_NOISE = 1 << 46  # an inexact drop is rounding if the node's impurity is so many times as large


def impurity(counts: Sequence[float], loss: Loss) -> Amount:
    """N·H in bits, N·Gini or the misclassified weight, for class weights that total N.

    >>> impurity([2, 2], "entropy") / ONE, impurity([3, 1], "gini") / ONE
    (4.0, Fraction(3, 2))
    """
    if len(counts) < 2:
        return 0
    if loss == "entropy":
        if _are_whole(counts):
            return n_log_n(int(sum(counts))) - sum(map(n_log_n, map(int, counts)))
        return amount(_inexact_entropy(counts))
    exact = [amount(count) for count in counts]
    if loss == "misclassification":
        return sum(exact) - max(exact)
    gini = sum(exact) - Fraction(sum(n * n for n in exact), sum(exact))
    return gini if _are_whole(counts) else int(gini)


_remembered = lru_cache(maxsize=1 << 12)(impurity)  # most nodes are small, and their counts recur


def leaf_cost[L](summary: Summary[L], loss: AnyLoss[L]) -> Amount:
    """The impurity of a place in a tree, were it a leaf."""
    if not isinstance(loss, str):
        return _own_cost(loss(summary), summary)
    if summary.schema.labels:
        return _remembered(tuple([count for _, count in summary.counts]), loss)
    return amount(min(error_of(summary, loss) or 0.0, sys.float_info.max))


def error_of(summary: Summary[Hashable], loss: Loss) -> float | None:
    """A regression's error of that name, if it has one."""
    if loss == "squared_error":  # an imported tree may have only its own criterion's
        own = summary.absolute_error or summary.deviance or 0
        return summary.squared_error if summary.squared_error or own < 1e-100 else None
    return summary.deviance if loss == "poisson" else summary.absolute_error


def drop[L](node: Node[L], loss: AnyLoss[L]) -> Amount:
    """How much less the children cost as leaves than the node does."""
    return drop_between(node.summary, [child.summary for child in node.children], loss)


def drop_between[L](parent: Summary[L], branches: Sequence[Summary[L]], loss: AnyLoss[L]) -> Amount:
    if loss == "squared_error" and not SMALLEST_ERROR < parent.squared_error < math.inf:
        return _variance_of_means(parent, branches)
    before = leaf_cost(parent, loss)
    fall = before - sum([leaf_cost(branch, loss) for branch in branches])
    if without_noise(fall, before):
        return fall
    counted = (_are_whole([n for _, n in summary.counts]) for summary in (parent, *branches))
    exact = not isinstance(loss, str) or (parent.schema.labels and all(counted))
    return fall if exact else 0


def without_noise(fall: Amount, before: Amount) -> Amount:
    return fall if fall * _NOISE > before else 0


@overload
def loss_for[L](tree: Tree[L], loss: Loss | None, caller: str) -> Loss: ...
@overload
def loss_for[L](tree: Tree[L], loss: AnyLoss[L] | None, caller: str) -> AnyLoss[L]: ...
def loss_for[L](tree: Tree[L], loss: AnyLoss[L] | None, caller: str) -> AnyLoss[L]:
    """The loss to price this tree by: the one given if it suits, or else its default."""
    require_tree(tree, caller)
    if callable(loss):
        return loss
    if not tree.weight and isinstance(tree, Node):
        raise ModelError(f"{caller} needs training counts, and this tree carries none")
    suitable: Sequence[Loss] = get_args(Loss)[:3]
    if not tree.schema.labels:  # a tree's own criterion comes first
        suitable = [n for n in get_args(Loss)[:2:-1] if error_of(tree.summary, n) is not None]
    if loss is not None and loss not in suitable:
        task = "classification" if tree.schema.labels else "this regression"
        raise OptionError(f"loss is {loss!r}; for {task} give {' or '.join(map(repr, suitable))}")
    return loss or suitable[0]


def _own_cost(cost: object, summary: Summary[Hashable]) -> Amount:
    if isinstance(cost, Rational):
        return Fraction(int(cost.numerator), int(cost.denominator)) * ONE
    if not isinstance(cost, Real) or not math.isfinite(cost):
        raise OptionError(f"loss gave {cost!r:.60} for {summary!r:.120}; return a finite number")
    return amount(float(cost))


def _are_whole(counts: Sequence[float]) -> bool:
    return sum(counts) <= MOST_EXACT_WEIGHT and not any([count % 1 for count in counts])  # noqa: C419


def _inexact_entropy(counts: Sequence[float]) -> float:
    *others, largest = sorted(counts)
    rest = math.fsum(others)
    total = rest + largest
    # log1p keeps the majority's term accurate where its share is nearly 1.
    nats = largest * math.log1p(rest / largest)
    return (nats + math.fsum(n * _log_ratio(total, n) for n in others if n)) / math.log(2)


def _log_ratio(a: float, b: float) -> float:
    return math.log(a / b) if a / b < math.inf else math.log(a) - math.log(b)


def _variance_of_means[L](parent: Summary[L], branches: Sequence[Summary[L]]) -> Fraction:
    """The drop in squared error where the errors themselves are out of a float's range."""
    gaps = [(amount(branch.weight), _mean(branch) - _mean(parent)) for branch in branches]
    return Fraction(sum(weight * gap * gap for weight, gap in gaps), ONE * ONE)


def _mean(summary: Summary[Hashable]) -> int:
    return amount(cast("float", summary.label) if summary.unshrunk is None else summary.unshrunk)
