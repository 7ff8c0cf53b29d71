"""The two excuses for a leaf that could have grown: `max_leaves` and pruning."""

from collections.abc import Iterator
from fractions import Fraction

from functree.oracle.checker.place import Place
from functree.oracle.checker.setting import Setting, Tally
from functree.oracle.report import Finding, Remark, counted, figure
from functree.values.tree import Node


def best_first_faults(root: Place, max_leaves: int) -> Iterator[Finding]:
    """A leaf is at fault if there was still room for its test when its turn came.

    Of two nodes, the first to have its turn is the one whose path from their common ancestor has
    the higher lowest gain.
    """
    places, slack = root.below(), root.slack
    room = max_leaves - sum(not place.children for place in places)
    lowest: dict[Place, Fraction] = {}
    for place in reversed(places):
        if place.children:
            lowest[place] = min([place.gain, *(lowest[c] for c in place.children if c in lowest)])

    def spent_below(top: Place, gain: Fraction) -> int:
        """The leaves added under `top` after a node of this gain had its turn."""
        pending, spent = [top], 0
        while pending:
            place = pending.pop()
            if place.children and place.gain < gain:
                spent += sum(not p.children for p in place.below()) - 1
            elif place.children and lowest[place] < gain:
                pending += place.children
        return spent

    for leaf in places:
        if leaf.unfinished:
            gain, had, place = min(gain for gain, _ in leaf.offers), max(room, 0), leaf
            while place.parent is not None:
                siblings = (other for other in place.parent.children if other is not place)
                had += sum(spent_below(other, gain - slack) for other in siblings)
                gain, place = min(gain, place.parent.gain), place.parent
            if max(len(parts) for _, parts in leaf.offers) - 1 <= had:
                found = "a leaf, though max_leaves had room for its test when it was the best left"
                yield leaf.fault("stop", found, leaf.unfinished.allowed, rule="max_leaves")


def pruning_faults(
    setting: Setting, root: Place, full: Place | None, alpha: Fraction, loss: str
) -> Iterator[Remark]:
    """Whether the tree has the least C_α of the subtrees of `full`, or else of its own."""

    def as_leaf(tally: Tally) -> Fraction:
        return alpha + (setting.impurity(tally, loss) if tally.rows else 0)

    least: dict[Place, Fraction] = {}
    for place in reversed((full or root).below()):
        kept = [sum((least[c] for c in place.children), Fraction())] if place.children else []
        least[place] = min([as_leaf(place.tally), *kept])

    pending = [(root, full or root)]
    while pending:
        place, grown = pending.pop()
        own, above = as_leaf(place.tally), (place.parent or place).tally
        slack = setting.slack(place.tally, above, loss) if place.weight else 0
        if place.children and not _same_test(place, grown):
            yield place.fault("pruning", "a test that the full tree lacks", "a part of that tree")
        elif place.children:
            kept_cost = sum(least[child] for child in grown.children)
            tie = setting.conventions.ties == "first" and not setting.tolerance
            if kept_cost > own + slack or (tie and kept_cost == own):
                found = f"a subtree, which costs {figure(kept_cost)} at best"
                allowed = f"a leaf, which costs {figure(own)}"
                yield place.fault("pruning", found, allowed, kept_cost - own)
            else:
                pending += reversed(list(zip(place.children, grown.children, strict=True)))
        elif own > least[grown] + slack:
            allowed = f"a subtree of the full tree, which costs {figure(least[grown])}"
            found = f"a leaf, which costs {figure(own)}"
            yield place.fault("pruning", found, allowed, own - least[grown])
        elif full is None and place.unfinished and own > 2 * alpha:  # two leaves cost 2α or more
            one_test = max(sum(map(as_leaf, parts)) for _, parts in place.offers)
            if own > one_test + slack and setting.algorithm.max_leaves is None:
                allowed = f"{place.unfinished.allowed}, which costs {figure(one_test)}"
                found = f"a leaf, which costs {figure(own)}"
                yield place.fault("pruning", found, allowed, own - one_test)
            else:
                size = counted(place.tally.rows, "row")
                yield place.doubt(f"a subtree on these {size} might cost less; give the full tree")


def _same_test(place: Place, other: Place) -> bool:
    if not (isinstance(place.tree, Node) and isinstance(other.tree, Node)):
        return False
    return place.tree.split == other.tree.split and len(place.children) == len(other.children)
