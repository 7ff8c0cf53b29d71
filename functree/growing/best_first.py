"""Under `max_leaves`, not growing the nodes that best-first growth would never reach.

It reaches a binary tree's nodes in order of the least drop on the path to each. So once enough
splits have a higher such drop than an open node's, that node stays a leaf.
"""

from collections.abc import Iterator
from heapq import nlargest

from functree.growing.problem import as_open_node
from functree.growing.step import Growth, step
from functree.kernels.fragments import Fragment
from functree.kernels.records import OpenNode, Problem
from functree.values.algorithm import J48, Algorithm
from functree.workers import Workers

_CELLS_PER_LEAF = 1 << 12  # with fewer, growing everything is quicker than a call for each node
_ROUNDING = 1e-5  # of the root's impurity, which is well above any node's slack


def pays(problem: Problem, algorithm: Algorithm, cases: int) -> bool:
    binary = algorithm.subsets or not any(feature.categorical for feature in problem.features)
    plain = binary and not algorithm.min_gain and not isinstance(algorithm, J48)
    cells = cases * len(problem.features)
    return plain and 0 < (algorithm.max_leaves or 0) * _CELLS_PER_LEAF < cells


def steps(problem: Problem, workers: Workers, max_leaves: int, growth: Growth) -> Iterator[Growth]:
    """As `iterate(step)` does, a level at a time."""
    yield growth
    growth = step(problem, workers, growth, by_levels=True)
    root, best = Fragment._make(growth.grown[0]), list[float]()
    size = root.weight if problem.target.classes else root.squared_error + root.own_error
    margin = size.item() * _ROUNDING + 1e-280
    while True:
        below = list(map(as_open_node, growth.open))
        best = nlargest(
            max_leaves - 1, best + [n.lineage.least_drop for n in below if n.branch == 0]
        )
        bar = min(best, default=0) - margin if len(best) == max_leaves - 1 else 0
        below = [_closed(n, problem) if n.lineage.least_drop < bar else n for n in below]
        yield (growth := growth._replace(open=below))
        growth = step(problem, workers, growth, by_levels=True)


def _closed(node: OpenNode, problem: Problem) -> OpenNode:
    return node._replace(lineage=node.lineage._replace(depth=problem.parameters.max_depth))
