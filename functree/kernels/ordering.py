"""A node's cases in order of one feature.

A feature of many values is sorted once, and partitioning keeps it so. One of few values is counted
afresh at each node. A forest that draws under half of the features sorts them at each node.
"""

import math

from functree.kernels.counting import cells_for, counted_items
from functree.kernels.keys import case_at, key_of, merged, rank_at, rank_of, sort_keys
from functree.kernels.records import ABSOLUTE_ERROR, Feature, Items, OpenNode, Scoring, Work
from functree.kernels.sparse import sparse_items


def ordered_items(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """A categorical feature's items are merged, so that each category has one for each class."""
    mergeable = scoring.criterion != ABSOLUTE_ERROR
    countable = len(feature.codes) > 0 and cells_for(feature.width, scoring) <= 4 * node.size + 32
    if mergeable and feature.usual >= 0:
        items = sparse_items(feature, node, scoring, work)
    elif mergeable and countable:
        return counted_items(feature, node, scoring, work)
    else:
        items = ranked_cases(feature, node, scoring, work)
        if feature.line < 0:
            sort_keys(work.keys, node.size, feature.width, work)
    return merged(items, node.size, scoring, work) if mergeable and feature.categorical else items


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
