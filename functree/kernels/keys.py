"""Reading, merging and sorting keys. A key is `rank << 32 | case`, so they sort as cells do."""

from functree.kernels.records import Feature, Items, Scoring, Work
from functree.kernels.types import Ints

LAST_KEY = 0x7FFFFFFF << 32
FEW_KEYS = 24  # up to here, insertion is the quickest sort


def key_of(rank: int, case: int) -> int:
    return int(rank) << 32 | int(case)


def rank_of(feature: Feature, row: int) -> int:
    """The feature must have `codes` or `ranks`."""
    return int(feature.codes[row]) if len(feature.codes) else int(feature.ranks[row])


def rank_at(items: Items, i: int) -> int:
    return int(items.keys[i] >> 32)


def case_at(items: Items, i: int) -> int:
    return case_of(int(items.keys[i]))


def case_of(key: int) -> int:
    return key & 0xFFFFFFFF


def mass_at(items: Items, i: int, work: Work) -> int:
    return int(work.mass[case_at(items, i)]) if items.weighted else 1


def merged(items: Items, first: int, scoring: Scoring, work: Work) -> Items:
    """One item for each rank and class, whose sums are kept from `first` on."""
    sum_of_class, count, first_of_rank, rank = work.terms, 0, 0, -1
    sum_of_class[: max(scoring.classes, 1)] = -1
    for i in range(items.size):
        case, mass = case_at(items, i), mass_at(items, i, work)
        if rank_at(items, i) != rank:
            rank, first_of_rank = rank_at(items, i), first + count
        k = int(work.label[case]) if scoring.classes else 0
        moment = 0 if scoring.classes else int(work.moment[case])
        if sum_of_class[k] < first_of_rank:
            new = first + count
            sum_of_class[k], work.keys[count] = new, key_of(rank, new)
            work.label[new], work.mass[new], work.moment[new] = k, 0, 0
            count += 1
        work.mass[sum_of_class[k]] += mass
        work.moment[sum_of_class[k]] += moment
    return Items(work.keys, count, True, scoring.total)


def sort_keys(keys: Ints, count: int, width: int, work: Work) -> None:
    """By insertion, or else by one digit of the ranks at a time, the lowest first."""
    if count <= FEW_KEYS:
        for i in range(1, count):
            insert_key(keys[i], keys, i)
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
        keys[:count] = work.spare[:count]


def insert_key(key: int, keys: Ints, count: int) -> None:
    """Among `count` that are in order. It passes them all, as an early stop is mispredicted."""
    carried = int(key)
    for j in range(count):
        keys[j], carried = min(int(keys[j]), carried), max(int(keys[j]), carried)
    keys[count] = carried


def sort_by_digit(source: Ints, into: Ints, count: int, shift: int, bits: int, work: Work) -> None:
    place, mask = work.by_rank, (1 << bits) - 1
    place[: mask + 2] = 0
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


def has_bit(bits: int, place: int) -> int:
    return (bits >> int(place)) & 1


def lowest_bit(n: int) -> int:
    """The place of the lowest 1, which is the bit that step n of a Gray code flips."""
    place = 0
    while not has_bit(n, place):
        place += 1
    return place
