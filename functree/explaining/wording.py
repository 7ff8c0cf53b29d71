"""How names, categories and numbers are written for people to read."""

import re
from collections.abc import Hashable
from enum import Enum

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
    text = value.name if isinstance(value, Enum) else str(value)
    return text if text.isprintable() and not _CONFUSABLE.search(text) else repr(text)


def shown_threshold(split: Threshold) -> str:
    """In full, so that what is read decides as the tree does."""
    if split.dates:
        return to_date(split.threshold).isoformat(" ").removesuffix(" 00:00:00")
    return repr(split.threshold).removesuffix(".0")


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


def counted(number: float, one: str, many: str) -> str:
    text = shown_weight(number)
    return f"{text} {one if text == '1' else many}"


def support(summary: Summary[Hashable]) -> str:
    """The training rows, and their weight where that is another number."""
    rows = counted(summary.rows, "row", "rows") if summary.rows else "no rows"
    if summary.weight == summary.rows:
        return rows
    weight = shown_weight(summary.weight)
    return rows if weight == shown_weight(summary.rows) else f"{rows}, weight {weight}"


def shown_label(summary: Summary[Hashable]) -> str:
    """The class, or the mean to six digits."""
    if summary.schema.labels or not isinstance(summary.label, float):
        return shown(summary.label)
    return shown_number(summary.label)


def shown_number(x: float) -> str:
    return f"{x:.0f}" if 1e5 <= abs(x) < 1e15 else f"{x:.6g}"
