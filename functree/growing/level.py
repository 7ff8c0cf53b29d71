"""One step of growth, from the nodes of a level to those of the next, and the way back up."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import TypeAlias

from attrs import frozen

from functree.data.column import Ints, Mask
from functree.growing.frontier import Decision, Frontier
from functree.growing.problem import Problem
from functree.growing.records import records, runs
from functree.growing.sampling import Sampling
from functree.growing.summaries import as_leaves
from functree.values.algorithm import J48, Algorithm
from functree.values.split import WEKA_TOLERANCE, Split
from functree.values.tree import Leaf, Node, Tree
from functree.workers import Workers

Decide: TypeAlias = Callable[[Frontier, Workers, Ints | None], Decision | None]


@frozen(eq=False)
class Level:
    """Every node as a leaf, and for the nodes at the places `inner` their splits and widths."""

    leaves: Sequence[Leaf[Hashable]] = ()
    inner: Sequence[int] = ()
    splits: Sequence[Split] = ()
    branches: Sequence[int] = ()


@frozen(eq=False)
class Growth:
    """The level just decided, and the frontier below it if it has one."""

    level: Level
    below: Frontier | None
    sampling: Sampling | None = None
    depth: int = 0


def step(problem: Problem, decide: Decide, each: Workers, growth: Growth) -> Growth:
    cases, sampling = growth.below, growth.sampling
    if cases is None:
        return Growth(Level(), None)
    leaves, impure = as_leaves(problem, cases)
    if len(open_ := _splittable(problem.algorithm, cases, impure, growth.depth)):
        drawn = sampling.draw(open_, len(problem.lanes)) if sampling else None
        if decision := decide(cases.only(open_), each, drawn):
            inner, branches = open_.take(decision.nodes), decision.branches
            level = Level(leaves, inner.tolist(), decision.splits, branches)
            sampling = sampling and sampling.below(inner, branches)
            return Growth(level, decision.children, sampling, growth.depth + 1)
    return Growth(Level(leaves), None)


def bottom_up(levels: Sequence[Level]) -> tuple[Tree[Hashable], ...]:
    """The trees that start at the first level."""
    nothing: tuple[Tree[Hashable], ...] = ()
    return reduce(_attach, reversed(levels), nothing)


def _attach(below: tuple[Tree[Hashable], ...], level: Level) -> tuple[Tree[Hashable], ...]:
    """The subtrees that start at this level, given those that start at the next."""
    trees: list[Tree[Hashable]] = list(level.leaves)
    summaries = [trees[place].summary for place in level.inner]
    nodes = records(Node, len(summaries), level.splits, runs(below, level.branches), summaries)
    for place, node in zip(level.inner, nodes, strict=True):
        trees[place] = node
    return tuple(trees)


def _splittable(algorithm: Algorithm, cases: Frontier, impure: Mask, depth: int) -> Ints:
    if depth == algorithm.max_depth or depth + 1 == algorithm.max_leaves:
        impure = impure[:0]
    elif needed := max(algorithm.min_split, 2 * algorithm.min_leaf):
        if isinstance(algorithm, J48):
            needed -= WEKA_TOLERANCE
        elif cases.weight.dtype.kind == "f":
            needed *= 1 - 1e-12  # ten weights of 0.1 make 1
        impure = impure & (cases.weight >= needed)
    return impure.nonzero()[0]
