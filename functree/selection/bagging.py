"""Bagging and random forests, as a pure function of the data and a seed."""

import math
from collections.abc import Hashable
from contextlib import nullcontext
from functools import partial
from threading import Lock
from typing import Literal, TypedDict, Unpack, cast, overload
lazy from concurrent.futures import Executor

import numpy as np
from attrs import evolve

from functree.data.dataset import Dataset, require_dataset
from functree.growing.grow import Progress, grow_together, planted
from functree.growing.ranking import ranked
from functree.kernels.chance import resampled
from functree.kernels.types import Ints
from functree.selection.cases import Cases
from functree.selection.default import default_algorithm
from functree.selection.guard import guarded
from functree.selection.out_of_bag import out_of_bag
from functree.selection.preparation import prepared
from functree.selection.running import BATCHES, Pace, Runner, Work
from functree.values.algorithm import (
    CART,
    Algorithm,
    Regression,
    require_algorithm,
    require_count,
)
from functree.values.arrays import Arrays
from functree.values.errors import OptionError
from functree.values.forest import Forest
from functree.values.nodes import tree_at
from functree.values.tree import Tree

type Features = int | Literal["sqrt", "all"] | None
type _Member = tuple[Tree[Hashable], Arrays, Ints]  # with its bootstrap

_MOST_COPIES = 8  # of a row on average, for them to be drawn one by one
_CELLS_AT_ONCE = 1 << 17


class ForestOptions(TypedDict, total=False):
    trees: int
    features: Features
    ignore_identifiers: bool | None
    seed: int
    executor: Executor | None
    batches: int
    progress: Progress | None


@overload
def forest(
    data: Dataset[Hashable], algorithm: Regression, **options: Unpack[ForestOptions]
) -> Forest[float]: ...
@overload
def forest[L](
    data: Dataset[L], algorithm: Algorithm | None = None, **options: Unpack[ForestOptions]
) -> Forest[L]: ...
def forest(
    data: Dataset[Hashable],
    algorithm: Algorithm | None = None,
    *,
    trees: int = 100,
    features: Features = None,
    ignore_identifiers: bool | None = None,
    seed: int = 0,
    executor: Executor | None = None,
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
        algorithm = Regression() if isinstance(default_algorithm(data), Regression) else CART()
    require_algorithm(algorithm)
    ready = prepared(data, ignore_identifiers, by_time=False)
    if features is None:
        features = "all" if isinstance(algorithm, Regression) else "sqrt"
    data, draws = ready.data, _drawn(features, ready.data)
    begin = partial(_begin, data, ready.cases, guarded(algorithm, data), draws)
    # Small trees go several to a job, since handing one to a thread costs as much as growing it.
    cells = len(data) * max(len(data.columns), 1)
    together = max(1, min(_CELLS_AT_ONCE // cells, -(-trees // batches)))
    seeds = np.random.SeedSequence(seed).generate_state(trees).tolist()
    jobs = [seeds[start : start + together] for start in range(0, trees, together)]
    done = [*job for job in runner.run(begin, jobs, cells=together * cells)]
    members, arrays, samples = zip(*done, strict=True)
    if executor:  # each batch came back with copies of these
        schema, inputs = arrays[0].schema, arrays[0].inputs
        arrays = tuple(evolve(own, schema=schema, inputs=inputs) for own in arrays)
        members = tuple(tree_at(own) for own in arrays)
    score, shares = out_of_bag(data, ready.cases, arrays, samples, seeds)
    return Forest(members, score, oob_importances=shares)


def _drawn(features: Features, data: Dataset[Hashable]) -> int:
    """How many features a node draws, or 0 for all of them."""
    most = len(data.columns)
    if isinstance(features, str):
        if features not in ("sqrt", "all"):
            raise OptionError(f"features is {features!r}; give 'sqrt', 'all' or a whole number")
        count = math.isqrt(most) if features == "sqrt" else most
    else:
        require_count("features", features, least=1)
        if (count := cast("int", features)) > most:
            raise OptionError(f"features is {count}, but the data has {most}; give no more")
    return 0 if count == most else count


def _bootstrap(data: Dataset[Hashable], cases: Cases, seed: int) -> Ints:
    """How many cases of each row are drawn. Groups are drawn whole."""
    if data.groups:
        groups = len(data.groups.categories)
        drawn = resampled(seed, np.arange(groups), np.ones(groups, np.int64), groups)
        return drawn[data.groups.codes] * cases.times()
    if cases.total <= _MOST_COPIES * len(cases.rows):
        return resampled(seed, cases.rows, cases.counts, len(data))
    times, shares = np.zeros(len(data), np.int64), cases.counts / cases.total
    times[cases.rows] = np.random.default_rng(seed).multinomial(cases.total, shares)
    return times


def _begin(
    data: Dataset[Hashable], cases: Cases, algorithm: Algorithm, draws: int
) -> Work[list[int], list[_Member]]:
    # Keeping every feature in order pays only if a node looks at half of them.
    presort = not draws or 2 * draws >= len(data.columns)
    table, turn = ranked(data, algorithm, presort=presort), Lock()

    def members(seeds: list[int], pace: Pace) -> list[_Member]:
        # Threads that prepared trees at once would pass the GIL back and forth.
        with turn if len(seeds) > 1 else nullcontext():
            samples = [_bootstrap(data, cases, seed) for seed in seeds]
            seedlings = [
                planted(table, algorithm, times, draws=draws, seed=seed)
                for times, seed in zip(samples, seeds, strict=True)
            ]
        trees = grow_together(seedlings, threads=pace.threads, progress=pace.progress)
        return [(tree_at(own), own, times) for own, times in zip(trees, samples, strict=True)]

    return members
