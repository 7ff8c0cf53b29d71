"""Each leaf and node of a tree as one flat JSON object."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from functree.kernels.types import Floats
from functree.storage.literals import encoded
from functree.values.arrays import OPTIONAL, Arrays
from functree.values.summary import ints_if_whole

Record: TypeAlias = dict[str, Any]


def records_of(trees: Sequence[Arrays]) -> list[list[Record]]:
    """For each tree, in the order of `subtrees`."""
    inputs = {id(read): read for tree in trees for read in tree.inputs}  # trees may share them

    @cache
    def category(read: int, code: int) -> object:
        return encoded(inputs[read].categories[code])

    return [_with_summaries(list(_tests(tree, category)), tree) for tree in trees]


def _tests(tree: Arrays, category: Callable[[int, int], object]) -> Iterator[Record]:
    columns = tree.input.tolist(), _numbers(tree.threshold), tree.default.tolist()
    for node, (number, threshold, branch) in enumerate(zip(*columns, strict=True)):
        default = None if branch < 0 else branch
        if number < 0:
            yield {}
        elif (read := tree.inputs[number]).kind == "presence":
            yield {"test": "known", "feature": read.feature}
        elif read.categories:
            groups: dict[float, list[object]] = {}
            for code, taken in tree.members.pairs(node):
                groups.setdefault(taken, []).append(category(id(read), code))
            own: Record = {"groups": [groups[taken] for taken in sorted(groups)]}
            own |= {"ordered": True} if read.kind == "levels" else {}
            yield {"test": "categories", "feature": read.feature, **own, "default": default}
        else:
            own = {"dates": True} if read.kind == "dates" else {}
            own |= {"comparison": read.comparison} if read.comparison != "<=" else {}
            yield {
                "test": "threshold",
                "feature": read.feature,
                "threshold": threshold,
                **own,
                "default": default,
            }


def _with_summaries(records: list[Record], tree: Arrays) -> list[Record]:
    labels = list(map(encoded, tree.labels))
    values = [labels[i] for i in tree.label.tolist()] if labels else _numbers(tree.label)
    amounts = zip(values, ints_if_whole(tree.weight), ints_if_whole(tree.rows), strict=True)
    for record, (label, weight, rows) in zip(records, amounts, strict=True):
        record["label"], record["weight"] = label, weight
        if rows != weight:
            record["rows"] = rows
    counts = zip(tree.counts.keys.tolist(), ints_if_whole(tree.counts.values), strict=True)
    pairs = [[labels[key], count] for key, count in counts]
    for record, (start, stop) in zip(records, pairwise(tree.counts.start.tolist()), strict=False):
        if start < stop:
            record["counts"] = pairs[start:stop]
    for name in ("squared_error", "shares", *OPTIONAL):
        if (column := getattr(tree, name)) is not None:
            first = column.reshape(len(tree), -1)[:, 0]
            given = (first != 0 if name == "squared_error" else ~np.isnan(first)).nonzero()[0]
            for node, value in zip(given.tolist(), _numbers(column[given]), strict=True):
                records[node][name] = value
    return records


def _numbers(column: Floats) -> list[object]:
    numbers: list[object] = column.tolist()
    for i in np.flatnonzero(np.isinf(column)).tolist():
        numbers[i] = encoded(numbers[i])
    return numbers
