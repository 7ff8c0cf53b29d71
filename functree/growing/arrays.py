"""Grouping on arrays of non-negative integer keys."""

from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from functree.data.column import Codes, Ints, Mask

N = TypeVar("N", bound=np.number)

# Counting into a table beats sorting while the table is at most this many times the keys.
_DENSE = 4


def totals(keys: Codes, size: int, amounts: NDArray[N]) -> NDArray[N]:
    """The sum of the amounts for each key below `size`, added in the order given."""
    sums = np.zeros(size, amounts.dtype)
    np.add.at(sums, keys, amounts)
    return sums


def counts(keys: Codes, size: int) -> Ints:
    if len(keys) < 4096:
        return np.bincount(keys, minlength=size)
    times = np.zeros(size, np.intp)
    np.add.at(times, keys, 1)  # spares bincount's first pass, which holds the GIL
    return times


def distinct(keys: Codes, size: int) -> tuple[Ints, Ints]:
    """The keys that occur, ascending, and the position of each given key among them."""
    if size > _DENSE * len(keys) + 1024:
        return np.unique(keys.astype(np.intp, copy=False), return_inverse=True)
    seen = np.zeros(size, bool)
    seen[keys] = True
    present = seen.nonzero()[0]
    place = np.empty(size, np.intp)
    place[present] = np.arange(len(present))
    return present, place.take(keys)


def tally(keys: Codes, size: int, amounts: NDArray[N] | None) -> tuple[Ints, NDArray[N]]:
    """The keys that occur, ascending, and the total of each: of positive amounts, or of ones."""
    if size <= _DENSE * len(keys) + 1024:
        sums = counts(keys, size) if amounts is None else totals(keys, size, amounts)
        present = (sums > 0).nonzero()[0]
        return present, cast("NDArray[N]", sums.take(present))
    if amounts is not None:
        present, place = distinct(keys, size)
        return present, totals(place, len(present), amounts)
    ordered = keys.astype(key_type(size.bit_length()))
    ordered.sort()
    ends = run_ends(ordered)
    return ordered.take(ends).astype(np.intp), cast("NDArray[N]", differences(ends + 1))


def key_type(bits: int) -> type[np.integer]:
    """Narrow keys sort twice as fast."""
    return np.uint32 if bits <= 32 else np.int64


def run_starts(keys: Codes) -> Mask:
    """Which keys differ from the one before."""
    starts = np.empty(len(keys), bool)
    starts[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=starts[1:])
    return starts


def run_ends(keys: Codes) -> Ints:
    """The last position of each run of equal keys."""
    ends = np.empty(len(keys), bool)
    ends[-1:] = True
    np.not_equal(keys[1:], keys[:-1], out=ends[:-1])
    return ends.nonzero()[0]


def run_sizes(keys: Codes) -> Ints:
    return differences(run_ends(keys) + 1)


def run_totals(amounts: Ints, ends: Ints) -> Ints:
    """The sum over each run, along the last axis. Integer overflow on the way cancels out."""
    return differences(amounts.cumsum(axis=-1).take(ends, axis=-1))


def differences(running: NDArray[N]) -> NDArray[N]:
    """The inverse of a running sum along the last axis."""
    steps = running.copy()
    np.subtract(running[..., 1:], running[..., :-1], out=steps[..., 1:])
    return steps


def before(amounts: Ints) -> Ints:
    """The sum of the amounts before each one."""
    return np.add.accumulate(amounts) - amounts


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The ranges from each start, end to end.

    >>> ranges(np.array([10, 5]), np.array([2, 3])).tolist()
    [10, 11, 5, 6, 7]
    """
    shift = (starts - before(sizes)).repeat(sizes)
    return shift + np.arange(len(shift))


def first_largest(amounts: NDArray[N], starts: Ints, sizes: Ints) -> Ints:
    """The position of the first largest amount in each run."""
    largest: Ints = (amounts == np.maximum.reduceat(amounts, starts).repeat(sizes)).nonzero()[0]
    return largest[largest.searchsorted(starts)]
