"""What the reader of a file should be told about the dataset that came of it."""

import unicodedata
from collections.abc import Collection, Hashable, Iterator

from functree.data.column import Categorical
from functree.data.dataset import Dataset
from functree.explaining.wording import counted, shown

_MOST_COMPARED = 1000


def remarks(data: Dataset[Hashable], inferred: Collection[str]) -> Iterator[str]:
    """`inferred` names the features whose kind was worked out from their text."""
    if data.unlabelled:
        yield f"left out {counted(data.unlabelled, 'row')} without a target"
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


def _lookalikes(words: list[str]) -> str:
    """Two categories that may be one typed twice. Letter case can matter, so they are kept."""
    seen: dict[str, str] = {}
    for word in words:
        key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
        if seen.setdefault(key, word) != word:
            return f"{seen[key]!r} and {word!r}"
    return ""
