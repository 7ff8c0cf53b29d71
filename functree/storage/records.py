"""Each leaf and node of a tree as one flat JSON object, and back with every field checked.

A field that is wrong raises ValueError, and the caller says where it is.
"""

import math
from collections.abc import Hashable
from typing import TypeAlias, cast, get_args

from functree.storage.literals import Enums, decoded, encoded
from functree.values.cell import is_missing, to_date
from functree.values.errors import ModelError
from functree.values.split import Categories, Comparison, Known, Split, Threshold, branch_count
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Part, Tree

Record: TypeAlias = dict[str, object]

_MOST_WEIGHT = 1e300
_ROUNDING = 1e-6
_COMPARISONS = get_args(Comparison)


def record(top: Tree[Hashable]) -> Record:
    summary = top.summary
    if summary.label is None and not summary.schema.labels:
        raise ModelError("a regression has a leaf without a value; give it one before saving")
    fields = _test(top.split) if isinstance(top, Node) else {}
    fields["label"] = encoded(summary.label)
    fields["weight"] = encoded(summary.weight)
    if summary.counts:
        fields["counts"] = [[encoded(label), encoded(count)] for label, count in summary.counts]
    if summary.squared_error:
        fields["squared_error"] = encoded(summary.squared_error)
    return fields


def _test(split: Split) -> Record:
    match split:
        case Known():
            return {"test": "known", "feature": split.feature}
        case Categories():
            own: Record = {"groups": [list(map(encoded, group)) for group in split.groups]}
        case Threshold():
            own = {"threshold": encoded(split.threshold)}
            own |= {"dates": True} if split.dates else {}
            own |= {"comparison": split.comparison} if split.comparison != "<=" else {}
    kind = type(split).__name__.lower()
    return {"test": kind, "feature": split.feature, **own, "default": encoded(split.default)}


class Reader:
    """Turns the records of one model into the parts that `assemble` takes. It empties them."""

    def __init__(self, features: object, labels: object, enums: Enums) -> None:
        self._enums = enums
        names = _list(features, "features")
        self._features = {name: name for name in names if isinstance(name, str)}
        require(len(self._features) == len(names), "the features are not distinct names")
        classes = [decoded(label, enums) for label in _list(labels, "labels")]
        self._labels = {label: label for label in classes}
        require(len(self._labels) == len(classes), "a label is repeated")
        self.schema = Schema(tuple(self._features), tuple(classes))

    def part(self, fields: object) -> Part[Hashable]:
        if not isinstance(fields, dict):
            raise ValueError("it is not an object")
        summary = self._summary(fields)
        split = self._split(fields) if "test" in fields else None
        require_used_up(fields)
        return Leaf(summary) if split is None else (split, branch_count(split), summary)

    @staticmethod
    def score(item: object) -> float | None:
        return None if item is None else _number(item, "oob_score", -math.inf, math.inf)

    def _summary(self, fields: Record) -> Summary[Hashable]:
        weight = _number(fields.pop("weight", None), "the weight", 0, _MOST_WEIGHT)
        require("label" in fields, "it has no label")
        label = fields.pop("label")
        if not self._labels:
            error = _number(fields.pop("squared_error", 0.0), "the squared error", 0, math.inf)
            mean = _number(label, "the value", -math.inf, math.inf)
            require(math.isfinite(mean), "the value is infinite")
            return Summary(self.schema, mean, weight, (), error)
        counts = tuple(map(self._count, _list(fields.pop("counts", []), "counts")))
        if counts:
            require(len(dict(counts)) == len(counts), "a class is counted twice")
            total = sum(count for _, count in counts)
            # They may fall short, as Weka's printed trees do not name the classes of their errors.
            require(total <= weight * (1 + _ROUNDING), "the counts exceed the weight")
        # An imported tree may have leaves that give no class.
        return Summary(self.schema, None if label is None else self._label(label), weight, counts)

    def _count(self, pair: object) -> tuple[Hashable, float]:
        if not isinstance(pair, list) or len(pair) != 2:
            raise ValueError("a count is not a label with a number")
        return self._label(pair[0]), _number(pair[1], "a count", math.ulp(0), _MOST_WEIGHT)

    def _label(self, item: object) -> Hashable:
        if (label := decoded(item, self._enums)) not in self._labels:
            raise ValueError(f"{label!r:.40} is not among the labels")
        return self._labels[label]

    def _split(self, fields: Record) -> Split:
        name = fields.pop("feature", None)
        if not isinstance(name, str) or name not in self._features:
            raise ValueError("its feature is not among the features")
        match fields.pop("test"):
            case "known":
                return Known(self._features[name])
            case "threshold":
                return _threshold(self._features[name], fields)
            case "categories":
                groups = tuple(map(self._group, _list(fields.pop("groups", None), "groups")))
                named = [category for group in groups for category in group]
                require(0 < len(set(named)) == len(named), "its categories are not distinct")
                return Categories(self._features[name], groups, _default(fields, len(groups)))
        raise ValueError("its test is of no known kind")

    def _group(self, items: object) -> tuple[Hashable, ...]:
        group = tuple(decoded(item, self._enums) for item in _list(items, "a group"))
        require(bool(group), "a group is empty")
        require(all(c is None or not is_missing(c) for c in group), "a category is empty")
        return group


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def require_used_up(fields: Record) -> None:
    for name in fields:
        raise ValueError(f"the field {name!r:.40} does not belong there")


def _threshold(feature: str, fields: Record) -> Threshold:
    threshold = _number(fields.pop("threshold", None), "the threshold", -math.inf, math.inf)
    dates, comparison = fields.pop("dates", False), fields.pop("comparison", "<=")
    require(isinstance(dates, bool), "dates is neither true nor false")
    require(comparison in _COMPARISONS, "its comparison is of no known kind")
    if dates:
        try:
            to_date(threshold)
        except OverflowError:
            raise ValueError("the threshold is no date") from None
    default = _default(fields, 2)
    return Threshold(feature, threshold, default, bool(dates), cast("Comparison", comparison))


def _default(fields: Record, branches: int) -> int | None:
    default = fields.pop("default", -1)
    if default is None or (type(default) is int and 0 <= default < branches):
        return default
    raise ValueError("its default is not one of its branches")


def _number(item: object, what: str, least: float, most: float) -> float:
    number = decoded(item, {}) if type(item) is dict else item
    if type(number) is float or (type(number) is int and number.bit_length() < 1024):
        if least <= number <= most:
            return number
        raise ValueError(f"{what} is out of range")
    raise ValueError(f"{what} is not a number")


def _list(item: object, what: str) -> list[object]:
    if not isinstance(item, list):
        raise ValueError(f"{what} is not a list")
    return item
