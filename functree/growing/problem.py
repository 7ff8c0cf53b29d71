"""A dataset as the grower reads it: every cell replaced by its rank in its column."""

from collections.abc import Hashable
from functools import cached_property
from struct import Struct
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from functree.growing import logs
from functree.growing.workers import blocks, workers
from functree.measures.exact import MOST_EXACT_WEIGHT
from functree.values.algorithm import Algorithm, Regression, require_algorithm
from functree.values.column import Categorical, Codes, Column, Floats, Ints, Numeric, code_type
from functree.values.dataset import Dataset, require_dataset
from functree.values.task import classes_of, features_for, measurements_of
from functree.values.tree import Schema

Weights: TypeAlias = NDArray[np.intp] | Floats  # ints if all are whole

_NAN = int(np.array(np.nan).view(np.int64))
_FLOAT = Struct("d")


@frozen(eq=False, slots=False)
class Problem:
    """The columns are regrouped as lanes: complete numeric, other numeric, then categorical.

    A number's rank is how many in its column are lower, or `missing`. A category's is its code.
    `ranks` ends with a constant lane, number -1, that stands for no column.
    """

    algorithm: Algorithm
    data: Dataset[Hashable]
    schema: Schema[Hashable]
    lanes: tuple[Column, ...]
    complete: int  # how many lanes are numeric with nothing missing
    numeric: int
    position: Ints  # of each lane among the features
    ranks: Codes
    ranked_rows: Codes  # a row of each rank, for each numeric lane
    missing: int  # all ones in binary, and above every rank
    tied: bool  # whether any numeric lane repeats a value
    classes: Codes  # empty in regression
    measurements: Floats  # empty in classification
    weights: Weights | None
    exact: bool  # whether near ties are settled in exact arithmetic
    n_log_n: Ints

    def number(self, lane: int, row: int) -> float:
        value: float = _FLOAT.unpack_from(self.lanes[lane].buffer, 8 * row)[0]
        return value

    def numbers(self, lane: int) -> Floats:
        return np.frombuffer(self.lanes[lane].buffer)

    @cached_property
    def category_count(self) -> Ints:
        """Of each lane, and 0 for a numeric one."""
        counts = [len(c.categories) if isinstance(c, Categorical) else 0 for c in self.lanes]
        return np.array(counts, np.intp)

    @cached_property
    def missing_code(self) -> Ints:
        """The rank of a missing value in each lane, or -1 where none is missing."""
        ends = [isinstance(c, Categorical) and c.categories[-1] is None for c in self.lanes]
        codes = np.where(ends, self.category_count - 1, -1)
        codes[self.complete : self.numeric] = self.missing
        return codes

    @cached_property
    def any_missing(self) -> bool:
        return bool((self.missing_code >= 0).any())


def prepare(data: Dataset[Hashable], algorithm: Algorithm) -> Problem:
    """O(cells × log rows), once for any number of trees."""
    require_dataset(data)
    require_algorithm(algorithm)
    size, columns = len(data), features_for(data, algorithm)
    if isinstance(algorithm, Regression):
        labels: tuple[Hashable, ...] = ()
        classes, measurements = np.empty(0, np.uint8), measurements_of(data)
    else:
        target = classes_of(data)
        labels, classes, measurements = target.categories, target.codes, np.empty(0)  # type: ignore[assignment]

    kinds = list(map(_kind, columns))
    position = sorted(range(len(columns)), key=kinds.__getitem__)
    lanes = tuple(map(columns.__getitem__, position))
    numeric = len(kinds) - kinds.count(2)
    missing = (1 << (size + 1).bit_length()) - 1
    ranks, ranked_rows, tied = _ranked(lanes, numeric, size, missing)

    weights: Weights | None = None if data.weights is None else data.weights.values
    whole = data.whole_weights
    if whole and weights is not None:
        weights = weights.astype(np.intp)
    total = size if weights is None else weights.sum()
    tabled = min(total, 16 * size, logs.LARGEST) if whole and labels else 0
    exact = whole and bool(labels) and total <= MOST_EXACT_WEIGHT
    return Problem(
        *(algorithm, data, Schema(data.features, labels)),
        *(lanes, kinds.count(0), numeric, np.array(position, np.intp)),
        *(ranks, ranked_rows, missing, tied, classes, measurements),
        *(weights, bool(exact), logs.n_log_n_table(int(tabled))),
    )


def _kind(column: Column) -> int:
    if isinstance(column, Categorical):
        return 2
    return int(column.any_missing)


def _ranked(
    lanes: tuple[Column, ...], numeric: int, size: int, missing: int
) -> tuple[Codes, Codes, bool]:
    counts = [len(lane.categories) for lane in lanes if isinstance(lane, Categorical)]
    ranks = np.zeros((len(lanes) + 1, size), np.uint32 if numeric else code_type(max([0, *counts])))
    ranked_rows = np.empty((numeric, size), np.uint32)
    for i, lane in enumerate(lanes):
        if not isinstance(lane, Numeric):
            ranks[i] = lane.codes

    def rank(block: slice) -> bool:
        bits = np.frombuffer(b"".join([lane.buffer for lane in lanes[block]]), np.int64)
        keys = (bits ^ (bits >> 63 & (1 << 63) - 1)).reshape(-1, size)  # ints in the floats' order
        ranked_rows[block] = order = keys.argsort(axis=1)
        order += np.arange(0, keys.size, size)[:, None]
        ordered = keys.take(order)
        place = np.arange(size, dtype=np.uint32)
        fresh = np.ones(keys.shape, bool)
        np.not_equal(ordered[:, 1:], ordered[:, :-1], out=fresh[:, 1:])
        if tied := not fresh.all():
            place = np.maximum.accumulate(place * fresh, axis=1)
        if ordered[:, -1].max() == _NAN:
            place = np.where(ordered == _NAN, np.uint32(missing), place)
        ranks[block].ravel()[order] = place
        return tied

    with workers(numeric * size) as each:
        return ranks, ranked_rows, any(each(rank, blocks(0, numeric, size)))
