"""From the rows of a CSV file or a worksheet to named columns of text."""

import math
from array import array
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, dropwhile, islice, pairwise
from typing import TypeAlias

from functree.data.frames import require_unique
from functree.files.moments import is_date
from functree.files.numerals import MARKERS, numeral
from functree.files.options import Mark, Settings
from functree.files.table import Table, Text, cleaned, folded
from functree.values.errors import DataError

Row: TypeAlias = tuple[int, list[str]]  # its number in the file, and its cells

SAMPLE = 300
_BLOCK = 256  # rows that stay in the processor's cache while they are turned into columns
_ENOUGH_RECURRING = 3  # one or two names may well be values too, as in smoker and non-smoker
_MARKS: tuple[Mark, ...] = (".", ",")
_TOTALS = frozenset(
    {"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计", "合計", "總計"}
)


def table_of(rows: Iterator[Row], settings: Settings, known: Collection[str], unit: str) -> Table:
    """The table among the rows. A row that holds one of the `known` names may be its header."""
    gaps: list[int] = []
    filled = _filled(rows, settings.skip or 0, gaps)
    head = list(islice(filled, SAMPLE))
    if not head:
        raise DataError("the file has no rows; give a header, and a row for each case")
    wanted = frozenset(map(folded, known))
    start = 0 if settings.skip is not None else _start(head, wanted, header=settings.header)
    (number, first), below = head[start], [cells for _, cells in head[start + 1 :]]
    notes = [f"skipped the text above {unit} {number}"] if start else []
    header = settings.header
    if header is None:
        header = _names_any(first, wanted) or _is_header(first, below)
        if header is None or (start and not header):
            raise DataError(
                f"{unit} {number} may be names or data; give header=True or header=False"
            )
        notes += [] if header else ["found no header, so the columns are x0, x1, ..."]
    names = list(map(cleaned, first[: _reach(first)])) if header else [""] * len(first)
    body = chain(head[start + header :], filled)
    numbers, texts = _columns(body, head[start], len(names), unit, header=header)
    if _ends_in_totals(texts):
        notes.append(f"left out the totals in {unit} {numbers.pop()}")
        texts = [Text(text.joined.rpartition("\0")[0]) for text in texts]
    kept = [i for i, text in enumerate(texts) if names[i] or _holds_any(text)]
    if header and not names[0] and kept[0] == 0 and _are_row_names(texts[0]):
        notes.append("left out the unnamed first column, which only labels the rows")
        del kept[0]
    unique = require_unique(names[i] or f"x{i}" for i in kept)
    columns = {name: texts[i] for name, i in zip(unique, kept, strict=True)}
    return Table(columns, numbers, unit, notes=tuple(notes), gaps=[g for g in gaps if g > number])


def _filled(rows: Iterator[Row], skip: int, gaps: list[int]) -> Iterator[Row]:
    for row in dropwhile(lambda row: row[0] <= skip, rows):
        if any(map(str.strip, row[1])):
            yield row
        elif row[1]:
            gaps.append(row[0])


def _holds_any(text: Text) -> bool:
    return bool(text.joined.replace("\0", "").strip())


