"""One step of growth: from some open nodes to what was grown of them, and those open below.

Each thread takes some nodes and grows them depth first, for an equal and limited time. So threads
are kept busy, and Ctrl-C is heard between steps. A node that outweighs the rest has its columns
shared among the threads instead.
"""

from collections.abc import Callable, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from functree.growing.problem import as_open_node, open_children
from functree.growing.ties import best_exactly
from functree.kernels.fragments import Fragment
from functree.kernels.growth import grow_nodes, grow_roots, partition_orders, split_node, tests_of
from functree.kernels.records import OpenNode, Problem, Test
from functree.workers import Workers, slices

_LEVELS = 8  # of growth in a step
_LEAST_BUDGET = 1 << 16  # cells searched in one call
_COLUMN_COST = 1 << 10  # and more for each column, which the call must take in
_MOST_BUDGET = 1 << 24  # some tens of milliseconds
_WORTH_SHARING = 1 << 17  # cells in a node whose columns go to different threads
# Kernels give back plain tuples, and a node may have a hundred thousand children.
_size: Callable[[OpenNode], int] = itemgetter(OpenNode._fields.index("size"))


class Growth(NamedTuple):
    """`grown` is what the last step grew, after the `earlier` fragments of the steps before."""

    open: Sequence[OpenNode]
    grown: Sequence[Fragment] = ()
    earlier: int = 0


def step(problem: Problem, workers: Workers, growth: Growth, *, by_levels: bool = False) -> Growth:
    first_job = growth.earlier + len(growth.grown)
    shared, jobs, budget = _plan(problem, workers.threads, growth.open, by_levels)

    def grow(i: int) -> tuple[Fragment, list[OpenNode], list[OpenNode]]:
        return grow_nodes(problem, jobs[i], first_job + i, budget)

    done = workers.map(grow, range(len(jobs)))
    fragments, below = [fragment for fragment, _, _ in done], [nodes for _, nodes, _ in done]
    for node in chain(shared, *(undecided for _, _, undecided in done)):
        fragment, children = _split(
            problem, workers, as_open_node(node), first_job + len(fragments)
        )
        fragments.append(fragment)
        below.append(children)
    return Growth([*nodes for nodes in below], fragments, first_job)


def first_steps(problems: list[Problem], roots: list[OpenNode]) -> list[Growth]:
    """Of several trees, on this thread."""
    done = grow_roots(problems, roots, _in_cases(_MOST_BUDGET, problems[0]))
    return [Growth(below + undecided, [fragment]) for fragment, below, undecided in done]


def cases_in(nodes: Sequence[OpenNode]) -> int:
    return sum(map(_size, nodes))


def _plan(
    problem: Problem, threads: int, nodes: Sequence[OpenNode], by_levels: bool
) -> tuple[list[OpenNode], list[list[OpenNode]], int]:
    """The nodes whose columns are shared, those of each job, and a job's budget of cases."""
    breadth = problem.parameters.breadth
    if threads == 1 and not by_levels:
        return [], [list(nodes)], _in_cases(_MOST_BUDGET, problem)
    waiting, total, shared = sorted(nodes, key=_size), cases_in(nodes), []
    while waiting and breadth >= threads and not problem.parameters.draws:
        largest = _size(waiting[-1])
        if largest * breadth < _WORTH_SHARING or largest * threads <= 1.5 * total:
            break
        shared.append(waiting.pop())
        total -= largest
    if by_levels or not waiting:
        return shared, [[node] for node in reversed(waiting)], 0
    jobs = [waiting[-1 - i :: -threads][::-1] for i in range(min(threads, len(waiting)))]
    least = _LEAST_BUDGET + _COLUMN_COST * len(problem.features)
    busy = _LEVELS * cases_in(jobs[-1]) if len(jobs) == threads else 0
    return shared, jobs, _in_cases(max(busy * breadth, least), problem)


def _in_cases(cells: int, problem: Problem) -> int:
    return min(cells, _MOST_BUDGET) // problem.parameters.breadth


def _split(
    problem: Problem, workers: Workers, node: OpenNode, job: int
) -> tuple[Fragment, list[OpenNode]]:
    """One node, with its columns shared among the threads and any near tie settled exactly."""
    columns, lines = len(problem.features), len(node.sample.orders) // len(node.sample.rows)
    threads = workers.threads if node.size * problem.parameters.breadth >= _WORTH_SHARING else 1

    def search(own: slice) -> list[Test]:
        return tests_of(problem, node, own.start, own.stop, False)

    searches = slices(columns, 1 if problem.parameters.draws else threads)
    tests = [*found for found in workers.map(search, searches)]
    fragment, division = split_node(problem, node, tests, job)
    if not len(fragment[0]):
        fragment, division = split_node(problem, node, [best_exactly(problem, node, tests)], job)

    def partition(own: slice) -> None:
        partition_orders(node, division, own.start, own.stop, np.empty(node.size, np.int32))

    children = open_children(division)
    if children and node.lineage.depth + 1 != problem.parameters.max_depth:
        workers.map(partition, slices(lines, threads))
    return fragment, children
