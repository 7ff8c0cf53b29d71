"""Tables whose weights count cases, so that holding out a whole row would hide a whole group."""

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.column import Categorical
from functree.data.dataset import Dataset
from functree.values.summary import L

_ROWS = 20_000  # about as many as a table is spread over
_FEWEST_PIECES = 10


def as_cases(data: Dataset[L]) -> Dataset[L]:
    """A frequency table with each row cut into lighter copies, and any other table as it is.

    Other weights say how much a row matters. Its copies would then be tested on each other.
    """
    if data.weights is None or not data.whole_weights or not _is_frequency_table(data):
        return data
    weights = data.row_weights.astype(np.intp)
    pieces = np.minimum(weights, max(_FEWEST_PIECES, _ROWS // len(data)))
    rows = np.arange(len(data)).repeat(pieces)
    place = np.arange(len(rows)) - (pieces.cumsum() - pieces).take(rows)
    each, spare = np.divmod(weights.take(rows), pieces.take(rows))
    shares = (each + (place < spare)).astype(np.float64)
    return evolve(data.take(rows), weights=encoding.from_floats("weights", shares))


def _is_frequency_table(data: Dataset[L]) -> bool:
    """No row repeats, and the rows cover at least half of all the combinations of values."""
    group, possible = np.zeros(len(data), np.intp), 1
    for column in data.columns:
        values = encoding.categorical(column.name, column)
        group = group * len(values.categories) + values.codes
        if (possible := possible * len(values.categories)) > 2 * len(data):
            return False
    outcome = encoding.categorical("target", data.target).codes.astype(np.intp)
    groups, rows = len(np.unique(group)), len(np.unique(outcome * possible + group))
    # One measurement with a different value in each row covers its values too, but counts nothing.
    grouped = all(isinstance(c, Categorical) for c in data.columns) or 4 * groups <= 3 * rows
    return rows == len(data) and 2 * groups >= possible and grouped
