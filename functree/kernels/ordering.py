"""A node's cases in order of one feature.

A feature of many values is sorted once, and partitioning keeps it so. One of few values is counted
afresh at each node. A forest on a wide table sorts just the features that a node draws.
"""

from functree.kernels.records import ABSOLUTE_ERROR, CASE, Feature, Items, Open, Scoring, Work
from functree.kernels.types import Ints

FEW_KEYS = 24  # up to here, insertion is the quickest sort


def ordered(feature: Feature, node: Open, scoring: Scoring, work: Work) -> Items:
    """A categorical feature's items are merged, so that each category has one for each class."""
    mergeable = scoring.criterion != ABSOLUTE_ERROR
    cells = feature.width * max(scoring.classes, 1)
    if mergeable and len(feature.codes) and cells <= 4 * node.size + 32:
        return counted(feature, node, scoring, work)
    items = ranked_cases(feature, node, scoring, work)
    if feature.line < 0:
        sort_keys(work.keys, node.size, feature.width, work)
    return merged(items, scoring, work) if mergeable and feature.categorical else items


def ranked_cases(feature: Feature, node: Open, scoring: Scoring, work: Work) -> Items:
    """A key for each case, in order only if the feature is presorted."""
    rows = node.sample.rows
    if feature.line >= 0:
        first = feature.line * len(rows) + node.start
        return of_cases(node.sample.keys, first, node.size, scoring, work)
    for case in range(node.size):
        row = rows[node.start + case]
        rank = int(feature.codes[row]) if len(feature.codes) else int(feature.ranks[row])
        work.keys[case] = rank << 32 | case
    return of_cases(work.keys, 0, node.size, scoring, work)


def of_cases(keys: Ints, first: int, count: int, scoring: Scoring, work: Work) -> Items:
    cases = work.label, work.mass, work.moment
    return Items(
        keys,
        first,
        count,
        scoring.weighted,
        cases[0],
        cases[1],
        cases[2],
        work.totals,
        scoring.total,
    )


def of_sums(count: int, scoring: Scoring, work: Work) -> Items:
    sums = work.item_label, work.item_mass, work.item_moment
    return Items(work.keys, 0, count, True, sums[0], sums[1], sums[2], work.totals, scoring.total)


def rearranged(items: Items, keys: Ints, count: int) -> Items:
    """The same items under other keys."""
    return Items(
        keys,
        0,
        count,
        items.weighted,
        items.label,
        items.mass,
        items.moment,
        items.totals,
        items.total,
    )


def rank_at(items: Items, i: int) -> int:
    return int(items.keys[items.first + i] >> 32)


def mass_at(items: Items, i: int) -> int:
    return int(items.mass[items.keys[items.first + i] & CASE]) if items.weighted else 1


def counted(feature: Feature, node: Open, scoring: Scoring, work: Work) -> Items:
    """Through a table of ranks × classes, whose empty cells are then dropped."""
    codes, rows, mass, moment = feature.codes, node.sample.rows, work.item_mass, work.item_moment
    classes = max(scoring.classes, 1)
    for cell in range(feature.width * classes):
        mass[cell], moment[cell] = 0, 0
    if scoring.classes:
        for case in range(node.size):
            cell = int(codes[rows[node.start + case]]) * classes + int(work.label[case])
            mass[cell] += work.mass[case] if scoring.weighted else 1
    else:
        for case in range(node.size):
            cell = int(codes[rows[node.start + case]])
            mass[cell] += work.mass[case] if scoring.weighted else 1
            moment[cell] += work.moment[case]
    count = 0
    for rank in range(feature.width):
        for k in range(classes):
            own, own_moment = mass[rank * classes + k], moment[rank * classes + k]
            work.keys[count], work.item_label[count] = rank << 32 | count, k
            mass[count], moment[count] = own, own_moment
            count += int(own > 0)
    return of_sums(count, scoring, work)


def merged(items: Items, scoring: Scoring, work: Work) -> Items:
    item_of_class, count, first_of_rank, rank = work.terms, 0, 0, -1
    for k in range(max(scoring.classes, 1)):
        item_of_class[k] = -1
    for i in range(items.size):
        case, mass = items.keys[items.first + i] & CASE, mass_at(items, i)
        if rank_at(items, i) != rank:
            rank, first_of_rank = rank_at(items, i), count
        k = int(items.label[case]) if scoring.classes else 0
        if item_of_class[k] < first_of_rank:
            item_of_class[k], work.keys[count], work.item_label[count] = (
                count,
                rank << 32 | count,
                k,
            )
            work.item_mass[count], work.item_moment[count] = 0, 0
            count += 1
        work.item_mass[item_of_class[k]] += mass
        work.item_moment[item_of_class[k]] += 0 if scoring.classes else items.moment[case]
    return of_sums(count, scoring, work)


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
    for i in range(count if passes % 2 else 0):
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
