"""The trees that Weka's J48 and Id3 print."""

import re
import warnings
from collections.abc import Collection, Hashable, Mapping
from contextlib import suppress
from itertools import dropwhile, takewhile

from attrs import Factory, define

from functree.data.column import Categorical
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of
from functree.oracle.readers.foreign import in_terms_of
from functree.oracle.readers.recount import recounted
from functree.values.algorithm import ID3, J48
from functree.values.cell import spelling, to_number
from functree.values.errors import FunctreeWarning, ModelError, OptionError
from functree.values.split import Categories, Split, Threshold
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree

_NUMBER = r"-?\d+(?:\.\d*)?(?:E-?\d+)?"
_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?"
_INDENT = re.compile(r"(?:\|  +)*")
_SIGN = rf"!?=|(?:<=|>)(?= (?:{_DATE}|{_NUMBER})(?:: |$))"
_COUNTS = re.compile(rf"(.*) \(({_NUMBER})(?:/({_NUMBER}))?\)")
_TITLE = re.compile(r"(?:J48 (?:un)?pruned tree\s*\n-+|^Id3)[ \t\r]*$", re.MULTILINE)
_OPTIONS = re.compile(r"^(?:(?:Options|Scheme):.*J48|Options:) (.*)", re.MULTILINE)
_LEAVES = re.compile(r"Number of Leaves\s*:\s*(\d+)")
_CONFUSED = re.compile(r"^[ \d.]+\| +[a-z]+ = (.*?)\r?$", re.MULTILINE)  # a line of that matrix


@define
class _Line:
    """`value` holds all that follows the sign, until a leaf's label has been taken off it."""

    number: int
    depth: int
    feature: str = ""
    sign: str = ""
    value: str = ""
    below: list[_Line] = Factory(list)


def from_weka(text: str, *, data: Dataset[Hashable] | None = None) -> Tree[Hashable]:
    """The tree in Weka's output, alone or among the rest. Categories and labels are text.

    J48 prints only a leaf's weight and errors, to two decimals. Beyond two classes, a summary's
    `counts` therefore hold only what is known, and may add up to less than its weight. With the
    training `data` they are counted afresh, and probabilities are exactly Weka's. Only `data`
    can tell that a threshold is a date, since Weka prints it in milliseconds.

    >>> from functree import predict
    >>> predict(from_weka("x <= 2: a (3.0)\\nx > 2: b (4.0/1.0)"), {"x": 5})
    'b'
    """
    if not isinstance(text, str):
        raise ModelError(f"{text!r:.60} is not text; give what Weka printed")
    if data is None:
        return printed_tree(text, ())
    require_dataset(data)
    return recounted(in_terms_of(printed_tree(text, data.features, data), data, J48()), data)


def printed_tree(
    text: str, names: Collection[str], data: Dataset[Hashable] | None = None
) -> Tree[Hashable]:
    """With the counts that Weka printed. Nothing is quoted, so the features' `names` help."""
    title = _TITLE.search(text)
    start = title.end() if title else 0
    numbered = enumerate(text[start:].split("\n"), text.count("\n", 0, start) + 1)
    body = takewhile(lambda n: n[1].strip(), dropwhile(lambda n: not n[1].strip(), numbered))
    test = _test_pattern(names)
    lines = [_line(number, line.rstrip("\r"), test) for number, line in body]
    if not lines:
        raise ModelError("the text holds no tree; give the output of Weka's J48 or Id3")
    classes, categories = set(_CONFUSED.findall(text)), {}
    if data is not None:
        classes |= set(map(str, classes_of(data).categories))
        categories = {c.name: c.categories for c in data.columns if isinstance(c, Categorical)}
    root = _nested(lines)
    counted = not (title and title[0].startswith("Id3"))
    ends = _leaves([line for line in lines if not line.below], classes, counted=counted)
    if len({weight is None for _, weight, _ in ends.values()}) > 1:
        raise _damaged(lines[-1].number, "only some leaves have counts")
    stated = _LEAVES.search(text, start)
    if title and counted and (not stated or int(stated[1]) != len(ends)):
        raise _damaged(lines[-1].number, "'Number of Leaves' is absent or does not match")
    spread = any(weight and weight % 1 for _, weight, _ in ends.values())
    if spread and data is None and any(line.sign == "!=" for line in lines):
        raise ModelError(
            "the tree spreads missing values, and its '!=' branches do not say which categories "
            "they take; give the training table in data="
        )
    if "-A" in _options(text):
        message = "these probabilities are without the Laplace smoothing of Weka's -A"
        warnings.warn(message, FunctreeWarning, stacklevel=3)

    labels = sorted({label for label, _, _ in ends.values() if label is not None})
    features = dict.fromkeys(line.feature for line in lines if line.sign)
    schema: Schema[Hashable] = Schema(tuple(features), tuple(labels))
    built: dict[int, Tree[Hashable]] = {}
    for line in reversed([root, *lines] if lines[0].sign else lines):
        if line.below:
            children = tuple(built.pop(child.number) for child in line.below)
            split = _split(line, categories)
            built[line.number] = Node(split, children, _node_summary(schema, children))
        else:
            built[line.number] = Leaf(_leaf_summary(schema, *ends[line.number]))
    return built.popitem()[1]


