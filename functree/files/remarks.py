"""What the reader of a file should be told about the dataset that came of it."""

import unicodedata
from collections.abc import Collection, Hashable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from functree.data.column import Categorical, Numeric
from functree.data.dataset import Dataset
from functree.explaining.wording import counted, shown
from functree.files.words import FEW

_MOST_COMPARED = 1000


def remarks(data: Dataset[Hashable], inferred: Collection[str]) -> Iterator[str]:
    """`inferred` names the features whose kind was worked out from their text."""
    if data.unlabelled:
        yield f"left out {counted(data.unlabelled, 'row', 'rows')} without a target"
    if isinstance(data.target, Numeric) and ends_in_sum(data.target.values):
        yield "the last row's target is the sum of the others; if it is a total, give footer=1"
    for column in (*data.columns, data.target):
        if isinstance(column, Categorical):
            words = [word for word in column.categories[:_MOST_COMPARED] if isinstance(word, str)]
            if alike := _lookalikes(words):
                yield f"{shown(column.name)} has both {alike}, which count as different"
            if column.name in inferred and words[1:] and all(map(str.isdigit, words)):
                yield (
                    f"took {shown(column.name)} for categories, since it has codes such as "
                    f"{words[0]!r}; numeric= reads them as numbers"
                )


def ends_in_sum(numbers: ArrayLike) -> bool:
    """Whether the last is the sum of ten or more others, and too far beyond them to be a case."""
    values = np.asarray(numbers, np.float64)
    if np.count_nonzero(terms := values[:-1]) < FEW:
        return False
    with np.errstate(all="ignore"):
        return bool(
            abs(values[-1]) > 2 * abs(terms).max() and abs(terms.sum() / values[-1] - 1) < 1e-4
        )


def _lookalikes(words: list[str]) -> str:
    """Two categories that may be one typed twice. Letter case can matter, so they are kept."""
    seen: dict[str, str] = {}
    for word in words:
        key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        if seen.setdefault(key, word) != word:
            return f"{seen[key]!r} and {word!r}"
    return ""
