"""The shapes in which tables come, brought to one: named columns of cells."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from operator import itemgetter
from os import PathLike
from typing import Any, ClassVar, Protocol, cast

import attrs
import numpy as np
from numpy.typing import NDArray

from functree.data.column import Column
from functree.data.encoding import Cells
from functree.data.frames import frame_columns, require_unique, series_cells
from functree.values.errors import DataError


class Frame(Protocol):
    """A pandas, Polars or Arrow table."""

    @property
    def columns(self) -> object: ...


class _Stream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


class _Dataclass(Protocol):
    __dataclass_fields__: ClassVar[dict[str, dataclasses.Field[Any]]]


type Record = _Dataclass | attrs.AttrsInstance
type Row = Mapping[str, object]
type Source = (
    Mapping[str, Iterable[object]]
    | Iterable[Row]
    | Iterable[Record]
    | Iterable[Sequence[object]]
    | NDArray[np.generic]
    | Frame
    | _Stream
)


def columns_of(source: Source, names: Sequence[str] | None = None) -> Mapping[str, Cells]:
    """Columns of equal length. Those that have no name are called x0, x1 and so on."""
    if isinstance(source, str | bytes | PathLike):
        raise DataError(f"{source!r} is not a table; to read a file, use read()")
    if isinstance(source, np.ndarray) and not source.dtype.names:
        return _from_array(source, names)
    if hasattr(type(source), "toarray"):
        raise DataError("a sparse matrix is not read as it is; give its .toarray()")
    if isinstance(source, Iterable) and not is_named(source):
        rows = source if isinstance(source, list | tuple) else list(source)
        if rows and is_record(rows[0]):
            rows = list(map(as_row, rows))
        if not rows or not isinstance(rows[0], Mapping):
            return _from_sequences(cast("Sequence[Sequence[object]]", rows), names)
        source = _from_mappings(cast("Sequence[Row]", rows))
    if names is not None:
        raise DataError("this table names its own columns; leave out names=")
    if isinstance(source, np.ndarray):
        records = cast("NDArray[np.void]", source)
        source = {name: records[name] for name in source.dtype.names or ()}
    if isinstance(source, Mapping):
        return _from_columns(source)
    return frame_columns(source)


def is_named(source: object) -> bool:
    """Whether this is a table of named columns, as opposed to rows."""
    if isinstance(source, np.ndarray):
        return bool(source.dtype.names)
    kind = type(source)
    is_stream = hasattr(kind, "__arrow_c_stream__") and not hasattr(kind, "dtype")
    return is_stream or hasattr(kind, "columns") or isinstance(source, Mapping)


def is_record(row: object) -> bool:
    """Whether this is an instance of a dataclass or an attrs class."""
    return dataclasses.is_dataclass(type(row)) or attrs.has(type(row))


def as_row(row: object) -> object:
    """The fields of a record, by name. Any other row stays as it is."""
    if attrs.has(kind := type(row)):
        return {field.name: getattr(row, field.name) for field in attrs.fields(kind)}
    if dataclasses.is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    return row


def cells_of(name: str, values: object) -> Cells:
    """One column, from any iterable, array or series."""
    if isinstance(values, list | tuple | range | Column):
        return values
    if isinstance(values, np.ma.MaskedArray):
        if values.dtype.kind in "mM":  # a list would have bare nanoseconds
            return cells_of(name, np.where(values.mask, np.array("NaT", values.dtype), values.data))
        return cast("list[object]", values.tolist())
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise DataError(f"column {name!r} has shape {values.shape}; give one value per row")
        return values
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable):
        raise DataError(f"column {name!r} is {values!r:.60}; give a sequence, one value per row")
    if isinstance(values, Iterator | Sequence):
        return list(values)
    return series_cells(name, values)


def _named(width: int, names: Sequence[str] | None) -> list[str]:
    if names is None:
        return [f"x{i}" for i in range(width)]
    if isinstance(names, str) or len(names) not in (width, width - 1):
        raise DataError(f"the rows have {width} cells, but names= is {names!r:.80}; name each one")
    given = require_unique(names)
    last = "target"
    while last in given:
        last += "_"
    return [*given, last][:width]


def _from_array(array: NDArray[np.generic], names: Sequence[str] | None) -> dict[str, Cells]:
    if array.ndim != 2:
        raise DataError(f"the array has shape {array.shape}; give a 2-D array of rows")
    if isinstance(array, np.ma.MaskedArray):
        return _from_sequences(array.tolist(), names)
    return dict(zip(_named(array.shape[1], names), np.asarray(array).T, strict=True))


def _from_sequences(
    rows: Sequence[Sequence[object]], names: Sequence[str] | None
) -> dict[str, Cells]:
    if not rows:
        return dict.fromkeys(names or (), ())
    if not set(map(type, rows)) <= {list, tuple} or len(set(map(len, rows))) > 1:
        for number, row in enumerate(rows, 1):
            if isinstance(row, str | bytes | Mapping | set) or not isinstance(row, Sized):
                raise DataError(f"row {number} is {row!r:.60}; give a sequence of cells")
            if len(row) != len(rows[0]):
                raise DataError(
                    f"row {number} has {len(row)} cells, but row 1 has {len(rows[0])}; "
                    "give None for a missing value"
                )
    if names is None and hasattr(rows[0], "_fields"):
        names = rows[0]._fields
    return dict(
        zip(_named(len(rows[0]), names), _transposed(rows, range(len(rows[0]))), strict=True)
    )


def _from_mappings(rows: Sequence[Row]) -> dict[str, Iterable[object]]:
    keys = rows[0].keys()
    if set(map(type, rows)) == {dict} and len(set(map(len, rows))) == 1:
        try:
            return dict(zip(keys, _transposed(rows, keys), strict=True))
        except KeyError:
            pass
    for number, row in enumerate(rows, 1):
        if not isinstance(row, Mapping):
            raise DataError(f"row {number} is {row!r:.60}; give a mapping, as in row 1")
        if row.keys() != keys:
            odd = min(map(repr, set(row) ^ set(keys)))
            raise DataError(
                f"only one of rows 1 and {number} has {odd}; give None for a missing value"
            )
    return dict(zip(keys, _transposed(rows, keys), strict=True))


def _transposed(rows: Sequence[object], keys: Iterable[object]) -> list[list[object]]:
    getters = list(map(itemgetter, keys))
    columns: list[list[object]] = [[] for _ in getters]
    for start in range(0, len(rows), 512):  # a block of rows stays in the processor's cache
        block = rows[start : start + 512]
        for column, getter in zip(columns, getters, strict=True):
            column.extend(map(getter, block))  # type: ignore[arg-type]
    return columns


def _from_columns(source: Mapping[str, Iterable[object]]) -> dict[str, Cells]:
    named = zip(require_unique(source), source.values(), strict=True)
    columns = {name: cells_of(name, values) for name, values in named}
    lengths = {len(cells): name for name, cells in columns.items()}
    if len(lengths) > 1:
        sizes = " and ".join(f"{name!r} has {size}" for size, name in lengths.items())
        raise DataError(f"columns differ in length: {sizes}; give None for a missing value")
    return columns
