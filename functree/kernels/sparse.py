"""A node's items for a sparse column, in which most rows have one usual value.

Only the other cases are looked at. The usual value has what they leave of the node's totals.
"""

from functree.kernels.counting import cells_for, clear_table, count_case, items_in_table
from functree.kernels.keys import case_at, key_of, rank_at, rank_of, sort_keys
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
    if len(feature.codes) and cells_for(feature.width, scoring) <= 2 * unusual.size:
        clear_table(feature, node, scoring, work)
        sum_usual(unusual, node.size + cells_for(feature.usual, scoring), scoring, work)
        for i in range(unusual.size):
            count_case(case_at(unusual, i), rank_at(unusual, i), node, scoring, work)
        return items_in_table(feature, node, scoring, work)
    if walks_cases(feature, node):
        sort_keys(work.keys, unusual.size, feature.width, work)
    sums, below = 4 * node.size, 0  # past any that later steps make
    sum_usual(unusual, sums, scoring, work)
    for i in range(unusual.size):
        below += int(rank_at(unusual, i) < feature.usual)
    above, end = unusual.size - below, below
    work.spare[:above] = work.keys[below : unusual.size]
    for k in range(max(scoring.classes, 1)):
        work.keys[end] = key_of(feature.usual, sums + k)
        end += int(work.mass[sums + k] > 0)
    work.keys[end : end + above] = work.spare[:above]
    return unusual._replace(size=end + above)


def sum_usual(unusual: Items, first: int, scoring: Scoring, work: Work) -> None:
    """A sum for each class, from `first` on."""
    for k in range(max(scoring.classes, 1)):
        work.label[first + k], work.moment[first + k] = k, scoring.moments.total
        work.mass[first + k] = work.totals[k] if scoring.classes else scoring.total
    for i in range(unusual.size):
        case = case_at(unusual, i)
        if scoring.classes:
            work.mass[first + work.label[case]] -= work.mass[case]
        else:
            work.mass[first] -= work.mass[case]
            work.moment[first] -= work.moment[case]


def walks_cases(feature: Feature, node: OpenNode) -> bool:
    """Whether they are fewer than the column's unusual rows, which are in order of rank."""
    return node.size <= len(feature.unusual)


def unusual_keys(feature: Feature, node: OpenNode, work: Work) -> int:
    """Into `work.keys`, from the node's cases or from the column's unusual rows."""
    rows, count = node.sample.rows, 0
    if walks_cases(feature, node):
        for case in range(node.size):
            rank = rank_of(feature, rows[node.start + case])
            work.keys[count] = key_of(rank, case)
            count += int(rank != feature.usual)
    else:
        for row in feature.unusual:
            # A row that is not here has a case left over from another node.
            case = min(max(int(work.case_of_row[row]), 0), node.size - 1)
            work.keys[count] = key_of(rank_of(feature, row), case)
            count += int(rows[node.start + case] == row)
    return count
