"""Charging a test for the search that found it: among many tests, one looks good by chance."""

import math

from functree.kernels.categories import categories_in
from functree.kernels.keys import case_at, key_of, merged, rank_at, sort_keys
from functree.kernels.ordering import ordered_items, ranked_cases
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    ENTROPY,
    Feature,
    Items,
    OpenNode,
    Problem,
    Scoring,
    Test,
    Work,
)

# The levels of `Parameters.charge`, past 0 for none.
CHARGE_CATEGORIES = 1
CHARGE_ALL = 2

MOST_PLAIN_CATEGORIES = 10
RARE = 2.5  # rows of the node's average weight


def has_many_categories(problem: Problem, feature: Feature) -> bool:
    return (
        problem.parameters.charge > 0
        and feature.categorical
        and feature.width > MOST_PLAIN_CATEGORIES
    )


def charge_for(problem: Problem, feature: Feature, items: Items, scoring: Scoring) -> float:
    """In the units of a score: k − 1 bits for k categories, or half of log2(cuts) for a number."""
    if problem.parameters.charge < CHARGE_ALL and not has_many_categories(problem, feature):
        return 0.0
    cuts = 0
    for i in range(1, items.size):
        cuts += int(rank_at(items, i) != rank_at(items, i - 1))
    bits = float(cuts) if feature.categorical else math.log2(float(cuts)) / 2
    if scoring.criterion == ENTROPY:
        return scoring.weight / scoring.drop_per_score / scoring.rows * bits
    # With normal errors, each bit of evidence explains 2·ln 2 rows' worth of the impurity.
    return 2 * math.log(2.0) * scoring.perfect_score / scoring.rows * bits


def charged(test: Test, charge: float, scoring: Scoring) -> Test:
    return test._replace(
        score=test.score - charge, charge=charge * (scoring.drop_per_score / scoring.weight)
    )


def rare_ranks(feature: Feature, items: Items, scoring: Scoring, work: Work) -> list[int]:
    """The categories of a row or two, which count as one. Missing values are never among them."""
    rare: list[int] = []
    for category in categories_in(items, work):
        if category.mass * scoring.rows < RARE * items.total and category.rank != feature.missing:
            rare.append(category.rank)
    return rare


def pooled(
    problem: Problem, feature: Feature, node: OpenNode, scoring: Scoring, work: Work
) -> Items:
    """The items in order, with all the rare categories under the rank of the first."""
    items = ordered_items(feature, node, scoring, work)
    if not has_many_categories(problem, feature):
        return items
    rare = rare_ranks(feature, items, scoring, work)
    if len(rare) < 2:
        return items
    for i in range(items.size):
        work.by_rank[rank_at(items, i)] = rank_at(items, i)
    for rank in rare:
        work.by_rank[rank] = rare[0]
    cases = ranked_cases(feature, node, scoring, work)
    for i in range(cases.size):
        work.keys[i] = key_of(work.by_rank[rank_at(cases, i)], case_at(cases, i))
    sort_keys(work.keys, node.size, feature.width, work)
    items = Items(work.keys, node.size, scoring.weighted, scoring.total)
    return items if scoring.criterion == ABSOLUTE_ERROR else merged(items, node.size, scoring, work)


def add_pooled(
    problem: Problem,
    feature: Feature,
    node: OpenNode,
    members: list[tuple[int, int]],
    scoring: Scoring,
    work: Work,
) -> int:
    """List the other rare categories with the first, and give their branch, or -1 for no pool."""
    if not has_many_categories(problem, feature):
        return -1
    rare, pool = rare_ranks(feature, ordered_items(feature, node, scoring, work), scoring, work), -1
    for rank, branch in members:
        pool = branch if len(rare) > 1 and rank == rare[0] else pool
    for i in range(1, len(rare)):
        members.append((rare[i], pool))
    members.sort()
    return pool
