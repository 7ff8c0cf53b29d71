"""CSV, TSV and their like.

Arrow parses a file that has one full row on each line. Python's slower `csv` finds where the table
starts, and reads any other file, since it can tell on which line each row is.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice

from attrs import evolve

from functree.files.arff import unquoted
from functree.files.grid import SAMPLE, Body, Top, body_of, table_of, top_of
from functree.files.heading import Row
from functree.files.options import Settings
from functree.files.table import FileTable, casefolded, csv_columns
from functree.values.errors import DataError

_SEPARATORS = "\t;|,"  # on a tie the first wins, since cells hold commas more often than the others
_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t ]*(?=\n)', re.IGNORECASE)
_IN_APOSTROPHES = re.compile(r"'(?<![^,\n]')(?:[^'\\\n]|\\['\\%nt])++'(?![^,\n])")


def delimited_table(text: str, settings: Settings, known: Collection[str]) -> FileTable:
    """The table in a text whose lines end in a line feed."""
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise DataError(
            f"line {line} holds a NUL character; remove it, or give the right encoding="
        )
    separator = settings.separator
    if declared := _DECLARED.match(text):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _separator(text[: 1 << 18], settings, known)
    if separator == " ":
        text = text.replace("\t", " ")
    if separator == "," and settings.quotes is not False and "'" in text and '"' not in text:
        text = _requoted(text)
    if settings.footer:
        text = text.rstrip("\n").rsplit("\n", settings.footer)[0]
    quotes = settings.quotes is not False and '"' in text
    rows = _checked_rows(text, separator, quotes=quotes)
    top, below = top_of(rows, settings, known, "line", separator)
    body = _regular(text, top, separator) if quotes or '"' not in text else None
    if body is None:
        body = body_of(below, top)
        if quotes and settings.quotes is None:
            _require_meant_quotes(text, separator, top, body)
    return evolve(table_of(top, body, known), separator=separator)


def _separator(sample: str, settings: Settings, known: Collection[str]) -> str:
    lines = list(filter(str.strip, sample.split("\n", SAMPLE)[settings.skip or 0 : SAMPLE]))
    first, following = casefolded("".join(lines[:1]).strip('"')), casefolded(",".join(lines[1:9]))
    if first in map(casefolded, known) and first not in re.split(r'[\t;|,"]', following):
        return "\t"  # the name of a lone column, whose cells may hold commas and spaces
    sample = "\n".join(lines)
    shares = {separator: _regularity(sample, separator) for separator in _SEPARATORS}
    best = max(shares, key=shares.__getitem__)
    spaced = _regularity(re.sub(r"[ \t]+(?=\n|$)", "", sample).replace("\t", " "), " ")
    # Columns that are lined up by spaces may have tabs among them, or decimal commas.
    incidental = best == "\t" or (best == "," and not re.search(r"(?<!\d),|,(?!\d)", sample))
    lined_up = spaced == 1 and ("  " in sample or shares[best] < 1)
    if (incidental and lined_up) or shares[best] < 1 / 2 <= spaced:
        return " "
    return best if shares[best] else ","


def _requoted(text: str) -> str:
    """Weka puts cells in apostrophes. A pair with a comma between them might be two stray ones."""
    if all("," in cell[0] for cell in _IN_APOSTROPHES.finditer(text)):
        return text
    return _IN_APOSTROPHES.sub(lambda cell: f'"{unquoted(cell[0])}"', text)


def _regularity(sample: str, separator: str) -> float:
    """The share of the rows that this separator cuts into the usual number of cells."""
    if separator not in sample:
        return 0
    try:
        widths = Counter(len(cells) for _, cells in _rows(sample, separator, strict=False))
    except DataError:
        return 0
    return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)


def _regular(text: str, top: Top, separator: str) -> Body | None:
    """None unless each line below the top is a row with something in it, or is after them all."""
    if separator == " " or not separator.isascii() or "\n" in "".join(top.cells):
        return None
    first, start = top.number + top.header, 0
    for _ in range(first - 1):
        start = text.find("\n", start) + 1 or len(text)
    tail = text[-(1 << 20) :]
    end = text.find("\n", len(text) - len(tail) + len(tail.rstrip(separator + "\n ")))
    end = end if end >= 0 else len(text)
    header = re.escape(text[text.rfind("\n", 0, start - 1) + 1 : start - 1]) if top.header else ""
    empty_or_header = re.compile(rf'\n(?:[{re.escape(separator)}" \t]*+|{header})(?![^\n])')
    if start >= end or empty_or_header.search(text, max(start - 1, 0), end):
        return None
    # Arrow would not see a quote that has spaces before it, or is still open at the end.
    quoted, last = '"' in text, text.rfind("\n", 0, end) + 1
    if quoted and (re.search('"(?<= ")', text) or text.count('"', last) % 2):
        return None
    if not (texts := csv_columns(text[start:end].encode(), len(top.cells), separator)):
        return None
    size, width = len(texts[0]), len(top.names)
    has_breaks = quoted and size != text.count("\n", start, end) + 1
    if has_breaks or any(unnamed.array.null_count < size for unnamed in texts[width:]):
        return None
    below = enumerate(_lines(text[end + 1 :]), first + size)
    gaps = [number for number, line in below if separator in line or width == 1]
    return Body(texts[:width], range(first, first + size), gaps)


def _require_meant_quotes(text: str, separator: str, top: Top, body: Body) -> None:
    """Two stray quotes would join the rows between them into one."""
    lines = enumerate(islice(_lines(text), top.number - 1, None), top.number)
    starts, joined = {top.number, *body.numbers, *body.gaps}, []
    for number, line in lines:
        if line.strip() and line.count(separator) + 1 != len(top.cells):
            return
        joined += [number] if line.strip() and number not in starts else []
    if joined:
        raise DataError(
            f"line {joined[0]} may be a row, or part of a quoted cell that starts above it; "
            "give quotes=True, or quotes=False to read a quote as any other character"
        )


def _checked_rows(text: str, separator: str, *, quotes: bool) -> Iterator[Row]:
    """Spaces after a closing quote are harmless, but strict parsing would refuse them."""
    padding = re.compile(rf'" +(?=[{re.escape(separator)}\n]|$)')
    if not quotes or separator == " " or not padding.search(text):
        return _rows(text, separator, quotes=quotes)
    for _ in _rows(padding.sub('"', text), separator):
        pass
    return _rows(text, separator, strict=False)


def _rows(text: str, separator: str, *, quotes: bool = True, strict: bool = True) -> Iterator[Row]:
    quote = '"' if quotes else None
    reader = csv.reader(
        _lines(text), delimiter=separator, skipinitialspace=True, strict=strict, quotechar=quote
    )
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"line {number} cannot be read ({error}); close each quote and write a quote inside "
            "a quoted cell twice, or give quotes=False"
        ) from None


def _lines(text: str) -> Iterator[str]:
    """A little at a time, since StringIO takes four bytes for a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + (1 << 18)) + 1 or len(text)
        yield from io.StringIO(text[start:end], newline="\n")
        start = end
