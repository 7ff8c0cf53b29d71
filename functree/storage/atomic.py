"""Writing a file whole or not at all."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path

from functree.values.errors import FunctreeError


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8. A failure leaves what was there; links and permissions are kept."""
    try:
        _write(Path(path), text.encode())
    except (OSError, ValueError, TypeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise FunctreeError(f"cannot write {str(path)!r}: {reason}; choose another path") from error


def _write(path: Path, content: bytes) -> None:
    try:
        old = path.stat()
    except FileNotFoundError:
        return _replace(path.resolve(), content, None)
    stream = _standard_stream(old)
    if stream is None and stat.S_ISREG(old.st_mode):
        if not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return _replace(path.resolve(), content, stat.S_IMODE(old.st_mode))
    with open(path if stream is None else os.dup(stream), "wb") as file:
        file.write(content)
    return None


def _standard_stream(status: os.stat_result) -> int | None:
    """Where /dev/stdout leads to a file, replacing that would lose what the shell put there."""
    for stream in (1, 2):
        with suppress(OSError):
            if os.path.samestat(status, os.fstat(stream)):
                return stream
    return None


def _replace(path: Path, content: bytes, mode: int | None) -> None:
    draft = path.with_name(f".functree-{os.urandom(8).hex()}")
    first_mode = 0o666 if mode is None else mode  # less the umask, so never more open than before
    try:
        with open(draft, "xb", opener=lambda name, how: os.open(name, how, first_mode)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
