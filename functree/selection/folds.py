"""The folds of cross-validation."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import cast

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike

from functree.data import encoding
from functree.data.dataset import Dataset
from functree.data.source import cells_of
from functree.kernels.types import Floats, Ints, Mask
from functree.selection.cases import Cases
from functree.selection.dealing import beginnings, cuts, dealt
from functree.values.algorithm import require_count
from functree.values.errors import DataError, OptionError

# How many folds, the fold of each row, or the positions of each fold's (training, test) rows.
type Folds = int | Iterable[Hashable] | Iterable[tuple[ArrayLike, ArrayLike]] | None

_FOLDS_IN_TIME = 5  # with more, the first would have very little to learn from
SHARE_OF_A_PERIOD = 1 / (_FOLDS_IN_TIME + 1)


@frozen(eq=False)
class Fold:
    """Tests `counts` cases of these `rows`, and trains on the rest of `pool`, a count per row."""

    pool: Ints
    rows: Ints
    counts: Ints

    def times(self) -> Ints:
        """How many cases of each row it trains on."""
        times = self.pool.copy()
        times[self.rows] -= self.counts
        return times


def folds_of(
    data: Dataset[Hashable], cases: Cases, folds: Folds, seed: int, *, regression: bool
) -> tuple[Fold, ...]:
    require_count("seed", seed, least=0)
    if cases.counts.sum() < 2:
        raise DataError("cross-validation needs 2 rows or more; use grow for a single row")
    if isinstance(folds, Iterable):
        return tuple(_without_leak(data, fold) for fold in _given(data, cases, list(folds)))
    if folds is not None:
        require_count("folds", folds, least=2)
    if data.time is not None:
        return _in_time(data, cases, data.time.values, folds)
    if data.groups is None:
        most, what = int(cases.counts.sum()), "rows"
    elif (most := len(data.groups.categories)) > 1:
        what = "groups"
    else:
        raise DataError("groups= puts every row in one group; holding some out needs 2 or more")
    count = _count(folds, default_folds(len(cases.rows)), most, f"there are {most} {what}")
    parts = dealt(
        data, cases, [1 / count] * count, lambda n: np.arange(n) % count, seed, count * regression
    )
    pool = cases.times()
    return tuple(Fold(pool, cases.rows[part > 0], part[part > 0]) for part in parts)


def default_folds(rows: int) -> int:
    """Ten, but fewer where distinct rows are plenty.

    >>> [default_folds(rows) for rows in (1_000, 20_000, 50_000, 1_000_000)]
    [10, 5, 3, 2]
    """
    return 10 if rows <= 10_000 else 5 if rows <= 30_000 else 3 if rows <= 100_000 else 2


def starts_of(data: Dataset[Hashable], time: Floats) -> Floats:
    """When each row may first be tested."""
    starts = beginnings(data, time)
    if starts.min() < starts.max():
        return starts
    if data.groups is None:
        raise DataError(
            "the rows to learn from, less any that are held out, all have the same time, so there "
            "is no past to train on; give more periods, or leave out time="
        )
    raise DataError(
        "in the rows to learn from, every group begins at the same time, so none is new later; "
        "leave out groups= to test on their later rows, or time= to test on other groups"
    )


def cut_in_time(data: Dataset[Hashable], time: Floats, share: float) -> tuple[Mask, Mask]:
    """The rows to train on, and that `share` to test. Late rows of early groups are in neither."""
    starts = starts_of(data, time)
    (cut,) = cuts(starts, data.row_counts, np.array([1 - share]))
    return time < cut, starts >= cut


def _count(given: int | None, usual: int, most: int, reason: str) -> int:
    if given is not None and given > most:
        raise OptionError(f"folds is {given}, but {reason}; give no more than {most}")
    return min(usual, most) if given is None else given


def _in_time(
    data: Dataset[Hashable], cases: Cases, time: Floats, folds: int | None
) -> tuple[Fold, ...]:
    """Time is cut into periods, and each but the first is tested on all that came before it."""
    starts = starts_of(data, time)
    most = len(np.unique(starts)) - 1
    usual = min(_FOLDS_IN_TIME, default_folds(len(cases.rows)))
    count = _count(folds, usual, most, f"time= has only {most + 1} periods")
    edges = cuts(starts, data.row_counts, np.arange(1, count + 1) / (count + 1)).tolist()
    times, found = cases.times(), []
    for start, stop in pairwise([*edges, np.nan]):
        tested = (starts >= start) & ~(starts >= stop)
        rows = cases.rows[tested[cases.rows]]
        found.append(Fold(times * (tested | (time < start)), rows, times[rows]))
    return tuple(found)


def _given(data: Dataset[Hashable], cases: Cases, folds: Sequence[object]) -> tuple[Fold, ...]:
    counts, order = data.row_counts.astype(np.intp), cases.order
    if folds and all(map(_is_pair, folds)):
        pairs = cast("Sequence[tuple[ArrayLike, ArrayLike]]", folds)
        return tuple(_paired(number, *pair, counts, order) for number, pair in enumerate(pairs, 1))
    named = encoding.categorical("folds", cells_of("folds", folds))
    if len(named) != len(data):
        raise OptionError(f"folds has {len(named)} values for {len(data)} rows; give one per row")
    if named.missing.any():
        raise OptionError(f"folds has no value for row {named.missing.argmax() + 1}; give it one")
    if len(named.categories) < 2:
        raise OptionError("folds puts every row in one fold; give 2 different values or more")
    held = (order[named.codes[order] == k] for k in range(len(named.categories)))
    return tuple(Fold(counts, rows, counts[rows]) for rows in held)


def _without_leak(data: Dataset[Hashable], fold: Fold) -> Fold:
    trained = fold.times() > 0
    if data.groups and np.isin(data.groups.codes[fold.rows], data.groups.codes[trained]).any():
        raise OptionError("folds parts the rows of a group; give a number, or drop groups=")
    if data.time and data.time.values[trained].max() > data.time.values[fold.rows].min():
        raise OptionError("folds trains on later rows than it tests; give a number, or drop time=")
    return fold


def _is_pair(fold: object) -> bool:
    return isinstance(fold, tuple | list) and len(fold) == 2 and all(map(np.ndim, fold))


def _paired(number: int, training: ArrayLike, test: ArrayLike, counts: Ints, order: Ints) -> Fold:
    def cases(positions: ArrayLike) -> Ints:
        rows = np.asarray(positions)
        if rows.dtype.kind in "iu" and rows.size and 0 <= rows.min() <= rows.max() < len(counts):
            return counts * np.bincount(rows.ravel().astype(np.intp), minlength=len(counts))
        raise OptionError(
            f"folds: pair {number} needs some training rows and some test rows, as positions "
            f"below {len(counts)}"
        )

    trained, tested = cases(training), cases(test)
    if np.logical_and(trained, tested).any():
        raise OptionError(f"folds: pair {number} tests rows that it trains on; keep them apart")
    rows = order[tested[order] > 0]
    return Fold(trained + tested, rows, tested[rows])
