"""Impurities in exact arithmetic.

A logarithm is the sum of those of its argument's prime factors, each kept to 256 binary places.
Scores that are equal as real numbers are therefore equal here, and so are their ratios.
"""

import math
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction
from functools import lru_cache

ONE = 1 << 256
_DIGITS = Context(prec=100)


def entropy(counts: Sequence[int]) -> Fraction:
    """N·H = N log N − Σ n log n, in bits.

    >>> entropy([2, 2]), entropy([3, 4]) == entropy([1, 6]) + entropy([2, 1])
    (Fraction(4, 1), True)
    """
    total = sum(counts)
    return Fraction(total * _log(total) - sum(n * _log(n) for n in counts), ONE)


def rounded_entropy(counts: Sequence[int]) -> Fraction:
    """N·H = Σ n log(N/n) to a float's precision, for counts too long to factorise."""
    total = sum(counts)

    def log_ratio(n: int) -> float:
        return math.log1p((total - n) / n) if 2 * n > total else math.log(total) - math.log(n)

    nats = sum(n / total * log_ratio(n) for n in counts if n)
    return total * Fraction(nats / math.log(2))


def gini(counts: Sequence[int]) -> Fraction:
    """N·Gini = N − Σ n² / N.

    >>> gini([3, 1])
    Fraction(3, 2)
    """
    total = sum(counts)
    return Fraction(total * total - sum(n * n for n in counts), total)


@lru_cache(maxsize=1 << 16)
def ln(n: int) -> int:
    """The natural logarithm in units of 1/ONE, and 0 for 0."""
    return n and int(Fraction(_DIGITS.ln(n)) * ONE)


def root(value: Fraction) -> Fraction:
    """The square root to 64 bits or more, at any scale."""
    return Fraction(math.isqrt(value.numerator * value.denominator << 128), value.denominator << 64)


def as_integers(values: Sequence[float]) -> tuple[list[int], int]:
    """The numerators of some floats over their common denominator, and that denominator.

    >>> as_integers([0.5, 3.0])
    ([1, 6], 2)
    """
    ratios = [value.as_integer_ratio() for value in values]
    common = max(denominator for _, denominator in ratios)
    return [numerator * (common // denominator) for numerator, denominator in ratios], common


@lru_cache(maxsize=1 << 16)
def _log(n: int) -> int:
    if n < 2:
        return 0
    for factor in range(2, math.isqrt(n) + 1):
        if n % factor == 0:
            return _log(factor) + _log(n // factor)
    return int(Fraction(_DIGITS.divide(_DIGITS.ln(n), _DIGITS.ln(2))) * ONE)
