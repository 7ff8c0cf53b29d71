"""Long texts from very many short ones."""

from collections.abc import Iterable
from itertools import batched

AT_ONCE = 256  # pieces


def joined(separator: str, pieces: Iterable[str]) -> str:
    """`separator.join(pieces)`, which would hold every piece at once, at 60 bytes more for each."""
    return separator.join(map(separator.join, batched(pieces, AT_ONCE, strict=False)))
