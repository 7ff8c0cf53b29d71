"""Before and after growth: ranking a column, drawing a sample, and putting nodes in preorder."""

import math

import numpy as np

from functree.kernels.records import CASE
from functree.kernels.scoring import LOG_BITS
from functree.kernels.types import Bytes, Floats, Int32s, Ints

__all__ = ["few_ranks", "keys_in_order", "n_log_n_table", "preorder", "sampled_keys", "sortable"]


def few_ranks(values: Floats, most: int) -> tuple[Bytes, int, bool]:
    """Each cell's rank, the number of ranks, and whether the last is missing. 0 if over `most`."""
    distinct, count, missing = np.empty(most + 1), 0, False
    for x in values:
        if math.isnan(x):
            missing = True
            continue
        place = places_below(distinct, count, x)
        if place == count or distinct[place] != x:
            if count == most:
                return np.empty(0, np.uint8), 0, False
            for i in range(count, place, -1):
                distinct[i] = distinct[i - 1]
            distinct[place] = x
            count += 1
    codes = np.empty(len(values), np.uint8)
    for row in range(len(values)):
        codes[row] = (
            count if math.isnan(values[row]) else places_below(distinct, count, values[row])
        )
    return codes, count + int(missing), missing


def places_below(ascending: Floats, count: int, x: float) -> int:
    low, size = 0, count
    while size > 1:
        half = size >> 1
        low += half * int(ascending[low + half - 1] < x)
        size -= half
    return low + int(size > 0 and ascending[low] < x)


def sortable(bits: Ints, keys: Ints) -> None:
    """Integers in the order of the floats with these bits, NaN last. NumPy sorts them quicker."""
    for row in range(len(bits)):
        keys[row] = bits[row] ^ (bits[row] >> 63 & 0x7FFFFFFFFFFFFFFF)


def keys_in_order(bits: Ints, order: Ints, keys: Ints) -> int:
    """Fill `keys` for the rows in this order, and give the number of ranks."""
    rank, previous = 0, bits[order[0]]
    for i in range(len(order)):
        rank += int(bits[order[i]] != previous)
        previous = bits[order[i]]
        keys[i] = rank << 32 | order[i]
    return rank + 1


def sampled_keys(keys: Ints, rows: Int32s, size: int, into: Ints) -> None:
    """From lines of keys for all `size` rows, those for these rows. `into` may be `keys` itself."""
    case = np.full(size, -1, np.int32)
    for i in range(len(rows)):
        case[rows[i]] = i
    count = 0
    for key in keys:
        if count < len(into):
            own = int(case[key & CASE])
            into[count] = key - (key & CASE) + own
            count += int(own >= 0)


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


def preorder(parent: Ints, branch: Int32s, branches: Int32s) -> Ints:
    """The nodes in preorder, given the parent of each but the first."""
    first_child, children = np.empty(len(parent), np.int64), np.empty(len(parent), np.int64)
    taken = 0
    for node in range(len(parent)):
        first_child[node] = taken
        taken += int(branches[node])
    for node in range(1, len(parent)):
        children[first_child[parent[node]] + branch[node]] = node
    order, pending = np.empty(len(parent), np.int64), [0]
    for i in range(len(order)):
        node = pending.pop()
        order[i] = node
        for child in range(branches[node] - 1, -1, -1):
            pending.append(int(children[first_child[node] + child]))
    return order
