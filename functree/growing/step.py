"""One step of growth: from some open nodes to what was grown of them, and those open below.

A large node is split once, so Ctrl-C is heard between levels and threads get even shares. A small
one is grown to the end in one call, while its cases are in the processor's cache.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypeAlias

import numpy as np

from functree.growing.ties import best_exactly
from functree.kernels.fragments import Fragment
from functree.kernels.growth import grow_nodes, partition_keys, split_node, tests_of
from functree.kernels.records import Open, Problem, Test
from functree.workers import Workers

_BUDGET = 1 << 24  # cells searched in one call, some tens of milliseconds
_SMALL = 1 << 16  # cells: a node with no more is never worth sharing out
_WORTH_SHARING = 1 << 18  # cells in a node whose columns go to different threads
# Kernels give back plain tuples, and a node may have a hundred thousand children.
_size: Callable[[Open], int] = itemgetter(Open._fields.index("size"))

_Job: TypeAlias = tuple[list[Open], int]  # nodes, and a budget in cases


class Growth(NamedTuple):
    """`grown` is what the last step grew, after the `earlier` fragments of the steps before."""

    open: Sequence[Open]
    grown: Sequence[Fragment] = ()
    earlier: int = 0


def step(problem: Problem, workers: Workers, growth: Growth, *, by_levels: bool = False) -> Growth:
    name = growth.earlier + len(growth.grown)
    shared, jobs = _plan(problem, workers.threads, growth.open, by_levels)

    def grow(i: int) -> tuple[Fragment, list[Open], list[Open]]:
        nodes, budget = jobs[i]
        return grow_nodes(problem, nodes, name + i, budget)

    done = workers.map(grow, range(len(jobs)))
    fragments, below = [fragment for fragment, _, _ in done], [nodes for _, nodes, _ in done]
    for node in chain(shared, *(undecided for _, _, undecided in done)):
        fragment, children = _split(problem, workers, Open._make(node), name + len(fragments))
        fragments.append(fragment)
        below.append(children)
    return Growth(list(chain.from_iterable(below)), fragments, name)


def cases_in(nodes: Sequence[Open]) -> int:
    return sum(map(_size, nodes))


def _plan(
    problem: Problem, threads: int, nodes: Sequence[Open], by_levels: bool
) -> tuple[list[Open], list[_Job]]:
    """The nodes whose columns the threads share, and the jobs that they take one each."""
    columns = max(len(problem.features), 1)
    budget = _BUDGET // columns
    if threads == 1 and not by_levels:
        return [], [(list(nodes), budget)]
    waiting, total = sorted(nodes, key=_size), cases_in(nodes)
    rows = len(problem.target.label) + len(problem.target.value)
    small, shared = max(rows // (8 * threads), _SMALL // columns), []
    while waiting and columns >= threads and not problem.parameters.draws:
        largest = _size(waiting[-1])
        if largest * columns < _WORTH_SHARING or largest * threads <= 1.3 * total:
            break
        shared.append(waiting.pop())
        total -= largest
    return shared, list(_jobs(waiting[::-1], 0 if by_levels else small, budget))


def _jobs(largest_first: Sequence[Open], small: int, budget: int) -> Iterator[_Job]:
    batch, cases = list[Open](), 0
    for node in largest_first:
        if (size := _size(node)) > small:
            yield [node], 0
            continue
        if cases + size > small:
            yield batch, budget
            batch, cases = [], 0
        batch.append(node)
        cases += size
    if batch:
        yield batch, budget


def _split(
    problem: Problem, workers: Workers, node: Open, name: int
) -> tuple[Fragment, list[Open]]:
    """One node, with its columns shared among the threads and any near tie settled exactly."""
    columns, lines = len(problem.features), len(node.sample[2]) // len(node.sample[0])
    threads = workers.threads if node.size * columns >= _WORTH_SHARING else 1

    def search(share: range) -> list[Test]:
        return tests_of(problem, node, share.start, share.stop, False)

    searches = _shares(columns, 1 if problem.parameters.draws else threads)
    tests = list(chain.from_iterable(workers.map(search, searches)))
    fragment, division = split_node(problem, node, tests, name)
    if not len(fragment[0]):
        fragment, division = split_node(problem, node, [best_exactly(problem, node, tests)], name)

    def partition(share: range) -> None:
        partition_keys(node, division, share.start, share.stop, np.empty(node.size, np.int64))

    if (children := division[0]) and node.depth + 1 != problem.parameters.max_depth:
        workers.map(partition, _shares(lines, threads))
    return fragment, children


def _shares(count: int, threads: int) -> list[range]:
    return [range(count * i // threads, count * (i + 1) // threads) for i in range(threads)]
