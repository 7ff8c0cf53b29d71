"""The search of one node, feature by feature, for the tests that may be its best."""

from functree.kernels.boundaries import merged_runs, should_merge_runs
from functree.kernels.categories import shortlist_many_way, shortlist_subsets
from functree.kernels.chance import drawn_columns
from functree.kernels.charge import charge_for, charged, has_many_categories, pooled
from functree.kernels.criteria import ANY_SCORE, NO_SCORE
from functree.kernels.j48 import add_j48_test
from functree.kernels.keys import rank_at
from functree.kernels.ordering import ordered_items
from functree.kernels.records import Feature, OpenNode, Problem, Scoring, Work
from functree.kernels.thresholds import shortlist_thresholds


def search(
    problem: Problem, node: OpenNode, first: int, stop: int, scoring: Scoring, work: Work
) -> None:
    """Leaves in `work.tests` those of the columns from `first` to `stop`, or of a forest's draw.

    If the drawn columns offer no test, all the columns are searched.
    """
    work.tests.clear()
    best = NO_SCORE
    if problem.parameters.draws:
        for column in drawn_columns(problem, node):
            best = search_column(
                problem, node, column, problem.features[column], best, scoring, work
            )
            if is_unbeatable(problem, node, best, scoring, work):
                break
        if len(work.tests):
            return
    for column in range(first, stop):
        best = search_column(problem, node, column, problem.features[column], best, scoring, work)
        if is_unbeatable(problem, node, best, scoring, work):
            break


def search_column(
    problem: Problem,
    node: OpenNode,
    column: int,
    feature: Feature,
    best: float,
    scoring: Scoring,
    work: Work,
) -> float:
    """Where features compete by ratio, each keeps its own best tests, whatever the others gain."""
    if is_known_constant(node, column, work):
        return best
    if has_many_categories(problem, feature):
        items = pooled(problem, feature, node, scoring, work)
    else:
        items = ordered_items(feature, node, scoring, work)
    if rank_at(items, 0) == rank_at(items, items.size - 1):
        if len(node.sample.parts) == 0 and not has_many_categories(problem, feature):
            work.constant_from[column] = node.start
            work.constant_to[column] = node.start + node.size
        return best
    if problem.parameters.j48:
        add_j48_test(problem, node, column, items, scoring, work)
        return best
    charge, first = charge_for(problem, feature, items, scoring), len(work.tests)
    bar = NO_SCORE if problem.parameters.by_ratio else best + charge
    if not feature.categorical:
        if should_merge_runs(problem, feature, node, items, scoring, work):
            items = merged_runs(feature, items, scoring, work)
        most = shortlist_thresholds(problem, node, column, items, bar, scoring, work)
    elif problem.parameters.subsets:
        most = shortlist_subsets(problem, node, column, items, bar, scoring, work)
    else:
        most = shortlist_many_way(problem, column, items, bar, scoring, work)
    if charge:
        for place in range(first, len(work.tests)):
            work.tests[place] = charged(work.tests[place], charge, scoring)
    return max(best, most - charge) if len(work.tests) > first else best


def is_known_constant(node: OpenNode, column: int, work: Work) -> bool:
    """In a node above, whose run of cases holds this one's unless J48 has shared some out."""
    start, stop = int(work.constant_from[column]), int(work.constant_to[column])
    return start <= node.start < stop and len(node.sample.parts) == 0


def is_unbeatable(
    problem: Problem, node: OpenNode, best: float, scoring: Scoring, work: Work
) -> bool:
    """Whether a test on a later column could only tie with the best so far."""
    if best == NO_SCORE or scoring.slack == ANY_SCORE:
        return False
    if node.size == 2 and not problem.parameters.charge:  # there is only one way to part them
        return True
    least = scoring.perfect_score - scoring.slack / 4  # to leave no impurity
    if problem.parameters.by_ratio:  # and to have a gain ratio of 1, which is the most
        least = max(least, work.tests[-1].information - scoring.slack / 4)
        return work.tests[-1].score >= least and not scoring.scaled
    return best >= least and not scoring.scaled
