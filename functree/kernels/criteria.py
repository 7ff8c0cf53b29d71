"""The threshold scan, for each criterion: move the items left one by one, and score each cut.

Each function fills `work.scores[i]` for the cut after item i, and returns the largest. Whether a
cut is allowed is for `cuts.py` to say.
"""

import math

from functree.kernels.keys import case_at
from functree.kernels.logarithms import LOG_BITS, scanned_sides
from functree.kernels.medians import absolute_error_scan
from functree.kernels.records import (
    ENTROPY,
    GINI,
    POISSON,
    SQUARED_ERROR,
    Items,
    Problem,
    Scoring,
    Work,
)
from functree.kernels.summaries import relative_deviance
from functree.kernels.types import Ints

GINI_SHRINK = 2.0**-21  # keeps the square of a scaled mass within an int64
NO_SCORE = -1.7e308
ANY_SCORE = 1e300  # as slack, it admits every test


def scan(problem: Problem, items: Items, least: float, scoring: Scoring, work: Work) -> float:
    """A cut that surely scores under `least` may be given NO_SCORE."""
    if scoring.criterion == ENTROPY:
        return entropy_scan(items, scoring, scoring.logs.shift, problem.target.x_log_x, work)
    if scoring.criterion == GINI:
        return gini_scan(items, scoring, work)
    if scoring.criterion == SQUARED_ERROR:
        return squared_error_scan(items, scoring, work)
    if scoring.criterion == POISSON:
        return poisson_scan(items, least, scoring, work)
    return absolute_error_scan(items, scoring, work)


def entropy_scan(items: Items, scoring: Scoring, shift: int, x_log_x: Ints, work: Work) -> float:
    """N·gain = φ(N) − φ(left) − φ(right) + Σ (φ(left_k) + φ(right_k) − φ(N_k)); φ(n) = n·log n.

    Moving an item changes one class's term, so the scan is O(items) however many the classes.
    Unless `shift` is 0, φ is interpolated.
    """
    for k in range(scoring.classes):
        work.left[k], work.terms[k] = 0, scanned_sides(0, work.totals[k], scoring, shift, x_log_x)
    passed, running, best = 0, scanned_sides(0, items.total, scoring, shift, x_log_x), NO_SCORE
    unit = math.ldexp(1.0, shift - LOG_BITS) if shift else 1.0
    for i in range(items.size):
        case = case_at(items, i)
        k, mass = work.label[case], work.mass[case] if items.weighted else 1
        passed += mass
        work.left[k] += mass
        term = scanned_sides(work.left[k], work.totals[k], scoring, shift, x_log_x)
        running += term - work.terms[k]
        work.terms[k] = term
        sides = scanned_sides(passed, items.total, scoring, shift, x_log_x)
        work.scores[i] = unit * (running - sides)
        best = max(best, work.scores[i])
    return best


def gini_scan(items: Items, scoring: Scoring, work: Work) -> float:
    """N·drop = Σ left_k² / left + Σ right_k² / right − Σ N_k² / N."""
    scaled = scoring.scaled
    passed, left_squares, right_squares, best = 0, 0, 0, NO_SCORE
    for k in range(scoring.classes):
        work.left[k] = 0
        right_squares += gini_term(work.totals[k], scaled)
    for i in range(items.size):
        case = case_at(items, i)
        k, mass = work.label[case], work.mass[case] if items.weighted else 1
        before, after = work.left[k], work.totals[k] - work.left[k]
        work.left[k] = before + mass
        passed += mass
        a, b = max(passed, 1), max(items.total - passed, 1)
        if scaled:
            left_squares += gini_term(before + mass, True) - gini_term(before, True)
            right_squares += gini_term(after - mass, True) - gini_term(after, True)
            both = (float(left_squares) * b + float(right_squares) * a) / GINI_SHRINK**2
        else:
            left_squares += mass * (2 * before + mass)
            right_squares -= mass * (2 * after - mass)
            numerator = left_squares * b + right_squares * a
            work.numerators[i], both = numerator, float(numerator)
        work.scores[i] = both / (float(a) * b) - scoring.purity
        best = max(best, work.scores[i])
    return best


def gini_term(mass: int, scaled: bool) -> int:
    return int((mass * GINI_SHRINK) * (mass * GINI_SHRINK)) if scaled else int(mass * mass)


def squared_error_scan(items: Items, scoring: Scoring, work: Work) -> float:
    """The drop is excess² · N / (left · right), where excess = left sum − left · mean."""
    mean = float(scoring.moments.total) / items.total
    passed, moment, best = 0, 0, NO_SCORE
    for i in range(items.size):
        case = case_at(items, i)
        passed += work.mass[case] if items.weighted else 1
        moment += work.moment[case]
        excess = float(moment - int(mean * passed))
        sizes = max(float(passed) * (items.total - passed), 1.0)
        work.scores[i] = excess * excess * (scoring.moments.to_score / sizes)
        best = max(best, work.scores[i])
    return best


def poisson_scan(items: Items, least: float, scoring: Scoring, work: Work) -> float:
    """The drop is the deviance of the sides' means from the node's. Neither may be 0."""
    all_moments, per_mass = scoring.moments.total, scoring.moments.to_score / items.total
    # The mean in two parts, since a float would lose the small differences of large counts.
    whole, fraction = all_moments // items.total, all_moments % items.total / items.total
    per_moment = items.total / max(all_moments, 1)
    passed, moment, best = 0, 0, NO_SCORE
    for i in range(items.size):
        case = case_at(items, i)
        passed += work.mass[case] if items.weighted else 1
        moment += work.moment[case]
        work.scores[i] = NO_SCORE
        if 0 < moment < all_moments and 0 < passed < items.total:
            a, b = float(passed), float(items.total - passed)
            excess = (moment - whole * passed - fraction * passed) * per_moment
            if deviance_bound(excess, a, b) * per_mass >= least:  # spares most cuts their logs
                left, right = a * relative_deviance(excess / a), b * relative_deviance(-excess / b)
                work.scores[i] = (left + right) * per_mass
                best = max(best, work.scores[i])
    return best


def deviance_bound(excess: float, left: float, right: float) -> float:
    """A little over the sum of the two sides' deviances, without a logarithm.

    `relative_deviance` is at most r²/2 where the mean is higher, and r²(1 − r)/2 where it is lower.
    """
    lower, higher = right if excess > 0 else left, left if excess > 0 else right
    return 0.500001 * excess * excess * (1 / higher + (1 + abs(excess) / lower) / lower)
