"""Sending a node's cases down the branches of its test, keeping presorted features in order."""

import math
from typing import NamedTuple

import numpy as np

from functree.kernels.categories import category_branches
from functree.kernels.charge import add_pooled, pooled
from functree.kernels.keys import LAST_KEY, case_at, case_of, rank_at
from functree.kernels.ordering import ranked_cases
from functree.kernels.records import (
    MISSING_LEFT,
    MISSING_RIGHT,
    WEKA_TOLERANCE,
    CaseTable,
    Feature,
    Lineage,
    OpenNode,
    Problem,
    Scoring,
    Test,
    Work,
)
from functree.kernels.routes import SPREAD
from functree.kernels.summaries import is_weighted
from functree.kernels.thresholds import midpoint
from functree.kernels.types import Int32s, Ints


class Fork(NamedTuple):
    """A test in terms of cells. `members` pairs a category's rank with its branch."""

    branches: int
    threshold: float
    members: list[tuple[int, int]]
    pool: int = -1  # the branch that takes the rare categories together, or -1


class Division(NamedTuple):
    """A node's children. That on branch b has the run of `sample` from `starts[b]` to the next.

    Case i of the node becomes case `place[i]` of the child `branch[i]`. One that J48 spreads is
    instead the `place[i]`th case from the end of each of the `takers`.
    """

    branches: int
    sample: CaseTable
    starts: Ints
    lineages: tuple[Lineage, Lineage]  # of the first child, and of any other
    branch: Int32s
    place: Int32s
    takers: list[int]
    heaviest: int


def child_on(branch: int, division: Division) -> OpenNode:
    start, stop = int(division.starts[branch]), int(division.starts[branch + 1])
    lineage = division.lineages[1] if branch else division.lineages[0]
    return OpenNode(division.sample, start, stop - start, branch, lineage)


def assign_branches(
    problem: Problem, node: OpenNode, test: Test, scoring: Scoring, work: Work
) -> Fork:
    """Fills `work.branch`. J48 has a branch for every category, and none for missing values."""
    feature, j48 = problem.features[test.column], problem.parameters.j48
    if feature.categorical:
        if j48:
            members = [(rank, rank) for rank in range(feature.width - int(feature.missing >= 0))]
            work.by_rank[feature.width - 1] = SPREAD
        else:
            items = pooled(problem, feature, node, scoring, work)
            members = category_branches(problem, test, items, scoring, work)
        branches = 2 if problem.parameters.subsets else len(members)
        pool = add_pooled(problem, feature, node, members, scoring, work)
        for rank, branch in members:
            work.by_rank[rank] = branch
        items = ranked_cases(feature, node, scoring, work)
        for i in range(items.size):
            work.branch[case_at(items, i)] = work.by_rank[rank_at(items, i)]
        return Fork(branches, np.nan, members, pool)

    items, at_cut, next_key = ranked_cases(feature, node, scoring, work), 0, LAST_KEY
    if_missing = SPREAD if j48 else int(test.form != MISSING_LEFT)
    for i in range(items.size):
        rank, key = rank_at(items, i), int(items.keys[i])
        above = int(rank > test.cut)
        work.branch[case_of(key)] = if_missing if rank == feature.missing else above
        at_cut = key if rank == test.cut else at_cut
        next_key = min(next_key, key | LAST_KEY * (1 - above))  # the least above the cut
    a, b = value_of(at_cut, feature, node), value_of(next_key, feature, node)
    return Fork(2, cut_between(a, b, j48), [])


def value_of(key: int, feature: Feature, node: OpenNode) -> float:
    if len(feature.codes):  # its few values are likelier to be in the processor's cache
        return float(feature.distinct[key >> 32])
    return float(feature.values[node.sample.rows[node.start + case_of(key)]])


def cut_between(a: float, b: float, j48: bool) -> float:
    """Infinite where b is missing. J48's middle is later moved down to a value of the table."""
    if math.isnan(b):
        return np.inf
    if j48:
        return a / 2 + b / 2 if a / 2 + b / 2 < b else a
    return midpoint(a, b)


def default_branch(problem: Problem, test: Test, heaviest: int) -> int:
    if problem.parameters.j48:
        return SPREAD
    if test.form == MISSING_LEFT or test.form == MISSING_RIGHT:
        return int(test.form == MISSING_RIGHT)
    return heaviest


def partition_rows(
    problem: Problem, node: OpenNode, branches: int, lineages: tuple[Lineage, Lineage], work: Work
) -> Division:
    """By `work.branch`, in place, keeping the cases' order."""
    heaviest = count_branches(problem, node, branches, work)
    if work.sizes[branches]:
        return share_out(node, branches, lineages, work)
    rows, parts = node.sample.rows, node.sample.parts
    sizes_to_starts(node.start, branches, work)
    for case in range(node.size):
        work.order[moved_to(case, work) - node.start] = rows[node.start + case]
    rows[node.start : node.start + node.size] = work.order[: node.size]
    if len(parts):
        moved = work.deviation
        for case in range(node.size):
            moved[moved_to(case, work) - node.start] = parts[node.start + case]
        parts[node.start : node.start + node.size] = moved[: node.size]
    return Division(
        branches, node.sample, work.sizes, lineages, work.branch, work.place, [], heaviest
    )


def moved_to(case: int, work: Work) -> int:
    """Its place in the children's sample."""
    return int(work.sizes[work.branch[case]] + work.place[case])


