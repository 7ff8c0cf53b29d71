"""Leaving out the cuts that cannot be best, where a scan is dear enough to pay for it.

Entropy and Gini are concave, so within a run of cases of one class, a cut scores less than one of
its neighbours (Fayyad and Irani, 1992). Such a run can be scanned as one item.
"""

import numpy as np

from functree.kernels.criteria import ANY_SCORE
from functree.kernels.keys import case_at, key_of, mass_at, rank_at
from functree.kernels.records import Feature, Items, OpenNode, Problem, Scoring, Work
from functree.kernels.thresholds import known_items

FEWEST_TO_MERGE = 10  # cases
LIGHTEST_TO_MERGE = 1e-3  # of the mean weight; cuts on both sides of a lighter case may tie


def should_merge_runs(
    problem: Problem, feature: Feature, node: OpenNode, items: Items, scoring: Scoring, work: Work
) -> bool:
    """Scaled masses are slow to score, and a column with missing values is scanned twice."""
    if scoring.classes == 0 or scoring.slack == ANY_SCORE or problem.parameters.monotone:
        return False
    if items.size != node.size or node.size < FEWEST_TO_MERGE:
        return False
    if scoring.scaled:  # then the first case is the lightest
        return int(work.mass[0]) > LIGHTEST_TO_MERGE * scoring.total / node.size
    return rank_at(items, items.size - 1) == feature.missing


def merged_runs(feature: Feature, cases: Items, scoring: Scoring, work: Work) -> Items:
    """An item for each run, under its last rank, and then one for each class of missing values."""
    known, known_mass = cases._replace(size=known_items(cases, feature.missing)), cases.total
    sums = cases.size  # where the sums of cases start in `work`
    lacking = work.left  # the mass of each class among the missing values
    lacking[: scoring.classes] = 0
    for i in range(known.size, cases.size):
        lacking[work.label[case_at(cases, i)]] += mass_at(cases, i, work)
        known_mass -= mass_at(cases, i, work)
    count = find_runs(known._replace(total=known_mass), int(np.ceil(scoring.min_mass)), work)
    for run in range(count):
        last = work.cuts[run + 1] - 1
        work.label[sums + run] = work.label[case_at(cases, last)]
        work.mass[sums + run] = work.passed[run + 1] - work.passed[run]
        work.keys[run] = key_of(rank_at(cases, last), sums + run)
    for k in range(scoring.classes):
        work.label[sums + count], work.mass[sums + count] = k, lacking[k]
        work.keys[count] = key_of(feature.missing, sums + count)
        count += int(lacking[k] > 0)
    return Items(work.keys, count, True, cases.total)


def find_runs(cases: Items, min_mass: int, work: Work) -> int:
    """Their number. Run j starts at `work.cuts[j]`, after a mass of `work.passed[j]`.

    A cut is left out only if both its neighbours are allowed, since one of them must stand for it.
    """
    count, passed, label = 0, 0, -1
    earlier, here = 0, 0  # whether the cuts before the last case and before this one are allowed
    for i in range(cases.size):
        work.cuts[count], work.passed[count] = i, passed
        own, passed = int(work.label[case_at(cases, i)]), passed + mass_at(cases, i, work)
        later = 0
        if min_mass <= passed <= cases.total - min_mass:
            later = int(rank_at(cases, i) != rank_at(cases, i + 1))
        count += 1 - (int(own == label) & earlier & later)
        label, earlier, here = own, here, later
    work.cuts[count], work.passed[count] = cases.size, passed
    return count
