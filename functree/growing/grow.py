"""Growing a tree: unfold it a level at a time from the top, then fold the levels from the bottom."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial, reduce
from itertools import takewhile
from typing import TypeAlias, cast

import numpy as np
from attrs import evolve
from toolz import drop, first, iterate, pipe

from functree.growing.frontier import root
from functree.growing.lanes import Sampling
from functree.growing.level import Growth, Level, attach, step
from functree.growing.problem import Problem, prepare
from functree.growing.workers import workers
from functree.pruning.limits import best_first, with_min_gain
from functree.values.algorithm import Algorithm
from functree.values.column import Ints
from functree.values.dataset import Dataset
from functree.values.tree import L, Tree

Progress: TypeAlias = Callable[[float], None]


def grow(data: Dataset[L], algorithm: Algorithm, *, progress: Progress | None = None) -> Tree[L]:
    """The tree that the algorithm defines for the data. O(cells × log rows) per level.

    `progress` is called after each level with the share of the rows that have reached a leaf.
    """
    return cast("Tree[L]", grow_rows(prepare(data, algorithm), None, progress=progress))


def grow_rows(
    problem: Problem,
    rows: Ints | None,
    *,
    sampling: Sampling | None = None,
    threads: bool = True,
    progress: Progress | None = None,
) -> Tree[Hashable]:
    """The tree for some rows of a prepared dataset, in ascending order, or for all of them."""
    if rows is None:
        rows = np.arange(len(problem.data))
    elif not problem.tied and (rows[1:] == rows[:-1]).any():
        problem = evolve(problem, tied=True)
    with workers(len(rows) * len(problem.lanes), threads=threads) as each:
        return pipe(
            Growth(Level(), below=root(rows, problem.weights)),
            partial(iterate, partial(step, problem, each, sampling)),
            partial(_levels, len(rows), progress),
            _bottom_up,
            partial(_limited, problem.algorithm),
        )


def _levels(rows: int, progress: Progress | None, steps: Iterator[Growth]) -> list[Level]:
    levels = []
    for growth in takewhile(lambda growth: growth.level.leaves, drop(1, steps)):
        levels.append(growth.level)
        if progress:
            progress(max(0, 1 - len(growth.below.rows) / rows) if growth.below else 1.0)
    return levels


def _bottom_up(levels: list[Level]) -> Tree[Hashable]:
    return first(reduce(attach, reversed(levels), ()))


def _limited(algorithm: Algorithm, tree: Tree[Hashable]) -> Tree[Hashable]:
    if algorithm.min_gain:
        tree = with_min_gain(tree, algorithm.min_gain, algorithm.criterion)
    if algorithm.max_leaves:
        tree = best_first(tree, algorithm.max_leaves, algorithm.criterion)
    return tree
