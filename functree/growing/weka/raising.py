"""Error-based pruning with subtree raising.

A node is judged once its children are settled, and all such nodes are judged together. Each case
waits at the highest settled node above it. A raised subtree is unsettled again from its leaves up.
"""

from collections.abc import Hashable, Iterator
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from functree.data.column import Floats, Ints
from functree.growing.arrays import before, distinct, ranges, tally, totals
from functree.growing.frontier import Frontier
from functree.growing.level import Level, bottom_up
from functree.growing.problem import Problem
from functree.growing.summaries import as_leaves
from functree.growing.weka.branching import branched, children
from functree.growing.weka.tolerance import EPSILON
from functree.values.split import Threshold
from functree.values.tree import Node, Tree

_MARGIN = 0.1  # errors that a simpler tree may add


def estimated_errors(weight: Floats, errors: Floats, confidence: float) -> Floats:
    """The upper confidence limit of the errors among this much weight.

    >>> estimated_errors(np.array([6.0, 16.0]), np.array([0.0, 1.0]), 0.25).round(3).tolist()
    [1.238, 2.476]
    """
    n, z = np.maximum(weight, EPSILON), NormalDist().inv_cdf(1 - confidence)
    e = np.maximum(errors, 1)
    f = np.minimum((e + 0.5) / n, 1)
    limit = (f + z * z / (2 * n) + z * np.sqrt(f * (1 - f) / n + z * z / (4 * n * n))) / (
        1 + z * z / n
    )
    added = np.where(e + 0.5 >= n, np.maximum(n - e, 0), n * limit - e)
    if_none = n * (1 - confidence ** (1 / n))
    added = np.where(errors < 1, if_none + errors * (added - if_none), added)
    return np.where(weight < EPSILON, 0, errors + added)


def pruned(
    problem: Problem, root: Frontier, tree: Tree[Hashable], confidence: float
) -> Tree[Hashable]:
    pruner = _Pruner(problem, tree, confidence)
    pruner.prune(root)
    return bottom_up(list(pruner.levels(root)))[0]


class _Cases(NamedTuple):
    rows: Ints
    weights: Floats
    at: Ints  # the settled node where each case waits
    leaf: Ints

    def take(self, chosen: Ints) -> "_Cases":
        return _Cases._make(part.take(chosen) for part in self)


