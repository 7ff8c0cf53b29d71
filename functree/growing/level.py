"""One step of growth: from the nodes of a level to their tests and the next level's nodes."""

from collections.abc import Hashable, Sequence

from attrs import frozen

from functree.growing.frontier import Frontier
from functree.growing.lanes import Sampling
from functree.growing.partition import named, partition
from functree.growing.problem import Problem
from functree.growing.search import chosen_tests
from functree.growing.summaries import as_leaves
from functree.growing.workers import Workers
from functree.values.algorithm import Algorithm
from functree.values.column import Ints, Mask
from functree.values.split import Split
from functree.values.tree import Leaf, Node, Tree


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
    depth: int = 0


def step(problem: Problem, each: Workers, sampling: Sampling | None, growth: Growth) -> Growth:
    if (cases := growth.below) is None:
        return Growth(Level(), None)
    leaves, impure = as_leaves(problem, cases)
    if len(open_ := _splittable(problem.algorithm, cases, impure, growth.depth)):
        cases = cases.only(open_)
        drawn = sampling and sampling.draw(len(problem.lanes), len(cases), growth.depth)
        if len((tests := chosen_tests(problem, cases, each, drawn)).node):
            divided = partition(problem, cases.only(tests.node), tests)
            inner, splits = open_.take(tests.node).tolist(), named(problem, tests, divided)
            level = Level(leaves, inner, splits, divided.branches.tolist())
            return Growth(level, divided.children, growth.depth + 1)
    return Growth(Level(leaves), None)


def attach(below: Sequence[Tree[Hashable]], level: Level) -> tuple[Tree[Hashable], ...]:
    """The subtrees that start at this level, given those that start at the next."""
    trees: list[Tree[Hashable]] = list(level.leaves)
    below, start = tuple(below), 0
    for place, split, count in zip(level.inner, level.splits, level.branches, strict=True):
        trees[place] = Node(split, below[start : (start := start + count)], trees[place].summary)
    return tuple(trees)


def _splittable(algorithm: Algorithm, cases: Frontier, impure: Mask, depth: int) -> Ints:
    if depth == algorithm.max_depth or depth + 1 == algorithm.max_leaves:
        impure = impure[:0]
    elif needed := max(algorithm.min_split, 2 * algorithm.min_leaf):
        rounding = 1 - 1e-12 if cases.weight.dtype.kind == "f" else 1
        impure = impure & (cases.weight >= needed * rounding)
    return impure.nonzero()[0]
