"""The options that settle what a file leaves open."""

import codecs
import re
from collections.abc import Iterable
from typing import TypedDict

from attrs import field, frozen

from functree.values.algorithm import require_count
from functree.values.errors import OptionError
from functree.values.formats import DateOrder, Mark


class FileOptions(TypedDict, total=False):
    """Each is worked out from the file unless it is given."""

    encoding: str | None
    separator: str | None
    decimal: Mark | None
    dates: DateOrder | None
    missing: str | float | Iterable[str | float]
    header: bool | None
    quotes: bool | None
    skip: int | None
    footer: int | None
    sheet: str | None


def _markers(given: str | float | Iterable[str | float]) -> frozenset[str]:
    markers = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return frozenset(map(_spelt, markers))


def _spelt(marker: str | float) -> str:
    """A float gets no point that could be taken for a thousands separator."""
    text = str(marker).strip()
    return f"{text}0" if not isinstance(marker, str) and re.search(r"\.\d{3}$", text) else text


@frozen(kw_only=True)
class Settings:
    """`FileOptions`, checked and with their defaults."""

    encoding: str | None = None
    separator: str | None = None
    decimal: Mark | None = None
    dates: DateOrder | None = None
    missing: frozenset[str] = field(default=(), converter=_markers)
    header: bool | None = None
    quotes: bool | None = None
    skip: int | None = None
    footer: int | None = None
    sheet: str | None = None

    def __attrs_post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"decimal= is {self.decimal!r}; give '.' or ','")
        if self.dates not in (None, "dmy", "mdy", "ymd"):
            raise OptionError(f"dates= is {self.dates!r}; give 'dmy', 'mdy' or 'ymd'")
        for option, given in (("header", self.header), ("quotes", self.quotes)):
            if not isinstance(given, bool | None):
                raise OptionError(f"{option}= is {given!r}; give True or False")
        if self.separator is not None and not _can_separate(self.separator):
            raise OptionError(f"separator= is {self.separator!r}; give one character, such as ';'")
        for option, lines in (("skip", self.skip), ("footer", self.footer)):
            if lines is not None:
                require_count(option, lines, least=0)
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError, TypeError, ValueError:
            raise OptionError(
                f"encoding= is {self.encoding!r}; give a name such as 'utf-8' or 'cp1252'"
            ) from None


def _can_separate(separator: object) -> bool:
    return isinstance(separator, str) and len(separator) == 1 and separator not in '"\r\n\0'
