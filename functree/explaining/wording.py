"""How names, categories and numbers are written for people to read."""

import re
from collections.abc import Hashable
from enum import Enum
from functools import lru_cache

from functree.values.cell import to_date
from functree.values.split import Threshold
from functree.values.summary import Summary

_CONFUSABLE = re.compile(r"""^\s|\s$|^['"]|, |[{}]|^missing$|\(or |^\*$| \*$|^…|^$""")


def shown(value: Hashable) -> str:
    """A name, category or label on one line, quoted if it could be taken for something else.

    >>> print(shown("red"), shown("a, b"), shown("two\\nlines"), shown(None), shown("missing"))
    red 'a, b' 'two\\nlines' missing 'missing'
    """
    if value is None:
        return "missing"
    return _unmistakable(value.name if isinstance(value, Enum) else str(value))


@lru_cache(maxsize=1 << 12)
def _unmistakable(text: str) -> str:
    return text if text.isprintable() and not _CONFUSABLE.search(text) else repr(text)


def shown_threshold(split: Threshold) -> str:
    """In full, so that what is read decides as the tree does."""
    if split.dates:
        return shown_date(split.threshold)
    return repr(split.threshold).removesuffix(".0")


def shown_date(seconds: float) -> str:
    return to_date(seconds).isoformat(" ").removesuffix(" 00:00:00")


def shown_side(split: Threshold, branch: int) -> str:
    """
    >>> shown_side(Threshold("x", 2.0, None), 1)
    '> 2'
    """
    signs = ("<", ">=") if split.comparison == "<" else ("<=", ">")
    return f"{signs[branch]} {shown_threshold(split)}"


def shown_weight(weight: float) -> str:
    """
    >>> shown_weight(1200), shown_weight(4.0625), shown_weight(0.00012)
    ('1200', '4.06', '0.00012')
    """
    if type(weight) is int and weight < 1e15:
        return str(weight)
    if 0 < weight < 0.1 or weight >= 1e15:
        return f"{weight:.2g}"
    return f"{weight:.2f}".rstrip("0").removesuffix(".")


def counted(number: float, noun: str, plural: str = "") -> str:
    text = shown_weight(number)
    return f"1 {noun}" if text == "1" else f"{text} {plural or noun + 's'}"


def support(summary: Summary[Hashable]) -> str:
    """The training rows, and their weight where that is another number."""
    return _support(summary.rows, summary.weight)


@lru_cache(maxsize=1 << 12)
def _support(rows: float, weight: float) -> str:
    text = counted(rows, "row") if rows else "no rows"
    other = shown_weight(weight)
    return text if other == shown_weight(rows) else f"{text}, weight {other}"


def shown_label(summary: Summary[Hashable]) -> str:
    """The class, or the mean to six digits."""
    if summary.schema.labels or not isinstance(summary.label, float):
        return shown(summary.label)
    return shown_number(summary.label)


def shown_number(x: float, digits: int = 6) -> str:
    """To so many significant digits, but with all of a large number's whole part."""
    return f"{x:.0f}" if 10 ** (digits - 1) <= abs(x) < 1e15 else f"{x:.{digits}g}"


def shown_share(share: float) -> str:
    """To a tenth of a per cent, but never rounded to none or all.

    >>> shown_share(2 / 3), shown_share(0.0003), shown_share(0.9997), shown_share(1)
    ('66.7%', '<0.1%', '>99.9%', '100.0%')
    """
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"
