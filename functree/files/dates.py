"""Dates as people write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, time

from functree.values.cell import EPOCH, to_number
from functree.values.formats import DateOrder

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelt: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelt in (name, name[:3], name[:4])
}
_FIELD = r"(\d{1,4}|[a-z]{3,9})"
_DATE = re.compile(
    rf"{_FIELD}([-/. 年]) ?{_FIELD}(?:[-/., 月] ?(\d{{1,4}})日?|月)?"
    r"(?:(?:t|,? )(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)? ?(z|utc|[-+][\d:]{2,5})?)?"
)
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?,? ")
_RUN_TOGETHER = re.compile(r"^(\d\d?)([a-z]{3})(\d{4})(?:[: ]|$)")  # as SAS and Stata write


def date_seconds(cell: str, order: DateOrder) -> float | None:
    """Seconds from 1970 UTC, if the cell is a date. `order` counts only where it is in doubt.

    >>> date_seconds("2/1/1970", "dmy"), date_seconds("Jan 2, 1970 1:00 AM", "dmy")
    (86400.0, 90000.0)
    """
    if cell[4:5] == cell[7:8] == "-" and cell[10:11] in "T ":
        with suppress(ValueError):
            return to_number(datetime.fromisoformat(cell), dates=True)
    if not (parts := _parts(cell)):
        return None
    first, joint, second, third, hour, rest, half, zone = parts.groups("")
    try:
        day = _day(first, joint, second, third, order)
        if hour:
            hours = int(hour) % 12 + 12 * (half == "pm") if half else int(hour)
            clock = time.fromisoformat(f"{hours:02}{rest}{zone if zone[:1] in '+-' else ''}")
            day = datetime.combine(day, clock)
        return to_number(day, dates=True) if day.tzinfo else (day - EPOCH).total_seconds()
    except ValueError:
        return None


def dates_in(cells: Iterable[str], order: DateOrder) -> dict[str, float]:
    """The `date_seconds` of the cells that are dates."""
    return {cell: s for cell in cells if (s := date_seconds(cell, order)) is not None}


def is_date(cell: str) -> bool:
    """In any order of its fields."""
    return bool(_parts(cell)) and any(date_seconds(cell, order) is not None for order in _ORDERS)


def has_short_year(cell: str) -> bool:
    return not re.search(r"\d{4}", cell.partition(":")[0])


def is_month(cell: str) -> bool:
    """Whether a date has no day. 2010-11 may also be a season or a code."""
    return bool(re.fullmatch(r"\d{4}\D\d\d?|\d\d?\D\d{4}", cell))


def _parts(cell: str) -> re.Match[str] | None:
    text = cell.lower()
    return _DATE.fullmatch(text) or _DATE.fullmatch(
        _RUN_TOGETHER.sub(r"\1-\2-\3 ", _WEEKDAY.sub("", text)).rstrip()
    )


def _day(first: str, joint: str, second: str, third: str, order: DateOrder) -> datetime:
    if not third:
        year, month, day = (
            (second, first, "1") if len(first) != 4 or first.isalpha() else (first, second, "1")
        )
        if month == first and first.isdigit() and not "1600" <= year < "2300":  # 1/4000 is a ratio
            raise ValueError(year)
        if len(year) != 4 or joint == "." or not (month.isalpha() or joint != " "):
            raise ValueError(first)
    elif first.isalpha():
        month, day, year = first, second, third
    elif len(first) == 4 or (order == "ymd" and len(third) < 4):
        year, month, day = first, second, third
    elif order == "mdy" and second.isdigit():
        month, day, year = first, second, third
    else:
        day, month, year = first, second, third
    is_version = joint == "." and len(year) == 2 and len(day + month) < 4
    if len(year) not in (2, 4) or is_version or (joint == " " and month.isdigit()):
        raise ValueError(year)
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    return datetime(century + int(year), _MONTHS.get(month) or int(month), int(day))
