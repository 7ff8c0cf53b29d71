"""Where the boxes of a left-to-right drawing go.

Each subtree has a horizontal band to itself, so nothing overlaps whatever the sizes of the texts.
"""

from attrs import define

from functree.exports.captions import Captions, drawn_test, leaf_number
from functree.exports.lettering import width, wrapped
from functree.exports.outline import Place, places_below

HEADING, SMALL = 13, 11.5  # font sizes
LEADING = 15
PADDING = 8
BAR = 6
STEM = 14  # from a box to the line that its branches leave

_GAP = 7
_BOLD = 1.07
_EMS = (8, 11, 14)
_MOST_DROP = 420  # from the top of its band, so that a large tree's root is on the first screen


@define
class Box:
    """`x` is the left edge and `y` the middle. `test` stands above the line that leads in."""

    heading: tuple[str, ...]
    details: list[str]
    test: tuple[str, ...]
    width: float
    height: float
    x: float = 0
    y: float = 0


def arranged(places: list[Place], captions: Captions) -> tuple[list[Box], float, float]:
    """A box for each place, and the width and height of them all. O(places)."""
    boxes = [_box(place, captions) for place in places]
    children = places_below(places)
    # From the leaves up: how far each band reaches from its box, and each y from its parent's.
    above = [max(box.height / 2, len(box.test) * LEADING + 4) for box in boxes]
    below = [box.height / 2 for box in boxes]
    for i in reversed(range(len(places))):
        if not children[i]:
            continue
        bottom = -_GAP * 1.0
        for child in children[i]:
            boxes[child].y = bottom + _GAP + above[child]
            bottom = boxes[child].y + below[child]
        first, last = boxes[children[i][0]].y, boxes[children[i][-1]].y
        middle = min((first + last) / 2, max(first, _MOST_DROP))
        for child in children[i]:
            boxes[child].y -= middle
        above[i], below[i] = max(above[i], middle), max(below[i], bottom - middle)
    boxes[0].y = above[0]
    for box, theirs in zip(boxes, children, strict=True):
        tests = max((width(line) for child in theirs for line in boxes[child].test), default=0)
        for child in theirs:
            boxes[child].x = box.x + box.width + STEM + tests * SMALL + 2 * PADDING
            boxes[child].y += box.y
    return boxes, max(box.x + box.width for box in boxes), above[0] + below[0]


def _box(place: Place, captions: Captions) -> Box:
    name, *details = captions.card(place)
    heading = wrapped(name, _EMS[-1])
    details = [line for detail in details for line in wrapped(detail, _EMS[-1] + 4)]
    test = _narrow(drawn_test(*place.branch)) if place.branch else ()
    widths = [width(line) * HEADING * _BOLD for line in heading]
    widths[0] += width(f"  {leaf_number(place)}") * SMALL
    widths += [width(line) * SMALL for line in details]
    height = (len(heading) + len(details)) * LEADING + PADDING + captions.mixed * (BAR + 4)
    return Box(heading, details, test, max(64, *widths) + 2 * PADDING, height)


def _narrow(test: str) -> tuple[str, ...]:
    """In two short lines where it can be, since every level adds to the drawing's width."""
    longest = max(map(width, test.split()))
    fitting = (ems for ems in _EMS if longest <= ems and len(wrapped(test, ems)) <= 2)
    return wrapped(test, next(fitting, _EMS[-1]))