def titled_algorithm(text: str) -> ID3 | J48 | None:
    """The algorithm that the title line of Weka's output names, with any options printed above."""
    if (title := _TITLE.search(text)) is None:
        return None
    if title[0].startswith("Id3"):
        return ID3()
    options = _options(text)
    if unknown := sorted(options.keys() & {"-B", "-R"}):
        raise OptionError(f"the oracle cannot judge J48 with {unknown[0]}; run Weka without it")
    return J48(
        pruned="unpruned" not in title[0],
        min_leaf=float(options.get("-M") or J48().min_leaf),
        confidence=min(float(options.get("-C") or J48().confidence), 0.5),
    )


def _options(text: str) -> dict[str, str]:
    """J48's own, which follow any of a filter."""
    line = _OPTIONS.search(text)
    return dict(re.findall(rf"(-[A-Z])\b(?: ({_NUMBER}))?", line[1] if line else ""))


def _test_pattern(features: Collection[str]) -> re.Pattern[str]:
    """A feature's name ends at the first sign, unless it is known to go on."""
    names = "|".join([*map(re.escape, sorted(features, key=len, reverse=True)), ".+?"])
    return re.compile(rf"()()(: .*)|({names}) ({_SIGN}) (.*)")


def _line(number: int, line: str, test: re.Pattern[str]) -> _Line:
    rest = _INDENT.sub("", line, count=1)
    if not (match := test.fullmatch(rest)):
        raise _damaged(number, f"{rest[:60]!r} is not a test")
    feature, sign, value = (group for group in match.groups() if group is not None)
    return _Line(number, line.count("|") - rest.count("|"), feature, sign, value)


def _nested(lines: list[_Line]) -> _Line:
    """A line above all the others, with each line among those `below` its parent."""
    path = [_Line(0, -1)]
    for line in lines:
        if line.depth >= len(path) or (not line.sign and len(lines) > 1):
            raise _damaged(line.number, "it has no parent")
        del path[line.depth + 1 :]
        path[-1].below.append(line)
        path.append(line)
    return path[0]


def _leaves(
    lines: list[_Line], classes: set[str], *, counted: bool
) -> dict[int, tuple[str | None, float | None, float]]:
    """For each line its label, its weight if that is printed, and its errors.

    Nothing is quoted, so a label starts at the first ": " that leaves a known class. Where none
    does, a spare ": " belongs to the labels if every line has one, and else to a category.
    """
    counts, pieces = {}, {}
    for line in lines:
        match = _COUNTS.fullmatch(line.value.rstrip()) if counted else None
        counts[line.number] = (float(match[2]), float(match[3] or 0)) if match else (None, 0)
        pieces[line.number] = parts = (match[1] if match else line.value).split(": ")
        if len(parts) < 2:
            raise _damaged(line.number, "it has neither a label nor branches")
        if len(parts) == 2 or "=" not in line.sign.removeprefix("<="):
            classes = classes | {": ".join(parts[1:])}
    spare = all(len(parts) > 2 for parts in pieces.values())
    spare = spare and len({parts[0] for parts in pieces.values()}) > 1
    ends = {}
    for line in lines:
        parts, (weight, errors) = pieces[line.number], counts[line.number]
        known = (at for at in range(1, len(parts)) if ": ".join(parts[at:]) in classes)
        at = next(known, 1 if spare else len(parts) - 1)
        line.value, label = ": ".join(parts[:at]), ": ".join(parts[at:])
        empty = weight is None and label == "null"  # as Id3 labels a leaf without rows
        ends[line.number] = None if empty else label, weight, errors
    return ends


def _split(line: _Line, categories: Mapping[str, Collection[Hashable]]) -> Split:
    if len(line.below) < 2:
        raise _damaged(line.below[0].number, "a test lacks its branches")
    name, value = line.below[0].feature, line.below[0].value
    signs, values = [child.sign for child in line.below], [child.value for child in line.below]
    if all(child.feature == name for child in line.below):
        if set(signs) == {"="} and len(set(values)) == len(values):
            return Categories(name, tuple((value,) for value in values), None)
        if signs == ["=", "!="] and values[1] == value:
            known = (c for c in categories.get(name, ()) if c is not None)
            others = tuple(c for c in known if spelling(c) != spelling(value))
            # Without a list of the others, only the default branch can take them.
            return Categories(name, ((value,), others or (f"not {value}",)), None if others else 1)
        if signs == ["<=", ">"] and values[1] == value:
            dates = bool(re.fullmatch(_DATE, value))
            with suppress(ValueError):
                return Threshold(name, to_number(value, dates=dates), None, dates, "weka")
    raise _damaged(line.below[-1].number, "the branches are not those of one test")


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
