"""The nested dictionaries of textbook code."""

import json
import re
from collections.abc import Collection, Hashable, Mapping, Sequence
from numbers import Real
from typing import Literal

from functree.values.cell import plain, sort_key, to_number
from functree.values.errors import ModelError
from functree.values.split import Categories, Known, Split, Threshold, branch_count
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Tree, assemble

_BOUND = re.compile(r"\s*(<=|>=|<|>)\s*(.+?)( \(or missing\))?")
_NUMBER = re.compile(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?")
_OTHER_SIDE: dict[Hashable, str] = {"<=": ">", "<": ">=", "is known": "is missing"}
_OTHER_SIDE |= {other: str(side) for side, other in _OTHER_SIDE.items()}
_SIGNS: tuple[Literal["<=", "<"], ...] = ("<=", "<")
_MOST_NODES = 5_000_000  # shared subtrees can stand for exponentially many


def from_dict(
    tree: object,
    *,
    names: Sequence[str] = (),
    categorical: Collection[str] = (),
    regression: bool | None = None,
) -> Tree[Hashable]:
    """`{feature: {branch: subtree}}`, where a leaf is its label. The tree has no counts.

    A branch is a category (None is missing, and unseen ones take the first branch), a tuple of
    categories, or one of a pair such as "<= 2.5" and "> 2.5 (or missing)", or "is known" and
    "is missing". `categorical` names features whose categories only look like such a pair.
    With `names`, a feature may be given by position. Labels with fractions make it a regression.

    >>> from functree import predict
    >>> predict(from_dict({"age": {"<= 30": "no", "> 30": "yes"}}), {"age": 41})
    'yes'
    """
    parts: list[tuple[Split | None, Hashable]] = []  # a test, or else a label
    features = dict.fromkeys(names)
    above: dict[int, None] = {}
    pending = [(tree, 0, "the root")]
    while pending:
        top, depth, where = pending.pop()
        while len(above) > depth:
            above.popitem()
        if not isinstance(top, Mapping):
            parts.append((None, _label(top, where)))
            continue
        if id(top) in above or len(parts) > _MOST_NODES:
            raise ModelError(f"the tree has a cycle, or no end, at {where}; give a finite tree")
        above[id(top)] = None
        feature, branches = next(iter(top.items()), (None, None))
        if len(top) != 1 or not isinstance(branches, Mapping) or not branches:
            keys = f"{list(top)!r:.60}"
            raise ModelError(
                f"the node at {where} has the keys {keys}; give {{feature: {{branch: subtree}}}}, "
                "with one feature and at least one branch"
            )
        feature = plain(feature)
        name = names[feature] if type(feature) is int and 0 <= feature < len(names) else feature
        features[name := str(name)] = None
        split, order = _split(name, list(branches), name in categorical)
        parts.append((split, None))
        pending += [(branches[k], depth + 1, f"{name!r}: {k!r:.40}") for k in reversed(order)]

    known = sorted({label for _, label in parts} - {None}, key=sort_key)
    if regression is None:
        regression = any(isinstance(label, float) and label % 1 for label in known)
    schema = Schema(tuple(features), () if regression else tuple(known))
    inner = Summary(schema, known[0] if known else None)
    return assemble(
        Leaf(Summary(schema, label)) if split is None else (split, branch_count(split), inner)
        for split, label in parts
    )


def from_json_keys(pairs: list[tuple[str, object]]) -> dict[Hashable, object]:
    """For `json.loads`, whose keys are text: "null" is missing and '["a", "b"]' is a subset."""

    def key(text: str) -> Hashable:
        try:
            value = json.loads(text)
        except ValueError:
            return text
        flat = isinstance(value, list) and all(isinstance(v, str | Real | None) for v in value)
        return tuple(value) if flat else None if value is None else text

    branches = {key(text): value for text, value in pairs}
    if len(branches) < len(pairs):
        raise ModelError(f"a key repeats among {[k for k, _ in pairs]!r:.80}; give each once")
    return branches


def _label(leaf: object, where: str) -> Hashable:
    try:
        hash(leaf)
    except TypeError:
        raise ModelError(f"the leaf at {where} is {leaf!r:.60}; give a label or a value") from None
    return plain(leaf)


def _split(name: str, keys: list[Hashable], categorical: bool) -> tuple[Split, list[Hashable]]:
    """The test, and the keys in the order of its branches."""
    if not categorical:
        if set(keys) == {"is known", "is missing"}:
            return Known(name), ["is known", "is missing"]
        bounds = [_BOUND.fullmatch(key) if isinstance(key, str) else None for key in keys]
        if len(keys) == 2 and bounds[0] and bounds[1]:
            low, high = sorted((bounds[0], bounds[1]), key=lambda bound: bound[1])
            if (threshold := _threshold(name, low, high)) is not None:
                return threshold, [low.string, high.string]
        sides = [float(bound[2]) for bound in bounds if bound and _NUMBER.fullmatch(bound[2])]
        if len(sides) == 2 == len(set(keys) - {None}) and sides[0] == sides[1]:
            raise ModelError(
                f"the test of {name!r} has the branches {keys!r:.80}; give '<=' with '>' or '<' "
                "with '>=', and ' (or missing)' after one, or name the feature in categorical="
            )
        if len(keys) == 1 and (bounds[0] or keys[0] in _OTHER_SIDE):
            other = _OTHER_SIDE[bounds[0][1] if bounds[0] else keys[0]]
            raise ModelError(
                f"the test of {name!r} has {keys[0]!r}, but its {other!r} branch is missing"
            )
    groups = (key if isinstance(key, tuple | frozenset) else (key,) for key in keys)
    in_order = tuple(tuple(sorted(map(plain, group), key=sort_key)) for group in groups)
    return Categories(name, in_order, 0), keys


def _threshold(name: str, low: re.Match[str], high: re.Match[str]) -> Threshold | None:
    for sign in _SIGNS:
        for dates in (False, True):
            try:
                at, again = (to_number(bound[2], dates=dates) for bound in (low, high))
            except ValueError:
                continue
            if (low[1], high[1]) == (sign, _OTHER_SIDE[sign]) and repr(at) == repr(again):
                default = 0 if low[3] else 1 if high[3] else None
                return Threshold(name, at, default, dates, sign)
    return None
