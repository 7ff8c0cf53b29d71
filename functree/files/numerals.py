"""Numbers as people write them."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

from functree.values.formats import Mark

MARKS: tuple[Mark, ...] = (".", ",")
# These mean "missing" among numbers and dates. For text, see markers.py.
MARKERS = frozenset(
    {"", "?", ".", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "#N/A", "<NA>", "\\N"}
    | {"NaN", "nan", "NAN", "NaT", "NULL", "null", "Null", "None"}
)
CURRENCIES = "$€£¥￥₹₩₽"
CLOCK = ":"
# Python, pandas and databases write the days of a duration before its hours.
_CLOCK = re.compile(
    r"(?:(-?\d{1,9}) days?,? )?([-+]?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"
    r"(?: ?([ap])m)?",
    re.IGNORECASE,
)
_INFINITY = re.compile(r"[-+]?inf(?:inity)?", re.IGNORECASE)
# Ł is the byte of £ in Windows-1250, which cannot be told from Windows-1252 by that alone.
_VARIANTS = str.maketrans("−–－＋．，％\xa0\u202f\u2009’Ł", "---+.,%   '£")
# Accountants put a negative number in brackets, and write a dash for zero.
_BRACKETS = re.compile(rf"([{CURRENCIES}]?) *\((.*)\) ?([{CURRENCIES}%]?)")
_DASH = re.compile(rf"([{CURRENCIES}]) *-|- *([{CURRENCIES}])")
_CODED = re.compile(
    r"([A-Z]{1,3}\$|USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|NZD|INR|BRL|MXN|SEK|NOK|DKK|PLN|CZK|HUF"
    r"|ZAR|KRW|SGD|HKD|RUB|TRY|AED|Rs|Rp|RM)"
    r"(?:\. ?| |(?<=\$)|(?=\d+[.,]\d))(-?(?!0\d)\d.*)"  # RM101 is a room
)
_UNGROUPED = str.maketrans("", "", ".,' ")


class Numeral(NamedTuple):
    value: float
    unit: str = ""


def numeral(cell: str, mark: Mark) -> Numeral | None:
    """The number that a cell spells with this decimal mark. A time counts seconds, as h:mm[:ss].

    >>> numeral("1.234,5 €", ","), numeral("(2.5%)", "."), numeral("1,5", ".")
    (Numeral(value=1234.5, unit='€'), Numeral(value=-0.025, unit='%'), None)
    """
    text = cell if cell.isascii() else cell.translate(_VARIANTS)
    if ")" in text and (brackets := _BRACKETS.fullmatch(text)):
        text = brackets.expand(r"-\1\2\3")
    if "-" in text and (dash := _DASH.fullmatch(text)):
        return Numeral(0.0, dash[1] or dash[2])
    if clock := _CLOCK.fullmatch(text):
        days, sign, hour, minutes, seconds, half = clock.groups("")
        is_zone = sign and not days and not seconds  # as in +01:00
        if is_zone or (half and int(hour) > 12):
            return None
        hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
        within = hours * 3600 + int(minutes) * 60 + float(seconds or 0)
        return Numeral(int(days or 0) * 86400 + (-within if sign == "-" else within), CLOCK)
    if text[:1].isupper() and (coded := _CODED.fullmatch(text)):
        text = coded.expand(r"\2 \1")
    if _INFINITY.fullmatch(text) and text.isascii():
        return Numeral(float(text))
    if not (parts := _pattern(mark).fullmatch(text)):
        return None
    before, whole, fraction, exponent, after = parts.groups("")
    if after == "-" and fraction:  # 12.50- is a debit, but 50- is a range
        before, after = f"-{before}", ""
    signs, unit = before.strip(CURRENCIES + " "), before.strip("+- ") + after
    if len(signs) > 1 or not (whole or fraction):
        return None
    scale = int(exponent or 0) - 2 * (unit == "%")
    value = float(f"{signs}{whole.translate(_UNGROUPED)}.{fraction}e{scale}")
    return Numeral(value, unit) if math.isfinite(value) else None


@cache
def _pattern(mark: Mark) -> re.Pattern[str]:
    group = "[,' ]" if mark == "." else "[.' ]"
    grouped = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    return re.compile(
        rf"([-+]?(?:[{CURRENCIES}] *-?)?)({grouped}|\d*+)(?:[{mark}](\d*+))?"
        r"(?:[eE]([-+]?\d{1,4}))?(?: ?([^\d\s.,]{1,12}))?"
    )


def reads_two_ways(cell: str) -> bool:
    point = numeral(cell, ".")
    return point is not None and numeral(cell, ",") not in (None, point)


def decimal_mark(cells: Iterable[str]) -> Mark | None:
    """The mark that most cells with a point or comma need in order to be numbers, if any does.

    >>> decimal_mark(["1,234", "2,5"]), decimal_mark(["1,234", "25"])
    (',', None)
    """
    votes = Counter[tuple[bool, bool]]()
    for cell in islice((cell.strip() for cell in cells if "." in cell or "," in cell), 2000):
        if cell not in MARKERS:
            votes[numeral(cell, ".") is not None, numeral(cell, ",") is not None] += 1
        if votes.total() - votes[True, True] >= 15:
            break
    point, comma = votes[True, False], votes[False, True]
    if max(point, comma) <= votes[False, False] / 2:
        return None
    return "." if point >= comma else ","
