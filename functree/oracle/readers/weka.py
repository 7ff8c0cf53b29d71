"""The trees that Weka's J48 and Id3 print."""

import re
from collections.abc import Hashable
from itertools import dropwhile, takewhile

from attrs import Factory, define

from functree.data.dataset import Dataset
from functree.oracle.readers.recount import recounted
from functree.values.algorithm import ID3, J48
from functree.values.errors import ModelError
from functree.values.split import Categories, Split, Threshold
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree

_NUMBER = r"-?\d+(?:\.\d*)?(?:E-?\d+)?"
_INDENT = re.compile(r"(?:\|  +)*")
_TEST = re.compile(rf"(.+?) (=) (.*)|(.+) (<=|>) ({_NUMBER})")
_COUNTS = re.compile(rf"(.*) \(({_NUMBER})(?:/({_NUMBER}))?\)")
_TITLE = re.compile(r"(?:J48 (?:un)?pruned tree\s*\n-+|^Id3)[ \t\r]*$", re.MULTILINE)
_LEAVES = re.compile(r"Number of Leaves\s*:\s*(\d+)")


@define
class _Line:
    number: int
    depth: int
    test: tuple[str, ...]  # the feature, a sign and a value
    leaf: str | None
    below: "list[_Line]" = Factory(list)


def from_weka(text: str, *, data: Dataset[Hashable] | None = None) -> Tree[Hashable]:
    """The tree in Weka's output, alone or among the rest. Categories and labels are text.

    J48 prints only a leaf's weight and errors, to two decimals. Beyond two classes, a summary's
    `counts` therefore hold only what is known, and may add up to less than its weight. With the
    training `data` they are counted afresh, and probabilities are exactly Weka's.

    >>> from functree import predict
    >>> predict(from_weka("x <= 2: a (3.0)\\nx > 2: b (4.0/1.0)"), {"x": 5})
    'b'
    """
    if not isinstance(text, str):
        raise ModelError(f"{text!r:.60} is not text; give what Weka printed")
    title = _TITLE.search(text)
    start = title.end() if title else 0
    numbered = enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1)
    body = takewhile(lambda n: n[1].strip(), dropwhile(lambda n: not n[1].strip(), numbered))
    lines = [_line(number, line.rstrip("\r")) for number, line in body]
    if not lines:
        raise ModelError("the text holds no tree; give the output of Weka's J48 or Id3")
    root = _nested(lines)
    ends = {id(line): _leaf(line.leaf) for line in lines if line.leaf is not None}
    if len({weight is None for _, weight, _ in ends.values()}) > 1:
        raise _damaged(lines[-1].number, "only some leaves have counts")
    stated = _LEAVES.search(text, start)
    if title and title[0].startswith("J48") and (not stated or int(stated[1]) != len(ends)):
        raise _damaged(lines[-1].number, "'Number of Leaves' is absent or does not match")

    labels = sorted({label for label, _, _ in ends.values() if label is not None})
    features = dict.fromkeys(line.test[0] for line in lines if line.test)
    schema: Schema[Hashable] = Schema(tuple(features), tuple(labels))
    built: dict[int, Tree[Hashable]] = {}
    for line in reversed([root, *lines] if lines[0].test else lines):
        if line.leaf is not None:
            built[id(line)] = Leaf(_leaf_summary(schema, *ends[id(line)]))
        else:
            split = _split(line)
            children = tuple(built.pop(id(child)) for child in line.below)
            built[id(line)] = Node(split, children, _node_summary(schema, children))
    _, tree = built.popitem()
    return tree if data is None else recounted(tree, data)


def titled_algorithm(text: str) -> ID3 | J48 | None:
    """The algorithm that the title line of Weka's output names."""
    if (title := _TITLE.search(text)) is None:
        return None
    return ID3() if title[0].startswith("Id3") else J48(pruned="unpruned" not in title[0])


def _line(number: int, line: str) -> _Line:
    rest = _INDENT.sub("", line, count=1)
    depth = line.count("|") - rest.count("|")
    if rest.startswith(": "):
        return _Line(number, depth, (), rest[2:])
    # Nothing is quoted, so the last ": " is taken to start the label.
    for test, leaf in (rest.rpartition(": ")[::2], (rest, None)):
        if match := _TEST.fullmatch(test):
            return _Line(number, depth, tuple(g for g in match.groups() if g is not None), leaf)
    raise _damaged(number, f"{rest[:60]!r} is not a test")


def _nested(lines: list[_Line]) -> _Line:
    """A line above all the others, with each line among those `below` its parent."""
    path = [_Line(lines[0].number, -1, (), None)]
    for line in lines:
        if line.depth >= len(path) or (not line.test and len(lines) > 1):
            raise _damaged(line.number, "it has no parent")
        del path[line.depth + 1 :]
        if (parent := path[-1]).leaf is not None:  # the ": " was part of its category
            parent.test, parent.leaf = (*parent.test[:2], f"{parent.test[2]}: {parent.leaf}"), None
        parent.below.append(line)
        path.append(line)
    return path[0]


def _split(line: _Line) -> Split:
    if len(line.below) < 2:
        raise _damaged(line.number, "a test lacks its branches")
    names, signs, values = zip(*(child.test for child in line.below), strict=True)
    if len(set(names)) == 1 and set(signs) == {"="} and len(set(values)) == len(values):
        return Categories(names[0], tuple((value,) for value in values), None)
    if len(set(names)) == 1 and signs == ("<=", ">") and values[0] == values[1]:
        return Threshold(names[0], float(values[0]), None, comparison="weka")
    raise _damaged(line.below[-1].number, "the branches are not those of one test")


def _leaf(text: str) -> tuple[str | None, float | None, float]:
    """The label, the weight if it is printed, and the errors. Id3 labels an empty leaf null."""
    if match := _COUNTS.fullmatch(text.rstrip()):
        return match[1], float(match[2]), float(match[3] or 0)
    return None if text == "null" else text, None, 0


def _leaf_summary(
    schema: Schema[Hashable], label: str | None, weight: float | None, errors: float
) -> Summary[Hashable]:
    counts: dict[Hashable, float] = {label: (weight or 0) - errors}
    if len(schema.labels) == 2:
        counts[schema.labels[label == schema.labels[0]]] = errors
    return _summary(schema, label, weight or 0, counts)


def _node_summary(
    schema: Schema[Hashable], children: tuple[Tree[Hashable], ...]
) -> Summary[Hashable]:
    counts = {k: sum(child.counts.get(k, 0) for child in children) for k in schema.labels}
    label = max(counts, key=counts.__getitem__, default=None)
    return _summary(schema, label, sum(child.weight for child in children), counts)


def _summary(
    schema: Schema[Hashable], label: Hashable, weight: float, counts: dict[Hashable, float]
) -> Summary[Hashable]:
    def printed(count: float) -> float:
        return round(count) if round(count, 2) % 1 == 0 else round(count, 2)

    present = ((k, printed(counts[k])) for k in schema.labels if counts.get(k, 0) > 0)
    return Summary(schema, label, printed(weight), tuple(present))


def _damaged(number: int, why: str) -> ModelError:
    return ModelError(
        f"the tree is damaged or cut short at line {number}: {why}; give all that Weka printed"
    )
