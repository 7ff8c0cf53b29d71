"""The array form of a tree. Growing, batch prediction, saving and pickling make no node objects."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Generic, Literal, NamedTuple, cast

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from functree.kernels.structure import parents
from functree.kernels.types import Floats, FloatTable, Int32s, Ints, Mask
from functree.values.ragged import Ragged, starts
from functree.values.split import Comparison
from functree.values.summary import L_co, Schema

# The columns that only some trees have. NaN stands for a summary's None.
OPTIONAL = ("absolute_error", "deviance", "unshrunk")
_OF_SUMMARIES = ("label", "weight", "rows", "squared_error", "shares", *OPTIONAL)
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
