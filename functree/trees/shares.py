"""Every node's class probabilities, shrunk or not, with no need for a table of nodes × classes."""

from collections.abc import Iterator

import numpy as np
from attrs import evolve, frozen

from functree.kernels.routes import ROUNDING
from functree.kernels.shrinking import smooth_down, smooth_listed
from functree.kernels.types import Floats, FloatTable, Int32s, Ints
from functree.predicting.choice import chosen
from functree.predicting.votes import shares_of
from functree.values.arrays import Arrays
from functree.values.ragged import Ragged

_BLOCK = 1 << 17  # probabilities held at once


@frozen(eq=False)
class Shares:
    """Each node's `own` shares of so many `classes`, as `shrink` leaves them at this `strength`.

    A node answers with the class that they choose, unless it is given a `label`.
    """

    tree: Arrays
    own: Ragged[np.float64]
    classes: int
    strength: float = 0
    label: Int32s | None = None

    def table(self, first: int = 0, stop: int | None = None) -> FloatTable:
        """Nodes × the classes from `first` to before `stop`."""
        start, keys, values = self.own
        stop = self.classes if stop is None else min(stop, self.classes)
        table, wanted = np.zeros((len(self.tree), stop - first)), (first <= keys) & (keys < stop)
        places = wanted.nonzero()[0]
        table[start.searchsorted(places, "right") - 1, keys[places] - first] = values[places]
        if self.strength:
            smooth_down(self.tree.parent, self.tree.rows, self.strength, table)
        return table.clip(0, 1, out=table)  # rounding may overshoot

    def blocks(self, rows: int) -> Iterator[FloatTable]:
        """The table a few classes at a time, and fewer if it is to be read for many rows."""
        width = max(_BLOCK, len(self.own.keys)) // max(rows, len(self.tree)) + 1
        return (self.table(first, first + width) for first in range(0, self.classes, width))

    def labels(self) -> Ints:
        return self.at(np.zeros(len(self.tree) + 1, np.int64), np.zeros(0, np.int32))[0]

    def at(self, start: Ints, classes: Int32s) -> tuple[Ints, Floats, Floats]:
        """Each node's label, its probabilities of the classes listed for it, and Σ probability².

        All of these classes, and of `own`'s, must be below `self.classes`.
        """
        tree = self.tree
        label, found, squares = smooth_listed(
            tree.parent, tree.rows, self.strength, *self.own, start, classes, self.classes, ROUNDING
        )
        if self.label is not None:
            label = self.label.astype(np.int64)
        elif tree.schema.costs:
            label = chosen(self.table(), tree.schema)
        return label, found.clip(0, 1), squares


def given_shares(tree: Arrays) -> Shares:
    """The probabilities and labels that the tree gives as it stands."""
    start, keys, amounts, total = shares_of(tree)
    own = Ragged(start, keys, amounts / total.repeat(np.diff(start)))
    return Shares(tree, own, len(tree.labels), label=tree.label)


def counted_shares(tree: Arrays) -> Shares:
    """Those of its counts, whatever shrinking and labels it has."""
    counted = tree if tree.shares is None else evolve(tree, shares=None)
    return Shares(tree, given_shares(counted).own, len(tree.schema.labels))
