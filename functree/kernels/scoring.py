"""Readying a node for the search: its cases' masses and moments, and the scale of its scores."""

import math
from typing import NamedTuple

import numpy as np

from functree.kernels.criteria import ANY_SCORE, GINI_SHRINK, gini_term
from functree.kernels.logarithms import INTERPOLATION_ERROR, LOG_BITS, STEP_BITS, entropy_term
from functree.kernels.ordering import bit_length
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    ENTROPY,
    GINI,
    POISSON,
    WEKA_TOLERANCE,
    OpenNode,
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
MOST_COUNTED = 1 << 21  # the cube of such a weight, or its n·log n in fixed point, is an int64


class Scale(NamedTuple):
    """The fields of `Scoring` that depend on the criterion."""

    impurity: float
    worth: float
    slack: float
    purity: float
    factor: float
    moment: int
    per_mass: float
    centre: float
    step: float


def scoring_of(problem: Problem, node: OpenNode, tally: Tally, every: bool, work: Work) -> Scoring:
    """With `every`, the search lists all tests and not only those that may be best."""
    criterion, whole = problem.parameters.criterion, is_whole(problem, node)
    most = len(problem.target.x_log_x) if criterion == ENTROPY else MOST_COUNTED
    scaled = not whole or (tally.classes > 0 and tally.weight >= most)
    weighted = scaled or is_weighted(problem, node) or criterion == ABSOLUTE_ERROR
    exponent = MASS_BITS - math.frexp(tally.weight)[1] if scaled else 0
    unit = math.ldexp(1.0, min(exponent, 1000))
    for k in range(tally.classes):
        work.totals[k] = 0 if weighted else int(work.counts[k])
    total = fill_masses(problem, node, tally, exponent, work) if weighted else node.size
    least = max(problem.parameters.min_leaf * unit - (0 if whole else node.size + 64), 1.0)
    log_scale = 1 / unit if problem.parameters.j48 else 2.0**-MASS_BITS
    negligible = max(WEKA_TOLERANCE * unit, 1.0) if problem.parameters.j48 else 1.0

    if criterion == ENTROPY:
        terms = entropy_term(total, problem.target.x_log_x, scaled, log_scale, negligible)
        for k in range(tally.classes):
            mass = int(work.totals[k])
            terms -= entropy_term(mass, problem.target.x_log_x, scaled, log_scale, negligible)
        worth = 1 / unit if scaled else 2.0**-LOG_BITS
        slack = 32.0 * node.size + 256 if scaled else 64 * tally.weight
        scale = Scale(float(terms), worth, slack, 0.0, 1.0, 0, 1.0, 0.0, 1.0)
    elif criterion == GINI:
        scale = gini_scale(problem, node, tally, scaled, unit, total, work)
    else:
        scale = regression_scale(problem, node, tally, total, work)
    table_shift, scan_error = 0, 0.0
    if criterion == ENTROPY and scaled and not every:
        table_shift, scan_error = interpolation(problem, node, tally, total, scale.impurity)
    # With normal errors, each bit of evidence explains 2·ln 2 rows' worth of the impurity.
    bits = (
        tally.weight / scale.worth if criterion == ENTROPY else 2 * math.log(2.0) * scale.impurity
    )
    return Scoring(
        criterion=criterion, classes=tally.classes, cases=node.size, weight=tally.weight,
        rows=tally.rows, weighted=weighted, scaled=scaled, unit=unit, total=total, min_mass=least,
        log_scale=log_scale, negligible=negligible, impurity=scale.impurity, worth=scale.worth,
        slack=ANY_SCORE if every else scale.slack, factor=scale.factor, moment=scale.moment,
        per_mass=scale.per_mass, centre=scale.centre, step=scale.step, per_bit=bits / tally.rows,
        purity=scale.purity, table_shift=table_shift, scan_error=scan_error,
    )  # fmt: skip


def interpolation(
    problem: Problem, node: OpenNode, tally: Tally, total: int, impurity: float
) -> tuple[int, float]:
    """The table shift and the scan's error, or zeros where interpolating would not pay."""
    entries = min(len(problem.target.x_log_x) - 1, max(4 * node.size, 4096))
    table_shift = bit_length(total // entries)
    terms = 2 * tally.classes + 2  # of a score, which could all err in one direction
    scan_error = math.ldexp(INTERPOLATION_ERROR * terms, table_shift)
    telling = scan_error < impurity / 256  # or else most cuts would need scoring in full anyway
    usable = telling and table_shift >= STEP_BITS and node.size > 3
    return (table_shift, scan_error) if usable else (0, 0.0)


def gini_scale(
    problem: Problem,
    node: OpenNode,
    tally: Tally,
    scaled: bool,
    unit: float,
    total: int,
    work: Work,
) -> Scale:
    squares, slack = 0, tally.weight * 2.0**-48
    for k in range(tally.classes):
        squares += gini_term(int(work.totals[k]), scaled)
    purity = float(squares) / float(total) / (GINI_SHRINK**2 if scaled else 1.0)
    if scaled:
        slack = 8.0 * node.size + (2.0**32 if problem.target.exact else 256.0)
    return Scale(total - purity, 1 / unit, slack, purity, 1.0, 0, 1.0, 0.0, 1.0)


def regression_scale(
    problem: Problem, node: OpenNode, tally: Tally, total: int, work: Work
) -> Scale:
    """A score is the share of the node's error that a test explains."""
    criterion, centre, power = problem.parameters.criterion, tally.label, tally.exponent
    if criterion == POISSON:
        centre, power = 0.0, math.frexp(largest_value(problem, node))[1]
    moment, absolute = fill_moments(problem, node, tally, centre, power, work)
    per_mass = math.ldexp(math.frexp(tally.weight)[0], MOMENT_BITS) / total
    error, slack = tally.own_error, 2.0**-44
    if criterion == ABSOLUTE_ERROR:
        factor = 1 / max(float(absolute), 1.0)
        slack += node.size * factor
    elif criterion == POISSON:
        factor = 2 * (tally.label * tally.weight / error) if error else 0.0
        factor = factor if factor < np.inf else 1.0
    else:
        error, factor = tally.squared_error, 1 / (per_mass * per_mass) / max(tally.variance, 1e-60)
    return Scale(1.0, error, slack, 0.0, factor, moment, per_mass, centre, times_two_to(1.0, power))


def fill_masses(problem: Problem, node: OpenNode, tally: Tally, exponent: int, work: Work) -> int:
    first, second = powers_of_two(exponent)
    total, weighted = 0, is_weighted(problem, node)
    for i in range(node.size):
        mass = max(nearest((work.weight[i] if weighted else 1.0) * first * second), 1)
        work.mass[i] = mass
        total += mass
        if tally.classes:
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
    """For this criterion, cases come in order of their values."""
    return float(problem.target.value[node.sample.rows[node.start + node.size - 1]])
