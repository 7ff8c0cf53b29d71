"""From the records of a model file to its trees, with every field checked and no node objects.

Whatever is wrong raises ValueError.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import count, repeat
from operator import getitem
from typing import Any

import numpy as np
from attrs import evolve

from functree.kernels.structure import sizes
from functree.kernels.types import FloatTable, Int32s, Ints, Mask
from functree.storage import fields
from functree.storage.fields import extremes, lengths, numbers, optional, required, where
from functree.storage.literals import Enums, Record, require
from functree.values.arrays import OPTIONAL, Arrays, Input, TreeArrays
from functree.values.nodes import split_at, summary_at, tree_at
from functree.values.ragged import Ragged, ragged, starts
from functree.values.split import Categories, Comparison, Threshold
from functree.values.summary import Schema
from functree.values.tree import Tree

_ROUNDING = 1e-6
_LEAF = {"label", "weight", "rows", "counts", "squared_error", "shares", *OPTIONAL}
_KNOWN = _LEAF | {"test", "feature"}
_THRESHOLD = _KNOWN | {"default", "threshold", "dates", "comparison"}
_CATEGORIES = _KNOWN | {"default", "groups", "ordered"}
# The fields that make a test's `Input`, with the values that they have if left out.
_INPUT: Record = {
    "test": None,
    "feature": None,
    "dates": False,
    "ordered": False,
    "comparison": "<=",
}


class Parser:
    """Reads the trees of one model. `labels` are the schema's, then any others that occur."""

    def __init__(self, schema: Schema[Hashable], labels: tuple[Hashable, ...], enums: Enums):
        self.schema, self.labels, self.enums = schema, labels, enums
        # The trees share their inputs, and the codes of each one's categories.
        self.inputs: dict[Input, int] = fields.numbering()
        self.codes = defaultdict[int, dict[Hashable, int]](fields.numbering)
        self._input_once = lru_cache(None, typed=True)(self._input)

    def trees(self, members: list[object]) -> list[Tree[Hashable]]:
        trees = list(map(self._tree, members, tree_names(len(members))))
        inputs = self._filled_inputs()
        for read in inputs:
            if read.categories:
                Categories(read.feature, (read.categories,), None)  # which checks them
        return [tree_at(evolve(tree, inputs=inputs)) for tree in trees]

    def _tree(self, records: object, name: str) -> Arrays:
        if not isinstance(records, list) or not records:
            raise ValueError(f"{name} is not a list of nodes")
        try:
            nodes = self._nodes(records)
        except ValueError:
            node, error = self._first_fault(records)
            raise ValueError(f"in node {node + 1} of {name}, {error}") from None
        awaited = 1 + (nodes.size - 1).cumsum()
        require(awaited[:-1].all(), f"{name} goes on after the last leaf")
        require(awaited[-1] == 0, f"{name} ends before its last leaf")
        return evolve(nodes, size=sizes(nodes.size))

    def _first_fault(self, records: list[Record]) -> tuple[int, ValueError]:
        """By halving, since each record is right or wrong by itself."""
        low, high = 0, len(records)
        while True:
            middle = (low + high + 1) // 2
            try:
                self._nodes(records[low:middle])
                low = middle
            except ValueError as error:
                if middle == low + 1:
                    return low, error
                high = middle

    def _nodes(self, records: list[Record]) -> Arrays:
        """With the number of each node's children in place of its `size`."""
        try:
            inner = np.fromiter(map(dict.__contains__, records, repeat("test")), bool, len(records))
        except TypeError:
            raise ValueError("it is not an object") from None
        present = fields.names(tests := where(records, inner), _THRESHOLD | _CATEGORIES)
        splits = self._splits(tests, inner, present)
        present |= fields.names(where(records, ~inner), _LEAF)
        nodes = TreeArrays(schema=self.schema, **splits, **self._summaries(records, present))
        _check(nodes)
        return nodes

    def _splits(self, tests: list[Record], inner: Mask, present: set[str]) -> dict[str, Any]:
        input = np.full(len(inner), -1, np.int32)
        input[inner] = self._inputs_of(tests, present)

        def those(allowed: set[str], *kinds: str) -> tuple[Mask, list[Record]]:
            some = where(tests, (mask := _reads(self.inputs, input, *kinds))[inner])
            if not present <= allowed:
                fields.names(some, allowed)
            return mask, some

        known, _ = those(_KNOWN, "presence")
        numeric, thresholds = those(_THRESHOLD, "numbers", "dates")
        grouped, categories = those(_CATEGORIES, "categories", "levels")
        threshold, default = (
            np.where(known, np.inf, np.nan),
            np.where(known, 1, -1).astype(np.int32),
        )
        threshold[numeric] = numbers(required(thresholds, "threshold"), "the threshold")
        default[numeric], default[grouped] = _defaults(thresholds), _defaults(categories)
        branches, groups = 2 * inner.astype(np.int32), required(categories, "groups")
        branches[grouped] = lengths(groups, "groups")
        members = self._members(input, np.where(grouped, branches, 0), groups)
        columns = {"size": branches, "input": input, "threshold": threshold, "default": default}
        return {**columns, "members": members, "inputs": self._filled_inputs()}

    def _inputs_of(self, tests: list[Record], present: set[str]) -> Int32s:
        names, ways = [name for name in _INPUT if name in present], fields.numbering()
        keys = zip(*(optional(tests, name, _INPUT[name]) for name in names), strict=True)
        try:
            own = np.fromiter(map(ways.__getitem__, keys), np.int32)
        except TypeError:
            raise ValueError("its test has a list or an object for a name") from None
        inputs = (self._input_once(**_INPUT | dict(zip(names, way, strict=True))) for way in ways)
        return np.array([self.inputs[read] for read in inputs], np.int32)[own]

    def _input(
        self, test: str, feature: str, dates: bool, ordered: bool, comparison: Comparison
    ) -> Input:
        require(feature in self.schema.feature_set, "its feature is not among the features")
        require(type(ordered) is bool, "ordered is neither true nor false")
        if test == "threshold":
            Threshold(feature, 0.0, None, dates, comparison)  # which checks them
            return Input(feature, "dates" if dates else "numbers", comparison)
        if test == "categories":
            return Input(feature, "levels" if ordered else "categories")
        require(test == "known", "its test is of no known kind")
        return Input(feature, "presence")

    def _filled_inputs(self) -> tuple[Input, ...]:
        return tuple(r._replace(categories=tuple(self.codes[i])) for r, i in self.inputs.items())

    def _members(self, input: Int32s, branches: Ints, lists: list[Any]) -> Ragged[np.int32]:
        """From the groups of the nodes that have any, and how many each node has."""
        if not lists:
            return ragged([], np.int32)
        length = lengths(groups := [*own for own in lists], "a group")
        require(all(lists) and length.all(), "a group is empty")
        owner, first = np.arange(len(input)).repeat(branches), starts(branches)
        by_input = np.fromiter(map(self.codes.__getitem__, self.inputs.values()), object)
        tables = by_input[input[owner]].repeat(length).tolist()
        categories = fields.values([*group for group in groups], self.enums)
        codes = np.fromiter(map(getitem, tables, categories), np.int32, len(tables))
        branch = (np.arange(len(groups)) - first[owner]).astype(np.int32).repeat(length)
        return Ragged(starts(length)[first], codes, branch)

    def _summaries(self, records: list[Record], present: set[str]) -> dict[str, Any]:
        labels, given = self.labels, required(records, "label")
        lists = optional(records, "counts", []) if "counts" in present else []
        start, counted, amounts = _pairs(lists)
        if labels and None not in labels and (None in given or None in counted):
            labels += (None,)  # an imported leaf may give no class
        weight = numbers(required(records, "weight"), "the weight")
        columns = {
            name: numbers(optional(records, name, 0 if name == "squared_error" else np.nan), name)
            for name in ("rows", "squared_error", *OPTIONAL)
            if name in present or (name == "squared_error" and not labels)
        }
        rows = columns.get("rows")
        return columns | {
            "labels": labels,
            "label": self._positions(given, labels) if labels else numbers(given, "the value"),
            "weight": weight,
            "rows": weight if rows is None else np.where(np.isnan(rows), weight, rows),
            "counts": Ragged(start, self._positions(counted, labels), numbers(amounts, "a count")),
            "shares": self._shares(records) if "shares" in present else None,
        }

    def _shares(self, records: list[Record]) -> FloatTable:
        width = len(self.schema.labels)
        lines = optional(records, "shares", [np.nan] * width)
        require(
            width and np.all(lengths(lines, "shares") == width),
            "the shares are not one for each label",
        )
        return numbers([*line for line in lines], "a share").reshape(-1, width)

    def _positions(self, items: list[object], labels: tuple[Hashable, ...]) -> Int32s:
        position, values = dict(zip(labels, count())), fields.values(items, self.enums)
        try:
            return np.fromiter(map(position.__getitem__, values), np.int32, len(items))
        except KeyError as error:
            raise ValueError(f"{error!s:.40} is not among the labels") from None


