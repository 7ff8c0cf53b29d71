"""Which cuts of some ordered items are allowed, and which of those may be the best."""

from functree.kernels.criteria import ANY_SCORE, NO_SCORE, scan
from functree.kernels.keys import case_at, mass_at, rank_at
from functree.kernels.logarithms import information_in_cut
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    GINI,
    MISSING_LEFT,
    MISSING_RIGHT,
    NONE_MISSING,
    Items,
    OpenNode,
    Problem,
    Scoring,
    Test,
    Work,
)


def shortlist_cuts(
    problem: Problem,
    node: OpenNode,
    column: int,
    form: int,
    items: Items,
    best: float,
    scoring: Scoring,
    work: Work,
) -> float:
    """Add to `work.tests` the cuts within rounding of the best so far, and give the new best."""
    least = bar_below(best, scoring)
    scanned = scan(problem, items, least, scoring, work)  # the best of all cuts, allowed or not
    upper_bound = scanned + scoring.logs.error
    # Where near ties go to the first, a test that comes later must do better to have a chance.
    must_beat = not problem.target.exact and form != MISSING_LEFT and scoring.slack != ANY_SCORE
    if upper_bound < best - scoring.slack or (must_beat and upper_bound <= best):
        return best
    if problem.parameters.monotone:
        forbid_against_bounds(problem, node, column, form, items, scoring, work)

    feature, first = problem.features[column], len(work.tests)
    mostly_distinct = form == NONE_MISSING and 2 * feature.width > len(feature.values)
    count, allowed = 0, NO_SCORE
    if mostly_distinct and scanned > best:  # the best cut is probably allowed: look only near it
        count, allowed = contenders(form, feature.missing, items, scanned, scoring, work)
    if allowed < scanned:
        count, allowed = contenders(form, feature.missing, items, best, scoring, work)
    most = max(allowed, best)
    for j in range(count):
        i, left = int(work.cuts[j]), int(work.passed[j])
        if work.scores[i] >= bar_below(most, scoring):
            work.tests.append(test_at(problem, column, form, items, i, left, scoring, work))
    return rescored(problem, items, first, best, scoring, work) if scoring.logs.shift else most


def contenders(
    form: int, missing: int, items: Items, best: float, scoring: Scoring, work: Work
) -> tuple[int, float]:
    """Note the allowed cuts that come near the best so far. Gives their number and top score."""
    count, passed, most, bar = 0, 0, NO_SCORE, bar_below(best, scoring)
    for i in range(items.size):
        passed += mass_at(items, i, work)
        if work.scores[i] >= bar and is_allowed(form, missing, items, i, passed, scoring):
            work.cuts[count], work.passed[count] = i, passed
            count, most = count + 1, max(most, work.scores[i])
            bar = max(bar, bar_below(most, scoring))
    return count, most


def bar_below(best: float, scoring: Scoring) -> float:
    return max(best - scoring.slack - 2 * scoring.logs.error, NO_SCORE / 2)


def rescored(
    problem: Problem, items: Items, first: int, best: float, scoring: Scoring, work: Work
) -> float:
    """Score in full the tests from `first` on, keep those still near the best, and give it."""
    kept, most, i, passed = first, best, 0, 0
    work.left[: scoring.classes] = 0
    for place in range(first, len(work.tests)):
        test, reached = work.tests[place], False
        while not reached or (i < items.size and rank_at(items, i) == test.cut):
            case, reached = case_at(items, i), rank_at(items, i) == test.cut
            work.left[work.label[case]] += work.mass[case]
            i, passed = i + 1, passed + int(work.mass[case])
        score = information_in_cut(passed, items.total, scoring, problem.target.x_log_x)
        for k in range(scoring.classes):
            score -= information_in_cut(
                work.left[k], work.totals[k], scoring, problem.target.x_log_x
            )
        most = max(most, float(score))
        work.tests[kept] = test._replace(score=float(score))
        kept += int(score >= most - scoring.slack)
    while len(work.tests) > kept:
        work.tests.pop()
    return most


def is_allowed(form: int, missing: int, items: Items, i: int, left: int, scoring: Scoring) -> bool:
    """The cut after item i must part two values, and leave enough on each side."""
    rank = rank_at(items, i)
    separates = i + 1 == items.size or rank != rank_at(items, i + 1)
    heavy = min(left, items.total - left) >= scoring.min_mass
    return separates and heavy and (form != MISSING_LEFT or rank != missing)


def test_at(
    problem: Problem,
    column: int,
    form: int,
    items: Items,
    i: int,
    left: int,
    scoring: Scoring,
    work: Work,
) -> Test:
    right, information, numerator, denominator, middle = items.total - left, 0, 0, 0, 0.0
    if problem.parameters.by_ratio:
        information = information_in_cut(left, items.total, scoring, problem.target.x_log_x)
    if scoring.criterion == GINI and not scoring.scaled:
        numerator, denominator = int(work.numerators[i]), left * right
    if problem.parameters.monotone:
        a, b = float(work.left_value[i]), float(work.right_value[i])
        middle = min(max(a / 2 + b / 2, min(a, b)), max(a, b))
    cut, score = rank_at(items, i), float(work.scores[i])
    return Test(column, cut, form, score, float(information), numerator, denominator, middle)


def forbid_against_bounds(
    problem: Problem,
    node: OpenNode,
    column: int,
    form: int,
    items: Items,
    scoring: Scoring,
    work: Work,
) -> None:
    """Both sides' values must be within the node's bounds, and in the order of the feature's sign.

    Class shares of fractional weights are added up anew in the children, so they need a margin.
    """
    feature, moments = problem.features[column], scoring.moments
    margin = 1e-12 if scoring.classes and not problem.target.whole_weights else 0.0
    all_moments = int(work.totals[1]) if scoring.classes else moments.total
    passed, moment = 0, 0
    for i in range(items.size):
        case, mass = case_at(items, i), mass_at(items, i, work)
        passed += mass
        moment += mass * int(work.label[case]) if scoring.classes else int(work.moment[case])
        if not 0 < passed < items.total:
            continue
        if scoring.criterion == ABSOLUTE_ERROR:
            left, right = float(work.left_value[i]), float(work.right_value[i])
        else:
            left = float(moment) / passed / moments.per_mass
            right = float(all_moments - moment) / (items.total - passed) / moments.per_mass
        left, right = moments.centre + moments.step * left, moments.centre + moments.step * right
        work.left_value[i], work.right_value[i] = left, right
        bounded = (
            node.lineage.lower + margin <= min(left, right)
            and max(left, right) <= node.lineage.upper - margin
        )
        by_presence = form == MISSING_RIGHT and rank_at(items, i + 1) == feature.missing
        in_order = by_presence or feature.sign == 0 or (right - left) * feature.sign >= margin
        if not (bounded and in_order):
            work.scores[i] = NO_SCORE
