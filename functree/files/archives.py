"""What a compressed file holds, or an archive of one file."""

import io
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import PurePosixPath
lazy import tarfile
lazy import zipfile

from functree.values.errors import DataError

MOST_UNPACKED = 1 << 30
ZIP = b"PK\x03\x04"
_COMPRESSIONS = {
    "gzip": rb"\x1f\x8b",
    "lzma": rb"\xfd7zXZ\0",
    "bz2": rb"BZh[1-9]1AY&SY",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # pzstd begins with a frame to skip
}


def unpacked(content: bytes) -> bytes:
    """An archive may be compressed, and so may the file in it. Anything else stays as it is."""
    inner = _decompressed(_extracted(_decompressed(content)))
    if inner is not content and _extracted(inner) is not inner:
        raise DataError("the archive holds another archive; unpack it first")
    return inner


def is_data(path: Sequence[str]) -> bool:
    """As opposed to what programs put beside it, such as _SUCCESS and __MACOSX."""
    return not any(part.startswith(("_", ".")) for part in path)


def _decompressed(content: bytes) -> bytes:
    for name, magic in _COMPRESSIONS.items():
        if re.match(magic, content):
            packed = import_module(f"compression.{name}").open(io.BytesIO(content))
            content = packed.read(MOST_UNPACKED + 1)
            _require_small(len(content))
    return content


def _extracted(content: bytes) -> bytes:
    """A workbook is a zip archive too, and stays whole."""
    if content[257:263] in (b"ustar\0", b"ustar ") and b"\0" in content[:100]:
        with tarfile.open(fileobj=io.BytesIO(content)) as tar:
            member = tar.getmember(_lone([entry.name for entry in tar if entry.isfile()]))
            return content[member.offset_data :][: member.size]
    if content.startswith(ZIP):
        archive = zipfile.ZipFile(io.BytesIO(content))
        _require_small(sum(entry.file_size for entry in archive.infolist()))
        if not {"[Content_Types].xml", "mimetype"}.intersection(archive.namelist()):
            return archive.read(_lone([n for n in archive.namelist() if not n.endswith("/")]))
    return content


def _require_small(size: int) -> None:
    if size > MOST_UNPACKED:
        raise DataError("the file unpacks to more than 1 GiB; unpack it first")


def _lone(names: Sequence[str]) -> str:
    if len(found := [name for name in names if is_data(PurePosixPath(name).parts)]) != 1:
        raise DataError(f"the archive holds {found!r:.200}; unpack it, and give one file")
    return found[0]
