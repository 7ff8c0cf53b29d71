"""Random trees that no algorithm need have grown."""

import math
from collections.abc import Hashable, Sequence
from itertools import pairwise
from random import Random

from functree.values.split import Categories, Known, Split, Threshold, branch_count
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree

# The target, or the number of the class, and the weight of each row at a place.
type _Rows = Sequence[tuple[int, float]]

_SPLITS: tuple[Split, ...] = (
    *(
        Threshold(f, t, default)
        for f in ("x0", "x1")
        for t in (0.5, 1.5, 2.5)
        for default in (0, 1)
    ),
    Known("x0"),
    Known("x2"),
    Categories("x2", (("p",), ("q", "r")), 0),
    Categories("x2", (("p", "q"), ("r", None)), 0),
    Categories("x2", (("p",), ("q",), ("r",)), 1),
    Categories("x2", (("p",), ("q",), ("r",), (None,)), 2),
)


def built_tree(random: Random, leaves: int, *, regression: bool) -> Tree[Hashable]:
    """A tree with this many leaves. Few distinct numbers are used, so that costs often tie."""
    labels = () if regression else tuple("abc"[: random.randint(2, 3)])
    schema: Schema[Hashable] = Schema(("x0", "x1", "x2"), labels)
    weights = random.choice([(1,), (1, 2, 3), (1, 2, 10, 1000), (0.1, 0.2, 0.7, 1.3)])

    def built(size: int, *, may_be_empty: bool = False) -> tuple[Tree[Hashable], _Rows]:
        if size == 1:
            count = random.choice((1, 2, 3, 4, 5, 0 if may_be_empty else 1))
            targets = random.sample(range(len(labels) or 6), 2)
            rows = [(random.choice(targets), random.choice(weights)) for _ in range(count)]
            return Leaf(_summary(schema, rows)), rows
        split = random.choice([split for split in _SPLITS if branch_count(split) <= size])
        ends = sorted(random.sample(range(1, size), branch_count(split) - 1))
        below = [built(b - a, may_be_empty=a > 0) for a, b in pairwise([0, *ends, size])]
        children, parts = zip(*below, strict=True)
        rows = [*part for part in parts]
        return Node(split, children, _summary(schema, rows)), rows

    return built(leaves)[0]


def _summary(schema: Schema[Hashable], rows: _Rows) -> Summary[Hashable]:
    weight = sum(w for _, w in rows)
    if not schema.labels:
        mean = math.fsum(y * w for y, w in rows) / (weight or 1)
        error = math.fsum(w * (y - mean) ** 2 for y, w in rows) * (len(dict(rows)) > 1)
        return Summary(schema, mean, weight, (), error, rows=len(rows))
    counts = {label: sum(w for y, w in rows if y == k) for k, label in enumerate(schema.labels)}
    present = tuple(pair for pair in counts.items() if pair[1])
    return Summary(schema, max(counts, key=counts.__getitem__), weight, present, rows=len(rows))
