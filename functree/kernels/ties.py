"""The tie rule: of the tests that score best, the first. That is the one on the first column, then
of the lowest threshold, then with missing values to the right, which is how `Test`s sort.

Scores are rounded, and of those within rounding of the best the first wins. But where
`Target.exact` is set, it must be proved equal to the others, or the node is left UNDECIDED for
`growing/ties.py` to settle.
"""

from functree.kernels.categories import categories_in
from functree.kernels.criteria import NO_SCORE
from functree.kernels.j48 import weka_choice
from functree.kernels.keys import case_at, mass_at, merged
from functree.kernels.ordering import ordered_items
from functree.kernels.partition import assign_branches
from functree.kernels.records import ENTROPY, GINI, OpenNode, Problem, Scoring, Test, Work

NO_TEST = -1
UNDECIDED = -2
# Up to this weight, entropies that are equal in fixed point are equal. The suite tries them all.
MOST_PROVEN = 32


def choose(
    problem: Problem, node: OpenNode, tests: list[Test], scoring: Scoring, work: Work
) -> int:
    """The place of the best test. Sorts them into the order of the tie rule."""
    if problem.parameters.j48:
        return weka_choice(problem, tests)
    if len(tests) < 2:
        return len(tests) - 1
    tests.sort()
    if not problem.parameters.by_ratio:
        return best_by_gain(problem, node, tests, 0, len(tests), scoring, work)

    # Each column offers its test of largest gain, and the offers compete by ratio.
    offers: list[int] = []
    for start, stop in leading_columns(tests, scoring.slack):
        offers.append(best_by_gain(problem, node, tests, start, stop, scoring, work))
        if offers[-1] == UNDECIDED:
            return UNDECIDED
    guaranteed = NO_SCORE
    for place in offers:
        guaranteed = max(guaranteed, ratio(tests[place], -scoring.slack))
    rivals = [place for place in offers if ratio(tests[place], scoring.slack) >= guaranteed]
    return first_if_tied(problem, node, tests, rivals, True, scoring, work)


def leading_columns(tests: list[Test], slack: float) -> list[tuple[int, int]]:
    """The runs of sorted tests whose column may have the best ratio, whichever test it offers."""
    runs: list[tuple[int, int, float]] = []
    start, guaranteed = 0, NO_SCORE
    while start < len(tests):
        stop, best, low, high = start, NO_SCORE, -NO_SCORE, NO_SCORE
        while stop < len(tests) and tests[stop].column == tests[start].column:
            stop, best = stop + 1, max(best, tests[stop].score)
        for place in range(start, stop):
            if tests[place].score >= best - slack:
                low = min(low, ratio(tests[place], -slack))
                high = max(high, ratio(tests[place], slack))
        runs.append((start, stop, high))
        start, guaranteed = stop, max(guaranteed, low)
    return [(run[0], run[1]) for run in runs if run[2] >= guaranteed]


def ratio(test: Test, error: float) -> float:
    return (test.score + error) / max(test.information, 1.0)


def best_by_gain(
    problem: Problem,
    node: OpenNode,
    tests: list[Test],
    start: int,
    stop: int,
    scoring: Scoring,
    work: Work,
) -> int:
    best, first, count = tests[start].score, -1, 0
    for place in range(start, stop):
        best = max(best, tests[place].score)
    for place in range(stop - 1, start - 1, -1):
        if tests[place].score >= best - scoring.slack:
            first, count = place, count + 1
    if count == 1 or not problem.target.exact:
        return first
    rivals = [place for place in range(first, stop) if tests[place].score >= best - scoring.slack]
    if scoring.criterion == GINI and not scoring.scaled:
        for place in rivals:
            first = place if has_larger_fraction(tests[place], tests[first]) else first
        return first
    return first_if_tied(problem, node, tests, rivals, False, scoring, work)


def has_larger_fraction(test: Test, other: Test) -> bool:
    """By Euclid's algorithm, since cross products would overflow."""
    a, b, c, d = test.numerator, test.denominator, other.numerator, other.denominator
    while a // b == c // d and a % b and c % d:
        a, b, c, d = d, c % d, b, a % b
    return a // b > c // d if a // b != c // d else a % b > 0


def first_if_tied(
    problem: Problem,
    node: OpenNode,
    tests: list[Test],
    rivals: list[int],
    by_ratio: bool,
    scoring: Scoring,
    work: Work,
) -> int:
    leader = tests[rivals[0]]
    if len(rivals) == 1 or not problem.target.exact:
        return rivals[0]
    equal = scoring.criterion == ENTROPY and not scoring.scaled and scoring.weight <= MOST_PROVEN
    for place in rivals:
        same = ratio(tests[place], 0.0) == ratio(leader, 0.0)
        equal = equal and (same if by_ratio else tests[place].score == leader.score)
    if equal:
        return rivals[0]

    useless, column = leader.score <= scoring.slack, -1
    for place in rivals:
        if useless and tests[place].column != column:
            column = tests[place].column
            useless = tells_nothing(problem, node, column, scoring, work)
    if useless:
        return rivals[0]

    counts = branch_counts(problem, node, leader, scoring, work)
    for i in range(1, len(rivals)):
        if not counts or branch_counts(problem, node, tests[rivals[i]], scoring, work) != counts:
            return UNDECIDED
    return rivals[0]


def tells_nothing(
    problem: Problem, node: OpenNode, column: int, scoring: Scoring, work: Work
) -> bool:
    """Whether every value of the column has the class shares of the whole node."""
    if scoring.weight >= 2.0**31:
        return False
    items = ordered_items(problem.features[column], node, scoring, work)
    items = merged(items, node.size, scoring, work)
    unit = int(scoring.unit)
    for value in categories_in(items, work):
        for i in range(value.start, value.stop):
            of_class = int(work.totals[work.label[case_at(items, i)]]) // unit
            own = mass_at(items, i, work) // unit
            if own * (items.total // unit) != value.mass // unit * of_class:
                return False
    return True


def branch_counts(
    problem: Problem, node: OpenNode, test: Test, scoring: Scoring, work: Work
) -> list[tuple[int, int]]:
    """Each branch's mass with that of each class in it, sorted. Empty if there are too many."""
    branches = assign_branches(problem, node, test, scoring, work).branches
    classes, cells = scoring.classes, branches * scoring.classes
    if cells > 4 * node.size:
        return []
    table, sizes = [0] * cells, [0] * branches
    for case in range(node.size):
        mass = int(work.mass[case]) if scoring.weighted else 1
        table[int(work.branch[case]) * classes + int(work.label[case])] += mass
        sizes[work.branch[case]] += mass
    counts = [(sizes[cell // classes], table[cell]) for cell in range(cells)]
    counts.sort()
    return counts
