"""Fitting text into a picture whose font is not known until it is shown."""

import re
import unicodedata
from functools import lru_cache

from functree.values.errors import OptionError

FONT = "Helvetica, Arial, sans-serif"

_MOST_LINES = 8
_WORD = re.compile(r"… \d+ more\S*(?: \*$)?|[^ _/]+?-(?=[^\W\d])|[^ _/]+(?: \*$|[ _/]*)|[ _/]+")


@lru_cache(maxsize=1 << 12)
def width(text: str) -> float:
    """In ems, erring on the wide side of the common sans-serif fonts."""
    return sum(map(_width, text))


@lru_cache(maxsize=1 << 12)
def wrapped(text: str, ems: float) -> tuple[str, ...]:
    """The text in a few lines of at most this width, with "…" for the middle of a very long one.

    >>> wrapped("one two three", 5), wrapped("有自己的房子", 4)
    (('one two', 'three'), ('有自己的', '房子'))
    >>> wrapped("in {no-recurrence, -1}", 8)
    ('in {no-', 'recurrence, -1}')
    """
    if text.isascii() and len(text) <= ems:  # none of those characters is wider than an em
        return (text.rstrip(),)
    lines, room = [""], ems
    for word in _WORD.findall(text):
        for piece in (word,) if width(word.rstrip()) <= ems else word:
            if width(piece.rstrip()) > room:
                lines.append("")
                room = ems
            lines[-1] += piece
            room -= width(piece)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = ["…"]
    return tuple(map(str.rstrip, lines))


def require_font(font: object) -> None:
    if not isinstance(font, str) or not re.fullmatch(r"[\w ,.'\"+-]+", font):
        raise OptionError(f"font is {font!r:.60}; give family names, as in 'Noto Sans, serif'")


@lru_cache(maxsize=1 << 12)
def _width(character: str) -> float:
    if unicodedata.combining(character):
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.3 if unicodedata.category(character) == "So" else 1  # emoji overflow the em
    if character in " .,:;'|!ijl":
        return 0.31
    if character in "()[]{}frtI-/":
        return 0.41
    if character in "mwMW@%…ЖШЩЮжшщюмф":
        return 0.98
    return 0.78 if character.isupper() or character in "&<>=+#≈" else 0.61
