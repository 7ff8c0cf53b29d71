"""Taking out the tests that decide nothing."""

from collections import Counter

from attrs import evolve, frozen

from functree.predicting.choice import choice
from functree.predicting.row import class_shares
from functree.trees.prune import as_leaf, with_children
from functree.trees.regions import Region, divided, regions
from functree.trees.unfold import Sprout, unfold
from functree.values.split import spreads
from functree.values.summary import Summary
from functree.values.tree import Leaf, Node, Tree, fold, require_tree


def simplify[L](tree: Tree[L]) -> Tree[L]:
    """The same label for every possible row, by fewer tests. Leaves that merge pool their counts.

    A test goes if those above it settle its outcome, if its leaves all have one label, or if in a
    classifier one of its branches labels the rows of the others as they do.
    """
    require_tree(tree, "simplify")
    while (simpler := _simpler(tree)) is not tree:
        tree = simpler
    return tree


def _simpler[L](tree: Tree[L]) -> Tree[L]:
    # A fold meets the subtrees in reverse order, so each case takes the last region that is left.
    places = regions(tree)

    def leaf(leaf: Leaf[L]) -> tuple[Tree[L], Region | None]:
        return leaf, places.pop()

    def node(
        node: Node[L], below: tuple[tuple[Tree[L], Region | None], ...]
    ) -> tuple[Tree[L], Region | None]:
        region = places.pop()
        if region is None:
            return as_leaf(node), None
        reached = [(child, part) for child, part in below if part]
        kept = node if _spreads(node) else with_children(node, tuple(child for child, _ in below))
        return _without_test(node, reached) or kept, region

    return fold(tree, leaf, node)[0]


def _without_test[L](node: Node[L], reached: list[tuple[Tree[L], Region]]) -> Tree[L] | None:
    """What can stand for a node, given its simplified branches that some row reaches."""
    first = reached[0][0]
    if all(isinstance(child, Leaf) and child.label == first.label for child, _ in reached):
        return first if len(reached) == 1 else Leaf(evolve(node.summary, label=first.label))
    if _spreads(node):  # such a row's label depends on the probabilities of every leaf below
        return None
    if len(reached) == 1:
        return first
    for i, (host, _) in enumerate(reached if node.schema.labels else ()):
        guests = (_Meeting(host, *branch) for j, branch in enumerate(reached) if j != i)
        if isinstance(host, Node) and all(map(_agree, guests)):
            for guest, region in reached[:i] + reached[i + 1 :]:
                host = unfold(_Meeting(host, guest, region), _merged)
            return evolve(host, summary=node.summary) if isinstance(host, Node) else host
    return None


@frozen
class _Meeting[L]:
    """The rows of a region, which went down `guest`, are to go down `host` instead."""

    host: Tree[L]
    guest: Tree[L]
    region: Region | None

    def below(self) -> list[_Meeting[L]] | None:
        """The meeting at each of the host's children, or None if the two part ways here."""
        host, guest = self.host, self.guest
        if self.region is None:
            return []
        if isinstance(host, Leaf):
            return [] if isinstance(guest, Leaf) and guest.label == host.label else None
        if _spreads(host):
            return None
        parts = divided(self.region, host.split)
        if parts.count(None) == len(parts) - 1:
            guests = (guest,) * len(parts)
        elif isinstance(guest, Node) and guest.split == host.split:
            guests = guest.children
        else:
            return None
        return [_Meeting(*each) for each in zip(host.children, guests, parts, strict=True)]


def _agree[L](meeting: _Meeting[L]) -> bool:
    pending = [meeting]
    while pending:
        if (below := pending.pop().below()) is None:
            return False
        pending += below
    return True


def _merged[L](meeting: _Meeting[L]) -> Sprout[L, _Meeting[L]]:
    host = meeting.host
    if meeting.region is None:
        return host
    both = _pooled(host.summary, meeting.guest.summary)
    if isinstance(host, Leaf):
        return Leaf(both)
    label = choice(class_shares(both), both.schema)
    return host.split, meeting.below() or (), evolve(both, label=label)


def _pooled[L](a: Summary[L], b: Summary[L]) -> Summary[L]:
    weight, counts = a.weight + b.weight, Counter(dict(a.counts)) + Counter(dict(b.counts))
    if not a.weight or not b.weight:
        return a if a.weight else evolve(b, label=a.label)
    shares = zip(a.shares, b.shares, strict=False)
    return evolve(
        a,
        weight=weight,
        rows=a.rows + b.rows,
        counts=tuple((label, counts[label]) for label in a.schema.labels if label in counts),
        shares=tuple((p * a.weight + q * b.weight) / weight for p, q in shares),
    )


def _spreads[L](node: Node[L]) -> bool:
    return spreads(node.split) and bool(node.weight)
