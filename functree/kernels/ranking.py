"""Before growth: ranking the cells of columns, and taking a sample of their order.

Categories have their ranks already. Short columns come many at a time, since a call for each would
take longer than its work.
"""

import math

import numpy as np

from functree.kernels.keys import rank_of
from functree.kernels.logarithms import n_log_n_table
from functree.kernels.records import Feature
from functree.kernels.types import Bytes, Int32s, Ints

__all__ = ["few_ranks", "n_log_n_table", "sampled_orders", "sortable", "surveyed", "with_orders"]

SLOTS = 1024  # in a hash table of up to 256 values
PEEKS = 16


def surveyed(
    columns: list[Feature], size: int, most_codes: int, seek_sparse: bool
) -> list[Feature]:
    """The features, with ranks for those that need no sort: of few values, or sparse."""
    features: list[Feature] = []
    for feature in columns:
        if not feature.categorical:
            codes, first_rows = few_ranks(feature.values.view(np.int64), most_codes)
            if len(codes):
                feature = with_codes(feature, codes, first_rows)
        example = usual_row(feature, size) if seek_sparse else -1
        features.append(as_sparse(feature, size, example) if example >= 0 else feature)
    return features


def with_codes(numeric: Feature, codes: Bytes, first_rows: Ints) -> Feature:
    distinct = np.empty(len(first_rows))
    for rank in range(len(distinct)):
        distinct[rank] = numeric.values[first_rows[rank]]
    return with_width(
        numeric._replace(codes=codes, distinct=distinct), len(distinct), first_rows[-1]
    )


def with_width(numeric: Feature, width: int, last_row: int) -> Feature:
    missing = width - 1 if math.isnan(numeric.values[last_row]) else -1
    return numeric._replace(width=width, missing=missing)


def sort_key(feature: Feature, row: int) -> int:
    if has_ranks(feature):
        return rank_of(feature, row)
    return in_float_order(int(feature.values.view(np.int64)[row]))


def has_ranks(feature: Feature) -> bool:
    return len(feature.codes) > 0 or feature.categorical


def in_float_order(bits: int) -> int:
    """Integers in the order of the floats with these bits, NaN last."""
    return bits ^ (bits >> 63 & 0x7FFFFFFFFFFFFFFF)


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


def usual_row(feature: Feature, size: int) -> int:
    """One whose value three quarters of the rows have, or -1."""
    rows = [peek * size // PEEKS for peek in range(PEEKS)]
    peeked = [(sort_key(feature, row), row) for row in rows]
    peeked.sort()
    usual, example = peeked[PEEKS // 2]
    if peeked[PEEKS // 4][0] != usual and peeked[3 * PEEKS // 4][0] != usual:  # spares a pass
        return -1
    count = 0
    for row in range(size):
        count += int(sort_key(feature, row) == usual)
    return example if 4 * count >= 3 * size else -1


def as_sparse(feature: Feature, size: int, example: int) -> Feature:
    """Only the unusual rows are sorted, and in their midst one `example` of the usual ones."""
    usual = sort_key(feature, example)
    cells = [
        (sort_key(feature, row), row)
        for row in range(size)
        if sort_key(feature, row) != usual or row == example
    ]
    cells.sort()
    unusual, count = np.empty(len(cells) - 1, np.int32), 0
    for _, row in cells:
        if row != example:
            unusual[count], count = row, count + 1
    if has_ranks(feature):
        return feature._replace(usual=rank_of(feature, example), unusual=unusual)
    return with_ranks(feature._replace(unusual=unusual), cells, usual)


def with_ranks(numeric: Feature, cells: list[tuple[int, int]], usual: int) -> Feature:
    """From the sorted keys and rows of some cells. The others have the `usual` key."""
    ranks, usual_rank = [0] * len(cells), 0
    for i in range(1, len(cells)):
        ranks[i] = ranks[i - 1] + int(cells[i][0] != cells[i - 1][0])
        usual_rank = ranks[i] if cells[i][0] == usual else usual_rank
    by_row = np.full(len(numeric.values), usual_rank, np.int32)
    for i in range(len(cells)):
        by_row[cells[i][1]] = ranks[i]
    return with_width(numeric._replace(ranks=by_row, usual=usual_rank), ranks[-1] + 1, cells[-1][1])


def sortable(columns: list[Feature], size: int) -> Ints:
    """Column after column. NumPy sorts these quicker than floats with a NaN among them."""
    keys, first = np.empty(len(columns) * size, np.int64), 0
    for feature in columns:
        for row in range(size):
            keys[first + row] = sort_key(feature, row)
        first += size
    return keys


def with_orders(
    features: list[Feature], keys: Ints, rows: Ints, orders: Int32s, line: int, by_row: bool
) -> list[Feature]:
    """Fill `orders` from the `rows` that sort each column's keys. The first is this `line`."""
    size = len(keys) // len(features)
    for i in range(len(features)):
        feature, first = features[i], i * size
        fills_ranks = by_row and not feature.categorical
        ranks = np.empty(size, np.int32) if fills_ranks else feature.ranks
        rank, previous = -1, keys[first + rows[first]] ^ 1
        for place in range(first, first + size):
            row = rows[place]
            new, previous = int(keys[first + row] != previous), keys[first + row]
            orders[place], rank = 2 * row + new, rank + new
            if fills_ranks:
                ranks[row] = rank
        if not feature.categorical:
            feature = with_width(feature._replace(ranks=ranks), rank + 1, rows[first + size - 1])
        features[i] = feature._replace(line=line + i if line >= 0 else -1)
    return features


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
