"""Each column's candidate test in each node, with C4.5's gain and split information."""

from functools import partial
from operator import call

import numpy as np
from attrs import frozen

from functree.data.column import Codes, Floats, Ints, Mask
from functree.growing.arrays import distinct, run_totals, tally, totals
from functree.growing.categories import counted
from functree.growing.criteria import Entropy, Items
from functree.growing.frontier import Frontier
from functree.growing.lanes import Block, blocks_of
from functree.growing.problem import Problem, Weights
from functree.growing.scan import Scanner
from functree.growing.weka.tolerance import EPSILON, scanned_runs
from functree.workers import Workers

_GAP = 1e-5  # neighbours closer than this are one value
_MOST_REQUIRED = 25  # caps the weight that a side of a threshold needs


class WekaEntropy(Entropy):
    """Weights below the tolerance count as nothing, so all nodes share one unit of mass."""

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        super().__init__(problem, cases)
        self.least = None
        self.per_weight = float(np.max(self.unit))
        self.per_bit = 1 / float(np.max(self.worth))

    def _exponents(self, weight: Weights) -> Ints:
        return np.full(len(weight), np.frexp(weight.max())[1])

    def terms(self, counts: Ints) -> Ints:
        if not self.scaled:
            return super().terms(counts)
        x = counts / self.per_weight
        return np.asarray(counts * np.log2(np.maximum(x, EPSILON)) * (x >= EPSILON), np.intp)


@frozen(eq=False)
class Offers:
    """One row per node and one column per lane. A threshold lies between the ranks low and high."""

    admissible: Mask
    gain: Floats
    information: Floats
    low: Ints
    high: Ints

    @property
    def ratio(self) -> Floats:
        informative = self.information > 0
        return self.gain * informative / np.where(informative, self.information, 1)


def offers(criterion: WekaEntropy, cases: Frontier, each: Workers) -> Offers:
    problem = criterion.problem
    shape = len(cases), len(problem.lanes)
    found = Offers(np.zeros(shape, bool), *np.zeros((2, *shape)), *np.zeros((2, *shape), np.intp))
    searches = [
        partial(_incomplete, criterion, cases, lane, found)
        for lane in range(problem.complete, problem.numeric)
    ] + [
        partial(_nominal, criterion, cases, block, found)
        for block in blocks_of(problem.numeric, len(problem.lanes), cases, None)
    ]
    if problem.complete:
        scanner = Scanner(criterion, criterion.cases, problem.missing.bit_length())
        searches += [
            partial(_complete, criterion, scanner, cases, block, found)
            for block in blocks_of(0, problem.complete, cases, None)
        ]
    each(call, searches)  # each fills columns of its own
    return found


def _complete(
    criterion: WekaEntropy, scanner: Scanner, cases: Frontier, block: Block, found: Offers
) -> None:
    _numeric(criterion, scanner, block.ranks(criterion.problem, cases), block.span.start, found)


def _incomplete(criterion: WekaEntropy, cases: Frontier, lane: int, found: Offers) -> None:
    problem, every = criterion.problem, criterion.cases
    ranks = problem.ranks[lane].take(cases.rows)
    if len(known := (ranks != problem.missing).nonzero()[0]):
        node, segment = distinct(cases.node.take(known), len(cases))
        mass = None if every.mass is None else every.mass.take(known)
        items = Items(segment, np.bincount(segment), mass, every.outcome.take(known), node)
        scanner = Scanner(criterion, items, problem.missing.bit_length())
        _numeric(criterion, scanner, ranks.take(known)[None], lane, found)


