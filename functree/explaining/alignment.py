"""Tables in a font of fixed width."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence


def terminal_width(text: str) -> int:
    """In the cells of a terminal.

    >>> terminal_width("abc"), terminal_width("年龄")
    (3, 4)
    """
    if text.isascii():
        return len(text)
    return sum(_width(character) * count for character, count in Counter(text).items())


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def in_columns(table: Sequence[Sequence[str]], left: Collection[int]) -> list[str]:
    """The lines of a table whose columns are flush right, except those numbered in `left`."""
    widths = [max(map(terminal_width, column)) for column in zip(*table, strict=True)]

    def padded(i: int, cell: str) -> str:
        padding = " " * (widths[i] - terminal_width(cell))
        return cell + padding if i in left else padding + cell

    return ["  ".join(map(padded, range(len(row)), row)).rstrip() for row in table]
