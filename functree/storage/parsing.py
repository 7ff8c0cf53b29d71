"""From the records of a model file to its trees, with every field checked.

All the records of a tree are read together, a field at a time, and no node objects are made.
Whatever is wrong raises ValueError.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, compress, count, repeat
from operator import getitem, itemgetter
from typing import Any

import numpy as np
from attrs import evolve

from functree.kernels.routing import sizes
from functree.kernels.types import Floats, FloatTable, Int32s, Ints
from functree.storage.literals import Enums, decoded, number, require
from functree.storage.records import Record
from functree.values.arrays import OPTIONAL, Input, Mask, TreeArrays
from functree.values.ragged import Ragged, ragged, starts
from functree.values.split import Categories, Comparison, Threshold
from functree.values.summary import Schema
from functree.values.tree import Tree

_ROUNDING = 1e-6
_SUMMARY = {"label", "weight", "rows", "counts", "squared_error", "shares", *OPTIONAL}
_TESTS = {
    "known": {"test", "feature"},
    "threshold": {"test", "feature", "default", "threshold", "dates", "comparison"},
    "categories": {"test", "feature", "default", "groups", "ordered"},
}
_READING: Record = {
    "test": None,
    "feature": None,
    "dates": False,
    "ordered": False,
    "comparison": "<=",
}


class Parser:
    """Reads the trees of one model. `others` are the labels that occur and its schema lacks."""

    def __init__(
        self, schema: Schema[Hashable], others: tuple[Hashable, ...], enums: Enums
    ) -> None:
        self.schema, self.labels, self.enums = schema, schema.labels + others, enums
        # The trees share their inputs, and the codes of each one's categories.
        self.inputs: dict[Input, int] = _numbering()
        self.codes = defaultdict[int, dict[Hashable, int]](_numbering)

    def trees(self, members: list[object]) -> list[Tree[Hashable]]:
        names = ["the tree"] if len(members) == 1 else (f"tree {i}" for i in count(1))
        trees, inputs = list(map(self._tree, members, names)), self._filled_inputs()
        for read in inputs:
            if read.categories:
                Categories(read.feature, (read.categories,), None)  # which checks them
        return [evolve(tree, inputs=inputs).tree() for tree in trees]

    def _tree(self, records: object, name: str) -> TreeArrays[Hashable]:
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

    def _nodes(self, records: list[Record]) -> TreeArrays[Hashable]:
        """With the number of each node's children in place of its `size`."""
        try:
            inner = np.fromiter(map(dict.__contains__, records, repeat("test")), bool, len(records))
        except TypeError:
            raise ValueError("it is not an object") from None
        tests = _where(records, inner)
        present = _fields(tests, set[str]().union(*_TESTS.values()))
        input = np.full(len(records), -1, np.int32)
        input[inner] = self._reads(tests, present)
        known, cut, named = (
            _reading(self.inputs, kinds)[input]
            for kinds in (["presence"], ["numbers", "dates"], ["categories", "levels"])
        )
        by_test = [_where(tests, mask[inner]) for mask in (known, cut, named)]
        for some, allowed in zip(by_test, _TESTS.values(), strict=True):
            if not present <= allowed | _SUMMARY:
                _fields(some, allowed)
        present |= _fields(_where(records, ~inner), set())

        threshold, default = np.where(known, np.inf, np.nan), np.where(known, 1, -1)
        threshold[cut] = _numbers(_field(by_test[1], "threshold"), "the threshold")
        default[cut], default[named] = map(_defaults, by_test[1:])
        branches = inner.astype(np.int32) * 2
        branches[named] = _lengths(groups := _field(by_test[2], "groups"), "groups")
        members = self._members(input, np.where(named, branches, 0), groups)
        nodes = TreeArrays(
            schema=self.schema,
            inputs=self._filled_inputs(),
            size=branches,
            input=input,
            threshold=threshold,
            default=default.astype(np.int32),
            members=members,
            **self._summaries(records, present),
        )
        _check_splits(nodes)
        _check_summaries(nodes)
        return nodes

    def _reads(self, tests: list[Record], present: set[str]) -> Int32s:
        """The input of each test."""
        names = [name for name in _READING if name in present]
        columns = [map(dict.get, tests, repeat(name), repeat(_READING[name])) for name in names]
        ways: dict[tuple[Any, ...], int] = _numbering()
        try:
            own = np.fromiter(map(ways.__getitem__, zip(*columns, strict=True)), np.int32)
        except TypeError:
            raise ValueError("its test has a list or an object for a name") from None
        inputs = (self._input(**_READING | dict(zip(names, way, strict=True))) for way in ways)
        return np.array([self.inputs[read] for read in inputs], np.int32)[own]

    def _input(
        self, test: str, feature: str, dates: bool, ordered: bool, comparison: Comparison
    ) -> Input:
        require(test in _TESTS, "its test is of no known kind")
        require(feature in self.schema.feature_set, "its feature is not among the features")
        require(type(ordered) is bool, "ordered is neither true nor false")
        if test == "threshold":
            Threshold(feature, 0.0, None, dates, comparison)  # which checks them
            return Input(feature, "dates" if dates else "numbers", comparison)
        return Input(
            feature, "presence" if test == "known" else "levels" if ordered else "categories"
        )

    def _filled_inputs(self) -> tuple[Input, ...]:
        return tuple(r._replace(categories=tuple(self.codes[i])) for r, i in self.inputs.items())

    def _members(self, input: Int32s, branches: Ints, lists: list[Any]) -> Ragged[np.int32]:
        """From the groups of the nodes that have any, and how many each node has."""
        if not lists:
            return ragged([], np.int32)
        groups = list(chain.from_iterable(lists))
        lengths = _lengths(groups, "a group")
        require(all(lists) and lengths.all(), "a group is empty")
        owner, first = np.arange(len(input)).repeat(branches), starts(branches)
        by_input = np.fromiter(map(self.codes.__getitem__, self.inputs.values()), object)
        tables = by_input[input[owner]].repeat(lengths).tolist()
        categories = self._values(list(chain.from_iterable(groups)))
        codes = np.fromiter(map(getitem, tables, categories), np.int32, len(tables))
        branch = (np.arange(len(groups)) - first[owner]).astype(np.int32).repeat(lengths)
        return Ragged(starts(lengths)[first], codes, branch)

    def _summaries(self, records: list[Record], present: set[str]) -> dict[str, Any]:
        def optional(name: str, default: float) -> Floats | None:
            return (
                _numbers(list(map(dict.get, records, repeat(name), repeat(default))), name)
                if name in present
                else None
            )

        labels, given = self.labels, _field(records, "label")
        if labels and None not in labels and None in given:
            labels += (None,)  # an imported leaf may give no class
        present = present if labels else {*present, "squared_error"}
        weights = _field(records, "weight")
        weight = _numbers(weights, "the weight")
        rows = [
            r.get("rows", w) for r, w in zip(records, weights, strict=True) if "rows" in present
        ]
        none: list[object] = []
        lists = [record.get("counts", none) for record in records] if "counts" in present else []
        start, pairs = starts(_lengths(lists, "counts")), list(chain.from_iterable(lists))
        require(self.schema.labels or not pairs, "a regression has no counts")
        require(np.all(_lengths(pairs, "a count") == 2), "a count is not a label with a number")
        flat = list(chain.from_iterable(pairs))
        return {
            "labels": labels,
            "label": self._positions(given, labels) if labels else _numbers(given, "the value"),
            "weight": weight,
            "rows": _numbers(rows, "rows") if rows else weight,
            "counts": Ragged(
                start if pairs else start[:0],
                self._positions(flat[::2], labels),
                _numbers(flat[1::2], "a count"),
            ),
            "squared_error": optional("squared_error", 0.0),
            "shares": self._shares(records) if "shares" in present else None,
            **{name: optional(name, np.nan) for name in OPTIONAL},
        }

    def _shares(self, records: list[Record]) -> FloatTable:
        unknown = [np.nan] * len(self.schema.labels)
        lines = [record.get("shares", unknown) for record in records]
        fitting = unknown and np.all(_lengths(lines, "shares") == len(unknown))
        require(fitting, "the shares are not one for each label")
        return _numbers(list(chain.from_iterable(lines)), "a share").reshape(len(lines), -1)

    def _positions(self, items: list[object], labels: tuple[Hashable, ...]) -> Int32s:
        position = {label: i for i, label in enumerate(labels)}
        try:
            return np.fromiter(map(position.__getitem__, self._values(items)), np.int32, len(items))
        except KeyError as error:
            raise ValueError(f"{error!s:.40} is not among the labels") from None

    def _values(self, items: list[Any]) -> list[Hashable]:
        """Each distinct item is decoded once."""
        if _types(items).isdisjoint((dict, list)):
            return items
        keys = list(map(repr, items))
        distinct = dict(zip(keys, items, strict=True))
        values = {key: decoded(item, self.enums) for key, item in distinct.items()}
        return [values[key] for key in keys]


