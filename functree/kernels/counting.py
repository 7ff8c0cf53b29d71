"""Items for a feature of few values, by way of a table of ranks × classes.

The table lies after the node's cases in `work.mass` and `work.moment`.
"""

from functree.kernels.keys import key_of
from functree.kernels.records import Feature, Items, OpenNode, Scoring, Work


def counted_items(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    clear_table(feature, node, scoring, work)
    for case in range(node.size):
        count_case(case, feature.codes[node.sample.rows[node.start + case]], node, scoring, work)
    return items_in_table(feature, node, scoring, work)


def cells_for(ranks: int, scoring: Scoring) -> int:
    return ranks * max(scoring.classes, 1)


def clear_table(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> None:
    work.mass[node.size : node.size + cells_for(feature.width, scoring)] = 0
    if not scoring.classes:
        work.moment[node.size : node.size + feature.width] = 0


def count_case(case: int, rank: int, node: OpenNode, scoring: Scoring, work: Work) -> None:
    cell = node.size + cells_for(int(rank), scoring)
    if scoring.classes:
        cell += int(work.label[case])
    else:
        work.moment[cell] += work.moment[case]
    work.mass[cell] += work.mass[case] if scoring.weighted else 1


def items_in_table(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """One for each cell that is not empty."""
    table, classes, count = node.size, max(scoring.classes, 1), 0
    for rank in range(feature.width):
        for k in range(classes):
            cell, kept = table + rank * classes + k, table + count
            mass = int(work.mass[cell])
            work.keys[count], work.label[kept], work.mass[kept] = key_of(rank, kept), k, mass
            work.moment[kept] = 0 if scoring.classes else work.moment[cell]
            count += int(mass > 0)
    return Items(work.keys, count, True, scoring.total)
