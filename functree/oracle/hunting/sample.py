"""A small table in plain Python, as a builder under test receives it."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import Self, final

from attrs import evolve, frozen

from functree.data.building import dataset
from functree.data.dataset import Dataset
from functree.explaining.alignment import in_columns
from functree.values.cell import sort_key


@final
@frozen
class Sample:
    """Each row has one cell for each of `names`, None where missing, and then its target.

    The `numeric` features hold floats and the others text.
    """

    names: tuple[str, ...]
    rows: tuple[tuple[Hashable, ...], ...]
    numeric: tuple[str, ...] = ()
    weights: tuple[float, ...] | None = None

    @property
    def categorical(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.numeric)

    def dataset(self) -> Dataset[Hashable]:
        return dataset(
            self.rows,
            names=self.names,
            numeric=self.numeric,
            categorical=self.categorical,
            weights=self.weights,
        )

    def take(self, positions: Iterable[int]) -> Self:
        """The rows at these positions, which may repeat."""
        at = list(positions)
        weights = self.weights and tuple(self.weights[i] for i in at)
        return evolve(self, rows=tuple(self.rows[i] for i in at), weights=weights)

    def select(self, names: Sequence[str]) -> Self:
        """These features, in this order."""
        at = [*map(self.names.index, names), -1]
        rows = tuple(tuple(row[i] for i in at) for row in self.rows)
        numeric = tuple(name for name in names if name in self.numeric)
        return evolve(self, names=tuple(names), rows=rows, numeric=numeric)

    def recoded(self, at: int, values: Iterable[Hashable]) -> Self:
        """With these values in place of those of one column, from the lowest up."""
        known = sorted({row[at] for row in self.rows} - {None}, key=sort_key)
        new = dict(zip(known, values, strict=False))
        rows = tuple((*row[:at], new.get(row[at]), *row[at + 1 :]) for row in self.rows)
        return evolve(self, rows=rows)

    def ranked(self) -> Self:
        """With each number replaced by its rank in its column."""
        rows = self.rows
        for at in map(self.names.index, self.numeric):
            rows = evolve(self, rows=rows).recoded(at, map(float, count())).rows
        return evolve(self, rows=rows)

    def __str__(self) -> str:
        lines = [["row", *self.names, "target", *["weight"] * bool(self.weights)]]
        for i, row in enumerate(self.rows):
            lines.append(list(map(repr, [i + 1, *row, *(self.weights or ())[i : i + 1]])))
        return "\n".join(in_columns(lines, left=range(len(lines[0]))))
