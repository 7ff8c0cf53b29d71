"""The rows to predict for, whatever shape they came in."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import cast

import numpy as np

from functree.data import encoding
from functree.data.column import Categorical, Column, Floats, Numeric
from functree.data.dataset import Dataset
from functree.data.encoding import Cells
from functree.data.source import Row, Source, columns_of, is_named
from functree.values.cell import to_date
from functree.values.errors import DataError
from functree.values.matching import number_in


class Table:
    """The cells of a source, each column converted once and only when a tree reads it."""

    def __init__(
        self,
        source: Source | Dataset[Hashable],
        names: Sequence[str] | None,
        features: Sequence[str],
    ) -> None:
        self._features = features
        self._rows: Sequence[Row] = ()  # mappings may each have keys of their own
        self._columns: Mapping[str, Cells] = {}
        self._converted: dict[str, Cells] = {}
        self._categories: dict[str, Categorical] = {}
        self._numbers: dict[tuple[str, str], Floats] = {}
        if isinstance(source, Dataset):
            self._columns, self.size = {c.name: c for c in source.columns}, len(source)
            return
        if isinstance(source, Iterable) and not (is_named(source) or _is_whole(source)):
            source = cast("Sequence[Row]", list(source))
            if names is None and all(issubclass(kind, Mapping) for kind in set(map(type, source))):
                self._rows, self.size = source, len(source)
                return
        self._columns = columns_of(source, names)
        if names is None and all(name == f"x{i}" for i, name in enumerate(self._columns)):
            self._columns = (
                self._columns if is_named(source) else _in_order(self._columns, features)
            )
        self.size = len(next(iter(self._columns.values()), ()))

    def row(self, i: int, features: Sequence[str] | None = None) -> Row:
        """With at least those of the features, by default all, that the source has."""
        if self._rows:
            return self._rows[i]
        present = filter(self._columns.__contains__, features or self._features)
        return {name: _cell(self._cells(name), i) for name in present}

    def has(self, feature: str) -> bool:
        try:
            self._cells(feature)
        except KeyError:
            return False
        return True

    def categories(self, feature: str) -> Categorical:
        if feature not in self._categories:
            self._categories[feature] = encoding.categorical(feature, self._cells(feature))
        return self._categories[feature]

    def numbers(self, feature: str, reading: str) -> Floats:
        """NaN where missing. For "presence", any number stands for a known cell."""
        if (feature, reading) not in self._numbers:
            self._numbers[feature, reading] = self._read(feature, reading)
        return self._numbers[feature, reading]

    def _read(self, feature: str, reading: str) -> Floats:
        cells = self._cells(feature)
        if reading != "dates" and isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
            return cells.astype(np.float64, copy=False)
        with suppress(DataError):  # the cells one by one will tell
            column = encoding.inferred(feature, cells)
            if isinstance(column, Numeric) and column.dates == (reading == "dates"):
                return column.values
        column = self.categories(feature)
        if reading == "presence":
            return np.where(column.missing, np.nan, 0.0)
        numbers = np.empty(len(column.categories))
        for code, cell in enumerate(column.categories):
            try:
                numbers[code] = number_in(feature, cell, dates=reading == "dates")
            except DataError as error:
                raise DataError(f"row {(column.codes == code).argmax() + 1}: {error}") from None
        return numbers[column.codes]

    def _cells(self, feature: str) -> Cells:
        if feature not in self._converted:
            self._converted[feature] = (
                [row[feature] for row in self._rows] if self._rows else self._columns[feature]
            )
        return self._converted[feature]


def _is_whole(source: object) -> bool:
    """Iterable, but not to be taken apart into rows."""
    return isinstance(source, np.ndarray | str | bytes)


def _in_order(columns: Mapping[str, Cells], features: Sequence[str]) -> Mapping[str, Cells]:
    if len(columns) == len(features):
        return dict(zip(features, columns.values(), strict=True))
    if set(features) <= set(columns):  # the tree was grown without names too
        return columns
    raise DataError(
        f"the rows have {len(columns)} cells, but the tree was grown on {len(features)} "
        "features; say which is which in names="
    )


def _cell(cells: Cells, i: int) -> object:
    if not isinstance(cells, Column):
        return cells[i]
    if isinstance(cells, Categorical):
        return cells.categories[cells.codes[i]]
    x = float(cells.values[i])
    return to_date(x) if cells.dates and x == x else x
