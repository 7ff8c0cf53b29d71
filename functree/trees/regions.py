"""Which rows can reach a place in a tree, given the tests above it."""

import math
from collections import defaultdict
from collections.abc import Hashable
from itertools import chain
from typing import NamedTuple

from functree.values.matching import twins_among
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.tree import Node, Tree, subtrees

_UNSEEN = sentinel("_UNSEEN")  # stands for every category that the tree does not name


class Domain(NamedTuple):
    """What one feature may be: a number from `low` to `high`, one of `categories`, or missing."""

    low: float = -math.inf
    high: float = math.inf
    categories: frozenset[Hashable] = frozenset([_UNSEEN])
    missing: bool = True
    twins: frozenset[Hashable] = frozenset()  # which a test may take for one that it lists


class Region(NamedTuple):
    """The rows of the region `within` whose features have these values."""

    values: dict[str, Domain]
    within: Region | None = None

    def of(self, feature: str) -> Domain:
        region = self
        while feature not in region.values and region.within:
            region = region.within
        return region.values.get(feature, Domain())


def regions(tree: Tree[Hashable]) -> list[Region | None]:
    """For each of `subtrees`, its region, or None if no row can get there."""
    named = defaultdict[str, list[Hashable]](list)
    for top in subtrees(tree):
        if isinstance(top, Node) and isinstance(top.split, Categories):
            named[top.split.feature] += [c for c in chain(*top.split.groups) if c is not None]
    found: list[Region | None] = []
    pending: list[Region | None] = [Region({f: _any_of(named[f]) for f in named})]
    for top in subtrees(tree):
        found.append(region := pending.pop())
        if isinstance(top, Node):
            pending += divided(region, top.split)[::-1] if region else [None] * len(top.children)
    return found


def _any_of(categories: list[Hashable]) -> Domain:
    twins = frozenset(categories[i] for i in twins_among(categories))
    return Domain(categories=frozenset([_UNSEEN, *categories]), twins=twins)


def divided(region: Region, split: Split) -> list[Region | None]:
    """The region of each branch, or None where it is empty. A row that is spread takes them all."""
    values = region.of(split.feature)
    match split:
        case Threshold():
            past = math.nextafter(split.bound, math.inf)
            high, low = min(values.high, split.bound), max(values.low, past)
            parts = [values._replace(high=high), values._replace(low=low)]
        case Known():
            parts = [values, values._replace(categories=frozenset())]
        case Categories():
            parts = [values._replace(categories=own) for own in _by_branch(values, split)]
    if values.missing and (taken := split.branch(None)) is not None:
        parts = [part._replace(missing=i == taken) for i, part in enumerate(parts)]
    return [
        Region({split.feature: part}, region)
        if part.missing or (part.categories and part.low <= part.high)
        else None
        for part in parts
    ]


def _by_branch(values: Domain, split: Categories) -> list[frozenset[Hashable]]:
    """Most of a large domain takes the default branch, and is not looked at one by one."""
    named: list[list[Hashable]] = [[] for _ in split.groups]
    for category in values.categories & values.twins.union(*split.groups):
        if (branch := split.branch(category)) is not None:
            named[branch].append(category)
    rest = values.categories.difference(*named)
    return [
        rest.union(own) if split.default in (branch, None) else frozenset(own)
        for branch, own in enumerate(named)
    ]
