"""n·log2(n) in fixed point, for whole n.

As in `measures.exact`, log n adds up the rounded logs of n's prime factors, so sums that are equal
in real arithmetic are equal as integers. The many ties of small nodes then cost nothing.
"""

import math
from functools import cache

import numpy as np

from functree.data.column import Ints

BITS = 36
LARGEST = 1 << 21  # a sum of terms stays below 2**62
ERROR = 32  # bounds the error of a gain, per unit of the node's weight, in units of 2**-BITS
CERTAIN = 32  # up to this weight, gains that are equal here are equal in fact, by enumeration


def n_log_n_table(largest: int) -> Ints:
    """The terms for n from 0 to at least `largest`."""
    return _small_table() if largest <= 4096 else _table(largest)


@cache
def _small_table() -> Ints:
    return _table(4096)


def _table(largest: int) -> Ints:
    n = np.arange(largest + 1)
    factor = n.copy()  # some prime factor of n
    for p in range(2, math.isqrt(largest) + 1):
        if factor[p] == p:
            factor[p * p :: p] = p
    logs = np.zeros(largest + 1, np.intp)
    logs[2:] = np.rint(np.log2(factor[2:]) * 2.0**BITS)
    for power in range(2, largest.bit_length()):  # n / factor lies in an earlier octave
        octave = slice(1 << power, 2 << power)
        logs[octave] += logs.take(n[octave] // factor[octave])
    table = n * logs
    table.flags.writeable = False
    return table
