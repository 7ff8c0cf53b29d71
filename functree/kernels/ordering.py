"""A node's cases in order of one feature.

A feature of many values is sorted once, and partitioning keeps it so. One of few values is counted
afresh at each node. On a wide table, each node sorts just the features that it looks at.
"""

import math

from functree.kernels.records import ABSOLUTE_ERROR, CASE, Feature, Items, OpenNode, Scoring, Work
from functree.kernels.types import Ints

FEW_KEYS = 24  # up to here, insertion is the quickest sort


def ordered_items(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """A categorical feature's items are merged, so that each category has one for each class."""
    mergeable = scoring.criterion != ABSOLUTE_ERROR
    cells = feature.width * max(scoring.classes, 1)
    if mergeable and len(feature.codes) and cells <= 4 * node.size + 32:
        return counted_items(feature, node, scoring, work)
    items = ranked_cases(feature, node, scoring, work)
    if feature.line < 0:
        sort_keys(work.keys, node.size, feature.width, work)
    return merged(items, scoring, work) if mergeable and feature.categorical else items


def ranked_cases(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """A key for each case, in order only if the feature is presorted."""
    rows, start = node.sample.rows, node.start
    if feature.line < 0:
        for case in range(node.size):
            work.keys[case] = rank_of(feature, rows[start + case]) << 32 | case
    elif len(feature.ranks):
        for i in range(node.size):
            case = int(node.sample.orders[feature.line * len(rows) + start + i]) >> 1
            work.keys[i] = int(feature.ranks[rows[start + case]]) << 32 | case
    else:
        rank_within_node(feature, node, work.keys)
    return Items(work.keys, node.size, scoring.weighted, scoring.total)


def rank_within_node(feature: Feature, node: OpenNode, keys: Ints) -> None:
    """Thresholds need only the order of the values here. Missing keeps its own rank."""
    first, rank = feature.line * len(node.sample.rows) + node.start, -1
    for i in range(node.size):
        entry = int(node.sample.orders[first + i])
        rank += entry & 1
        keys[i] = rank << 32 | entry >> 1
    if feature.missing >= 0:
        last = node.size - 1
        if math.isnan(feature.values[node.sample.rows[node.start + (keys[last] & CASE)]]):
            while last >= 0 and keys[last] >> 32 == rank:
                keys[last] = feature.missing << 32 | keys[last] & CASE
                last -= 1


def rank_of(feature: Feature, row: int) -> int:
    """Of a feature that is not presorted."""
    return int(feature.codes[row]) if len(feature.codes) else int(feature.ranks[row])


def rank_at(items: Items, i: int) -> int:
    return int(items.keys[i] >> 32)


def mass_at(items: Items, i: int, work: Work) -> int:
    return int(work.mass[items.keys[i] & CASE]) if items.weighted else 1


def counted_items(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """Through a table of ranks × classes, whose empty cells are then dropped."""
    table, classes = node.size, max(scoring.classes, 1)
    for cell in range(table, table + feature.width * classes):
        work.mass[cell], work.moment[cell] = 0, 0
    for case in range(node.size):
        cell = table + int(feature.codes[node.sample.rows[node.start + case]]) * classes
        if scoring.classes:
            cell += int(work.label[case])
        else:
            work.moment[cell] += work.moment[case]
        work.mass[cell] += work.mass[case] if scoring.weighted else 1
    count = 0
    for rank in range(feature.width):
        for k in range(classes):
            cell, kept = table + rank * classes + k, table + count
            work.keys[count], work.label[kept] = rank << 32 | kept, k
            work.mass[kept], work.moment[kept] = work.mass[cell], work.moment[cell]
            count += int(work.mass[kept] > 0)
    return Items(work.keys, count, True, scoring.total)


def merged(items: Items, scoring: Scoring, work: Work) -> Items:
    """Of items that are cases, or sums in the order that `counted_items` leaves them in."""
    sum_of_class, count, first_of_rank, rank = work.terms, 0, 0, -1
    for k in range(max(scoring.classes, 1)):
        sum_of_class[k] = -1
    for i in range(items.size):
        case, mass = items.keys[i] & CASE, mass_at(items, i, work)
        if rank_at(items, i) != rank:
            rank, first_of_rank = rank_at(items, i), scoring.cases + count
        k = int(work.label[case]) if scoring.classes else 0
        moment = 0 if scoring.classes else int(work.moment[case])
        if sum_of_class[k] < first_of_rank:
            new = scoring.cases + count
            sum_of_class[k], work.keys[count] = new, rank << 32 | new
            work.label[new], work.mass[new], work.moment[new] = k, 0, 0
            count += 1
        work.mass[sum_of_class[k]] += mass
        work.moment[sum_of_class[k]] += moment
    return Items(work.keys, count, True, scoring.total)


def sort_keys(keys: Ints, count: int, width: int, work: Work) -> None:
    """By insertion, or else by one digit of the ranks at a time, the lowest first."""
    if count <= FEW_KEYS:
        for i in range(1, count):
            key, j = keys[i], i
            while j > 0 and keys[j - 1] > key:
                keys[j] = keys[j - 1]
                j -= 1
            keys[j] = key
        return
    bits, most = bit_length(width - 1), min(bit_length(count) + 1, 11)
    passes = (bits + most - 1) // most
    digit = (bits + passes - 1) // max(passes, 1)
    for done in range(passes):
        if done % 2:
            sort_by_digit(work.spare, keys, count, 32 + done * digit, digit, work)
        else:
            sort_by_digit(keys, work.spare, count, 32 + done * digit, digit, work)
    if passes % 2:
        for i in range(count):
            keys[i] = work.spare[i]


def sort_by_digit(source: Ints, into: Ints, count: int, shift: int, bits: int, work: Work) -> None:
    place, mask = work.by_rank, (1 << bits) - 1
    for digit in range(mask + 2):
        place[digit] = 0
    for i in range(count):
        place[(source[i] >> shift & mask) + 1] += 1
    for digit in range(mask):
        place[digit + 1] += place[digit]
    for i in range(count):
        own = source[i] >> shift & mask
        into[place[own]] = source[i]
        place[own] += 1


def bit_length(n: int) -> int:
    bits = 0
    while n >> bits:
        bits += 1
    return bits
