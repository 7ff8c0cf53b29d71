"""Columns out of pandas, Polars and Arrow tables, without importing any of the three."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve
lazy from arro3.core import Table

from functree.data import encoding
from functree.data.column import Categorical
from functree.data.encoding import Cells
from functree.values.errors import DataError
lazy from functree.data.arrow import arrow_cells

_SHORT = 200  # cells that are quicker to take one by one than as codes
UNNAMED_INDEX = "__index_level_"  # what Arrow calls that of a pandas frame


class _FrameColumns(Mapping[str, Cells]):
    """Converts a column only when it is asked for, since prediction needs few of them."""

    def __init__(self, names: Iterable[object], cells_at: Callable[[str, int], Cells]) -> None:
        self._places = {name: i for i, name in enumerate(require_unique(names))}
        self._cells_at = cells_at

    def __getitem__(self, name: str) -> Cells:
        return self._cells_at(name, self._places[name])

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def frame_columns(frame: Any) -> Mapping[str, Cells]:
    def has(attribute: str) -> bool:
        return hasattr(type(frame), attribute)  # a frame's own attributes include its columns

    if has("iloc") and has("columns") and not has("compute"):
        # The private way to a column is 20 times as quick as making a Series of it.
        at = (
            frame._get_column_array
            if has("_get_column_array")
            else lambda i: frame.iloc[:, i].array
        )
        return _FrameColumns(frame.columns.tolist(), lambda name, i: _pandas_cells(name, at(i)))
    if has("get_columns"):
        return _FrameColumns(
            frame.columns, lambda name, _: _polars_cells(name, frame.get_column(name))
        )
    if has("read_all"):
        frame = frame.read_all()
    elif has("__arrow_c_stream__") and not (has("column_names") or has("collect")):
        frame = Table.from_arrow(frame)
    if has("column_names"):
        return _FrameColumns(frame.column_names, partial(_table_cells, frame))
    raise DataError(
        f"a {type(frame).__name__} is not a table; give rows, a mapping of columns, "
        "a 2-D array or a data frame (collect a lazy one first)"
    )


def series_cells(name: str, series: Any) -> Cells:
    library = type(series).__module__.partition(".")[0]
    if library == "pandas" and not hasattr(series, "columns"):
        return _pandas_cells(name, getattr(series, "array", series))
    if library == "polars" and hasattr(series, "dtype"):
        return _polars_cells(name, series)
    return _arrow_cells(name, series) if hasattr(series, "null_count") else list(series)


def require_unique(names: Iterable[object]) -> list[str]:
    """The names as text."""
    texts = list(map(str, names))
    if len(set(texts)) < len(texts):
        name, times = Counter(texts).most_common(1)[0]
        raise DataError(f"{times} columns are named {name!r}; rename all but one")
    return texts


def _pandas_cells(name: str, array: Any) -> Cells:
    if isinstance(array, np.ndarray):
        return array
    dtype = array.dtype
    kind: str = dtype.name
    if kind == "boolean":
        return encoding.coded(name, array.to_numpy(np.int8, na_value=-1), [False, True])
    if kind in ("str", "string"):
        if len(array) < _SHORT or dtype.storage == "python":
            return np.asarray(array)
        # pandas' own `factorize` takes twice as long over a thousand cells.
        chunks = array.__arrow_array__().dictionary_encode(null_encoding="encode")
        texts = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
        return encoding.coded(name, texts.indices.to_numpy(), texts.dictionary.to_pylist())
    if kind == "category":
        bands = dtype.categories.dtype.name.startswith("interval")  # as `cut` makes
        values = list(map(str, dtype.categories)) if bands else dtype.categories.tolist()
        return _with_levels(encoding.coded(name, array.codes, values), values * bool(dtype.ordered))
    if kind.endswith("[pyarrow]"):
        return _arrow_cells(name, array.__arrow_array__())
    if kind.startswith(("Int", "UInt")):
        return encoding.with_gaps(name, array.to_numpy(dtype.type, na_value=0), array.isna())
    if kind.startswith("Float"):
        return np.asarray(array.to_numpy(np.float64, na_value=np.nan))
    if kind.startswith("period"):
        array = array.to_timestamp()
    return np.asarray(array.tz_convert(None) if getattr(dtype, "tz", None) else array)


def _polars_cells(name: str, series: Any) -> Cells:
    kind = type(series.dtype).__name__
    if kind == "Extension" and series.dtype.ext_name().startswith("pandas."):
        return _pandas_cells(name, series.to_pandas().array)
    beyond_arrow = kind in ("Null", "Object", "Int128", "UInt128", "List", "Array", "Struct")
    if kind.startswith(("Float", "Int", "UInt")) and not beyond_arrow and not series.null_count():
        return np.asarray(series.to_numpy())
    if beyond_arrow or (len(series) < _SHORT and not kind.startswith("Date")):
        return list(series.to_list())
    # Older versions of Polars export a series with the wrong type, but a frame rightly.
    return _arrow_cells(name, Table.from_arrow(series.to_frame()).column(0))


def _table_cells(table: Any, name: str, i: int) -> Cells:
    """A Polars enum has no order here, though Polars marks it as ordered when it writes one."""
    cells = _arrow_cells(name, table.column(i))
    if not isinstance(cells, Categorical) or not cells.levels:
        return cells
    is_enum = any(key.startswith(b"_PL_ENUM") for key in table.field(i).metadata or ())
    return evolve(cells, levels=()) if is_enum else cells


def _arrow_cells(name: str, column: Any) -> Cells:
    if not len(column):
        return ()
    if getattr(column.type, "extension_name", "").startswith("pandas."):  # periods and intervals
        return _pandas_cells(name, column.type.to_pandas_dtype().__from_arrow__(column))
    if not getattr(column.type, "ordered", False):
        return arrow_cells(name, column)
    array = column.combine_chunks() if hasattr(column, "chunks") else column
    return _with_levels(arrow_cells(name, array), array.dictionary.to_pylist())


def _with_levels(cells: Cells, levels: list[Hashable]) -> Cells:
    if not levels or not isinstance(cells, Categorical):
        return cells
    return evolve(cells, levels=tuple(encoding.categorical(cells.name, levels).cells()))