class _Pruner:
    """A tree's nodes in breadth-first order, pruned in place. Children are `first` onwards."""

    def __init__(self, problem: Problem, tree: Tree[Hashable], confidence: float) -> None:
        self._problem, self._confidence = problem, confidence
        nodes = [tree]
        for top in nodes:
            if isinstance(top, Node):
                nodes += top.children
        self._splits = [top.split if isinstance(top, Node) else None for top in nodes]
        self._width = np.array([len(top.children) if isinstance(top, Node) else 0 for top in nodes])
        self._first = before(self._width) + 1
        self._test = np.arange(len(nodes))  # the node whose test each one now has
        self._parent = np.concatenate([[len(nodes)], self._test.repeat(self._width)])
        self._lane, self._low = self._on_ranks()
        self._waiting = np.zeros(len(nodes) + 1, np.intp)  # unsettled children
        self._estimate = np.zeros(len(nodes))  # of each settled subtree

    def prune(self, root: Frontier) -> None:
        weights = np.ones(len(root.rows)) if root.weights is None else root.weights.astype(float)
        pool = self._descended(_Cases(root.rows, weights, root.node, root.node))
        ready, pool = self._unsettle(np.zeros(1, np.intp), pool), pool._replace(at=pool.leaf)
        while len(ready):
            is_ready = np.zeros(len(self._parent) + 1, bool)
            is_ready[ready] = True
            moving = is_ready.take(self._parent.take(pool.at))
            ready, judged = self._judge(ready, pool.take(moving.nonzero()[0]))
            pool = _joined([pool.take((~moving).nonzero()[0]), *judged])

    def levels(self, cases: Frontier) -> Iterator[Level]:
        """The pruned tree, counted afresh from the cases at its root."""
        nodes = np.zeros(1, np.intp)
        while len(inner := (self._width.take(nodes) > 0).nonzero()[0]):
            nodes = nodes.take(inner)
            test, width = self._test.take(nodes), self._width.take(nodes)
            splits = [split for i in test.tolist() if (split := self._splits[i])]
            yield Level(as_leaves(self._problem, cases)[0], inner.tolist(), splits, width.tolist())
            cases = children(self._problem, cases.only(inner), self._lane[test], self._low[test])
            nodes = self._children(nodes)
        yield Level(as_leaves(self._problem, cases)[0])

    def _judge(self, nodes: Ints, cases: _Cases) -> tuple[Ints, list[_Cases]]:
        """The nodes that are ready next, and where these cases wait now."""
        width, below = self._width.take(nodes), self._children(nodes)
        weight = totals(cases.at, len(self._width), cases.weights).take(below)
        near = weight > (np.maximum.reduceat(weight, before(width)) - EPSILON).repeat(width)
        heaviest = np.maximum.reduceat(below * near, before(width))  # the last on ties
        as_tree = np.add.reduceat(self._estimate.take(below), before(width))

        place = np.zeros(len(self._width), np.intp)
        place[nodes] = np.arange(len(nodes))
        own = place.take(self._parent.take(cases.at))
        start = heaviest.take(own)
        if self._problem.any_missing:  # shares change with the cases, so all go down again
            keys, which = distinct(own * len(self._problem.data) + cases.rows, 1 << 62)
            own, rows = np.divmod(keys, len(self._problem.data))
            cases = _Cases(rows, totals(which, len(keys), cases.weights), own, own)
            start = heaviest.take(own)
        else:
            start = np.where(cases.at == start, cases.leaf, start)
        as_leaf = self._estimates(own, len(nodes), cases)
        sent = self._descended(cases._replace(at=own, leaf=start))
        leaves, which = distinct(sent.leaf, len(self._width))
        owner = np.zeros(len(leaves), np.intp)
        owner[which] = sent.at
        raised = totals(owner, len(nodes), self._estimates(which, len(leaves), sent))

        folds = (as_leaf - as_tree - _MARGIN < EPSILON) & (as_leaf - raised - _MARGIN < EPSILON)
        raises = ~folds & (raised - as_tree - _MARGIN < EPSILON)
        self._width[nodes[folds]] = 0
        self._estimate[nodes] = np.where(folds, as_leaf, as_tree)
        at = nodes.take(own)
        cases = cases._replace(at=at, leaf=np.where(folds.take(own), at, cases.leaf))
        ready = self._settle(nodes[~raises])
        if not raises.any():
            return ready, [cases]
        sent = sent.take(raises.take(sent.at).nonzero()[0])
        again = self._raise(nodes[raises], heaviest[raises], sent)
        staying = cases.take((~raises).take(own).nonzero()[0])
        return np.concatenate([ready, again]), [staying, sent._replace(at=sent.leaf)]

    def _raise(self, nodes: Ints, heaviest: Ints, cases: _Cases) -> Ints:
        for part in self._test, self._first, self._width:
            part[nodes] = part[heaviest]
        self._parent[self._children(nodes)] = nodes.repeat(self._width.take(nodes))
        return self._unsettle(nodes, cases)

    def _unsettle(self, nodes: Ints, cases: _Cases) -> Ints:
        """Start these subtrees again from their leaves. Gives the nodes that are ready."""
        ready = [nodes[:0]]
        while len(nodes := nodes[self._width.take(nodes) > 0]):
            below, starts = self._children(nodes), before(self._width.take(nodes))
            self._estimate[below] = 0
            self._waiting[nodes] = np.add.reduceat(
                self._width.take(below) > 0, starts, dtype=np.intp
            )
            ready.append(nodes[self._waiting.take(nodes) == 0])
            nodes = below
        leaves, which = distinct(cases.leaf, len(self._width))
        self._estimate[leaves] = self._estimates(which, len(leaves), cases)
        return np.concatenate(ready)

    def _settle(self, nodes: Ints) -> Ints:
        parents = self._parent.take(nodes)
        np.subtract.at(self._waiting, parents, 1)
        return np.unique(parents[self._waiting.take(parents) == 0])

    def _descended(self, cases: _Cases) -> _Cases:
        """The cases, or their parts, moved from `leaf` down to a true leaf."""
        landed = []
        while (inner := self._width.take(cases.leaf) > 0).any():
            if not inner.all():
                landed.append(cases.take((~inner).nonzero()[0]))
                cases = cases.take(inner.nonzero()[0])
            nodes, node = distinct(cases.leaf, len(self._width))
            test = self._test.take(nodes)
            source, child, weights = branched(
                self._problem, cases.rows, node, cases.weights, self._lane[test], self._low[test]
            )
            leaf = self._children(nodes).take(child)
            cases = _Cases(
                cases.rows.take(source), np.asarray(weights, float), cases.at.take(source), leaf
            )
        return _joined([*landed, cases])

    def _estimates(self, group: Ints, groups: int, cases: _Cases) -> Floats:
        """The estimated errors of each group of cases, as a leaf."""
        classes = len(self._problem.schema.labels)
        keys = group * classes + self._problem.classes.take(cases.rows)
        cells, counts = tally(keys, groups * classes, cases.weights)
        weight, most = totals(cells // classes, groups, counts), np.zeros(groups)
        np.maximum.at(most, cells // classes, counts)
        return estimated_errors(weight, weight - most, self._confidence)

    def _children(self, nodes: Ints) -> Ints:
        return ranges(self._first.take(nodes), self._width.take(nodes))

    def _on_ranks(self) -> tuple[Ints, Ints]:
        """Each test's lane, and for a threshold the highest rank that passes it."""
        problem = self._problem
        number = {column.name: lane for lane, column in enumerate(problem.lanes)}
        lane = np.array([number[split.feature] if split else -1 for split in self._splits])
        bound = np.array([s.bound if isinstance(s, Threshold) else 0.0 for s in self._splits])
        low = np.zeros(len(lane), np.intp)
        for one in np.unique(lane[(lane >= 0) & (lane < problem.numeric)]).tolist():
            low[lane == one] = problem.by_rank[one].searchsorted(bound[lane == one], "right") - 1
        return lane, low


def _joined(parts: list[_Cases]) -> _Cases:
    return _Cases._make(map(np.concatenate, zip(*parts, strict=True)))
