"""Columns out of data frames, through narwhals."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, cast

import narwhals as nw
import numpy as np

from functree.values.encoding import Cells, from_codes
from functree.values.errors import DataError
from functree.values.source import require_unique

if TYPE_CHECKING:
    from narwhals.typing import IntoDataFrame, IntoSeries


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
    series = nw.from_native(cast("IntoSeries", values), series_only=True, pass_through=True)
    return _cells(name, series) if isinstance(series, nw.Series) else list(values)


def _cells(name: str, series: "nw.Series[IntoSeries]") -> Cells:
    dtype = series.dtype
    if dtype.is_float() or (dtype.is_integer() and not series.null_count()):
        return series.to_numpy()
    cells = series.to_list()
    if dtype in (nw.Categorical, nw.Enum):
        return from_codes(name, np.arange(len(cells)), cells)
    return cells
