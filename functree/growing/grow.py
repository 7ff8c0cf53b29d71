"""Growing a tree: iterate a step from the root until no node is open, then assemble."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple, overload

from toolz import iterate, pipe

from functree.data.dataset import Dataset
from functree.growing import best_first, j48
from functree.growing.assembly import assembled, with_levels
from functree.growing.problem import problem_of, root_of
from functree.growing.ranking import Ranked, ranked
from functree.growing.step import Growth, cases_in, first_steps, step
from functree.kernels import growth as kernel
from functree.kernels.fragments import Fragment
from functree.kernels.records import OpenNode, Problem
from functree.kernels.types import Ints
from functree.trees.limits import limited
from functree.values.algorithm import C45, J48, Algorithm, Regression, require_progress
from functree.values.arrays import Arrays
from functree.values.errors import FunctreeWarning
from functree.values.nodes import tree_at
from functree.values.tree import Tree
from functree.workers import Workers

type Progress = Callable[[float], None]

COMPILED = not kernel.__file__.endswith(".py")
_SLOW_UNCOMPILED = 50_000  # cells


@overload
def grow(
    data: Dataset[Hashable], algorithm: Regression, *, progress: Progress | None = None
) -> Tree[float]: ...
@overload
def grow[L](
    data: Dataset[L], algorithm: Algorithm, *, progress: Progress | None = None
) -> Tree[L]: ...
def grow(
    data: Dataset[Hashable], algorithm: Algorithm, *, progress: Progress | None = None
) -> Tree[Hashable]:
    """The tree that the algorithm defines for the data. After one sort, O(cells) per level.

    `progress` is called after each step with the share of the rows that have reached a leaf.
    """
    require_progress(progress)
    seedling = planted(ranked(data, algorithm), algorithm, reuse_orders=True)
    return tree_at(grow_arrays(seedling, progress=progress))


class Seedling(NamedTuple):
    """A tree to be grown, on `times[row]` cases of each row of a table."""

    table: Ranked
    algorithm: Algorithm
    times: Ints | None
    problem: Problem
    root: OpenNode


def planted(
    table: Ranked,
    algorithm: Algorithm,
    times: Ints | None = None,
    *,
    draws: int = 0,
    seed: int = 0,
    reuse_orders: bool = False,
) -> Seedling:
    """With `reuse_orders`, the table's are overwritten, so it serves no other tree."""
    problem = problem_of(table, algorithm, times, draws, seed)
    return Seedling(
        table, algorithm, times, problem, root_of(table, problem, times, reuse_orders=reuse_orders)
    )


def grow_arrays(
    seedling: Seedling, *, threads: bool = True, progress: Progress | None = None
) -> Arrays:
    _warn_if_slow([seedling])
    table, algorithm, _, _, root = seedling
    with Workers(root.size * _effort(table, algorithm) if threads else 0) as workers:
        return _continued(seedling, Growth([root]), workers, progress)


def grow_together(
    seedlings: Sequence[Seedling], *, threads: bool, progress: Progress | None
) -> list[Arrays]:
    """Several trees are taken to be small: one call grows them all, but for any near ties."""
    if len(seedlings) == 1:
        return [grow_arrays(seedlings[0], threads=threads, progress=progress)]
    _warn_if_slow(seedlings)
    begun = first_steps([each.problem for each in seedlings], [each.root for each in seedlings])
    trees = list(map(_continued, seedlings, begun, repeat(Workers(0))))
    if progress:
        progress(1.0)
    return trees


def _continued(
    seedling: Seedling, growth: Growth, workers: Workers, progress: Progress | None = None
) -> Arrays:
    tree: Arrays = pipe(
        growth,
        partial(_steps, seedling, workers),
        partial(_fragments, seedling.root.size, progress),
        partial(_finished, seedling),
    )
    return tree


def _steps(seedling: Seedling, workers: Workers, growth: Growth) -> Iterator[Growth]:
    _, algorithm, _, problem, root = seedling
    leaves = algorithm.max_leaves
    if leaves and not growth.grown and best_first.pays(problem, algorithm, root.size):
        return best_first.steps(problem, workers, leaves, growth)
    steps: Iterator[Growth] = iterate(partial(step, problem, workers), growth)
    return steps


def _finished(seedling: Seedling, fragments: Sequence[Fragment]) -> Arrays:
    table, algorithm, times, problem, _ = seedling
    tree = limited(assembled(table, algorithm, fragments), algorithm)
    if isinstance(algorithm, J48):
        tree = j48.after_growth(tree, table, problem, algorithm, times)
    return with_levels(tree)


def _effort(table: Ranked, algorithm: Algorithm) -> int:
    """For each row: its cells at every level, and its share of the nodes."""
    slow = isinstance(algorithm, C45) or algorithm.criterion in ("absolute_error", "poisson")
    return table.breadth * (24 if slow else 8) + (40 if table.schema.labels else 100)


def _fragments(cases: int, progress: Progress | None, steps: Iterator[Growth]) -> list[Fragment]:
    fragments, done = list[Fragment](), 0.0
    for growth in steps:
        fragments += growth.grown
        if progress and growth.grown:
            progress(done := max(done, 1 - cases_in(growth.open) / cases))
        if not growth.open:
            break
    return fragments


def _warn_if_slow(seedlings: Sequence[Seedling]) -> None:
    """Always from this line, so that Python shows it once."""
    if COMPILED or sum(s.root.size * len(s.table.features) for s in seedlings) <= _SLOW_UNCOMPILED:
        return
    warnings.warn(
        "functree was installed without a C++ compiler, so it is hundreds of times slower; "
        "install one, such as g++ or clang, and then install functree again",
        FunctreeWarning,
        stacklevel=1,
    )
