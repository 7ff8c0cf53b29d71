"""The check on the functions that callers pass in."""

from functree.values.errors import OptionError


def require_function(name: str, function: object, of: str) -> None:
    if not callable(function):
        raise OptionError(f"{name} is {function!r:.60}; give a function of {of}")
