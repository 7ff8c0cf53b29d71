"""What an exception from the code under test means."""

import sysconfig
from functools import lru_cache
from pathlib import Path
from traceback import walk_tb

from functree.oracle.report import Finding

_PLUMBING = {"numpy", "pandas", "scipy"}


class Declined(Exception):
    """A builder raises this for a table that it does not take, such as one with a single class."""


class Misbehaved(Exception):
    """A program under test failed. The arguments say how, in full and in a word or two."""


def crash(error: Exception, wanted: str) -> Finding:
    """Placed at the last line that is not plumbing, and at the last in the file first called."""
    if isinstance(error, Misbehaved):
        return Finding("crash", (), error.args[0], wanted, rule=error.args[1])
    lines = ((frame.f_code, line) for frame, line in walk_tb(error.__traceback__))
    own = [(code, line) for code, line in lines if not _is_plumbing(code.co_filename)]
    called = [(code, line) for code, line in own if code.co_filename == own[0][0].co_filename]
    places = [f"{c.co_filename}, line {line}, in {c.co_name}" for c, line in own[-1:] + called[-1:]]
    where = ", from ".join(dict.fromkeys(places))
    found = f"{type(error).__name__}: {error!s:.300}" + (f" ({where})" if where else "")
    # The stack may run out on any line.
    site = [] if isinstance(error, RecursionError) else places[:1]
    return Finding("crash", (), found, wanted, rule=" at ".join([type(error).__name__, *site]))


@lru_cache
def _is_plumbing(file: str) -> bool:
    path = Path(file)
    if path.is_relative_to(Path(__file__).parent):
        return True
    if "site-packages" in path.parts:
        return not _PLUMBING.isdisjoint(path.parts)
    return path.is_relative_to(sysconfig.get_path("stdlib"))
