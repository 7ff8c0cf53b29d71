"""The array form of a tree. Growing, batch prediction, saving and pickling make no node objects."""

import math
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from itertools import repeat
from operator import attrgetter
from typing import Any, Generic, Literal, NamedTuple, cast

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from functree.kernels.structure import parents
from functree.kernels.types import Floats, FloatTable, Int32s, Ints, Mask
from functree.values.freezing import freeze
from functree.values.ragged import Ragged, starts
from functree.values.split import Categories, Comparison, Known, Split, Threshold, branch_count
from functree.values.summary import L_co, Schema, Summary, int_if_whole
from functree.values.tree import Leaf, Node, Tree, Unbuilt

type Pairs = Iterable[tuple[int, float]]

# The columns that only some trees have. NaN stands for a summary's None.
OPTIONAL = ("absolute_error", "deviance", "unshrunk")
_OF_SUMMARIES = ("label", "weight", "rows", "squared_error", "shares", *OPTIONAL)
_amounts: Callable[[Arrays], tuple[NDArray[Any] | None, ...]] = attrgetter(
    "label", "weight", "rows", "squared_error", *OPTIONAL
)
_SHARED = 4096  # summaries that are kept at hand, in case an equal one is wanted
_WORTH_BULK = 12  # nodes
_OF_LISTS = (
    "count_start",
    "count_label",
    "count_weight",
    "member_start",
    "member_code",
    "member_branch",
)
_WIDEST_FIRST = (  # so that each is aligned when they are packed
    *("count_start", "count_weight", "member_start", "threshold", *_OF_SUMMARIES[::-1]),
    *("size", "input", "default", "count_label", "member_code", "member_branch"),
)


class Input(NamedTuple):
    """A feature as some tests read it: `Threshold`s, `Known`s, or `Categories`, ordered or not."""

    feature: str
    kind: Literal["numbers", "dates", "presence", "categories", "levels"]
    comparison: Comparison = "<="
    categories: tuple[Hashable, ...] = ()