def _check_splits(nodes: TreeArrays[Hashable]) -> None:
    """The constructors check ranges, so the nodes with extreme values stand for all."""
    for node in (
        *_extremes(nodes.default - nodes.size, ~nodes.is_leaf),
        *_extremes(nodes.threshold, _reading(nodes.inputs, ["dates"])[nodes.input]),
        *_extremes(nodes.size, _reading(nodes.inputs, ["levels"])[nodes.input]),
        *_repeating(nodes.members.owners, nodes.members.keys),
    ):
        nodes.split(node)


def _check_summaries(nodes: TreeArrays[Hashable]) -> None:
    columns = [getattr(nodes, name) for name in ("weight", "rows", "squared_error", *OPTIONAL)]
    columns += [] if nodes.shares is None else [nodes.shares.min(axis=1), nodes.shares.max(axis=1)]
    counts, owners = nodes.counts, nodes.counts.owners
    require(np.all(counts.values > 0), "a count is not above 0")
    require(not _repeating(owners, counts.keys), "a class is counted twice")
    for column in columns:
        for node in () if column is None else _extremes(column, ~np.isnan(column)):
            nodes.summary(node)
    # They may fall short, as Weka's printed trees do not name the classes of their errors.
    totals = np.bincount(owners, counts.values, len(nodes))
    require(np.all(totals <= nodes.weight * (1 + _ROUNDING)), "the counts exceed the weight")
    require(np.isfinite(nodes.label).all(), "the value is infinite")


