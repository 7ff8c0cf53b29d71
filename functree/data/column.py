"""Typed columns. Their cells live in `bytes`, so nothing can change them."""

from collections.abc import Hashable, Sequence
from typing import final

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from functree.kernels.types import Floats, Ints, Mask
from functree.values.cell import to_date

type Codes = NDArray[np.integer]

_SAMPLE = 1024


@final
@frozen
class Numeric:
    """Floats, NaN where missing. With `dates` they count seconds from 1970 UTC.

    `declared` is set by `numeric=`, and `integers` when the cells were given as ints.
    """

    name: str
    buffer: bytes = field(repr=False)
    dates: bool = False
    declared: bool = False
    integers: bool = field(default=False, eq=False)

    @property
    def values(self) -> Floats:
        return np.frombuffer(self.buffer)

    @property
    def missing(self) -> Mask:
        return np.isnan(self.values)

    def __len__(self) -> int:
        return len(self.buffer) // 8

    def take(self, rows: Ints) -> Numeric:
        return evolve(self, buffer=self.values.take(rows).tobytes())

    def cells(self) -> list[Hashable]:
        """Python values, None where missing."""
        convert = to_date if self.dates else int if self.integers else float
        return [convert(x) if x == x else None for x in self.values.tolist()]


@final
@frozen
class Categorical:
    """Codes into `categories`: the values that occur, sorted, with None last if any is missing.

    An ordered column lists its `levels` from the lowest up, whether or not they occur.
    """

    name: str
    buffer: bytes = field(repr=False)
    categories: tuple[Hashable, ...]
    levels: tuple[Hashable, ...] = ()

    @property
    def codes(self) -> Codes:
        return np.frombuffer(self.buffer, code_type(len(self.categories)))

    @property
    def missing(self) -> Mask:
        if self.categories[-1:] != (None,):
            return np.zeros(len(self), bool)
        return np.equal(self.codes, len(self.categories) - 1)

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Ints) -> Categorical:
        taken = occurring(self.name, self.codes.take(rows), self.categories)
        return evolve(taken, levels=self.levels) if self.levels else taken

    def cells(self) -> list[Hashable]:
        """Python values, None where missing."""
        return list(map(self.categories.__getitem__, self.codes.tolist()))


Column = Numeric | Categorical


def code_type(count: int) -> type[np.integer]:
    return np.uint8 if count <= 1 << 8 else np.uint16 if count <= 1 << 16 else np.int32


def occurring(name: str, codes: Codes, categories: Sequence[Hashable]) -> Categorical:
    """The column of `codes` into sorted `categories`, less the categories that do not occur."""
    for sample in (codes[:_SAMPLE], codes) if len(codes) > _SAMPLE else (codes,):
        if len(used := np.bincount(sample).nonzero()[0]) == len(categories):
            break  # often the first rows have them all
    if len(used) < len(categories):
        renumbered = np.zeros(len(categories), code_type(len(used)))
        renumbered[used] = np.arange(len(used))
        codes, categories = renumbered.take(codes), [categories[i] for i in used.tolist()]
    return Categorical(name, codes.astype(code_type(len(used))).tobytes(), tuple(categories))


def numbers_in(column: Column) -> Floats:
    """An ordered category counts as the place of its level."""
    if isinstance(column, Numeric):
        return column.values
    place = {level: float(i) for i, level in enumerate(column.levels)}
    return np.array([place.get(category, np.nan) for category in column.categories])[column.codes]
