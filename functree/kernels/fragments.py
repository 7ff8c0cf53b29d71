"""The nodes that one call of a kernel has grown, as lists and then as arrays."""

from typing import NamedTuple

import numpy as np

from functree.kernels.partition import Fork
from functree.kernels.records import OpenNode, Tally, Work
from functree.kernels.types import Floats, Int32s, Ints


class Grown(NamedTuple):
    parent: int
    branch: int
    label: float
    weight: float
    rows: float
    squared_error: float
    own_error: float
    input: int
    branches: int
    threshold: float
    default: int
    counts_end: int
    members_end: int


class Journal(NamedTuple):
    nodes: list[Grown]
    counts: list[tuple[int, float]]
    members: list[tuple[int, int]]


class Fragment(NamedTuple):
    """Columns of the array form. Each node is the child at `branch` of the node named `parent`."""

    parent: Ints
    branch: Int32s
    branches: Int32s
    input: Int32s
    threshold: Floats
    default: Int32s
    label: Floats
    weight: Floats
    rows: Floats
    squared_error: Floats
    own_error: Floats
    count_start: Ints
    count_label: Int32s
    count_weight: Floats
    member_start: Ints
    member_code: Int32s
    member_branch: Int32s


def write_leaf(journal: Journal, node: OpenNode, tally: Tally, work: Work) -> None:
    write_node(journal, node, tally, -1, Fork(0, np.nan, []), -1, work)


def write_node(
    journal: Journal, node: OpenNode, tally: Tally, input: int, fork: Fork, default: int, work: Work
) -> None:
    for k in range(tally.classes):
        journal.counts.append((int(work.present[k]), float(work.counts[k])))
    for member in fork.members:
        journal.members.append(member)
    grown = Grown(
        node.lineage.parent, node.branch, tally.label, tally.weight, tally.rows,
        tally.squared_error, tally.own_error, input, fork.branches, fork.threshold, default,
        len(journal.counts), len(journal.members),
    )  # fmt: skip
    journal.nodes.append(grown)


def as_fragment(journal: Journal) -> Fragment:
    size, counts, members = len(journal.nodes), len(journal.counts), len(journal.members)
    out = Fragment(
        np.empty(size, np.int64), np.empty(size, np.int32), np.empty(size, np.int32),
        np.empty(size, np.int32), np.empty(size), np.empty(size, np.int32),
        np.empty(size), np.empty(size), np.empty(size), np.empty(size), np.empty(size),
        np.zeros(size + 1, np.int64), np.empty(counts, np.int32), np.empty(counts),
        np.zeros(size + 1, np.int64), np.empty(members, np.int32), np.empty(members, np.int32),
    )  # fmt: skip
    for i in range(size):
        node = journal.nodes[i]
        out.parent[i], out.branch[i], out.branches[i] = node.parent, node.branch, node.branches
        out.input[i], out.threshold[i], out.default[i] = node.input, node.threshold, node.default
        out.label[i], out.weight[i], out.rows[i] = node.label, node.weight, node.rows
        out.squared_error[i], out.own_error[i] = node.squared_error, node.own_error
        out.count_start[i + 1], out.member_start[i + 1] = node.counts_end, node.members_end
    for j in range(counts):
        out.count_label[j], out.count_weight[j] = journal.counts[j]
    for j in range(members):
        out.member_code[j], out.member_branch[j] = journal.members[j]
    return out
