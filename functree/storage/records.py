"""Each leaf and node of a tree as one flat JSON object, made a field at a time from the arrays.

A column's `data` gives Python numbers one by one, where `tolist` would hold them all.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise

from functree.kernels.types import Floats
from functree.storage.literals import decoded, encoded
from functree.values.arrays import OPTIONAL, Arrays, Input
from functree.values.freezing import distinct
from functree.values.summary import int_if_whole

# What `json` leaves as it is: more control characters, and surrogates, which have no UTF-8.
_UNSAFE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)


def dumped(item: object) -> str:
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(item))


def records_of(trees: Sequence[Arrays]) -> Iterator[str]:
    """The JSON list of the trees in pieces, with a line for each of their `subtrees`."""
    inputs = {id(read): read for tree in trees for read in tree.inputs}  # trees may share them
    writer = cache(lambda read: _writer(inputs[read]))
    before = "[[\n"
    for tree in trees:
        tests = (
            "" if read < 0 else writer(id(tree.inputs[read]))(tree, node)
            for node, read in enumerate(tree.input.data)
        )
        for fields in zip(tests, *_summaries(tree), strict=True):
            yield f"{before}{{{''.join(fields)}}}"
            before = ",\n"
        before = "\n], [\n"
    yield "\n]]"


def _writer(read: Input) -> Callable[[Arrays, int], str]:
    """What gives the fields of the test at a node that has this input."""
    feature = f'"feature": {dumped(read.feature)}, '
    if read.kind == "presence":
        return lambda *_: f'"test": "known", {feature}'
    options = {"dates": '"dates": true, ', "levels": '"ordered": true, '}.get(read.kind, "")
    options += f'"comparison": "{read.comparison}", ' * (read.comparison != "<=")

    @cache
    def category(code: int) -> tuple[str, Hashable]:
        """As it is written, and as it is read back without its enum."""
        return dumped(item := encoded(read.categories[code])), decoded(item, {})

    def groups(tree: Arrays, node: int) -> str:
        texts, loaded = defaultdict[float, list[str]](list), []
        for code, branch in tree.members.pairs(node):
            text, value = category(code)
            texts[branch].append(text)
            loaded.append(value)
        distinct(f"the groups of {read.feature!r}", loaded)
        return "], [".join([", ".join(texts[branch]) for branch in range(len(texts))])

    def test(tree: Arrays, node: int) -> str:
        default = "null" if (branch := tree.default.item(node)) < 0 else branch
        if read.categories:
            own = f'"categories", {feature}"groups": [[{groups(tree, node)}]]'
        else:
            own = f'"threshold", {feature}"threshold": {_number(tree.threshold.item(node))}'
        return f'"test": {own}, {options}"default": {default}, '

    return test


def _summaries(tree: Arrays) -> Iterator[Iterator[str]]:
    """For each field, its text at each node, which is empty where it is left out."""
    labels = [dumped(encoded(label)) for label in tree.labels]
    values = map(labels.__getitem__ if labels else _number, tree.label.data)
    yield (
        f'"label": {label}, "weight": {int_if_whole(weight)}'
        + ("" if rows == weight else f', "rows": {int_if_whole(rows)}')
        for label, weight, rows in zip(values, tree.weight.data, tree.rows.data, strict=True)
    )
    if len((counts := tree.counts).keys):
        amounts = zip(counts.keys.data, map(int_if_whole, counts.values.data), strict=True)
        pairs = (f"[{labels[key]}, {count}]" for key, count in amounts)
        yield (
            f', "counts": [{", ".join(islice(pairs, stop - start))}]' if start < stop else ""
            for start, stop in pairwise(counts.start.data)
        )
    if tree.squared_error is not None:
        yield (f', "squared_error": {_number(x)}' if x else "" for x in tree.squared_error.data)
    if tree.shares is not None:
        lines = (line.tolist() for line in tree.shares)
        yield ("" if math.isnan(line[0]) else f', "shares": {line}' for line in lines)
    for name in OPTIONAL:
        if (column := getattr(tree, name)) is not None:
            yield _optional(name, column)


def _optional(name: str, column: Floats) -> Iterator[str]:
    return ("" if math.isnan(x) else f', "{name}": {_number(x)}' for x in column.data)


def _number(x: float) -> str:
    return repr(x) if math.isfinite(x) else dumped(encoded(x))
