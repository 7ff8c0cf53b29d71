"""The nodes of one level, and the training cases in them."""

from collections.abc import Iterator, Sequence

import numpy as np
from attrs import frozen

from functree.data.column import Ints
from functree.growing.arrays import before, counts, ranges, run_starts, totals
from functree.growing.problem import Weights
from functree.values.split import Split


@frozen(eq=False)
class Frontier:
    """Case i is the row `rows[i]`, with weight `weights[i]` (or 1), in the node `node[i]`.

    Cases are not grouped by node. They keep their first order, in which weights ascend, so that
    no sum depends on the order of the rows.
    """

    rows: Ints
    node: Ints
    weights: Weights | None
    size: Ints  # cases in each node
    weight: Weights  # of each node

    def __len__(self) -> int:
        return len(self.size)

    def only(self, nodes: Ints) -> "Frontier":
        """These nodes, in ascending order, numbered afresh."""
        if len(nodes) == len(self.size):
            return self
        number = np.zeros(len(self.size), np.intp)
        number[nodes] = np.arange(1, len(nodes) + 1)
        node = number.take(self.node)
        kept = (node > 0).nonzero()[0]
        weights = None if self.weights is None else self.weights.take(kept)
        size, weight = self.size.take(nodes), self.weight.take(nodes)
        return Frontier(self.rows.take(kept), node.take(kept) - 1, weights, size, weight)

    def batches(self, cases: int) -> Iterator[tuple[slice, "Frontier"]]:
        """Runs of nodes that hold about this many cases each, or one larger node."""
        fresh = run_starts((self.size.cumsum() - self.size // 2) // cases)
        batch = (fresh.cumsum() - 1).astype(np.uint16)
        order = batch.take(self.node).argsort(kind="stable")
        starts, done = fresh.nonzero()[0].tolist(), 0
        for nodes in map(slice, starts, [*starts[1:], len(self)]):
            size = self.size[nodes]
            own = order[done : (done := done + int(size.sum()))]
            weights = None if self.weights is None else self.weights.take(own)
            node = self.node.take(own) - nodes.start
            yield nodes, Frontier(self.rows.take(own), node, weights, size, self.weight[nodes])

    def copies(self, nodes: Ints) -> "Frontier":
        """These nodes, which may repeat, each with cases of its own."""
        originals, which = np.unique(nodes, return_inverse=True)
        part = self.only(originals)
        size = part.size.take(which)
        grouped = part.node.argsort(kind="stable")
        cases = grouped.take(ranges(before(part.size).take(which), size))
        weights = None if part.weights is None else part.weights.take(cases)
        node = np.arange(len(nodes)).repeat(size)
        return Frontier(part.rows.take(cases), node, weights, size, part.weight.take(which))


@frozen(eq=False)
class Decision:
    """The nodes of a frontier that split, how they do, and their children."""

    nodes: Ints
    splits: Sequence[Split]
    branches: Sequence[int]
    children: Frontier


def frontier(rows: Ints, node: Ints, weights: Weights | None, count: int) -> Frontier:
    size = counts(node, count)
    weight = size if weights is None else totals(node, count, weights)
    return Frontier(rows, node, weights, size, weight)


def roots(samples: Sequence[Ints], row_weights: Weights | None) -> Frontier:
    """A node for each sample of rows."""
    rows, node = np.concatenate(samples), np.arange(len(samples)).repeat(list(map(len, samples)))
    if row_weights is None:
        return frontier(rows, node, None, len(samples))
    order = row_weights.take(rows).argsort(kind="stable")
    return frontier(rows[order], node[order], row_weights.take(rows[order]), len(samples))
