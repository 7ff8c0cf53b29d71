"""A node's class counts, or its mean and error: at any scale, and the same in any row order.

Fractional weights come in a fixed order (`in_summing_order`), and means add up in fixed point.
"""

import math

import numpy as np

from functree.kernels.records import (
    ABSOLUTE_ERROR,
    POISSON,
    WEKA_TOLERANCE,
    OpenNode,
    Problem,
    Tally,
    Work,
)
from functree.kernels.types import Floats

LIGHTEST = 5e-324  # a part of a row never rounds to nothing
MOMENT_BITS = 59  # of a node's total, leaving room for deviations up to 4
MOST_COPIES = 1 << 24  # up to this weight, a case counts exactly as that many copies would


def tally_of(problem: Problem, node: OpenNode, work: Work) -> Tally:
    weight, rows = weigh(problem, node, work)
    if problem.target.classes:
        return class_counts(problem, node, weight, rows, work)
    return mean_and_error(problem, node, weight, rows, work)


def is_weighted(problem: Problem, node: OpenNode) -> bool:
    return len(problem.target.weight) > 0 or len(node.sample.parts) > 0


def has_whole_weights(problem: Problem, node: OpenNode) -> bool:
    return problem.target.whole_weights and len(node.sample.parts) == 0


def weigh(problem: Problem, node: OpenNode, work: Work) -> tuple[float, float]:
    """The node's weight and rows. Fills `work.weight`, if cases have weights."""
    if not is_weighted(problem, node):
        return float(node.size), float(node.size)
    weights, copies, parts = problem.target.weight, problem.target.copies, node.sample.parts
    weight, rows = 0.0, 0.0
    for i in range(node.size):
        row = node.sample.rows[node.start + i]
        part = parts[node.start + i] if len(parts) else 1.0
        work.weight[i] = max(weights[row] * part if len(weights) else part, LIGHTEST)
        weight += work.weight[i]
        if len(copies):
            rows += copies[row] * part
    return float(weight), float(rows if len(copies) else weight)


def class_counts(problem: Problem, node: OpenNode, weight: float, rows: float, work: Work) -> Tally:
    """Fills `work.present` with the classes, `work.counts` with their weights, and `work.label`."""
    weighted, whole = is_weighted(problem, node), has_whole_weights(problem, node)
    by_label, seen = work.by_label, work.seen
    for i in range(node.size):
        label = problem.target.label[node.sample.rows[node.start + i]]
        work.label[i] = label
        seen[label] += int(work.weight[i]) if weighted and whole else 1
        if not whole:
            by_label[label] += work.weight[i]
    classes = classes_present(problem.target.classes, node.size, work)

    place_of, tolerance = work.left, WEKA_TOLERANCE if problem.parameters.j48 else 0.0
    majority, most = 0, 0.0
    for k in range(classes):
        label = work.present[k]
        work.counts[k] = seen[label] if whole else by_label[label]
        by_label[label], seen[label], place_of[label] = 0.0, 0, k
        if work.counts[k] - most > tolerance:
            majority, most = int(label), float(work.counts[k])
    if classes < problem.target.classes:
        for i in range(node.size):
            work.label[i] = place_of[work.label[i]]
    impure = classes > 1 and (weight - most >= WEKA_TOLERANCE or not problem.parameters.j48)
    return Tally(weight, rows, float(majority), impure, classes)


def classes_present(classes: int, cases: int, work: Work) -> int:
    """Lists them in order, by going through all the classes or, if they are many, the cases."""
    count = 0
    if classes <= 4 * cases + 8:
        for label in range(classes):
            work.present[count] = label
            count += int(work.seen[label] > 0)
        return count
    for i in range(cases):
        work.spare[i] = work.label[i]
    work.spare[:cases].sort()
    for i in range(cases):
        work.present[count] = work.spare[i]
        count += int(i + 1 == cases or work.spare[i] != work.spare[i + 1])
    return count


def mean_and_error(
    problem: Problem, node: OpenNode, weight: float, rows: float, work: Work
) -> Tally:
    """Fills `work.deviation` with each case's distance from the mean."""
    deviation, low, high = work.deviation, np.inf, -np.inf
    for i in range(node.size):
        deviation[i] = problem.target.value[node.sample.rows[node.start + i]]
        low, high = min(low, float(deviation[i])), max(high, float(deviation[i]))
    if low == high:
        deviation[: node.size] = 0.0
        return Tally(weight, rows, within(low, node), impure=False)

    middle = max(low * 0.5 + high * 0.5, low)
    exponent = math.frexp(max(high - middle, middle - low))[1]
    first, second = powers_of_two(-exponent)
    for i in range(node.size):
        deviation[i] = (deviation[i] - middle) * first * second
    shift = weighted_mean(problem, node, weight, deviation, work)
    for i in range(node.size):
        deviation[i] -= shift
        work.scores[i] = deviation[i] * deviation[i]
    variance = weighted_mean(problem, node, weight, work.scores, work)
    label = min(max(middle + times_two_to(shift, exponent), low), high)
    squared_error, own_error = times_two_to(variance * weight, 2 * exponent), 0.0

    if problem.parameters.criterion == ABSOLUTE_ERROR:
        label = median(problem, node, weight, work)
    if problem.parameters.criterion == ABSOLUTE_ERROR or problem.parameters.criterion == POISSON:
        own_error = error_around(label, problem, node, work)
    return Tally(
        weight, rows, within(label, node), True, 0, squared_error, own_error, variance, exponent
    )


