"""Trees as values, and the fold that every question about them is asked through."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import singledispatch
from itertools import zip_longest
from typing import TYPE_CHECKING, Generic, Self, cast, final

from attrs import frozen

from functree.values.errors import ModelError, suggestion
from functree.values.freezing import as_tuple, freeze
from functree.values.pipe import Pipeable
from functree.values.split import Split, branch_count
from functree.values.summary import L_co, Schema, Summary

_FEW_NODES = 32  # a walk may stop soon, so it makes these one by one


class _Place(Pipeable, Generic[L_co]):
    """What leaves and nodes have in common."""

    __slots__ = ("_arrays", "_source")
    _source: Unbuilt[L_co] | None
    summary: Summary[L_co]

    @property
    def label(self) -> L_co:
        return self.summary.label

    @property
    def weight(self) -> float:
        return self.summary.weight

    @property
    def counts(self) -> dict[L_co, float]:
        return dict(self.summary.counts)

    @property
    def schema(self) -> Schema[L_co]:
        return self.summary.schema

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return shown_in_notebook(self)


@singledispatch
def shown_in_notebook(tree: object) -> dict[str, str]:
    """By media type. Notebooks ask the tree, but drawing is an export, so exports register it."""
    return {}


class Unbuilt(Generic[L_co]):
    """Stands in for a node's children until they are first asked for. No caller can tell."""

    __slots__ = ()

    def children(self) -> tuple[Tree[L_co], ...]:
        raise NotImplementedError

    def whole(self) -> tuple[Tree[L_co], ...]:
        """The children, for a caller that will visit every node below them."""
        return self.children()

    def pickled(self, node: Node[Hashable]) -> tuple[object, ...]:
        return _pickled(node)

    def surely_equals(self, other: Unbuilt[Hashable] | None) -> bool:
        return False


@final
@frozen(weakref_slot=False)
class Leaf(_Place[L_co]):
    summary: Summary[L_co]

    def __attrs_post_init__(self) -> None:
        if type(self.summary) is not Summary:
            raise ModelError(f"a leaf's summary is {self.summary!r:.60}; give a Summary")


@final
@frozen(weakref_slot=False, init=False, eq=False, repr=False)
class Node(_Place[L_co]):
    """A test with one child per branch. No method recurses, so any depth works."""

    split: Split
    children: tuple[Tree[L_co], ...]
    summary: Summary[L_co]

    def __init__(
        self,
        split: Split,
        children: tuple[Tree[L_co], ...] | Unbuilt[L_co],
        summary: Summary[L_co],
    ) -> None:
        if not isinstance(split, Split):
            raise ModelError(
                f"a node's split is {split!r:.60}; give a Threshold, Categories or Known"
            )
        freeze(self, "split", split)
        if type(summary) is not Summary:
            raise self._invalid(f"the summary {summary!r:.60}; give a Summary")
        if split.feature not in (schema := summary.schema).feature_set:
            remedy = suggestion(split.feature, schema.features)
            raise self._invalid(f"a feature that its schema lacks; {remedy}")
        freeze(self, "summary", summary)
        if isinstance(children, Unbuilt):
            freeze(self, "_source", children)
            return
        freeze(self, "_source", None)
        freeze(self, "children", below := as_tuple("a node's children", children))
        if len(below) != (branches := branch_count(split)):
            raise self._invalid(f"{len(below)} children; give one for each of {branches}")
        for branch, child in enumerate(below):
            if type(child) is not Leaf and type(child) is not Node:
                raise self._invalid(f"{child!r:.60} at branch {branch}; give a Leaf or a Node")
            if child.summary.schema is not schema and child.summary.schema != schema:
                raise self._invalid(f"another schema at branch {branch}; use replace to graft")

    if not TYPE_CHECKING:  # or a type checker would allow any attribute

        def __getattr__(self, name):
            if name != "children":
                raise AttributeError(f"'Node' object has no attribute {name!r}")
            freeze(self, "children", children := self._source.children())
            return children

    @property
    def source(self) -> Unbuilt[L_co] | None:
        """What the children are made from, if not by hand. It is private to the package."""
        return self._source

    def _invalid(self, what: str) -> ModelError:
        return ModelError(f"the node that tests {self.split.feature!r} has {what}")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node):
            return NotImplemented
        if self is other or (self.source and self.source.surely_equals(other.source)):
            return True
        return all(a == b for a, b in zip_longest(_parts(self), _parts(other)))

    def __hash__(self) -> int:
        return hash(tuple(_parts(self)))

    def __reduce__(self) -> tuple[object, ...]:
        return self.source.pickled(self) if self.source else _pickled(self)

    def __repr__(self) -> str:
        pieces: list[str] = []
        pending: list[Tree[L_co] | str] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, Node):
                pieces.append(f"Node(split={item.split!r}, children=(")
                pending.append(f"), summary={item.summary!r})")
                pending.extend(x for child in reversed(item.children) for x in (child, ", "))
                pending.pop()
            else:
                pieces.append(str(item))
        return "".join(pieces)


