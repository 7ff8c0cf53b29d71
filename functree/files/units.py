"""The units of a column of numbers: none, "%", a currency, or "h:m", "m:s" or "h:m:s"."""

from collections.abc import Mapping

from functree.files.numerals import CURRENCIES
from functree.files.table import FileTable

_HOUR = 3600


def clock_unit(times: Mapping[str, float], trained: str | None) -> str | None:
    """The unit of times that were read as hours first, or None if it is in doubt.

    >>> clock_unit({"59:30": 214200, "1:02:10": 3730}, None), clock_unit({"8:30": 30600}, None)
    ('m:s', 'h:m')
    """
    short = [seconds for cell, seconds in times.items() if cell.count(":") == 1]
    if any(cell.endswith(("M", "m")) for cell in times):  # AM and PM follow hours
        return None if trained == "m:s" else "h:m" if len(short) == len(times) else "h:m:s"
    if trained == "m:s":
        return trained
    if trained == "h:m":  # a time with seconds shows that those of training may have been minutes
        return None if any(seconds % 60 for seconds in times.values()) else trained
    if not short:
        return "h:m:s"
    if len(short) == len(times) and trained != "h:m:s":
        return "h:m"
    if max(short) >= 24 * _HOUR:
        return "m:s" if max(short) < 60 * _HOUR else None
    # A clock that leaves out zero seconds has two digits for the hour, and a stopwatch has one.
    long = [cell for cell in times if cell.count(":") > 1]
    return "h:m:s" if long and all(cell.index(":") == 2 for cell in long) else None


def suits(unit: str, trained: str | None, table: FileTable) -> bool:
    """Whether numbers in this unit mean what they did in training. 5 may mean 5% or 500%."""
    if trained is None or unit == trained:
        return True
    if table.workbook and not unit:  # but pandas writes a duration as a bare number of days
        return table.durations or ":" not in trained
    return (":" in unit and ":" in trained) or (unit + trained) in tuple(CURRENCIES)
