"""Candidate tests for the nodes of a level, as parallel arrays."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from functree.data.column import Ints
from functree.growing.criteria import Scores

# Where a threshold sends missing values. In this order, ties go to the right.
RIGHT, LEFT, NONE_MISSING = 0, 1, 2
EVERY_MEMBER = -1 << 63

NOTHING = np.zeros(0, np.intp)


class Tests(NamedTuple):
    """What `low`, `high` and `detail` hold depends on the kind of test.

    A threshold cuts between the ranks `low` and `high`, and `detail` is where missing values go.
    A subset is those of the codes `members[low:high]` whose bit is clear in `detail`, which is
    negative.
    A test with a branch for each category needs none of them.
    """

    node: Ints = NOTHING
    lane: Ints = NOTHING
    score: Scores = NOTHING
    information: Ints = NOTHING  # on the scale of `score`; only where tests rank by ratio
    low: Ints = NOTHING
    high: Ints = NOTHING
    detail: Ints = NOTHING
    members: Ints = NOTHING

    def take(self, chosen: Ints) -> "Tests":
        return Tests._make([*[part.take(chosen) for part in self[:-1]], self.members])


def joined(batches: Sequence[Tests]) -> Tests:
    batches = [batch for batch in batches if len(batch.node)]
    if len(batches) < 2:
        return batches[0] if batches else Tests()
    offsets = accumulate((len(batch.members) for batch in batches), initial=0)
    return Tests._make(map(np.concatenate, zip(*map(_moved, batches, offsets), strict=True)))


def _moved(tests: Tests, offset: int) -> Tests:
    """For `members` that start at this offset."""
    if not offset or not len(tests.members):
        return tests
    shift = offset * (tests.detail < 0)
    return tests._replace(low=tests.low + shift, high=tests.high + shift)
