"""The search for tests on numeric columns."""

import numpy as np

from functree.growing.criteria import Criterion, Entropy, Scores
from functree.growing.frontier import Frontier
from functree.growing.lanes import Block
from functree.growing.scan import Cuts, Scanner
from functree.growing.tests import LEFT, NONE_MISSING, RIGHT, Tests, joined
from functree.values.column import Ints


def thresholds(
    criterion: Criterion, scanner: Scanner, cases: Frontier, block: Block, *, each: bool
) -> Tests:
    """The cuts that may be best in their node: for `each` column, or in the whole block."""
    problem = criterion.problem
    ranks, missing = block.ranks(problem, cases), problem.missing

    def found(cuts: Cuts, scores: Scores, detail: int) -> Tests:
        line, node, at = near_best(scores, scanner, criterion.slack, each=each)
        flat, keys = line * scores.shape[1] + at, cuts.ranks
        low, high = (keys.take(flat) & missing).astype(np.intp), keys.take(flat + 1) & missing
        score, details = scores.take(flat), np.full(len(at), detail)
        if detail == LEFT:
            low, high = low - 1, high - 1
        elif detail == RIGHT:
            last = keys[line, (scanner.starts + cases.size - 1).take(node)]
            details[last & missing != missing] = NONE_MISSING
        information = at
        if problem.algorithm.by_ratio and isinstance(criterion, Entropy):
            place = at if cuts.left.ndim == 1 else flat
            information = criterion.information(cuts.left.take(place), cuts.right.take(place))
        lane = block.lane(line, node)
        return Tests(node, lane, score, information, low, high.astype(np.intp), details)

    # Missing values rank last, so the last cut of a node is "known or missing".
    last = scanner.cuts(ranks, tied=problem.tied or block.drawn is not None)
    if block.span.start < problem.complete:
        return found(last, last.scores, NONE_MISSING)
    to_the_right = found(last, last.scores, RIGHT)
    first = scanner.cuts(ranks + 1 & missing)
    known = first.ranks & missing != 0
    some_missing = ~known.take(scanner.starts, axis=1)
    known &= some_missing.repeat(cases.size, axis=1)
    return joined([to_the_right, found(first, first.scores * known, LEFT)])


def near_best(
    scores: Scores, scanner: Scanner, slack: Scores, *, each: bool
) -> tuple[Ints, Ints, Ints]:
    """The line, segment and position of the cuts within the slack of the best in their segment."""
    best = np.maximum.reduceat(scores, scanner.starts, axis=1)
    if not each:
        best = np.maximum.reduce(best)
    enough = np.maximum(best - slack, slack).repeat(scanner.items.size, axis=-1)
    line, at = np.divmod((scores >= enough).ravel().nonzero()[0], scores.shape[1])
    return line, scanner.starts.searchsorted(at, "right") - 1, at
