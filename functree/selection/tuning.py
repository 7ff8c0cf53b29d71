"""Choosing a tree by cross-validation."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypedDict, Unpack, final, overload
lazy from concurrent.futures import Executor

from attrs import field, frozen

from functree.data.dataset import Dataset
from functree.growing.grow import Progress, grow
from functree.measures.impurity import Loss
from functree.selection.folds import Folds
from functree.selection.heldout import Score
from functree.selection.options import Plan, planned
from functree.selection.preparation import Prepared, prepared
from functree.selection.running import BATCHES, Runner
from functree.selection.scores import Scores
from functree.selection.search import Search, searched
from functree.selection.spans import AS_GROWN
from functree.trees.decide import Costs
from functree.values.algorithm import Algorithm, Regression, require_algorithm
from functree.values.summary import L_co
from functree.values.tree import Tree


@final
@frozen
class Trial:
    """One setting: its tree's size on all rows, and its cross-validated accuracy or R².

    An `alpha` of None stands for the tree as it was grown. `strength` is that of `shrink`, and
    `objective` the figure that the trials were compared by.
    """

    algorithm: Algorithm
    alpha: float | None
    leaves: int
    score: float
    standard_error: float
    strength: float
    objective: float


@final
@frozen
class Tuning(Generic[L_co]):
    """`tree` is `best`, one of the trials in `table`, grown on all rows and pruned on `loss`.

    `best.score` flatters, because it won on the folds that measured it. Report `scores`, where
    each fold is scored at the setting that the other folds choose. `score` names the trials'
    `objective`, and `ignored` the features that were left out as identifiers.
    """

    tree: Tree[L_co] = field(repr=False)
    best: Trial
    scores: Scores[L_co]
    table: tuple[Trial, ...] = field(repr=False)
    loss: Loss
    ignored: tuple[str, ...]
    score: Score


class FitOptions(TypedDict, total=False):
    score: Score | None
    max_leaves: int | None
    strength: float | None
    loss: Loss | None
    ignore_identifiers: bool | None
    folds: Folds
    seed: int
    progress: Progress | None


class TuneOptions(FitOptions, total=False):
    alphas: Iterable[float | None] | None
    one_se: bool
    executor: Executor | None
    batches: int


@overload
def fit(
    data: Dataset[Hashable], algorithm: Regression, **options: Unpack[FitOptions]
) -> Tree[float]: ...
@overload
def fit[L](
    data: Dataset[L],
    algorithm: Algorithm | None = None,
    *,
    costs: Costs[L] = None,
    **options: Unpack[FitOptions],
) -> Tree[L]: ...
def fit[L](
    data: Dataset[L],
    algorithm: Algorithm | None = None,
    *,
    score: Score | None = None,
    costs: Costs[L] = None,
    max_leaves: int | None = None,
    strength: float | None = None,
    loss: Loss | None = None,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Tree[Hashable]:
    """Grow, then prune and shrink as cross-validation advises. `tune` also keeps the scores.

    `algorithm` is `default_algorithm(data)` unless given. The tree is the best by `score` among
    those of the pruning path that have at most `max_leaves`, with labels that mind `costs`.

    >>> from functree import dataset, leaves
    >>> len(leaves(fit(dataset({"x": range(40), "y": ["low"] * 25 + ["high"] * 15}))))
    2
    """
    if algorithm is not None:
        require_algorithm(algorithm)
    runner = Runner(None, BATCHES, progress)
    plan = planned(data, algorithm, None, loss, score, costs, strength, max_leaves)
    return fitted(prepared(data, ignore_identifiers, folds), plan, folds, seed, runner)


def fitted(ready: Prepared, plan: Plan, folds: Folds, seed: int, runner: Runner) -> Tree[Hashable]:
    if folds is None and ready.cases.counts.sum() == 1:
        return grow(ready.data, plan.algorithms[0], progress=runner.progress)
    return searched(ready, plan, folds, seed, runner).tree()


@overload
def tune(
    data: Dataset[Hashable],
    algorithms: Regression | Iterable[Regression],
    **options: Unpack[TuneOptions],
) -> Tuning[float]: ...
@overload
def tune[L](
    data: Dataset[L],
    algorithms: Algorithm | Iterable[Algorithm] | None = None,
    *,
    costs: Costs[L] = None,
    **options: Unpack[TuneOptions],
) -> Tuning[L]: ...
def tune[L](
    data: Dataset[L],
    algorithms: Algorithm | Iterable[Algorithm] | None = None,
    *,
    alphas: Iterable[float | None] | None = None,
    score: Score | None = None,
    costs: Costs[L] = None,
    max_leaves: int | None = None,
    strength: float | None = None,
    loss: Loss | None = None,
    one_se: bool = False,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    executor: Executor | None = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Tuning[Hashable]:
    """Score every algorithm at every α on the same folds, and grow the best on all rows.

    `alphas` defaults to one for each step of the pruning path. Ties go to the fewest leaves.
    With `one_se`, so do all scores within a standard error of the best.
    """
    runner = Runner(executor, batches, progress)
    plan = planned(data, algorithms, alphas, loss, score, costs, strength, max_leaves, one_se)
    ready = prepared(data, ignore_identifiers, folds)
    search = searched(ready, plan, folds, seed, runner)
    best = (table := _trials(search))[search.choice()[0]]
    loss = plan.loss_of(best.algorithm)
    return Tuning(search.tree(), best, search.scores(), table, loss, ready.ignored, plan.objective)


def _trials(search: Search) -> tuple[Trial, ...]:
    usual = search.figures("r2" if search.plan.regression else "accuracy")
    objective, _ = search.figures(search.plan.objective)
    columns = (x.tolist() for x in (search.leaves, *usual, search.strengths, objective))
    return tuple(
        Trial(each.algorithm, None if alpha == AS_GROWN else alpha, *figures)
        for (each, alpha), *figures in zip(search.settings, *columns, strict=True)
    )
