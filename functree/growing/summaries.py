"""Each node of a level as a leaf: its class counts, or its mean and squared error."""

from collections.abc import Hashable
from itertools import repeat
from operator import itemgetter

import numpy as np
from attrs import frozen

from functree.growing.arrays import before, ranges, tally, totals
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem, Weights
from functree.values.column import Floats, Ints, Mask
from functree.values.tree import Leaf, Summary

_WORTH_SHARING = 32  # nodes in a level
_MOST_COPIES = 1 << 24  # up to this weight, a case counts exactly as that many copies would
_COUNT = itemgetter(1)


def as_leaves(problem: Problem, cases: Frontier) -> tuple[list[Leaf[Hashable]], Mask]:
    """The leaves, and which of them are impure."""
    return (_counted if problem.schema.labels else _averaged)(problem, cases)


def _counted(problem: Problem, cases: Frontier) -> tuple[list[Leaf[Hashable]], Mask]:
    schema, labels, nodes = problem.schema, problem.schema.labels, len(cases)
    keys = cases.node * len(labels) + problem.classes.take(cases.rows)
    cells, counts = tally(keys, nodes * len(labels), cases.weights)  # type: ignore[misc]
    node, label = np.divmod(cells, len(labels))
    present, weight = np.bincount(node, minlength=nodes), cases.weight
    impure, alike = present > 1, None
    if nodes > _WORTH_SHARING and counts.dtype.kind == "i":  # equal leaves are one object
        signatures = _signatures(node, label, counts, weight, len(labels))
        _, models, alike = np.unique(signatures, return_index=True, return_inverse=True)
        kept = ranges(before(present).take(models), present := present.take(models))
        label, counts, weight = label.take(kept), counts.take(kept), weight.take(models)
    pairs = tuple(zip(map(labels.__getitem__, label.tolist()), counts.tolist(), strict=True))
    leaves, start = [], 0
    for width, total in zip(present.tolist(), weight.tolist(), strict=True):
        own = pairs[start : (start := start + width)]
        leaves.append(Leaf(Summary(schema, max(own, key=_COUNT)[0] if own else None, total, own)))
    return leaves if alike is None else list(map(leaves.__getitem__, alike.tolist())), impure


def _signatures(node: Ints, label: Ints, counts: Ints, weight: Weights, classes: int) -> Ints:
    """All the counts of a node in one number where they fit, and a number of its own otherwise."""
    bits = 62 // classes
    packed = totals(node, len(weight), counts << bits * label)
    return np.where(weight < 1 << bits, packed, ~np.arange(len(weight)))


@frozen(eq=False)
class Spread:
    """Each case's deviation from its node's mean, in units of 2**exponent that keep it below 2."""

    mean: Floats
    exponent: Ints
    deviation: Floats
    variance: Floats  # in the same units, squared
    impure: Mask


def spread(problem: Problem, cases: Frontier) -> Spread:
    y, node = problem.measurements.take(cases.rows), cases.node
    low, high = np.full(len(cases), np.inf), np.full(len(cases), -np.inf)
    np.minimum.at(low, node, y)
    np.maximum.at(high, node, y)
    middle = np.clip(low / 2 + high / 2, low, high)
    exponent = np.frexp(np.maximum(high - middle, middle - low))[1]
    deviation = np.ldexp(y - middle.take(node), -exponent.take(node))
    shift = _mean(cases, deviation)
    deviation -= shift.take(node)
    mean = np.clip(middle + np.ldexp(shift, exponent), low, high)
    return Spread(mean, exponent, deviation, _mean(cases, deviation * deviation), low < high)


def fixed_point(cases: Frontier, values: Floats) -> tuple[Ints, Floats, Floats]:
    """Weight × value as integers, whose sums are exact and so the same in any order.

    For values within ±4. Also gives what each node's integers sum to if all its values are 1, and
    the part of each value that rounding left out.
    """
    fraction, exponent = np.frexp(cases.weight)
    weights = cases.weights
    if weights is not None and (weights.dtype.kind == "f" or cases.weight.max() > _MOST_COPIES):
        share = np.ldexp(weights, 59 - exponent.take(cases.node))
        moments = np.rint(values * share).astype(np.intp)
        return moments, fraction * 2.0**59, np.zeros(len(values))
    scale = np.ldexp(1.0, 59 - exponent).take(cases.node)
    scaled = values * scale
    rounded = np.rint(scaled)
    moments = rounded.astype(np.intp)
    return moments if weights is None else moments * weights, fraction * 2.0**59, scaled - rounded


def _mean(cases: Frontier, values: Floats) -> Floats:
    moments, one, left_out = fixed_point(cases, values)
    finer = totals(cases.node, len(cases), fixed_point(cases, left_out)[0]) / one * cases.weight
    return (totals(cases.node, len(cases), moments) + finer) / one


def _averaged(problem: Problem, cases: Frontier) -> tuple[list[Leaf[Hashable]], Mask]:
    found = spread(problem, cases)
    with np.errstate(over="ignore"):
        errors = np.ldexp(found.variance * cases.weight, 2 * found.exponent)
    parts = found.mean.tolist(), cases.weight.tolist(), repeat(()), errors.tolist()
    return list(map(Leaf, map(Summary, repeat(problem.schema), *parts))), found.impure
