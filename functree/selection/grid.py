"""Growing as few trees as a grid of algorithms needs: one per fold serves every depth and α."""

import math
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import islice
from threading import Lock
from typing import NamedTuple, cast

import numpy as np
from attrs import evolve, frozen

from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset
from functree.growing.grow import grow_samples
from functree.growing.problem import Problem, prepare
from functree.measures.impurity import Loss
from functree.selection.heldout import HeldOut, held_out
from functree.selection.old_folds import other_rows
from functree.selection.outline import Outline, outlines
from functree.selection.running import Pace, Runner, Work
from functree.selection.scores import Truth, truth_of
from functree.values.algorithm import J48, Algorithm, Regression
from functree.values.tree import Tree


@frozen(eq=False)
class Fold:
    """One algorithm's tree without the fold's `rows`. It saw `share` of the weight."""

    rows: Ints
    share: float
    held: HeldOut
    outline: Outline

    def errors(self, alphas: Floats, truth: Truth[Hashable]) -> Floats:
        return self.held.errors(self.outline, alphas * self.share, truth, self.rows)

    def predictions(self, alpha: float) -> tuple[Floats, int]:
        return self.held.predictions(self.outline, alpha * self.share)


@frozen(eq=False)
class Grown:
    """An algorithm's folds, and its tree on all rows, which is not yet cut to its depth."""

    folds: tuple[Fold, ...]
    tree: Tree[Hashable]
    outline: Outline


class _Job(NamedTuple):
    algorithm: Algorithm
    depths: tuple[int | None, ...]
    held: Ints | None  # None for the tree on all rows


class _Result(NamedTuple):
    outlines: tuple[Outline, ...]
    found: HeldOut | Tree[Hashable]


def grown(
    data: Dataset[Hashable],
    algorithms: Sequence[Algorithm],
    held: Sequence[Ints],
    runner: Runner,
    loss: Loss | None,
    *,
    pruned: bool,
) -> dict[Algorithm, Grown]:
    families: dict[Algorithm, list[Algorithm]] = {}
    for algorithm in algorithms:
        families.setdefault(_at_any_depth(algorithm), []).append(algorithm)
    jobs = [_job(family, rows) for family in families.values() for rows in (None, *held)]
    results = iter(_run(data, jobs, runner, loss, pruned))
    found = {}
    for family in families.values():
        whole, *parts = islice(results, 1 + len(held))
        tree = cast("Tree[Hashable]", whole.found)
        for i, member in enumerate(family):
            found[member] = Grown(_folds(data, held, parts, i), tree, whole.outlines[i])
    return found


def grown_folds(
    data: Dataset[Hashable],
    algorithm: Algorithm,
    held: Sequence[Ints],
    runner: Runner,
    loss: Loss | None,
    *,
    pruned: bool,
) -> tuple[Fold, ...]:
    jobs = [_job([algorithm], rows) for rows in held]
    return _folds(data, held, _run(data, jobs, runner, loss, pruned), 0)


def _job(family: Sequence[Algorithm], held: Ints | None) -> _Job:
    return _Job(max(family, key=_depth), tuple(member.max_depth for member in family), held)


def _run(
    data: Dataset[Hashable], jobs: list[_Job], runner: Runner, loss: Loss | None, pruned: bool
) -> list[_Result]:
    return runner.run(
        partial(_begin, data, loss, pruned), jobs, cells=len(data) * len(data.columns)
    )


def _folds(
    data: Dataset[Hashable], held: Sequence[Ints], results: Sequence[_Result], member: int
) -> tuple[Fold, ...]:
    weights = [float(data.row_weights[rows].sum()) for rows in held]
    shares = [math.fsum([*weights, -weight]) / math.fsum(weights) for weight in weights]
    return tuple(
        Fold(rows, share, cast("HeldOut", result.found), result.outlines[member])
        for rows, share, result in zip(held, shares, results, strict=True)
    )


def _at_any_depth(algorithm: Algorithm) -> Algorithm:
    """Under `max_leaves` or J48's pruning, a shallow tree is not the top of a deeper one."""
    if algorithm.max_leaves or isinstance(algorithm, J48):
        return algorithm
    return evolve(algorithm, max_depth=None)


def _depth(algorithm: Algorithm) -> float:
    return math.inf if algorithm.max_depth is None else algorithm.max_depth


def _begin(data: Dataset[Hashable], loss: Loss | None, pruned: bool) -> Work[_Job, _Result]:
    prepared: dict[type[Algorithm], tuple[Problem, Truth[Hashable]]] = {}
    preparing = Lock()

    def work(job: _Job, pace: Pace) -> _Result:
        with preparing:
            if (kind := type(job.algorithm)) not in prepared:
                prepared[kind] = (
                    prepare(data, kind()),
                    truth_of(data, regression=kind is Regression),
                )
        problem, truth = prepared[kind]
        problem = evolve(problem, algorithm=job.algorithm)
        rows = np.arange(len(data)) if job.held is None else other_rows(job.held, len(data))
        (tree,) = grow_samples(problem, [rows], threads=pace.threads, progress=pace.progress)
        cuts = outlines(tree, job.depths, loss, pruned=pruned)
        return _Result(
            cuts, tree if job.held is None else held_out(tree, data.take(job.held), truth)
        )

    return work
