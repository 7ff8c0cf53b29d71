"""What is grown when no algorithm is named. docs/selection.md tells how it was chosen."""

from collections.abc import Hashable

import numpy as np

from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.measures.impurity import Loss
from functree.values.algorithm import CART
from functree.values.errors import DataError

ALGORITHM = CART(criterion="entropy")
LOSS: Loss = "misclassification"

_ROWS_PER_LEAF = 0.2
_MOST_NUMBERED_CLASSES = 20


def leaf_price(data: Dataset[Hashable]) -> float:
    """The accuracy that a leaf must add to be worth reading: a fifth of one held-out row."""
    return _ROWS_PER_LEAF / (float(data.row_weights.sum()) if data.whole_weights else len(data))


def require_few_classes(data: Dataset[Hashable]) -> None:
    target = data.target
    if not isinstance(target, Numeric):
        return
    if (count := len(np.unique(target.values))) > _MOST_NUMBERED_CLASSES:
        raise DataError(
            f"target {target.name!r} holds {count} different numbers; to predict a number use "
            "Regression, and if they are classes name the target in categorical="
        )
