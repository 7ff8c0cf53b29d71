"""A node of the tree under audit, with what the data says about it."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction

from attrs import Factory, define

from functree.explaining.condition import condition
from functree.explaining.wording import shown
from functree.oracle.checker.problem import Problem, Tally
from functree.oracle.report import Finding, Kind, Unverified, rounded
from functree.values.errors import suggestion
from functree.values.split import Categories, Threshold
from functree.values.tree import Node, Tree


@define(eq=False)
class Place:
    """`counts` has the weight of each class, and is empty where no row arrives.

    `gain` is that of a node's test. At a leaf that had no reason to stop, `offers` has the gain and
    the branches of each test that it could have made, and `unfinished` says so.
    """

    tree: Tree[Hashable]
    parent: "Place | None" = None
    branch: int = 0
    depth: int = 0
    tally: Tally = ()
    counts: Sequence[Fraction] = ()
    weight: Fraction = Fraction()
    slack: Fraction = Fraction()
    gain: Fraction = Fraction()
    offers: Sequence[tuple[Fraction, tuple[Tally, ...]]] = ()
    unfinished: Finding | None = None
    children: "list[Place]" = Factory(list)

    @property
    def path(self) -> tuple[str, ...]:
        steps, place = [], self
        while place.parent is not None and isinstance(place.parent.tree, Node):
            steps.append(str(condition(place.parent.tree.split, place.branch)))
            place = place.parent
        return tuple(reversed(steps))

    def descend(self) -> "list[Place]":
        below = self.tree.children if isinstance(self.tree, Node) else ()
        self.children = [Place(child, self, i, self.depth + 1) for i, child in enumerate(below)]
        return self.children

    def below(self) -> "list[Place]":
        """This place and all those under it, parents first."""
        places = [self]
        for place in places:
            places += place.children
        return places

    def fault(
        self, kind: Kind, found: str, allowed: str, margin: Fraction | float | None = None
    ) -> Finding:
        return Finding(kind, self.path, found, allowed, None if margin is None else rounded(margin))

    def doubt(self, reason: str) -> Unverified:
        return Unverified(self.path, reason)


def malformed(problem: Problem, place: Place, node: Node[Hashable]) -> Iterator[Finding]:
    """Why a node's test cannot be applied to the data at all."""
    split, name = node.split, shown(node.split.feature)
    numeric = split.feature in problem.numbers
    if split.feature not in problem.cells:
        what = "the target" if split.feature == problem.data.target.name else "no feature"
        hint = suggestion(split.feature, problem.cells)
        yield place.fault("structure", f"a test of {name}, which is {what}", f"a feature; {hint}")
    elif isinstance(split, Threshold) and not numeric:
        allowed = "a test by category; if it is a quantity, name it in the dataset's numeric="
        yield place.fault("structure", f"a threshold on {name}, which is categorical", allowed)
    elif isinstance(split, Threshold) and not abs(split.threshold) < float("inf"):
        yield place.fault("structure", f"the threshold {split.threshold}", "a finite number")
    elif isinstance(split, Categories) and numeric:
        allowed = "a threshold; if it holds codes, name it in the dataset's categorical="
        yield place.fault("structure", f"a test of numeric {name} by category", allowed)
