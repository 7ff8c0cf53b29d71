"""How each database spells names and values, and reads a column as `predict` would."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from typing import Literal

from functree.storage.literals import stand_in
from functree.values.cell import plain, to_date
from functree.values.errors import ModelError

Dialect = Literal["sqlite", "duckdb", "postgresql"]

_NAN_TEXTS: dict[Dialect, str] = {
    "sqlite": "",
    "duckdb": ", 'nan', '-nan'",
    "postgresql": ", 'NaN'",
}
_POSTGRESQL_NAME_BYTES = 63


def as_float(column: str, dialect: Dialect, *, flag: bool = False) -> str:
    """The cell as a float, or NULL if it is missing. A `flag` may be stored as a boolean."""
    if dialect == "sqlite":  # which has no NaN, but would cast text such as "nan" to 0
        return f"CASE WHEN {column} = CAST({column} AS NUMERIC) THEN CAST({column} AS REAL) END"
    if dialect == "duckdb":
        return f"NULLIF(CAST({column} AS DOUBLE), 'NaN')"
    # Through text, as a client reads it: a `real` 0.3 would be cast to 0.30000001192.
    text = f"NULLIF(CAST({column} AS TEXT), '')"
    if flag:
        text = f"replace(replace({text}, 'true', '1'), 'false', '0')"
    return f"NULLIF(CAST({text} AS float8), 'NaN')"


def missing(column: str, dialect: Dialect, *, numbers: bool) -> str:
    return f"COALESCE(CAST({column} AS TEXT), '') IN (''{_NAN_TEXTS[dialect] * numbers})"


def compared_date(column: str, sign: str, seconds: float, dialect: Dialect) -> str:
    """With a time in UTC, whatever the session's time zone. NULL if the cell is missing."""
    near = range(math.floor(seconds * 1e6) - 256, math.floor(seconds * 1e6) + 256)
    last = near[bisect_right(near, seconds, key=lambda micro: micro / 10**6) - 1]
    if dialect == "duckdb":
        # An infinite date has no epoch.
        return f"COALESCE(epoch_us({column}) {sign} {last}, {column} {sign} DATE '1970-01-01')"
    if dialect == "postgresql":
        return f"EXTRACT(EPOCH FROM {column}) * 1000000 {sign} {last}"
    # SQLite's own reading stops at milliseconds and knows few zones. So the bound is moved into the
    # cell's zone, and their digits are compared as text: a zone sorts before any digit, "~" after.
    cell = f"upper(trim({column}, ' Z'))"
    zone = f"replace(ltrim(substr({cell}, 11), '0123456789:.,T '), ':', '')"
    shifts = [
        f"((substr({zone}, 1, 1) || substr({zone}, {at}, 2)) + 0) || ' {unit}'"
        for at, unit in ((2, "hours"), (4, "minutes"), (6, "seconds"))
    ]
    bound = f"strftime('%Y%m%d%H%M%S', '{to_date(last // 10**6)}', {', '.join(shifts)})"
    digits = f"replace(substr({cell}, 1, 10), '-', '') || substr({cell}, 11)"
    for mark in ":T ":
        digits = f"replace({digits}, '{mark}', '')"
    is_date = f"CAST(replace({column}, '-', '') AS INTEGER) BETWEEN 10101 AND 99991231"
    test = f"replace({digits}, ',', '.') {sign} {bound} || '.{last % 10**6:06}~'"
    return f"CASE WHEN {is_date} THEN {test} END"


def among_moments(column: str, moments: Sequence[datetime], dialect: Dialect) -> str:
    """Of times in UTC. Beside a column with zones, a database would take them as the session's."""
    zoned = f"pg_typeof({column}) = 'timestamptz'::regtype"
    if dialect == "duckdb":
        zoned = f"typeof({column}) SIMILAR TO '.*(ZONE|TZ).*'"
    in_utc = ", ".join(literal(each.replace(tzinfo=UTC), dialect) for each in moments)
    as_given = ", ".join(literal(each, dialect) for each in moments)
    return (
        f"CASE WHEN {zoned} THEN CAST({column} AS TIMESTAMPTZ) IN ({in_utc}) "
        f"ELSE {column} IN ({as_given}) END"
    )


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
    2.5; 245.0 / 100; 1351079888211149.0 / 4503599627370496 /* 0.3 */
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
        return " / ".join([f"{top}.0", *factors]) + f" /* {x:.6g} */"
    return " * ".join([f"{top // scale}.0", *factors])
