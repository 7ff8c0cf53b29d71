"""Readying a node for the search: its cases' masses and moments, and the scale of its scores."""

import math

import numpy as np

from functree.kernels.criteria import ANY_SCORE, GINI_SHRINK, entropy_term, gini_term
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    ENTROPY,
    EPSILON,
    GINI,
    POISSON,
    Open,
    Problem,
    Scoring,
    Tally,
    Work,
)
from functree.kernels.summaries import (
    MOMENT_BITS,
    counts_as_copies,
    is_weighted,
    is_whole,
    nearest,
    powers_of_two,
    times_two_to,
)

MASS_BITS = 52  # of a node's total, where weights are scaled
LOG_BITS = 36  # after the point, in the table of n·log n
MOST_COUNTED = 1 << 21  # the cube of such a weight, or its n·log n in fixed point, is an int64


def scoring_of(problem: Problem, node: Open, tally: Tally, every: bool, work: Work) -> Scoring:
    """With `every`, the search lists all tests and not only those that may be best."""
    criterion, weight, cases = problem.parameters.criterion, tally.weight, node.size
    most = len(problem.target.x_log_x) if criterion == ENTROPY else MOST_COUNTED
    scaled = not is_whole(problem, node) or (tally.classes > 0 and weight >= most)
    weighted = scaled or is_weighted(problem, node) or criterion == ABSOLUTE_ERROR
    exponent = MASS_BITS - math.frexp(weight)[1] if scaled else 0
    unit = math.ldexp(1.0, min(exponent, 1000))
    total = fill_masses(problem, node, tally, exponent, work) if weighted else cases
    if not scaled:
        for k in range(tally.classes):
            work.totals[k] = int(work.counts[k])
    rounding = 0 if is_whole(problem, node) else cases + 64
    least = max(problem.parameters.min_leaf * unit - rounding, 1.0)

    log_scale = 1 / unit if problem.parameters.j48 else 2.0**-MASS_BITS
    negligible = max(EPSILON * unit, 1.0) if problem.parameters.j48 else 1.0
    moment, per_mass, factor, centre, step = 0, 1.0, 1.0, 0.0, 1.0
    if criterion == ENTROPY:
        terms = entropy_term(total, problem.target.x_log_x, scaled, log_scale, negligible)
        for k in range(tally.classes):
            mass = int(work.totals[k])
            terms -= entropy_term(mass, problem.target.x_log_x, scaled, log_scale, negligible)
        impurity, worth = float(terms), 1 / unit if scaled else 2.0**-LOG_BITS
        slack = 32.0 * cases + 256 if scaled else 64 * weight
    elif criterion == GINI:
        terms = 0
        for k in range(tally.classes):
            terms += gini_term(int(work.totals[k]), scaled)
        factor = float(terms) / float(total) / (GINI_SHRINK**2 if scaled else 1.0)
        impurity, worth, slack = total - factor, 1 / unit, weight * 2.0**-48
        if scaled:
            slack = 8.0 * cases + (2.0**32 if problem.target.exact else 256.0)
    else:
        centre = 0.0 if criterion == POISSON else tally.label
        power = (
            math.frexp(largest_value(problem, node))[1] if criterion == POISSON else tally.exponent
        )
        moment, absolute = fill_moments(problem, node, tally, centre, power, work)
        per_mass = math.ldexp(math.frexp(weight)[0], MOMENT_BITS) / total
        impurity, worth, slack, step = 1.0, tally.own_error, 2.0**-44, times_two_to(1.0, power)
        if criterion == ABSOLUTE_ERROR:
            factor = 1 / max(float(absolute), 1.0)
            slack += cases * factor
        elif criterion == POISSON:
            factor = 2 * (tally.label * weight / tally.own_error) if tally.own_error else 0.0
            factor = factor if factor < np.inf else 1.0
        else:
            factor, worth = (
                1 / (per_mass * per_mass) / max(tally.variance, 1e-60),
                tally.squared_error,
            )
    # With normal errors, each bit of evidence explains 2·ln 2 rows' worth of the impurity.
    bit = (weight / worth if criterion == ENTROPY else 2 * math.log(2.0) * impurity) / tally.rows
    return Scoring(
        criterion, tally.classes, cases, weight, weighted, scaled, unit, total, moment, least,
        impurity, worth, ANY_SCORE if every else slack, log_scale, negligible, per_mass, factor,
        centre, step, tally.rows, bit,
    )  # fmt: skip


def fill_masses(problem: Problem, node: Open, tally: Tally, exponent: int, work: Work) -> int:
    first, second = powers_of_two(exponent)
    total, weighted = 0, is_weighted(problem, node)
    for k in range(tally.classes):
        work.totals[k] = 0
    for i in range(node.size):
        mass = max(nearest((work.weight[i] if weighted else 1.0) * first * second), 1)
        work.mass[i] = mass
        total += mass
        if tally.classes:
            work.totals[work.label[i]] += mass
    return total


def fill_moments(
    problem: Problem, node: Open, tally: Tally, centre: float, power: int, work: Work
) -> tuple[int, int]:
    """Their sum, and that of their sizes. Deviations are from `centre`, in units of 2**power."""
    criterion, deviation = problem.parameters.criterion, work.deviation
    if criterion == ABSOLUTE_ERROR or criterion == POISSON:
        first, second = powers_of_two(-power)
        for i in range(node.size):
            value = problem.target.value[node.sample.rows[node.start + i]]
            deviation[i] = value * first * second - centre * first * second
    first, second = powers_of_two(MOMENT_BITS - math.frexp(tally.weight)[1])
    as_copies, weighted = counts_as_copies(problem, node, tally.weight), is_weighted(problem, node)
    total, absolute = 0, 0
    for i in range(node.size):
        weight = float(work.weight[i]) if weighted else 1.0
        if as_copies:
            moment = nearest(deviation[i] * (first * second)) * int(weight)
        else:
            moment = nearest(deviation[i] * (weight * first * second))
        if criterion == POISSON and deviation[i] > 0:
            moment = max(moment, 1)  # so that only targets of 0 sum to 0
        work.moment[i] = moment
        total, absolute = total + moment, absolute + abs(moment)
    return total, absolute


def largest_value(problem: Problem, node: Open) -> float:
    """For this criterion, cases come in order of their values."""
    return float(problem.target.value[node.sample.rows[node.start + node.size - 1]])
