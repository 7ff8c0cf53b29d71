"""The definition of a grown tree: the best test at each node, and a reason to stop at each leaf."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction

from attrs import evolve

from functree.explaining.wording import counted, shown
from functree.oracle.checker.candidates import Contest, Cut, Proposal, Scored
from functree.oracle.checker.setting import ROUNDING, Setting, Totals
from functree.oracle.checker.shortlist import shortlist
from functree.oracle.checker.site import Site, level_faults, malformed
from functree.oracle.report import Finding, Remark, figure
from functree.values.cell import is_missing, plain
from functree.values.split import Categories, Known
from functree.values.tree import Node


def walk(setting: Setting, root: Site) -> Iterator[Remark]:
    """Send the rows down the tree, filling in each site and judging each test."""
    pending = [(root, list(range(len(setting.data))))]
    while pending:
        site, rows = pending.pop()
        node = site.tree
        if rows:
            site.tally = setting.tally(rows)
            site.weight, site.rows = setting.weight(site.tally), Fraction(site.tally.rows)
            site.counts = [Fraction(n, setting.per_weight) for n in site.tally.sums]
            site.slack = setting.slack(site.tally, (site.parent or site).tally)
        if not isinstance(node, Node):
            yield from _leaf(setting, site, rows)
        elif not rows:
            yield site.fault("structure", "a test that no row reaches", "a leaf", rule="empty")
        elif faults := list(malformed(setting, site, node)):
            yield from faults
        else:
            cells, split = setting.cells[node.split.feature], node.split
            site.saw_missing = any(is_missing(cells[row]) for row in rows)
            # A value seen in training is not unseen, but a cut's default takes the missing ones.
            if isinstance(split, Categories) and not split.ordered:
                split = evolve(split, default=None)
            branches: dict[int | None, list[int]] = {i: [] for i in range(len(node.children))}
            for row in rows:
                branches.setdefault(split.branch(cells[row]), []).append(row)
            if None in branches:
                lost = f"{shown(node.split.feature)} = {shown(plain(cells[branches[None][0]]))}"
                tests = (site.condition(i).test for i in range(len(node.children)))
                has = ", ".join(test.removeprefix("= ") for test in tests)
                found = f"no branch for {lost}, only for {has:.200}"
                yield site.fault("structure", found, "a branch for every row")
            else:
                parts, children = list(branches.values()), site.descend()
                yield from _node(setting, site, node, rows, parts)
                pending += reversed(list(zip(children, parts, strict=True)))


def may_grow(
    setting: Setting, rows: Sequence[int], tally: Totals, depth: int, *, surely: bool
) -> bool:
    """Whether these rows are impure and within the limits, `surely` or if rounding allows."""
    large = setting.size(tally) >= (setting.min_split.high if surely else setting.min_split.low)
    return large and not _is_pure(setting, rows) and not _too_deep(setting, depth)


def worthwhile(contest: Contest, scored: Scored) -> bool:
    """Whether a test may gain enough to be made."""
    stops = contest.setting.conventions.zero_gain == "stop" and not contest.setting.tolerance
    return scored.gain + contest.slack >= _least_gain(contest) and not (stops and not scored.gain)


def may_stop(contest: Contest) -> bool:
    """Whether the test that would be chosen may be none, or not worth making."""
    least, conventions = _least_gain(contest), contest.setting.conventions
    splits = conventions.zero_gain == "split" and not _blurs_zero(contest.setting)
    return contest.bar is None or any(
        (least and s.gain < least + contest.slack) or (not splits and s.gain <= contest.slack)
        for s in contest.best
    )


def _least_gain(contest: Contest) -> Fraction:
    setting = contest.setting
    tally = setting.total if setting.conventions.min_gain_per == "root" else contest.tally
    return Fraction(float(setting.algorithm.min_gain)) * setting.weight(tally)


def _leaf(setting: Setting, site: Site, rows: list[int]) -> Iterator[Remark]:
    """Leaves `offers` at a leaf that could grow. Only pruning or `max_leaves` can excuse it."""
    if not rows or not may_grow(setting, rows, site.tally, site.depth, surely=True):
        return
    contest = _contest(setting, site, rows, None)
    if may_stop(contest):
        yield from _doubts(site, contest)
    else:
        site.offers = [(s.gain, s.test.parts) for s in contest.best]
        found = f"a leaf of {counted(len(rows), 'row')} that is not pure and meets no limit"
        allowed, rule = _alternatives(contest, contest.best), "missed"
        if contest.best[0].gain <= contest.slack:
            allowed, rule = f"{allowed}; or else state the convention zero_gain='stop'", "zero gain"
        site.unfinished = site.fault("stop", found, allowed, rule=rule)


def _node(
    setting: Setting, site: Site, node: Node[Hashable], rows: list[int], parts: list[list[int]]
) -> Iterator[Remark]:
    feature, conventions = node.split.feature, setting.conventions
    contest = _contest(setting, site, rows, feature)
    test, branches = _made(setting, feature, parts)
    for branch, bounds in zip(branches, contest.bounds_below(test), strict=True):
        site.children[branch].bounds = bounds
    made, name = contest.score(test), _name(site, node)
    site.gain = made.gain
    if (len(parts) < 2 or not all(parts)) and not conventions.empty_branches:
        found = f"{name}, whose branches get {[len(part) for part in parts]} rows"
        allowed = "two or more branches, all with rows; or else state the convention empty_branches"
        yield site.fault("structure", found, allowed, rule="empty")
        return
    if _is_pure(setting, rows):
        inexact = conventions.running_sums and not (setting.labels and setting.whole)
        if not inexact and not _blurs_zero(setting):
            found = f"{name} on rows that all have one target"
            yield site.fault("stop", found, "a leaf", rule="pure")
        return
    faults = [
        *_shape_faults(setting, site, node, parts, test),
        *_limit_faults(contest, site, made),
    ]
    if faults:
        yield from faults
        return

    found = f"{name} ({_scores(contest, made)})"
    rivals = [s for s in contest.leaders[feature] if contest.required(s.test)]
    own_best = max(map(contest.merit, rivals), default=0)
    by_ratio, beaten = setting.algorithm.by_ratio, not contest.reaches_bar(made)
    if contest.merit(made, contest.slack) < own_best and (by_ratio or not beaten):
        by_gain = conventions.threshold_by == "gain"
        why = "; gain, not ratio, picks a feature's threshold" if by_ratio and by_gain else ""
        lost = (own_best - contest.merit(made)) / (site.weight if by_gain else 1)
        yield site.fault("split", found, _alternatives(contest, rivals) + why, lost)
    elif contest.bar is not None and beaten:
        lost = contest.bar - made.gain / made.per
        yield site.fault("split", found, _alternatives(contest, contest.best), lost)
    elif not worthwhile(contest, made):
        yield site.fault("stop", found, "a leaf, as zero_gain is 'stop'", rule="no gain")
    elif conventions.ties == "first" and not setting.tolerance and not contest.unsearched:
        yield from _tie_faults(contest, site, node, made)
    yield from _doubts(site, contest)


def _contest(setting: Setting, site: Site, rows: list[int], keep: str | None) -> Contest:
    worth = shortlist(setting, rows, site.slack, keep)
    return Contest(setting, rows, site.slack, site.bounds, worth)


def _made(setting: Setting, feature: str, parts: list[list[int]]) -> tuple[Proposal, list[int]]:
    """The test that divides the rows so, and the branch that each of its parts takes."""
    branches = [i for i, part in enumerate(parts) if part]
    x, cut = setting.numbers.get(feature), None
    if x and len(branches) == 2:
        known = {i: [x[row] for row in parts[i] if x[row] == x[row]] for i in branches}
        if all(known.values()):
            branches.sort(key=lambda i: min(known[i]))
            cut = Cut(max(known[branches[0]]), min(known[branches[1]]), None)
    return Proposal(feature, cut, tuple(setting.tally(parts[i]) for i in branches)), branches


def _shape_faults(
    setting: Setting, site: Site, node: Node[Hashable], parts: list[list[int]], test: Proposal
) -> Iterator[Finding]:
    feature, name = node.split.feature, _name(site, node)
    if (setting.algorithm.subsets or feature in setting.numbers) and len(test.parts) > 2:
        yield site.fault("structure", f"{len(test.parts)} branches", "two branches")
    elif feature in setting.levels and isinstance(cut := test.how, Cut):
        if cut.low > cut.high:
            yield site.fault("structure", name, "a cut that keeps the levels in their order")
        else:
            yield from level_faults(setting, site, node, int(cut.low + cut.high) // 2)
    elif feature not in setting.numbers and not setting.algorithm.subsets:
        for part in parts:
            if len(values := {shown(setting.cells[feature][row]) for row in part}) > 1:
                found = f"one branch of {name} for {', '.join(sorted(values))}"
                yield site.fault("structure", found, "a branch for each value")


def _limit_faults(contest: Contest, site: Site, made: Scored) -> Iterator[Finding]:
    setting, parts = contest.setting, made.test.parts

    def fault(option: str, found: str) -> Finding:
        value = dict(setting.signs) if option == "monotone" else getattr(setting.algorithm, option)
        return site.fault("limit", found, f"no such test, as {option} is {value!r}", rule=option)

    if _too_deep(setting, site.depth):
        yield fault("max_depth", f"a test at depth {site.depth}, where the root is at 0")
    if (size := setting.size(site.tally)) < setting.min_split.low:
        yield fault("min_split", f"a test on a node of size {figure(size)}")
    if made.gain + contest.slack < _least_gain(contest):
        yield fault("min_gain", f"a test with {_scores(contest, made)}")
    match contest.objection(made.test):
        case "min_leaf":
            yield fault("min_leaf", f"a branch of size {figure(min(map(setting.size, parts)))}")
        case "poisson":
            yield fault("criterion", "a branch whose targets add up to 0")
        case "monotone":
            values = " and ".join(figure(sum(setting.value(part)) / 2) for part in parts)
            low, high = (figure(sum(b) / 2) if b else "none" for b in contest.bounds[:2])
            yield fault("monotone", f"branches of {values}, where the bounds are {low} and {high}")


def _tie_faults(
    contest: Contest, site: Site, node: Node[Hashable], made: Scored
) -> Iterator[Finding]:
    """With ties="first". It leaves open which of two equal subsets is taken."""
    split, numeric = node.split, node.split.feature in contest.setting.numbers
    same = [s for s in contest.best if s.test.feature == split.feature]
    own = next((s for s in same if not numeric or s.test.parts == made.test.parts), made)

    def first_of(leaders: list[Scored]) -> Scored | None:
        """The test that was made may beat them all, if rounding could have ruled it out."""
        sure = [s for s in leaders if contest.required(s.test) or s is own]
        top = max(map(contest.merit, sure), default=0)
        return next((s for s in sure if contest.merit(s, contest.slack) >= top), None)

    firsts = map(first_of, contest.leaders.values())
    first = max(filter(None, firsts), key=lambda s: s.gain / s.per, default=made)
    if first.test.feature != split.feature or (numeric and first.test.parts != made.test.parts):
        allowed = f"{_alternatives(contest, [first])}, first of a tie"
        yield site.fault("split", _name(site, node), allowed, rule="ties")
    weights = [part.weight for part in made.test.parts]
    heaviest, free = weights.index(max(weights)), numeric and site.saw_missing
    if node.weight and not (isinstance(split, Known) or free or split.default == heaviest):
        found = f"branch {split.default} for values that fit no other"
        allowed = f"branch {heaviest}, the first of the heaviest"
        yield site.fault("split", found, allowed, rule="ties")


def _doubts(site: Site, contest: Contest) -> Iterator[Remark]:
    if contest.bar is not None and contest.slack > contest.impurity:
        yield site.doubt("the conventions allow for more rounding than there is impurity")
    for feature in contest.unsearched:
        yield site.doubt(f"not every subset of the categories of {shown(feature)} was compared")


def _blurs_zero(setting: Setting) -> bool:
    """A program that rounds its targets cannot tell no gain from a tiny one of either sign."""
    return not setting.labels and setting.conventions.tolerance > ROUNDING


def _is_pure(setting: Setting, rows: Sequence[int]) -> bool:
    return len({setting.targets[row] for row in rows}) == 1


def _too_deep(setting: Setting, depth: int) -> bool:
    return setting.algorithm.max_depth is not None and depth >= setting.algorithm.max_depth


def _name(site: Site, node: Node[Hashable]) -> str:
    if isinstance(node.split, Categories) and all(len(g) == 1 for g in node.split.groups):
        return f"a test of {shown(node.split.feature)}"
    return f"the test {site.condition(0)}"


def _alternatives(contest: Contest, tied: list[Scored]) -> str:
    more = f" or {len(tied) - 3} more" if len(tied) > 3 else ""
    tests = (f"{_described(contest.setting, s.test)} ({_scores(contest, s)})" for s in tied[:3])
    return " or ".join(tests) + more


def _described(setting: Setting, test: Proposal) -> str:
    name = shown(test.feature)
    if test.how is None:
        return f"{name} is known"
    if isinstance(test.how, Cut):
        low, high, side = test.how
        missing = "" if side is None else f", missing values {('left', 'right')[side]}"
        if levels := setting.levels.get(test.feature):
            return f"{name} <= {shown(levels[int(low + high) // 2])}{missing}"
        return f"{name} <= t for {low!r} <= t < {high!r}{missing}"
    if all(len(group) == 1 for group in test.how):
        return f"a test of {name}"
    return f"{name} in {{{', '.join(map(shown, test.how[0]))}}}"


def _scores(contest: Contest, scored: Scored) -> str:
    gain = f"gain {figure(scored.gain / contest.setting.weight(contest.tally))}"
    ratio = contest.setting.algorithm.by_ratio
    return f"{gain}, ratio {figure(scored.gain / scored.per)}" if ratio else gain
