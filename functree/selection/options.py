"""Checking options before any tree is grown."""

from collections.abc import Iterable

import numpy as np

from functree.data.column import Floats
from functree.measures.impurity import Loss, loss_for
from functree.selection.outline import AS_GROWN
from functree.values.algorithm import Algorithm, Regression, require_algorithm, require_amount
from functree.values.errors import OptionError
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf


def require_loss(loss: Loss | None, *, regression: bool) -> None:
    loss_for(Leaf(Summary(Schema((), () if regression else (0,)), 0)), loss, "pruning")


def coded_alpha(alpha: float | None) -> float:
    if alpha is None:
        return AS_GROWN
    require_amount("alpha", alpha)
    return float(alpha)


def listed_algorithms(given: Algorithm | Iterable[Algorithm]) -> tuple[Algorithm, ...]:
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for algorithm in listed:
        require_algorithm(algorithm)
    if not listed:
        raise OptionError("algorithms is empty; give at least one, or None for the default")
    if len({isinstance(algorithm, Regression) for algorithm in listed}) > 1:
        raise OptionError("algorithms mixes Regression with classifiers; give one kind")
    return tuple(dict.fromkeys(listed))


def coded_alphas(given: Iterable[float | None] | None) -> Floats | None:
    if given is None:
        return None
    if not isinstance(given, Iterable) or not (listed := list(given)):
        raise OptionError(f"alphas is {given!r}; give a list of numbers, or None for every step")
    return np.unique([coded_alpha(alpha) for alpha in listed])
