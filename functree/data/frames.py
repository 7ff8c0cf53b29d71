"""Columns out of data frames, through narwhals. Only distinct values become Python objects."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import narwhals as nw
import numpy as np
from attrs import evolve

from functree.data.column import Codes
from functree.data.encoding import Cells, from_codes, from_floats, inferred
from functree.data.source import require_unique
from functree.values.errors import DataError

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame, IntoSeries

_Series: TypeAlias = "nw.Series[IntoSeries]"


class _FrameColumns(Mapping[str, Cells]):
    """Converts a column only when it is asked for, since prediction needs few of them."""

    def __init__(self, frame: "nw.DataFrame[IntoDataFrame]") -> None:
        self._frame = frame
        self._keys = dict(zip(require_unique(frame.columns), frame.columns, strict=True))

    def __getitem__(self, name: str) -> Cells:
        return _cells(name, self._frame.get_column(self._keys[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)


def frame_columns(source: object) -> Mapping[str, Cells]:
    if nw.dependencies.is_pandas_like_dataframe(source):
        require_unique(cast("Any", source).columns)
    elif (arrow := nw.dependencies.get_pyarrow()) and isinstance(source, arrow.RecordBatch):
        source = arrow.Table.from_batches([source])
    try:
        return _FrameColumns(nw.from_native(cast("IntoDataFrame", source), eager_only=True))
    except nw.exceptions.DuplicateError as error:
        raise DataError(f"{' '.join(str(error).split())}; rename all but one") from None
    except TypeError:
        raise DataError(
            f"a {type(source).__name__} is not a table; give rows, a mapping of columns, "
            "a 2-D array or a data frame (collect a lazy one first)"
        ) from None


def series_cells(name: str, values: Iterable[object]) -> Cells:
    if (arrow := nw.dependencies.get_pyarrow()) and isinstance(values, arrow.Array):
        values = arrow.chunked_array([values])
    elif (pandas := nw.dependencies.get_pandas()) and isinstance(
        values, pandas.Index | pandas.api.extensions.ExtensionArray
    ):
        values = pandas.Series(values)
    series = nw.from_native(cast("IntoSeries", values), series_only=True, pass_through=True)
    return _cells(name, series) if isinstance(series, nw.Series) else list(values)


def _cells(name: str, series: _Series) -> Cells:
    dtype = series.dtype
    if not len(series):
        return ()
    if dtype.is_float():
        return series.cast(nw.Float64).to_numpy()
    if dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128):
        return _integers(name, series)
    if dtype == nw.Duration or (isinstance(dtype, nw.Datetime) and dtype.time_zone is None):
        return _times(name, series)
    if isinstance(dtype, nw.Datetime):
        return _times(name, series.dt.convert_time_zone("UTC").dt.replace_time_zone(None))
    if dtype in (nw.String, nw.Categorical, nw.Enum, nw.Boolean):
        codes, values = _dictionary(series)
        if dtype != nw.String or all(type(value) is str for value in values):  # objects may mix
            column = from_codes(name, codes, [*values, None])
            if column.categories == (None,):
                return [None] * len(column)
            return evolve(column, levels=_levels(series)) if dtype != nw.String else column
    return _objects(series)


def _levels(series: _Series) -> tuple[Hashable, ...]:
    native = _native(series)
    if series.implementation.is_pyarrow() and getattr(native.type, "ordered", False):
        return tuple(native.unify_dictionaries().chunk(0).dictionary.to_pylist())
    if series.implementation.is_pandas() and getattr(native.dtype, "ordered", False):
        levels = native.dtype.categories
        return tuple(map(str, levels) if str(levels.dtype).startswith("interval") else levels)
    return ()


def _integers(name: str, series: _Series) -> Cells:
    if not series.null_count():
        return series.to_numpy()
    known = series.fill_null(0).to_numpy()
    if np.abs(known.astype(np.float64)).max() >= 2**53:
        return _objects(series)
    return from_floats(name, np.where(series.is_null().to_numpy(), np.nan, known), integers=True)


def _times(name: str, series: _Series) -> Cells:
    values = series.to_numpy()
    return inferred(name, values) if values.dtype.kind in "mM" else _objects(series)


def _objects(series: _Series) -> list[object]:
    native = _native(series)
    is_period = series.implementation.is_pandas() and str(native.dtype).startswith("period")
    cells: list[object] = native.dt.start_time.tolist() if is_period else series.to_list()
    return cells


def _native(series: _Series) -> Any:
    """For what narwhals has no operation for."""
    return series.to_native()


def _dictionary(series: _Series) -> tuple[Codes, list[object]]:
    """The distinct values, and each cell's place among them. A missing cell is one past the end.

    Each library's own way is many times faster than a dict.
    """
    if series.implementation.is_pandas_like():
        codes, values = _native(series).factorize()
        bands = str(getattr(values, "categories", values).dtype).startswith("interval")  # of `cut`
        distinct = list(map(str, values)) if bands else values.tolist()
        return np.where(codes < 0, len(values), codes), distinct
    if series.implementation.is_pyarrow():
        encoded = series.to_arrow().dictionary_encode()
        distinct = encoded.dictionary.to_pylist()
        return encoded.indices.cast("int32").fill_null(len(distinct)).to_numpy(), distinct
    distinct = series.drop_nulls().unique().to_list()
    if series.dtype == nw.Boolean:
        return series.cast(nw.UInt8).fill_null(2).to_numpy(), [False, True]
    places = _native(series.cast(nw.Enum(distinct))).to_physical()
    return places.cast(int).fill_null(len(distinct)).to_numpy(), distinct
