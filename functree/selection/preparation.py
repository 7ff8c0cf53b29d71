"""Making a table ready to learn from, for `fit`, `tune`, `cross_validate` and `forest` alike."""

import warnings
from collections.abc import Hashable, Iterable

from attrs import frozen

from functree.data.dataset import Dataset, require_dataset
from functree.selection.cases import Cases, cases_of
from functree.selection.folds import Folds
from functree.selection.guard import identifiers, without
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
    cases, remarks = cases_of(data), []
    if ignored and ignore_identifiers is None:
        remarks.append(
            f"ignoring {', '.join(map(repr, ignored))}, which only "
            f"{'tell' if ignored[1:] else 'tells'} the rows apart; to learn from such a column, "
            "give ignore_identifiers=False"
        )
    explained = data.counts or data.groups or data.time or isinstance(folds, Iterable)
    if not explained and (copies := copied_rows(data, cases)):
        remarks.append(
            f"{copies} of {len(data)} rows repeat another, so rows are tested on their own copies "
            "and scores are too good; if they are the same cases, keep them together with groups="
        )
    for remark in remarks:
        warnings.warn(remark, FunctreeWarning, stacklevel=3)
    return Prepared(data, cases, ignored)