def count_branches(problem: Problem, node: OpenNode, branches: int, work: Work) -> int:
    """Fills `work.sizes`, `work.weights` and each case's place in its branch; gives the heaviest.

    The cases to be spread count as one more branch.
    """
    weighted, heaviest = is_weighted(problem, node), 0
    for branch in range(branches + 1):
        work.sizes[branch], work.weights[branch] = 0, 0.0
    if branches == 2 and not problem.parameters.j48:
        return count_two_branches(node, weighted, work)
    for case in range(node.size):
        branch = branches if work.branch[case] == SPREAD else int(work.branch[case])
        work.place[case] = work.sizes[branch]
        work.sizes[branch] += 1
        if weighted:
            work.weights[branch] += work.weight[case]
    for branch in range(branches):
        work.weights[branch] = work.weights[branch] if weighted else work.sizes[branch]
        heaviest = branch if work.weights[branch] > work.weights[heaviest] else heaviest
    return heaviest


def count_two_branches(node: OpenNode, weighted: bool, work: Work) -> int:
    """Sums in variables are quicker than sums in an array, each of which waits for the last."""
    right, left_weight, right_weight = 0, 0.0, 0.0
    for case in range(node.size):
        goes_right, weight = int(work.branch[case]), work.weight[case] if weighted else 1.0
        work.place[case] = right if goes_right else case - right
        right += goes_right
        left_weight += weight * (1 - goes_right)
        right_weight += weight * goes_right
    work.sizes[0], work.sizes[1] = node.size - right, right
    return int(right_weight > left_weight)


def sizes_to_starts(first: int, branches: int, work: Work) -> None:
    """In `work.sizes`, for runs from `first` on. The last is where they end."""
    start = first
    for branch in range(branches + 1):
        work.sizes[branch], start = start, start + int(work.sizes[branch])


def share_out(
    node: OpenNode, branches: int, lineages: tuple[Lineage, Lineage], work: Work
) -> Division:
    """J48 sends a part of each case that lacks the value down every branch that has any weight.

    The children then have more cases than fit in their parent's place, so they get a new table.
    """
    source, spread, known = node.sample, int(work.sizes[branches]), 0.0
    for branch in range(branches):
        known += work.weights[branch]
    takers: list[int] = []
    for branch in range(branches):
        work.weights[branch] = (
            work.weights[branch] / known if known >= WEKA_TOLERANCE else 1 / branches
        )
        if work.weights[branch] > WEKA_TOLERANCE:
            takers.append(branch)
            work.sizes[branch] += spread
    size = node.size + spread * (len(takers) - 1)
    orders = np.empty(len(source.orders) // len(source.rows) * size, np.int32)
    sample = CaseTable(np.empty(size, np.int32), np.empty(size), orders)
    sizes_to_starts(0, branches, work)
    for case in range(node.size):
        row = source.rows[node.start + case]
        part = source.parts[node.start + case] if len(source.parts) else 1.0
        if work.branch[case] != SPREAD:
            at = moved_to(case, work)
            sample.rows[at], sample.parts[at] = row, part
        else:
            work.place[case] = spread - work.place[case]
            for taker in takers:
                at = int(work.sizes[taker + 1] - work.place[case])
                sample.rows[at], sample.parts[at] = row, part * work.weights[taker]
    return Division(branches, sample, work.sizes, lineages, work.branch, work.place, takers, 0)


def partition_orders(
    node: OpenNode, division: Division, first: int, stop: int, spare: Int32s
) -> None:
    """For the presorted lines from `first` to `stop`. Each child's cases stay in order."""
    for line in range(first, stop):
        if division.branches == 2 and len(division.takers) == 0:
            partition_in_two(node, division, line, spare)
        else:
            partition_many_ways(node, division, line, spare)


def partition_in_two(node: OpenNode, division: Division, line: int, spare: Int32s) -> None:
    """Each case is written to both sides, and one side keeps it: a branch would be mispredicted."""
    start = line * len(node.sample.rows) + node.start
    stop, right = start + node.size, 0
    new_left, new_right = 0, 0  # whether a value has begun since that side's last case
    for i in range(start, stop):
        entry = int(node.sample.orders[i])
        moved, goes_right = 2 * int(division.place[entry >> 1]), int(division.branch[entry >> 1])
        new_left, new_right = new_left | entry & 1, new_right | entry & 1
        node.sample.orders[i - right], spare[right] = moved + new_left, moved + new_right
        right += goes_right
        new_left, new_right = new_left & goes_right, new_right & goes_right - 1
    node.sample.orders[stop - right : stop] = spare[:right]


def partition_many_ways(node: OpenNode, division: Division, line: int, spare: Int32s) -> None:
    into, base = division.sample.orders, line * len(division.sample.rows)
    next_free = [base + int(division.starts[branch]) for branch in range(division.branches)]
    rank, last_rank = 0, [0] * division.branches
    start = line * len(node.sample.rows) + node.start
    spare[: node.size] = node.sample.orders[start : start + node.size]
    for i in range(node.size):
        case, rank = spare[i] >> 1, rank + int(spare[i] & 1)
        branch, place = int(division.branch[case]), int(division.place[case])
        if branch != SPREAD:
            into[next_free[branch]] = 2 * place + int(rank != last_rank[branch])
            next_free[branch], last_rank[branch] = next_free[branch] + 1, rank
        else:
            for taker in division.takers:
                own = int(division.starts[taker + 1] - division.starts[taker]) - place
                into[next_free[taker]] = 2 * own + int(rank != last_rank[taker])
                next_free[taker], last_rank[taker] = next_free[taker] + 1, rank
