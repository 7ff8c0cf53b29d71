"""Where a fold's held-out rows go in the tree grown without them, and what each α makes of it."""

from collections.abc import Hashable, Iterator

import numpy as np
from attrs import frozen

from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset
from functree.predicting.layout import layout
from functree.predicting.many import shares_at
from functree.predicting.stepping import Parts, landings, spread_rows
from functree.predicting.table import Table
from functree.selection.outline import Outline
from functree.selection.scores import Truth
from functree.values.split import WEKA_TOLERANCE
from functree.values.tree import Tree

_BLOCK = 1 << 20  # class shares held at once


@frozen(eq=False)
class Spread:
    """Some rows that `J48` divides among branches, at these `places` in the fold.

    The row at `places[row[j]]` gets the class shares `votes[j]` whenever `subtree[j]` is a leaf.
    """

    places: Ints
    row: Ints
    subtree: Ints
    votes: Floats

    def predictions(self, outline: Outline, alphas: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Blocks of places, with the class that each gets at each α."""
        first, last = (edge.take(self.subtree) for edge in outline.spans(alphas))
        shape = len(alphas) + 1, self.votes.shape[1]
        step = max(1, _BLOCK // (shape[0] * shape[1]))
        for start in range(0, len(self.places), step):
            places = self.places[start : start + step]
            visits = slice(*self.row.searchsorted([start, start + step]))
            row, votes = self.row[visits] - start, self.votes[visits]
            changes = np.zeros((len(places), *shape))
            np.add.at(changes, (row, first[visits]), votes)
            np.subtract.at(changes, (row, last[visits]), votes)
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
    spread: tuple[Spread, ...]

    def predictions(self, outline: Outline, alpha: float) -> tuple[Floats, int]:
        """What the tree pruned at α predicts, and how many leaves it has."""
        leaves = outline.is_leaf(alpha)
        predicted = self.answer[leaves[leaves.searchsorted(self.landing, "right") - 1]]
        for places, classes in self._spread_classes(outline, np.array([alpha])):
            predicted[places] = classes[:, 0]
        return predicted, len(leaves)

    def errors(
        self, outline: Outline, alphas: Floats, truth: Truth[Hashable], rows: Ints
    ) -> Floats:
        """The error at each of these ascending αs. O((rows + nodes + αs) log) if none is spread."""
        actual, weights = truth.values[rows], truth.weights[rows]
        spread_error = np.zeros(len(alphas))
        for places, classes in self._spread_classes(outline, alphas):
            spread_error += (weights[places, None] * (classes != actual[places, None])).sum(axis=0)
            weights[places] = 0
        passing = self._passing(0, 0, weights)
        if truth.labels:
            as_leaf = passing - self._passing(actual, self.answer, weights)
        else:
            first, second = (self._passing(0, 0, weights * actual**power) for power in (1, 2))
            as_leaf = second - self.answer * (2 * first - self.answer * passing)
        return (outline.totals(as_leaf, alphas) + spread_error).clip(0)

    def _spread_classes(self, outline: Outline, alphas: Floats) -> Iterator[tuple[Ints, Ints]]:
        for some in self.spread:
            yield from some.predictions(outline, alphas)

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
    flat, table = layout(tree), Table(rows, None, rows.features)
    landing = landings(tree, table)
    spread = tuple(_spread(tree, parts) for parts in spread_rows(tree, table, landing))
    return HeldOut(landing, truth.encoded(flat.labels.tolist()), flat.end, spread)


def _spread(tree: Tree[Hashable], parts: Parts) -> Spread:
    """A part that reaches a leaf has passed each of that leaf's ancestors."""
    parent, passed = layout(tree).parent, [parts]
    while (below_root := parts.at > 0).any():
        parts = Parts._make(column[below_root] for column in parts)
        passed.append(parts := parts._replace(at=parent.take(parts.at)))
    parts = Parts._make(map(np.concatenate, zip(*passed, strict=True)))
    visits, which = np.unique(parts.row * len(parent) + parts.at, return_inverse=True)
    row, at = np.divmod(visits, len(parent))
    places, row = np.unique(row, return_inverse=True)
    return Spread(places, row, at, shares_at(tree, at) * np.bincount(which, parts.share)[:, None])
