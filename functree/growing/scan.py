"""Sorting the items of every segment by rank, and scoring the cut after each."""

from functools import cached_property

import numpy as np
from attrs import frozen

from functree.growing.arrays import before, key_type
from functree.growing.criteria import Criterion, Items, Scores
from functree.values.column import Codes, Ints, Mask


@frozen(eq=False)
class Cuts:
    """One line per ordering, segment after segment. Where there can be no cut, the score is 0."""

    scores: Scores
    ranks: Codes  # in the low bits, under the segment
    left: Ints  # the mass up to each cut; one line serves all if the items have no mass
    right: Ints


class Scanner:
    """Holds what is the same for every ordering of some items."""

    def __init__(self, criterion: Criterion, items: Items, rank_bits: int) -> None:
        self.items, self.starts, self._rank_bits = items, before(items.size), rank_bits
        self._payload, self._payload_bits, self._sweep = criterion.sweep(items)
        self._bits = (len(items.size) - 1).bit_length() + rank_bits + self._payload_bits
        self._type = key_type(self._bits)
        self._base = (items.segment << rank_bits + self._payload_bits | self._payload).astype(
            self._type
        )
        self._earlier = before(items.total).repeat(items.size)
        self._total = items.total.repeat(items.size)
        self._least = None if criterion.least is None else items.along(criterion.least)
        if items.mass is None:
            self._sides = self._sides_of(np.arange(1, len(self._total) + 1))

    @cached_property
    def segment_at(self) -> Ints:
        """For each position of the sorted items."""
        return np.arange(len(self.starts)).repeat(self.items.size)

    def cuts(self, ranks: Codes, *, tied: bool = True) -> Cuts:
        """For ranks of shape (orderings, items). Unless `tied`, none repeats in a segment."""
        keys, payload = self._sorted(ranks)
        mass = self.items.mass
        left, right, allowed = (
            self._sides if mass is None else self._sides_of(mass.take(payload).cumsum(axis=1))
        )
        scores = self._sweep(payload, left, right)
        if tied:
            between = np.empty(keys.shape, bool)
            np.not_equal(keys.ravel()[:-1], keys.ravel()[1:], out=between.ravel()[:-1])
            between[-1, -1] = False
            allowed = np.logical_and(between, allowed, out=between)
        return Cuts(np.multiply(scores, allowed, out=scores), keys, left, right)

    def _sides_of(self, running: Ints) -> tuple[Ints, Ints, Mask]:
        left = running - self._earlier
        right = self._total - left
        if self._least is None:
            return left, right, right > 0
        return left, right, np.minimum(left, right) >= np.maximum(self._least, 1)

    def _sorted(self, ranks: Codes) -> tuple[Codes, Codes]:
        """One number holds segment, rank and payload, since a plain sort is by far the fastest."""
        if self._bits > 63:
            keys = self.items.segment << self._rank_bits | ranks
            order = keys.argsort(axis=1)
            return np.take_along_axis(keys, order, axis=1), self._payload.take(order)
        packed = np.left_shift(ranks, self._payload_bits, dtype=self._type, casting="unsafe")
        packed |= self._base
        packed.sort(axis=1)
        payload = packed & (1 << self._payload_bits) - 1
        packed >>= self._payload_bits
        return packed, payload if self._payload is self.items.outcome else payload.astype(
            np.intp, copy=False
        )
