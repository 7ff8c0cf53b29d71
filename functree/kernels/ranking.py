"""Before growth: ranking a column, drawing a sample, and the table of logarithms."""

import math

import numpy as np

from functree.kernels.logarithms import LOG_BITS
from functree.kernels.types import Bytes, Int32s, Ints

__all__ = [
    "few_ranks",
    "mark_values",
    "n_log_n_table",
    "ranks_by_row",
    "sampled_orders",
    "sortable",
    "sparse_rows",
]

SLOTS = 1024  # in a hash table of up to 256 values
PEEKS = 16


def few_ranks(bits: Ints, most: int) -> tuple[Bytes, Ints]:
    """Each cell's rank, and the first row of each rank. Neither, if there are more than `most`."""
    slot_bits, slot_code = np.empty(SLOTS, np.int64), np.full(SLOTS, -1, np.int32)
    codes = np.empty(len(bits), np.uint8)
    found: list[tuple[int, int]] = []
    for row in range(len(bits)):
        x = int(bits[row])
        slot = ((x ^ x >> 32) & 0xFFFFFFFF) * 0x61C88647 >> 22 & SLOTS - 1
        while slot_code[slot] >= 0 and slot_bits[slot] != x:
            slot = slot + 1 & SLOTS - 1
        if slot_code[slot] < 0:
            if len(found) == most:
                return np.empty(0, np.uint8), np.empty(0, np.int64)
            slot_bits[slot], slot_code[slot] = x, len(found)
            found.append((in_float_order(x), row))
        codes[row] = slot_code[slot]
    found.sort()
    rank, first_rows = np.empty(len(found), np.uint8), np.empty(len(found), np.int64)
    for place in range(len(found)):
        first_rows[place], rank[codes[found[place][1]]] = found[place][1], place
    for row in range(len(bits)):
        codes[row] = rank[codes[row]]
    return codes, first_rows


def sparse_rows(bits: Ints) -> tuple[int, Int32s]:
    """A row whose value three quarters of them have, and the rows of other values. Or -1."""
    rows = [peek * len(bits) // PEEKS for peek in range(PEEKS)]
    peeked = [(int(bits[row]), row) for row in rows]
    peeked.sort()
    usual, example = peeked[PEEKS // 2]
    if peeked[PEEKS // 4][0] != usual and peeked[3 * PEEKS // 4][0] != usual:  # spares a pass
        return -1, np.empty(0, np.int32)
    count = 0
    for x in bits:
        count += int(x != usual)
    if 4 * count > len(bits):
        return -1, np.empty(0, np.int32)
    others, found, row = np.empty(count, np.int32), 0, 0
    while found < count:
        others[found] = row
        found, row = found + int(bits[row] != usual), row + 1
    return example, others


def in_float_order(bits: int) -> int:
    """Integers in the order of the floats with these bits, NaN last."""
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


def sortable(bits: Ints) -> Ints:
    """NumPy sorts these quicker than floats with a NaN among them."""
    keys = np.empty(len(bits), np.int64)
    for row in range(len(bits)):
        keys[row] = in_float_order(int(bits[row]))
    return keys


def mark_values(bits: Ints, rows: Ints, order: Int32s) -> int:
    """Fill a line of `CaseTable.orders` for these sorted rows, and give the number of values."""
    values, previous = 0, bits[rows[0]] ^ 1
    for i in range(len(rows)):
        new = int(bits[rows[i]] != previous)
        order[i], values, previous = 2 * rows[i] + new, values + new, bits[rows[i]]
    return values


def ranks_by_row(order: Int32s) -> Int32s:
    ranks, rank = np.empty(len(order), np.int32), -1
    for entry in order:
        rank += int(entry & 1)
        ranks[entry >> 1] = rank
    return ranks


def sampled_orders(orders: Int32s, rows: Int32s, size: int, into: Int32s) -> None:
    """From the orders of all `size` rows, those of these rows. `into` may be `orders` itself."""
    case = np.full(size, -1, np.int32)
    for i in range(len(rows)):
        case[rows[i]] = i
    count, new = 0, 0
    for entry in orders:
        if count < len(into):
            own, new = int(case[entry >> 1]), new | int(entry & 1)
            into[count] = 2 * own + new
            count, new = count + int(own >= 0), new & int(own < 0)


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
