"""The shape of a tree whose nodes are numbered in preorder."""

import numpy as np

from functree.kernels.routes import Children
from functree.kernels.types import Int32s, Ints

__all__ = ["children_of", "parents", "preorder", "sizes"]


def children_of(size: Int32s) -> Children:
    """From the number of nodes in each subtree."""
    children = Children(np.zeros(len(size) + 1, np.int32), np.empty(len(size) - 1, np.int32))
    count = 0
    for node in range(len(size)):
        child = node + 1
        while child < node + size[node]:
            children.node[count] = child
            count, child = count + 1, child + int(size[child])
        children.start[node + 1] = count
    return children


def parents(size: Int32s) -> tuple[Ints, Ints]:
    """Each node's parent, the root being its own, and its depth."""
    parent, depth = np.zeros(len(size), np.int64), np.zeros(len(size), np.int64)
    children = children_of(size)
    for node in range(len(size)):
        for i in range(children.start[node], children.start[node + 1]):
            parent[children.node[i]], depth[children.node[i]] = node, depth[node] + 1
    return parent, depth


def sizes(branches: Int32s) -> Int32s:
    """The nodes in each subtree, from how many children each node has."""
    size = np.full(len(branches), 1, np.int32)
    for node in range(len(size) - 1, -1, -1):
        for _ in range(branches[node]):
            size[node] += size[node + size[node]]
    return size


def preorder(parent: Ints, branch: Int32s, branches: Int32s) -> Ints:
    """The nodes in preorder, given the parent of each but the first."""
    first_child, children = np.empty(len(parent), np.int64), np.empty(len(parent), np.int64)
    taken = 0
    for node in range(len(parent)):
        first_child[node] = taken
        taken += int(branches[node])
    for node in range(1, len(parent)):
        children[first_child[parent[node]] + branch[node]] = node
    order, pending = np.empty(len(parent), np.int64), [0]
    for i in range(len(order)):
        node = pending.pop()
        order[i] = node
        for child in range(branches[node] - 1, -1, -1):
            pending.append(int(children[first_child[node] + child]))
    return order
