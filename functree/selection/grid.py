"""Growing as few trees as a grid of algorithms needs: one per fold serves every depth and α."""

import math
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import product
from threading import Lock

from attrs import evolve

from functree.data.dataset import Dataset
from functree.growing.grow import grow_arrays, planted
from functree.growing.ranking import Ranked, ranked
from functree.selection.folds import Fold
from functree.selection.guard import guarded
from functree.selection.running import Pace, Runner, Work
from functree.values.algorithm import J48, Algorithm
from functree.values.arrays import Arrays

_Job = tuple[Algorithm, Fold | None]

_WORTH_SAVING = 1 << 26  # bytes


def grid_trees(
    data: Dataset[Hashable],
    algorithms: Sequence[Algorithm],
    folds: Sequence[Fold | None],
    runner: Runner,
) -> dict[Algorithm, list[Arrays]]:
    """Each algorithm's tree for each fold, or for all rows, not yet cut to its `max_depth`."""
    deepest = {_at_any_depth(each): each for each in sorted(algorithms, key=_depth)}
    jobs = list(product([guarded(each, data) for each in deepest.values()], folds[::-1]))
    trees = iter(runner.run(partial(_begin, data), jobs, cells=len(data) * len(data.columns)))
    found = {family: [next(trees) for _ in folds][::-1] for family in deepest}
    return {each: found[_at_any_depth(each)] for each in algorithms}


def _at_any_depth(algorithm: Algorithm) -> Algorithm:
    """Under `max_leaves` or J48's pruning, a shallow tree is not the top of a deeper one."""
    if algorithm.max_leaves or isinstance(algorithm, J48):
        return algorithm
    return evolve(algorithm, max_depth=None)


def _depth(algorithm: Algorithm) -> float:
    return math.inf if algorithm.max_depth is None else algorithm.max_depth


def _begin(data: Dataset[Hashable]) -> Work[_Job, Arrays]:
    tables: dict[type[Algorithm], Ranked] = {}
    ranking = Lock()

    def work(job: _Job, pace: Pace) -> Arrays:
        algorithm, fold = job
        with ranking:
            if (kind := type(algorithm)) not in tables:
                tables[kind] = ranked(data, algorithm)
        # Working alone, the tree on all rows comes last, and saves a copy by using up the table.
        last = pace.threads and fold is None and tables[kind].orders.nbytes > _WORTH_SAVING
        table, times = tables.pop(kind) if last else tables[kind], fold.times() if fold else None
        seedling = planted(table, algorithm, times, reuse_orders=last)
        return grow_arrays(seedling, threads=pace.threads, progress=pace.progress)

    return work
