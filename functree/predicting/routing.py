"""Sending all the rows of a table down a tree."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from attrs import evolve

from functree.kernels import routing
from functree.kernels.routes import Children, Routes, Votes
from functree.kernels.structure import children_of
from functree.kernels.types import Floats, FloatTable, Int32s, Ints
from functree.predicting.cells import Encoded, Query
from functree.predicting.row import absent, cannot_spread
from functree.values.arrays import Arrays, once_per_tree
from functree.values.matching import finder, twins_among
from functree.values.nodes import split_at
from functree.values.ragged import ragged
from functree.values.split import largest_passing
from functree.workers import blocks, in_parallel

type Inputs = dict[int, Encoded]
type Parts = tuple[Ints, Ints, Floats]  # as in `Landings`

_BLOCK = 1 << 19  # cells routed at once, which stay in the processor's cache
_NO_PARTS = np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0)
_NO_BITS = np.zeros(0, np.int64)
_NO_CHILDREN = Children(np.zeros(0, np.int32), np.zeros(0, np.int32))


class Landings(NamedTuple):
    """`at[row]` is the position of a row's leaf, or of the first node that spreads the row.

    Each row that is spread has parts, left to right: `share[i]` of `row[i]` reaches `leaf[i]`.
    """

    at: Int32s
    row: Ints
    leaf: Ints
    share: Floats


def ends(tree: Arrays, query: Query) -> Int32s:
    """`Landings.at` alone. The way down of a row that is spread is not checked."""
    inputs = inputs_of([tree], query)
    (routes,), at = routes_of([tree], inputs), np.empty(query.size, np.int32)

    def land(rows: slice, cells: FloatTable) -> None:
        routing.send_down(routes, cells, np.arange(cells.shape[1], dtype=np.int32), at[rows])

    _by_blocks(land, [tree], inputs, query.size)
    if query.lacking:
        _require_features(tree, query, np.arange(query.size), at)
    return at


def parts(tree: Arrays, query: Query, at: Int32s) -> Iterator[Parts]:
    """Of the rows that end `at` an inner node. Each may have thousands, so a few come at a time."""
    if not len(spread := (tree.input.take(at) >= 0).nonzero()[0]):
        return
    inputs = inputs_of([tree], query)
    (routes,) = routes_of([tree], inputs)
    block = (tree.size[at[spread]] + len(inputs)).cumsum() // _BLOCK
    for rows in np.split(spread, np.diff(block).nonzero()[0] + 1):
        place, leaf, share = routing.spread_rows(routes, cell_table(tree, inputs, rows), at[rows])
        _require_features(tree, query, row := rows[place], leaf)
        if len(stuck := np.isnan(share).nonzero()[0]):
            feature = split_at(tree, leaf.item(stuck[0])).feature
            raise cannot_spread(feature, f"row {row[stuck[0]] + 1}")
        yield row, leaf, share


def landings(tree: Arrays, query: Query) -> Landings:
    at = ends(tree, query)
    return Landings(at, *map(np.concatenate, zip(_NO_PARTS, *parts(tree, query, at), strict=True)))


def summed_votes(
    trees: Sequence[Arrays], votes: Sequence[Votes], width: int, query: Query
) -> Floats:
    """For each row and each of `width` labels, the votes of all the trees, added in order."""
    totals = np.zeros((query.size, width))
    for _, run in groupby(zip(trees, votes, strict=True), key=lambda pair: id(pair[0].inputs)):
        alike, theirs = zip(*run, strict=True)
        _add_votes(alike, theirs, query, totals)
    if query.lacking or np.isnan(totals).any():
        for tree in trees:
            for _ in parts(tree, query, ends(tree, query)):  # raises if a row cannot be sent down
                pass
    return totals


def _add_votes(
    trees: Sequence[Arrays], votes: Sequence[Votes], query: Query, totals: FloatTable
) -> None:
    """For trees that share their inputs, as those of a grown forest do."""
    inputs = inputs_of(trees, query)
    routes, listed = routes_of(trees, inputs), list(votes)

    def add(rows: slice, cells: FloatTable) -> None:
        routing.add_votes(routes, listed, cells, totals[rows])

    _by_blocks(add, trees, inputs, query.size)


def inputs_of(trees: Sequence[Arrays], query: Query) -> Inputs:
    """The cells of the inputs that some node reads."""
    inputs, used = trees[0].inputs, set[int]()
    for tree in trees:
        if len(used) < len(inputs):
            used.update(_used(tree))
    query.fetch(inputs[i].feature for i in sorted(used) if inputs[i].categories)
    return {i: query.encoded(inputs[i]) for i in sorted(used)}


@once_per_tree
def _used(tree: Arrays) -> list[int]:
    return np.bincount(tree.input + 1)[1:].nonzero()[0].tolist()


def _by_blocks(
    work: Callable[[slice, FloatTable], None], trees: Sequence[Arrays], inputs: Inputs, size: int
) -> None:
    levels = len(trees[0]).bit_length()
    # A second thread must read every tree again, which takes as long as routing some rows.
    effort = max(size - 256, 1) * (len(trees) * (1 + levels // 2) + len(inputs) // 4 + 1)
    most = max(_BLOCK // max(len(inputs), 1), 1024)
    in_parallel(
        lambda rows: work(rows, cell_table(trees[0], inputs, rows)),
        blocks(size, effort, most),
        effort,
    )


def cell_table(tree: Arrays, inputs: Inputs, rows: slice | Ints) -> FloatTable:
    """A line for each of the tree's inputs. Those that no node reads are never written."""
    size = rows.stop - rows.start if isinstance(rows, slice) else len(rows)
    cells = np.empty((len(tree.inputs), size))
    for i, (values, codes) in inputs.items():
        cells[i] = values[rows] if codes is None else values.take(codes[rows])
    return cells


