"""Cost-complexity pruning: C_α(T) = the cost of T's leaves + α · their number."""

import math
from operator import is_

from functree.measures.exact import Amount, amount, nearest_float
from functree.measures.impurity import AnyLoss, drop, error_of, leaf_cost, loss_for
from functree.values.algorithm import require_amount
from functree.values.tree import Leaf, Node, Tree, fold, leaves


def cost[L](tree: Tree[L], *, alpha: float, loss: AnyLoss[L] | None = None) -> float:
    """C_α. A leaf costs N·H in bits or its regression's error, unless `loss` says otherwise."""
    require_amount("alpha", alpha)
    loss = loss_for(tree, loss, "cost")
    ends = leaves(tree)
    errors = [error_of(end.summary, loss) for end in ends] if isinstance(loss, str) else []
    if alpha == math.inf or math.inf in errors:
        return math.inf
    return nearest_float(sum(leaf_cost(end.summary, loss) + amount(float(alpha)) for end in ends))


def prune[L](tree: Tree[L], *, alpha: float, loss: AnyLoss[L] | None = None) -> Tree[L]:
    """The smallest subtree that minimises C_α. It shares whatever it keeps whole. O(nodes)."""
    require_amount("alpha", alpha)
    loss = loss_for(tree, loss, "prune")
    if alpha == math.inf:
        return as_leaf(tree)
    price = amount(float(alpha))

    # Each case gives the best subtree, and how much less than a single leaf it costs.
    def leaf(leaf: Leaf[L]) -> tuple[Tree[L], Amount]:
        return leaf, 0

    def node(node: Node[L], below: tuple[tuple[Tree[L], Amount], ...]) -> tuple[Tree[L], Amount]:
        children, savings = zip(*below, strict=True)
        saving = drop(node, loss) + sum(savings) - price * (len(children) - 1)
        return (with_children(node, children), saving) if saving > 0 else (as_leaf(node), 0)

    return fold(tree, leaf, node)[0]


def as_leaf[L](tree: Tree[L]) -> Leaf[L]:
    return tree if isinstance(tree, Leaf) else Leaf(tree.summary)


def with_children[L](node: Node[L], children: tuple[Tree[L], ...]) -> Node[L]:
    unchanged = all(map(is_, children, node.children))
    return node if unchanged else Node(node.split, children, node.summary)
