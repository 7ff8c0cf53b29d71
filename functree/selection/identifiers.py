"""Columns that name rows and do not describe them. A tree would learn them by heart."""

import re
from collections.abc import Collection

import numpy as np
from attrs import evolve

from functree.values.column import Categorical, Column, Numeric
from functree.values.dataset import Dataset
from functree.values.task import classes_of
from functree.values.tree import L

_MOST_PLAIN_CATEGORIES = 20
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ROW_NUMBER_NAME = re.compile(
    r"(^|[\W_])(u?u?id|idx|index|key|no|nr|row|serial|rowid|rownames|rownum)[\W_]*$"
    r"|^id[\W_]|^unnamed|^\W*$|^(row|record|case|line|serial|obs)([\W_]?(num|number))?$|[编序学]号$"
)


def identifiers(data: Dataset[L]) -> tuple[str, ...]:
    """Row numbers, and many-valued categories that say little more about the target than chance."""
    classes = classes_of(data)
    return tuple(
        column.name
        for column in data.columns
        if (_numbers_rows(column) if isinstance(column, Numeric) else _is_noise(column, classes))
    )


def without(data: Dataset[L], features: Collection[str]) -> Dataset[L]:
    """These features are emptied and not removed, so a tree still takes rows that have them."""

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
    if not _ROW_NUMBER_NAME.search(_WORD_BREAK.sub("_", column.name).lower()):
        return False
    known = column.values[~column.missing]
    return bool((known == np.floor(known)).all()) and len(np.unique(known)) > 0.9 * len(known) > 4


def _is_noise(column: Categorical, classes: Categorical) -> bool:
    """Shuffled, k categories of n rows remove (k − 1) / (n − 1) of the Gini impurity on average."""
    count = len(column.categories) - (column.categories[-1] is None)
    if count <= min(_MOST_PLAIN_CATEGORIES, max(4, len(column) // 2)):
        return False
    known, width = ~column.missing, len(classes.categories)
    codes, labels = column.codes[known].astype(np.intp), classes.codes[known]
    pairs, counts = np.unique(codes * width + labels, return_counts=True)
    before = len(codes) - (np.bincount(labels) ** 2).sum() / len(codes)
    after = len(codes) - (np.bincount(pairs // width, counts**2) / np.bincount(codes)).sum()
    return bool(before - after <= 2 * before * (count - 1) / (len(codes) - 1))
