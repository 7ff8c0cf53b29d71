"""What one cell of a table means: missing, a number, a date or a category."""

import math
import re
from collections.abc import Hashable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Real

import numpy as np

LARGEST_EXACT_INT = 2**53  # beyond this, floats skip whole numbers
EPOCH = datetime(1970, 1, 1)
# The seconds of the years 1 to 9999, which a zone or rounding could otherwise take a date out of.
EARLIEST, LATEST = -62135596800.0, math.nextafter(253402300800, 0)
_ZERO_FRACTION = re.compile(r"(?<=\d)\.0+$")


def is_missing(cell: object) -> bool:
    """None, empty text, and whatever is not equal to itself: NaN, NaT and pandas' NA."""
    if cell is None or isinstance(cell, str):
        return not cell
    try:
        return bool(cell != cell)
    except TypeError:  # NA has no truth value
        return True
    except ValueError:  # an array in a cell
        return False


def plain(cell: object) -> object:
    """The Python value behind a NumPy scalar, and None for a missing cell."""
    if is_missing(cell):
        return None
    if isinstance(cell, np.datetime64 | np.timedelta64):
        return cell.astype(f"{cell.dtype.kind}8[us]").item()
    return cell.item() if isinstance(cell, np.generic) else cell


def is_number(kind: type) -> bool:
    """Whether cells of this type are quantities. Booleans and enums are categories."""
    return issubclass(kind, Real | Decimal | timedelta | time) and not issubclass(kind, bool | Enum)


def to_number(cell: object, *, dates: bool = False) -> float:
    """A cell as a float, NaN if missing. Dates and durations count seconds, dates from 1970 UTC.

    Raises ValueError for anything else, and for a date where a number belongs or the reverse.

    >>> to_number(" 2.5"), to_number("1970-01-02", dates=True)
    (2.5, 86400.0)
    """
    match plain(cell), dates:
        case None, _:
            return math.nan
        case str(text), True:
            return to_number(datetime.fromisoformat(text.strip()), dates=True)
        case datetime() as when, True:
            seconds = (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
            return min(max(seconds, EARLIEST), LATEST)
        case date() as day, True:
            return (day - EPOCH.date()).total_seconds()
        case period, True if hasattr(period, "start_time"):  # of pandas
            return to_number(period.start_time, dates=True)
        case timedelta() as duration, False:
            return duration.total_seconds()
        case time() as clock, False:
            return (datetime.combine(EPOCH, clock, None) - EPOCH).total_seconds()
        case (str() | Real() | Decimal()) as number, False:
            try:
                return float(number)
            except OverflowError as error:
                raise ValueError(cell) from error
    raise ValueError(cell)


def to_date(seconds: float) -> datetime:
    """The inverse of `to_number` for dates, in UTC and without a zone."""
    return EPOCH + timedelta(seconds=seconds)


def spelling(category: Hashable) -> str:
    """The text under which a category meets one of another type, as "1" meets 1.

    >>> spelling(1.0), spelling("1.0"), spelling("TRUE"), spelling(True), spelling("007")
    ('1', '1', 'true', 'true', '007')
    """
    if isinstance(category, Enum):
        return category.name
    text = str(category).strip()
    return text.lower() if text.lower() in ("true", "false") else _ZERO_FRACTION.sub("", text)


def sort_key(category: Hashable) -> tuple[int, str, object]:
    """Numbers, then text, then other types by name, then missing. Enums go as defined."""
    match category:
        case None:
            return 3, "", 0
        case Enum():
            members = list(type(category))
            place = members.index(category) if category in members else len(members)
            return 2, type(category).__name__, (place, str(category))
        case str():
            return 1, "", category
        case Real() | Decimal():
            return 0, "", category
        case tuple():
            return 2, "tuple", tuple(map(sort_key, category))
        case frozenset():
            return 2, "frozenset", sorted(map(sort_key, category))
    return 2, type(category).__name__, str(category)
