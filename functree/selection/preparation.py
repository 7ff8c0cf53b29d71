"""Making a table ready to learn from, for `fit`, `tune`, `cross_validate` and `forest` alike."""

import warnings
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from attrs import frozen

from functree.data.dataset import Dataset, require_dataset
from functree.selection.cases import Cases, cases_of
from functree.selection.folds import Folds
from functree.selection.guard import identifiers, suspects, without
from functree.selection.repeats import copied_rows
from functree.values.errors import FunctreeWarning, OptionError


@frozen(eq=False)
class Prepared:
    """`data` has its `ignored` features emptied."""

    data: Dataset[Hashable]
    cases: Cases
    ignored: tuple[str, ...]


def prepared(
    data: Dataset[Hashable], ignore_identifiers: bool | None, folds: Folds = None
) -> Prepared:
    """Warns of identifiers unless told what to do with them, and of copies that may be parted."""
    require_dataset(data)
    if ignore_identifiers not in (None, True, False):
        raise OptionError(f"ignore_identifiers is {ignore_identifiers!r}; give True or False")
    ignored = identifiers(data) if ignore_identifiers in (None, True) else ()
    if ignored:
        data = without(data, ignored)
    ready = Prepared(data, cases_of(data), ignored)
    for remark in chain(
        _on_identifiers(ready) if ignore_identifiers is None else (),
        () if isinstance(folds, Iterable) else _on_copies(ready),
    ):
        warnings.warn(remark, FunctreeWarning, stacklevel=3)
    return ready


def _on_identifiers(ready: Prepared) -> Iterator[str]:
    for name in ready.ignored:
        yield f"ignoring {name!r}: it only tells the rows apart; ignore_identifiers=False keeps it"
    for name in suspects(ready.data):
        yield (
            f"{name!r} follows the order of the rows, which are sorted by the target; if it only "
            "numbers them put it in ignore=, and if it measures something, in numeric="
        )


def _on_copies(ready: Prepared) -> Iterator[str]:
    data = ready.data
    if not (data.counts or data.groups or data.time) and (copies := copied_rows(data, ready.cases)):
        yield (
            f"{copies} of {len(data)} rows repeat another, so rows are tested on their own copies "
            "and scores are too good; if they are the same cases, keep them together with groups="
        )
