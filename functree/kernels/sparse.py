"""A node's items for a sparse column, in which most rows have one usual value.

Only the other cases are looked at. The usual value has what they leave of the node's totals.
"""

from functree.kernels.keys import case_at, key_of, merged, rank_at, rank_of, sort_keys
from functree.kernels.records import Feature, Items, OpenNode, Scoring, Work


def index_cases(node: OpenNode, weighted: bool, work: Work) -> None:
    """Once for each node, if the table has a sparse column."""
    for case in range(node.size):
        work.case_of_row[node.sample.rows[node.start + case]] = case
    if not weighted:
        work.mass[: node.size] = 1


def sparse_items(feature: Feature, node: OpenNode, scoring: Scoring, work: Work) -> Items:
    """The unusual cases in order, and in their midst a sum of the usual ones for each class."""
    unusual = Items(work.keys, unusual_keys(feature, node, work), True, scoring.total)
    # These sums are kept beyond any others that the caller may make of them.
    if len(feature.codes):
        unusual = merged(unusual, 3 * node.size, scoring, work)
    sums, count, below, classes = 4 * node.size, unusual.size, 0, max(scoring.classes, 1)
    for k in range(classes):
        work.label[sums + k], work.moment[sums + k] = k, scoring.moments.total
        work.mass[sums + k] = work.totals[k] if scoring.classes else scoring.total
    for i in range(count):
        case = case_at(unusual, i)
        if scoring.classes:
            work.mass[sums + work.label[case]] -= work.mass[case]
        else:
            work.mass[sums] -= work.mass[case]
            work.moment[sums] -= work.moment[case]
        below += int(rank_at(unusual, i) < feature.usual)

    work.spare[: count - below] = work.keys[below:count]
    end = below
    for k in range(classes):
        work.keys[end] = key_of(feature.usual, sums + k)
        end += int(work.mass[sums + k] > 0)
    work.keys[end : end + count - below] = work.spare[: count - below]
    return unusual._replace(size=end + count - below)


def unusual_keys(feature: Feature, node: OpenNode, work: Work) -> int:
    """Into `work.keys`, from the node's cases or the column's unusual rows, whichever are fewer."""
    rows, count = node.sample.rows, 0
    if node.size <= len(feature.unusual):
        for case in range(node.size):
            rank = rank_of(feature, rows[node.start + case])
            work.keys[count] = key_of(rank, case)
            count += int(rank != feature.usual)
        sort_keys(work.keys, count, feature.width, work)
    else:
        for row in feature.unusual:
            # A row that is not here has a case left over from another node.
            case = min(max(int(work.case_of_row[row]), 0), node.size - 1)
            work.keys[count] = key_of(rank_of(feature, row), case)
            count += int(rows[node.start + case] == row)
    return count