@frozen(eq=False, kw_only=True, slots=False, repr=False)
class TreeArrays(Generic[L_co]):
    """One entry for each of `subtrees`, so that the subtree at i is the next `size[i]` entries.

    Node i reads `inputs[input[i]]`, or is a leaf if that is -1. `default` is -1 for None, and 1 in
    a `Known`. `threshold` is infinite in a `Known`, and NaN in a `Categories`, whose `members` pair
    a position in its input's categories with a branch.

    `label` and the keys of `counts` are positions in `labels`: the schema's, then any others that
    occur. Where `labels` is empty, `label` holds the numbers themselves. In a tree `as_grown`,
    members ascend, every node has counts, and its label and shares are those of its counts.
    """

    schema: Schema[L_co]
    inputs: tuple[Input, ...]
    labels: tuple[L_co, ...]
    size: Int32s
    input: Int32s
    threshold: Floats
    default: Int32s
    members: Ragged[np.int32]
    label: NDArray[Any]  # int32 or float64
    weight: Floats
    rows: Floats
    counts: Ragged[np.float64]
    squared_error: Floats | None = None
    absolute_error: Floats | None = None
    deviance: Floats | None = None
    unshrunk: Floats | None = None
    shares: FloatTable | None = None  # nodes × the schema's labels
    as_grown: bool = False

    def __len__(self) -> int:
        return len(self.size)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpacked, self.packed()

    def packed(self) -> tuple[object, ...]:
        """With the columns in one run of bytes, which is quickest to pickle and to compare."""
        columns = vars(self) | dict(zip(_OF_LISTS, (*self.counts, *self.members), strict=True))
        if self.rows is self.weight:
            columns["rows"] = None
        names = [name for name in _WIDEST_FIRST if columns[name] is not None]
        arrays = [np.ascontiguousarray(columns[name]) for name in names]
        layout = " ".join(names), "".join([a.dtype.char for a in arrays]), [a.size for a in arrays]
        content = b"".join(cast("list[memoryview]", arrays))
        return self.schema, self.inputs, self.labels, self.as_grown, *layout, content

    @property
    def is_leaf(self) -> Mask:
        return self.input < 0

    @property
    def end(self) -> Ints:
        """The position just after each subtree."""
        return np.arange(len(self)) + self.size

    @property
    def parent(self) -> Ints:
        """The root is its own."""
        return self._ancestry[0]

    @property
    def depth(self) -> Ints:
        return self._ancestry[1]

    @property
    def branches(self) -> Ints:
        return np.bincount(self.parent[1:], minlength=len(self))

    @property
    def misclassified(self) -> Floats:
        """The weight at each node that is not of its heaviest class."""
        heaviest = np.zeros(len(self))
        np.maximum.at(heaviest, self.counts.owners, self.counts.values)
        return self.weight - heaviest

    @cached_property
    def _ancestry(self) -> tuple[Ints, Ints]:
        return parents(self.size)

    def children(self, node: int) -> list[int]:
        found, child, end = [], node + 1, node + self.size.item(node)
        while child < end:
            found.append(child)
            child += self.size.item(child)
        return found

    def below(self, marked: Mask) -> Mask:
        """Which nodes have a marked one above them."""
        nodes, size = marked.nonzero()[0], len(self) + 1
        opened = np.bincount(nodes + 1, minlength=size)
        closed = np.bincount(nodes + self.size[nodes], minlength=size)
        return np.asarray((opened - closed).cumsum()[:-1] > 0)

    def cut(self, marked: Mask) -> TreeArrays[L_co]:
        """With a leaf in place of each marked node."""
        if not (marked := marked & ~self.is_leaf).any():
            return self
        kept = ~self.below(marked)
        nodes, before = kept.nonzero()[0], starts(kept)
        size = before[nodes + self.size[nodes]] - before[nodes]
        return self._take(nodes, size.astype(np.int32))

    def subtree(self, node: int) -> TreeArrays[L_co]:
        if not node:
            return self
        nodes = np.arange(node, node + self.size.item(node))
        return self._take(nodes, self.size[nodes])

    def _take(self, nodes: Ints, size: Int32s) -> TreeArrays[L_co]:
        inner, own = size > 1, {name: getattr(self, name) for name in _OF_SUMMARIES}
        return evolve(
            self,
            size=size,
            input=np.where(inner, self.input[nodes], -1),
            threshold=self.threshold[nodes],
            default=self.default[nodes],
            members=self.members.take(nodes, inner),
            counts=self.counts.take(nodes),
            **{name: column[nodes] for name, column in own.items() if column is not None},
        )

    def tree(self, node: int = 0) -> Tree[L_co]:
        """The subtree there as a value. O(1), since a node makes its children when first asked."""
        if self.input.item(node) < 0:
            return Leaf(self.summary(node))
        return Node(self.split(node), InArrays(self, node), self.summary(node))

    def split(self, node: int) -> Split:
        read, default = self.input.item(node), self.default.item(node)
        return self._split_from(read, default, self.threshold.item(node), self.members.pairs(node))

    def summary(self, node: int) -> Summary[L_co]:
        amounts = [math.nan if column is None else column.item(node) for column in _amounts(self)]
        return self._summary_from(self.counts.pairs(node), self._shares_at(node), *amounts)

    def whole_children(self, node: int) -> tuple[Tree[L_co], ...]:
        """With every node below them made, in bulk. Equal summaries are shared."""
        # Level by level, from the deepest. The garbage collector goes through a tree by levels
        # too, and is several times as fast if that is how it lies in memory.
        depth = self.depth[node + 1 : node + self.size.item(node)]
        nodes = (-depth).argsort(kind="stable") + (node + 1)
        inner = nodes[is_inner := self.input[nodes] >= 0]

        summary_from = lru_cache(_SHARED)(self._summary_from) if self.labels else self._summary_from
        shares = repeat(()) if self.shares is None else map(self._shares_at, nodes.data)
        amounts = (repeat(math.nan) if c is None else c[nodes].data for c in _amounts(self))
        summaries = map(summary_from, self.counts.lists(nodes), shares, *amounts)
        tests = (column[inner].data for column in (self.input, self.default, self.threshold))
        splits = map(self._split_from, *tests, self.members.lists(inner))
        built: list[Tree[L_co]] = []
        taken = 0
        for place, has_test, summary in zip(nodes.data, is_inner.data, summaries, strict=True):
            if has_test:
                first, taken = taken, taken + branch_count(split := next(splits))
                built.append(made := Node(split, InArrays(self, place), summary))
                freeze(made, "children", tuple(built[first:taken]))
            else:
                built.append(Leaf(summary))
        return tuple(built[taken:])

    def _split_from(self, read: int, branch: int, threshold: float, members: Pairs) -> Split:
        feature, kind, comparison, categories = self.inputs[read]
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

    def _shares_at(self, node: int) -> tuple[float, ...]:
        line = () if self.shares is None else tuple(self.shares[node].tolist())
        return () if line and math.isnan(line[0]) else line

    def _summary_from(
        self,
        counts: Pairs,
        shares: tuple[float, ...],
        label: Any,
        weight: float,
        rows: float,
        squared_error: float,
        absolute_error: float,
        deviance: float,
        unshrunk: float,
    ) -> Summary[L_co]:
        labels, whole = self.labels, int_if_whole(weight)
        return Summary(
            self.schema,
            labels[label] if labels else label,
            whole,
            tuple([(labels[key], int_if_whole(count)) for key, count in counts]) if counts else (),
            0.0 if self.squared_error is None else squared_error or 0.0,
            rows=whole if rows == weight else int_if_whole(rows),
            absolute_error=absolute_error if absolute_error == absolute_error else None,
            deviance=deviance if deviance == deviance else None,
            unshrunk=unshrunk if unshrunk == unshrunk else None,
            shares=shares,
        )


