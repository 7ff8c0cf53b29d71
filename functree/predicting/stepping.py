"""Many rows stepping down a tree together."""

from collections.abc import Iterator
from typing import Generic, NamedTuple, cast

import numpy as np

from functree.data.column import Floats, Ints
from functree.predicting.layout import Layout, layout
from functree.predicting.row import cell_of, taken
from functree.predicting.table import Table
from functree.values.summary import L
from functree.values.tree import Node, Tree
from functree.workers import workers

_BLOCK = 1 << 16  # rows: enough to pay for a thread
_BLOCK_CELLS = 1 << 20  # but no more than stay in the processor's cache
_SPREAD_BLOCK = 1 << 10  # each of these rows may reach every leaf


class Parts(NamedTuple):
    """The fraction `share[i]` of the row `row[i]` is at the subtree `at[i]`."""

    row: Ints
    at: Ints
    share: Floats


def landings(tree: Tree[L], table: Table) -> Ints:
    """Where each row ends, as a position in `subtrees`: a leaf, or a node that spreads the row."""
    return _Stepper(layout(tree), table).ends(None, np.zeros(table.size, np.intp))


def spread_rows(tree: Tree[L], table: Table, landed: Ints) -> Iterator[Parts]:
    """The leaves that the spread rows reach, in batches of whole rows, each left to right."""
    flat = layout(tree)
    spread = (~flat.is_leaf.take(landed)).nonzero()[0]
    stepper = _Stepper(flat, table) if len(spread) else None
    for start in range(0, len(spread), _SPREAD_BLOCK):
        rows = spread[start : start + _SPREAD_BLOCK]
        parts, done = Parts(rows, landed.take(rows), np.ones(len(rows))), []
        while stepper and len(parts.row):
            parts = _divided(flat, table, parts)
            parts = parts._replace(at=stepper.ends(parts.row, parts.at))
            at_leaf = flat.is_leaf.take(parts.at)
            done.append([column[at_leaf] for column in parts])
            parts = Parts._make(column[~at_leaf] for column in parts)
        row, at, share = map(np.concatenate, zip(*done, strict=True))
        order = (row * len(flat.nodes) + at).argsort()
        yield Parts(row[order], at[order], share[order])


def _divided(flat: Layout[L], table: Table, parts: Parts) -> Parts:
    """Each part, over the children of the node that spreads it."""
    nodes, first, which = np.unique(parts.at, return_index=True, return_inverse=True)
    children, shares, counts = [], [], []
    for at, row in zip(nodes.tolist(), parts.row.take(first).tolist(), strict=True):
        node = cast("Node[L]", flat.nodes[at])
        branches = taken(node, table.row(row, [node.split.feature]))
        children += [flat.first[at] + branch for branch, _ in branches]
        shares += [share for _, share in branches]
        counts.append(len(branches))
    size = np.array(counts).take(which)
    place = (np.cumsum(counts).take(which) - size.cumsum()).repeat(size) + np.arange(size.sum())
    below = flat.next.take(children).take(place)
    return Parts(parts.row.repeat(size), below, parts.share.repeat(size) * np.take(shares, place))


class _Stepper(Generic[L]):
    def __init__(self, flat: Layout[L], table: Table) -> None:
        self._flat, self._table = flat, table
        self._complete = table.size > 0 and all(table.has(name) for name, _ in flat.inputs)
        self._inputs = [self._input(*key) for key in flat.inputs if self._complete]

    def ends(self, rows: Ints | None, starts: Ints) -> Ints:
        """From these subtrees down, for these rows or else for all."""
        if not self._complete:
            pairs = zip(range(len(starts)) if rows is None else rows, starts, strict=True)
            return np.array([self._alone(int(row), int(at)) for row, at in pairs], np.intp)
        ends, inputs = starts.copy(), self._inputs
        size = max(1, min(_BLOCK, len(ends), _BLOCK_CELLS // max(len(inputs), 1)))
        reads = self._flat.reads * size

        def step(block: slice) -> None:
            cells = np.zeros((len(inputs), size))
            for line, values in zip(cells, inputs, strict=True):
                line[: len(ends) - block.start] = values[block if rows is None else rows[block]]
            self._step(cells.ravel(), reads, ends[block])

        if inputs:
            with workers(len(ends)) as each:
                each(step, [slice(start, start + size) for start in range(0, len(ends), size)])
        return ends

    def _step(self, cells: Floats, reads: Ints, ends: Ints) -> None:
        flat, rows, at = self._flat, np.arange(len(ends)), ends.copy()
        any_missing = np.isnan(cells.min())
        while len(rows):
            for _ in range(4):  # rows at a leaf mark time, which costs less than dropping them
                # Every index is in range, and "wrap" is the mode that checks least.
                x = cells.take(reads.take(at, mode="wrap") + rows, mode="wrap")
                moves = flat.first.take(at, mode="wrap")
                moves += x > flat.bound.take(at, mode="wrap")
                if any_missing:
                    missing = np.isnan(x).nonzero()[0]
                    moves[missing] += flat.default.take(at.take(missing))
                if flat.finders:
                    nominal = (flat.lookup.take(at) > 0).nonzero()[0]
                    moves[nominal] += flat.branch_of(at[nominal], x[nominal].astype(np.intp))
                before, at = at, flat.next.take(moves, mode="wrap")
            ends[rows] = at
            moving = ((at != before) & ~flat.is_leaf.take(at)).nonzero()[0]
            rows, at = rows.take(moving), at.take(moving)

    def _input(self, feature: str, reading: str) -> Floats:
        if reading != "categories":
            return self._table.numbers(feature, reading)
        column, find = self._table.categories(feature), self._flat.finders[feature]
        return np.array([find(cell) or 0 for cell in column.categories], np.float64)[column.codes]

    def _alone(self, i: int, at: int) -> int:
        """One row by itself, since an absent feature matters only to the rows that need it."""
        flat = self._flat
        while isinstance(node := flat.nodes[at], Node):
            feature = node.split.feature
            if (
                branch := node.split.branch(cell_of(self._table.row(i, [feature]), feature))
            ) is None:
                break
            at = int(flat.next[flat.first[at] + branch])
        return at
