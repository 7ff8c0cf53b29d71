"""One row of a dataset, as the functions that users write receive it."""

from collections.abc import Hashable, Iterable
from datetime import date
from typing import final

from functree.data.column import Column
from functree.values.errors import DataError, suggestion
from functree.values.matching import number_in


@final
class Observation(dict[str, Hashable]):
    """A row's cells by name, None where missing. It is a copy, so changing it changes no data."""

    __slots__ = ()

    def number(self, name: str) -> float:
        """The cell as a float: NaN if it is missing, and seconds from 1970 if it is a date.

        >>> Observation(age=41, debt=None).number("age")
        41.0
        """
        if name not in self:
            raise DataError(f"no column is named {name!r}; {suggestion(name, self)}")
        return number_in(name, self[name], dates=isinstance(self[name], date))


def observations(columns: Iterable[Column], size: int) -> list[Observation]:
    cells = {column.name: column.cells() for column in columns}
    rows = zip(*cells.values(), strict=True) if cells else [()] * size
    return [Observation(zip(cells, row, strict=True)) for row in rows]
