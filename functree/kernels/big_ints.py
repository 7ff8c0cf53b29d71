"""Sums that must be exact, as whole numbers of any length."""

import math
from typing import NamedTuple

import numpy as np

from functree.kernels.keys import bit_length
from functree.kernels.summaries import times_two_to
from functree.kernels.types import Bytes, Floats

FLOAT_BITS = 53
LEAST_EXPONENT = -1074
SPARE_BYTES = 5  # for the sign, and for the carries of any sum


class BigInts(NamedTuple):
    """Each has `width` bytes, lowest first in two's complement, and counts units of 2**exponent."""

    digits: Bytes
    width: int
    exponent: int


def floats_as_big_ints(values: Floats) -> BigInts:
    """Whatever is not positive and finite counts as 0."""
    low, high = 1024, LEAST_EXPONENT
    for x in values:
        if 0 < x < np.inf:
            low, high = min(low, math.frexp(x)[1]), max(high, math.frexp(x)[1])
    width = max(high - low, 0) // 8 + 8 + SPARE_BYTES
    digits = np.zeros(len(values) * width, np.uint8)
    for i in range(len(values)):
        if 0 < values[i] < np.inf:
            fraction, exponent = math.frexp(values[i])
            whole = int(math.ldexp(fraction, FLOAT_BITS)) << (exponent - low) % 8
            for j in range(8):
                digits[i * width + (exponent - low) // 8 + j] = (whole >> 8 * j) & 255
    return BigInts(digits, width, low - FLOAT_BITS)


def add_into(numbers: BigInts, to: int, other: int) -> None:
    digits, width, carry = numbers.digits, numbers.width, 0
    for j in range(width):
        carry += int(digits[to * width + j]) + int(digits[other * width + j])
        digits[to * width + j] = carry & 255
        carry >>= 8


def quotient_rounded_up(numbers: BigInts, i: int, divisor: int) -> float:
    """Number i over `divisor`, rounded up to a float, or 0 if negative. By long division."""
    digits, first, j = numbers.digits, i * numbers.width, numbers.width - 1
    while j >= 0 and digits[first + j] == 0:
        j -= 1
    if j < 0 or digits[first + numbers.width - 1] >= 128:
        return 0.0
    if divisor == 0:
        return np.inf
    quotient, rest = 0, 0
    while quotient < 1 << FLOAT_BITS:
        rest = rest << 8 | (int(digits[first + j]) if j >= 0 else 0)
        quotient, rest, j = quotient << 8 | rest // divisor, rest % divisor, j - 1
    for lower in range(j + 1):
        rest |= int(digits[first + lower])
    exponent = numbers.exponent + 8 * (j + 1)
    excess = max(bit_length(quotient >> FLOAT_BITS), LEAST_EXPONENT - exponent)
    kept = quotient >> min(excess, 62)
    inexact = rest > 0 or kept << min(excess, 62) < quotient
    return times_two_to(float(kept + int(inexact)), exponent + excess)
