"""Candidate tests for the nodes of a level, as parallel arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from functree.growing.criteria import Scores
from functree.values.column import Ints

# Where a threshold sends missing values. In this order, ties go to the right.
RIGHT, LEFT, NONE_MISSING = 0, 1, 2
EVERY_MEMBER = -1

NOTHING = np.zeros(0, np.intp)


class Tests(NamedTuple):
    """What `low`, `high` and `detail` hold depends on the kind of test.

    A threshold cuts between the ranks `low` and `high`, and `detail` is where missing values go.
    A subset is those of the codes `members[low:high]` whose bit is set in `detail`.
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
    moved, offset = [], 0
    for batch in batches:
        shift = offset if len(batch.members) else 0
        moved.append(
            batch._replace(low=batch.low + shift, high=batch.high + shift) if shift else batch
        )
        offset += len(batch.members)
    return Tests._make(map(np.concatenate, zip(*moved, strict=True)))