type Arrays = TreeArrays[Hashable]


def once_per_tree[R](
    derive: Callable[[Arrays], R],
) -> Callable[[Arrays], R]:
    """Keeps the result with the arrays, as a cached property would."""

    def derived(arrays: Arrays) -> R:
        kept = vars(arrays)
        if derive.__name__ not in kept:
            kept[derive.__name__] = derive(arrays)
        return cast("R", kept[derive.__name__])

    return derived


class InArrays(Unbuilt[L_co]):
    """The children of one node of a tree's arrays."""

    __slots__ = ("arrays", "position")

    def __init__(self, arrays: TreeArrays[L_co], position: int) -> None:
        self.arrays, self.position = arrays, position

    def children(self) -> tuple[Tree[L_co], ...]:
        return tuple(map(self.arrays.tree, self.arrays.children(self.position)))

    def whole(self) -> tuple[Tree[L_co], ...]:
        few = self.arrays.size.item(self.position) < _WORTH_BULK
        return self.children() if few else self.arrays.whole_children(self.position)

    def pickled(self, _: Node[Hashable]) -> tuple[object, ...]:
        return TreeArrays.tree, (self.arrays.subtree(self.position),)

    def surely_equals(self, other: Unbuilt[Hashable] | None) -> bool:
        if not isinstance(other, InArrays):
            return False
        ours, theirs = (place.arrays.subtree(place.position) for place in (self, other))
        return ours.packed() == theirs.packed()


def _unpacked(
    schema: Schema[Hashable],
    inputs: tuple[Input, ...],
    labels: tuple[Hashable, ...],
    as_grown: bool,
    names: str,
    kinds: str,
    sizes: list[int],
    content: bytes,
) -> Arrays:
    columns, offset = dict[str, Any](), 0
    for name, kind, size in zip(names.split(), kinds, sizes, strict=True):
        columns[name] = column = np.ndarray(size, kind, content, offset)
        offset += column.nbytes
    parts = list(map(columns.pop, _OF_LISTS))
    columns |= {"counts": Ragged(*parts[:3]), "members": Ragged(*parts[3:])}
    columns.setdefault("rows", columns["weight"])
    if "shares" in columns:
        columns["shares"] = columns["shares"].reshape(-1, len(schema.labels))
    return TreeArrays(schema=schema, inputs=inputs, labels=labels, as_grown=as_grown, **columns)
