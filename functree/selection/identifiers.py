"""Columns that name rows and do not describe them. A tree would learn them by heart."""

import re
from collections.abc import Collection, Hashable

import numpy as np
from attrs import evolve

from functree.data.column import Categorical, Column, Ints, Numeric
from functree.data.dataset import Dataset
from functree.selection.scores import Truth
from functree.values.summary import L

_MOST_PLAIN_CATEGORIES = 20
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROW_NUMBER_NAME = re.compile(
    r"(^|[\W_])(u?u?id|ident|identifier|rowid|rownames|rownum)[\W_]*$|\w[\W_](no|nr|key)\W*$"
    r"|^id[\W_]|^unnamed|^#?$|[编序学]号$"
    r"|^(row|record|case|line|serial|obs|index|idx|key)([\W_]?(num|number|index))?$"
)
# These may be measurements, as in "liquid", so their numbers must also be consecutive.
_SERIAL_NAME = re.compile(
    r"([a-z]{4}id|^no|^nr|num|number|code|ref|customer|patient|subject|sample|ticket)\W*$"
)
_ROWS_TO_RECUR = 3


def identifiers(data: Dataset[L], truth: Truth[L]) -> tuple[str, ...]:
    """Row numbers, and many-valued categories that say little more about the target than chance."""
    return tuple(
        column.name
        for column in data.columns
        if (_numbers_rows(column) if isinstance(column, Numeric) else _is_noise(column, truth))
    )


def row_numbers(data: Dataset[L]) -> list[str]:
    """The identifiers that can be told without looking at the target."""
    return [c.name for c in data.columns if isinstance(c, Numeric) and _numbers_rows(c)]


def recurring(data: Dataset[L], features: Collection[str]) -> set[str]:
    """Those of the features whose categories have several rows each, and so name no row."""
    return {
        c.name
        for c in map(data.column, features)
        if isinstance(c, Categorical) and (~c.missing).sum() >= _ROWS_TO_RECUR * len(c.categories)
    }


def without(data: Dataset[L], features: Collection[str]) -> Dataset[L]:
    """These features are emptied and not removed, so a tree still takes rows that have them."""
    if not features:
        return data

    def emptied(columns: tuple[Column, ...]) -> tuple[Column, ...]:
        return tuple(
            Categorical(c.name, bytes(len(c)), (None,)) if c.name in features else c
            for c in columns
        )

    unlabelled = emptied(data.unlabelled_columns)
    return evolve(data, columns=emptied(data.columns), unlabelled_columns=unlabelled)


def _numbers_rows(column: Numeric) -> bool:
    # In a file sorted by class, only its name tells a row number from a perfect measurement.
    if column.declared or column.dates:
        return False
    name = _WORD_BREAK.sub("_", column.name).lower()
    if not (clear := _ROW_NUMBER_NAME.search(name)) and not _SERIAL_NAME.search(name):
        return False
    known = column.values[~column.missing]
    count = len(np.unique(known))
    if (known != np.floor(known)).any() or not count > 0.9 * len(known) > 4:
        return False
    return bool(clear or known.max() < known.min() + count)


def _is_noise(column: Categorical, truth: Truth[Hashable]) -> bool:
    """Shuffled, k categories of n rows remove (k − 1) / (n − 1) of the impurity on average."""
    count = len(column.categories) - (column.categories[-1] is None)
    if count <= min(_MOST_PLAIN_CATEGORIES, max(4, len(column) // 2)):
        return False
    rows = (~column.missing).nonzero()[0]
    rows = rows[truth.values[rows].argsort()]  # so that sums round alike in any order of rows
    before = _impurity(np.zeros(len(rows), np.intp), truth, rows)
    after = _impurity(column.codes[rows].astype(np.intp), truth, rows)
    return before - after <= 2 * before * (count - 1) / (len(rows) - 1)


def _impurity(branches: Ints, truth: Truth[Hashable], rows: Ints) -> float:
    """N·Gini or the squared error, summed over the branches."""
    values, sizes = truth.values[rows], np.bincount(branches)
    if not truth.labels:
        return float(((values - (np.bincount(branches, values) / sizes)[branches]) ** 2).sum())
    width = len(truth.labels)
    pairs, counts = np.unique(branches * width + values.astype(np.intp), return_counts=True)
    return len(rows) - float((np.bincount(pairs // width, counts**2) / sizes).sum())
