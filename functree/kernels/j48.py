"""How C4.5 release 8 offers and chooses tests, with Weka's tolerances.

A test's `score` is here its gain in bits on the known cases, times their share of the weight.
"""

import math

from functree.kernels.categories import many_way_terms
from functree.kernels.criteria import ANY_SCORE, entropy_scan
from functree.kernels.keys import case_at, mass_at, rank_at
from functree.kernels.logarithms import BITS_PER_NAT, both_sides, phi
from functree.kernels.records import (
    MANY_WAY,
    NONE_MISSING,
    WEKA_TOLERANCE,
    Feature,
    Items,
    OpenNode,
    Problem,
    Scoring,
    Test,
    Work,
)
from functree.kernels.thresholds import known_items

GAP = 1e-5  # neighbours closer than this are one value
MOST_REQUIRED = 25.0  # caps the weight that a side of a threshold needs
MOST_IGNORED = 2e-5  # bits in a term of the gain, whose weight is too small for Weka to count
NEARLY_AVERAGE = 1e-3


def add_j48_test(
    problem: Problem, node: OpenNode, column: int, items: Items, scoring: Scoring, work: Work
) -> None:
    """Add the column's one test to `work.tests`, if it has one that is admissible."""
    feature = problem.features[column]
    count = known_items(items, feature.missing)
    total = items.total + add_missing(items, count, -1, work)
    known = items._replace(size=count, total=total)
    if count and feature.categorical:
        add_many_way(problem, column, known, scoring, work)
    elif count:
        add_threshold(problem, node, column, known, scoring, work)
    add_missing(items, count, 1, work)


def add_missing(items: Items, known: int, sign: int, work: Work) -> int:
    """Take the missing values out of the class totals, or put them back. Gives the change."""
    change = 0
    for i in range(known, items.size):
        mass = sign * mass_at(items, i, work)
        work.totals[work.label[case_at(items, i)]] += mass
        change += mass
    return change


def add_many_way(problem: Problem, column: int, known: Items, scoring: Scoring, work: Work) -> None:
    _, second, branches, score = many_way_terms(known, scoring, problem.target.x_log_x, work)
    if second and problem.parameters.min_leaf - second / scoring.unit < WEKA_TOLERANCE:
        gain = weka_gain(float(score), known, scoring)
        information = weka_information(problem, branches, known, scoring)
        work.tests.append(Test(column, 0, MANY_WAY, gain, information))


def add_threshold(
    problem: Problem, node: OpenNode, column: int, known: Items, scoring: Scoring, work: Work
) -> None:
    """The cut of largest gain, charged for the cuts tried."""
    feature, x_log_x = problem.features[column], problem.target.x_log_x
    required = 0.1 * (known.total / scoring.unit) / problem.target.classes
    if required - problem.parameters.min_leaf < WEKA_TOLERANCE:
        required = problem.parameters.min_leaf
    elif required - MOST_REQUIRED > WEKA_TOLERANCE:
        required = MOST_REQUIRED
    if (
        len(problem.target.copies)
        and 2 * required - known_rows(problem, node, feature) > WEKA_TOLERANCE
    ):
        return

    least, every = (required - WEKA_TOLERANCE) * scoring.unit, scoring.slack == ANY_SCORE
    if scoring.logs.shift and not may_pay_its_charge(problem, feature, known, least, scoring, work):
        return
    entropy_scan(known, scoring, 0, x_log_x, work)
    cuts: list[tuple[int, int]] = []
    passed, tried, best, chosen = 0, 0, 0.0, (-1, 0)
    for i in range(known.size - 1):
        passed += mass_at(known, i, work)
        if is_tried(feature, known, i, passed, least):
            tried += 1
            gain = weka_gain(work.scores[i], known, scoring)
            if gain - best > WEKA_TOLERANCE:
                best, chosen = gain, (i, passed)
            if every:
                cuts.append((i, passed))
    charge = bits_for(tried) / scoring.weight
    if not every and chosen[0] >= 0 and best - charge >= WEKA_TOLERANCE:
        cuts.append(chosen)
    for i, left in cuts:
        sides = both_sides(left, known.total, scoring, x_log_x)
        gain = weka_gain(work.scores[i], known, scoring) - charge
        information = weka_information(problem, sides, known, scoring)
        work.tests.append(
            Test(column, rank_at(known, i), NONE_MISSING, gain, information, charge=charge)
        )


def is_tried(feature: Feature, known: Items, i: int, left: int, least: float) -> bool:
    apart = feature.distinct[rank_at(known, i)] + GAP < feature.distinct[rank_at(known, i + 1)]
    return apart and min(left, known.total - left) > least


def bits_for(cuts: int) -> float:
    return math.log(max(cuts, 1)) * BITS_PER_NAT


def may_pay_its_charge(
    problem: Problem, feature: Feature, known: Items, least: float, scoring: Scoring, work: Work
) -> bool:
    """By an interpolated scan. Most columns cannot, and are spared their logarithms."""
    scanned = entropy_scan(known, scoring, scoring.logs.shift, problem.target.x_log_x, work)
    passed, tried = 0, 0
    for i in range(known.size - 1):
        passed += mass_at(known, i, work)
        tried += int(is_tried(feature, known, i, passed, least))
    ignored = MOST_IGNORED * (3 * scoring.classes + 3)
    return (scanned + scoring.logs.error) * scoring.drop_per_score + ignored >= bits_for(tried)


def known_rows(problem: Problem, node: OpenNode, feature: Feature) -> float:
    rows = 0.0
    for i in range(node.start, node.start + node.size):
        if not math.isnan(feature.values[node.sample.rows[i]]):
            rows += problem.target.copies[node.sample.rows[i]]
    return rows


def weka_gain(score: float, known: Items, scoring: Scoring) -> float:
    gain = float(score) * (scoring.drop_per_score / scoring.weight)
    return gain if abs(gain) * (known.total / scoring.unit) >= WEKA_TOLERANCE else 0.0


def weka_information(problem: Problem, branches: int, known: Items, scoring: Scoring) -> float:
    """The missing values form one more branch."""
    x_log_x = problem.target.x_log_x
    unknown = phi(scoring.total - known.total, scoring, x_log_x)
    bits = (phi(scoring.total, scoring, x_log_x) - branches - unknown) * scoring.drop_per_score
    return bits / scoring.weight if abs(bits) >= WEKA_TOLERANCE else 0.0


def weka_ratio(test: Test) -> float:
    return test.score / test.information if test.information > 0 else 0.0


def weka_choice(problem: Problem, tests: list[Test]) -> int:
    """The place of the test of best ratio among those of at least average gain, or -1."""
    total, counted = 0.0, 0
    for test in tests:
        feature = problem.features[test.column]
        values = feature.width - int(feature.missing >= 0)
        if not feature.categorical or problem.parameters.many_values - values > WEKA_TOLERANCE:
            total, counted = total + test.score, counted + 1
    chosen, best = -1, 0.0
    for place in range(len(tests) if counted else 0):
        test = tests[place]
        ratio = weka_ratio(test)
        if test.score >= total / counted - NEARLY_AVERAGE and ratio - best > WEKA_TOLERANCE:
            chosen, best = place, ratio
    return chosen
