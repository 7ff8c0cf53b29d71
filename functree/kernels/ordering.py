"""A node's cases in order of one feature.

A feature of many values is sorted once, and partitioning keeps it so. One of few values is counted
afresh at each node. In a forest, each node sorts just the features that it draws.
"""

import math

from functree.kernels.keys import case_at, key_of, mass_at, rank_at, sort_keys
from functree.kernels.records import ABSOLUTE_ERROR, Feature, Items, OpenNode, Scoring, Work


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
    items = Items(work.keys, node.size, scoring.weighted, scoring.total)
    if feature.line < 0:
        for case in range(node.size):
            work.keys[case] = key_of(rank_of(feature, rows[start + case]), case)
    elif len(feature.ranks):
        for i in range(node.size):
            case = int(node.sample.orders[feature.line * len(rows) + start + i]) >> 1
            work.keys[i] = key_of(feature.ranks[rows[start + case]], case)
    else:
        rank_within_node(feature, node, items)
    return items


def rank_within_node(feature: Feature, node: OpenNode, items: Items) -> None:
    """Thresholds need only the order of the values here. Missing keeps its own rank."""
    first, rank = feature.line * len(node.sample.rows) + node.start, -1
    for i in range(node.size):
        entry = int(node.sample.orders[first + i])
        rank += entry & 1
        items.keys[i] = key_of(rank, entry >> 1)
    i = node.size - 1
    last_row = node.sample.rows[node.start + case_at(items, i)]
    if feature.missing >= 0 and math.isnan(feature.values[last_row]):
        while i >= 0 and rank_at(items, i) == rank:
            items.keys[i] = key_of(feature.missing, case_at(items, i))
            i -= 1


def rank_of(feature: Feature, row: int) -> int:
    """Of a feature that is not presorted."""
    return int(feature.codes[row]) if len(feature.codes) else int(feature.ranks[row])


def counted_items(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """Through a table of ranks × classes, whose empty cells are then dropped."""
    table, classes = node.size, max(scoring.classes, 1)
    work.mass[table : table + feature.width * classes] = 0
    if not scoring.classes:
        work.moment[table : table + feature.width] = 0
    sparse = feature.usual >= 0
    for i in range(unusual_cases(feature, node, work) if sparse else node.size):
        case = int(work.spare[i]) if sparse else i
        cell = table + int(feature.codes[node.sample.rows[node.start + case]]) * classes
        if scoring.classes:
            cell += int(work.label[case])
        else:
            work.moment[cell] += work.moment[case]
        work.mass[cell] += work.mass[case] if scoring.weighted else 1
    if sparse:
        fill_in_usual(feature, scoring, work)
    count = 0
    for rank in range(feature.width):
        for k in range(classes):
            cell, kept = table + rank * classes + k, table + count
            work.keys[count], work.label[kept] = key_of(rank, kept), k
            work.mass[kept] = work.mass[cell]
            work.moment[kept] = 0 if scoring.classes else work.moment[cell]
            count += int(work.mass[kept] > 0)
    return Items(work.keys, count, True, scoring.total)


def unusual_cases(feature: Feature, node: OpenNode, work: Work) -> int:
    """Lists them in `work.spare`, from the node's cases or the column's, if those are fewer."""
    rows, count = node.sample.rows, 0
    if node.size <= len(feature.unusual):
        for case in range(node.size):
            work.spare[count] = case
            count += int(feature.codes[rows[node.start + case]] != feature.usual)
    else:
        for row in feature.unusual:
            # A row that is not here has a case left over from another node.
            case = min(max(int(work.case_of_row[row]), 0), node.size - 1)
            work.spare[count] = case
            count += int(rows[node.start + case] == row)
    return count


def fill_in_usual(feature: Feature, scoring: Scoring, work: Work) -> None:
    """A sparse column's usual value has what the others leave of the node's totals."""
    table, classes = scoring.cases, max(scoring.classes, 1)
    for k in range(classes):
        mass = int(work.totals[k]) if scoring.classes else scoring.total
        moment = scoring.moments.total
        for rank in range(feature.width):
            mass -= int(work.mass[table + rank * classes + k])
            moment -= 0 if scoring.classes else int(work.moment[table + rank])
        cell = table + feature.usual * classes + k
        work.mass[cell], work.moment[cell] = mass, moment


def merged(items: Items, scoring: Scoring, work: Work) -> Items:
    """Of items that are cases, or sums in the order that `counted_items` leaves them in."""
    sum_of_class, count, first_of_rank, rank = work.terms, 0, 0, -1
    sum_of_class[: max(scoring.classes, 1)] = -1
    for i in range(items.size):
        case, mass = case_at(items, i), mass_at(items, i, work)
        if rank_at(items, i) != rank:
            rank, first_of_rank = rank_at(items, i), scoring.cases + count
        k = int(work.label[case]) if scoring.classes else 0
        moment = 0 if scoring.classes else int(work.moment[case])
        if sum_of_class[k] < first_of_rank:
            new = scoring.cases + count
            sum_of_class[k], work.keys[count] = new, key_of(rank, new)
            work.label[new], work.mass[new], work.moment[new] = k, 0, 0
            count += 1
        work.mass[sum_of_class[k]] += mass
        work.moment[sum_of_class[k]] += moment
    return Items(work.keys, count, True, scoring.total)
