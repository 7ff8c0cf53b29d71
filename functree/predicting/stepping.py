"""Many rows stepping down a tree together."""

from collections.abc import Callable, Mapping

import numpy as np

from functree.predicting.layout import Layout, layout
from functree.predicting.row import absent
from functree.predicting.table import Table
from functree.values.column import Floats, Ints
from functree.values.tree import L, Tree

_BLOCK = 1 << 13  # rows whose cells stay in the processor's cache
_MOST_DENSE_KEYS = 1 << 22


def landings(tree: Tree[L], table: Table) -> Ints:
    """Where each row ends, as a position in `subtrees`: a leaf, or a node that spreads the row."""
    flat = layout(tree)
    ends = np.zeros(table.size, np.intp)
    if not flat.inputs or not table.size:
        return ends
    lacking = [i for i, (feature, _) in enumerate(flat.inputs) if not table.has(feature)]
    if lacking:
        return np.array([_landing(flat, table.row(i)) for i in range(table.size)], np.intp)
    inputs = [_input(flat, table, *key) for key in flat.inputs]
    branch_of = _category_branches(flat)
    cells = np.empty((len(inputs), min(_BLOCK, table.size)))
    reads = flat.reads * cells.shape[1]
    for start in range(0, table.size, _BLOCK):
        block = ends[start : start + _BLOCK]
        for line, values in zip(cells, inputs, strict=True):
            line[: len(block)] = values[start : start + _BLOCK]
        _step(flat, cells[:, : len(block)], cells.ravel(), reads, branch_of, block)
    return ends


def _step(
    flat: Layout[L],
    block: Floats,
    cells: Floats,
    reads: Ints,
    branch_of: Callable[[Ints, Ints], Ints],
    ends: Ints,
) -> None:
    rows, at = np.arange(len(ends)), ends.copy()
    any_missing = np.isnan(block.min())
    while len(rows):
        for _ in range(4):  # rows at a leaf mark time, which costs less than dropping them
            x = cells.take(reads.take(at) + rows)
            branch = x > flat.bound.take(at)
            moves = flat.first.take(at) + branch
            if any_missing:
                missing = np.isnan(x).nonzero()[0]
                moves[missing] += flat.default.take(at.take(missing))
            if flat.finders:
                nominal = flat.lookup.take(at).nonzero()[0]
                moves[nominal] += branch_of(at.take(nominal), x.take(nominal).astype(np.intp))
            before, at = at, flat.next.take(moves)
        ends[rows] = at
        moving = ((at != before) & ~flat.is_leaf.take(at)).nonzero()[0]
        rows, at = rows.take(moving), at.take(moving)


def _category_branches(flat: Layout[L]) -> Callable[[Ints, Ints], Ints]:
    dense = None
    if flat.keys[-1] < _MOST_DENSE_KEYS:
        dense = np.zeros(flat.keys[-1], np.intp)
        dense[flat.keys[:-1]] = np.arange(len(flat.keys) - 1)

    def branch_of(at: Ints, numbers: Ints) -> Ints:
        keys = flat.lookup.take(at) + numbers
        found = flat.keys.searchsorted(keys) if dense is None else dense.take(keys)
        named = flat.keys.take(found) == keys
        return np.where(named, flat.branches.take(found), flat.default.take(at))

    return branch_of


def _input(flat: Layout[L], table: Table, feature: str, reading: str) -> Floats:
    if reading != "categories":
        return table.numbers(feature, reading)
    column, find = table.categories(feature), flat.finders[feature]
    return np.array([find(cell) or 0 for cell in column.categories], np.float64).take(column.codes)


def _landing(flat: Layout[L], row: Mapping[str, object]) -> int:
    """One row alone, since an absent feature matters only to the rows that need it."""
    at = 0
    while (split := getattr(flat.nodes[at], "split", None)) is not None:
        if split.feature not in row:
            raise absent(split.feature, row)
        if (branch := split.branch(row[split.feature])) is None:
            break
        at = int(flat.next[flat.first[at] + branch])
    return at
