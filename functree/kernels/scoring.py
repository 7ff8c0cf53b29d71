"""Readying a node for the search: its cases' masses and moments, and the scale of its scores."""

import math

import numpy as np

from functree.kernels.criteria import ANY_SCORE, GINI_SHRINK, gini_term
from functree.kernels.keys import bit_length
from functree.kernels.logarithms import INTERPOLATION_ERROR, LOG_BITS, STEP_BITS, entropy_term
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    ENTROPY,
    GINI,
    POISSON,
    SQUARED_ERROR,
    WEKA_TOLERANCE,
    Logs,
    Moments,
    OpenNode,
    Problem,
    Scoring,
    Tally,
    Work,
)
from functree.kernels.sparse import index_cases
from functree.kernels.summaries import (
    MOMENT_BITS,
    counts_as_copies,
    has_whole_weights,
    is_weighted,
    nearest,
    powers_of_two,
    times_two_to,
)

MASS_BITS = 52  # of a node's total, where weights are scaled
MOST_COUNTED = 1 << 21  # the cube of such a weight, or its n·log n in fixed point, is an int64


def scoring_of(problem: Problem, node: OpenNode, tally: Tally, every: bool, work: Work) -> Scoring:
    """With `every`, the search lists all tests and not only those that may be best."""
    criterion, whole = problem.parameters.criterion, has_whole_weights(problem, node)
    most = len(problem.target.x_log_x) if criterion == ENTROPY else MOST_COUNTED
    scaled = not whole or (tally.classes > 0 and tally.weight >= most)
    weighted = scaled or is_weighted(problem, node) or criterion == ABSOLUTE_ERROR
    exponent = MASS_BITS - math.frexp(tally.weight)[1] if scaled else 0
    unit = math.ldexp(1.0, min(exponent, 1000))
    for k in range(tally.classes):
        work.totals[k] = 0 if scaled else int(work.counts[k])
    total = node.size
    if weighted:
        total = fill_masses(problem, node, exponent, scaled and tally.classes > 0, work)
    if len(work.case_of_row):
        index_cases(node, weighted, work)
    min_mass = max(problem.parameters.min_leaf * unit - (0 if whole else node.size + 64), 1.0)

    logs, purity, moments = Logs(scale=2.0**-MASS_BITS, negligible=1.0), 0.0, Moments()
    if criterion == ENTROPY:
        if problem.parameters.j48:
            logs = Logs(scale=1 / unit, negligible=max(WEKA_TOLERANCE * unit, 1.0))
        terms = entropy_term(total, problem.target.x_log_x, scaled, logs)
        for k in range(tally.classes):
            terms -= entropy_term(work.totals[k], problem.target.x_log_x, scaled, logs)
        perfect_score, drop_per_score = float(terms), 1 / unit if scaled else 2.0**-LOG_BITS
        slack = 32.0 * node.size + 256 if scaled else 64 * tally.weight
        if scaled and not every:
            logs = interpolating(problem, node, tally, total, perfect_score, logs)
    elif criterion == GINI:
        purity = purity_of(tally, scaled, total, work)
        perfect_score, drop_per_score, slack = total - purity, 1 / unit, tally.weight * 2.0**-48
        if scaled:
            slack = 8.0 * node.size + (2.0**32 if problem.target.exact else 256.0)
    else:  # a score is the share of the node's error that a test explains
        moments = moments_of(problem, node, tally, total, work)
        perfect_score = 1.0
        drop_per_score = tally.squared_error if criterion == SQUARED_ERROR else tally.own_error
        slack = 2.0**-44 + (node.size * moments.to_score if criterion == ABSOLUTE_ERROR else 0.0)
    return Scoring(
        criterion, classes=tally.classes, weight=tally.weight, rows=tally.rows,
        weighted=weighted, scaled=scaled, unit=unit, total=total, min_mass=min_mass,
        drop_per_score=drop_per_score, perfect_score=perfect_score,
        slack=ANY_SCORE if every else slack, logs=logs, purity=purity, moments=moments,
    )  # fmt: skip


def interpolating(
    problem: Problem, node: OpenNode, tally: Tally, total: int, perfect_score: float, logs: Logs
) -> Logs:
    """With a shift into the table, where interpolating pays."""
    entries = min(len(problem.target.x_log_x) - 1, max(4 * node.size, 4096))
    shift = bit_length(total // entries)
    terms = 2 * tally.classes + 2  # of a score, which could all err in one direction
    error = math.ldexp(INTERPOLATION_ERROR * terms, shift)
    telling = error < perfect_score / 256  # or else most cuts would need scoring in full anyway
    usable = telling and shift >= STEP_BITS and node.size > 3
    return logs._replace(shift=shift, error=error) if usable else logs


def purity_of(tally: Tally, scaled: bool, total: int, work: Work) -> float:
    squares = 0
    for k in range(tally.classes):
        squares += gini_term(int(work.totals[k]), scaled)
    return float(squares) / float(total) / (GINI_SHRINK**2 if scaled else 1.0)


def moments_of(problem: Problem, node: OpenNode, tally: Tally, mass: int, work: Work) -> Moments:
    criterion, centre, power = problem.parameters.criterion, tally.label, tally.exponent
    if criterion == POISSON:
        centre, power = 0.0, math.frexp(largest_value(problem, node))[1]
    total, absolute = fill_moments(problem, node, tally, centre, power, work)
    per_mass = math.ldexp(math.frexp(tally.weight)[0], MOMENT_BITS) / mass
    if criterion == ABSOLUTE_ERROR:
        to_score = 1 / max(float(absolute), 1.0)
    elif criterion == POISSON:
        to_score = 2 * (tally.label * tally.weight / tally.own_error) if tally.own_error else 0.0
        to_score = to_score if to_score < np.inf else 1.0
    else:
        to_score = 1 / (per_mass * per_mass) / max(tally.variance, 1e-60)
    return Moments(total, to_score, per_mass, centre, times_two_to(1.0, power))


def fill_masses(problem: Problem, node: OpenNode, exponent: int, by_class: bool, work: Work) -> int:
    first, second = powers_of_two(exponent)
    total, weighted = 0, is_weighted(problem, node)
    for i in range(node.size):
        mass = max(nearest((work.weight[i] if weighted else 1.0) * first * second), 1)
        work.mass[i] = mass
        total += mass
        if by_class:
            work.totals[work.label[i]] += mass
    return total


def fill_moments(
    problem: Problem, node: OpenNode, tally: Tally, centre: float, power: int, work: Work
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


def largest_value(problem: Problem, node: OpenNode) -> float:
    """For Poisson, cases come in order of their values."""
    return float(problem.target.value[node.sample.rows[node.start + node.size - 1]])
