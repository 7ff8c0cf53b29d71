"""Building a tree from the top: the dual of `fold`."""

from collections.abc import Callable, Iterable
from itertools import chain

from attrs import evolve

from functree.values.errors import ModelError
from functree.values.functions import require_function
from functree.values.split import Categories, Split
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree, fold

# What one step of `unfold` gives: a finished subtree, or a test, its branches' seeds and a summary.
type Sprout[L, S] = Tree[L] | tuple[Split, Iterable[S], Summary[L]]

_DEEPEST = 1_000_000


def unfold[S, L](seed: S, step: Callable[[S], Sprout[L, S]]) -> Tree[L]:
    """The tree that grows from a seed. O(nodes), at any depth.

    `step(seed)` gives a leaf or any finished subtree, or else (split, a seed for each branch,
    summary). It is called in the order of `subtrees`. Every place gets the schema of the root, so a
    summary may come from rows that lack a class.
    """
    require_function("step", step, "a seed")
    done: list[Tree[L]] = []
    above: list[tuple[Split, Summary[L], int]] = []  # each open node, and where its children start
    pending: list[tuple[S] | None] = [(seed,)]  # None closes the innermost open node
    while pending:
        if (task := pending.pop()) is None:
            split, summary, start = above.pop()
            done[start:] = [Node(split, tuple(done[start:]), summary)]
            continue
        schema = above[0][1].schema if above else None
        match step(*task):
            case Leaf() | Node() as finished:
                done.append(with_schema(finished, schema or finished.schema))
            case (split, Iterable() as seeds, Summary() as summary):
                if len(above) >= _DEEPEST:
                    raise ModelError(f"step ends no branch within {_DEEPEST} levels; give a Leaf")
                above.append((split, _moved(summary, schema or summary.schema), len(done)))
                pending += [None, *reversed(list(zip(seeds)))]
            case other:
                raise ModelError(f"step gave {other!r:.60}; give a Leaf or (split, seeds, summary)")
    return done[0]


def with_schema[L](tree: Tree[L], schema: Schema[L]) -> Tree[L]:
    """The tree as a part of one with this schema, which must know its classes and features."""
    own = tree.schema
    if own is schema or (own == schema and own.formats == schema.formats):
        return tree

    def leaf(leaf: Leaf[L]) -> Tree[L]:
        return Leaf(_moved(leaf.summary, schema))

    def node(node: Node[L], below: tuple[Tree[L], ...]) -> Tree[L]:
        if isinstance(node.split, Categories):
            _require_same_spelling(node.split, schema)
        return Node(node.split, below, _moved(node.summary, schema))

    return fold(tree, leaf, node)


def _require_same_spelling[L](split: Categories, schema: Schema[L]) -> None:
    """A cell is first taken for one of the schema's categories, so it could not meet another."""
    for category in chain(*split.groups):
        if (taken := schema.category(split.feature, category)) != category:
            raise ModelError(
                f"a subtree tests {split.feature!r} for {category!r}, which the whole tree takes "
                f"for {taken!r}; grow them on one spelling"
            )


def _moved[L](summary: Summary[L], schema: Schema[L]) -> Summary[L]:
    own = summary.schema
    if own is schema:
        return summary
    if bool(own.labels) != bool(schema.labels):
        raise ModelError("one tree cannot both classify and regress; use one kind of algorithm")
    if own.labels == schema.labels:
        return evolve(summary, schema=schema)
    counts = dict(summary.counts)
    shares = dict(zip(own.labels, summary.shares, strict=False))
    if foreign := {*counts, *filter(shares.get, shares)}.difference(schema.labels):
        raise ModelError(
            f"a subtree has the class {min(map(repr, foreign))}, which the whole tree lacks; "
            "refit the tree on rows that have it first"
        )
    return evolve(
        summary,
        schema=schema,
        counts=tuple((label, counts[label]) for label in schema.labels if label in counts),
        shares=tuple(shares.get(label, 0.0) for label in schema.labels if shares),
    )