def _reach(cells: Sequence[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return next(i for i in range(len(cells), 0, -1) if cells[i - 1].strip())


def _names_any(cells: Sequence[str], wanted: Collection[str]) -> bool:
    return any(folded(cell) in wanted for cell in cells)


def _start(head: Sequence[Row], wanted: Collection[str], *, header: bool | None) -> int:
    """The number of titles and remarks, which are narrower than the table below them."""
    usual = Counter(len(cells) for _, cells in reversed(head)).most_common(1)[0][0]
    reaches = sorted(_reach(cells) for _, cells in head if len(cells) == usual)
    width = reaches[len(reaches) * 3 // 4]
    for i, ((number, cells), (following, _)) in enumerate(pairwise(head)):
        count = sum(bool(cell.strip()) for cell in cells)
        set_apart = following > number + 1 or cells[0].startswith("#")
        narrow = count <= max(1, width / 2) and (_reach(cells) < width or count < width - 1)
        if header is False and len(cells) == usual and not cells[0].startswith("#"):
            return i  # with no header below to mark the start, a sparse row is data
        if _names_any(cells, wanted) or not (narrow or (set_apart and _reach(cells) < width)):
            return i
    return 0


def _is_header(first: Sequence[str], below: Sequence[Sequence[str]]) -> bool | None:
    """None if the row could be either: some cells are like those below them, and some are not."""
    others = [cells for cells in below if cells != first and len(cells) >= len(first)]
    if not others:
        return None if any(_is_ordered(cell.strip()) for cell in first) else True
    numbers, recurring, unlike = [], 0, 0
    for top, *cells in zip(first, *others, strict=False):
        if (top := top.strip()) in MARKERS:
            continue
        column = [cell for cell in map(str.strip, cells) if cell not in MARKERS]
        if _is_ordered(top):
            numbers.append(top)
        elif top in column:
            recurring += 1
        elif column and all(map(_is_ordered, column[:20])):
            return True
        else:
            unlike += 1
    if not numbers and recurring <= unlike:
        return True
    weak = recurring < _ENOUGH_RECURRING if not numbers else not recurring and _count_up(numbers)
    return None if unlike or weak else False


def _is_ordered(cell: str) -> bool:
    if any((read := numeral(cell, mark)) and not read.unit.isalpha() for mark in _MARKS):
        return True
    return is_date(cell)


def _count_up(cells: Sequence[str]) -> bool:
    """Whether they rise as years, dates or the numbers of columns do."""
    whole = all(cell.isdigit() or is_date(cell) for cell in cells)
    return whole and all((len(a), a) < (len(b), b) for a, b in pairwise(cells))


def _columns(
    rows: Iterator[Row], first: Row, width: int, unit: str, *, header: bool
) -> tuple["array[int]", list[Text]]:
    numbers = array("q")
    pieces: list[list[str]] = [[] for _ in range(width)]
    while block := list(islice(rows, _BLOCK)):
        for number, cells in block:
            if len(cells) != width:
                _require_width(number, cells, first[0], width, unit)
            if header and cells == first[1] and width > 1:
                raise DataError(f"{unit} {number} repeats the header; remove it")
        block_numbers, block_cells = zip(*block, strict=True)
        numbers.extend(block_numbers)
        for piece, column in zip(pieces, zip(*block_cells, strict=False), strict=False):
            piece.append("\0".join(column))
    if not numbers:
        raise DataError(f"no rows follow the header in {unit} {first[0]}; give at least one")
    return numbers, [Text("\0".join(piece)) for piece in pieces]


def _require_width(number: int, cells: list[str], top: int, width: int, unit: str) -> None:
    if len(cells) < width or _reach(cells) > width:
        count = len(cells) if len(cells) < width else _reach(cells)
        raise DataError(
            f"{unit} {number} has {count} cell{'s' * (count > 1)}, but {unit} {top} has {width}; "
            "give each row one cell per column, with quotes around a cell that holds the "
            "separator, or give separator= or skip="
        )


def _are_row_names(text: Text) -> bool:
    """As pandas and R write them."""
    cells = text.cells()
    return len(set(cells)) == len(cells) > 1 and all(cell.strip().isdigit() for cell in cells)


def _ends_in_totals(texts: Sequence[Text]) -> bool:
    last = [(text, text.joined.rpartition("\0")[2]) for text in texts]
    titles = [(text, cell) for text, cell in last if folded(cell).rstrip(":") in _TOTALS]
    if not any(text.cells().count(cell) == 1 for text, cell in titles):
        return False
    for text in texts:
        for mark in _MARKS:
            *above, total = (numeral(cell.strip(), mark) for cell in text.cells())
            terms = [read.value for read in above if read]
            if total and len(terms) > 1 and math.isclose(sum(terms), total.value, rel_tol=1e-4):
                return True
    return False
