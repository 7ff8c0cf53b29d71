"""φ(n) = n·log2(n), of which entropy is made.

For counts it is looked up. For scaled masses it takes a logarithm, which is slow, so the scan
interpolates in the table instead, and only the cuts that may be best are scored in full.
"""

import math

import numpy as np

from functree.kernels.records import Logs, Scoring
from functree.kernels.types import Ints

BITS_PER_NAT = 1.4426950408889634
LOG_BITS = 36  # after the point, in the table
STEP_BITS = 20  # of a place between two entries
FIRST_INTERPOLATED = 8
# The chord from n to n + 1 is at most 1 / (8n·ln 2) above φ. The rest allows for rounding.
INTERPOLATION_ERROR = 0.19 / FIRST_INTERPOLATED


def n_log_n_table(largest: int) -> Ints:
    """n·log2(n) in fixed point, for n up to `largest`.

    log n adds up the rounded logs of n's prime factors, so sums that are equal in real arithmetic
    are equal as integers. The error of a gain is at most 32 units for each unit of weight.
    """
    logs = np.zeros(largest + 1, np.int64)
    for p in range(2, largest + 1):
        if logs[p] == 0:  # a prime
            log, power = int(np.rint(math.log(p) / math.log(2.0) * 2.0**LOG_BITS)), p
            while power <= largest:
                for times in range(1, largest // power + 1):
                    logs[times * power] += log
                power *= p
    for n in range(largest + 1):
        logs[n] *= n
    return logs


def phi(mass: int, scoring: Scoring, x_log_x: Ints) -> int:
    return entropy_term(mass, x_log_x, scoring.scaled, scoring.logs)


def information_in_cut(left: int, total: int, scoring: Scoring, x_log_x: Ints) -> int:
    """Of dividing a mass in two, times that mass."""
    return phi(total, scoring, x_log_x) - both_sides(left, total, scoring, x_log_x)


def both_sides(left: int, total: int, scoring: Scoring, x_log_x: Ints) -> int:
    return phi(left, scoring, x_log_x) + phi(total - left, scoring, x_log_x)


def scanned_sides(left: int, total: int, scoring: Scoring, shift: int, x_log_x: Ints) -> int:
    """`both_sides`, interpolated unless `shift` is 0."""
    if scoring.scaled and shift:
        return interpolated_phi(left, shift, x_log_x) + interpolated_phi(
            total - left, shift, x_log_x
        )
    return both_sides(left, total, scoring, x_log_x)


def entropy_term(mass: int, x_log_x: Ints, scaled: bool, logs: Logs) -> int:
    """The scale inside the logarithm adds a linear term, which cancels and keeps these small."""
    if not scaled:
        return int(x_log_x[mass])
    return int(mass * math.log(mass * logs.scale) * BITS_PER_NAT) if mass >= logs.negligible else 0


def interpolated_phi(mass: int, shift: int, x_log_x: Ints) -> int:
    """Of mass / 2**shift, in the table's fixed point."""
    entry = mass >> shift
    if entry < FIRST_INTERPOLATED:
        x = math.ldexp(float(mass), -shift)
        return int(x * math.log(x) * (BITS_PER_NAT * 2.0**LOG_BITS)) if mass else 0
    step = (mass >> (shift - STEP_BITS)) & ((1 << STEP_BITS) - 1)
    return int(x_log_x[entry] + ((x_log_x[entry + 1] - x_log_x[entry]) * step >> STEP_BITS))
