"""A node of the tree under audit, with what the data says about it."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction

from attrs import Factory, define, evolve

from functree.explaining.condition import Condition, condition
from functree.explaining.wording import shown
from functree.oracle.checker.candidates import Bounds
from functree.oracle.checker.setting import Setting, Totals
from functree.oracle.report import Finding, Kind, Unverified, rounded
from functree.values.errors import suggestion
from functree.values.split import Categories, Known, Threshold
from functree.values.tree import Node, Tree


@define(eq=False)
class Site:
    """`counts` has the weight of each class, and is empty where no row arrives.

    `gain` is that of a node's test. At a leaf that had no reason to stop, `offers` has the gain and
    the branches of each test that it could have made, and `unfinished` says so.
    """

    tree: Tree[Hashable]
    parent: Site | None = None
    branch: int = 0
    depth: int = 0
    bounds: Bounds = Factory(Bounds)
    tally: Totals = Factory(Totals)
    counts: Sequence[Fraction] = ()
    weight: Fraction = Fraction()
    rows: Fraction = Fraction()
    slack: Fraction = Fraction()
    saw_missing: bool = False
    gain: Fraction = Fraction()
    offers: Sequence[tuple[Fraction, tuple[Totals, ...]]] = ()
    unfinished: Finding | None = None
    children: list[Site] = Factory(list)

    @property
    def path(self) -> tuple[str, ...]:
        steps, site = [], self
        while site.parent is not None:
            steps.append(str(site.parent.condition(site.branch)))
            site = site.parent
        return tuple(reversed(steps))

    def condition(self, branch: int) -> Condition:
        """Of one of a node's branches. It mentions missing values only if some came here."""
        assert isinstance(self.tree, Node)
        split = self.tree.split
        cut = isinstance(split, Threshold) or getattr(split, "ordered", False)
        if not isinstance(split, Known) and not (cut and self.saw_missing):
            split = evolve(split, default=None)
        return condition(split, branch)

    def descend(self) -> list[Site]:
        below = enumerate(self.tree.children if isinstance(self.tree, Node) else ())
        self.children = [Site(child, self, i, self.depth + 1, self.bounds) for i, child in below]
        return self.children

    def below(self) -> list[Site]:
        """This site and all those under it, parents first."""
        sites = [self]
        for site in sites:
            sites += site.children
        return sites

    def fault(
        self,
        kind: Kind,
        found: str,
        allowed: str,
        margin: Fraction | float | None = None,
        *,
        rule: str = "",
    ) -> Finding:
        lost = None if margin is None else rounded(margin)
        return Finding(kind, self.path, found, allowed, lost, rule=rule)

    def doubt(self, reason: str) -> Unverified:
        return Unverified(self.path, reason)


def malformed(setting: Setting, site: Site, node: Node[Hashable]) -> Iterator[Finding]:
    """Why a node's test cannot be applied to the data at all."""
    split, name = node.split, shown(node.split.feature)
    numeric = split.feature in setting.numbers and split.feature not in setting.levels
    if split.feature not in setting.cells:
        what = "the target" if split.feature == setting.data.target.name else "no feature"
        hint = suggestion(split.feature, setting.cells)
        yield site.fault("structure", f"a test of {name}, which is {what}", f"a feature; {hint}")
    elif isinstance(split, Threshold) and not numeric:
        allowed = "a test by category; if it is a quantity, name it in the dataset's numeric="
        yield site.fault("structure", f"a threshold on {name}, which is categorical", allowed)
    elif isinstance(split, Threshold) and not abs(split.threshold) < float("inf"):
        yield site.fault("structure", f"the threshold {split.threshold}", "a finite number")
    elif isinstance(split, Categories) and numeric:
        allowed = "a threshold; if it holds codes, name it in the dataset's categorical="
        if str(split.groups[0][0]).startswith(("<", ">")):
            allowed = "two branches with the same plain number, as in '<= 2.5' and '> 2.5'"
        yield site.fault("structure", f"a test of numeric {name} by category", allowed)


def level_faults(
    setting: Setting, site: Site, node: Node[Hashable], last: int
) -> Iterator[Finding]:
    """With ties="first", an ordered test lists every level, and sends those up to `last` left."""
    split, levels = node.split, setting.levels[node.split.feature]
    if setting.conventions.ties == "first" and isinstance(split, Categories) and node.weight:
        listed = [tuple(level for level in group if level is not None) for group in split.groups]
        if not split.ordered or listed != [levels[: last + 1], levels[last + 1 :]]:
            allowed = (
                f"an ordered test of all the levels, with those up to {shown(levels[last])} left"
            )
            yield site.fault("split", f"the groups {split.groups!r:.200}", allowed, rule="ties")
