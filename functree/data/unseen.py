"""The warning about values that a model never met in training."""

import warnings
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
            sizes = np.bincount(column.codes)
            unseen.sort(key=lambda code: -sizes[code])
            shown = ", ".join(f"{column.categories[code]!r:.40}" for code in unseen[:_MOST_SHOWN])
            more = f" and {len(unseen) - _MOST_SHOWN} more" if unseen[_MOST_SHOWN:] else ""
            warnings.warn(
                f"column {column.name!r} has a value that no training row had in "
                f"{sizes[unseen].sum()} of {len(column)} rows: {shown}{more}",
                FunctreeWarning,
                stacklevel=3,
            )
