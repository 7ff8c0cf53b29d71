"""How much of a tree's work each feature does."""

import math

from functree.measures.drops import drops
from functree.measures.exact import Amount, nearest_float
from functree.measures.impurity import Loss, loss_for
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model, trees_of
from functree.values.tree import Tree


def importances[L](tree: Model[L], *, loss: Loss | None = None) -> dict[str, float]:
    """Each feature's share of the total drop in cost, largest first. O(nodes).

    The shares sum to 1, or are all 0 if nothing drops. A grown forest's come from the rows that
    each tree did not see, unless a `loss` is named: then its trees' shares are averaged.
    """
    if isinstance(tree, Forest) and tree.oob_importances and loss is None:
        return _largest_first(dict(zip(tree.schema.features, tree.oob_importances, strict=True)))
    each = [shares for member in trees_of(tree) if (shares := _shares(member, loss))]
    means = {
        feature: math.fsum(shares.get(feature, 0) for shares in each) / max(len(each), 1)
        for feature in tree.schema.features
    }
    return _largest_first(means)


def _largest_first(shares: dict[str, float]) -> dict[str, float]:
    return dict(sorted(shares.items(), key=lambda pair: -pair[1]))


def _shares[L](tree: Tree[L], loss: Loss | None) -> dict[str, float]:
    loss, arrays, by_feature = (
        loss_for(tree, loss, "importances"),
        arrays_of(tree),
        dict[str, Amount](),
    )
    for read, drop in zip(arrays.input.tolist(), drops(arrays, loss), strict=True):
        if drop:
            feature = arrays.inputs[read].feature
            by_feature[feature] = by_feature.get(feature, 0) + drop
    total = sum(by_feature.values())
    return {feature: nearest_float(part, total) for feature, part in by_feature.items() if total}
