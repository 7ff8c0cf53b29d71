"""Each node of a level as a leaf: its class counts, or its mean and squared error."""

from collections.abc import Hashable, Iterable
from itertools import repeat
from operator import itemgetter

import numpy as np

from functree.data.column import Ints, Mask
from functree.growing.arrays import before, ranges, tally, totals
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem, Weights
from functree.growing.records import runs
from functree.growing.spread import Spread
from functree.values.summary import Summary
from functree.values.tree import Leaf

_WORTH_SHARING = 64  # nodes in a level
_COUNT = itemgetter(1)


def as_leaves(problem: Problem, cases: Frontier) -> tuple[list[Leaf[Hashable]], Mask]:
    """The leaves, and which of them are impure."""
    return (_counted if problem.schema.labels else _averaged)(problem, cases)


def _counted(problem: Problem, cases: Frontier) -> tuple[list[Leaf[Hashable]], Mask]:
    labels, nodes = problem.schema.labels, len(cases.size)
    keys = cases.node * len(labels)
    keys += problem.classes.take(cases.rows)
    cells, counts = tally(keys, nodes * len(labels), cases.weights)
    node, label = np.divmod(cells, len(labels))
    present, weight = np.bincount(node, minlength=nodes), cases.weight
    impure, alike = present > 1, None
    if nodes > _WORTH_SHARING and counts.dtype.kind == "i":  # equal leaves are one object
        signatures = _signatures(node, label, counts, weight, len(labels))
        _, models, alike = np.unique(signatures, return_index=True, return_inverse=True)
        kept = ranges(before(present).take(models), present := present.take(models))
        label, counts, weight = label.take(kept), counts.take(kept), weight.take(models)
    pairs = tuple(zip(map(labels.__getitem__, label.tolist()), counts.tolist(), strict=True))
    own = list(runs(pairs, present.tolist()))
    votes = [max(counts, key=_COUNT)[0] if counts else None for counts in own]
    leaves = _leaves(problem, votes, weight, own, repeat(0.0))
    return leaves if alike is None else list(map(leaves.__getitem__, alike.tolist())), impure


def _signatures(node: Ints, label: Ints, counts: Weights, weight: Weights, classes: int) -> Ints:
    """All the counts of a node in one number where they fit, and a number of its own otherwise."""
    bits = 62 // classes
    packed = totals(node, len(weight), counts.astype(np.intp, copy=False) << bits * label)
    return np.where(weight < 1 << bits, packed, ~np.arange(len(weight)))


def _averaged(problem: Problem, cases: Frontier) -> tuple[list[Leaf[Hashable]], Mask]:
    spread = Spread(problem, cases)
    errors = spread.squared_error.tolist()
    return _leaves(problem, spread.mean.tolist(), cases.weight, repeat(()), errors), spread.impure


def _leaves(
    problem: Problem,
    labels: Iterable[Hashable],
    weight: Weights,
    counts: Iterable[tuple[tuple[Hashable, float], ...]],
    errors: Iterable[float],
) -> list[Leaf[Hashable]]:
    weights = weight.tolist()
    return list(map(Leaf, map(Summary, repeat(problem.schema), labels, weights, counts, errors)))
