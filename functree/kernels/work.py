"""Allocating a thread's buffers. Those that a job never writes to take no memory."""

import numpy as np

from functree.kernels.records import Problem, Work

MOST_ENUMERATED = 12  # categories, of which every subset can be tried
RADIX = 2048


def work_for(problem: Problem, cases: int) -> Work:
    """For nodes of up to so many cases."""
    classes, widest, moves, rows = problem.target.classes + 1, RADIX, 0, 0
    for feature in problem.features:
        rows = len(feature.codes) + len(feature.ranks) if feature.usual >= 0 else rows
        if feature.categorical:
            widest = max(widest, feature.width)
            moves = max(moves, min(classes, cases) << min(feature.width, MOST_ENUMERATED))
    items = max(cases, moves) + 1
    with_sums = 5 * cases + 64  # a table of counts has up to 4 cells for each case, and 32 more
    return Work(
        weight=np.empty(cases),
        deviation=np.empty(cases),
        label=np.empty(with_sums, np.int32),
        mass=np.empty(with_sums, np.int64),
        moment=np.empty(with_sums, np.int64),
        branch=np.empty(cases, np.int32),
        place=np.empty(cases, np.int32),
        previous=np.empty(cases + 2, np.int32),
        following=np.empty(cases + 2, np.int32),
        order=np.empty(cases, np.int32),
        case_of_row=np.empty(rows, np.int32),
        keys=np.empty(cases + 1, np.int64),
        spare=np.empty(items, np.int64),
        scores=np.empty(items),
        numerators=np.empty(items, np.int64),
        cuts=np.empty(items, np.int64),
        passed=np.empty(items, np.int64),
        left_value=np.empty(items),
        right_value=np.empty(items),
        by_label=np.zeros(classes),
        seen=np.zeros(classes, np.int64),
        present=np.empty(classes, np.int32),
        counts=np.empty(classes),
        totals=np.zeros(classes, np.int64),
        left=np.empty(classes, np.int64),
        terms=np.empty(classes, np.int64),
        by_rank=np.empty(widest + 1, np.int32),
        constant_from=np.zeros(len(problem.features), np.int64),
        constant_to=np.zeros(len(problem.features), np.int64),
        sizes=np.empty(widest + 1, np.int64),
        weights=np.empty(widest + 1),
        tests=[],
    )
