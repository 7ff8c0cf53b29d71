"""CSV, TSV and their like."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from attrs import evolve

from functree.files.grid import SAMPLE, Row, table_of
from functree.files.options import Settings
from functree.files.table import Table
from functree.values.errors import DataError

_SEPARATORS = "\t;|,"  # on a tie the first wins, since cells hold commas more often than the others
_LINE_END = re.compile(r"\r\n?|\n")


def delimited_table(text: str, settings: Settings, known: Collection[str]) -> Table:
    if (nul := text.find("\0")) >= 0:
        raise DataError(
            f"line {len(_LINE_END.findall(text, 0, nul)) + 1} holds a NUL character; "
            "remove it, or give the right encoding="
        )
    separator = settings.separator or max(_SEPARATORS, key=lambda s: _regularity(text, s))
    if not settings.separator and not _regularity(text, separator):
        separator = ","
    # Spaces after a closing quote are harmless, but strict parsing would refuse them.
    padding = re.compile(rf'" +(?=[{re.escape(separator)}\r\n]|$)')
    strict = separator == " " or not padding.search(text)
    if not strict:
        for _ in _rows(padding.sub('"', text), separator, strict=True):
            pass
    table = table_of(_rows(text, separator, strict=strict), settings, known, "line")
    return evolve(table, separator=separator)


def _regularity(text: str, separator: str) -> float:
    """The share of the first rows that this separator cuts into the usual number of cells."""
    sample = text[: 1 << 18]
    if separator not in sample:
        return 0
    try:
        rows = islice(_rows(sample, separator, strict=False), SAMPLE)
        widths = Counter(len(cells) for _, cells in rows if "".join(cells).strip())
    except DataError:
        return 0
    return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)


def _rows(text: str, separator: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"line {number} cannot be read ({error}); close each quote, "
            "and write a quote inside a quoted cell twice"
        ) from None


def _lines(text: str) -> Iterator[str]:
    """A megabyte at a time, since StringIO takes four bytes for a character."""
    start = 0
    while start < len(text):
        end = found.end() if (found := _LINE_END.search(text, start + (1 << 20))) else len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end