type Tree[L] = Leaf[L] | Node[L]
type Part[L] = Leaf[L] | tuple[Split, int, Summary[L]]


def subtrees[L](tree: Tree[L]) -> Iterator[Tree[L]]:
    """Every subtree, parents first and left to right. O(nodes)."""
    require_tree(tree, "this")
    pending, visited = [tree], 0
    while pending:
        yield (top := pending.pop())
        if isinstance(top, Node):
            visited += 1
            pending += (top.children if visited < _FEW_NODES else all_children(top))[::-1]


def all_children[L](node: Node[L]) -> tuple[Tree[L], ...]:
    """`node.children`, but any that are yet to be made are made with all below them, in bulk."""
    try:
        return cast("tuple[Tree[L], ...]", object.__getattribute__(node, "children"))
    except AttributeError:
        freeze(node, "children", children := cast("Unbuilt[L]", node.source).whole())
        return children


def fold[L, R](
    tree: Tree[L], leaf: Callable[[Leaf[L]], R], node: Callable[[Node[L], tuple[R, ...]], R]
) -> R:
    """Replace each leaf by `leaf(it)`, and each node by `node(it, its children's results)`.

    O(nodes), at any depth. The cases are called in the reverse of the order of `subtrees`.
    """
    results: list[R] = []
    for top in reversed(list(subtrees(tree))):
        results.append(
            node(top, _pop(results, len(top.children))) if isinstance(top, Node) else leaf(top)
        )
    return results[0]


def assemble[L](parts: Iterable[Part[L]]) -> Tree[L]:
    """The tree whose leaves and (split, child count, summary) come in the order of `subtrees`."""
    built: list[Tree[L]] = []
    for part in reversed(list(parts)):
        built.append(
            part if isinstance(part, Leaf) else Node(part[0], _pop(built, part[1]), part[2])
        )
    return built[0]


def leaves[L](tree: Tree[L]) -> tuple[Leaf[L], ...]:
    """The leaves, left to right. O(nodes)."""
    return tuple(top for top in subtrees(tree) if isinstance(top, Leaf))


def depth[L](tree: Tree[L]) -> int:
    """Edges on the longest path from the root to a leaf. O(nodes)."""
    return fold(tree, leaf=lambda _: 0, node=lambda _, below: 1 + max(below))


def require_tree(tree: object, caller: str) -> None:
    if isinstance(tree, Leaf | Node):
        return
    if hasattr(tree, "trees"):
        raise ModelError(f"{caller} takes one tree, not a forest; pick one from its .trees")
    raise ModelError(f"{tree!r:.60} is not a tree; get one from grow, fit or load")


def _parts[L](tree: Tree[L]) -> Iterator[Part[L]]:
    for top in subtrees(tree):
        yield top if isinstance(top, Leaf) else (top.split, len(top.children), top.summary)


def _pickled[L](tree: Tree[L]) -> tuple[object, ...]:
    return assemble, (list(_parts(tree)),)


def _pop[R](stack: list[R], count: int) -> tuple[R, ...]:
    taken = tuple(stack[: -count - 1 : -1])
    del stack[len(stack) - count :]
    return taken
