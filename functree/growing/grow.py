"""Growing a tree: unfold it a level at a time from the top, then fold it from the bottom."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import takewhile
from typing import TypeAlias, overload

import numpy as np
from attrs import evolve
from toolz import drop, iterate, pipe

from functree.data.column import Ints
from functree.data.dataset import Dataset
from functree.growing.frontier import Frontier, roots
from functree.growing.level import Growth, Level, bottom_up, step
from functree.growing.problem import Problem, prepare
from functree.growing.sampling import Sampling
from functree.growing.search import decide
from functree.growing.weka.deciding import Weka
from functree.growing.weka.finishing import collapsed, labelled
from functree.growing.weka.raising import pruned
from functree.trees.limits import best_first, with_min_gain
from functree.values.algorithm import J48, Algorithm, Regression, require_progress
from functree.values.summary import L
from functree.values.tree import Tree
from functree.workers import workers

Progress: TypeAlias = Callable[[float], None]


@overload
def grow(
    data: Dataset[Hashable], algorithm: Regression, *, progress: Progress | None = None
) -> Tree[float]: ...
@overload
def grow(
    data: Dataset[L], algorithm: Algorithm, *, progress: Progress | None = None
) -> Tree[L]: ...
def grow(
    data: Dataset[Hashable], algorithm: Algorithm, *, progress: Progress | None = None
) -> Tree[Hashable]:
    """The tree that the algorithm defines for the data. O(cells × log rows) per level.

    `progress` is called after each level with the share of the rows that have reached a leaf.
    """
    require_progress(progress)
    return grow_samples(prepare(data, algorithm), [np.arange(len(data))], progress=progress)[0]


def grow_samples(
    problem: Problem,
    samples: Sequence[Ints],
    *,
    sampling: Sampling | None = None,
    threads: bool = True,
    progress: Progress | None = None,
) -> tuple[Tree[Hashable], ...]:
    """A tree for each ascending sample of a prepared dataset's rows. `J48` takes one at a time."""
    if not problem.tied and any((rows[1:] == rows[:-1]).any() for rows in samples):
        problem = evolve(problem, tied=True)
    cases = roots(samples, problem.weights)
    is_j48 = isinstance(problem.algorithm, J48)
    decider = Weka(problem, *samples).decide if is_j48 else partial(decide, problem)
    with workers(len(cases.rows) * len(problem.lanes), threads=threads) as each:
        return pipe(
            Growth(Level(), cases, sampling),
            partial(iterate, partial(step, problem, decider, each)),
            partial(_levels, len(cases.rows), progress),
            bottom_up,
            lambda trees: tuple(_finished(problem, cases, tree) for tree in trees),
        )


def _levels(rows: int, progress: Progress | None, steps: Iterator[Growth]) -> list[Level]:
    levels, done = [], 0.0
    for growth in takewhile(lambda growth: growth.level.leaves, drop(1, steps)):
        levels.append(growth.level)
        if progress:
            progress(done := max(done, 1 - len(growth.below.rows) / rows) if growth.below else 1.0)
    return levels


def _finished(problem: Problem, cases: Frontier, tree: Tree[Hashable]) -> Tree[Hashable]:
    algorithm = problem.algorithm
    if algorithm.min_gain:
        tree = with_min_gain(tree, algorithm.min_gain, algorithm.criterion)
    if algorithm.max_leaves:
        tree = best_first(tree, algorithm.max_leaves, algorithm.criterion)
    if not isinstance(algorithm, J48):
        return tree
    tree = collapsed(tree)
    return labelled(
        pruned(problem, cases, tree, algorithm.confidence) if algorithm.pruned else tree
    )