def _reading(inputs: Iterable[Input], kinds: list[str]) -> Mask:
    """Which inputs are of these kinds, and then False, for the -1 of a leaf."""
    return np.array([read.kind in kinds for read in inputs] + [False])


def _numbering() -> dict[Any, int]:
    """Gives each key a number when it is first looked up."""
    return defaultdict(count().__next__)


def _extremes(column: Floats | Int32s, among: Mask) -> list[int]:
    nodes, values = np.flatnonzero(among), column[among]
    return [nodes.item(values.argmin()), nodes.item(values.argmax())] if len(nodes) else []


def _repeating(owners: Ints, keys: Int32s) -> list[int]:
    """The first node that has a key twice, if any does."""
    both = np.sort(owners << 32 | keys)
    return [key >> 32 for key in both[1:][both[1:] == both[:-1]][:1].tolist()]


def _defaults(records: list[Record]) -> Ints:
    given = _field(records, "default")
    valid = _types(given) <= {int, type(None)} and all(0 <= (x or 0) < 2**31 for x in set(given))
    require(valid, "its default is not one of its branches")
    return np.array([-1 if branch is None else branch for branch in given], np.int64)


def _where(records: list[Record], mask: Mask) -> list[Record]:
    return records if mask.all() else list(compress(records, mask.tolist())) if mask.any() else []


def _fields(records: list[Record], allowed: set[str]) -> set[str]:
    """Those that any of the records has."""
    for name in (present := set[str]().union(*records)) - allowed - _SUMMARY:
        raise ValueError(f"the field {name!r:.40} does not belong there")
    return present


def _field(records: list[Record], name: str) -> list[Any]:
    try:
        return list(map(itemgetter(name), records))
    except KeyError:
        raise ValueError(f"it has no {name}") from None


def _numbers(items: Sequence[object], what: str) -> Floats:
    if not _types(items) <= {int, float}:
        items = [number(item, what) for item in items]
    try:
        return np.fromiter(items, np.float64, len(items))
    except OverflowError:
        raise ValueError(f"{what} is out of range") from None


def _lengths(lists: Sequence[Any], what: str) -> Ints:
    require(_types(lists) <= {list}, f"{what} is not a list")
    return np.fromiter(map(len, lists), np.int64, len(lists))


def _types(items: Iterable[object]) -> set[type]:
    return set(map(type, items))
