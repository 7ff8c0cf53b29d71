"""The tests of a numeric feature."""

import math

import numpy as np

from functree.kernels.cuts import shortlist_cuts
from functree.kernels.keys import rank_at
from functree.kernels.records import (
    MISSING_LEFT,
    MISSING_RIGHT,
    NONE_MISSING,
    Items,
    OpenNode,
    Problem,
    Scoring,
    Work,
)


def shortlist_thresholds(
    problem: Problem,
    node: OpenNode,
    column: int,
    items: Items,
    best: float,
    scoring: Scoring,
    work: Work,
) -> float:
    """Missing values rank last, so the last cut of the first scan is "known or missing"."""
    known = known_items(items, problem.features[column].missing)
    if known == items.size:
        return shortlist_cuts(problem, node, column, NONE_MISSING, items, best, scoring, work)
    most = shortlist_cuts(problem, node, column, MISSING_RIGHT, items, best, scoring, work)

    missing = items.size - known
    work.spare[:missing] = items.keys[known : items.size]
    work.spare[missing : items.size] = items.keys[:known]
    missing_first = items._replace(keys=work.spare)
    return shortlist_cuts(problem, node, column, MISSING_LEFT, missing_first, most, scoring, work)


def known_items(items: Items, missing: int) -> int:
    """How many come before the missing values."""
    known = items.size
    while known and rank_at(items, known - 1) == missing:
        known -= 1
    return known


def midpoint(a: float, b: float) -> float:
    """Halfway between a < b, finite and in [a, b). Short decimals have a short decimal midpoint.

    >>> midpoint(42.3, 42.4), (42.3 + 42.4) / 2, midpoint(1.0, np.inf)
    (42.35, 42.349999999999994, 1.0)
    """
    middle = a / 2 + b / 2
    if -1e9 < middle < 1e9:
        scale = 1e9 if -10 < middle < 10 else 1e6 if -1e4 < middle < 1e4 else 1e3
        short, larger = float(np.rint(middle * scale)) / scale + 0.0, max(b, -a)
        if a < short < b and abs(short - middle) <= math.ldexp(
            1.0, max(math.frexp(larger)[1] - 53, -1074)
        ):
            return short
    elif a == -np.inf:
        return float(np.nextafter(b, a))
    return middle if a <= middle < b else a
