"""A dataset as the kernels read it, with each cell replaced by its rank in its column."""

import math
from collections.abc import Hashable, Sequence
from functools import cache, cached_property

import numpy as np
from attrs import frozen

from functree.data.column import Categorical, Column, Numeric
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of, features_for, measurements_of, schema_of
from functree.kernels.ranking import (
    few_ranks,
    mark_values,
    n_log_n_table,
    ranks_by_row,
    sortable,
    sparse_rows,
)
from functree.kernels.records import Feature
from functree.kernels.scoring import MOST_COUNTED
from functree.kernels.types import Bytes, Floats, Int32s, Ints
from functree.values.algorithm import J48, Algorithm, Regression, require_algorithm
from functree.values.arrays import Input
from functree.values.summary import Schema
from functree.workers import in_parallel

NO_BYTES: Bytes = np.zeros(0, np.uint8)
NO_INT32S: Int32s = np.zeros(0, np.int32)
NO_INTS: Ints = np.zeros(0, np.int64)
NO_FLOATS: Floats = np.zeros(0)

_FEWEST_TO_COUNT = 64  # rows
_FEWEST_SPARSE = 256
_SMALL_TABLE = 4096


@frozen(eq=False, slots=False)
class Ranked:
    """Serves any sample of the rows, and any algorithm of the type that it was made for.

    `orders` has a line for each presorted feature. `inputs` has one for each feature, and then if
    any number is missing, one more for each feature's presence.
    """

    data: Dataset[Hashable]
    schema: Schema[Hashable]
    inputs: tuple[Input, ...]
    features: list[Feature]
    orders: Int32s
    label: Int32s
    value: Floats
    whole: bool

    @cached_property
    def breadth(self) -> int:
        """In columns, where a sparse one counts by its unusual rows and a little more."""
        sparse = [len(feature.unusual) for feature in self.features if feature.usual >= 0]
        work = sum(sparse) // len(self.data) + len(sparse) // 32
        return max(len(self.features) - len(sparse) + work, 1)

    @cached_property
    def x_log_x(self) -> Ints:
        """A node whose weight is beyond this table, or is not whole, has its masses scaled."""
        size = len(self.data)
        total = self.data.row_weights.sum() if self.data.weights or self.data.counts else size
        largest = int(min(total if self.whole else 4 * size, 16 * size, MOST_COUNTED - 1))
        return _small_table() if largest <= _SMALL_TABLE else n_log_n_table(largest)


def ranked(data: Dataset[Hashable], algorithm: Algorithm, *, presort: bool = True) -> Ranked:
    """O(cells × log rows). Without `presort`, each node sorts the features that it looks at."""
    require_dataset(data)
    require_algorithm(algorithm)
    columns, j48 = features_for(data, algorithm), isinstance(algorithm, J48)
    labels: tuple[Hashable, ...] = ()
    if isinstance(algorithm, Regression):
        label, value = NO_INT32S, measurements_of(data)
    else:
        classes = classes_of(data)
        labels, label, value = classes.categories, classes.codes.astype(np.int32), NO_FLOATS
    features, orders = _features(columns, len(data), presort=presort, j48=j48)
    inputs = [_input(column, j48=j48) for column in columns]
    if j48:
        features = list(map(_for_j48, features))
    elif any(feature.missing >= 0 for feature in features):
        inputs += [Input(column.name, "presence") for column in columns]
    schema = schema_of(data, labels, columns)
    return Ranked(data, schema, tuple(inputs), features, orders, label, value, data.whole_weights)


@cache
def _small_table() -> Ints:
    return n_log_n_table(_SMALL_TABLE)


def _input(column: Column, *, j48: bool) -> Input:
    if isinstance(column, Numeric):
        return Input(column.name, "dates" if column.dates else "numbers", "weka" if j48 else "<=")
    kind = "levels" if column.levels else "categories"
    return Input(column.name, kind, "<=", column.levels or column.categories)  # type: ignore[arg-type]


def _features(
    columns: Sequence[Column], size: int, *, presort: bool, j48: bool
) -> tuple[list[Feature], Int32s]:
    found = in_parallel(_unsorted, columns, size * len(columns))
    features, usual_rows = [feature for feature, _ in found], [row for _, row in found]
    many = [i for i, feature in enumerate(features) if not len(feature.codes)]
    lines = {i: line for line, i in enumerate(i for i in many if presort and usual_rows[i] < 0)}
    orders = np.empty((len(lines), size), np.int32)

    def sort(i: int) -> None:
        feature, line = features[i], lines.get(i, -1)
        categorical, ranks, values = feature.categorical, feature.ranks, feature.values
        order = orders[line] if line >= 0 else np.empty(size, np.int32)
        keys = ranks.astype(np.int64) if categorical else sortable(values.view(np.int64))
        distinct = mark_values(keys, keys.argsort(), order)
        width, missing = feature.width, feature.missing
        if not categorical:
            width, last = distinct, values.item(order.item(-1) >> 1)
            missing = width - 1 if math.isnan(last) else -1
            ranks = ranks_by_row(order) if j48 or line < 0 else NO_INT32S
        features[i] = feature._replace(width=width, missing=missing, line=line, ranks=ranks)

    in_parallel(sort, many, 4 * size * len(many))
    pairs = zip(features, usual_rows, strict=True)
    return [own if row < 0 else _as_sparse(own, row) for own, row in pairs], orders.ravel()


def _unsorted(column: Column) -> tuple[Feature, int]:
    """With `codes`, if they fit a byte and are worth counting; and if it is sparse, a usual row."""
    codes, ranks, values = NO_BYTES, NO_INT32S, NO_FLOATS
    if isinstance(column, Categorical) and not column.levels:
        categorical, cells, width = True, column.codes, len(column.categories)
        has_missing = column.categories[-1] is None
        if width <= 256:
            codes = np.asarray(cells, np.uint8)
        else:
            ranks = cells.astype(np.int32)
    else:
        categorical, values, firsts = False, numbers_in(column), NO_INTS
        cells = values.view(np.int64)
        if len(cells) >= _FEWEST_TO_COUNT:
            codes, firsts = few_ranks(cells, min(max(len(cells) // 32, 12), 256))
        width = len(firsts)
        has_missing = width > 0 and math.isnan(values[firsts[-1]])
    usual_row, unusual = -1, NO_INT32S
    if len(cells) >= _FEWEST_SPARSE:
        usual_row, unusual = sparse_rows(np.asarray(cells, np.int64))
    missing = width - 1 if has_missing else -1
    return Feature(categorical, width, missing, codes, ranks, values, NO_FLOATS, unusual), usual_row


def _as_sparse(feature: Feature, usual_row: int) -> Feature:
    ranks, rows = _by_row(feature), feature.unusual
    return feature._replace(usual=ranks.item(usual_row), unusual=rows[ranks[rows].argsort()])


def numbers_in(column: Column) -> Floats:
    """An ordered category counts as the place of its level."""
    if isinstance(column, Numeric):
        return column.values
    place = {level: float(i) for i, level in enumerate(column.levels)}
    return np.array([place.get(category, np.nan) for category in column.categories])[column.codes]


def _by_row(feature: Feature) -> Bytes | Int32s:
    return feature.codes if len(feature.codes) else feature.ranks


def _for_j48(feature: Feature) -> Feature:
    if feature.categorical:
        return feature
    distinct = np.empty(feature.width)
    distinct[_by_row(feature)] = feature.values
    return feature._replace(distinct=distinct)
