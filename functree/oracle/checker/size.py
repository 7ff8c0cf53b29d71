"""The two excuses for a leaf that could have grown: `max_leaves` and pruning."""

from collections.abc import Iterator
from fractions import Fraction

from functree.explaining.wording import counted
from functree.oracle.checker.setting import Setting, Totals
from functree.oracle.checker.site import Site
from functree.oracle.report import Finding, Remark, figure
from functree.values.tree import Node


def best_first_faults(root: Site, max_leaves: int) -> Iterator[Finding]:
    """A leaf is at fault if there was still room for its test when its turn came.

    Of two nodes, the first to have its turn is the one whose path from their common ancestor has
    the higher lowest gain.
    """
    sites, slack = root.below(), root.slack
    room = max_leaves - sum(not site.children for site in sites)
    lowest: dict[Site, Fraction] = {}
    for site in reversed(sites):
        if site.children:
            lowest[site] = min([site.gain, *(lowest[c] for c in site.children if c in lowest)])

    def spent_below(top: Site, gain: Fraction) -> int:
        """The leaves added under `top` after a node of this gain had its turn."""
        pending, spent = [top], 0
        while pending:
            site = pending.pop()
            if site.children and site.gain < gain:
                spent += sum(not p.children for p in site.below()) - 1
            elif site.children and lowest[site] < gain:
                pending += site.children
        return spent

    for leaf in sites:
        if leaf.unfinished:
            gain, had, site = min(gain for gain, _ in leaf.offers), max(room, 0), leaf
            while site.parent is not None:
                siblings = (other for other in site.parent.children if other is not site)
                had += sum(spent_below(other, gain - slack) for other in siblings)
                gain, site = min(gain, site.parent.gain), site.parent
            if max(len(parts) for _, parts in leaf.offers) - 1 <= had:
                found = "a leaf, though max_leaves had room for its test when it was the best left"
                yield leaf.fault("stop", found, leaf.unfinished.allowed, rule="max_leaves")


def pruning_faults(
    setting: Setting, root: Site, full: Site | None, alpha: Fraction, loss: str
) -> Iterator[Remark]:
    """Whether the tree has the least C_α of the subtrees of `full`, or else of its own."""

    def as_leaf(tally: Totals) -> Fraction:
        return alpha + (setting.impurity(tally, loss) if tally.rows else 0)

    least: dict[Site, Fraction] = {}
    for site in reversed((full or root).below()):
        kept = [sum((least[c] for c in site.children), Fraction())] if site.children else []
        least[site] = min([as_leaf(site.tally), *kept])

    pending = [(root, full or root)]
    while pending:
        site, grown = pending.pop()
        own, above = as_leaf(site.tally), (site.parent or site).tally
        slack = setting.slack(site.tally, above, loss) if site.weight else 0
        if site.children and not _same_test(site, grown):
            yield site.fault("pruning", "a test that the full tree lacks", "a part of that tree")
        elif site.children:
            kept_cost = sum(least[child] for child in grown.children)
            tie = setting.conventions.ties == "first" and not setting.tolerance
            if kept_cost > own + slack or (tie and kept_cost == own):
                found = f"a subtree, which costs {figure(kept_cost)} at best"
                allowed = f"a leaf, which costs {figure(own)}"
                yield site.fault("pruning", found, allowed, kept_cost - own)
            else:
                pending += reversed(list(zip(site.children, grown.children, strict=True)))
        elif own > least[grown] + slack:
            allowed = f"a subtree of the full tree, which costs {figure(least[grown])}"
            found = f"a leaf, which costs {figure(own)}"
            yield site.fault("pruning", found, allowed, own - least[grown])
        elif full is None and site.unfinished and own > 2 * alpha:  # two leaves cost 2α or more
            one_test = max(sum(map(as_leaf, parts)) for _, parts in site.offers)
            if own > one_test + slack and setting.algorithm.max_leaves is None:
                allowed = f"{site.unfinished.allowed}, which costs {figure(one_test)}"
                found = f"a leaf, which costs {figure(own)}"
                yield site.fault("pruning", found, allowed, own - one_test)
            else:
                size = counted(site.tally.rows, "row")
                yield site.doubt(f"a subtree on these {size} might cost less; give the full tree")


def _same_test(site: Site, other: Site) -> bool:
    if not (isinstance(site.tree, Node) and isinstance(other.tree, Node)):
        return False
    return site.tree.split == other.tree.split and len(site.children) == len(other.children)
