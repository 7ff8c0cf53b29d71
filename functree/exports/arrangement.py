"""Where the boxes of a left-to-right drawing go.

Each subtree has a horizontal band to itself, so nothing overlaps whatever the sizes of the texts.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from functree.exports.captions import Captions, drawn_tests, heading, leaf_number
from functree.exports.lettering import width, wrapped
from functree.exports.outline import Outline, Place
from functree.kernels.types import Floats, Ints
from functree.values.ragged import starts

HEADING, SMALL = 13, 11.5  # font sizes
BOLD = 1.07  # how much wider bold text is
LEADING = 15
PADDING = 8
BAR = 6
STEM = 14  # from a box to the line that its branches leave

_GAP = 7
_EMS = (8, 11, 14)
_MOST_DROP = 420  # from the top of its band, so that a large tree's root is on the first screen


class Boxes(NamedTuple):
    """An entry for each place. `x` is the left edge and `y` the middle."""

    x: Floats
    y: Floats
    width: Floats
    height: Floats
    tests: list[str]  # the lines that stand above the way in


def arranged(places: Outline, captions: Captions) -> tuple[Boxes, float, float]:
    """The boxes, and the width and height of them all. O(places)."""
    tests, drawn_test = list[str](), drawn_tests(places)

    def measured(place: Place) -> tuple[float, ...]:
        name, details, widest = lettered(heading(place), *captions.card(place))
        first = width(name[0]) * HEADING * BOLD + width(f"  {leaf_number(place)}") * SMALL
        test = _narrow(drawn_test(*place.branch)) if place.branch else ()
        tests.append("\n".join(test))
        test_ems = max(map(width, test), default=0)
        return place.parent, max(64, first, widest), len(name) + len(details), len(test), test_ems

    parents, wide, lines, test_lines, test_ems = np.fromiter(map(measured, places), (float, 5)).T
    parent, wide = parents.astype(np.int64), wide + 2 * PADDING
    height = lines * LEADING + PADDING + captions.mixed * (BAR + 4)
    y, high = _stacked(parent, np.maximum(height / 2, test_lines * LEADING + 4), height / 2)
    x, room = np.zeros((2, len(y)))
    np.maximum.at(room, parent[1:], test_ems[1:] * SMALL)
    for i, up in enumerate(parent[1:].data, 1):
        x[i] = x.item(up) + wide.item(up) + STEM + room.item(up) + 2 * PADDING
        y[i] = y.item(i) + y.item(up)
    return Boxes(x, y, wide, height, tests), (x + wide).max().item(), high


def _stacked(parent: Ints, above: Floats, below: Floats) -> tuple[Floats, float]:
    """Each y from its parent's, and the whole height, given how far each box reaches from its y."""
    y, above, below = np.zeros(len(parent)), above.copy(), below.copy()
    children, start = parent[1:].argsort(kind="stable") + 1, starts(np.bincount(parent[1:]))
    for i in np.unique(parent[1:])[::-1].data:  # from the leaves up, as the bands widen
        theirs, middles, bottom = children[start[i] : start[i + 1]].tolist(), [], -_GAP * 1.0
        for child in theirs:
            middles.append(bottom + _GAP + above.item(child))
            bottom = middles[-1] + below.item(child)
        middle = min((middles[0] + middles[-1]) / 2, max(middles[0], _MOST_DROP))
        for child, own in zip(theirs, middles, strict=True):
            y[child] = own - middle
        above[i], below[i] = max(above.item(i), middle), max(below.item(i), bottom - middle)
    y[0] = above[0]
    return y, above.item(0) + below.item(0)


@lru_cache(maxsize=1 << 10)
def lettered(name: str, *details: str) -> tuple[tuple[str, ...], tuple[str, ...], float]:
    """The lines of a box's heading and of the rest, and the width of the widest."""
    bold = wrapped(name, _EMS[-1])
    small = tuple([line for detail in details for line in wrapped(detail, _EMS[-1] + 4)])
    widths = [width(line) * HEADING * BOLD for line in bold]
    return bold, small, max(widths + [width(line) * SMALL for line in small])


@lru_cache(maxsize=1 << 10)
def _narrow(test: str) -> tuple[str, ...]:
    """In two short lines where it can be, since every level adds to the drawing's width."""
    for ems in _EMS:
        lines = wrapped(test, ems)
        if len(lines) <= 2 and max(map(width, test.split())) <= ems:
            break
    return lines
