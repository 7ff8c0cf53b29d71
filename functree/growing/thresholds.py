"""The search for tests on numeric columns."""

import numpy as np

from functree.data.column import Codes, Ints
from functree.growing.arrays import differences
from functree.growing.categories import counted, key_bits
from functree.growing.criteria import Criterion, Entropy, Items, Scores
from functree.growing.frontier import Frontier
from functree.growing.lanes import Block
from functree.growing.problem import Problem
from functree.growing.scan import Cuts, Scanner
from functree.growing.tests import LEFT, NONE_MISSING, RIGHT, Tests, joined

_WORTH_COUNTING = 1 << 14  # cells in a block


def thresholds(
    criterion: Criterion,
    scanner: Scanner | None,
    cases: Frontier,
    block: Block,
    bar: Scores | None,
) -> Tests:
    """The cuts that may be best in their node, or with no `bar` for their column.

    `bar` holds a score that each node is known to reach. Blocks raise it in whatever order they
    run, which only spares candidates that would lose. Without a scanner of the cases, their values
    are counted first.
    """
    problem = criterion.problem
    if scanner is None:
        scanner, ranks = _over_counts(criterion, cases, block)
        tied, bar = True, None
    else:
        ranks = block.ranks(problem, cases)
        tied = problem.tied or block.drawn is not None
    missing, items = problem.missing, scanner.items
    slack = criterion.slack if items.node is None else criterion.slack.take(items.node)

    def found(cuts: Cuts, scores: Scores, detail: int) -> Tests:
        flat, line, node = near_best(scores, scanner, slack, bar)
        keys, details = cuts.ranks, np.array([detail]).repeat(len(flat))
        low, high = np.bitwise_and(keys.take((flat, flat + 1)), missing, dtype=np.intp)
        if detail == LEFT:
            low, high = low - 1, high - 1
        elif detail == RIGHT:
            last = keys[line, (scanner.starts + items.size - 1).take(node)]
            details[last & missing != missing] = NONE_MISSING
        information = flat
        if problem.algorithm.by_ratio and isinstance(criterion, Entropy):
            at = flat % cuts.left.size
            information = criterion.information(cuts.left.take(at), cuts.right.take(at))
        if items.node is not None:
            line, node = np.divmod(node, len(cases))
        return Tests(
            node, block.lane(line, node), scores.take(flat), information, low, high, details
        )

    # Missing values rank last, so the last cut of a node is "known or missing".
    last = scanner.cuts(ranks, tied=tied)
    if block.span.start < problem.complete:
        return found(last, last.scores, NONE_MISSING)
    to_the_right = found(last, last.scores, RIGHT)
    first = scanner.cuts(ranks + 1 & missing)
    known = first.ranks & missing != 0
    some_missing = ~known.take(scanner.starts, axis=1)
    known &= some_missing.repeat(items.size, axis=1)
    return joined([to_the_right, found(first, first.scores * known, LEFT)])


def near_best(
    scores: Scores, scanner: Scanner, slack: Scores, bar: Scores | None = None
) -> tuple[Ints, Ints, Ints]:
    """The flat position, line and segment of the cuts within the slack of their segment's best."""
    if bar is None:
        best = np.maximum.reduceat(scores, scanner.starts, axis=1)
    else:
        pooled = scores[0] if len(scores) == 1 else np.maximum.reduce(scores)
        best = np.maximum(bar, np.maximum.reduceat(pooled, scanner.starts), out=bar)
    enough = np.maximum(best - slack, slack).repeat(scanner.items.size, axis=-1)
    flat = (scores >= enough).ravel().nonzero()[0]
    line, at = np.divmod(flat, scores.shape[1])
    return flat, line, scanner.starts[1:].searchsorted(at, "right")


def has_few_values(problem: Problem, cases: Frontier, block: Block) -> bool:
    """Whether the block's values repeat so much that counting them first leaves little to sort."""
    if not problem.tied or len(cases.rows) * block.lines < _WORTH_COUNTING:
        return False
    table = len(cases) << sum(key_bits(problem, block))
    if table > 4 * len(cases.rows):
        return False
    return table <= len(cases.rows) // 2 or bool(problem.uncommon[block.span].max() < 0.1)


def _over_counts(criterion: Criterion, cases: Frontier, block: Block) -> tuple[Scanner, Codes]:
    """One line of items, each a class of a value, with a segment for each line and node."""
    problem, table = criterion.problem, counted(criterion, cases, block)
    size = differences(table.value_ends.take(table.pair_ends) + 1)
    segment = np.arange(len(size))
    items = Items(segment.repeat(size), size, table.mass, table.outcome, segment % len(cases))
    is_missing = table.code == (1 << key_bits(problem, block)[0]) - 1
    ranks = np.where(is_missing, problem.missing, table.code).repeat(table.value_size)
    return Scanner(criterion, items, problem.missing.bit_length()), ranks[None]
