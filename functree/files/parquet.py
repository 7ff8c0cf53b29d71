"""Parquet files, and folders of them."""

import io
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from functree.data.source import columns_of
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
    else:
        table = parquet.ParquetFile(io.BytesIO(source), **options).read()
        stored = table.column_names
    frame = table.schema.pandas_metadata or {}
    # Columns from the names of folders come last, where one would be taken for the target.
    order = [column.get("field_name") for column in frame.get("columns", ())] or stored
    if len(stored) < table.num_columns:
        places = {name: i for i, name in enumerate(order)}
        table = table.select(sorted(table.column_names, key=lambda name: places.get(name, -1)))
    index = frame.get("index_columns", ())
    wanted = set(map(casefolded, known))
    unused = [
        name for name in table.column_names if name in index and casefolded(name) not in wanted
    ]
    named = [name for name in unused if not name.startswith("__index_level_")]
    notes = tuple(f"left out {name!r}, which was the frame's index" for name in named)
    return FileTable(columns_of(table.drop_columns(unused)), range(1, len(table) + 1), notes=notes)