def tree_names(trees: int) -> list[str]:
    return ["the tree"] if trees == 1 else [f"tree {i + 1}" for i in range(trees)]


def _pairs(lists: list[Any]) -> tuple[Ints, list[object], list[object]]:
    """Where each node's counts start, if any has some, and all their labels and their numbers."""
    start, pairs = starts(lengths(lists, "counts")), [*own for own in lists]
    require(np.all(lengths(pairs, "a count") == 2), "a count is not a label with a number")
    flat = [*pair for pair in pairs]
    return start if pairs else start[:0], flat[::2], flat[1::2]


def _defaults(records: list[Record]) -> list[int]:
    given = required(records, "default")
    valid = fields.types(given) <= {int, type(None)} and all(
        0 <= (x or 0) < 2**31 for x in {*given}
    )
    require(valid, "its default is not one of its branches")
    return [-1 if branch is None else branch for branch in given]


def _check(nodes: Arrays) -> None:
    """By the constructors, on the nodes that could be at fault, and then for what they allow."""
    for node in (
        *extremes(nodes.default - nodes.size, ~nodes.is_leaf),
        *extremes(nodes.threshold, _reads(nodes.inputs, nodes.input, "dates")),
        *extremes(nodes.size, _reads(nodes.inputs, nodes.input, "levels")),
        *fields.repeating(nodes.members.owners, nodes.members.keys),
    ):
        split_at(nodes, node)
    columns = [getattr(nodes, name) for name in ("weight", "rows", "squared_error", *OPTIONAL)]
    columns += [] if nodes.shares is None else [nodes.shares.min(axis=1), nodes.shares.max(axis=1)]
    for node in {i for c in columns if c is not None for i in extremes(c, ~np.isnan(c))}:
        summary_at(nodes, node)
    for _, fault in faults(nodes):
        raise ValueError(fault)


def faults(nodes: Arrays) -> Iterator[tuple[int, str]]:
    """Nodes that the constructors allow and a file does not, each with the reason."""
    counts, owners = nodes.counts, nodes.counts.owners
    # They may fall short, as Weka's printed trees do not name the classes of their errors.
    totals = np.bincount(owners, counts.values, len(nodes))
    found = {
        "a regression has no counts": [] if nodes.schema.labels else owners,
        "a count is not above 0": owners[~(counts.values > 0)],
        "a class is counted twice": fields.repeating(owners, counts.keys),
        "the counts exceed the weight": np.flatnonzero(totals > nodes.weight * (1 + _ROUNDING)),
        "the value is not finite": np.flatnonzero(~np.isfinite(nodes.label)),
    }
    return ((int(at[0]), fault) for fault, at in found.items() if len(at))


def _reads(inputs: Iterable[Input], input: Int32s, *kinds: str) -> Mask:
    """Which nodes read an input of these kinds. A leaf's -1 finds the last entry."""
    return np.array([read.kind in kinds for read in inputs] + [False])[input]
