"""Counting a tree's summaries afresh, on any rows."""

from collections.abc import Hashable
from functools import partial
from itertools import repeat
from math import isclose
from typing import NamedTuple, cast

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.dataset import Dataset, require_dataset
from functree.data.outcomes import outcomes, require_target
from functree.data.unseen import warn_of_unseen
from functree.growing.compose import emptied
from functree.growing.parts import Branch, divide, summariser
from functree.trees.decide import relabelled
from functree.trees.shrink import shrink
from functree.trees.unfold import Sprout, unfold, with_schema
from functree.values.algorithm import CART, J48, Algorithm, Regression
from functree.values.cell import sort_key
from functree.values.errors import DataError
from functree.values.split import WEKA_TOLERANCE, Categories, spreads
from functree.values.summary import Schema, Summary
from functree.values.tree import Leaf, Node, Tree, require_tree, subtrees


class _Arrival(NamedTuple):
    subtree: Tree[Hashable]
    branch: Branch
    above: Summary[Hashable]


def refit[L](tree: Tree[L], data: Dataset[Hashable]) -> Tree[L]:
    """The same tests, with every summary counted on these rows. O(rows × depth + nodes).

    A branch that gets no rows has weight 0 and its parent's label, and new classes join the schema.
    A tree that was shrunk, or has costs, is shrunk and decided again in the same way.
    """
    require_tree(tree, "refit")
    require_dataset(data)
    require_target(tree.schema, data)
    nodes = [top for top in subtrees(tree) if isinstance(top, Node)]
    columns = {name: data.column(name) for name in dict.fromkeys(n.split.feature for n in nodes)}
    listed = {node.split.feature for node in nodes if isinstance(node.split, Categories)}
    warn_of_unseen(tree.schema, (encoding.categorical(f, columns[f]) for f in sorted(listed)))
    algorithm, schema, targets = _counting_as(tree, nodes), tree.schema, data.select(())
    if schema.labels:
        targets = evolve(targets, target=(classes := outcomes(data, schema.labels)))
        schema = _with_classes(schema, classes.categories)

    summary_of, weights = summariser(targets, algorithm), data.row_weights

    def step(arrival: _Arrival) -> Sprout[Hashable, _Arrival]:
        top, branch, above = arrival
        empty = not len(branch.rows)
        summary = with_schema(Leaf(emptied(above) if empty else summary_of(branch)), schema).summary
        if isinstance(algorithm, J48):
            summary = _unless_rounding(top.summary, _with_majority(summary))
        if isinstance(top, Leaf) or (empty and spreads(top.split)):  # no weights to spread by
            return Leaf(summary)
        column = columns[top.split.feature].take(branch.rows)
        category = partial(schema.category, column.name)
        below = map(branch.then, divide(top.split, column, branch.share_of(weights), category))
        return top.split, map(_Arrival, top.children, below, repeat(summary)), summary

    counted = unfold(_Arrival(tree, Branch(np.arange(len(data))), tree.summary), step)
    if schema.strength:  # which also decides by the costs
        return cast("Tree[L]", shrink(counted, strength=schema.strength))
    return cast("Tree[L]", relabelled(counted, schema.costs) if schema.costs else counted)


def _counting_as[L](tree: Tree[L], nodes: list[Node[L]]) -> Algorithm:
    """An algorithm whose summaries are of the kind that this tree's are."""
    if tree.schema.labels:
        return J48() if any(spreads(node.split) for node in nodes) else CART()
    if tree.summary.absolute_error is not None:
        return Regression(criterion="absolute_error")
    return Regression(criterion="squared_error" if tree.summary.deviance is None else "poisson")


def _with_majority(summary: Summary[Hashable]) -> Summary[Hashable]:
    """`J48` takes the schema's first class where every count is below its tolerance."""
    counts = dict(summary.counts)
    if not counts or max(counts.values()) > WEKA_TOLERANCE:
        return summary
    return evolve(summary, label=max(counts, key=counts.__getitem__))


def _unless_rounding(old: Summary[Hashable], new: Summary[Hashable]) -> Summary[Hashable]:
    """Parts of rows add up differently in another order, which is no change in the counts."""
    before, after = ([s.weight, s.rows, *dict(s.counts).values()] for s in (old, new))
    if dict(old.counts).keys() != dict(new.counts).keys() or not all(map(isclose, before, after)):
        return new
    return evolve(new, weight=old.weight, rows=old.rows, counts=old.counts)


def _with_classes[L](schema: Schema[L], classes: tuple[Hashable, ...]) -> Schema[L]:
    """A mistake that involves a new class costs 1."""
    place = {label: i for i, label in enumerate(schema.labels)}
    if not (new := [cast("L", label) for label in classes if label not in place]):
        return schema
    if odd := [label for label in new if type(label) not in set(map(type, place))]:
        raise DataError(f"the class {odd[0]!r} is not of the type of the tree's; convert it")
    labels = tuple(sorted((*place, *new), key=sort_key))

    def cost(actual: L, predicted: L) -> float:
        if actual in place and predicted in place:
            return schema.costs[place[actual]][place[predicted]]
        return int(actual != predicted)

    costs = tuple(tuple(cost(a, p) for p in labels) for a in labels if schema.costs)
    return evolve(schema, labels=labels, costs=costs)
