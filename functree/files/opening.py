"""The table in a file of any format. Its first bytes tell which, so a pipe works as a path does.

The library for a format is imported when a file needs it, to keep the package quick to import.
"""

import io
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

lazy import chardet

from functree.files.archives import ZIP, is_data, unpacked
from functree.files.arff import ARFF, arff_table
from functree.files.delimited import delimited_table
from functree.files.options import Settings
from functree.files.parquet import parquet_table
from functree.files.table import FileTable
from functree.files.workbook import workbook_table
from functree.values.errors import DataError, FunctreeError

type File = str | os.PathLike[str] | IO[bytes]

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_PART = re.compile(r"part|^data_\d")
_MARKUP = re.compile(
    r'\s*(?:(?:\[\s*)?\{\s*"[^"\n]*": ?|<(?:\?xml|!doctype|html|table)\b)', re.IGNORECASE
)


def table_in(file: File, settings: Settings, known: Collection[str]) -> FileTable:
    """The table, whose header is expected to hold the `known` names."""
    known = frozenset(known)
    if isinstance(file, str | os.PathLike) and os.path.isdir(folder := os.path.expanduser(file)):
        return _folder_table(Path(folder), settings, known)
    content = _unpacked(_content(file))
    if content.startswith((ZIP, _OLD_EXCEL)):
        with _parsing("a workbook"):
            return workbook_table(content, settings, known)
    if _is_parquet(content):
        with _parsing("Parquet"):
            return parquet_table(content, known)
    text, notes = _decoded(content, settings.encoding)
    del content
    if _MARKUP.match(text):
        raise DataError("the file is JSON, HTML or XML; save the table as CSV, Excel or Parquet")
    table = arff_table(text) if ARFF.match(text) else delimited_table(text, settings, known)
    return table.noted(*notes)


def _folder_table(folder: Path, settings: Settings, known: Collection[str]) -> FileTable:
    """The parts of one table, as Spark, Dask, DuckDB and Arrow write them."""
    files = sorted(path for path in folder.rglob("*") if is_data(path.relative_to(folder).parts))
    files = [path for path in files if path.is_file() and path.stat().st_size]
    if files and all(_is_parquet(_content(path, 4096)) for path in files):
        with _parsing("Parquet"):
            return parquet_table(folder, known)
    if not files or not all(path.parent == folder and _PART.search(path.name) for path in files):
        raise DataError(
            f"cannot read {str(folder)!r}: it is a folder, but not of the parts of one table; "
            "give the path of a file"
        )
    first, *others = (_unpacked(_content(path)).removesuffix(b"\n") for path in files)

    def joined(parts: Iterable[bytes]) -> FileTable:
        return table_in(io.BytesIO(b"\n".join([first, *filter(None, parts)])), settings, known)

    if {part.partition(b"\n")[0] for part in others} == {first.partition(b"\n")[0]}:
        table = joined(part.partition(b"\n")[2] for part in others)
        if table.header:  # else the parts merely begin with equal rows
            return table
    return joined(others)


def _content(file: File, size: int = -1) -> bytes:
    try:
        if isinstance(file, str | os.PathLike):
            with Path(file).expanduser().open("rb") as opened:
                return opened.read(size)
        if hasattr(file, "read") and isinstance(content := file.read(), bytes):
            return content
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"cannot read {str(file)!r}: {reason}; check the path") from None
    raise DataError(
        f"a {type(file).__name__} is not a path or a binary file; for a table in memory, "
        "use dataset()"
    )


def _unpacked(content: bytes) -> bytes:
    with _parsing("an archive"):
        return unpacked(content)


def _is_parquet(content: bytes) -> bool:
    return content.startswith(b"PAR1") and b"\0" in content


def _decoded(content: bytes, name: str | None) -> tuple[str, list[str]]:
    """The text, with each line ending in a line feed."""
    era, size = chardet.EncodingEra.MODERN_WEB, len(content) + 1
    # There is no verdict if control codes abound.
    found = name or chardet.detect(content, encoding_era=era, max_bytes=size)["encoding"] or "utf-8"
    try:
        text = content.decode(found).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DataError(
            f"line {line} is not {found} text; give the right encoding=, "
            "or save the file as CSV, Excel or Parquet"
        ) from None
    if "\r" in text:
        text = text.replace("\r\r\n", "\n") if "\r\r\n" in text[: 1 << 16] else text
        text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    certain = name or found.lower().startswith(("ascii", "utf"))
    return text, [] if certain else [f"took the text for {found}; encoding= names another"]


@contextmanager
def _parsing(what: str) -> Iterator[None]:
    """Whatever a library raises on a damaged file, down to a Rust panic, is bad input."""
    try:
        yield
    except FunctreeError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    except BaseException as error:
        reason = " ".join(str(error).split())
        raise DataError(
            f"the file cannot be read as {what}: {reason!r:.200}; correct it or save it again"
        ) from None
