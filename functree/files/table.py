"""What a format finds in a file, before any cell of text is given a meaning."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from attrs import evolve, frozen

from functree.data.encoding import Cells


@frozen
class Text:
    """A column of cells joined by NUL, which takes a seventh of the memory of a list."""

    joined: str

    def cells(self, limit: int | None = None) -> list[str]:
        return self.joined.split("\0", -1 if limit is None else limit)[:limit]


@frozen
class Table:
    """Columns, with the number in the file of each row, counted in `unit`s.

    `notes` tell of what was guessed or left out on the way. `gaps` are the numbers of the rows
    that had cells, but nothing in them.
    """

    columns: Mapping[str, Text | Cells]
    numbers: Sequence[int]
    unit: str = "row"
    separator: str = ","
    notes: tuple[str, ...] = ()
    gaps: Sequence[int] = ()

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def with_gaps(self) -> "Table":
        """With the gaps put back, so that predictions line up with the file's rows."""
        # Spreadsheets leave empty rows below a table, but in a lone column they are missing values.
        inner = [gap for gap in self.gaps if gap < self.numbers[-1] or len(self.columns) == 1]
        if not inner:
            return self
        numbers = sorted([*self.numbers, *inner])

        def widened(text: Text) -> Text:
            cells = dict(zip(self.numbers, text.cells(), strict=True))
            return Text("\0".join(cells.get(number, "") for number in numbers))

        columns = {name: widened(c) for name, c in self.columns.items() if isinstance(c, Text)}
        return evolve(self, columns=columns, numbers=numbers, gaps=())


def cleaned(cell: str) -> str:
    """Without spaces around it, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", cell.strip())


def matching(name: str, names: Iterable[str]) -> str:
    """The one of `names` that differs from `name` in case and outer spaces at most, else `name`.

    >>> matching("class", ["Size", "CLASS"]), matching("a", ["A", "a"])
    ('CLASS', 'a')
    """
    if name in names:
        return name
    alike = [other for other in names if folded(other) == folded(name)]
    return alike[0] if len(alike) == 1 else name


def folded(name: str) -> str:
    return cleaned(name).casefold()
