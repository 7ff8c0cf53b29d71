"""The search for the best way to divide a column's categories in two.

With two classes, or in regression, the best subset is a prefix of the categories in order of class
share or mean. That fails with more classes or under `min_leaf`, so up to MOST_ENUMERATED
categories every subset is tried. Past that, the prefixes in order of the share of each of the
node's ORDERINGS heaviest classes stand in.
"""

from collections.abc import Iterator

import numpy as np

from functree.data.column import Floats, Ints
from functree.growing.arrays import before, ranges, totals
from functree.growing.categories import Table, counted
from functree.growing.criteria import Criterion, Items
from functree.growing.criteria.classes import OfClasses
from functree.growing.frontier import Frontier
from functree.growing.lanes import Block
from functree.growing.scan import Scanner
from functree.growing.tests import EVERY_MEMBER, Tests, joined
from functree.growing.thresholds import near_best
from functree.workers import BLOCK

MOST_ENUMERATED = 12
ORDERINGS = 4
_QUICKER_ENUMERATED = 6  # up to here, trying every subset is also the fastest way


def subsets(criterion: Criterion, cases: Frontier, block: Block) -> Tests:
    """The subsets that may be best for each column in each node."""
    table = counted(criterion, cases, block)
    width = table.width
    node = np.tile(np.arange(len(cases)), len(width) // len(cases))
    many = _with_many_classes(criterion)
    present = many.classes_present.take(node) if many else np.full(len(node), 2)
    needs_all = present > 2
    if criterion.least is not None:
        lightest = np.minimum.reduceat(table.value_mass, table.pair_ends + 1 - width)
        needs_all |= lightest < criterion.least.take(node)
    enumerated = width <= np.where(needs_all, MOST_ENUMERATED, _QUICKER_ENUMERATED)
    batches = [
        _enumerated(criterion, table, pairs, node.take(pairs))
        for pairs in _alike((enumerated & (width > 1)).nonzero()[0], width, present)
    ]
    found = [joined(batches)._replace(members=table.code)]
    for ordering in range(ORDERINGS):
        ordered = ~enumerated & (present > max(2, ordering) if ordering else True)
        if len(pairs := ordered.nonzero()[0]):
            found.append(_prefixes(criterion, table, pairs, node.take(pairs), ordering))
    tests = joined(found)
    return tests._replace(lane=block.lane(tests.lane // len(cases), tests.node))


def _with_many_classes(criterion: Criterion) -> OfClasses | None:
    return criterion if isinstance(criterion, OfClasses) and criterion.classes > 2 else None


def _alike(pairs: Ints, width: Ints, present: Ints) -> Iterator[Ints]:
    """Batches of pairs of one width and about as many classes, each of a bounded size."""
    kind = (width.take(pairs) << 4 | np.minimum(np.frexp(present.take(pairs) - 1)[1], 15)).astype(
        np.uint8
    )
    for shared in np.bincount(kind).nonzero()[0].tolist():
        batch = pairs.take((kind == shared).nonzero()[0])
        step = max(1, 2 * BLOCK >> (shared >> 4) - 1 + (shared & 15))
        yield from (batch[start : start + step] for start in range(0, len(batch), step))


def _contents(table: Table, pairs: Ints) -> tuple[Ints, Ints, Ints]:
    """The values of these pairs, their cells, and which of those values each cell is in."""
    width = table.width.take(pairs)
    values = ranges(table.pair_ends.take(pairs) + 1 - width, width)
    count = table.value_size.take(values)
    cells = ranges(table.value_ends.take(values) + 1 - count, count)
    return values, cells, np.arange(len(values)).repeat(count)


def _enumerated(criterion: Criterion, table: Table, pairs: Ints, node: Ints) -> Tests:
    width = int(table.width[pairs[0]])
    values, cells, value = _contents(table, pairs)
    mass, outcome = table.mass.take(cells), table.outcome.take(cells)
    if criterion.problem.schema.labels:
        if many := _with_many_classes(criterion):
            outcome = many.class_places(node.take(value // width), outcome)
        dense = np.zeros((outcome.max() + 1) * len(values), np.intp)
        dense[outcome * len(values) + value] = mass
    else:
        dense = np.stack([mass, outcome])
    parts = np.ascontiguousarray(dense.reshape(-1, len(pairs), width).transpose(0, 2, 1))

    # Subset i holds the values whose bit is set in i. The last value stays on the other side.
    sums = np.zeros((len(parts), 1 << width - 1, len(pairs)), np.intp)
    for bit in range(width - 1):
        np.add(sums[:, : 1 << bit], parts[:, bit, None], out=sums[:, 1 << bit : 2 << bit])
    whole = sums[:, -1:] + parts[:, -1:]
    scores, left, right = criterion.two_way(sums[:, 1:], whole - sums[:, 1:], node)
    if criterion.least is not None:
        scores = scores * (np.minimum(left, right) >= criterion.least.take(node))
    slack = criterion.slack.take(node)
    near = (scores >= np.maximum(scores.max(axis=0) - slack, slack)).ravel().nonzero()[0]
    subset, which = near // len(pairs), near % len(pairs)
    low = values.take(which * width)
    pair = pairs.take(which)
    return Tests(node.take(which), pair, scores.take(near), low, low, low + width, ~(subset + 1))


def _prefixes(criterion: Criterion, table: Table, pairs: Ints, node: Ints, ordering: int) -> Tests:
    values, cells, value = _contents(table, pairs)
    width, mass, outcome = (
        table.width.take(pairs),
        table.mass.take(cells),
        table.outcome.take(cells),
    )
    pair = np.arange(len(pairs)).repeat(width)
    segment = pair.take(value)
    amount = outcome
    if criterion.problem.schema.labels:
        many = _with_many_classes(criterion)
        chosen = many.heavy_class(ordering).take(node).take(segment) if many else 0
        amount = mass * (outcome == chosen)
    share = totals(value, len(values), amount) / table.value_mass.take(values)
    order = _in_order(pair, share)
    place = np.empty(len(order), np.intp)
    place[order] = np.arange(len(order)) - before(width).repeat(width)

    items = Items(segment, np.bincount(segment), mass, outcome, node)
    scanner = Scanner(criterion, items, bits := int(width.max()).bit_length())
    cuts = scanner.cuts(place.take(value)[None])
    at, _, which = near_best(cuts.scores, scanner, criterion.slack.take(node))
    low = before(width).take(which)
    high = low + (cuts.ranks.take(at) & (1 << bits) - 1) + 1
    members = table.code.take(values.take(order))
    every = np.full(len(at), EVERY_MEMBER)
    score = cuts.scores.take(at)
    return Tests(node.take(which), pairs.take(which), score, low, low, high, every, members)


def _in_order(pair: Ints, share: Floats) -> Ints:
    """By pair, then by share, then as they came."""
    shares, rank = np.unique(share, return_inverse=True)
    return (pair * len(shares) + rank).argsort(kind="stable")
