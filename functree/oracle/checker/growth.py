"""The definition of a grown tree: the best test at each node, and a reason to stop at each leaf."""

from collections.abc import Hashable, Iterator
from fractions import Fraction

from attrs import evolve

from functree.explaining.condition import condition
from functree.explaining.wording import shown
from functree.oracle.checker.candidates import Cut, Scored, Search, Test
from functree.oracle.checker.place import Place, malformed
from functree.oracle.checker.problem import Problem
from functree.oracle.checker.shortlist import shortlist
from functree.oracle.report import Finding, Remark, counted, figure
from functree.values.cell import plain
from functree.values.split import Categories, Known
from functree.values.tree import Node


def walk(problem: Problem, root: Place) -> Iterator[Remark]:
    """Send the rows down the tree, filling in each place and judging each test."""
    pending = [(root, list(range(len(problem.data))))]
    while pending:
        place, rows = pending.pop()
        node = place.tree
        if rows:
            place.tally = problem.tally(rows)
            place.weight = problem.weight(place.tally)
            place.counts = [Fraction(n, problem.per_weight) for n in place.tally[2:]]
            place.slack = problem.slack(place.tally, (place.parent or place).tally)
        if not isinstance(node, Node):
            yield from _leaf(problem, place, rows)
        elif not rows:
            yield place.fault("structure", "a test that no row reaches", "a leaf")
        elif faults := list(malformed(problem, place, node)):
            yield from faults
        else:
            cells, split = problem.cells[node.split.feature], node.split
            if isinstance(split, Categories):  # a value seen in training is not unseen
                split = evolve(split, default=None)
            branches: dict[int | None, list[int]] = {i: [] for i in range(len(node.children))}
            for row in rows:
                branches.setdefault(split.branch(cells[row]), []).append(row)
            if None in branches:
                lost = f"{shown(node.split.feature)} = {shown(plain(cells[branches[None][0]]))}"
                tests = (condition(split, i).test for i in range(len(node.children)))
                has = ", ".join(test.removeprefix("= ") for test in tests)
                found = f"no branch for {lost}, only for {has:.200}"
                yield place.fault("structure", found, "a branch for every row")
            else:
                parts = list(branches.values())
                yield from _node(problem, place, node, rows, parts)
                pending += reversed(list(zip(place.descend(), parts, strict=True)))


def _leaf(problem: Problem, place: Place, rows: list[int]) -> Iterator[Remark]:
    """Leaves `offers` at a leaf that could grow. Only pruning or `max_leaves` can excuse it."""
    if (
        not rows
        or _is_pure(problem, rows)
        or place.tally[problem.size_at] < problem.min_split.surely
        or _too_deep(problem, place)
    ):
        return
    search = Search(problem, rows, place.slack, shortlist(problem, rows, place.slack, None))
    least = _least_gain(problem, place)
    if search.bar is None or any(
        (least and s.gain < least + search.slack)
        or (problem.conventions.zero_gain != "split" and s.gain <= search.slack)
        for s in search.best
    ):
        yield from _doubts(place, search)
    else:
        place.offers = [(s.gain, s.test.parts) for s in search.best]
        zero = "; or else state the convention zero_gain='stop'" if not search.best[0].gain else ""
        found = f"a leaf of {counted(len(rows), 'row')} that is not pure and meets no limit"
        place.unfinished = place.fault("stop", found, _alternatives(search, search.best) + zero)


def _node(
    problem: Problem, place: Place, node: Node[Hashable], rows: list[int], parts: list[list[int]]
) -> Iterator[Remark]:
    feature, conventions = node.split.feature, problem.conventions
    search = Search(problem, rows, place.slack, shortlist(problem, rows, place.slack, feature))
    made = search.score(Test(feature, None, tuple(problem.tally(part) for part in parts if part)))
    place.gain = made.gain
    name = _made(node)
    if (len(parts) < 2 or not all(parts)) and not conventions.empty_branches:
        found = f"{name}, whose branches get {[len(part) for part in parts]} rows"
        allowed = "two or more branches, all with rows; or else state the convention empty_branches"
        yield place.fault("structure", found, allowed)
        return
    if _is_pure(problem, rows):
        if not conventions.running_sums or (problem.labels and problem.whole):
            yield place.fault("stop", f"{name} on rows that all have one target", "a leaf")
        return
    if faults := [*_shape_faults(problem, place, node, parts), *_limit_faults(search, place, made)]:
        yield from faults
        return

    found = f"{name} ({_scores(search, made)})"
    rivals = [s for s in search.leaders.get(feature, ()) if search.required(s.test)]
    own_best = max((s.gain for s in rivals), default=0)
    if problem.algorithm.by_ratio and made.gain + search.slack < own_best:
        allowed = f"{_alternatives(search, rivals)}; gain, not ratio, picks a feature's threshold"
        yield place.fault("split", found, allowed, (own_best - made.gain) / place.weight)
    elif search.bar is not None and not search.reaches_bar(made):
        lost = search.bar - made.gain / made.per
        yield place.fault("split", found, _alternatives(search, search.best), lost)
    elif conventions.zero_gain == "stop" and not made.gain and not problem.tolerance:
        yield place.fault("stop", found, "a leaf, as zero_gain is 'stop'")
    elif conventions.ties == "first" and not problem.tolerance and not search.unsearched:
        yield from _tie_faults(search, place, node, made)
    yield from _doubts(place, search)


