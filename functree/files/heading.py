"""Where a table starts among a file's first rows, and whether its first row is names or data."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from functree.files.dates import is_date
from functree.files.numerals import MARKERS, numeral
from functree.files.table import casefolded
from functree.files.words import is_ordered

type Row = tuple[int, list[str]]  # its number in the file, and its cells

_ENOUGH_RECURRING = 3  # one or two names may well be values too, as in smoker and non-smoker


def start_of(
    head: Sequence[Row], known: Collection[str], header: bool | None, separator: str
) -> int:
    """The number of titles and remarks above the table, whose header may hold `known` names."""
    usual = Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    reaches = sorted(reach(cells) for _, cells in head if len(cells) == usual)
    width = reaches[(len(reaches) - 1) * 3 // 4 or -1]

    headless = header is False or (
        _are_unnamed(known) and not any(_names_any(c, known) for _, c in head)
    )

    def is_remark(i: int) -> bool:
        (number, cells), (following, _) = head[i : i + 2]
        marked = cells[0].startswith("#")
        if headless and len(cells) == usual and not marked:
            return False  # with no header below to mark the start, a sparse row is data
        if separator in (" ", "\t") and not marked and lacks_a_corner(head[i:]):
            return False
        if (marked or reach(cells) != width) and _are_titles(head[i + 1 :], width):
            return True
        count = _filled(cells)
        narrow = count <= max(1, width / 2) and (reach(cells) < width or count < width - 1)
        set_apart = marked or following > number + 1
        return (
            narrow or (set_apart and reach(cells) != width) or (separator == " " and count != width)
        )

    start = next((i for i in range(len(head) - 1) if not is_remark(i)), len(head) - 1)
    # A title may hold a name too, and a header may be as sparse as a title.
    named = [i for i in range(start + 1) if _names_any(head[i][1], known)]
    return named[-1] if named else start


def lacks_a_corner(head: Sequence[Row]) -> bool:
    """Whether a header has nothing above a column of row names, as R and pandas print tables."""
    names, *below = (cells for _, cells in head)
    if len(names) < 2 or {len(cells) for cells in below} != {len(names) + 1}:
        return False
    labels = [cells[0] for cells in below]
    counting = any(labels == list(map(str, range(n, n + len(labels)))) for n in (0, 1))
    named = len(set(labels)) == len(labels) and not any(map(is_ordered, labels))
    return (counting or named) and not any(map(is_ordered, names))


def has_header(
    head: Sequence[Row], start: int, known: Collection[str], separator: str
) -> bool | None:
    """None if the row at `start` could be either."""
    first, *below = (cells for _, cells in head[start:])
    if _names_any(first, known):
        return True
    numbers, recurring, unlike, titles = [], 0, 0, 0
    others = [cells for cells in below if cells != first and len(cells) >= len(first)]
    for top, *cells in zip(first, *others, strict=False):
        if (top := top.strip()) in MARKERS:
            continue
        column = [cell for cell in map(str.strip, cells) if cell not in MARKERS]
        if is_date(top) and column and all(is_ordered(c) and not is_date(c) for c in column[:20]):
            titles += 1
        elif is_ordered(top):
            numbers.append(top)
        elif top in column:
            recurring += 1
        elif column and all(map(is_ordered, column[:20])):
            titles += 1
        else:
            unlike += 1
    if _are_unnamed(known):
        return bool(titles) and not numbers and not recurring
    if titles or not (numbers or recurring):
        return True
    weak = recurring < _ENOUGH_RECURRING if not numbers else not recurring and _count_up(numbers)
    is_data = _are_measurements(numbers) or (others and not unlike and not weak)
    # With no header below them, rows that were taken for remarks could be sparse rows of data.
    remarks = all(cells[0].startswith("#") or len(cells) == 1 for _, cells in head[:start])
    if start and separator == "," and all(numeral(",".join(c), ",") for c in (first, *below)):
        return None  # one column with decimal commas, under its name
    return False if is_data and (remarks or separator == " ") else None


def reach(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return next(i for i in range(len(cells), 0, -1) if cells[i - 1].strip())


def _are_titles(rows: Sequence[Row], width: int) -> bool:
    """Whether the first row is all words, and one of them stands above nothing but numbers."""
    first, *below = ([cell.strip() for cell in cells] for _, cells in rows[:20])
    if not below or len(first) != width or any(c in MARKERS or is_ordered(c) for c in first):
        return False
    return any(all(map(is_ordered, column)) for column in zip(*below, strict=False))


def _filled(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _names_any(cells: Sequence[str], known: Collection[str]) -> bool:
    return any(casefolded(cell) in known for cell in cells)


def _are_unnamed(known: Collection[str]) -> bool:
    return any(re.fullmatch(r"x\d+", name) for name in known)


def _are_measurements(cells: Sequence[str]) -> bool:
    """Numbers that name columns, such as years or wavelengths, are whole or in order."""
    values = [read.value for cell in cells if (read := numeral(cell, ".") or numeral(cell, ","))]
    return any(x % 1 for x in values) and sorted(values) not in (values, values[::-1])


def _count_up(cells: Sequence[str]) -> bool:
    """Whether they rise as years, dates or the numbers of columns do."""
    whole = all(cell.isdigit() or is_date(cell) for cell in cells)
    return whole and all((len(a), a) < (len(b), b) for a, b in pairwise(cells))
