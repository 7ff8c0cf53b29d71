"""Amounts that compare as real numbers do: integers counting units of 1 / ONE, or fractions.

The logarithm of n is the sum of the rounded logarithms of its prime factors. Sums of n·log n that
are equal in real arithmetic are therefore equal here, and unequal ones differ unless they agree
to some 70 digits.
"""

import math
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from functools import cache, lru_cache, reduce
from operator import or_

import numpy as np

from functree.kernels.big_ints import SPARE_BYTES, BigInts
from functree.kernels.types import Floats, Ints

type Amount = int | Fraction

UNIT_BITS = 1200  # finer than any float
ONE = 1 << UNIT_BITS
MOST_EXACT_WEIGHT = 2**40  # factoring takes too long beyond this
_LOG_BITS = 280
_DECIMAL = Context(prec=95)
_LN_2 = _DECIMAL.ln(2)


@lru_cache(maxsize=1 << 14)
def n_log_n(n: int) -> int:
    """n·log2(n), and 0 for 0.

    >>> n_log_n(8) == 24 * ONE and 2 * n_log_n(6) == 6 * n_log_n(2) + 4 * n_log_n(3)
    True
    """
    return n * _log(n) << UNIT_BITS - _LOG_BITS if n else 0


def amount(x: float) -> int:
    """A finite float, exactly."""
    numerator, denominator = x.as_integer_ratio()
    return numerator << UNIT_BITS + 1 - denominator.bit_length()


def nearest_float(value: Amount, per: Amount = ONE) -> float:
    """The float nearest to value / per."""
    try:
        return float(value / per)
    except OverflowError:
        return math.inf


def as_big_ints(values: Sequence[Amount]) -> BigInts:
    """For the kernels. A fraction of a unit is dropped, unless it is all that there is."""
    whole = [x if type(x) is int else math.floor(x) or int(x > 0) for x in values]
    bits = reduce(or_, map(abs, whole)) or 1
    zeros = (bits & -bits).bit_length() - 1
    width = (bits.bit_length() - zeros) // 8 + 1 + SPARE_BYTES
    zero = bytes(width)
    digits = [(x >> zeros).to_bytes(width, "little", signed=True) if x else zero for x in whole]
    return BigInts(np.frombuffer(bytearray().join(digits), np.uint8), width, zeros - UNIT_BITS)


@lru_cache(maxsize=1 << 14)
def _log(n: int) -> int:
    root = math.isqrt(n)
    for bits in (6, 12, 20):  # most numbers have a small factor
        primes = _primes(bits)
        trials = primes[: primes.searchsorted(root, "right")]
        if len(factors := trials[n % trials == 0]):
            return _log(int(factors[0])) + _log(n // int(factors[0]))
        if root < 1 << bits:
            break
    return round(Fraction(_DECIMAL.divide(_DECIMAL.ln(n), _LN_2)) * (1 << _LOG_BITS))


@cache
def _primes(bits: int) -> Ints:
    """Those below 2**bits."""
    prime = np.arange(1 << bits) > 1
    for p in range(2, (1 << bits // 2) + 1):
        prime[p * p :: p] = False
    return prime.nonzero()[0]


def unit_for(values: Floats | Ints) -> float:
    """A power of two near the largest. In it, squares stay in range and no digit is lost."""
    return math.ldexp(0.5, math.frexp(np.abs(values).max(initial=0))[1])
