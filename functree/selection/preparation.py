"""Making a table ready to learn from, for `fit`, `tune`, `cross_validate` and `forest` alike."""

import warnings
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain

from attrs import frozen

from functree.data.dataset import Dataset
from functree.selection.cases import Cases, cases_of
from functree.selection.folds import SHARE_OF_A_PERIOD, Folds, cut_in_time
from functree.selection.guard import copy_of_target, identifiers, suspects, without
from functree.selection.repeats import copied_rows, is_frequency_table, subject_column
from functree.values.errors import FunctreeWarning, OptionError


@frozen(eq=False)
class Prepared:
    """`data` has its `ignored` features emptied."""

    data: Dataset[Hashable]
    cases: Cases
    ignored: tuple[str, ...]


def prepared(
    data: Dataset[Hashable],
    ignore_identifiers: bool | None,
    folds: Folds = None,
    *,
    by_time: bool = True,
) -> Prepared:
    """Warns of identifiers unless told what to do with them, and of scores that will mislead."""
    if ignore_identifiers not in (None, True, False):
        raise OptionError(f"ignore_identifiers is {ignore_identifiers!r}; give True or False")
    ignored = identifiers(data) if ignore_identifiers in (None, True) else ()
    if ignored:
        data = without(data, ignored)
    ready = Prepared(data, cases_of(data), ignored)
    for remark in chain(
        _on_identifiers(ready) if ignore_identifiers is None else (),
        () if isinstance(folds, Iterable) else _on_scores(ready, by_time=by_time),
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


def _on_scores(ready: Prepared, *, by_time: bool) -> Iterator[str]:
    data, cases = ready.data, ready.cases
    if data.time and not by_time:
        yield (
            "a forest's out-of-bag score takes no account of time=, so it may be too good; "
            "evaluate on later rows, which holdout sets aside"
        )
    if name := copy_of_target(data):
        yield f"{name!r} equals the target, so the tree will only repeat it; put it in ignore="
    if data.groups and data.time and by_time:
        trained, tested = cut_in_time(data, data.time.values, SHARE_OF_A_PERIOD)
        if 2 * (neither := int(data.row_counts[~(trained | tested)].sum())) > cases.total:
            yield (
                f"{neither} of {cases.total} rows come too late to train on, in groups that began "
                "too early to test on, so the scores rest on few rows; leave out groups= to test "
                "on their later rows, or time= to test on other groups"
            )
    if data.groups:
        return
    kept_whole = data.time.name if data.time and by_time else None
    if name := subject_column(data, cases, kept_whole):
        yield (
            f"rows with the same {name!r} always have the same target, so scores may be too good "
            "for its new values; if it identifies a subject, give it as groups="
        )
    if data.time and by_time:
        return
    if copies := copied_rows(data, cases):
        remedy = "if they are the same cases, keep them together with groups="
        if data.counts:
            remedy = "if the counts are not of separate cases, give them as weights="
        yield (
            f"{copies} of {cases.total} rows repeat another, so rows are tested on their own "
            f"copies and scores may be too good; {remedy}"
        )
    if is_frequency_table(data, cases):
        yield (
            "the rows list each class for the same features, as a frequency table does, so "
            "scores will be too low; if the weights count cases, give them as counts="
        )
