"""What functree raises. Each message names the place and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class FunctreeError(ValueError):
    """The base of every error that bad input causes."""


class DataError(FunctreeError):
    """A table, file or row cannot be used as it is."""


class OptionError(FunctreeError):
    """An option is out of range, or makes no sense with the others."""


class ModelError(FunctreeError):
    """A tree is damaged, too new, or cannot do what was asked of it."""


class FunctreeWarning(UserWarning):
    """Something was guessed, left out or not recognised, and the result may not be as meant."""


def suggestion(wrong: str, names: Iterable[str]) -> str:
    """The remedy for a misspelt name.

    >>> suggestion("colour", ["color", "size"])
    "did you mean 'color'?"
    """
    known = list(names)
    if close := get_close_matches(str(wrong), known, n=1):
        return f"did you mean {close[0]!r}?"
    listed = ", ".join(map(repr, known[:12])) + (", ..." if len(known) > 12 else "")
    return f"choose from {listed}" if known else "there are none"
