"""Growing nodes: summarise, search, choose, partition, and go on to the children."""

import numpy as np

from functree.kernels.fragments import Fragment, Journal, as_fragment, write_leaf, write_node
from functree.kernels.partition import (
    Division,
    assign_branches,
    child_on,
    cut_between,
    default_branch,
    partition_orders,
    partition_rows,
)
from functree.kernels.records import (
    Lineage,
    OpenNode,
    Problem,
    Scoring,
    Tally,
    Test,
    Work,
)
from functree.kernels.scoring import scoring_of
from functree.kernels.search import search
from functree.kernels.summaries import tally_of
from functree.kernels.ties import NO_TEST, UNDECIDED, choose, leading_columns
from functree.kernels.work import work_for

__all__ = [
    "best_of",
    "cut_between",
    "grow_nodes",
    "grow_roots",
    "leading_columns",
    "partition_orders",
    "slack_of",
    "split_node",
    "tests_of",
]

NODE_COST = 12  # cases that take as long to search as a node takes to set up


def grow_nodes(
    problem: Problem, pending: list[OpenNode], job: int, budget: int
) -> tuple[Fragment, list[OpenNode], list[OpenNode]]:
    """Depth first from a stack of nodes, until more than `budget` cases have been searched.

    Gives what it grew, the nodes still open, and those that a near tie leaves undecided. `job`
    numbers this call, so that a node can say in which fragment its parent is.
    """
    capacity, spent = 0, 0
    for node in pending:
        capacity = max(capacity, node.size)
    work, journal = work_for(problem, capacity), Journal([], [], [])
    undecided: list[OpenNode] = []
    while pending and spent <= budget:
        node = pending.pop()
        tally = tally_of(problem, node, work)
        if not may_split(problem, node, tally):
            write_leaf(journal, node, tally, work)
            continue
        spent += node.size + NODE_COST
        scoring = scoring_of(problem, node, tally, False, work)
        search(problem, node, 0, len(problem.features), scoring, work)
        place = chosen_test(problem, node, work.tests, scoring, work)
        if place == UNDECIDED:
            undecided.append(node)
        elif place == NO_TEST:
            write_leaf(journal, node, tally, work)
        else:
            division = split(problem, node, tally, work.tests[place], job, scoring, journal, work)
            if node.size > 2 and node.lineage.depth + 1 != problem.parameters.max_depth:
                lines = len(node.sample.orders) // len(node.sample.rows)
                partition_orders(node, division, 0, lines, work.order)
            for branch in range(division.branches - 1, -1, -1):
                pending.append(child_on(branch, division))
    return as_fragment(journal), pending, undecided


def grow_roots(
    problems: list[Problem], roots: list[OpenNode], budget: int
) -> list[tuple[Fragment, list[OpenNode], list[OpenNode]]]:
    return [grow_nodes(problems[i], [roots[i]], 0, budget) for i in range(len(roots))]


def may_split(problem: Problem, node: OpenNode, tally: Tally) -> bool:
    parameters = problem.parameters
    return (
        tally.impure
        and node.lineage.depth != parameters.max_depth
        and tally.weight >= parameters.min_split
    )


def chosen_test(
    problem: Problem, node: OpenNode, tests: list[Test], scoring: Scoring, work: Work
) -> int:
    """As `choose`, but NO_TEST if it is clearly below `min_gain`. `limited` judges the rest."""
    place = choose(problem, node, tests, scoring, work)
    if place < 0 or problem.parameters.j48:
        return place
    most = (tests[place].score + scoring.slack) * (scoring.drop_per_score / scoring.weight)
    most += tests[place].charge
    least = problem.parameters.min_gain * (1 - 1e-6)
    return NO_TEST if least and most < least else place


def split(
    problem: Problem,
    node: OpenNode,
    tally: Tally,
    test: Test,
    job: int,
    scoring: Scoring,
    journal: Journal,
    work: Work,
) -> Division:
    """Partition the node's rows by the test, and record the node."""
    fork, above = assign_branches(problem, node, test, scoring, work), node.lineage
    lineage = above._replace(
        depth=above.depth + 1,
        parent=job << 32 | len(journal.nodes),
        least_drop=min(
            above.least_drop, test.score * scoring.drop_per_score + test.charge * scoring.weight
        ),
    )
    by_presence = fork.threshold == np.inf  # which reads an input after all the features' own
    lineages = bounded(lineage, 0 if by_presence else problem.features[test.column].sign, test)
    division = partition_rows(problem, node, fork.branches, lineages, work)
    input = test.column + len(problem.features) * int(by_presence)
    default = default_branch(problem, test, division.heaviest) if fork.pool < 0 else fork.pool
    write_node(journal, node, tally, input, fork, default, work)
    return division


def bounded(lineage: Lineage, sign: int, test: Test) -> tuple[Lineage, Lineage]:
    """For each side of a test. A monotone feature keeps their values apart."""
    if sign == 0:
        return lineage, lineage
    low, high = lineage._replace(upper=test.middle), lineage._replace(lower=test.middle)
    return (low, high) if sign > 0 else (high, low)


# The same steps one at a time, for threads that share a large node and for Python's own questions.


def tests_of(problem: Problem, node: OpenNode, first: int, stop: int, every: bool) -> list[Test]:
    """Those of the columns from `first` to `stop` that may be best, or `every` one."""
    work = work_for(problem, node.size)
    tally = tally_of(problem, node, work)
    if not (every or may_split(problem, node, tally)):
        return []
    search(problem, node, first, stop, scoring_of(problem, node, tally, every, work), work)
    return work.tests


def split_node(
    problem: Problem, node: OpenNode, tests: list[Test], job: int
) -> tuple[Fragment, Division]:
    """By the best test, leaving `partition_orders` to do. If undecided, nothing is grown."""
    work, journal = work_for(problem, node.size), Journal([], [], [])
    tally = tally_of(problem, node, work)
    lineages, place = (node.lineage, node.lineage), NO_TEST
    division = Division(0, node.sample, work.sizes, lineages, work.branch, work.place, [], 0)
    if len(tests):
        scoring = scoring_of(problem, node, tally, False, work)
        place = chosen_test(problem, node, tests, scoring, work)
        if place >= 0:
            division = split(problem, node, tally, tests[place], job, scoring, journal, work)
    if place == NO_TEST:
        write_leaf(journal, node, tally, work)
    return as_fragment(journal), division


def best_of(problem: Problem, node: OpenNode, tests: list[Test]) -> int:
    """The place of the best among tests that are in order, or NO_TEST or UNDECIDED."""
    work = work_for(problem, node.size)
    scoring = scoring_of(problem, node, tally_of(problem, node, work), False, work)
    return choose(problem, node, tests, scoring, work)


def slack_of(problem: Problem, node: OpenNode) -> float:
    work = work_for(problem, node.size)
    return scoring_of(problem, node, tally_of(problem, node, work), False, work).slack
