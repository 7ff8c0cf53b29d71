"""What constructors use to make their fields immutable, or to say why they cannot."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence

from functree.values.errors import ModelError

# A frozen class may set its own fields this way while it is being built.
freeze = object.__setattr__


def as_tuple(what: str, items: object) -> tuple[object, ...]:
    if type(items) is tuple:
        return items
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise ModelError(f"{what} are {items!r:.60}; give a tuple")
    return tuple(items)


def distinct(what: str, items: Sequence[Hashable]) -> frozenset[Hashable]:
    try:
        found = frozenset(items)
    except TypeError as error:
        raise ModelError(f"{what} hold an {error}; give immutable values") from None
    if len(found) < len(items):
        repeated = Counter(items).most_common(1)[0][0]
        raise ModelError(f"{what} hold {repeated!r:.60} more than once; give each once")
    return found
