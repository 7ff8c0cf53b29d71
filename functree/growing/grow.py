"""Growing a tree: iterate a step from the root until no node is open, then assemble."""

import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import repeat
from typing import NamedTuple, TypeAlias, overload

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
from functree.values.summary import L
from functree.values.tree import Tree
from functree.workers import Workers

Progress: TypeAlias = Callable[[float], None]

COMPILED = not kernel.__file__.endswith(".py")
_SLOW_UNCOMPILED = 50_000  # cells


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
    """The tree that the algorithm defines for the data. After one sort, O(cells) per level.

    `progress` is called after each step with the share of the rows that have reached a leaf.
    """
    require_progress(progress)
    plan = plan_of(ranked(data, algorithm), algorithm, last=True)
    return grown([plan], progress=progress)[0].tree()


class Plan(NamedTuple):
    """A tree to be grown, on `times[row]` cases of each row of a table."""

    table: Ranked
    algorithm: Algorithm
    times: Ints | None
    problem: Problem
    root: OpenNode


def plan_of(
    table: Ranked,
    algorithm: Algorithm,
    times: Ints | None = None,
    *,
    draws: int = 0,
    seed: int = 0,
    last: bool = False,
) -> Plan:
    """The `last` tree of a table may use up its orders."""
    problem = problem_of(table, algorithm, times, draws, seed)
    return Plan(table, algorithm, times, problem, root_of(table, problem, times, last=last))


def grown(
    plans: Sequence[Plan], *, threads: bool = True, progress: Progress | None = None
) -> list[Arrays]:
    """Several trees are taken to be small: one call grows them all, but for any near ties."""
    table, algorithm, _, _, root = plans[0]
    if not COMPILED and root.size * len(table.features) * len(plans) > _SLOW_UNCOMPILED:
        _warn_of_speed()
    if len(plans) == 1:
        with Workers(root.size * _effort(table, algorithm) if threads else 0) as workers:
            return [_continued(plans[0], Growth([root]), workers, progress)]
    begun = first_steps([plan.problem for plan in plans], [plan.root for plan in plans])
    trees = list(map(_continued, plans, begun, repeat(Workers(0))))
    if progress:
        progress(1.0)
    return trees


def _continued(
    plan: Plan, growth: Growth, workers: Workers, progress: Progress | None = None
) -> Arrays:
    tree: Arrays = pipe(
        growth,
        partial(_steps, plan, workers),
        partial(_fragments, plan.root.size, progress),
        partial(_finished, plan),
    )
    return tree


def _steps(plan: Plan, workers: Workers, growth: Growth) -> Iterator[Growth]:
    _, algorithm, _, problem, root = plan
    leaves = algorithm.max_leaves
    if leaves and not growth.grown and best_first.pays(problem, algorithm, root.size):
        return best_first.steps(problem, workers, leaves, growth)
    steps: Iterator[Growth] = iterate(partial(step, problem, workers), growth)
    return steps


def _finished(plan: Plan, fragments: Sequence[Fragment]) -> Arrays:
    table, algorithm, times, problem, _ = plan
    tree = limited(assembled(table, algorithm, fragments), algorithm)
    if isinstance(algorithm, J48):
        tree = j48.after_growth(tree, table, problem, algorithm, times)
    return with_levels(tree)


def _effort(table: Ranked, algorithm: Algorithm) -> int:
    """For each row: its cells at every level, and its share of the nodes."""
    slow = isinstance(algorithm, C45) or algorithm.criterion in ("absolute_error", "poisson")
    return len(table.features) * (24 if slow else 8) + (40 if table.schema.labels else 100)


def _fragments(cases: int, progress: Progress | None, steps: Iterator[Growth]) -> list[Fragment]:
    fragments, done = list[Fragment](), 0.0
    for growth in steps:
        fragments += growth.grown
        if progress and growth.grown:
            progress(done := max(done, 1 - cases_in(growth.open) / cases))
        if not growth.open:
            break
    return fragments


def _warn_of_speed() -> None:
    """Always from this line, so that Python shows it once."""
    warnings.warn(
        "functree was installed without a C++ compiler, so it is hundreds of times slower; "
        "install one, such as g++ or clang, and then install functree again",
        FunctreeWarning,
        stacklevel=1,
    )
