"""Which cuts of some ordered items are allowed, and which of those may be the best."""

from functree.kernels.criteria import ANY_SCORE, NO_SCORE, phi, scan
from functree.kernels.ordering import mass_at, rank_at
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    CASE,
    GINI,
    MISSING_LEFT,
    MISSING_RIGHT,
    Items,
    Open,
    Problem,
    Scoring,
    Test,
    Work,
)


def shortlist_cuts(
    problem: Problem,
    node: Open,
    column: int,
    form: int,
    items: Items,
    best: float,
    scoring: Scoring,
    work: Work,
) -> float:
    """Add to `work.tests` the cuts within rounding of the best so far, and give the new best."""
    highest = scan(problem, items, scoring, work)
    # Where near ties go to the first, a later test must be the best so far to have a chance.
    later = not problem.target.exact and form != MISSING_LEFT and scoring.slack != ANY_SCORE
    if highest < best - scoring.slack or (later and highest <= best):
        return best
    if problem.parameters.monotone:
        forbid_against_bounds(problem, node, column, form, items, scoring, work)

    # Often the highest cut is allowed. If it is not, the best of those that are sets the bar.
    missing, first = problem.features[column].missing, len(work.tests)
    top = max(best, highest)
    for _ in range(2):
        passed, most, bar = 0, best, max(top - scoring.slack, NO_SCORE / 2)
        for i in range(items.size):
            passed += mass_at(items, i, work)
            if work.scores[i] >= bar and is_allowed(form, missing, items, i, passed, scoring):
                work.tests.append(test_at(problem, column, form, items, i, passed, scoring, work))
                most = max(most, work.scores[i])
        if most == top:
            break
        while len(work.tests) > first:
            work.tests.pop()
        top = best_allowed(form, missing, items, best, scoring, work)
    return float(top)


def best_allowed(
    form: int, missing: int, items: Items, best: float, scoring: Scoring, work: Work
) -> float:
    passed, most = 0, best
    for i in range(items.size):
        passed += mass_at(items, i, work)
        allowed = is_allowed(form, missing, items, i, passed, scoring)
        most = max(most, work.scores[i] if allowed else NO_SCORE)
    return most


def is_allowed(form: int, missing: int, items: Items, i: int, left: int, scoring: Scoring) -> bool:
    """The cut after item i must part two values, and leave enough on each side."""
    rank = rank_at(items, i)
    parts = i + 1 == items.size or rank != rank_at(items, i + 1)
    heavy = min(left, items.total - left) >= scoring.least
    return parts and heavy and (form != MISSING_LEFT or rank != missing)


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
        x_log_x = problem.target.x_log_x
        sides = phi(left, scoring, x_log_x) + phi(right, scoring, x_log_x)
        information = phi(items.total, scoring, x_log_x) - sides
    if scoring.criterion == GINI and not scoring.scaled:
        numerator, denominator = int(work.numerators[i]), left * right
    if problem.parameters.monotone:
        low, high = float(work.left_value[i]), float(work.right_value[i])
        middle = min(max(low / 2 + high / 2, min(low, high)), max(low, high))
    above, score = rank_at(items, min(i + 1, items.size - 1)), float(work.scores[i])
    return Test(
        column,
        rank_at(items, i),
        form,
        above,
        score,
        float(information),
        numerator,
        denominator,
        middle,
        0.0,
    )


def forbid_against_bounds(
    problem: Problem, node: Open, column: int, form: int, items: Items, scoring: Scoring, work: Work
) -> None:
    """Both sides' values must be within the node's bounds, and in the order of the feature's sign.

    Class shares of fractional weights are added up anew in the children, so they need a margin.
    """
    feature = problem.features[column]
    margin = 1e-12 if scoring.classes and not problem.target.whole else 0.0
    whole = int(work.totals[1]) if scoring.classes else scoring.moment
    passed, moment = 0, 0
    for i in range(items.size):
        case, mass = items.keys[items.first + i] & CASE, mass_at(items, i, work)
        passed += mass
        moment += mass * int(work.label[case]) if scoring.classes else int(work.moment[case])
        if not 0 < passed < items.total:
            continue
        if scoring.criterion == ABSOLUTE_ERROR:
            left, right = float(work.left_value[i]), float(work.right_value[i])
        else:
            left = float(moment) / passed / scoring.per_mass
            right = float(whole - moment) / (items.total - passed) / scoring.per_mass
        left, right = scoring.centre + scoring.step * left, scoring.centre + scoring.step * right
        work.left_value[i], work.right_value[i] = left, right
        bounded = (
            node.lower + margin <= min(left, right) and max(left, right) <= node.upper - margin
        )
        by_presence = form == MISSING_RIGHT and rank_at(items, i + 1) == feature.missing
        in_order = by_presence or feature.sign == 0 or (right - left) * feature.sign >= margin
        if not (bounded and in_order):
            work.scores[i] = NO_SCORE
