"""Parquet files, and folders of them."""

import io
import struct
from collections import ChainMap
from collections.abc import Collection
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from functree.data.arrow import SECONDS
from functree.data.encoding import Cells
from functree.data.frames import UNNAMED_INDEX
from functree.data.source import cells_of, columns_of
from functree.files.table import FileTable, casefolded
from functree.values.errors import FunctreeError


def parquet_table(source: bytes | Path, known: Collection[str]) -> FileTable:
    """Without the index of the pandas frame that it came from, unless that is `known`."""
    try:
        parquet = import_module("pyarrow.parquet")
    except ImportError:
        raise FunctreeError(
            "Parquet needs the extra 'parquet'; run pip install \".[parquet]\" in the checkout"
        ) from None
    # Spark's timestamps would be read as nanoseconds, which wrap around after the year 2262.
    options = {"coerce_int96_timestamp_unit": "us"}
    if isinstance(source, Path):
        parts = parquet.ParquetDataset(source.resolve(), **options)
        table, stored = parts.read(), parts.fragments[0].physical_schema.names
        declared = parts.fragments[0].metadata.schema
    else:
        table = (file := parquet.ParquetFile(io.BytesIO(source), **options)).read()
        stored, declared = table.column_names, file.schema
    frame = table.schema.pandas_metadata or {}
    # Columns from the names of folders come last, where one would be taken for the target.
    order = [column.get("field_name") for column in frame.get("columns", ())] or stored
    if len(stored) < table.num_columns:
        places = {name: i for i, name in enumerate(order)}
        table = table.select(sorted(table.column_names, key=lambda name: places.get(name, -1)))
    wanted, index = set(map(casefolded, known)), frame.get("index_columns", ())
    others = (name for name in table.column_names if casefolded(name) not in wanted)
    unused = [name for name in others if name in index or name.startswith(UNNAMED_INDEX)]
    named = [name for name in unused if not name.startswith(UNNAMED_INDEX)]
    notes = tuple(f"left out {name!r}, which was the frame's index" for name in named)
    table = table.drop_columns(unused)
    restored, lost = _as_in_pandas(table, frame.get("columns", ()))
    intervals = (column.path for column in declared if column.converted_type == "INTERVAL")
    restored |= {name: _seconds(table[name]) for name in intervals if name in table.column_names}
    columns = ChainMap(restored, cast("dict[str, Cells]", columns_of(table)))
    return FileTable(columns, range(1, len(table) + 1), notes=(*notes, *lost))


def _seconds(intervals: Any) -> list[float | None]:
    """pyarrow gives the bytes of their months, days and milliseconds."""

    def in_seconds(cell: bytes) -> float:
        months, days, milliseconds = struct.unpack("<3I", cell)
        return float(months * SECONDS["mons"] + days * SECONDS["days"] + milliseconds / 1000)

    return [None if cell is None else in_seconds(cell) for cell in intervals.to_pylist()]


def _as_in_pandas(table: Any, described: Any) -> tuple[dict[str, Cells], list[str]]:
    """Periods and intervals, which are stored as bare numbers, or else notes on them."""
    kinds = {
        name: kind
        for column in described
        if (kind := str(column.get("numpy_type"))).startswith(("period[", "interval["))
        and (name := column.get("field_name")) in table.column_names
    }
    try:
        dtypes = {n: import_module("pandas").api.types.pandas_dtype(k) for n, k in kinds.items()}
    except ImportError, TypeError:  # the second if it does not know the period's frequency
        return {}, [
            f"read {name!r} as plain numbers, since its type {kind} needs pandas; install that"
            for name, kind in kinds.items()
        ]
    return {n: cells_of(n, dtype.__from_arrow__(table[n])) for n, dtype in dtypes.items()}, []
