"""A dataset as the kernels read it, with each cell replaced by its rank in its column."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, cached_property

import numpy as np
from attrs import frozen

from functree.data.column import Column, Numeric, numbers_in
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of, features_for, measurements_of, schema_of
from functree.kernels.ranking import n_log_n_table, sortable, surveyed, with_orders
from functree.kernels.records import Feature
from functree.kernels.scoring import MOST_COUNTED
from functree.kernels.types import Bytes, Floats, Int32s, Ints
from functree.values.algorithm import J48, Algorithm, Regression, require_algorithm
from functree.values.arrays import Input
from functree.values.summary import Schema
from functree.workers import blocks, in_parallel

NO_BYTES: Bytes = np.zeros(0, np.uint8)
NO_INT32S: Int32s = np.zeros(0, np.int32)
NO_INTS: Ints = np.zeros(0, np.int64)
NO_FLOATS: Floats = np.zeros(0)

_FEWEST_TO_COUNT = 64  # rows
_FEWEST_SPARSE = 256
_SMALL_TABLE = 4096
_BLOCK = 1 << 14  # cells ranked in one call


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
    whole_weights: bool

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
        largest = int(min(total if self.whole_weights else 4 * size, 16 * size, MOST_COUNTED - 1))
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
    features = list(map(_unranked, columns))

    def survey(own: slice) -> list[Feature]:
        return surveyed(features[own], size, min(max(size // 32, 12), 256), size >= _FEWEST_SPARSE)

    if size >= _FEWEST_TO_COUNT:
        features = _by_columns(survey, len(features), size, effort=1)
    many = [i for i, feature in enumerate(features) if not len(feature.codes) and feature.usual < 0]
    orders = np.empty((len(many) if presort else 0, size), np.int32)

    def sort(own: slice) -> list[Feature]:
        keys = sortable(block := [features[i] for i in many[own]], size)
        rows = keys.reshape(-1, size).argsort().ravel()
        if presort:
            return with_orders(block, keys, rows, orders[own].ravel(), own.start, j48)
        return with_orders(block, keys, rows, np.empty(len(keys), np.int32), -1, True)

    for i, feature in zip(many, _by_columns(sort, len(many), size, effort=4), strict=True):
        features[i] = feature
    return features, orders.ravel()


def _by_columns(
    work: Callable[[slice], list[Feature]], columns: int, size: int, effort: int
) -> list[Feature]:
    """Of columns with this `effort` for each cell. Compiled kernels give back plain tuples."""
    effort *= columns * size
    runs = blocks(columns, effort, max(_BLOCK // size, 1)) if columns else []
    done = in_parallel(lambda run: list(map(Feature._make, work(run))), runs, effort)
    return [*features for features in done]


def _unranked(column: Column) -> Feature:
    if isinstance(column, Numeric) or column.levels:
        return Feature(False, 0, -1, NO_BYTES, NO_INT32S, numbers_in(column), NO_FLOATS, NO_INT32S)
    width, codes, ranks = len(column.categories), NO_BYTES, NO_INT32S
    if width <= 256:
        codes = np.asarray(column.codes, np.uint8)
    else:
        ranks = np.asarray(column.codes, np.int32)
    missing = width - 1 if column.categories[-1] is None else -1
    return Feature(True, width, missing, codes, ranks, NO_FLOATS, NO_FLOATS, NO_INT32S)


def _for_j48(feature: Feature) -> Feature:
    if feature.categorical or len(feature.distinct):
        return feature
    distinct = np.empty(feature.width)
    distinct[feature.ranks] = feature.values
    return feature._replace(distinct=distinct)
