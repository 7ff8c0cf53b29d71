"""What calamine does not tell of a sheet in an .xlsx file, from the sheet's XML."""

import io
import re
from collections import Counter
from collections.abc import Iterable
lazy import zipfile
lazy from xml.etree import ElementTree

from functree.values.errors import DataError

_MOST_EMPTY = 1_000_000
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
# A cell with a formula, with its attributes and its stored value.
_FORMULA = re.compile(
    rb'<c r="([A-Z]+)(\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*)</v>|<v ?/>)?</c>'
)


def surveyed(content: bytes, sheet: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of each formula that was never computed.

    Refuses a sheet with a stray cell far from the rest, as calamine would fill the space between.
    """
    archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if archive is None or "xl/workbook.xml" not in archive.namelist():
        return []
    book = archive.read("xl/workbook.xml")
    xml = archive.read(_part(book, archive.read("xl/_rels/workbook.xml.rels"), sheet))
    rows, columns = set(), Counter[bytes]()
    for cell in _CELL.finditer(xml):
        columns[cell[1]] += 1
        rows.add(cell[2])
    width = max(map(_column_number, columns), default=0)
    require_compact(max(map(int, rows), default=0), width, columns.values())
    formulas = _FORMULA.findall(xml) if b"<f" in xml else []
    # Some programs store 0 for every formula, and ask Excel to compute them when it opens the file.
    zeros = b"fullCalcOnLoad" in book and all(value == b"0" for *_, value in formulas)
    return [
        (int(row) - 1, _column_number(letters) - 1)
        for letters, row, attributes, value in formulas
        if zeros or not (value or b't="str"' in attributes)
    ]


def _part(book: bytes, relations: bytes, sheet: str) -> str:
    entry = next(
        e for e in ElementTree.fromstring(book).iterfind(".//{*}sheet") if e.get("name") == sheet
    )
    key = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(relations)
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def require_compact(height: int, width: int, cells: Iterable[int]) -> None:
    """Of a sheet this large, whose parts have so many `cells` with something in them."""
    if height * width > _MOST_EMPTY and height * width > _MOST_EMPTY + 100 * (count := sum(cells)):
        raise DataError(
            f"the sheet spans {height} rows and {width} columns, but has only {count} cells; "
            "delete the stray cells, which Ctrl+End finds"
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
