"""The tests of a categorical feature: a branch for each category, or two subsets.

With two classes, or squared error, the best subset is a prefix of the categories in order of class
share or mean. That fails with more classes or where some subsets are forbidden, so up to
MOST_ENUMERATED categories every subset is tried. Past that, the prefixes in order of the share of
each of the node's ORDERINGS heaviest classes stand in.
"""

from typing import NamedTuple

from functree.kernels.criteria import ANY_SCORE
from functree.kernels.cuts import shortlist_cuts
from functree.kernels.keys import case_at, has_bit, key_of, lowest_bit, mass_at, rank_at
from functree.kernels.logarithms import phi
from functree.kernels.medians import subset_errors
from functree.kernels.records import (
    ABSOLUTE_ERROR,
    ENTROPY,
    MANY_WAY,
    POISSON,
    PREFIX,
    SUBSET,
    Items,
    OpenNode,
    Problem,
    Scoring,
    Test,
    Work,
)
from functree.kernels.types import Int32s, Ints
from functree.kernels.work import MOST_ENUMERATED

ORDERINGS = 4
# Up to here every subset is tried even where prefixes suffice, so that the tie rule sees them all.
ALWAYS_ENUMERATED = 6


class Category(NamedTuple):
    """One that is present at a node, with its run of the items."""

    rank: int
    start: int
    stop: int
    mass: int


def categories_in(items: Items, work: Work) -> list[Category]:
    found: list[Category] = []
    start, mass = 0, 0
    for i in range(items.size):
        mass += mass_at(items, i, work)
        if i + 1 == items.size or rank_at(items, i + 1) != rank_at(items, i):
            found.append(Category(rank_at(items, i), start, i + 1, mass))
            start, mass = i + 1, 0
    return found


def shortlist_many_way(
    problem: Problem, column: int, items: Items, best: float, scoring: Scoring, work: Work
) -> float:
    x_log_x = problem.target.x_log_x
    lightest, _, branches, gain = many_way_terms(items, scoring, x_log_x, work)
    score, information = float(gain), phi(items.total, scoring, x_log_x) - branches
    if lightest < scoring.min_mass or score < best - scoring.slack:
        return best
    work.tests.append(Test(column, 0, MANY_WAY, score, float(information)))
    return max(best, score)


def many_way_terms(
    items: Items, scoring: Scoring, x_log_x: Ints, work: Work
) -> tuple[int, int, int, int]:
    """The mass of the lightest category and of the second heaviest, Σ φ(category), and N·gain."""
    lightest, second, heaviest, branches, cells, mass = items.total, 0, 0, 0, 0, 0
    for i in range(items.size):
        mass += mass_at(items, i, work)
        cells += phi(mass_at(items, i, work), scoring, x_log_x)
        if i + 1 == items.size or rank_at(items, i + 1) != rank_at(items, i):
            branches += phi(mass, scoring, x_log_x)
            second, heaviest = max(second, min(heaviest, mass)), max(heaviest, mass)
            lightest, mass = min(lightest, mass), 0
    gain = phi(items.total, scoring, x_log_x) - branches + cells
    for k in range(scoring.classes):
        gain -= phi(work.totals[k], scoring, x_log_x)
    return lightest, second, branches, gain


def shortlist_subsets(
    problem: Problem,
    node: OpenNode,
    column: int,
    items: Items,
    best: float,
    scoring: Scoring,
    work: Work,
) -> float:
    present, most = categories_in(items, work), best
    many = scoring.classes > 2 and len(present) > 3
    if many and is_outscored(problem, items, present, best, scoring, work):
        return best
    prefixes_suffice = (
        scoring.classes <= 2
        and scoring.criterion != ABSOLUTE_ERROR
        and node.lineage.lower < -1e308
        and node.lineage.upper > 1e308
    )
    for category in present:
        prefixes_suffice = prefixes_suffice and category.mass >= scoring.min_mass
        if scoring.criterion == POISSON:  # which allows no branch of zeros alone
            prefixes_suffice = prefixes_suffice and work.moment[case_at(items, category.start)] > 0

    few = 0 if scoring.criterion == POISSON else ALWAYS_ENUMERATED  # its logarithms are slow
    if len(present) > (few if prefixes_suffice else MOST_ENUMERATED):
        for ordering in range(min(scoring.classes, ORDERINGS) if scoring.classes > 2 else 1):
            order = by_share(problem, items, present, ordering, scoring, work)
            moves = in_order(items, present, order, ordering * len(present), work)
            most = shortlist_cuts(problem, node, column, PREFIX, moves, most, scoring, work)
    elif scoring.criterion == ABSOLUTE_ERROR:  # its scan cannot take an item back
        places = category_places(items, present, work)
        errors = subset_errors(len(present), places, items.size, scoring, work)
        for subset in range(1, 1 << len(present) - 1):
            score = 1 - errors[len(errors) - 1 - subset] - errors[subset]
            if score > most or scoring.slack == ANY_SCORE:  # a tie goes to the earlier test
                moves = subset_first(items, present, subset, work)
                most = shortlist_cuts(problem, node, column, SUBSET, moves, most, scoring, work)
    else:
        moves = every_subset(items, present, work)
        most = shortlist_cuts(problem, node, column, SUBSET, moves, most, scoring, work)
    return most


