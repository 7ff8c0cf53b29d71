"""A dataset out of a file."""

import csv
from collections.abc import Hashable
from os import PathLike

from functree.values.dataset import Dataset, Names, Weights, dataset


def read(
    path: str | PathLike[str],
    *,
    label: type[Hashable] = object,
    target: str | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ignore: Names = (),
    weights: Weights = None,
) -> Dataset[Hashable]:
    """The table in a CSV file."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        table = {name: _typed(cells) for name, *cells in zip(*csv.reader(file), strict=True)}
    return dataset(
        table,
        label=label,
        target=target,
        categorical=categorical,
        numeric=numeric,
        ignore=ignore,
        weights=weights,
    )


def _typed(cells: list[str]) -> list[object]:
    for number in (int, float):
        try:
            return [number(cell) if cell else None for cell in cells]
        except ValueError:
            pass
    return list(cells)
