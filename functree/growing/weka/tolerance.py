"""Weka's way to a maximum: go through in order, and replace the best only by a clearly better."""

import numpy as np

from functree.data.column import Floats, Ints
from functree.growing.arrays import before
from functree.values.split import WEKA_TOLERANCE

EPSILON = WEKA_TOLERANCE


def scanned(values: Floats, start: float) -> int:
    """The position that such a scan ends on, or -1 if nothing clearly beats the start.

    >>> scanned(np.array([1.0, 1.0000006, 1.0000012, 1.0000018]), 0)
    2
    """
    best, place = start, -1
    for record in (values == np.maximum.accumulate(values)).nonzero()[0].tolist():
        if values[record] - best > EPSILON:
            best, place = values[record], record
    return place


def scanned_runs(values: Floats, sizes: Ints) -> Ints:
    """`scanned` from 0 for each run, as positions in the whole."""
    starts = before(sizes)
    top = np.maximum.reduceat(values, starts)
    # Only a near miss before the first near best can change the outcome.
    near = (values >= np.maximum(top - 3 * EPSILON, EPSILON).repeat(sizes)).nonzero()[0]
    if not len(near):
        return np.full(len(sizes), -1)
    places = np.where(top > EPSILON, near.take(near.searchsorted(starts), mode="clip"), -1)
    for run in ((places >= 0) & (top - values.take(places) > EPSILON / 2)).nonzero()[0].tolist():
        start = starts[run]
        places[run] = start + scanned(values[start : start + sizes[run]], 0)
    return places