def routes_of(trees: Sequence[Arrays], used: Iterable[int]) -> list[Routes]:
    """For trees that share their inputs, of which they read those that are `used`."""
    inputs = trees[0].inputs
    if twins := {i: found for i in used if (found := twins_among(inputs[i].categories))}:
        trees = [_with_twins(tree, twins) for tree in trees]
    return list(map(_routes, trees))


@once_per_tree
def _routes(tree: Arrays) -> Routes:
    start, codes, branches = tree.members
    if not tree.as_grown and len(codes):
        order = np.lexsort((codes, tree.members.owners))
        codes, branches = codes[order], branches[order]
    children = children_of(tree.size) if len(codes) else _NO_CHILDREN
    bounds = tree.threshold if tree.as_grown else _bounds(tree)
    routes = Routes(
        tree.input, bounds, _NO_BITS, tree.size, tree.weight, tree.default,
        start, codes, branches, children,
    )  # fmt: skip
    if not len(codes):
        return routes
    bounds, bits = routing.subsets_as_bits(routes)
    return routes._replace(bound=bounds, right_bits=bits)


def _with_twins(tree: Arrays, twins: Mapping[int, set[int]]) -> Arrays:
    """A test that lists only one of 1 and "1" sends the other the same way, as its split does."""
    members = []
    for node, place in enumerate(tree.input.tolist()):
        own = dict(tree.members.pairs(node))
        if place in twins:
            feature, _, _, categories = tree.inputs[place]
            find = finder(feature, [(categories[code], int(own[code])) for code in own])
            own |= {c: b for c in twins[place] if (b := find(categories[c])) is not None}
        members.append(list(own.items()))
    return evolve(tree, members=ragged(members, np.int32), as_grown=False)


def _bounds(tree: Arrays) -> Floats:
    """The thresholds, moved to where `<=` decides as their own comparison does."""
    bounds = tree.threshold.copy()
    foreign = [i for i, read in enumerate(tree.inputs) if read.comparison != "<="]
    for node in np.isin(tree.input, foreign).nonzero()[0].tolist():
        bounds[node] = largest_passing(bounds.item(node), tree.inputs[tree.input[node]].comparison)
    return bounds


def _require_features(tree: Arrays, query: Query, rows: Ints, reached: Ints | Int32s) -> None:
    """None of these rows may lack a feature that is tested on the way to the node it `reached`."""
    for feature, lacking in query.lacking.items():
        tests = np.isin(tree.input, [i for i, r in enumerate(tree.inputs) if r.feature == feature])
        if (needed := (tree.below(tests) | tests)[reached] & lacking[rows]).any():
            raise absent(feature, query.names(rows.item(needed.argmax())))
