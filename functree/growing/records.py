"""Making many frozen records at once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, repeat
from typing import TypeVar, cast

from attrs import fields

T = TypeVar("T")

_new = object.__new__


def records(kind: type[T], count: int, *columns: Iterable[object]) -> list[T]:
    """Instances of an attrs class, from a column for each of its fields. No Python code runs."""
    made = list(map(_new, repeat(kind, count)))
    for setter, values in zip(_setters(cast("type", kind)), columns, strict=True):
        any(map(setter, made, values))  # a setter returns None
    return made


@cache
def _setters(kind: type) -> list[Callable[[object, object], None]]:
    return [getattr(kind, field.name).__set__ for field in fields(kind)]


def runs(items: tuple[T, ...], sizes: Sequence[int]) -> Iterator[tuple[T, ...]]:
    """
    >>> list(runs((1, 2, 3), [2, 1]))
    [(1, 2), (3,)]
    """
    edges = list(accumulate(sizes, initial=0))
    return map(items.__getitem__, map(slice, edges, edges[1:]))
