"""How a cell meets a test at prediction: as one of its categories, or as a number."""

from collections.abc import Callable, Hashable, Iterable

from functree.values.cell import plain, spelling, to_number
from functree.values.errors import DataError


def finder(feature: str, pairs: Iterable[tuple[Hashable, int]]) -> Callable[[object], int | None]:
    """A look-up of cells among numbered categories, in which text meets what it spells.

    >>> find = finder("x", [(1, 0), ("007", 1), (None, 2)])
    >>> find("1"), find(7), find(float("nan"))
    (0, None, 2)
    """
    exact = dict(pairs)
    spelt: dict[tuple[bool, str], int] = {}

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
            known = reversed([pair for pair in exact.items() if pair[0] is not None])
            spelt.update({(type(c) is str, spelling(c)): number for c, number in known})
        return exact.get(cell, spelt.get((type(cell) is not str, spelling(cell))))

    return find


def number_in(feature: str, cell: object, *, dates: bool) -> float:
    """A cell of a numeric feature, at prediction."""
    try:
        return float(cell) if type(cell) is int and not dates else to_number(cell, dates=dates)
    except (ValueError, OverflowError):
        wanted = "a date, as in 2024-01-31" if dates else "a number"
        raise DataError(f"{feature!r} is {cell!r}; give {wanted}, or None if missing") from None
