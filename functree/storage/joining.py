"""Long texts from very many short ones."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def joined(separator: str, pieces: Iterable[str]) -> str:
    """`separator.join(pieces)`, which would hold every piece at once, at 60 bytes more for each."""
    return separator.join(map(separator.join, batches(pieces)))


def batches(items: Iterable[T], size: int = 256) -> Iterator[list[T]]:
    """
    >>> list(batches("abc", 2))
    [['a', 'b'], ['c']]
    """
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
