"""A short list for each node of a tree, stored end to end."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from functree.kernels.types import Int32s, Ints


class Ragged[V: (np.int32, np.float64)](NamedTuple):
    """Node i has the pairs `(keys[j], values[j])` for j from `start[i]` to `start[i + 1]`.

    Where no node has any, `start` may be empty too.
    """

    start: Ints
    keys: Int32s
    values: NDArray[V]

    @property
    def owners(self) -> Ints:
        """The node of each pair."""
        lengths = self.start[1:] - self.start[:-1]
        return np.arange(len(lengths)).repeat(lengths)

    def pairs(self, node: int) -> Iterable[tuple[int, float]]:
        start, keys, values = self
        if not len(keys):
            return ()
        first, stop = start.item(node), start.item(node + 1)
        if stop == first + 1:  # as most leaves have
            return ((keys.item(first), values.item(first)),)
        return zip(keys[first:stop].tolist(), values[first:stop].tolist(), strict=True)

    def lists(self, nodes: Ints) -> Iterator[tuple[tuple[int, float], ...]]:
        """The `pairs` of each of these nodes."""
        if not len(self.keys):
            return repeat((), len(nodes))
        start, keys, values = self.take(nodes)
        pairs = zip(keys.data, values.data, strict=True)
        return map(tuple, map(islice, repeat(pairs), (start[1:] - start[:-1]).data))

    def take(self, nodes: Ints, kept: NDArray[np.bool_] | bool = True) -> Ragged[V]:
        """The lists of these nodes, but empty ones for those that are not `kept`."""
        if not len(self.keys):
            return self
        first = self.start[nodes]
        lengths = (self.start[nodes + 1] - first) * kept
        start = starts(lengths)
        chosen = (first - start[:-1]).repeat(lengths) + np.arange(start[-1])
        return Ragged(start, self.keys[chosen], self.values[chosen])


def starts(lengths: Sequence[int] | NDArray[np.integer | np.bool_]) -> Ints:
    """
    >>> starts([2, 0, 1]).tolist()
    [0, 2, 2, 3]
    """
    start = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=start[1:])
    return start


def ragged[V: (np.int32, np.float64)](
    lists: Iterable[Iterable[tuple[int, float]]], kind: type[V]
) -> Ragged[V]:
    start, keys, values = [0], [], []
    for pairs in lists:
        for key, value in pairs:
            keys.append(key)
            values.append(value)
        start.append(len(keys))
    return Ragged(
        np.array(start if keys else [], np.int64), np.array(keys, np.int32), np.array(values, kind)
    )
