"""Measuring one way of growing a tree on rows that it has not seen."""

from collections.abc import Hashable
from functools import partial
from typing import Literal, cast
lazy from concurrent.futures import Executor

import numpy as np
from attrs import evolve

from functree.data.dataset import Dataset
from functree.data.task import classes_of
from functree.growing.grow import Progress
from functree.measures.impurity import Loss
from functree.predicting.cells import Query
from functree.predicting.many import predictions
from functree.predicting.routing import landings
from functree.selection.cases import cases_of
from functree.selection.contenders import fold_trees
from functree.selection.dealing import beginnings
from functree.selection.examination import examination
from functree.selection.folds import Fold, Folds, folds_of
from functree.selection.grid import grid_trees
from functree.selection.heldout import Score, of_rows
from functree.selection.holdout import sample
from functree.selection.options import Plan, planned
from functree.selection.preparation import Prepared, prepared
from functree.selection.running import BATCHES, Pace, Runner, Work
from functree.selection.scores import Predictions, Scores, with_probabilities
from functree.selection.search import NoAreaError
from functree.selection.tuning import fitted
from functree.trees.decide import Costs
from functree.trees.shares import Shares, counted_shares
from functree.values.algorithm import Algorithm, require_algorithm
from functree.values.errors import OptionError
from functree.values.flatten import arrays_of


def cross_validate[L](
    data: Dataset[L],
    algorithm: Algorithm | None = None,
    *,
    alpha: float | Literal["fit"] | None = None,
    score: Score | None = None,
    costs: Costs[L] = None,
    max_leaves: int | None = None,
    strength: float | None = None,
    loss: Loss | None = None,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    executor: Executor | None = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Scores[L]:
    """Predict each fold by the others' tree, pruned at `alpha` and shrunk by `strength`, if given.

    With `alpha="fit"`, or with no algorithm, each fold runs the whole of `fit` on its own rows,
    and so it does with `score` or `max_leaves`, which only `fit` has.
    """
    runner, fixed = Runner(executor, batches, progress), alpha not in (None, "fit")
    if algorithm is not None:
        require_algorithm(algorithm)
    elif fixed:
        raise OptionError(f"alpha is {alpha!r}, but no algorithm is given; name one, as in CART()")
    choosing = score is not None or max_leaves is not None
    if fixed and choosing:
        raise OptionError(
            f"alpha is {alpha!r}, which leaves score and max_leaves nothing to choose"
        )
    alphas = None if alpha == "fit" or algorithm is None or choosing else [alpha]
    plan = planned(data, algorithm, alphas, loss, score, costs, strength, max_leaves)
    ready = prepared(data, ignore_identifiers, folds)
    dealt = folds_of(ready.data, ready.cases, folds, seed, regression=plan.regression)
    exam = examination(ready.data, dealt, plan.costs, regression=plan.regression)
    if plan.alphas is None:
        begin = partial(_fitting, ready.data, plan, exam.schema.labels, seed)
        found = runner.run(begin, dealt, cells=0)
    else:
        ((algorithm, trees),) = grid_trees(ready.data, plan.algorithms, dealt, runner).items()
        at, each = plan.alphas.item(), fold_trees(exam, plan, algorithm, trees)
        found = [tree.predictions(at, plan.strengths[0]) for tree in each]
    return cast("Scores[L]", exam.scores(found))


def _fitting(
    data: Dataset[Hashable], plan: Plan, labels: tuple[Hashable, ...], seed: int
) -> Work[Fold, tuple[Predictions[Hashable], int]]:
    place = {label: i for i, label in enumerate(labels)}

    def work(fold: Fold, pace: Pace) -> tuple[Predictions[Hashable], int]:
        training = _divisible(sample(data, fold.times()))
        seen = [place[label] for label in classes_of(training).categories] if labels else []
        costs = tuple(tuple(plan.costs[a][p] for p in seen) for a in seen if plan.costs)
        ready, runner = Prepared(training, cases_of(training), ()), Runner(None, 1, pace.progress)
        own = evolve(plan, costs=costs, rows=training.row_counts.sum())
        try:
            tree = fitted(ready, own, None, seed, runner)
        except NoAreaError:  # these few rows have none to choose by, which the caller cannot help
            tree = fitted(ready, evolve(own, score=None), None, seed, runner)
        arrays, query = arrays_of(tree), Query(tree.schema, data.take(fold.rows))
        given, leaves = predictions(tree, query).tolist(), int(arrays.is_leaf.sum())
        predicted = np.array([place[label] for label in given] if labels else given)
        exam = examination(data, (fold,), (), regression=plan.regression)
        rows = Predictions(labels, exam.actual[fold.rows], predicted, exam.weights[0])
        if not labels:
            return rows, leaves
        counted = counted_shares(arrays).own
        # The fold may have lacked some classes, so its own are renumbered among them all.
        counted = counted._replace(keys=np.array(seen, np.int32)[counted.keys])
        blocks = Shares(arrays, counted, len(labels), tree.schema.strength).blocks(query.size)
        given = of_rows(landings(arrays, query), blocks)
        return with_probabilities(rows, given, np.arange(query.size)), leaves

    return work


def _divisible[L](data: Dataset[L]) -> Dataset[L]:
    """A fold may be left with one period or one group, and then its own folds cannot heed them."""
    if data.time is not None and len(np.unique(beginnings(data, data.time.values))) == 1:
        data = evolve(data, time=None)
    if data.groups is not None and len(data.groups.categories) == 1:
        data = evolve(data, groups=None)
    return data