def within(value: float, node: OpenNode) -> float:
    """The search keeps a monotone tree's values within their bounds, but for rounding."""
    return min(max(value, node.lineage.lower), node.lineage.upper)


def weighted_mean(
    problem: Problem, node: OpenNode, weight: float, values: Floats, work: Work
) -> float:
    fraction, exponent = math.frexp(weight)
    one, weighted = math.ldexp(fraction, MOMENT_BITS), is_weighted(problem, node)
    first, second = powers_of_two(MOMENT_BITS - exponent)
    if counts_as_copies(problem, node, weight):
        total, left_out, scale = 0, 0, first * second
        for i in range(node.size):
            copies, scaled = int(work.weight[i]) if weighted else 1, float(values[i]) * scale
            total += nearest(scaled) * copies
            if weight >= 64:  # a case then has fewer bits than a float
                left_out += nearest((scaled - nearest(scaled)) * scale) * copies
        return float(total) / one + float(left_out) / one * (weight / one)

    # A light case may hold all the variance, so the scale is that of the products.
    products, largest, total = work.left_value, 0.0, 0
    for i in range(node.size):
        products[i] = values[i] * (work.weight[i] * first * second)
        largest = max(largest, abs(float(products[i])))
    bits = 62 - math.frexp(largest * node.size)[1]
    first, second = powers_of_two(bits)
    for i in range(node.size):
        total += nearest(products[i] * first * second)
    return math.ldexp(float(total), -bits) / one


def counts_as_copies(problem: Problem, node: OpenNode, weight: float) -> bool:
    return not is_weighted(problem, node) or (
        has_whole_weights(problem, node) and weight <= MOST_COPIES
    )


def median(problem: Problem, node: OpenNode, weight: float, work: Work) -> float:
    """For absolute error, cases come in order of their values."""
    values, rows = problem.target.value, node.sample.rows
    rounding = 0.0 if has_whole_weights(problem, node) else weight * 1e-13
    i, passed = -1, 0.0
    while 2 * passed < weight - rounding:
        i += 1
        passed += work.weight[i] if is_weighted(problem, node) else 1.0
    value = float(values[rows[node.start + i]])
    if 2 * passed > weight + rounding:
        return value
    return max(value / 2 + float(values[rows[node.start + i + 1]]) / 2, value)


def error_around(centre: float, problem: Problem, node: OpenNode, work: Work) -> float:
    """The absolute error, or the Poisson deviance."""
    error, weighted = 0.0, is_weighted(problem, node)
    for i in range(node.size):
        value = float(problem.target.value[node.sample.rows[node.start + i]])
        own = abs(value - centre)
        if problem.parameters.criterion == POISSON:
            own = 2 * half_deviance(value, centre) if centre else 0.0
        error += own * (float(work.weight[i]) if weighted else 1.0)
    return error


def half_deviance(value: float, mean: float) -> float:
    """value·log(value / mean) − (value − mean)."""
    r = (value - mean) / mean
    if r > 1e300:  # the ratio may have overflowed
        return value * (math.log(value) - math.log(mean) - 1)
    return relative_deviance(r) * mean


def relative_deviance(r: float) -> float:
    """The `half_deviance` of 1 + r from 1."""
    if abs(r) < 1e-3:  # the terms all but cancel
        return r * r * (1 / 2 - r * (1 / 6 - r * (1 / 12 - r * (1 / 20 - r / 30))))
    return (1 + r) * math.log1p(r) - r if r > -1 else 1.0


def nearest(x: float) -> int:
    return int(np.rint(x))


def powers_of_two(exponent: int) -> tuple[float, float]:
    """Two factors of 2**exponent, which may itself be beyond a float."""
    return math.ldexp(1.0, exponent >> 1), math.ldexp(1.0, exponent - (exponent >> 1))


def times_two_to(x: float, exponent: int) -> float:
    overflows = x != 0 and math.frexp(x)[1] + exponent > 1024
    return x * np.inf if overflows else math.ldexp(x, exponent)
