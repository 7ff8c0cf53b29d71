"""One tree's problem as the kernels take it: the algorithm's parameters, and the root's cases."""

import math
from itertools import pairwise

import numpy as np

from functree.growing.ranking import NO_FLOATS, NO_INT32S, NO_INTS, Ranked
from functree.kernels import charge, records
from functree.kernels.partition import Division
from functree.kernels.ranking import sampled_orders
from functree.kernels.records import (
    WEKA_TOLERANCE,
    CaseTable,
    Feature,
    Lineage,
    OpenNode,
    Parameters,
    Problem,
    Target,
)
from functree.kernels.types import Int32s, Ints
from functree.measures.exact import MOST_EXACT_WEIGHT
from functree.values.algorithm import J48, Algorithm
from functree.values.errors import DataError, OptionError, suggestion

_CRITERIA = {
    "entropy": records.ENTROPY,
    "gini": records.GINI,
    "squared_error": records.SQUARED_ERROR,
    "absolute_error": records.ABSOLUTE_ERROR,
    "poisson": records.POISSON,
}
_CHARGES = {None: 0, "categories": charge.CHARGE_CATEGORIES, "all": charge.CHARGE_ALL}
_MANY_VALUES = 0.3  # of the rows, for J48
_DEEPEST = 1 << 40
_AT_THE_ROOT = Lineage(0, 0, lower=-math.inf, upper=math.inf, least_drop=math.inf)


def problem_of(
    table: Ranked, algorithm: Algorithm, times: Ints | None = None, draws: int = 0, seed: int = 0
) -> Problem:
    """`times` says how many cases of each row there are, in place of the dataset's counts."""
    target, features = _target(table, algorithm, times), _signed(table, algorithm)
    j48 = isinstance(algorithm, J48)
    depth = _DEEPEST if algorithm.max_depth is None else algorithm.max_depth
    parameters = Parameters(
        criterion=_CRITERIA[algorithm.criterion],
        subsets=algorithm.subsets,
        by_ratio=algorithm.by_ratio,
        j48=j48,
        monotone=features is not table.features,
        charge=_CHARGES[algorithm.charge],
        max_depth=min(depth, (algorithm.max_leaves or _DEEPEST) - 1),
        min_split=_least_to_split(algorithm, whole=table.whole_weights),
        min_leaf=algorithm.min_leaf,
        min_gain=algorithm.min_gain,
        many_values=_many_values(table, times) if j48 else math.inf,
        breadth=table.breadth,
        draws=draws,
        seed=seed,
    )
    return Problem(features, target, parameters)


def root_of(
    table: Ranked, problem: Problem, times: Ints | None = None, *, reuse_orders: bool = False
) -> OpenNode:
    """Growing reorders the root's orders, which are a copy of the table's unless reused."""
    size = len(table.data)
    drawn = np.arange(size, dtype=np.int32) if times is None else times.nonzero()[0]
    rows, orders = in_summing_order(drawn, problem), table.orders
    if len(orders) and not (reuse_orders and rows is drawn and len(rows) == size):
        length = len(orders) // size * len(rows)
        orders = orders[:length] if reuse_orders else np.empty(length, np.int32)
        sampled_orders(table.orders, rows, size, orders)
    return node_of_rows(rows, orders)


def in_summing_order(rows: Ints | Int32s, problem: Problem) -> Int32s:
    """By value where medians are needed, or by fractional weight: sums then ignore row order."""
    target = problem.target
    if problem.parameters.criterion in (records.ABSOLUTE_ERROR, records.POISSON):
        weights = [target.weight[rows]] if len(target.weight) else []
        rows = rows[np.lexsort([*weights, target.value[rows]])]
    elif not target.whole_weights:
        rows = rows[target.weight[rows].argsort(kind="stable")]
    return rows.astype(np.int32, copy=False)


def node_of_rows(rows: Int32s, orders: Int32s = NO_INT32S) -> OpenNode:
    return OpenNode(CaseTable(rows, NO_FLOATS, orders), 0, len(rows), 0, _AT_THE_ROOT)


def as_open_node(plain: OpenNode) -> OpenNode:
    """Compiled kernels give back plain tuples."""
    sample, start, size, branch, lineage = plain
    return OpenNode(CaseTable._make(sample), start, size, branch, Lineage._make(lineage))


def open_children(plain: Division) -> list[OpenNode]:
    """They share their sample and lineage, since there may be a hundred thousand."""
    branches, sample, starts, (first, other), *_ = plain
    runs = enumerate(pairwise(starts[: branches + 1].tolist()))
    return [OpenNode(sample, a, b - a, i, other if i else first) for i, (a, b) in runs]


def _least_to_split(algorithm: Algorithm, *, whole: bool) -> float:
    """Less what rounding may lose, since ten weights of 0.1 make 1."""
    needed = max(algorithm.min_split, 2 * algorithm.min_leaf)
    if isinstance(algorithm, J48):
        return needed - WEKA_TOLERANCE
    return needed if whole else needed * (1 - 1e-12)


def _target(table: Ranked, algorithm: Algorithm, times: Ints | None) -> Target:
    data, classes = table.data, len(table.schema.labels)
    if algorithm.criterion == "poisson" and table.value.min() < 0:
        raise DataError(
            f"target {data.target.name!r} holds {table.value.min():g}, and the Poisson criterion "
            "needs counts or rates of 0 or more; give another criterion"
        )
    weight, copies, total = NO_FLOATS, NO_FLOATS, 0.0
    if times is not None:
        if (total := float(times.sum())) > np.count_nonzero(times) or data.weights:
            weight = times.astype(np.float64)
    elif data.counts or data.weights:
        total = (weight := data.row_counts).sum()
    if data.weights:
        weight, copies = weight * data.weights.values, weight
        total = weight.sum()
    exact = bool(
        classes and table.whole_weights and total <= MOST_EXACT_WEIGHT and not algorithm.charge
    )
    x_log_x = table.x_log_x if algorithm.criterion == "entropy" else NO_INTS
    return Target(
        table.label, table.value, weight, copies, classes, table.whole_weights, exact, x_log_x
    )


def _signed(table: Ranked, algorithm: Algorithm) -> list[Feature]:
    if not algorithm.monotone:
        return table.features
    if (classes := len(table.schema.labels)) > 2:
        raise OptionError(
            f"monotone= needs two classes, and the target has {classes}; leave it out"
        )
    features, names = list(table.features), table.schema.features
    for name, sign in algorithm.monotone:
        if name not in names:
            raise OptionError(f"monotone=: no feature is named {name!r}; {suggestion(name, names)}")
        feature = features[column := names.index(name)]
        if feature.categorical and (feature.width > 1 or feature.missing < 0):
            raise OptionError(
                f"monotone=: {name!r} holds categories, which have no order; give one in ordered="
            )
        features[column] = feature._replace(sign=sign)
    return features


def _many_values(table: Ranked, times: Ints | None) -> float:
    """If every column has so many values, J48 leaves none out."""
    rows = table.data.row_counts.sum() if times is None else times.sum()
    many = _MANY_VALUES * (float(rows) + table.data.unlabelled)
    few = (
        not f.categorical or many - (f.width - (f.missing >= 0)) > WEKA_TOLERANCE
        for f in table.features
    )
    return many if any(few) else math.inf