def is_outscored(
    problem: Problem,
    items: Items,
    present: list[Category],
    best: float,
    scoring: Scoring,
    work: Work,
) -> bool:
    """No subset scores more than a branch for every category would."""
    bound = -scoring.purity
    if scoring.criterion == ENTROPY:
        bound = float(many_way_terms(items, scoring, problem.target.x_log_x, work)[3])
    else:
        for category in present:
            for i in range(category.start, category.stop):
                bound += float(mass_at(items, i, work)) ** 2 / category.mass
    return bound + 1e-9 * scoring.perfect_score < best - 4 * scoring.slack


def by_share(
    problem: Problem,
    items: Items,
    present: list[Category],
    ordering: int,
    scoring: Scoring,
    work: Work,
) -> list[int]:
    """The places of the categories, in order of their mean or of their share of one class."""
    chosen = 0
    if problem.target.classes > 2:
        heaviest_first = [(-int(work.totals[k]), k) for k in range(scoring.classes)]
        heaviest_first.sort()
        chosen = heaviest_first[ordering][1]
    shares = [(0.0, 0)] * len(present)
    for place in range(len(present)):
        category, amount = present[place], 0
        for i in range(category.start, category.stop):
            case = case_at(items, i)
            if scoring.classes == 0:
                amount += int(work.moment[case])
            elif work.label[case] == chosen:
                amount += mass_at(items, i, work)
        shares[place] = float(amount) / category.mass, place
    shares.sort()
    return [share[1] for share in shares]


def in_order(
    items: Items, present: list[Category], order: list[int], first_rank: int, work: Work
) -> Items:
    count = 0
    for place in range(len(order)):
        count = add_moves(items, present[order[place]], first_rank + place, 0, count, work)
    return items._replace(keys=work.spare, size=count)


def category_places(items: Items, present: list[Category], work: Work) -> Int32s:
    """By case."""
    for place in range(len(present)):
        for i in range(present[place].start, present[place].stop):
            work.place[case_at(items, i)] = place
    return work.place


def subset_first(items: Items, present: list[Category], subset: int, work: Work) -> Items:
    """Its categories under the rank `subset`, then the rest under 0."""
    count = 0
    for inside in range(1, -1, -1):
        for place in range(len(present)):
            if has_bit(subset, place) == inside:
                count = add_moves(items, present[place], subset * inside, 0, count, work)
    return items._replace(keys=work.spare, size=count)


def every_subset(items: Items, present: list[Category], work: Work) -> Items:
    """Moves that bring each subset to the left in turn, one category in or out at a time.

    That is a Gray code. The last category stays on the right, and an item goes back negated.
    """
    for i in range(items.size):
        case = case_at(items, i)
        twin = case + items.size
        work.label[twin], work.mass[twin] = work.label[case], -work.mass[case]
        work.moment[twin] = -work.moment[case]
    count, subset = 0, 0
    for step in range(1, 1 << len(present) - 1):
        place = lowest_bit(step)
        subset ^= 1 << place
        back = 0 if has_bit(subset, place) else items.size
        count = add_moves(items, present[place], subset, back, count, work)
    return items._replace(keys=work.spare, size=count)


def add_moves(
    items: Items, category: Category, rank: int, offset: int, count: int, work: Work
) -> int:
    for i in range(category.start, category.stop):
        work.spare[count + i - category.start] = key_of(rank, case_at(items, i) + offset)
    return count + category.stop - category.start


def category_branches(
    problem: Problem, test: Test, items: Items, scoring: Scoring, work: Work
) -> list[tuple[int, int]]:
    """The rank and branch of each category present.

    Of two subsets, the one with missing values goes last, or else the first category's goes first.
    """
    present = categories_in(items, work)
    count = len(present)
    if test.form == MANY_WAY:
        return [(present[place].rank, place) for place in range(count)]
    if test.form == SUBSET:
        inside = [has_bit(test.cut, place) for place in range(count)]
    else:
        inside = [0] * count
        order = by_share(problem, items, present, test.cut // count, scoring, work)
        for place in range(test.cut % count + 1):
            inside[order[place]] = 1
    has_missing = present[-1].rank == problem.features[test.column].missing
    first = 1 - inside[-1] if has_missing else inside[0]
    return [(present[place].rank, inside[place] ^ first) for place in range(count)]
