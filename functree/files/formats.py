"""The table in a file of any format. Its first bytes tell which, so a pipe works as a path does."""

import io
import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import IO, TypeAlias

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.encoding import Cells
from functree.data.source import columns_of
from functree.files.delimited import delimited_table
from functree.files.options import Settings
from functree.files.table import Table, Text
from functree.values.errors import DataError, FunctreeError

File: TypeAlias = str | os.PathLike[str] | IO[bytes]

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Short files fit too many of the others equally well, so those take `encoding=`.
_ENCODINGS = (*_UNICODE, "gb18030", "cp1252")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARFF = re.compile(r"(?:\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
_ARFF_TYPE = r"""(?im)^(\s*@attribute\s+(?:'[^'\n]*'|"[^"\n]*"|[^\s'"]+)\s+){}\b.*$"""


def table_in(file: File, settings: Settings, known: Collection[str]) -> Table:
    """The table, whose header is expected to hold the `known` names."""
    content = _content(file)
    if content.startswith(_WORKBOOKS):
        from functree.files.workbook import workbook_table

        with _parsing("a workbook"):
            return workbook_table(content, settings, known)
    if content.startswith(b"PAR1") and b"\0" in content:
        return _parquet_table(content)
    text, notes = _decoded(content, settings.encoding)
    del content
    table = _arff_table(text) if _ARFF.match(text) else delimited_table(text, settings, known)
    return evolve(table, notes=(*notes, *table.notes))


def _content(file: File) -> bytes:
    try:
        if isinstance(file, str | os.PathLike):
            return Path(file).expanduser().read_bytes()
        if hasattr(file, "read") and isinstance(content := file.read(), bytes):
            return content
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {str(file)!r}: {reason}; check the path") from None
    raise DataError(
        f"a {type(file).__name__} is not a path or a binary file; for a table in memory, "
        "use dataset()"
    )


def _decoded(content: bytes, name: str | None) -> tuple[str, list[str]]:
    import chardet

    detect = partial(chardet.detect, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    found = name or detect(content)["encoding"] or "utf-8"  # no verdict if control codes abound
    try:
        text = content.decode(found).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"line {line} is not {found} text; give the right encoding=, "
            "or save the file as CSV, Excel or Parquet"
        ) from None
    certain = name or found.lower() in _UNICODE
    return text, [] if certain else [f"took the text for {found}; encoding= names another"]


def _parquet_table(content: bytes) -> Table:
    parquet = _optional("pyarrow.parquet", "parquet")
    with _parsing("Parquet"):
        frame = parquet.ParquetFile(io.BytesIO(content)).read()
        row_names = [name for name in frame.column_names if name.startswith("__index_level_")]
    return Table(columns_of(frame.drop_columns(row_names)), range(1, len(frame) + 1))


def _arff_table(text: str) -> Table:
    arff = _optional("arff", "arff")
    text = re.sub(r"\r\n?", "\n", text)
    # The library refuses dates and truncates integers, which Weka reads as any other number.
    for declared, readable in (("date", "string"), ("integer", "numeric")):
        text = re.sub(_ARFF_TYPE.format(declared), rf"\1{readable}", text)
    with _parsing("ARFF"):
        parsed = arff.loads(text)
    if not (rows := parsed["data"]):
        raise DataError("no rows follow @data; give at least one")
    attributes = zip(parsed["attributes"], zip(*rows, strict=True), strict=True)
    columns = {name: _arff_column(name, kind, cells) for (name, kind), cells in attributes}
    return Table(columns, range(1, len(rows) + 1))


def _arff_column(name: str, kind: object, cells: tuple[str | None, ...]) -> Text | Cells:
    if kind == "STRING":
        return Text("\0".join((cell or "").replace("\0", "") for cell in cells))
    if isinstance(kind, list):
        return encoding.categorical(name, cells)
    values = np.array(cells, np.float64)
    whole = not (np.isinf(values) | (values > np.floor(values))).any()
    return encoding.from_floats(name, values, integers=whole)


def _optional(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError:
        raise FunctreeError(
            f'this format needs the extra {extra!r}; run pip install ".[{extra}]" in the checkout'
        ) from None


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    """Whatever a library raises on a damaged file, down to a Rust panic, is bad input."""
    try:
        yield
    except (FunctreeError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:
        try:
            reason = " ".join(str(error).split())
        except (TypeError, ValueError):  # the ARFF library formats the bad line as a template
            reason = f"line {getattr(error, 'line', '?')}"
        raise DataError(
            f"the file cannot be read as {what}: {reason!r:.200}; correct it or save it again"
        ) from None
