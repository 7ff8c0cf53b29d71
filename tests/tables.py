"""Small tables that several tests share."""

import functree as ft
from tests.conftest import ROOT

LOANS = ft.read(ROOT / "docs" / "examples" / "loans.csv")
VIEWERS = ft.read(ROOT / "docs" / "examples" / "viewers.csv")


def table(y, *, weights=None, **columns):
    """Text stands for its letters, one per row."""
    cells = {name: list(column) for name, column in columns.items()}
    return ft.dataset(cells, target=list(y), weights=weights)


def chain(depth):
    """A tree with one leaf hanging from each node, built without growing."""
    schema = ft.Schema(("x",), ("a", "b"))
    leaves = [ft.Leaf(ft.Summary(schema, label, 1, ((label, 1),))) for label in "ab"]
    tree, counts = leaves[0], {"a": 1, "b": 0}
    for i in range(1, depth + 1):
        counts["ab"[i % 2]] += 1
        summary = ft.Summary(schema, "a", i + 1, tuple(counts.items()))
        tree = ft.Node(ft.Threshold("x", i - 0.5, 0), (tree, leaves[i % 2]), summary)
    return tree
