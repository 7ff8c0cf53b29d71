"""What each place of a tree says of the classes, as arrays. `row.py` has the same for one place."""

from collections.abc import Hashable, Mapping

import numpy as np

from functree.kernels.routes import Votes
from functree.kernels.types import FloatTable, Int32s, Ints, Mask
from functree.predicting.choice import are_chosen
from functree.values.arrays import Arrays, once_per_tree
from functree.values.ragged import Ragged


def shares_of(tree: Arrays) -> Votes:
    """The class probabilities, keyed by position in `tree.labels`."""
    return Votes(*tree.counts, tree.weight) if tree.as_grown else _shares(tree)


def votes_of(tree: Arrays, column: Mapping[Hashable, int]) -> Votes:
    """The probabilities, but all for its label where a place has one that they would not choose."""
    if tree.as_grown:
        return shares_of(tree)
    votes = _votes(tree)
    return votes._replace(label=np.array([column[k] for k in tree.labels], np.int32)[votes.label])


def means_of(tree: Arrays, trees: int) -> Votes:
    """In a regression, each place's part of the mean over so many trees."""
    values = np.array(tree.labels, np.float64)[tree.label] if tree.labels else tree.label
    return Votes(
        tree.counts.start[:0],
        tree.counts.keys,
        np.asarray(values, np.float64),
        np.array([float(trees)]),
    )


def as_table(votes: Votes, nodes: Ints, width: int) -> FloatTable:
    """The votes of these nodes, with a column for each label."""
    table, own = np.zeros((len(nodes), width)), Ragged(*votes[:3]).take(nodes)
    owners = own.owners
    table[owners, own.keys] = own.values / votes.total[nodes][owners]
    return table


@once_per_tree
def _shares(tree: Arrays) -> Votes:
    counts, nodes = tree.counts, np.arange(len(tree))
    counted = np.bincount(counts.owners, minlength=len(tree)) > 0
    # An empty leaf borrows from the nearest place above it that has counts.
    source = np.where(counted | ~tree.below(counted), nodes, tree.parent)
    while not np.array_equal(further := source[source], source):
        source = further
    shares = _one_each(tree.label[source])
    if counted.any():
        owners = counts.owners
        own = counts._replace(values=counts.values / tree.weight[owners])
        shares = _either(counted[source], own.take(source), shares)
    if tree.shares is not None:
        smooth, width = tree.shares[source], tree.shares.shape[1]
        keys = np.tile(np.arange(width, dtype=np.int32), len(tree))
        dense = Ragged(np.arange(len(tree) + 1) * width, keys, smooth.ravel())
        shares = _either(~np.isnan(smooth[:, 0]), dense, shares)
    return Votes(*shares, np.ones(len(tree)))


@once_per_tree
def _votes(tree: Arrays) -> Votes:
    shares = _shares(tree)
    usual = are_chosen(Ragged(*shares[:3]), tree.label, tree.schema)
    if None in tree.labels:  # an imported leaf may give no class
        usual |= tree.label == tree.labels.index(None)
    return Votes(*_either(usual, Ragged(*shares[:3]), _one_each(tree.label)), shares.total)


def _one_each(labels: Int32s) -> Ragged[np.float64]:
    return Ragged(np.arange(len(labels) + 1), labels, np.ones(len(labels)))


def _either(first: Mask, a: Ragged[np.float64], b: Ragged[np.float64]) -> Ragged[np.float64]:
    """Each node's list from `a` where `first` holds, and from `b` elsewhere."""
    if first.all():
        return a
    start = np.concatenate([a.start[:-1], b.start + len(a.keys)])
    both = Ragged(start, np.append(a.keys, b.keys), np.append(a.values, b.values))
    return both.take(np.arange(len(first)) + len(first) * ~first)
