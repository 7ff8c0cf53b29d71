"""What is grown when no algorithm is named. docs/selection.md tells how it was chosen."""

from collections.abc import Hashable

import numpy as np

from functree.measures.impurity import Loss
from functree.selection.identifiers import identifiers, without
from functree.values.algorithm import CART
from functree.values.column import Numeric
from functree.values.dataset import Dataset
from functree.values.errors import DataError
from functree.values.tree import L

ALGORITHM = CART(criterion="entropy")
LOSS: Loss = "misclassification"
LEAF_PRICE = 0.2  # held-out rows that a leaf must win to be worth reading

_MOST_NUMBERED_CLASSES = 20


def require_few_classes(data: Dataset[Hashable]) -> None:
    target = data.target
    if not isinstance(target, Numeric):
        return
    if (count := len(np.unique(target.values))) > _MOST_NUMBERED_CLASSES:
        raise DataError(
            f"target {target.name!r} holds {count} different numbers; to predict a number use "
            "Regression, and if they are classes name the target in categorical="
        )


def without_identifiers(data: Dataset[L]) -> tuple[Dataset[L], tuple[str, ...]]:
    found = identifiers(data)
    return without(data, found), found
