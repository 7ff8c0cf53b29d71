"""Sorting the items of every segment by rank, and scoring the cut after each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from functree.data.column import Codes, Ints, Mask
from functree.growing.arrays import before, key_type
from functree.growing.criteria import Criterion, Items, Scores

_KEY_BITS = 63


class Cuts(NamedTuple):
    """One line per ordering, segment after segment. Where there can be no cut, the score is 0."""

    scores: Scores
    ranks: Codes  # in the low bits, under the segment
    left: Ints  # the mass up to each cut; one line serves all if the items have no mass
    right: Ints


class Scanner:
    """Holds what is the same for every ordering of some items."""

    def __init__(self, criterion: Criterion, items: Items, rank_bits: int) -> None:
        self.items, self.starts, self._rank_bits = items, before(items.size), rank_bits
        self._sweep = sweep = criterion.sweep(items)
        self._bits = (len(items.size) - 1).bit_length() + rank_bits + sweep.bits
        base = items.segment << rank_bits + sweep.bits | sweep.payload
        self._base = base.astype(key_type(self._bits), copy=False)
        self._least = None if criterion.least is None else items.along(criterion.least)
        if items.mass is None:
            left = np.arange(1, len(base) + 1) - self.starts.repeat(items.size)
            self._sides = self._sides_of(left)

    def cuts(self, ranks: Codes, *, tied: bool = True) -> Cuts:
        """For ranks of shape (orderings, items). Unless `tied`, none repeats in a segment."""
        items, (keys, payload) = self.items, self._sorted(ranks)
        if items.mass is None:
            left, right, allowed, score = self._sides
        else:
            running = items.mass.take(payload).cumsum(axis=1)
            running -= before(items.total).repeat(items.size)
            left, right, allowed, score = self._sides_of(running)
        scores = score(payload)
        if tied:
            between, flat = np.zeros(keys.shape, bool), keys.ravel()
            np.not_equal(flat[:-1], flat[1:], out=between.ravel()[:-1])
            allowed = np.logical_and(between, allowed, out=between)
        elif self._least is None:  # only the cut after each segment is out
            scores[:, self.starts - 1] = 0
            return Cuts(scores, keys, left, right)
        return Cuts(np.multiply(scores, allowed, out=scores), keys, left, right)

    def _sides_of(self, left: Ints) -> tuple[Ints, Ints, Mask, Callable[[Codes], Scores]]:
        right = self.items.total.repeat(self.items.size) - left
        if self._least is None:
            allowed = right.astype(bool)
        else:
            allowed = np.minimum(left, right) >= np.maximum(self._least, 1)
        return left, right, allowed, self._sweep.scorer(left, right)

    def _sorted(self, ranks: Codes) -> tuple[Codes, Codes]:
        """One number holds segment, rank and payload, since a plain sort is by far the fastest."""
        payload, bits, _ = self._sweep
        if self._bits > _KEY_BITS:
            keys = self.items.segment << self._rank_bits | ranks
            order = keys.argsort(axis=1)
            return np.take_along_axis(keys, order, axis=1), payload.take(order)
        packed = ranks.astype(self._base.dtype)
        packed <<= bits
        packed |= self._base
        packed.sort(axis=1)
        payload = packed & (1 << bits) - 1
        packed >>= bits
        return packed, payload if self.items.mass is None else payload.astype(np.intp, copy=False)
