"""A tree as arrays, so that many rows can step through it together."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import count, repeat
from operator import attrgetter
from typing import Generic, TypeAlias, cast

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from functree.data.column import Floats, Ints
from functree.values.matching import finder
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.summary import L
from functree.values.tree import Leaf, Node, Tree, subtrees

# A feature and how a test reads it: as "numbers", "dates", "presence" or "categories".
Input: TypeAlias = tuple[str, str]

STAY = -1  # the branch of a row that a node spreads
_MOST_DENSE_KEYS = 1 << 22


@frozen(eq=False)
class Layout(Generic[L]):
    """One entry per subtree, in the order of `subtrees`.

    A row at i takes branch 0 if its `inputs[reads[i]]` is at most `bound[i]`, branch 1 if it is
    more, and `default[i]` if it is NaN. It moves to `next[first[i] + branch]`, where branch STAY
    and every branch of a leaf lead back to i. Categories are read as numbered by `finders`, and
    `branches` holds the branch for each sorted key `lookup[i] + number`.
    """

    nodes: tuple[Tree[L], ...]
    inputs: tuple[Input, ...]
    finders: dict[str, Callable[[object], int | None]]
    reads: Ints
    bound: Floats
    default: Ints
    first: Ints
    next: Ints
    is_leaf: NDArray[np.bool_]
    lookup: Ints
    keys: Ints
    branches: Ints

    @cached_property
    def labels(self) -> NDArray[np.object_]:
        return np.fromiter(map(attrgetter("summary.label"), self.nodes), object, len(self.nodes))

    @cached_property
    def parent(self) -> Ints:
        """The root is its own."""
        owner = np.arange(len(self.nodes)).repeat(
            np.diff(self.first + self.is_leaf, append=len(self.next) + 1)
        )
        parent, is_child = np.zeros(len(self.nodes), np.intp), self.next != owner
        parent[self.next[is_child]] = owner[is_child]
        return parent

    @cached_property
    def end(self) -> Ints:
        """The position just after each subtree's last descendant."""
        last = np.arange(len(self.nodes))
        np.maximum.at(last, self.parent, last.copy())
        while ((further := last.take(last)) != last).any():
            last = further
        return last + 1

    def branch_of(self, at: Ints, numbers: Ints) -> Ints:
        """The branch for a numbered category at each of these nodes."""
        keys = self.lookup.take(at) + numbers
        found = self.keys.searchsorted(keys) if self._places is None else self._places.take(keys)
        named = self.keys.take(found) == keys
        return np.where(named, self.branches.take(found), self.default.take(at))

    @cached_property
    def _places(self) -> Ints | None:
        """Where each key is among `keys`, unless such a table would be too large."""
        if self.keys[-1] > _MOST_DENSE_KEYS:
            return None
        places = np.zeros(self.keys[-1], np.intp)
        places[self.keys[:-1]] = np.arange(len(self.keys) - 1)
        return places


def layout(tree: Tree[L]) -> Layout[L]:
    """O(nodes) the first time. The tree keeps the result, which no caller can tell."""
    if (kept := getattr(tree, "_layout", None)) is None:
        object.__setattr__(tree, "_layout", kept := _laid_out(tree))
    return cast("Layout[L]", kept)


def _laid_out(tree: Tree[L]) -> Layout[L]:
    nodes = tuple(subtrees(tree))
    is_leaf = np.fromiter(map(isinstance, nodes, repeat(Leaf)), bool, len(nodes))
    inner, tests = (~is_leaf).nonzero()[0], [top for top in nodes if type(top) is Node]
    splits = [top.split for top in tests]
    inputs: defaultdict[Input, int] = defaultdict(count().__next__)
    widths, reads, default, lookup = np.zeros((4, len(nodes)), np.intp)
    bound = np.full(len(nodes), np.inf)
    widths[inner] = [len(top.children) for top in tests]
    reads[inner] = list(map(inputs.__getitem__, map(_input, splits)))
    bound[inner] = [split.bound if type(split) is Threshold else np.inf for split in splits]
    default[inner] = [
        1 if type(split) is Known else STAY if split.default is None else split.default
        for split in splits
    ]
    finders, lookup[inner], keys, branches = _category_tables(splits)
    first, following = _links(widths)
    return Layout(
        nodes=nodes,
        inputs=tuple(inputs),
        finders=finders,
        reads=reads,
        bound=bound,
        default=default,
        first=first,
        next=following,
        is_leaf=is_leaf,
        lookup=lookup,
        keys=keys,
        branches=branches,
    )


def _input(split: Split) -> Input:
    if type(split) is Threshold:
        return split.feature, "dates" if split.dates else "numbers"
    return split.feature, "presence" if type(split) is Known else "categories"


def _links(widths: Ints) -> tuple[Ints, Ints]:
    """Where each subtree's entries start, and the entries: itself, then its children."""
    first = np.arange(1, len(widths) + 1) + widths.cumsum() - widths
    following = np.arange(len(widths)).repeat(widths + 1)
    # The walk keeps a stack of the slots still to fill. A subtree fills the top one, which is the
    # earliest unfilled slot at that height, so sorting both by height pairs them up.
    height = np.concatenate([[0], (widths - 1).cumsum()[:-1]])
    slots = (np.arange(len(following)) != first.take(following) - 1).nonzero()[0]
    parent = following.take(slots)
    slot_height = height.take(parent) + widths.take(parent) - 1 - (slots - first.take(parent))
    narrow = np.min_scalar_type(int(height.max()))  # sorted by radix
    filled, fillers = (h.astype(narrow).argsort(kind="stable") for h in (slot_height, height[1:]))
    following[slots.take(filled)] = fillers + 1
    return first - (widths == 0), following


def _category_tables(
    splits: list[Split],
) -> tuple[dict[str, Callable[[object], int | None]], list[int], Ints, Ints]:
    distinct = {id(split): split for split in splits if type(split) is Categories}
    numbers: dict[str, dict[Hashable, int]] = {}
    for split in distinct.values():
        known = numbers.setdefault(split.feature, {})
        for group in split.groups:
            for category in group:
                known.setdefault(category, len(known) + 1)
    offsets, keys, branches, offset = {}, [0], [0], 1
    for identity, split in distinct.items():
        known = numbers[split.feature]
        offsets[identity] = offset
        for branch, group in enumerate(split.groups):
            keys += [offset + known[category] for category in group]
            branches += [branch] * len(group)
        offset += len(known) + 1
    order = np.argsort([*keys, offset])
    return (
        {feature: finder(feature, known.items()) for feature, known in numbers.items()},
        [offsets.get(id(split), 0) for split in splits],
        np.array([*keys, offset])[order],
        np.array([*branches, 0])[order],
    )
