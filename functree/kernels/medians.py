"""The scan for absolute error. Cases are numbered in order of their values.

They start in one linked list. As each is taken out, the median moves by a step or so, which makes
the scan linear.
"""

import numpy as np

from functree.kernels.keys import case_at, has_bit, lowest_bit
from functree.kernels.records import Items, Scoring, Work
from functree.kernels.types import Floats, Int32s


def absolute_error_scan(items: Items, scoring: Scoring, work: Work) -> float:
    """Also leaves the median deviation of each side in `work.left_value` and `work.right_value`."""
    last = items.size - 1
    work.scores[:last] = 1.0
    work.scores[last] = 0.0
    subtract_errors(items, scoring, False, work.right_value, work)
    subtract_errors(items, scoring, True, work.left_value, work)
    best = 0.0
    for i in range(last):
        best = max(best, work.scores[i])
    return best


def subtract_errors(
    items: Items, scoring: Scoring, backwards: bool, medians: Floats, work: Work
) -> None:
    """Take the items out from one end, and charge each cut with the error of those that remain."""
    previous, following, mass, moment = work.previous, work.following, work.mass, work.moment
    count, total, remaining = items.size, items.total, scoring.moments.total
    for case in range(count):
        previous[case], following[case] = count if case == 0 else case - 1, case + 1
    median, mass_below, moment_below = 0, 0, 0
    for taken in range(count - 1):
        i = count - 1 - taken if backwards else taken
        case = case_at(items, i)
        total, remaining = total - mass[case], remaining - moment[case]
        if case == median and following[case] < count:
            median = int(following[case])
        elif case == median:
            median = int(previous[case])
            mass_below, moment_below = mass_below - mass[median], moment_below - moment[median]
        else:
            was_below = int(case < median)
            mass_below -= mass[case] * was_below
            moment_below -= moment[case] * was_below
        following[previous[case]], previous[following[case]] = following[case], previous[case]

        while 2 * mass_below >= total:
            median = int(previous[median])
            mass_below, moment_below = mass_below - mass[median], moment_below - moment[median]
        while 2 * (mass_below + mass[median]) < total:
            mass_below, moment_below = mass_below + mass[median], moment_below + moment[median]
            median = int(following[median])

        cut, value = i - 1 if backwards else i, work.deviation[median]
        excess = total - 2 * mass_below
        work.scores[cut] -= error_about(value, excess, remaining - 2 * moment_below, scoring)
        upper = following[median] if 2 * (mass_below + mass[median]) == total else median
        medians[cut] = (value + work.deviation[upper]) / 2


def error_about(median: float, mass: int, moment: int, scoring: Scoring) -> float:
    """As a share of the node's, from the sums at or above the median less those below it."""
    return (moment - median * scoring.moments.per_mass * mass) * scoring.moments.to_score


def subset_errors(
    count: int, category_of: Int32s, cases: int, scoring: Scoring, work: Work
) -> Floats:
    """The error of each subset of `count` categories, about its own median.

    One category joins or leaves at a time, and the median walks on from where it was.
    """
    masses, moments = [0] * count, [0] * count  # at or above the median, less those below it
    for case in range(cases):
        masses[category_of[case]] += int(work.mass[case])
        moments[category_of[case]] += int(work.moment[case])
    errors, subset, median = np.zeros(1 << count), 0, 0
    mass, moment = 0, 0  # the same sums, over the subset
    for step in range(1, 1 << count):
        flipped = lowest_bit(step)
        subset ^= 1 << flipped
        sign = 2 * has_bit(subset, flipped) - 1
        mass, moment = mass + sign * masses[flipped], moment + sign * moments[flipped]
        while not 0 < mass <= 2 * work.mass[median] * has_bit(subset, category_of[median]):
            move = 1 if mass > 0 else -1
            case = min(median, median + move)  # which changes sides
            median, category = median + move, int(category_of[case])
            masses[category] -= 2 * move * int(work.mass[case])
            moments[category] -= 2 * move * int(work.moment[case])
            mass -= 2 * move * int(work.mass[case]) * has_bit(subset, category)
            moment -= 2 * move * int(work.moment[case]) * has_bit(subset, category)
        errors[subset] = error_about(work.deviation[median], mass, moment, scoring)
    return errors
