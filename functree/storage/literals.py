"""Labels and categories in strict JSON, so that they come back with their types."""

import math
from collections.abc import Callable, Hashable, Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from typing import TypeAlias
from uuid import UUID

from functree.values.cell import plain
from functree.values.errors import ModelError, suggestion

Enums: TypeAlias = Mapping[str, type[Enum]]

MOST_NESTING = 16
_MOST_DIGITS = 4000


def encoded(value: object, nesting: int = 0) -> object:
    """What JSON has stays as it is, and the rest becomes `{type: content}`.

    >>> encoded("a"), encoded((1, date(2024, 1, 31)))
    ('a', {'tuple': [1, {'date': '2024-01-31'}]})
    """
    if nesting > MOST_NESTING:
        raise ModelError(f"a label or category nests over {MOST_NESTING} deep; flatten it")
    match value:
        case Enum():
            return {"enum": [type(value).__name__, _name(value), encoded(stand_in(value))]}
        case float() if math.isnan(value):
            raise ModelError("the model has a NaN, which a model file cannot hold; use None")
        case float() if math.isinf(value):
            return {"float": str(value)}
        case None | int() | float() | str():
            return value
        case tuple():
            return {"tuple": [encoded(item, nesting + 1) for item in value]}
        case frozenset():
            return {"frozenset": sorted((encoded(item, nesting + 1) for item in value), key=repr)}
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
    if (unwrapped := plain(value)) is not value:
        return encoded(unwrapped, nesting)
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
            except (ValueError, ArithmeticError, KeyError):
                raise ValueError(f"{text!r:.40} is no {kind}") from None
    raise ValueError("a value is of no known type")


def stand_in(member: Enum) -> Hashable:
    """A member away from its enum: its value if it equals that, as in IntEnum, or else its name."""
    return member.value if isinstance(member, int | float | str) else _name(member)


def _name(member: Enum) -> str:
    return member.name or ""  # the empty flag has none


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
