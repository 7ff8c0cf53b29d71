"""Bagging and random forests, as a pure function of the data and a seed."""

import math
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, Literal, TypeAlias, cast, overload

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from functree.data.dataset import Dataset, require_dataset
from functree.growing.grow import Progress, grow_arrays
from functree.growing.ranking import ranked
from functree.growing.together import Bootstrap, grow_together
from functree.kernels.types import Ints
from functree.selection.cases import Cases
from functree.selection.default import default_algorithm
from functree.selection.guard import guarded
from functree.selection.out_of_bag import LeftOut, out_of_bag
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
from functree.values.summary import L

if TYPE_CHECKING:
    from concurrent.futures import Executor

Features: TypeAlias = int | Literal["sqrt", "all"] | None

_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # between the random streams of two trees
_CELLS_AT_ONCE = 1 << 17
_WIDE = 8  # from so many features for each one drawn, sorting at each node beats keeping all sorted
_SHORT = 1 << 11  # rows, which are so soon sorted that half as many features will do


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
        algorithm = Regression() if isinstance(default_algorithm(data), Regression) else CART()
    require_algorithm(algorithm)
    ready = prepared(data, ignore_identifiers)
    if features is None:
        features = "all" if isinstance(algorithm, Regression) else "sqrt"
    data, draws = ready.data, _drawn(features, ready.data)
    begin = partial(_begin, data, ready.cases, guarded(algorithm, data), draws, seed)
    # Small trees go several to a job, since handing one to a thread costs as much as growing it.
    together = max(
        1, min(_CELLS_AT_ONCE // (len(data) * max(len(data.columns), 1)), -(-trees // batches))
    )
    jobs = [range(trees)[start : start + together] for start in range(0, trees, together)]
    grown = list(
        chain.from_iterable(runner.run(begin, jobs, cells=together * len(data) * len(data.columns)))
    )
    first = grown[0][0]
    members = [
        evolve(tree, schema=first.schema, inputs=first.inputs) if executor else tree
        for tree, _ in grown
    ]
    score, shares = out_of_bag(data, ready.cases, members, [unseen for _, unseen in grown])
    return Forest(tuple(member.tree() for member in members), score, oob_importances=shares)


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


def _bootstrap(
    data: Dataset[Hashable], cases: Cases, random: "np.random.Generator"
) -> tuple[Ints, LeftOut]:
    """How many cases of each row are drawn, and the share that is not. Groups are drawn whole."""
    left: NDArray[np.bool_ | np.float64]
    if data.groups:
        groups = len(data.groups.categories)
        drawn = np.bincount(random.integers(groups, size=groups), minlength=groups)
        drawn = drawn[data.groups.codes[cases.rows]] * cases.counts
        left = drawn == 0
    elif (total := len(cases.rows)) == len(data) and not data.counts:
        drawn = np.bincount(random.integers(total, size=total), minlength=total)
        left = drawn == 0
    else:  # of equal cases, this share is missed on average
        drawn = random.multinomial(total := int(cases.counts.sum()), cases.counts / total)
        left = (1 - 1 / cases.counts) ** drawn
    times, unseen = np.zeros(len(data), np.int64), left.nonzero()[0]
    times[cases.rows] = drawn
    return times, (cases.rows[unseen], left[unseen].astype(np.float64))


def _samples(
    data: Dataset[Hashable], cases: Cases, seed: int, numbers: range
) -> Iterator[tuple[Bootstrap, LeftOut]]:
    """For the trees of these numbers, each of which has a random stream of its own."""
    random = np.random.Generator(bits := np.random.PCG64(seed))
    start = bits.state
    for number in numbers:
        bits.state = start
        bits.advance(number * _STRIDE)  # as `jumped` does, at a fraction of the cost
        times, left_out = _bootstrap(data, cases, random)
        yield (times, bits.random_raw() >> 32), left_out


def _begin(
    data: Dataset[Hashable], cases: Cases, algorithm: Algorithm, draws: int, seed: int
) -> Work[range, list[tuple[Arrays, LeftOut]]]:
    wide = draws * (_WIDE // 2 if len(data) <= _SHORT else _WIDE)
    table, turn = ranked(data, algorithm, presort=not draws or len(data.columns) < wide), Lock()

    def one(numbers: range, pace: Pace) -> list[tuple[Arrays, LeftOut]]:
        (((times, own_seed), left_out),) = _samples(data, cases, seed, numbers)
        tree = grow_arrays(
            table, algorithm, times, draws=draws, seed=own_seed,
            threads=pace.threads, progress=pace.progress,
        )  # fmt: skip
        return [(tree, left_out)]

    def members(numbers: range, pace: Pace) -> list[tuple[Arrays, LeftOut]]:
        if len(numbers) == 1:
            return one(numbers, pace)
        with turn:
            samples, left_out = zip(*_samples(data, cases, seed, numbers), strict=True)
        trees = grow_together(table, algorithm, samples, draws, turn)
        if pace.progress:
            pace.progress(1.0)
        return list(zip(trees, left_out, strict=True))

    return members
