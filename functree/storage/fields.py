"""Taking one field from many records at once. Whatever is wrong raises ValueError."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, count, repeat
from operator import itemgetter
from typing import Any

import numpy as np

from functree.kernels.types import Floats, Int32s, Ints, Mask
from functree.storage.literals import Enums, Record, decoded, number, require


def where(records: list[Record], mask: Mask) -> list[Record]:
    return records if mask.all() else list(compress(records, mask.tolist())) if mask.any() else []


def names(records: list[Record], allowed: set[str]) -> set[str]:
    """The fields that any of the records has."""
    for name in (present := set[str]().union(*records)) - allowed:
        raise ValueError(f"the field {name!r:.40} does not belong there")
    return present


def required(records: list[Record], name: str) -> list[Any]:
    try:
        return list(map(itemgetter(name), records))
    except KeyError:
        raise ValueError(f"it has no {name}") from None


def optional(records: list[Record], name: str, default: object) -> list[Any]:
    return list(map(dict.get, records, repeat(name), repeat(default)))


def numbers(items: Sequence[object], what: str) -> Floats:
    if not types(items) <= {int, float}:
        items = [number(item, what) for item in items]
    try:
        return np.fromiter(items, np.float64, len(items))
    except OverflowError:
        raise ValueError(f"{what} is out of range") from None


def values(items: list[Any], enums: Enums) -> list[Hashable]:
    """Labels or categories. Each distinct one is decoded once."""
    if types(items).isdisjoint((dict, list)):
        return items
    keys = list(map(repr, items))
    distinct = {
        key: decoded(item, enums) for key, item in dict(zip(keys, items, strict=True)).items()
    }
    return [distinct[key] for key in keys]


def lengths(lists: Sequence[Any], what: str) -> Ints:
    require(types(lists) <= {list}, f"{what} is not a list")
    return np.fromiter(map(len, lists), np.int64, len(lists))


def types(items: Iterable[object]) -> set[type]:
    return set(map(type, items))


def numbering() -> dict[Any, int]:
    """Gives each key a number when it is first looked up."""
    return defaultdict(count().__next__)


def extremes(column: Floats | Int32s, among: Mask) -> list[int]:
    """Where the least and the greatest are. What checks a range need check only those."""
    nodes, given = among.nonzero()[0], column[among]
    return [nodes.item(given.argmin()), nodes.item(given.argmax())] if len(nodes) else []


def repeating(owners: Ints, keys: Int32s) -> list[int]:
    """The first owner that has a key twice, if any does."""
    both = np.sort(owners << 32 | keys)
    return [key >> 32 for key in both[1:][both[1:] == both[:-1]][:1].tolist()]
