"""Setting rows aside to test on."""

import warnings
from numbers import Real

import numpy as np
from attrs import evolve

from functree.data import encoding, roles
from functree.data.dataset import Dataset, require_dataset, without_unlabelled
from functree.kernels.types import Ints
from functree.selection import default
from functree.selection.cases import cases_of
from functree.selection.dealing import dealt
from functree.selection.folds import cut_in_time
from functree.values.algorithm import require_count
from functree.values.errors import DataError, FunctreeWarning, OptionError


def holdout[L](
    data: Dataset[L], *, share: float = 0.25, seed: int = 0
) -> tuple[Dataset[L], Dataset[L]]:
    """(training, test), where the test has `share` of each class or of each range of values.

    A group is on one side only, and under `time=` the test is the latest rows.

    >>> from functree import dataset
    >>> training, test = holdout(dataset({"x": range(12), "y": list("aab") * 4}))
    >>> len(training), sorted(test.labels)
    (9, ['a', 'a', 'b'])
    """
    require_dataset(data)
    require_count("seed", seed, least=0)
    if not isinstance(share, Real) or not 0 < float(share) < 1:
        raise OptionError(f"share is {share!r}; give a number between 0 and 1")
    counts = data.row_counts.astype(np.intp)
    if data.time is None:
        tested = _drawn(data, counts, float(share), seed)
        return sample(data, counts - tested), without_unlabelled(sample(data, tested))
    trained, held = cut_in_time(data, data.time.values, float(share))
    if neither := int(counts[~(trained | held)].sum()):
        message = (
            f"{neither} rows are in neither part: they come too late to train on, and their groups "
            "began too early to test on"
        )
        warnings.warn(message, FunctreeWarning, stacklevel=2)
    return data.take(trained), without_unlabelled(data.take(held))


def sample[L](data: Dataset[L], times: Ints) -> Dataset[L]:
    """The dataset with so many cases of each row."""
    counts = encoding.from_floats("counts", times[times > 0].astype(np.float64))
    return evolve(data.take(times > 0), counts=roles.unless_all_one(counts))


def _drawn[L](data: Dataset[L], counts: Ints, share: float, seed: int) -> Ints:
    """How many cases of each row are tested."""

    def evenly_spaced(size: int) -> Ints:
        if size < 2:
            raise DataError(f"holdout needs 2 {'groups' if data.groups else 'rows'} or more")
        tested = min(max(round(size * share), 1), size - 1)
        return np.diff((np.arange(size + 1) * tested + size // 2) // size)

    cases = cases_of(data)
    regression = default.is_regression(data) or default.has_many_numbers(data)
    width = round(1 / min(share, 1 - share)) if regression else 0
    _, tested = dealt(data, cases, [1 - share, share], evenly_spaced, seed, width)
    # Along the sorted table, each run of equal rows gives its first cases to the test.
    ends, firsts = counts[cases.order].cumsum(), cases.counts.cumsum() - cases.counts
    starts = ends - counts[cases.order]
    last = (firsts + tested)[firsts.searchsorted(starts, "right") - 1]
    drawn = np.empty_like(counts)
    drawn[cases.order] = last.clip(starts, ends) - starts
    return drawn
