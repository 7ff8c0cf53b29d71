"""How a cell meets a test at prediction: as one of its categories, or as a number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal

from functree.values.cell import plain, spelling, to_date, to_number
from functree.values.errors import DataError

TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_WHOLE = re.compile(r"([0-9]+|-0)(?:\.0+)?")


def cleaned(cell: str) -> str:
    """Without spaces around it, with plain ones in it, and each accent joined to its letter."""
    return unicodedata.normalize("NFC", cell.strip().replace("\xa0", " "))


def close_key(cell: str) -> str:
    """The text as a file gives it. The space in front tells it from any `loose_key`."""
    return " " + cleaned(cell)


def loose_key(cell: object) -> str:
    """What is left of a cell without its letter case, spaces and leading zeros.

    >>> loose_key(" New York"), loose_key("007"), loose_key(7.0), loose_key(date(2024, 1, 31))
    ('newyork', '7', '7', '2024-01-31')
    """
    if isinstance(cell := plain(cell), date):
        cell = to_date(to_number(cell, dates=True))
    text = spelling(cell).removesuffix(" 00:00:00")
    text = "".join(unicodedata.normalize("NFC", text).lower().split())
    return (whole[1].lstrip("-0") or "0") if (whole := _WHOLE.fullmatch(text)) else text


def as_in_a_column(cell: object) -> object:
    """A pandas period is its start, and a band is text: (0, 2] comes as (0.0, 2.0] beside a NaN."""
    if not type(cell).__module__.startswith("pandas"):
        return cell
    if hasattr(cell, "closed"):
        return re.sub(r"\.0(?=[,)\]])", "", str(cell))
    return getattr(cell, "start_time", cell)


def aliases(categories: Iterable[Hashable]) -> dict[str, Hashable]:
    """Each `loose_key` that fits just one of the categories, with that category.

    Texts that share one, such as "Bath" and "bath", go by their `close_key`.
    Where the categories are a word for true, one for false or both, every other such word fits too.
    """
    keys = {category: loose_key(category) for category in categories if category is not None}
    truths = {TRUTHS.get(key): category for category, key in keys.items()}
    if len(truths) == len(keys) and None not in truths:
        return {word: truths[truth] for word, truth in TRUTHS.items() if truth in truths}
    sharing = Counter(keys.values())
    keys |= {c: close_key(c) for c, key in keys.items() if sharing[key] > 1 and type(c) is str}
    sharing.update(key for key in keys.values() if key.startswith(" "))
    return {key: category for category, key in keys.items() if sharing[key] == 1}


def finder(feature: str, pairs: Iterable[tuple[Hashable, int]]) -> Callable[[object], int | None]:
    """A look-up of cells among numbered categories, in which text meets what it spells, and a
    duration, a time of day or a decimal fraction meets the float that a numeric column makes of it.

    >>> find = finder("x", [(1, 0), ("007", 1), (None, 2)])
    >>> find("1"), find(7), find(float("nan"))
    (0, None, 2)
    """
    exact = dict(pairs)
    spelt: dict[tuple[bool, str], int] = {}
    floats: dict[object, int] = {}

    def find(cell: object) -> int | None:
        try:
            return exact[cell]
        except KeyError:
            pass
        except TypeError:
            raise DataError(f"{feature!r} is {cell!r}; give one category") from None
        if (cell := plain(cell)) is None:
            return exact.get(None)
        if not spelt:
            known = [pair for pair in exact.items() if pair[0] is not None][::-1]
            forms = [(as_plain_number(c), n) for c, n in known if isinstance(c, Decimal)] + known
            spelt.update({(type(c) is str, spelling(c)): number for c, number in forms})
            floats.update({_as_float(c): number for c, number in known})
        found = spelt.get((type(cell) is not str, spelling(cell)), floats.get(_as_float(cell)))
        return exact.get(cell, found)

    return find


def as_plain_number(category: object) -> object:
    """A decimal as the int or float that meets the same cells, for code that has no decimals."""
    if not isinstance(category, Decimal):
        return category
    whole = category.is_finite() and category == category.to_integral_value()
    return int(category) if whole else float(category)


def _as_float(cell: object) -> object:
    return to_number(cell) if isinstance(cell, timedelta | time) else as_plain_number(cell)


def twins_among(categories: Sequence[Hashable]) -> set[int]:
    """The places of those that `finder` may take for one another.

    >>> twins_among([1, 2, "1", "a"])
    {0, 2}
    """
    kinds = set(map(type, categories)) - {type(None)}
    if len(kinds) < 2 or not any(
        issubclass(kind, str | timedelta | time | Decimal) for kind in kinds
    ):
        return set()
    twins = set[int]()
    for keys in (list(map(spelling, categories)), list(map(_as_float, categories))):
        sharing = Counter(keys)
        twins |= {i for i, key in enumerate(keys) if sharing[key] > 1}
    return twins


def number_in(feature: str, cell: object, *, dates: bool) -> float:
    """A cell of a numeric feature, at prediction."""
    try:
        return float(cell) if type(cell) is int and not dates else to_number(cell, dates=dates)
    except ValueError, OverflowError:
        wanted = "a date, as in 2024-01-31" if dates else "a number"
        raise DataError(f"{feature!r} is {cell!r}; give {wanted}, or None if missing") from None