def _shape_faults(
    problem: Problem, place: Place, node: Node[Hashable], parts: list[list[int]]
) -> Iterator[Finding]:
    cells, taken = problem.cells[node.split.feature], [part for part in parts if part]
    if node.split.feature in problem.numbers:
        return
    if problem.algorithm.subsets and len(taken) > 2:
        yield place.fault("structure", f"{len(taken)} branches", "two subsets of the categories")
    if not problem.algorithm.subsets:
        for part in taken:
            if len(values := {shown(cells[row]) for row in part}) > 1:
                found = f"one branch of {_made(node)} for {', '.join(sorted(values))}"
                yield place.fault("structure", found, "a branch for each value")


def _limit_faults(search: Search, place: Place, made: Scored) -> Iterator[Finding]:
    problem = search.problem
    algorithm, unit = problem.algorithm, problem.per_weight if problem.size_at else 1
    if _too_deep(problem, place):
        found = f"a test at depth {place.depth}, where the root is at 0"
        yield place.fault("limit", found, f"a leaf, as max_depth is {algorithm.max_depth}")
    if (size := place.tally[problem.size_at]) < problem.min_split.maybe:
        found = f"a test on a node of size {figure(Fraction(size, unit))}"
        yield place.fault("limit", found, f"a leaf, as min_split is {algorithm.min_split}")
    if (size := search.smallest(made.test)) < problem.min_leaf.maybe:
        found = f"a branch of size {figure(Fraction(size, unit))}"
        yield place.fault("limit", found, f"none below min_leaf, {algorithm.min_leaf}")
    if made.gain + search.slack < _least_gain(problem, place):
        found = f"a test with {_scores(search, made)}"
        yield place.fault("limit", found, f"none below min_gain, {algorithm.min_gain}")


def _tie_faults(
    search: Search, place: Place, node: Node[Hashable], made: Scored
) -> Iterator[Finding]:
    """With ties="first". It leaves open which of two equal subsets is taken."""
    problem, split = search.problem, node.split
    firsts = [tied[0] for tied in search.leaders.values() if tied]
    first = max(firsts, key=lambda s: s.gain / s.per, default=made)
    numeric = split.feature in problem.numbers
    if first.test.feature != split.feature or (numeric and first.test.parts != made.test.parts):
        yield place.fault("split", _made(node), f"{_alternatives(search, [first])}, first of a tie")
    weights = [part[1] for part in made.test.parts]
    saw_missing = numeric and any(
        plain(problem.cells[split.feature][r]) is None for r in search.rows
    )
    heaviest = weights.index(max(weights))
    if node.weight and not (isinstance(split, Known) or saw_missing or split.default == heaviest):
        found = f"branch {split.default} for values that fit no other"
        yield place.fault("split", found, f"branch {heaviest}, the first of the heaviest")


def _doubts(place: Place, search: Search) -> Iterator[Remark]:
    if search.bar is not None and search.slack > search.impurity:
        yield place.doubt("the conventions allow for more rounding than there is impurity")
    for feature in search.unsearched:
        yield place.doubt(f"not every subset of the categories of {shown(feature)} was compared")


def _is_pure(problem: Problem, rows: list[int]) -> bool:
    return len({problem.targets[row] for row in rows}) == 1


def _too_deep(problem: Problem, place: Place) -> bool:
    return problem.algorithm.max_depth is not None and place.depth >= problem.algorithm.max_depth


def _least_gain(problem: Problem, place: Place) -> Fraction:
    tally = problem.total if problem.conventions.min_gain_per == "root" else place.tally
    return Fraction(float(problem.algorithm.min_gain)) * problem.weight(tally)


def _made(node: Node[Hashable]) -> str:
    if isinstance(node.split, Categories) and all(len(g) == 1 for g in node.split.groups):
        return f"a test of {shown(node.split.feature)}"
    return f"the test {condition(node.split, 0)}"


def _alternatives(search: Search, tied: list[Scored]) -> str:
    more = f" or {len(tied) - 3} more" if len(tied) > 3 else ""
    return " or ".join(f"{_described(s.test)} ({_scores(search, s)})" for s in tied[:3]) + more


def _described(test: Test) -> str:
    name = shown(test.feature)
    if test.how is None:
        return f"{name} is known"
    if isinstance(test.how, Cut):
        low, high, side = test.how
        missing = "" if side is None else f", missing values {('left', 'right')[side]}"
        return f"{name} <= t for {low!r} <= t < {high!r}{missing}"
    if all(len(group) == 1 for group in test.how):
        return f"a test of {name}"
    return f"{name} in {{{', '.join(map(shown, test.how[0]))}}}"


def _scores(search: Search, scored: Scored) -> str:
    gain = f"gain {figure(scored.gain / search.problem.weight(search.tally))}"
    ratio = search.problem.algorithm.by_ratio
    return f"{gain}, ratio {figure(scored.gain / scored.per)}" if ratio else gain
