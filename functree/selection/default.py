"""What `fit` does unless told otherwise. docs/selection.md tells how it was chosen."""

import math
from collections.abc import Hashable

import numpy as np

from functree.data.column import Numeric
from functree.data.dataset import Dataset, require_dataset
from functree.kernels.types import Floats, Ints
from functree.values.algorithm import CART, Regression
from functree.values.errors import DataError

CLASSIFIER = CART(criterion="entropy", charge="all")
REGRESSION = Regression(charge="all")
STRENGTHS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0)  # a regression tries 0 too

_MOST_NUMBERED_CLASSES = 20


def default_algorithm(data: Dataset[Hashable]) -> CART | Regression:
    """What `fit` grows unless told otherwise: a regression if the target has fractions."""
    require_dataset(data)
    if is_regression(data):
        return REGRESSION
    if has_many_numbers(data):
        raise DataError(
            f"target {data.target.name!r} holds more than {_MOST_NUMBERED_CLASSES} different whole "
            "numbers; to predict a number use Regression, and if they are classes name the target "
            "in categorical="
        )
    return CLASSIFIER


def price(leaves: Ints, rows: float) -> Floats:
    """The part of a lone leaf's error that trees of these sizes must save to be worth reading.

    A leaf costs √rows / 40 rows' worth, which keeps pace with the score's noise, but 1.2 at most.
    Splitting at all costs 5 rows' worth more, so that noise gives a lone leaf.
    """
    return leaves * min(math.sqrt(rows) / 40, 1.2) / rows + (leaves > 1) * 5 / max(rows, 100)


def is_regression(data: Dataset[Hashable]) -> bool:
    target = data.target
    return isinstance(target, Numeric) and bool((target.values != np.floor(target.values)).any())


def has_many_numbers(data: Dataset[Hashable]) -> bool:
    """Whether the target holds more different numbers than classes are likely to."""
    target = data.target
    return isinstance(target, Numeric) and len(np.unique(target.values)) > _MOST_NUMBERED_CLASSES
