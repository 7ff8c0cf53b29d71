"""φ(n) = n·log2(n), of which entropy is made.

For counts it is looked up. For scaled masses it takes a logarithm, which is slow, so the scan
interpolates in the table instead, and only the cuts that may be best are scored in full.
"""

import math

from functree.kernels.records import Scoring
from functree.kernels.types import Ints

BITS_PER_NAT = 1.4426950408889634
LOG_BITS = 36  # after the point, in the table
STEP_BITS = 20  # of a place between two entries
CURVED = 8  # before this entry, a straight line will not do
INTERPOLATION_ERROR = 0.19 / CURVED  # in bits times the mass of one entry


def phi(mass: int, scoring: Scoring, x_log_x: Ints) -> int:
    return entropy_term(mass, x_log_x, scoring.scaled, scoring.log_scale, scoring.negligible)


def parted(left: int, total: int, scoring: Scoring, x_log_x: Ints) -> int:
    """φ(left) + φ(right) − φ(total), which is minus the information in the division."""
    sides = phi(left, scoring, x_log_x) + phi(total - left, scoring, x_log_x)
    return sides - phi(total, scoring, x_log_x)


def entropy_term(
    mass: int, x_log_x: Ints, scaled: bool, log_scale: float, negligible: float
) -> int:
    """The scale inside the logarithm adds a linear term, which cancels and keeps these small."""
    if not scaled:
        return int(x_log_x[mass])
    return int(mass * math.log(mass * log_scale) * BITS_PER_NAT) if mass >= negligible else 0


def rough_phi(mass: int, grain: int, x_log_x: Ints) -> int:
    """Of mass / 2**grain, in the table's fixed point."""
    entry = mass >> grain
    if entry < CURVED:
        x = math.ldexp(float(mass), -grain)
        return int(x * math.log(x) * (BITS_PER_NAT * 2.0**LOG_BITS)) if mass else 0
    step = mass >> grain - STEP_BITS & (1 << STEP_BITS) - 1
    return int(x_log_x[entry] + ((x_log_x[entry + 1] - x_log_x[entry]) * step >> STEP_BITS))
