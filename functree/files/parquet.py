"""Parquet files, and folders of them."""

import io
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from functree.data.source import columns_of
from functree.files.table import FileTable, folded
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
        table = parquet.read_table(source.resolve(), **options)
    else:
        table = parquet.ParquetFile(io.BytesIO(source), **options).read()
    index = (table.schema.pandas_metadata or {}).get("index_columns", ())
    wanted = set(map(folded, known))
    unused = [name for name in table.column_names if name in index and folded(name) not in wanted]
    named = [name for name in unused if not name.startswith("__index_level_")]
    notes = tuple(f"left out {name!r}, which was the frame's index" for name in named)
    return FileTable(columns_of(table.drop_columns(unused)), range(1, len(table) + 1), notes=notes)