def _numeric(
    criterion: WekaEntropy, scanner: Scanner, ranks: Codes, first_lane: int, found: Offers
) -> None:
    problem, items, unit = criterion.problem, scanner.items, criterion.per_weight
    node = np.arange(len(items.size)) if items.node is None else items.node
    weight, known, least = (
        criterion.weight.take(node),
        items.total / unit,
        problem.algorithm.min_leaf,
    )
    required = 0.1 * known / len(problem.schema.labels)
    capped = np.where(required - _MOST_REQUIRED > EPSILON, _MOST_REQUIRED, required)
    required = np.where(required - least < EPSILON, least, capped)
    required[2 * required - items.size > EPSILON] = np.inf

    cuts = scanner.cuts(ranks, tied=False)
    ranks = (cuts.ranks & problem.missing).astype(np.intp)
    values = np.empty(ranks.shape)
    for lane, (line, own) in enumerate(zip(values, ranks, strict=True), first_lane):
        problem.by_rank[lane].take(own, out=line, mode="clip")
    valid = cuts.scores > 0
    valid[:, :-1] &= values[:, :-1] + _GAP < values[:, 1:]
    valid &= np.minimum(cuts.left, cuts.right) > ((required - EPSILON) * unit).repeat(items.size)
    gains = np.subtract(cuts.scores, criterion.floor, dtype=np.float64)
    gains *= (1 / (criterion.per_bit * weight)).repeat(items.size)
    gains *= valid
    if known.min() < 1:  # otherwise a gain this small loses the scan anyway
        gains *= gains * known.repeat(items.size) >= EPSILON

    places = scanned_runs(gains.ravel(), np.tile(items.size, len(ranks)))
    run = (places >= 0).nonzero()[0]
    at, (line, segment) = places.take(run), np.divmod(run, len(node))
    tried = np.add.reduceat(valid, scanner.starts, axis=1, dtype=np.intp).take(run)
    gain = gains.take(at) - np.log2(tried) / weight.take(segment)
    left, right = (side.take(at % side.size) for side in (cuts.left, cuts.right))
    whole, cell = (
        criterion.cases.total.take(node.take(segment)),
        (node.take(segment), line + first_lane),
    )
    parts = criterion.terms(left) + criterion.terms(right) + criterion.terms(whole - left - right)
    found.admissible[cell], found.gain[cell] = gain >= EPSILON, gain
    found.information[cell] = _per_weight(criterion, criterion.terms(whole) - parts, cell[0])
    found.low[cell], found.high[cell] = ranks.take(at), ranks.take(at + 1)


def _nominal(criterion: WekaEntropy, cases: Frontier, block: Block, found: Offers) -> None:
    problem, terms = criterion.problem, criterion.terms
    table, classes = counted(criterion, cases, block), len(problem.schema.labels)
    ends, lines = table.pair_ends, block.span.stop - block.span.start
    node = np.tile(np.arange(len(cases)), lines)
    mass, cell_mass, entropy = table.value_mass, table.mass, criterion.impurity.take(node)
    information = terms(criterion.cases.total).take(node) - run_totals(terms(mass), ends)
    known = table.code != problem.missing_code[block.span].repeat(len(cases)).repeat(table.width)
    if not known.all():  # the gain is that of the known cases alone
        mass, cell_mass = mass * known, cell_mass * known.repeat(table.value_size)
        pair = np.arange(len(ends)).repeat(table.width).repeat(table.value_size)
        groups, of_class = tally(pair * classes + table.outcome, len(ends) * classes, cell_mass)
        entropy = terms(run_totals(mass, ends)) - totals(
            groups // classes, len(ends), terms(of_class)
        )
    remainder = run_totals(terms(mass), ends) - run_totals(terms(cell_mass), table.value_ends[ends])
    gain = (entropy - remainder) / (criterion.per_bit * criterion.weight.take(node))
    gain *= np.abs(gain) * run_totals(mass, ends) / criterion.per_weight >= EPSILON
    heavy = known & (problem.algorithm.min_leaf - mass / criterion.per_weight < EPSILON)
    for whole, part in (
        (found.admissible, run_totals(heavy.astype(np.intp), ends) >= 2),
        (found.gain, gain),
        (found.information, _per_weight(criterion, information, node)),
    ):
        whole[:, block.span] = part.reshape(lines, -1).T


def _per_weight(criterion: WekaEntropy, information: Ints, node: Ints) -> Floats:
    bits = information / criterion.per_bit
    return bits * (np.abs(bits) >= EPSILON) / criterion.weight.take(node)
