"""What a format finds in a file, before any cell of text is given a meaning."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import cast

from arro3.core import Array, DataType, Field, Schema
from arro3.io import read_csv
from attrs import evolve, frozen

from functree.data.encoding import Cells
from functree.files.numerals import decimal_mark
from functree.values.formats import Mark
from functree.values.matching import cleaned

# The text of a workbook's cell whose value is unknown, which is an error if its column is used.
UNCOMPUTED = "has a formula with no stored value; open the workbook in a spreadsheet and save it"


@frozen(eq=False)
class Text:
    """A column of text in an Arrow array, where an empty cell is null."""

    array: Array

    @staticmethod
    def of(cells: Iterable[str | None]) -> Text:
        return Text(Array([cell or None for cell in cells], DataType.string()))

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        """In growing slices, since most callers look at only a few cells."""
        start = 0
        while start < len(self):
            yield from self.cells(start, end := 2 * start + 32)
            start = end

    def cells(self, start: int = 0, end: int | None = None) -> list[str]:
        start, end, _ = slice(start, end).indices(len(self))
        cells = cast("list[str | None]", self.array.slice(start, end - start).to_pylist())
        return [cell or "" for cell in cells]


@frozen(slots=False, eq=False)
class FileTable:
    """Columns, with the number in the file of each row, counted in `unit`s.

    `notes` tell of what was guessed or left out on the way. `gaps` are the numbers of the rows
    that have nothing in their cells, and `end` that of the last row, gap or not. It is `totalled`
    if the last row looks like totals. In a `workbook`, the text of a number is ours and not the
    author's, and any `durations` that it stores are written in seconds.
    """

    columns: Mapping[str, Text | Cells]
    numbers: Sequence[int]
    unit: str = "row"
    separator: str = ","
    notes: tuple[str, ...] = ()
    gaps: Sequence[int] = ()
    totalled: bool = False
    end: int = 0
    header: bool = True
    workbook: bool = False
    durations: bool = False
    weights: Sequence[float] | None = None

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def noted(self, *notes: str) -> FileTable:
        return evolve(self, notes=(*notes, *self.notes))

    @cached_property
    def texts(self) -> list[Text]:
        return [text for text in self.columns.values() if isinstance(text, Text)]

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal marks that the columns show."""
        return {mark for text in self.texts if (mark := decimal_mark(islice(text, 2000)))}

    def with_rows(self, numbers: Sequence[int]) -> FileTable:
        """A table of text with just the rows that have these numbers, gaps among them."""
        places = dict(zip(self.numbers, range(len(self.numbers)), strict=True))
        rows = Array([places.get(number) for number in numbers], DataType.int64())
        columns = {name: Text(cast("Text", c).array.take(rows)) for name, c in self.columns.items()}
        return evolve(self, columns=columns, numbers=numbers, gaps=())


def csv_columns(content: bytes, width: int, separator: str) -> list[Text] | None:
    """The columns of CSV in UTF-8, unless a row has another width. Empty lines are skipped."""
    schema = Schema([Field(str(i), DataType.string()) for i in range(width)])
    size = min(len(content), 1 << 19) // width + 1
    try:
        rows = read_csv(
            io.BytesIO(content), schema, has_header=False, delimiter=separator, batch_size=size
        )
        return [Text(column.combine_chunks()) for column in rows.read_all().columns]
    except Exception:  # the library has no class of its own for this
        return None


def matching(name: str, names: Iterable[str]) -> str:
    """The one of `names` that differs from `name` in case and outer spaces at most, else `name`.

    >>> matching("class", ["Size", "CLASS"]), matching("a", ["A", "a"])
    ('CLASS', 'a')
    """
    if name in names:
        return name
    alike = [other for other in names if casefolded(other) == casefolded(name)]
    return alike[0] if len(alike) == 1 else name


def casefolded(name: str) -> str:
    return cleaned(name).casefold()
