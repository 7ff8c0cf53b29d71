"""From the fragments that the steps grew to a tree's array form."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from functree.growing.ranking import NO_INTS, Ranked
from functree.kernels.fragments import Fragment
from functree.kernels.structure import preorder, sizes
from functree.values.algorithm import Algorithm
from functree.values.arrays import Arrays, TreeArrays
from functree.values.ragged import Ragged, starts


def assembled(table: Ranked, algorithm: Algorithm, fragments: Sequence[Fragment]) -> Arrays:
    """One call of the kernel grows its nodes in preorder already."""
    tree = Fragment._make(fragments[0]) if len(fragments) == 1 else _joined(fragments)
    labels, data = table.schema.labels, table.data
    return TreeArrays(
        schema=table.schema,
        inputs=table.inputs,
        labels=labels,
        size=sizes(tree.branches),
        input=tree.input,
        threshold=tree.threshold,
        default=tree.default,
        members=Ragged(
            tree.member_start if len(tree.member_code) else NO_INTS,
            tree.member_code,
            tree.member_branch,
        ),
        label=tree.label.astype(np.int32) if labels else tree.label,
        weight=tree.weight,
        rows=tree.rows if data.weights else tree.weight,
        counts=Ragged(tree.count_start if labels else NO_INTS, tree.count_label, tree.count_weight),
        squared_error=None if labels else tree.squared_error,
        absolute_error=tree.own_error if algorithm.criterion == "absolute_error" else None,
        deviance=tree.own_error if algorithm.criterion == "poisson" else None,
        as_grown=True,
    )


def _joined(fragments: Sequence[Fragment]) -> Fragment:
    parts = dict(zip(Fragment._fields, zip(*fragments, strict=True), strict=True))
    first = starts(list(map(len, parts["parent"])))
    named = np.concatenate(parts["parent"])
    parent = first[named >> 32] + (named & 0xFFFFFFFF)
    order = preorder(parent, np.concatenate(parts["branch"]), np.concatenate(parts["branches"]))
    joined: dict[str, NDArray[Any]] = {}
    for names in (Fragment._fields[-6:-3], Fragment._fields[-3:]):  # the counts, and the members
        start, keys, values = (parts.pop(name) for name in names)
        lengths = np.concatenate([own[1:] - own[:-1] for own in start])
        lists = Ragged(starts(lengths), np.concatenate(keys), np.concatenate(values))
        joined.update(zip(names, lists.take(order), strict=True))
    return Fragment(**joined, **{name: np.concatenate(own)[order] for name, own in parts.items()})


def with_levels(tree: Arrays) -> Arrays:
    """Each threshold on the place of an ordered category, as a test that lists the levels."""
    widths = [len(read.categories) if read.kind == "levels" else 0 for read in tree.inputs]
    if not any(widths):
        return tree
    added = np.array([*widths, 0])[tree.input]
    owners = np.arange(len(tree)).repeat(added)
    levels = np.arange(len(owners)) - starts(added)[owners]
    old = tree.members
    every = np.append(old.owners, owners)
    order = every.argsort(kind="stable")
    members = Ragged(
        starts(np.bincount(every, minlength=len(tree))),
        np.append(old.keys, levels)[order].astype(np.int32),
        np.append(old.values, levels > tree.threshold[owners])[order].astype(np.int32),
    )
    return evolve(tree, members=members, threshold=np.where(added, np.nan, tree.threshold))
