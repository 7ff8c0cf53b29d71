"""The textbook measures of a dataset D and a feature A that divides it into parts D_i.

A feature divides the rows by value, or in two at `threshold=`. Missing values are one more part.
"""

import math
from collections.abc import Sequence
from numbers import Real
from typing import TypeAlias

import numpy as np

from functree.data import encoding
from functree.data.column import Codes, Numeric
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of
from functree.measures.exact import Amount, amount, nearest_float
from functree.measures.impurity import Loss, impurity
from functree.values.errors import OptionError
from functree.values.summary import L

Counts: TypeAlias = Sequence[float]


def entropy(data: Dataset[L], *, base: float = 2) -> float:
    """H(D) = −Σ p_k log p_k, over the class shares p_k.

    >>> from functree import dataset
    >>> entropy(dataset({"y": ["a", "a", "b", "c"]}))
    1.5
    """
    return _in_base(_per_row(data, _class_impurity(data, "entropy")), base)


def gini(data: Dataset[L]) -> float:
    """1 − Σ p_k², over the class shares p_k."""
    return _per_row(data, _class_impurity(data, "gini"))


def conditional_entropy(
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """H(D|A) = Σ (|D_i| / |D|) H(D_i)."""
    return _in_base(_per_row(data, _remainder(data, _parts(data, feature, threshold))), base)


def gain(
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """g(D, A) = H(D) − H(D|A)."""
    return _in_base(_per_row(data, _gain(data, _parts(data, feature, threshold))), base)


def split_information(
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """H_A(D) = −Σ (|D_i| / |D|) log(|D_i| / |D|)."""
    return _in_base(_per_row(data, _information(data, _parts(data, feature, threshold))), base)


def gain_ratio(
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """g(D, A) / H_A(D), and 0 where H_A(D) is 0. It is the same in every base."""
    _in_base(0, base)
    parts = _parts(data, feature, threshold)
    information = _information(data, parts)
    return min(nearest_float(_gain(data, parts), information), 1.0) if information else 0.0


def _in_base(bits: float, base: float) -> float:
    if not isinstance(base, Real) or not 1 < float(base) < math.inf:
        raise OptionError(f"base is {base!r}; give a number above 1, such as 2 for bits")
    return bits / math.log2(base)


def _parts(data: Dataset[L], feature: str, threshold: float | None) -> Codes:
    require_dataset(data)
    column = data.column(feature)
    if threshold is None:
        return encoding.categorical(feature, column).codes
    if not isinstance(column, Numeric):
        raise OptionError(f"{feature!r} is categorical; leave out threshold=")
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise OptionError(f"threshold is {threshold!r}; give a number")
    return np.where(column.missing, 2, column.values > threshold)


def _per_row(data: Dataset[L], total: Amount) -> float:
    return nearest_float(total, amount(math.fsum(data.row_weights.tolist())))


def _class_impurity(data: Dataset[L], loss: Loss) -> Amount:
    require_dataset(data)
    return impurity(_weights_by(data, classes_of(data).codes)[1], loss)


def _information(data: Dataset[L], parts: Codes) -> Amount:
    return impurity(_weights_by(data, parts)[1], "entropy")


def _gain(data: Dataset[L], parts: Codes) -> Amount:
    return max(_class_impurity(data, "entropy") - _remainder(data, parts), 0)


def _remainder(data: Dataset[L], parts: Codes) -> Amount:
    classes = classes_of(data)
    width = len(classes.categories)
    cells, counts = _weights_by(data, parts.astype(np.intp) * width + classes.codes)
    table: dict[int, list[float]] = {}
    for cell, count in zip(cells, counts, strict=True):
        table.setdefault(cell // width, []).append(count)
    return sum(impurity(row, "entropy") for row in table.values())


def _weights_by(data: Dataset[L], keys: Codes) -> tuple[list[int], Counts]:
    """The distinct keys and the weight of each, summed from the lightest row up."""
    distinct, which = np.unique(keys, return_inverse=True)
    order = data.row_weights.argsort()
    totals = np.bincount(which[order], data.row_weights[order])
    return distinct.tolist(), (totals.astype(np.intp) if data.whole_weights else totals).tolist()
