"""The random draws of a forest, as a function of each node's path from its root's seed."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from functree.data.column import Ints
from functree.growing.arrays import ranges

_Seeds: TypeAlias = NDArray[np.uint64]


@frozen(eq=False)
class Sampling:
    """Each node of a level considers `features` lanes, drawn from a seed of its own."""

    features: int
    seeds: _Seeds

    def draw(self, nodes: Ints, lanes: int) -> Ints:
        """A column of lanes for each of these nodes."""
        lane = np.arange(lanes, dtype=np.uint64)
        low_bits = np.uint64((1 << lanes.bit_length()) - 1)
        lots = _mixed(self.seeds.take(nodes)[:, None] - lane) & ~low_bits | lane
        lots.sort(axis=1)
        return (lots[:, : self.features].T & low_bits).astype(np.intp)

    def below(self, nodes: Ints, branches: Sequence[int]) -> "Sampling":
        """For the children of these nodes."""
        counts = np.array(branches)
        branch = ranges(np.ones_like(counts), counts).astype(np.uint64)
        return Sampling(self.features, _mixed(self.seeds.take(nodes).repeat(counts) + branch))


def _mixed(seeds: _Seeds) -> _Seeds:
    """The SplitMix64 hash. NumPy's generators cannot start many streams at once."""
    x = seeds * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    x ^= x >> np.uint64(31)
    return x
