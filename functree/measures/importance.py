"""How much of a tree's work each feature does."""

import math

from functree.measures.exact import Amount, nearest_float
from functree.measures.impurity import Loss, drop, loss_for
from functree.values.forest import Forest, Model
from functree.values.summary import L
from functree.values.tree import Node, Tree, subtrees


def importances(tree: Model[L], *, loss: Loss | None = None) -> dict[str, float]:
    """Each feature's share of the total drop in cost, largest first. O(nodes).

    The shares sum to 1, or are all 0 if nothing drops. A forest averages those of its trees.
    """
    members = tree.trees if isinstance(tree, Forest) else (tree,)
    each = [shares for member in members if (shares := _shares(member, loss))]
    means = {
        feature: math.fsum(shares.get(feature, 0) for shares in each) / max(len(each), 1)
        for feature in tree.schema.features
    }
    return dict(sorted(means.items(), key=lambda pair: -pair[1]))


def _shares(tree: Tree[L], loss: Loss | None) -> dict[str, float]:
    loss = loss_for(tree, loss, "importances")
    drops: dict[str, Amount] = {}
    for top in subtrees(tree):
        if isinstance(top, Node):
            drops[top.split.feature] = drops.get(top.split.feature, 0) + drop(top, loss)
    total = sum(drops.values())
    return {feature: nearest_float(part, total) for feature, part in drops.items() if total}
