"""Which columns of a table are the target or have another use, and so are no features."""

import warnings
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import count
from typing import Any, cast

from functree.data import encoding
from functree.data.column import Column
from functree.data.dataset import Names, listed_names
from functree.data.encoding import Cells
from functree.data.source import cells_of
from functree.values.errors import DataError, FunctreeWarning, suggestion


def chosen(option: str, names: Names, table: Collection[str]) -> list[str]:
    listed = listed_names(option, names)
    for name in listed:
        if name not in table:
            raise DataError(f"{option}=: no column is named {name!r}; {suggestion(name, table)}")
    return listed


def column_meant(option: str, given: object, table: Mapping[str, Cells]) -> str | None:
    """The one that an option names, or whose own series it was given."""
    if isinstance(given, str):
        return chosen(option, given, table)[0]
    name = None if isinstance(given, Column) else getattr(given, "name", None)
    if name is None or (name := str(name)) not in table:
        return None
    ours = _typed(name, table[name])
    return name if ours is not None and ours == _typed(name, cells_of(name, given)) else None


def warn_of_namesake(target: object, features: Collection[str]) -> None:
    """A series keeps its name through arithmetic, as `df.delay > 15` does."""
    name = None if isinstance(target, Column) else getattr(target, "name", None)
    if isinstance(name, str) and name in features:
        warnings.warn(
            f"the target has the name of the feature {name!r}; if it was made from that, "
            f"give ignore={name!r}",
            FunctreeWarning,
            stacklevel=3,
        )


def warn_of_other_order(source: object, **given: object) -> None:
    """pandas would match a series by its index, and here it is matched by position."""
    if not hasattr(type(source), "iloc"):
        return
    ours = cast("Any", source).index
    for option, series in given.items():
        theirs = cast("Any", series).index if hasattr(type(series), "iloc") else ours
        if theirs is not ours and not theirs.equals(ours) and _is_reordered(theirs, ours):
            warnings.warn(
                f"{option}= has the frame's index in another order, and is matched by position; "
                "to match by index, give its .loc[frame.index]",
                FunctreeWarning,
                stacklevel=3,
            )


def _is_reordered(labels: Iterable[Hashable], original: Iterable[Hashable]) -> bool:
    place = dict(zip(original, count()))
    order = [place.get(label, -1) for label in labels]
    return order != sorted(order) == list(range(len(order)))


def _typed(name: str, cells: Cells) -> Column | None:
    """What will not do for a feature may do for groups or classes."""
    for convert in (encoding.inferred, encoding.categorical):
        with suppress(DataError):
            return convert(name, cells)
    return None
