"""A dataset as the grower reads it: every cell replaced by its rank in its column."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from attrs import fields, frozen
from numpy.typing import NDArray

from functree.data.column import Categorical, Codes, Column, Floats, Ints, Numeric, code_type
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of, features_for, measurements_of, schema_of
from functree.growing import logs
from functree.growing.arrays import before
from functree.measures.exact import MOST_EXACT_WEIGHT
from functree.values.algorithm import Algorithm, Regression, require_algorithm
from functree.values.summary import Schema
from functree.workers import blocks, workers

Weights: TypeAlias = NDArray[np.intp | np.float64]  # ints if all are whole

_COMPLETE, _INCOMPLETE, _CATEGORICAL = range(3)


@frozen(eq=False, slots=False)
class Problem:
    """The columns are regrouped as lanes: complete numeric, other numeric, then categorical.

    A number's rank is its place among its column's distinct values, or `missing`. A category's is
    its code. `ranks` ends with a constant lane, number -1, that stands for no column.
    """

    algorithm: Algorithm
    data: Dataset[Hashable]
    schema: Schema[Hashable]
    lanes: tuple[Column, ...]
    complete: int  # how many lanes are numeric with nothing missing
    numeric: int
    position: Ints  # of each lane among the features
    ranks: Codes
    value_count: Ints  # of each lane, missing being one
    missing: int  # all ones in binary, and above every number's rank
    tied: bool  # whether a rank can repeat in a numeric lane
    classes: Codes  # empty in regression
    measurements: Floats  # empty in classification
    weights: Weights | None
    exact: bool  # whether near ties are settled in exact arithmetic
    n_log_n: Ints

    def ranks_at(self, lane: Ints, node: Ints, rows: Ints) -> Codes:
        """Each case's rank in its node's lane. `lane` may hold several lines."""
        cells = (lane * self.ranks.shape[1]).take(node, axis=-1)
        cells += rows
        ranks: Codes = self.ranks.take(cells, mode="wrap")
        return ranks

    @cached_property
    def cells(self) -> list[Sequence[float]]:
        """Of each numeric lane."""
        return [memoryview(lane.buffer).cast("d") for lane in self.lanes[: self.numeric]]

    @cached_property
    def by_rank(self) -> list[Floats]:
        """The known values of each numeric lane, ascending."""
        ordered = [np.unique(np.asarray(cells)) for cells in self.cells]
        return [values[~np.isnan(values)] for values in ordered]

    @cached_property
    def uncommon(self) -> Floats:
        """For each numeric lane, the share of the rows that lack its most common value."""
        most = [np.bincount(ranks).max() for ranks in self.ranks[: self.numeric]]
        return 1 - np.array(most, np.float64) / len(self.data)

    @cached_property
    def categories(self) -> NDArray[np.object_]:
        """Those of all lanes, end to end. A lane's start at its `first_category`."""
        listed = [
            c for lane in self.lanes if isinstance(lane, Categorical) for c in lane.categories
        ]
        return np.fromiter(listed, object, len(listed))

    @cached_property
    def singletons(self) -> NDArray[np.object_]:
        return np.fromiter(zip(self.categories), object, len(self.categories))

    @cached_property
    def first_category(self) -> Ints:
        return before(self.value_count) - int(self.value_count[: self.numeric].sum())

    @cached_property
    def most_categories(self) -> int:
        return int(self.value_count[self.numeric :].max())

    @cached_property
    def missing_code(self) -> Ints:
        """The rank of a missing value in each lane, or -1 where none is missing."""
        ends = [isinstance(c, Categorical) and c.categories[-1] is None for c in self.lanes]
        codes = np.where(ends, self.value_count - 1, -1)
        codes[self.complete : self.numeric] = self.missing
        return codes

    @cached_property
    def any_missing(self) -> bool:
        return bool((self.missing_code >= 0).any())

    def __reduce__(self) -> tuple[object, ...]:
        return Problem, tuple(getattr(self, field.name) for field in fields(Problem))


def prepare(data: Dataset[Hashable], algorithm: Algorithm) -> Problem:
    """O(cells × log rows), once for any number of trees."""
    require_dataset(data)
    require_algorithm(algorithm)
    size, columns = len(data), features_for(data, algorithm)
    target = None if isinstance(algorithm, Regression) else classes_of(data)
    kinds = list(map(_kind, columns))
    position = sorted(range(len(columns)), key=kinds.__getitem__)
    lanes, numeric = (
        tuple(map(columns.__getitem__, position)),
        len(kinds) - kinds.count(_CATEGORICAL),
    )
    ranks, value_count = _ranked(lanes, numeric, size)
    counts = value_count[:numeric].tolist()
    missing = (1 << max(counts, default=0).bit_length()) - 1
    for lane in range(kinds.count(_COMPLETE), numeric):
        ranks[lane][ranks[lane] == counts[lane] - 1] = missing

    whole = data.whole_weights
    weights: Weights | None = data.row_weights if data.weights or data.counts else None
    if whole and weights is not None:
        weights = weights.astype(np.intp)
    total = size if weights is None else int(weights.sum())
    counted = whole and target is not None
    return Problem(
        algorithm=algorithm,
        data=data,
        schema=schema_of(data, () if target is None else target.categories, columns),
        lanes=lanes,
        complete=kinds.count(_COMPLETE),
        numeric=numeric,
        position=np.array(position, np.intp),
        ranks=ranks,
        value_count=value_count,
        missing=missing,
        tied=min(counts, default=size) < size,
        classes=np.empty(0, np.uint8) if target is None else target.codes,
        measurements=measurements_of(data) if target is None else np.empty(0),
        weights=weights,
        exact=counted and total <= MOST_EXACT_WEIGHT,
        n_log_n=logs.n_log_n_table(min(total, 16 * size, logs.LARGEST) if counted else 0),
    )


def _kind(column: Column) -> int:
    if isinstance(column, Categorical):
        return _CATEGORICAL
    return _INCOMPLETE if column.any_missing else _COMPLETE


def _ranked(lanes: tuple[Column, ...], numeric: int, size: int) -> tuple[Codes, Ints]:
    counts = [0 if isinstance(lane, Numeric) else len(lane.categories) for lane in lanes]
    value_count = np.array(counts, np.intp)
    ranks = np.zeros((len(lanes) + 1, size), np.uint32 if numeric else code_type(max([0, *counts])))
    for i, lane in enumerate(lanes):
        if isinstance(lane, Categorical):
            ranks[i] = lane.codes

    def rank(block: slice) -> None:
        # Integers in the floats' order, NaN last. Floats with a NaN among them sort slowly.
        bits = np.frombuffer(b"".join([lane.buffer for lane in lanes[block]]), np.int64)
        keys = (bits ^ (bits >> 63 & (1 << 63) - 1)).reshape(-1, size)
        order = keys.argsort(axis=1)
        order += np.arange(0, keys.size, size)[:, None]
        ordered, place = keys.take(order), np.zeros(keys.shape, np.uint32)
        np.not_equal(ordered[:, 1:], ordered[:, :-1], out=place[:, 1:])
        ranks[block].ravel()[order] = np.add.accumulate(place, axis=1, out=place)
        value_count[block] = place[:, -1] + 1

    with workers(numeric * size) as each:
        each(rank, blocks(0, numeric, size))
    return ranks, value_count
