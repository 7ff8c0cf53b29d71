"""The options of `fit`, `tune` and `cross_validate`, checked before any tree is grown."""

from collections.abc import Iterable, Sequence
from typing import cast, get_args

import numpy as np
from attrs import frozen

from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of
from functree.kernels.types import Floats
from functree.measures.impurity import Loss
from functree.selection import default
from functree.selection.heldout import ClassScore, Score, ValueScore
from functree.selection.spans import AS_GROWN
from functree.trees.decide import Costs, Matrix, cost_matrix
from functree.values.algorithm import (
    J48,
    Algorithm,
    Regression,
    require_algorithm,
    require_amount,
    require_count,
)
from functree.values.errors import OptionError

_FEWEST_ROWS_TO_VALIDATE = 10  # with fewer, no held-out row has its like among the others


@frozen(eq=False)
class Plan:
    """What to try, and how to choose. None leaves a matter to the default.

    Given `alphas` ask for the very trees of `grow` and `prune`, so they are not shrunk by default.
    """

    algorithms: tuple[Algorithm, ...]
    alphas: Floats | None
    loss: Loss | None
    score: Score | None
    costs: Matrix
    strength: float | None
    max_leaves: int | None
    one_se: bool
    rows: float

    @property
    def regression(self) -> bool:
        return isinstance(self.algorithms[0], Regression)

    @property
    def tiny(self) -> bool:
        return self.rows < _FEWEST_ROWS_TO_VALIDATE

    @property
    def calibration(self) -> Score:
        """The score that rewards true probabilities, means or medians."""
        if not self.regression:
            return "brier"
        return (
            "mae" if {each.criterion for each in self.algorithms} == {"absolute_error"} else "rmse"
        )

    @property
    def objective(self) -> Score:
        return self.score or ("cost" if self.costs else self.calibration)

    @property
    def strengths(self) -> tuple[float, ...]:
        if self.strength is not None:
            return (self.strength,)
        # A mean of medians would be neither.
        medians = any(each.criterion == "absolute_error" for each in self.algorithms)
        if medians or self.alphas is not None or all(map(prunes_itself, self.algorithms)):
            return (0.0,)
        tried = (0.0, *default.STRENGTHS) if self.regression else default.STRENGTHS
        return tried[:1] if self.tiny else tried

    def loss_of(self, algorithm: Algorithm) -> Loss:
        return self.loss or (algorithm.criterion if self.regression else "entropy")


def prunes_itself(algorithm: Algorithm) -> bool:
    return isinstance(algorithm, J48) and algorithm.pruned


def planned[L](
    data: Dataset[L],
    algorithms: Algorithm | Iterable[Algorithm] | None,
    alphas: Iterable[float | None] | None,
    loss: Loss | None,
    score: Score | None,
    costs: Costs[L],
    strength: float | None,
    max_leaves: int | None,
    one_se: bool = False,
) -> Plan:
    require_dataset(data)
    grid = _listed(default.default_algorithm(data) if algorithms is None else algorithms)
    regression = isinstance(grid[0], Regression)
    task = "regression" if regression else "classification"
    criteria = {each.criterion for each in grid}  # a tree knows its own, and its squared error
    losses = {"squared_error", *(criteria if len(criteria) == 1 else ())}
    _require_among("loss", loss, sorted(losses) if regression else get_args(Loss)[:3], task)
    _require_among("score", score, get_args(ValueScore if regression else ClassScore), task)
    if strength is not None:
        require_amount("strength", strength)
    if max_leaves is not None:
        require_count("max_leaves", max_leaves, least=1)
    matrix = cost_matrix(costs, {} if regression or costs is None else _class_weights(data))
    strength, rows = None if strength is None else float(strength), float(data.row_counts.sum())
    return Plan(grid, _coded(alphas), loss, score, matrix, strength, max_leaves, bool(one_se), rows)


def _listed(given: Algorithm | Iterable[Algorithm]) -> tuple[Algorithm, ...]:
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    for algorithm in listed:
        require_algorithm(algorithm)
    if not listed:
        raise OptionError("algorithms is empty; give at least one, or None for the default")
    if len({isinstance(algorithm, Regression) for algorithm in listed}) > 1:
        raise OptionError("algorithms mixes Regression with classifiers; give one kind")
    return tuple(dict.fromkeys(listed))


def _require_among(name: str, given: object, suitable: Sequence[str], task: str) -> None:
    if given is not None and given not in suitable:
        raise OptionError(
            f"{name} is {given!r}; for {task} give {' or '.join(map(repr, suitable))}"
        )


def _class_weights[L](data: Dataset[L]) -> dict[L, float]:
    classes = classes_of(data)
    weights = np.bincount(classes.codes, data.row_weights).tolist()
    return dict(zip(cast("tuple[L, ...]", classes.categories), weights, strict=True))


def _coded(alphas: Iterable[float | None] | None) -> Floats | None:
    if alphas is None:
        return None
    if not isinstance(alphas, Iterable) or not (listed := list(alphas)):
        raise OptionError(f"alphas is {alphas!r}; give a list of numbers, or None for every step")
    for alpha in listed:
        require_amount("alpha", 0 if alpha is None else alpha)
    return np.unique([AS_GROWN if alpha is None else float(alpha) for alpha in listed])
