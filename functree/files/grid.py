"""From the rows of a CSV file or a worksheet to named columns of text."""

from array import array
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

import numpy as np
from arro3.core import ChunkedArray

from functree.data import arrow
from functree.data.frames import UNNAMED_INDEX, require_unique
from functree.files.heading import Row, has_header, lacks_a_corner, reach, start_of
from functree.files.options import Settings
from functree.files.table import FileTable, Text, casefolded
from functree.files.totals import looks_like_totals
from functree.kernels.types import Floats
from functree.values.errors import DataError
from functree.values.matching import cleaned

SAMPLE = 300
_BLOCK = 256  # rows that stay in the processor's cache while they are turned into columns


class Top(NamedTuple):
    """The table's first row, which is its `header` or else data, and the columns' `names`."""

    number: int
    cells: list[str]
    header: bool
    names: list[str]  # empty for a column that has none
    unit: str
    notes: list[str]


class Body(NamedTuple):
    texts: list[Text]
    numbers: Sequence[int]
    gaps: Sequence[int] = ()


def top_of(
    rows: Iterator[Row], settings: Settings, known: Collection[str], unit: str, separator: str = ""
) -> tuple[Top, Iterator[Row]]:
    """Where the table starts, and its rows of data. Its header may hold the `known` names."""
    rows, seen, head = dropwhile(lambda row: row[0] <= (settings.skip or 0), rows), [], []
    for number, cells in rows:
        if separator == " " and cells and not cells[-1]:
            cells.pop()
        seen.append((number, cells))
        head += [(number, cells)] if "".join(cells).strip() else []
        if len(head) == SAMPLE:
            break
    if not head:
        raise DataError("the file has no rows; give a header, and a row for each case")
    wanted = frozenset(map(casefolded, known))
    start = 0 if settings.skip is not None else start_of(head, wanted, settings.header, separator)
    number, first = head[start]
    if separator in (" ", "\t") and lacks_a_corner(head[start:]) and settings.header is not False:
        head[start] = number, (first := ["", *first])
    header = (
        has_header(head, start, wanted, separator) if settings.header is None else settings.header
    )
    if header is None:
        raise DataError(f"{unit} {number} may be names or data; give header=True or header=False")
    notes = [f"skipped the text above {unit} {number}"] if start else []
    if settings.header is None and not header:
        notes.append("found no header, so the columns are x0, x1, ...")
    names = list(map(cleaned, first[: reach(first)])) if header else [""] * len(first)
    below = dropwhile(lambda row: row[0] < number + header, chain(seen, rows))
    return Top(number, first, header, names, unit, notes), below


def body_of(rows: Iterator[Row], top: Top) -> Body:
    numbers, gaps, width = array("q"), list[int](), len(top.names)
    pieces: list[list[Text]] = [[] for _ in range(width)]
    while block := list(islice(rows, _BLOCK)):
        filled = []
        for number, cells in block:
            if not any(map(str.strip, cells)):
                # In a table of one column, an empty line is an empty cell.
                gaps += [number] * (len(cells) > 1 or width == 1)
                continue
            if len(cells) != width:
                _require_width(number, cells, top)
            if top.header and cells == top.cells and width > 1:
                raise DataError(f"{top.unit} {number} repeats the header; remove it")
            numbers.append(number)
            filled.append(cells)
        for piece, column in zip(pieces, zip(*filled, strict=False), strict=False):
            piece.append(Text.of(column))
    if not numbers:
        if not gaps:
            raise DataError(
                f"no rows follow the header in {top.unit} {top.number}; give at least one"
            )
        return Body([Text.of(()) for _ in pieces], numbers, gaps)
    texts = [Text(ChunkedArray([t.array for t in piece]).combine_chunks()) for piece in pieces]
    return Body(texts, numbers, gaps)


def table_of(top: Top, body: Body, known: Collection[str]) -> FileTable:
    """Without the unnamed columns that are empty or number the rows, unless they are `known`."""
    names, notes = [name or f"x{i}" for i, name in enumerate(top.names)], top.notes
    wanted = [bool(own) or name in known for own, name in zip(top.names, names, strict=True)]
    kept = [i for i, text in enumerate(body.texts) if wanted[i] or any(map(str.strip, text))]
    kept = [i for i in kept if names[i] in known or not names[i].startswith(UNNAMED_INDEX)]
    if top.header and not wanted[0] and _are_whole(numbers := arrow.floats(body.texts[0].array)):
        if _are_row_names(numbers):
            notes = [*notes, "left out the unnamed first column, which only labels the rows"]
            del kept[0]
        else:
            notes = [
                *notes,
                "kept the unnamed first column; if it labels the rows, give ignore='x0'",
            ]
    unique = require_unique(names[i] for i in kept)
    columns = {name: body.texts[i] for name, i in zip(unique, kept, strict=True)}
    return FileTable(
        columns,
        body.numbers,
        top.unit,
        notes=tuple(notes),
        gaps=body.gaps,
        end=max([*body.numbers[-1:], *body.gaps[-1:]]),
        header=top.header,
        totalled=looks_like_totals(columns.values(), -1),
    )


def _require_width(number: int, cells: list[str], top: Top) -> None:
    if len(cells) < (width := len(top.names)) or reach(cells) > width:
        count = len(cells) if len(cells) < width else reach(cells)
        raise DataError(
            f"{top.unit} {number} has {count} cell{'s' * (count > 1)}, but {top.unit} {top.number} "
            f"has {width}; give each row one cell per column, with quotes around a cell that holds "
            "the separator, or give separator=, skip= or footer="
        )


def _are_whole(numbers: Floats) -> bool:
    return len(numbers) > 1 and bool(((numbers >= 0) & (numbers == np.floor(numbers))).all())


def _are_row_names(numbers: Floats) -> bool:
    """As pandas and R write them. Frames that were joined each count from 0."""
    follows = numbers[1:] == numbers[:-1] + 1
    joined = numbers[0] == 0 and follows.mean() > 0.9 and not numbers[1:][~follows].any()
    return bool(joined) or len(np.unique(numbers)) == len(numbers)
