"""The warning about values that a model never met in training."""

import warnings
from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from functree.data.column import Categorical
from functree.values.errors import FunctreeWarning
from functree.values.matching import finder
from functree.values.summary import Schema

_MOST_SHOWN = 3


def warn_of_unseen(schema: Schema[Hashable], columns: Iterable[Categorical]) -> None:
    """Once for each of these columns, which the model tests by category, that has such values."""
    formats = {trained.name: trained for trained in schema.formats if trained.categories}
    for column in columns:
        trained = formats.get(column.name)
        if trained is None or not set(column.categories) - trained.known - {None}:
            continue
        find = finder(column.name, ((category, 0) for category in (*trained.categories, None)))
        unseen = [i for i, c in enumerate(column.categories) if find(trained.category(c)) is None]
        if unseen:
            sizes, rows = np.bincount(column.codes).tolist(), Counter[Hashable]()
            for code in unseen:  # equal values of different types have codes of their own
                rows[column.categories[code]] += sizes[code]
            shown = ", ".join(f"{value!r:.40}" for value, _ in rows.most_common(_MOST_SHOWN))
            more = f" and {len(rows) - _MOST_SHOWN} more" if len(rows) > _MOST_SHOWN else ""
            warnings.warn(
                f"column {column.name!r} has a value that no training row had in "
                f"{rows.total()} of {len(column)} rows: {shown}{more}",
                FunctreeWarning,
                stacklevel=3,
            )
