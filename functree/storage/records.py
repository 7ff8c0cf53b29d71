"""Each leaf and node of a tree as one flat JSON object, and back with every field checked.

A field that is wrong raises ValueError, and the caller says where it is.
"""

import math
from collections.abc import Hashable
from typing import Any, TypeAlias

from functree.storage.literals import Enums, decoded, encoded
from functree.values.split import Categories, Known, Split, Threshold, branch_count
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Part, Tree

Record: TypeAlias = dict[str, Any]

_ROUNDING = 1e-6
_OPTIONAL = ("absolute_error", "deviance", "unshrunk")


def record(top: Tree[Hashable]) -> Record:
    summary = top.summary
    fields = _test(top.split) if isinstance(top, Node) else {}
    fields["label"] = encoded(summary.label)
    fields["weight"] = summary.weight
    if summary.rows != summary.weight:
        fields["rows"] = summary.rows
    if summary.counts:
        fields["counts"] = [[encoded(label), count] for label, count in summary.counts]
    if summary.squared_error:
        fields["squared_error"] = encoded(summary.squared_error)
    if summary.shares:
        fields["shares"] = list(summary.shares)
    given = {name: getattr(summary, name) for name in _OPTIONAL}
    return fields | {name: encoded(value) for name, value in given.items() if value is not None}


def _test(split: Split) -> Record:
    match split:
        case Known():
            return {"test": "known", "feature": split.feature}
        case Categories():
            own: Record = {"groups": [list(map(encoded, group)) for group in split.groups]}
            own |= {"ordered": True} if split.ordered else {}
        case Threshold():
            own = {"threshold": encoded(split.threshold)}
            own |= {"dates": True} if split.dates else {}
            own |= {"comparison": split.comparison} if split.comparison != "<=" else {}
    kind = type(split).__name__.lower()
    return {"test": kind, "feature": split.feature, **own, "default": split.default}


def part(
    fields: Record, schema: Schema[Hashable], labels: dict[Hashable, Hashable], enums: Enums
) -> Part[Hashable]:
    """What `assemble` takes for a record."""
    require(isinstance(fields, dict), "it is not an object")
    fields = dict(fields)

    def label(item: object) -> Hashable:
        require((found := decoded(item, enums)) in labels, f"{found!r:.40} is not among the labels")
        return labels[found]

    require("label" in fields, "it has no label")
    given, weight = fields.pop("label"), fields.pop("weight", None)
    pairs = [listed(pair, "a count") for pair in listed(fields.pop("counts", []), "counts")]
    require(all(len(pair) == 2 for pair in pairs), "a count is not a label with a number")
    summary = Summary(
        schema,
        label(given) if schema.labels else number(given, "the value"),
        weight,
        tuple((label(pair[0]), pair[1]) for pair in pairs),
        number(fields.pop("squared_error", 0.0), "the squared error"),
        rows=fields.pop("rows", weight),
        shares=fields.pop("shares", ()),
        **{name: number(fields.pop(name), name) for name in _OPTIONAL if name in fields},
    )
    require(bool(schema.labels) or math.isfinite(number(given, "it")), "the value is infinite")
    require(len(dict(summary.counts)) == len(pairs), "a class is counted twice")
    require(all(count for _, count in summary.counts), "a count is 0")
    # They may fall short, as Weka's printed trees do not name the classes of their errors.
    total = sum(count for _, count in summary.counts)
    require(total <= summary.weight * (1 + _ROUNDING), "the counts exceed the weight")
    split = _split(fields, enums) if "test" in fields else None
    require_used_up(fields)
    return Leaf(summary) if split is None else (split, branch_count(split), summary)


def _split(fields: Record, enums: Enums) -> Split:
    kind, feature = fields.pop("test"), fields.pop("feature", None)
    if kind == "known":
        return Known(feature)
    default = fields.pop("default", -1)
    if kind == "threshold":
        threshold = number(fields.pop("threshold", None), "the threshold")
        dates, comparison = fields.pop("dates", False), fields.pop("comparison", "<=")
        return Threshold(feature, threshold, default, dates, comparison)
    require(kind == "categories", "its test is of no known kind")
    groups = [listed(group, "a group") for group in listed(fields.pop("groups", None), "groups")]
    named = tuple(tuple(decoded(item, enums) for item in group) for group in groups)
    return Categories(feature, named, default, ordered=fields.pop("ordered", False))


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def require_used_up(fields: Record) -> None:
    for name in fields:
        raise ValueError(f"the field {name!r:.40} does not belong there")


def number(item: object, what: str) -> float:
    found = decoded(item, {}) if type(item) is dict else item
    if isinstance(found, float) or (type(found) is int and found.bit_length() < 1024):
        return found
    raise ValueError(f"{what} is not a number")


def listed(item: object, what: str) -> list[Any]:
    if not isinstance(item, list):
        raise ValueError(f"{what} is not a list")
    return item
