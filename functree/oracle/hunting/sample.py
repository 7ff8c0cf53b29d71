"""A small table in plain Python, as a builder under test receives it."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Self, final

from attrs import evolve, frozen

from functree.data.building import dataset
from functree.data.dataset import Dataset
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

    def ranked(self) -> Self:
        """With each number replaced by its rank in its column."""
        columns = list(zip(*self.rows, strict=True))
        for at in map(self.names.index, self.numeric):
            order = sorted(set(columns[at]) - {None}, key=sort_key)
            columns[at] = tuple(None if x is None else float(order.index(x)) for x in columns[at])
        return evolve(self, rows=tuple(zip(*columns, strict=True)))

    def __str__(self) -> str:
        columns = [
            [name, *map(repr, cells)]
            for name, cells in zip(
                [*self.names, "target"], zip(*self.rows, strict=True), strict=True
            )
        ]
        if self.weights:
            columns.append(["weight", *map(repr, self.weights)])
        padded = [[cell.ljust(max(map(len, column))) for cell in column] for column in columns]
        return "\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True))
