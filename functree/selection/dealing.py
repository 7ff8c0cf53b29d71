"""Dealing a table's cases into parts: at random within each class, by whole groups, or by time."""

from collections.abc import Callable, Hashable, Iterator, Sequence

import numpy as np

from functree.data.dataset import Dataset
from functree.kernels.types import Floats, Ints
from functree.selection.cases import Cases, ranks_of

_MOST_DEALT_SINGLY = 1 << 17
_FEWEST_DEALT_SINGLY = 16  # of each row, in a table of more cases than that


def dealt(
    data: Dataset[Hashable],
    cases: Cases,
    shares: Sequence[float],
    hands: Callable[[int], Ints],
    seed: int,
    width: int,
) -> Iterator[Ints]:
    """For parts of these `shares`, how many each gets of each of `cases.counts`.

    The cases, or the groups, are shuffled and lined up by class or by the target's value.
    `hands(n)` says which part gets each of the n places in that line. Numbers are too rare to
    share out, so in regression each `width` neighbours count as a class. Otherwise it is 0.
    """
    random, targets = np.random.default_rng(seed), ranks_of(data.target)[0][cases.rows]
    if data.groups is not None:
        group = data.groups.codes[cases.rows].astype(np.intp)
        strata, sizes = _group_strata(group, targets.astype(np.intp), cases.counts, width > 0)
        part = _parts(strata, sizes, hands(len(strata)), random, width)[group]
        return (cases.counts * (part == k) for k in range(len(shares)))
    few = cases.counts.sum() <= _MOST_DEALT_SINGLY
    singly = cases.counts if few else cases.counts.clip(max=_FEWEST_DEALT_SINGLY)
    row = np.arange(len(singly)).repeat(singly)
    part = _parts(targets[row].astype(np.intp), np.zeros_like(row), hands(len(row)), random, width)
    # The other cases are too many to line up, and enough to even out by chance.
    many = np.flatnonzero(cases.counts > singly)
    others = random.multinomial((cases.counts - singly)[many], shares)

    def received(k: int) -> Ints:
        counts = np.bincount(row[part == k], minlength=len(singly))
        counts[many] += others[:, k]
        return counts

    return map(received, range(len(shares)))


def beginnings(data: Dataset[Hashable], time: Floats) -> Floats:
    """Each row's time, or the first of its group's, so that a group is tested whole."""
    if data.groups is None:
        return time
    first: Floats = np.full(len(data.groups.categories), np.inf)
    np.minimum.at(first, data.groups.codes, time)
    return first[data.groups.codes]


def cuts(times: Floats, counts: Floats, shares: Floats) -> Floats:
    """The distinct times that have most nearly these shares of the cases before them."""
    distinct, which = np.unique(times, return_inverse=True)
    before = np.bincount(which, counts).cumsum()[:-1] / counts.sum()
    nearest = ((before[1:] + before[:-1]) / 2).searchsorted(shares)
    # Where many cases share a time, cuts that would fall together move apart.
    steps = np.arange(len(shares))
    apart = np.maximum.accumulate(nearest - steps).clip(max=len(before) - len(shares)) + steps
    return np.asarray(distinct[1:][apart])


def _parts(strata: Ints, sizes: Ints, hand: Ints, random: np.random.Generator, width: int) -> Ints:
    if width:
        strata = np.sort(strata).searchsorted(strata) // width
    line = random.permutation(len(strata))
    line = line[np.lexsort((sizes[line], strata[line]))]
    part = np.empty_like(hand)
    part[line] = hand
    return part


def _group_strata(group: Ints, targets: Ints, counts: Ints, regression: bool) -> tuple[Ints, Ints]:
    """Each group's mean rank of the target or its rarest class, and the bits in its size."""
    sizes = np.bincount(group, counts)
    if regression:
        strata = (np.bincount(group, targets * 1.0 * counts) / sizes).astype(np.intp)
    else:
        rarity = np.bincount(targets, counts).argsort(kind="stable").argsort()
        strata = np.full(len(sizes), len(rarity))
        np.minimum.at(strata, group, rarity[targets])
    return strata, np.log2(sizes).astype(np.intp)
