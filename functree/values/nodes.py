"""Leaves and nodes out of a tree's array form, made when they are first looked at."""

import math
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache, partial
from itertools import repeat
from operator import attrgetter
from typing import Any

from numpy.typing import NDArray

from functree.values.arrays import OPTIONAL, Arrays, TreeArrays
from functree.values.freezing import freeze
from functree.values.split import Categories, Known, Split, Threshold, branch_count
from functree.values.summary import L_co, Summary, int_if_whole
from functree.values.tree import Leaf, Node, Tree, Unbuilt

type Pairs = Iterable[tuple[int, float]]

_amounts: Callable[[Arrays], tuple[NDArray[Any] | None, ...]] = attrgetter(
    "label", "weight", "rows", "squared_error", *OPTIONAL
)
_SHARED = 4096  # summaries that are kept at hand, in case an equal one is wanted
_WORTH_BULK = 12  # nodes


class InArrays(Unbuilt[L_co]):
    """The children of one node of a tree's arrays."""

    __slots__ = ("arrays", "position")

    def __init__(self, arrays: TreeArrays[L_co], position: int) -> None:
        self.arrays, self.position = arrays, position

    def children(self) -> tuple[Tree[L_co], ...]:
        return tuple(map(partial(tree_at, self.arrays), self.arrays.children(self.position)))

    def whole(self) -> tuple[Tree[L_co], ...]:
        few = self.arrays.size.item(self.position) < _WORTH_BULK
        return self.children() if few else _whole_children(self.arrays, self.position)

    def pickled(self, _: Node[Hashable]) -> tuple[object, ...]:
        return tree_at, (self.arrays.subtree(self.position),)

    def surely_equals(self, other: Unbuilt[Hashable] | None) -> bool:
        if not isinstance(other, InArrays):
            return False
        ours, theirs = (place.arrays.subtree(place.position) for place in (self, other))
        return ours.packed() == theirs.packed()


def tree_at[L](arrays: TreeArrays[L], node: int = 0) -> Tree[L]:
    """The subtree there as a value. O(1), since a node makes its children when first asked."""
    if arrays.input.item(node) < 0:
        return Leaf(summary_at(arrays, node))
    return Node(split_at(arrays, node), InArrays(arrays, node), summary_at(arrays, node))


def split_at[L](arrays: TreeArrays[L], node: int) -> Split:
    read, default = arrays.input.item(node), arrays.default.item(node)
    return _split_from(
        arrays, read, default, arrays.threshold.item(node), arrays.members.pairs(node)
    )


def summary_at[L](arrays: TreeArrays[L], node: int) -> Summary[L]:
    amounts = [math.nan if column is None else column.item(node) for column in _amounts(arrays)]
    return _summary_from(arrays, arrays.counts.pairs(node), _shares_at(arrays, node), *amounts)


def _whole_children[L](arrays: TreeArrays[L], node: int) -> tuple[Tree[L], ...]:
    """With every node below them made, in bulk. Equal summaries are shared."""
    # Level by level, from the deepest. The garbage collector goes through a tree by levels
    # too, and is several times as fast if that is how it lies in memory.
    depth = arrays.depth[node + 1 : node + arrays.size.item(node)]
    nodes = (-depth).argsort(kind="stable") + (node + 1)
    inner = nodes[is_inner := arrays.input[nodes] >= 0]

    summary_from = partial(_summary_from, arrays)
    shared = lru_cache(_SHARED)(summary_from) if arrays.labels else summary_from
    shares = repeat(()) if arrays.shares is None else map(partial(_shares_at, arrays), nodes.data)
    amounts = (repeat(math.nan) if c is None else c[nodes].data for c in _amounts(arrays))
    summaries = map(shared, arrays.counts.lists(nodes), shares, *amounts)
    tests = (column[inner].data for column in (arrays.input, arrays.default, arrays.threshold))
    splits = map(partial(_split_from, arrays), *tests, arrays.members.lists(inner))
    built: list[Tree[L]] = []
    taken = 0
    for place, has_test, summary in zip(nodes.data, is_inner.data, summaries, strict=True):
        if has_test:
            first, taken = taken, taken + branch_count(split := next(splits))
            built.append(made := Node(split, InArrays(arrays, place), summary))
            freeze(made, "children", tuple(built[first:taken]))
        else:
            built.append(Leaf(summary))
    return tuple(built[taken:])


def _split_from[L](
    arrays: TreeArrays[L], read: int, branch: int, threshold: float, members: Pairs
) -> Split:
    feature, kind, comparison, categories = arrays.inputs[read]
    if kind == "presence":
        return Known(feature)
    default = None if branch < 0 else branch
    if not categories:
        return Threshold(feature, threshold, default, kind == "dates", comparison)
    codes, taken = zip(*members, strict=True)
    named = map(categories.__getitem__, codes)
    if taken == tuple(range(len(taken))):  # a branch for each, and there may be very many
        return Categories(feature, tuple(zip(named)), default, ordered=kind == "levels")
    groups: list[list[Hashable]] = [[] for _ in range(max(taken) + 1)]
    for category, own in zip(named, taken, strict=True):
        groups[own].append(category)
    listed = tuple(map(tuple, groups))
    return Categories(feature, listed, default, ordered=kind == "levels")


def _shares_at[L](arrays: TreeArrays[L], node: int) -> tuple[float, ...]:
    line = () if arrays.shares is None else tuple(arrays.shares[node].tolist())
    return () if line and math.isnan(line[0]) else line


def _summary_from[L](
    arrays: TreeArrays[L],
    counts: Pairs,
    shares: tuple[float, ...],
    label: Any,
    weight: float,
    rows: float,
    squared_error: float,
    absolute_error: float,
    deviance: float,
    unshrunk: float,
) -> Summary[L]:
    labels, whole = arrays.labels, int_if_whole(weight)
    return Summary(
        arrays.schema,
        labels[label] if labels else label,
        whole,
        tuple([(labels[key], int_if_whole(count)) for key, count in counts]) if counts else (),
        0.0 if arrays.squared_error is None else squared_error or 0.0,
        rows=whole if rows == weight else int_if_whole(rows),
        absolute_error=absolute_error if absolute_error == absolute_error else None,
        deviance=deviance if deviance == deviance else None,
        unshrunk=unshrunk if unshrunk == unshrunk else None,
        shares=shares,
    )
