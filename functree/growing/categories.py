"""Counting the categories of a block of columns, and the tests with a branch for each."""

from functools import cached_property

import numpy as np
from attrs import frozen

from functree.data.column import Ints
from functree.growing.arrays import differences, distinct, run_ends, run_totals, tally, totals
from functree.growing.criteria import Criterion, Entropy
from functree.growing.frontier import Frontier
from functree.growing.lanes import Block
from functree.growing.problem import Problem
from functree.growing.tests import Tests


@frozen(eq=False)
class Table:
    """The combinations that occur, never the full table of nodes × categories × classes.

    Cells (one class of one category) come in runs that make values (one category in one node),
    and values in runs that make pairs (one line of the block in one node, numbered line by line).
    """

    mass: Ints  # of each cell
    outcome: Ints  # of each cell: its class, or in regression its weighted deviation
    value_ends: Ints  # the last cell of each value
    value_mass: Ints
    code: Ints  # of each value
    pair_ends: Ints  # the last value of each pair
    width: Ints  # the values in each pair

    @cached_property
    def value_size(self) -> Ints:
        return differences(self.value_ends + 1)


def key_bits(problem: Problem, block: Block) -> tuple[int, int]:
    """The bits that a value and a class take. In a numeric lane all ones is kept for missing."""
    most = int(problem.value_count[block.span].max()) - (block.span.start >= problem.numeric)
    return most.bit_length(), max(len(problem.schema.labels) - 1, 0).bit_length()


def counted(criterion: Criterion, cases: Frontier, block: Block) -> Table:
    problem, items = criterion.problem, criterion.cases
    classes, (code_bits, class_bits) = len(problem.schema.labels), key_bits(problem, block)
    codes = block.ranks(problem, cases)
    if problem.complete <= block.span.start < problem.numeric:
        codes &= (1 << code_bits) - 1
    if code_bits + class_bits >= min(8 * codes.itemsize + 1, 32):
        codes = codes.astype(np.intp)
    codes *= 1 << class_bits if code_bits else 0
    keys = codes + criterion.node_and_class(code_bits + class_bits)
    lines, per_line = len(keys), len(cases) << code_bits + class_bits
    if lines > 1:
        keys += np.arange(0, lines * per_line, per_line)[:, None]
    masses = None if items.mass is None else np.tile(items.mass, lines)
    if classes:
        cells, mass = tally(keys.ravel(), lines * per_line, masses)
        outcome = cells & (1 << class_bits) - 1
    else:
        cells, place = distinct(keys.ravel(), lines * per_line)
        mass = np.bincount(place) if masses is None else totals(place, len(cells), masses)
        outcome = totals(place, len(cells), np.tile(items.outcome, lines))
    cells >>= class_bits
    value_ends = run_ends(cells)
    values = cells.take(value_ends)
    pair_ends = run_ends(values >> code_bits)
    code, width = values & (1 << code_bits) - 1, differences(pair_ends + 1)
    return Table(mass, outcome, value_ends, run_totals(mass, value_ends), code, pair_ends, width)


def many_way(criterion: Entropy, cases: Frontier, block: Block, *, each: bool) -> Tests:
    """The tests that may be best in their node: for `each` column, or in the whole block."""
    table = counted(criterion, cases, block)
    branches = run_totals(criterion.terms(table.value_mass), table.pair_ends).reshape(
        -1, len(cases)
    )
    cells = run_totals(criterion.terms(table.mass), table.value_ends.take(table.pair_ends))
    scores = cells.reshape(branches.shape) - branches + (criterion.impurity + criterion.floor)
    allowed = table.width.reshape(branches.shape) > 1
    if criterion.least is not None:
        lightest = np.minimum.reduceat(table.value_mass, table.pair_ends + 1 - table.width)
        allowed &= lightest.reshape(branches.shape) >= criterion.least
    if not each and len(scores) > 1:
        allowed &= scores >= np.maximum.reduce(scores * allowed) - criterion.slack
    pair = allowed.ravel().nonzero()[0]
    line, node = np.divmod(pair, len(cases)) if len(scores) > 1 else (pair * 0, pair)
    information = criterion.terms(criterion.cases.total).take(node) - branches.take(pair)
    unused = np.zeros(len(pair), np.intp)
    return Tests(node, block.lane(line, node), scores.take(pair), information, *[unused] * 3)
