"""The scan for absolute error. Cases are numbered in order of their values.

They start in one linked list. As each is taken out, the median moves by a step or so, which makes
the scan linear.
"""

from functree.kernels.keys import case_at
from functree.kernels.records import Items, Scoring, Work
from functree.kernels.types import Floats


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
    per_mass = scoring.moments.per_mass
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
        error = (remaining - 2 * moment_below) - value * per_mass * (total - 2 * mass_below)
        work.scores[cut] -= error * scoring.moments.to_score
        upper = following[median] if 2 * (mass_below + mass[median]) == total else median
        medians[cut] = (value + work.deviation[upper]) / 2
