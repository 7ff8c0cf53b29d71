"""What routing reads of a tree, whose nodes are numbered in preorder."""

from typing import NamedTuple

from functree.kernels.types import Floats, Int32s, Ints

SPREAD = -1  # in place of a branch: the row is shared among all of them
ROUNDING = 1e-12  # choices that differ by less are a tie, which the first label wins


class Children(NamedTuple):
    """The child of node i at branch b is `node[start[i] + b]`."""

    start: Int32s
    node: Int32s


class Routes(NamedTuple):
    """Node i reads `input[i]`, or is a leaf if that is -1, and its subtree has `size[i]` nodes.

    A number takes the first branch if it is at most `bound[i]`. Where that is NaN, the cell is the
    code of a category, to be found in the node's run of `member_code`, which ascends. `children` is
    read only at such nodes.

    A test of two subsets of the first categories is quicker as `right_bits[i]`, with a 1 for each
    that takes the second branch. Its bound is then infinite. With no categories, these are empty.
    """

    input: Int32s
    bound: Floats
    right_bits: Ints
    size: Int32s
    weight: Floats
    default: Int32s
    member_start: Ints
    member_code: Int32s
    member_branch: Int32s
    children: Children


class Votes(NamedTuple):
    """Node i gives `amount[j] / total[i]` to `label[j]`, for j from `start[i]` to `start[i + 1]`.

    In regression `start` is empty, and node i gives `amount[i] / total[0]`.
    """

    start: Ints
    label: Int32s
    amount: Floats
    total: Floats


class TrainingRows(NamedTuple):
    """The distinct `rows` of a table, in the order of their sums. The rest is by row of it."""

    rows: Ints
    copies: Ints
    weight: Floats
    label: Int32s
    value: Floats
    unit: float  # of the values, so that their products stay in range
