"""Where a fold's held-out rows go in the tree grown without them, and what each α makes of it."""

from collections.abc import Hashable, Iterator

import numpy as np
from attrs import frozen

from functree.predicting.layout import layout
from functree.predicting.row import class_shares, taken
from functree.predicting.stepping import landings
from functree.predicting.table import Table
from functree.selection.outline import Outline, ends, parents
from functree.selection.scores import Truth
from functree.values.column import Floats, Ints
from functree.values.dataset import Dataset
from functree.values.split import WEKA_TOLERANCE
from functree.values.tree import Node, Tree

_BLOCK = 1 << 20  # class shares held at once


@frozen(eq=False)
class Spread:
    """The rows that `J48` divides among branches: `part[j]` of row `row[j]` reaches `subtree[j]`.

    `row` counts within `places`, which are positions in the fold.
    """

    places: Ints
    row: Ints
    subtree: Ints
    part: Floats
    shares: Floats  # of each class in each subtree

    def predictions(self, outline: Outline, alphas: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Blocks of places, with the class that each gets at each α."""
        first, last = (edge.take(self.subtree) for edge in outline.spans(alphas))
        shape = len(alphas) + 1, self.shares.shape[1]
        step = max(1, _BLOCK // (shape[0] * shape[1]))
        for start in range(0, len(self.places), step):
            places = self.places[start : start + step]
            visits = slice(*self.row.searchsorted([start, start + step]))
            votes = self.shares[self.subtree[visits]] * self.part[visits, None]
            changes = np.zeros((len(places), *shape))
            np.add.at(changes, (self.row[visits] - start, first[visits]), votes)
            np.subtract.at(changes, (self.row[visits] - start, last[visits]), votes)
            totals = changes.cumsum(axis=1)[:, :-1]
            yield places, (totals >= totals.max(axis=2, keepdims=True) - WEKA_TOLERANCE).argmax(2)


@frozen(eq=False)
class HeldOut:
    """Each row's `landing`, and each subtree's `answer` as a leaf.

    Subtree i takes up the positions from i to `end[i]`, so the rows that pass it land in that run.
    """

    landing: Ints
    answer: Floats
    end: Ints
    spread: Spread

    def predictions(self, outline: Outline, alpha: float) -> tuple[Floats, int]:
        """What the tree pruned at α predicts, and how many leaves it has."""
        leaves = outline.is_leaf(alpha)
        predicted = self.answer[leaves[leaves.searchsorted(self.landing, "right") - 1]]
        for places, classes in self.spread.predictions(outline, np.array([alpha])):
            predicted[places] = classes[:, 0]
        return predicted, len(leaves)

    def errors(
        self, outline: Outline, alphas: Floats, truth: Truth[Hashable], rows: Ints
    ) -> Floats:
        """The error at each of these ascending αs. O((rows + nodes + αs) log) if none is spread."""
        actual, weights = truth.values[rows], truth.weights[rows]
        spread_error = np.zeros(len(alphas))
        for places, classes in self.spread.predictions(outline, alphas):
            spread_error += (weights[places, None] * (classes != actual[places, None])).sum(axis=0)
            weights[places] = 0
        passing = self._passing(0, 0, weights)
        if truth.labels:
            as_leaf = passing - self._passing(actual, self.answer, weights)
        else:
            first, second = (self._passing(0, 0, weights * actual**power) for power in (1, 2))
            as_leaf = second - self.answer * (2 * first - self.answer * passing)
        return (outline.totals(as_leaf, alphas) + spread_error).clip(0)

    def _passing(self, group: Floats | int, wanted: Floats | int, amounts: Floats) -> Floats:
        """For each subtree, the sum of the amounts of the rows in its wanted group that pass it."""
        size = len(self.end)
        keys = group * size + self.landing
        order = keys.argsort(kind="stable")
        running = np.concatenate([[0], amounts[order].cumsum()])
        runs = wanted * size + np.array([np.arange(size), self.end])
        before, through = running[keys[order].searchsorted(runs)]
        return np.asarray(through - before)


def held_out(tree: Tree[Hashable], rows: Dataset[Hashable], truth: Truth[Hashable]) -> HeldOut:
    flat, table, parent = layout(tree), Table(rows, None, rows.features), parents(tree)
    landing = landings(tree, table)
    spread = _spread(tree, table, (~flat.is_leaf[landing]).nonzero()[0], parent)
    return HeldOut(landing, truth.encoded(flat.labels.tolist()), ends(parent), spread)


def _spread(tree: Tree[Hashable], table: Table, places: Ints, parent: Ints) -> Spread:
    flat, labels = layout(tree), tree.schema.labels
    visits: list[tuple[int, int, float]] = []
    for i, row in enumerate(map(table.row, places.tolist())):
        pending = [(0, 1.0)]
        while pending:
            at, part = pending.pop()
            visits.append((i, at, part))
            if isinstance(top := flat.nodes[at], Node):
                pending += [(flat.next[flat.first[at] + b], part * s) for b, s in taken(top, row)]
    shares = np.zeros((len(flat.nodes) if visits else 0, len(labels) or 1))
    for at, line in enumerate(shares):
        found = class_shares(flat.nodes[at].summary)
        # An empty leaf borrows its parent's counts.
        line[:] = [found.get(c, 0) for c in labels] if flat.nodes[at].weight else shares[parent[at]]
    row_of, subtree, parts = np.array(visits).reshape(-1, 3).T
    return Spread(places, row_of.astype(np.intp), subtree.astype(np.intp), parts, shares)
