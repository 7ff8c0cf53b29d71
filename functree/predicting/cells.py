"""The rows to predict for, whatever shape they came in, as the numbers that routing reads."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count
from types import NoneType
from typing import NamedTuple, cast

import numpy as np

from functree.data import encoding
from functree.data.column import Categorical, Codes, Column, Numeric, occurring
from functree.data.dataset import Dataset
from functree.data.encoding import Cells
from functree.data.source import Row, Source, columns_of, is_named
from functree.kernels.types import Floats, Mask
from functree.values.arrays import Input
from functree.values.cell import plain
from functree.values.errors import DataError
from functree.values.matching import finder, number_in
from functree.values.summary import Schema
from functree.workers import in_parallel

type Rows = Source | Dataset[Hashable]


class Encoded(NamedTuple):
    """One input's cells: `values`, or else `values[codes]`. NaN takes a node's default branch."""

    values: Floats
    codes: Codes | None = None


class Query:
    """The cells of a source, each column converted once and only when a tree reads it."""

    def __init__(
        self, schema: Schema[Hashable], source: Rows, names: Sequence[str] | None = None
    ) -> None:
        self._schema = schema
        self._rows: Sequence[Row] = ()  # mappings may each have keys of their own
        self._keys_are_text = False
        self._columns: Mapping[str, Cells] = {}
        self._cells: dict[str, Cells] = {}
        self._encoded: dict[Input, Encoded] = {}
        self.categorical: dict[str, Categorical] = {}  # the features read so far as categories
        self.lacking: dict[str, Mask] = {}  # of the features read so far, the rows without them
        if isinstance(source, Dataset):
            self._columns, self.size = {c.name: c for c in source.columns}, len(source)
            return
        if isinstance(source, Iterable) and not (is_named(source) or _is_whole(source)):
            source = cast("Sequence[Row]", list(source))
            if names is None and all(issubclass(kind, Mapping) for kind in set(map(type, source))):
                self._rows, self.size = source, len(source)
                return
        self._columns = columns = columns_of(source, names)
        if names is None and not is_named(source) and _are_unnamed(columns):
            self._columns = _in_order(columns, schema.features)
        self.size = len(self.cells(next(iter(self._columns)))) if self._columns else 0

    def names(self, row: int) -> Iterable[str]:
        return self._rows[row] if self._rows else self._columns

    def fetch(self, features: Iterable[str]) -> None:
        """A frame's text is slow to come by, so several columns are taken at once."""
        wanted = [name for name in features if name in self._columns and name not in self._cells]
        found = in_parallel(self._columns.__getitem__, wanted, 2 * self.size * len(wanted))
        self._cells.update(zip(wanted, found, strict=True))

    def cells(self, feature: str) -> Cells:
        """None where a row lacks the feature, which matters only if its path tests that."""
        if feature not in self._cells:
            try:
                found = [row[feature] for row in self._rows] or self._columns[feature]
            except KeyError:
                if self._rows and not self._keys_are_text:
                    self._rows = [
                        {str(key): cell for key, cell in row.items()} for row in self._rows
                    ]
                    self._keys_are_text = True
                    return self.cells(feature)
                lacking = [feature not in row for row in self._rows] or [True] * self.size
                self.lacking[feature] = np.array(lacking, bool)
                found = [row.get(feature) for row in self._rows] or [None] * self.size
            self._cells[feature] = found
        return self._cells[feature]

    def categories(self, feature: str) -> Categorical:
        if feature not in self.categorical:
            self.categorical[feature] = _by_value_and_type(feature, self.cells(feature))
        return self.categorical[feature]

    def encoded(self, read: Input) -> Encoded:
        if read not in self._encoded:
            self._encoded[read] = self._coded(read) if read.categories else self._numbers(read)
        return self._encoded[read]

    def _numbers(self, read: Input) -> Encoded:
        """For "presence", any number stands for a known cell."""
        cells, dates = self.cells(read.feature), read.kind == "dates"
        if not dates and isinstance(cells, np.ndarray) and cells.dtype.kind in "fiu":
            return Encoded(cast("Floats", cells))
        with suppress(DataError):  # the cells one by one will tell
            typed = encoding.inferred(read.feature, cells)
            if isinstance(typed, Numeric) and typed.dates == dates:
                return Encoded(typed.values)
        column = self.categories(read.feature)
        if read.kind == "presence":
            return Encoded(np.where(column.missing, np.nan, 0.0))
        numbers = [_number(column, code, dates=dates) for code in range(len(column.categories))]
        return Encoded(np.array(numbers, np.float64), column.codes)

    def _coded(self, read: Input) -> Encoded:
        column = self.categories(read.feature)
        find = finder(read.feature, zip(read.categories, count()))
        codes = [find(self._schema.category(read.feature, cell)) for cell in column.categories]
        return Encoded(np.array(codes, np.float64), column.codes)


def _by_value_and_type(name: str, cells: Cells) -> Categorical:
    """True equals 1, but the two may stand for different categories, such as "true" and "1"."""
    column = encoding.categorical(name, cells)
    typed = isinstance(cells, Column) or (isinstance(cells, np.ndarray) and cells.dtype != object)
    if typed or set(map(type, column.categories)) <= {str, NoneType}:
        return column
    objects = cast("Sequence[Hashable]", cells)
    kinds = dict(zip(dict.fromkeys(map(type, objects)), count()))
    if len(kinds.keys() - {NoneType}) < 2:
        return column
    kind = np.fromiter(map(kinds.__getitem__, map(type, objects)), np.intp) * ~column.missing
    keys = column.codes.astype(np.intp) * len(kinds) + kind
    _, first_rows, codes = np.unique(keys, return_index=True, return_inverse=True)
    return occurring(name, codes, [plain(objects[row]) for row in first_rows.tolist()])


def _number(column: Categorical, code: int, *, dates: bool) -> float:
    try:
        return number_in(column.name, column.categories[code], dates=dates)
    except DataError as error:
        raise DataError(f"row {(column.codes == code).argmax() + 1}: {error}") from None


def _is_whole(source: object) -> bool:
    """Iterable, but not to be taken apart into rows."""
    return isinstance(source, np.ndarray | str | bytes)


def _are_unnamed(columns: Iterable[str]) -> bool:
    return all(name == f"x{i}" for i, name in enumerate(columns))


def _in_order(columns: Mapping[str, Cells], features: Sequence[str]) -> Mapping[str, Cells]:
    if len(columns) == len(features):
        return dict(zip(features, columns.values(), strict=True))
    if set(features) <= set(columns):  # the tree was grown without names too
        return columns
    raise DataError(
        f"the rows have {len(columns)} cells, but the tree was grown on {len(features)} "
        "features; say which is which in names="
    )
