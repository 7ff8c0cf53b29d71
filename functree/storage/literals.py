"""Labels and categories in strict JSON, so that they come back with their types."""

import json
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import Any, cast
from uuid import UUID

import numpy as np

from functree.values.cell import plain
from functree.values.errors import ModelError, suggestion

type Enums = Mapping[str, type[Enum]]
type Record = dict[str, Any]

MOST_NESTING = 16
_MOST_DIGITS = 4000
_LARGEST_INT = 10**_MOST_DIGITS


def encoded(value: object) -> object:
    """What JSON has stays as it is, and the rest becomes `{type: content}`, if it comes back equal.

    >>> encoded("a"), encoded((1, date(2024, 1, 31)))
    ('a', {'tuple': [1, {'date': '2024-01-31'}]})
    """
    if type(value) is str and value.isprintable():
        return value
    enums: dict[str, type[Enum]] = {}
    item = _tagged(value, enums, 0)
    with suppress(ValueError):
        if decoded(json.loads(json.dumps(item)), enums) == value:
            return item
    raise ModelError(f"a model file cannot hold {value!r:.60} exactly; use a simpler value")


def _tagged(value: object, enums: dict[str, type[Enum]], nesting: int) -> object:
    def each(items: Iterable[object]) -> list[object]:
        return [_tagged(item, enums, nesting + 1) for item in items]

    if nesting > MOST_NESTING:
        raise ModelError(f"a label or category nests over {MOST_NESTING} deep; flatten it")
    match value:
        case Enum():
            enums[type(value).__name__] = type(value)
            return {"enum": [type(value).__name__, value.name or "", *each([stand_in(value)])]}
        case np.generic() if (unwrapped := plain(value)) is not value:
            return _tagged(unwrapped, enums, nesting + 1)
        case int() if abs(value) >= _LARGEST_INT:
            raise ModelError(f"a model file cannot hold a number of over {_MOST_DIGITS} digits")
        case float() if math.isinf(value):
            return {"float": str(value)}
        case None | int() | float() | str():
            return value
        case tuple():
            return {"tuple": each(value)}
        case frozenset():
            return {"frozenset": sorted(each(value), key=repr)}
        case datetime():
            return {"datetime": value.isoformat()}
        case date():
            return {"date": value.isoformat()}
        case time():
            return {"time": value.isoformat()}
        case timedelta():
            return {"microseconds": str(value // timedelta(microseconds=1))}
        case Decimal():
            return {"decimal": str(value)}
        case Fraction():
            return {"fraction": f"{value.numerator}/{value.denominator}"}
        case UUID():
            return {"uuid": str(value)}
        case bytes():
            return {"bytes": value.hex()}
    raise ModelError(
        f"{value!r:.60} is a {type(value).__name__}, which a model file cannot hold; "
        "use text, numbers, dates or enums as labels and categories"
    )


def decoded(item: object, enums: Enums, nesting: int = 0) -> Hashable:
    """The inverse of `encoded`. A member of an enum not in `enums` gives its stand-in."""
    if item is None or isinstance(item, str | int | float):
        return item
    if nesting > MOST_NESTING:
        raise ValueError(f"a value nests over {MOST_NESTING} deep")
    match [*item.items()] if isinstance(item, dict) else None:
        case [("enum", [str(enum), str(name), plainly])]:
            fallback = decoded(plainly, enums, nesting + 1)
            return _member(enums[enum], name) if enum in enums else fallback
        case [("tuple", list(items))]:
            return tuple(decoded(inner, enums, nesting + 1) for inner in items)
        case [("frozenset", list(items))]:
            return frozenset(decoded(inner, enums, nesting + 1) for inner in items)
        case [(kind, str(text))] if kind in _PARSERS:
            try:
                return _PARSERS[kind](text)
            except ValueError, ArithmeticError, KeyError:
                raise ValueError(f"{text!r:.40} is no {kind}") from None
    raise ValueError("a value is of no known type")


def number(item: object, what: str) -> float:
    found = decoded(item, {}) if type(item) is dict else item
    if isinstance(found, float) or (type(found) is int and found.bit_length() < 1024):
        return found
    raise ValueError(f"{what} is not a number")


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def stand_in(member: Enum) -> Hashable:
    """A member away from its enum: its value if it equals that, as in IntEnum, or else its name."""
    if isinstance(member, int | float | str):
        return cast("Hashable", member.value)
    return member.name or str(member.value)  # the empty flag has no name


def _member(enum: type[Enum], name: str) -> Enum:
    members = enum.__members__
    if name in members:
        return members[name]
    flags = [members.get(part) for part in name.split("|") if part]
    if hasattr(enum, "__or__") and all(f is not None and type(f.value) is int for f in flags):
        return enum(sum(flag.value for flag in flags if flag is not None))
    raise ModelError(f"{enum.__name__} has no member {name!r:.60}; {suggestion(name, members)}")


def _decimal(text: str) -> Decimal:
    if (number := Decimal(text)).is_nan() or abs(number.adjusted()) > _MOST_DIGITS:
        raise ValueError(text)
    return number


def _fraction(text: str) -> Fraction:
    numerator, denominator = text.split("/")
    return Fraction(int(numerator), int(denominator))


_PARSERS: dict[str, Callable[[str], Hashable]] = {
    "float": {"inf": math.inf, "-inf": -math.inf}.__getitem__,
    "datetime": datetime.fromisoformat,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "microseconds": lambda text: timedelta(microseconds=int(text)),
    "decimal": _decimal,
    "fraction": _fraction,
    "uuid": UUID,
    "bytes": bytes.fromhex,
}
