"""How each database spells names and values, and reads a column as `predict` would."""

import math
from collections.abc import Hashable
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Literal, TypeAlias

from functree.storage.literals import stand_in
from functree.values.cell import plain
from functree.values.errors import ModelError

Dialect: TypeAlias = Literal["sqlite", "duckdb", "postgresql"]

# NULL where the cell is missing. SQLite has no NaN, but would cast text such as "nan" to 0.
NUMBER: dict[Dialect, str] = {
    "sqlite": "CASE WHEN {0} = CAST({0} AS NUMERIC) THEN CAST({0} AS REAL) END",
    "duckdb": "NULLIF(CAST({0} AS DOUBLE), 'NaN')",
    "postgresql": "NULLIF(CAST({0} AS float8), 'NaN')",
}
# From 1970 UTC, in any session's time zone. SQLite's own reading stops at milliseconds.
MICROSECONDS: dict[Dialect, str] = {
    "sqlite": (
        "strftime('%s', substr({0}, 1, 19) || ltrim(substr({0}, 20), '.0123456789')) * 1000000"
        " + CAST(round(('0' || substr({0}, 20, 7)) * 1000000) AS INTEGER)"
    ),
    "duckdb": "epoch_us({0})",
    "postgresql": "EXTRACT(EPOCH FROM {0}) * 1000000",
}
NAN_TEXTS: dict[Dialect, str] = {
    "sqlite": "",
    "duckdb": ", 'nan', '-nan'",
    "postgresql": ", 'NaN'",
}

_POSTGRESQL_NAME_BYTES = 63


def identifier(name: str, dialect: Dialect) -> str:
    if not name or not _storable(name):
        raise ModelError(f"SQL cannot name the column {name!r}; rename it")
    # SQLite takes a name in double quotes for text where there is no such column.
    quote = "`" if dialect == "sqlite" else '"'
    return quote + name.replace(quote, quote * 2) + quote


def identity(name: str, dialect: Dialect) -> Hashable:
    """Equal for names that the database cannot tell apart."""
    spelt = name.encode(errors="replace")
    if dialect == "postgresql":
        return spelt[:_POSTGRESQL_NAME_BYTES].decode(errors="ignore")
    return spelt.lower()


def literal(value: object, dialect: Dialect) -> str:
    """A label or category. An enum's member is its name, unless it is itself text or a number."""
    match value:
        case None:
            return "NULL"
        case Enum():
            return literal(stand_in(value), dialect)
        case bool():
            # To SQLite, TRUE is first of all a column of that name.
            return str(int(value)) if dialect == "sqlite" else str(value).upper()
        case int() if -(2**63) <= value < 2**63:
            return str(value)
        case float():
            return _float(float(value), dialect)
        case str() if _storable(value):
            text = "'" + value.replace("'", "''") + "'"
            # Whether a plain backslash escapes depends on a setting of the server.
            escaped = dialect == "postgresql" and "\\" in text
            return "E" + text.replace("\\", "\\\\") if escaped else text
        case date() if dialect == "sqlite":
            return f"'{value}'"
        case datetime():
            return f"TIMESTAMP{'TZ' if value.tzinfo else ''} '{value}'"
        case date():
            return f"DATE '{value}'"
    if (unwrapped := plain(value)) is not value:
        return literal(unwrapped, dialect)
    raise ModelError(f"SQL cannot hold {value!r:.60}; use plain text, numbers or dates instead")


def _storable(text: str) -> bool:
    return "\0" not in text and text.encode(errors="replace").decode() == text


def _float(x: float, dialect: Dialect) -> str:
    if dialect == "sqlite":
        return _sqlite_float(x)
    if math.isinf(x):
        return f"'{x}'::float8"
    if dialect == "postgresql":
        return f"{x!r}::float8"
    return repr(x) if "e" in repr(x) else f"{x!r}e0"  # without an exponent it is a DECIMAL


def _sqlite_float(x: float) -> str:
    """SQLite may read a decimal one float off, so write arithmetic that it cannot get wrong.

    >>> print(_sqlite_float(2.5), _sqlite_float(2.45), _sqlite_float(0.1 + 0.2), sep="; ")
    2.5; 245.0 / 100; 1351079888211149.0 / 4503599627370496
    """
    if math.isinf(x):
        return "9e999" if x > 0 else "-9e999"
    written = Decimal(repr(x))
    _, digits, exponent = written.as_tuple()
    if len(digits) <= 15 and -18 <= (places := int(exponent)) < 0:
        if written == Decimal(x) and places >= -4:
            return repr(x)
        return f"{int(repr(x).partition('e')[0].replace('.', ''))}.0 / {10**-places}"
    top, bottom = x.as_integer_ratio()
    scale = bottom if bottom > 1 else top & -top
    steps, rest = divmod(scale.bit_length() - 1, 62)
    factors = [str(1 << bits) for bits in (*[62] * steps, rest) if bits]
    if bottom > 1:
        return " / ".join([f"{top}.0", *factors])
    return " * ".join([f"{top // scale}.0", *factors])
