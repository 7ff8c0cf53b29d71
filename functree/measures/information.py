"""The textbook measures of a dataset D and a feature A that divides it into parts D_i.

A feature divides the rows by value, or in two at `threshold=`. Missing values are one more part.
"""

import math
from collections import Counter
from numbers import Real

import numpy as np

from functree.data import encoding
from functree.data.column import Codes, Numeric
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import classes_of
from functree.measures.exact import MOST_EXACT_WEIGHT, ONE, Amount, amount, nearest_float
from functree.measures.impurity import Loss, impurity
from functree.values.errors import OptionError

type _Contingency = list[dict[int, float]]  # for each value given, the weight of each other


def entropy[L](data: Dataset[L], *, base: float = 2) -> float:
    """H(D) = −Σ p_k log p_k, over the class shares p_k.

    >>> from functree import dataset
    >>> entropy(dataset({"y": ["a", "a", "b", "c"]}))
    1.5
    """
    return _in_base(_per_row(data, _impurity(data, _classes(data))), base)


def gini[L](data: Dataset[L]) -> float:
    """1 − Σ p_k², over the class shares p_k."""
    return _per_row(data, _impurity(data, _classes(data), "gini"))


def conditional_entropy[L](
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """H(D|A) = Σ (|D_i| / |D|) H(D_i)."""
    table = _table(data, _classes(data), _parts(data, feature, threshold))
    return _in_base(_per_row(data, _remainder(table)), base)


def gain[L](
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """g(D, A) = H(D) − H(D|A)."""
    gained = _gain(data, _classes(data), _parts(data, feature, threshold))
    return _in_base(_per_row(data, gained), base)


def split_information[L](
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """H_A(D) = −Σ (|D_i| / |D|) log(|D_i| / |D|)."""
    return _in_base(_per_row(data, _impurity(data, _parts(data, feature, threshold))), base)


def gain_ratio[L](
    data: Dataset[L], feature: str, *, threshold: float | None = None, base: float = 2
) -> float:
    """g(D, A) / H_A(D), and 0 where H_A(D) is 0. It is the same in every base."""
    require_base(base)
    parts = _parts(data, feature, threshold)
    # The parts say as much about the classes as the classes do about the parts.
    gained, information = _gain(data, parts, _classes(data)), _impurity(data, parts)
    return nearest_float(gained, information) if information else 0.0


def require_base(base: float) -> None:
    if not isinstance(base, Real) or not 1 < float(base) < math.inf:
        raise OptionError(f"base is {base!r}; give a number above 1, such as 2 for bits")


def _in_base(bits: float, base: float) -> float:
    require_base(base)
    return bits / math.log2(base)


def _parts[L](data: Dataset[L], feature: str, threshold: float | None) -> Codes:
    require_dataset(data)
    column = data.column(feature)
    if threshold is None:
        return encoding.categorical(feature, column).codes
    if not isinstance(column, Numeric):
        raise OptionError(f"{feature!r} is categorical; leave out threshold=")
    if not isinstance(threshold, Real) or math.isnan(threshold):
        raise OptionError(f"threshold is {threshold!r}; give a number")
    return np.where(column.missing, 2, column.values > threshold)


def _per_row[L](data: Dataset[L], total: Amount) -> float:
    return nearest_float(total, amount(math.fsum(data.row_weights.tolist())))


def _classes[L](data: Dataset[L]) -> Codes:
    require_dataset(data)
    return classes_of(data).codes


def _impurity[L](data: Dataset[L], of: Codes, loss: Loss = "entropy") -> Amount:
    return impurity(_weights_by(data, of)[1], loss)


def _gain[L](data: Dataset[L], of: Codes, given: Codes) -> Amount:
    """N·(H(of) − H(of|given)). Rounded terms that nearly cancel are never subtracted."""
    whole, table = _impurity(data, of), _table(data, of, given)
    remainder = _remainder(table)
    exact = data.whole_weights and data.row_weights.sum() <= MOST_EXACT_WEIGHT
    return whole - remainder if exact or 2 * remainder <= whole else _divergence(table)


def _remainder(table: _Contingency) -> Amount:
    return sum(impurity([*line.values()], "entropy") for line in table)


def _divergence(table: _Contingency) -> Amount:
    """The gain as Σ (e − n − n ln(e / n)) / ln 2, of which no term is negative.

    A cell weighs n, and would weigh e if the table's lines and columns were independent.
    """
    lines = [{key: amount(n) for key, n in line.items()} for line in table]
    columns: Counter[int] = Counter()
    for line in lines:
        columns.update(line)
    total, nats = columns.total(), 0
    of_empty_cells = total * total
    for line in lines:
        size = sum(line.values())
        for key, n in line.items():
            nats += _excess(size * columns[key], n * total)
            of_empty_cells -= size * columns[key]
    return (nats + of_empty_cells) * ONE // (total * amount(math.log(2)))


def _excess(e: int, n: int) -> int:
    if abs(e.bit_length() - n.bit_length()) > 1000:  # their ratio is beyond a float
        return e - n - n * amount(math.log(e) - math.log(n)) // ONE
    return n * amount(e / n - 1 - math.log(e / n)) // ONE


def _table[L](data: Dataset[L], of: Codes, given: Codes) -> _Contingency:
    width = int(of.max()) + 1
    cells, counts = _weights_by(data, given.astype(np.intp) * width + of)
    table: dict[int, dict[int, float]] = {}
    for cell, count in zip(cells, counts, strict=True):
        table.setdefault(cell // width, {})[cell % width] = count
    return list(table.values())


def _weights_by[L](data: Dataset[L], keys: Codes) -> tuple[list[int], list[float]]:
    """The distinct keys and the weight of each, summed from the lightest row up."""
    distinct, which = np.unique(keys, return_inverse=True)
    order = data.row_weights.argsort()
    totals = np.bincount(which[order], data.row_weights[order])
    weights: list[float] = totals.tolist()
    return distinct.tolist(), [int(w) for w in weights] if data.whole_weights else weights
