"""Bagging and random forests, as a pure function of the data and a seed."""

import math
from collections.abc import Hashable
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Literal, TypeAlias, cast, overload

import numpy as np

from functree.data.column import Ints
from functree.data.dataset import Dataset, require_dataset
from functree.growing.grow import Progress, grow_samples
from functree.growing.problem import prepare
from functree.growing.sampling import Sampling
from functree.predicting.many import predict_many, probabilities_many
from functree.selection import default
from functree.selection.default import default_algorithm
from functree.selection.old_folds import canonical_order, other_rows
from functree.selection.preparation import prepared
from functree.selection.running import BATCHES, Pace, Runner, Work
from functree.selection.scores import Truth, summarised, truth_of
from functree.values.algorithm import (
    CART,
    J48,
    Algorithm,
    Regression,
    require_algorithm,
    require_count,
)
from functree.values.errors import OptionError
from functree.values.forest import Forest
from functree.values.summary import L
from functree.values.tree import Tree

if TYPE_CHECKING:
    from concurrent.futures import Executor

Features: TypeAlias = int | Literal["sqrt", "all"] | None

_ROWS_AT_ONCE = 1 << 18


@overload
def forest(
    data: Dataset[Hashable],
    algorithm: Regression,
    *,
    trees: int = 100,
    features: Features = None,
    ignore_identifiers: bool | None = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Forest[float]: ...
@overload
def forest(
    data: Dataset[L],
    algorithm: Algorithm | None = None,
    *,
    trees: int = 100,
    features: Features = None,
    ignore_identifiers: bool | None = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Forest[L]: ...
def forest(
    data: Dataset[Hashable],
    algorithm: Algorithm | None = None,
    *,
    trees: int = 100,
    features: Features = None,
    ignore_identifiers: bool | None = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Forest[Hashable]:
    """Trees grown on bootstrap samples, each node choosing among `features` drawn at random.

    That is the square root of their number for classes, and "all", which is bagging, for
    `Regression`. With no algorithm the trees are `CART()`'s, and identifiers are left out.
    """
    require_dataset(data)
    require_count("trees", trees, least=1)
    require_count("seed", seed, least=0)
    runner = Runner(executor, batches, progress)
    if algorithm is None:
        algorithm = Regression() if default_algorithm(data) == default.REGRESSION else CART()
    require_algorithm(algorithm)
    regression = isinstance(algorithm, Regression)
    data = prepared(data, ignore_identifiers).data
    truth = truth_of(data, regression=regression)
    drawn = _drawn(("all" if regression else "sqrt") if features is None else features, data)
    begin = partial(_begin, data, algorithm, drawn, seed)
    # Trees that grow together share the cost of each level. Without weights that changes none.
    together = 1 if data.weights or isinstance(algorithm, J48) else _ROWS_AT_ONCE // len(data)
    together = max(1, min(together, trees // batches))
    groups = [range(trees)[start : start + together] for start in range(0, trees, together)]
    grown = runner.run(begin, groups, cells=together * len(data) * len(data.columns))
    members = tuple(chain.from_iterable(grown))
    return Forest(members, _out_of_bag(data, truth, members, seed))


def _drawn(features: Features, data: Dataset[Hashable]) -> int | None:
    """How many features a node draws, or None for all of them."""
    most = len(data.columns)
    if isinstance(features, str):
        if features not in ("sqrt", "all"):
            raise OptionError(f"features is {features!r}; give 'sqrt', 'all' or a whole number")
        count = math.isqrt(most) if features == "sqrt" else most
    else:
        require_count("features", features, least=1)
        if (count := cast("int", features)) > most:
            raise OptionError(f"features is {count}, but the data has {most}; give no more")
    return None if count == most else count


def _bootstrap(order: Ints, seed: int, member: int) -> tuple[Ints, int]:
    """A tree's rows, ascending, and the seed of its nodes."""
    random = np.random.default_rng([seed, member])
    times = np.bincount(order[random.integers(len(order), size=len(order))], minlength=len(order))
    return np.arange(len(order)).repeat(times), int(random.integers(2**62))


def _begin(
    data: Dataset[Hashable], algorithm: Algorithm, drawn: int | None, seed: int
) -> Work[range, tuple[Tree[Hashable], ...]]:
    problem, order = prepare(data, algorithm), canonical_order(data)

    def work(members: range, pace: Pace) -> tuple[Tree[Hashable], ...]:
        samples, seeds = zip(*(_bootstrap(order, seed, member) for member in members), strict=True)
        sampling = Sampling(drawn, np.array(seeds, np.uint64)) if drawn else None
        return grow_samples(
            problem, samples, sampling=sampling, threads=pace.threads, progress=pace.progress
        )

    return work


def _out_of_bag(
    data: Dataset[Hashable], truth: Truth[Hashable], members: tuple[Tree[Hashable], ...], seed: int
) -> float | None:
    order = canonical_order(data)
    totals, voters = np.zeros((len(data), len(truth.labels) or 1)), np.zeros(len(data))
    for member, tree in enumerate(members):
        if len(rows := other_rows(_bootstrap(order, seed, member)[0], len(data))):
            unseen = data.take(rows)
            if truth.labels:
                totals[rows] += probabilities_many(tree, unseen)
            else:
                totals[rows, 0] += truth.encoded(predict_many(tree, unseen))
            voters[rows] += 1
    if not len(rows := order[voters[order] > 0]):
        return None
    predicted = totals[rows].argmax(axis=1) if truth.labels else totals[rows, 0] / voters[rows]
    error = np.array([[truth.error(rows, predicted)]])
    return float(summarised(truth, [rows], error)[0][0])
