"""What the text and the pictures say about a place in a tree."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache
from itertools import accumulate, count

from functree.explaining.condition import condition, listing
from functree.explaining.wording import (
    counted,
    shown,
    shown_label,
    shown_number,
    shown_side,
    support,
)
from functree.exports.outline import Outline, Place
from functree.measures.impurity import error_of
from functree.predicting.row import class_shares
from functree.trees.decide import positive_class
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.summary import Summary
from functree.values.tree import Tree

_MOST_CLASSES = 5
_SHORT_LIST = 3  # no longer than this, a list of categories is shown as it is
_MOST_CATEGORIES, _MOST_LETTERS = 5, 56


class Captions:
    """The words for one tree. It is `mixed` if it has classes, and none is singled out."""

    def __init__(self, tree: Tree[Hashable], positive: Hashable) -> None:
        self._schema = tree.schema
        self.has_counts = bool(tree.weight)
        self.target = shown(tree.schema.target or "all rows")
        positive = positive_class(tree, positive)
        self._positive = positive if tree.summary.counts else None
        self.mixed = bool(tree.summary.counts) and positive is None
        self._of_positive = _class(positive)
        self.title = f"Predicting {shown(tree.schema.target or 'the target')}"
        if self._positive is not None:
            self.title += f": the rate of {self._of_positive}"

    def level(self, summary: Summary[Hashable]) -> float | None:
        """The positive class's rate or a regression's value, where there is one."""
        if not self._schema.labels:
            value = summary.label
            return value if isinstance(value, int | float) and math.isfinite(value) else None
        if self._positive is None or not summary.counts:
            return None
        if (rate := (shares := class_shares(summary)).get(self._positive)) is not None:
            return rate
        # Weka's printed trees do not name the class of their errors.
        rest = 1 - sum(shares.values()) if len(self._schema.labels) == 2 else 0
        return max(rest and round(rest, 9), 0)

    def figure(self, summary: Summary[Hashable]) -> str:
        """The rate, the mean or median, or the share of the class that is predicted."""
        if not self._schema.labels:
            centre = "mean" if summary.absolute_error is None else "median"
            return f"{centre} {shown_label(summary)}"
        if (rate := self.level(summary)) is not None:
            return f"{percent(rate)} {self._of_positive}"
        return f"{_agreement(summary)} {_class(summary.label)}"

    def evidence(self, summary: Summary[Hashable], *, leaf: bool) -> str:
        """The rows, and what they say."""
        return ", ".join(self._details(summary, leaf)[::-1])

    def card(self, place: Place) -> list[str]:
        """The lines under the heading of a box in a picture."""
        details = self._details(place.summary, not place.split)
        return [*details, folded(place)] if place.hidden else details

    def notes(self, places: Outline) -> list[str]:
        """What the mark means, and whatever else a reader could not tell."""
        splits = [place.split for place in places if place.split]
        tests = [split for split in splits if not isinstance(split, Known)]
        marked = {type(split) for split in tests if split.default is not None}
        root, notes = places.tree.summary, []
        if Categories in marked:
            notes.append("* also takes unseen values, and missing ones that no branch names")
        elif marked:
            notes.append("* also takes missing values")
        if any(split.default is None for split in tests):
            fate = "is shared among them all" if root.weight else "cannot be predicted"
            notes.append(f"A value that fits no branch {fate}.")
        if self._schema.costs:
            notes.append("Each label is the one of least expected cost.")
        if splits and (root.shares or root.unshrunk is not None):
            notes.append("Figures are smoothed towards those above, most where rows are few.")
        return notes

    def _details(self, summary: Summary[Hashable], leaf: bool) -> list[str]:
        if not summary.weight or (self._schema.labels and not summary.counts):
            return [support(summary)] * self.has_counts
        if not leaf or self._positive is not None:
            return [self.figure(summary), support(summary)]
        # A leaf has shown its prediction already.
        said = _agreement(summary) if self.mixed else _deviation(summary)
        return [said, support(summary)] if said else [support(summary)]


def heading(place: Place) -> str:
    return f"{shown(place.split.feature)}?" if place.split else shown_label(place.summary)


def branch_test(split: Split, branch: int, *, whole: bool = False) -> str:
    """A branch's condition without the feature, and with "*" if it takes what fits no other.

    >>> split = Categories("x", (tuple("abcdefghijk"), tuple("tuvwxyz")), 0)
    >>> branch_test(split, 0), branch_test(split, 1)
    ('not in {t, u, v, w, x, … 2 more} *', 'in {t, u, v, w, x, … 2 more}')
    """
    if isinstance(split, Known):
        return condition(split, branch).test
    mark = " *" * (split.default == branch)
    if isinstance(split, Threshold):
        return shown_side(split, branch) + mark
    own = side = split.groups[branch]
    if split.ordered and (bounds := condition(split, branch).bounds):
        return bounds + (mark or " or missing" * (None in own))
    if whole:
        return listing(own) + mark
    if mark and len(split.groups) == 2 and len(own) > _SHORT_LIST:  # unseen values are "not in" too
        side = min(split.groups, key=len)
    return listing(side, _room_for(side), negated=side is not own) + mark


def drawn_tests(places: Outline) -> Callable[[Split, int], str]:
    """`branch_test` for a picture, which has no room for every digit of a measurement."""
    thresholds = defaultdict[str, set[float]](set)
    for place in places:
        if isinstance(place.split, Threshold):
            thresholds[place.split.feature].add(place.split.threshold)
    digits = {  # enough to tell a feature's thresholds apart
        feature: next(n for n in count(6) if len({shown_number(x, n) for x in own}) == len(own))
        for feature, own in thresholds.items()
    }

    def drawn(split: Split, branch: int) -> str:
        test = branch_test(split, branch)
        if not isinstance(split, Threshold) or split.dates or len(whole := test.split()[1]) < 13:
            return test
        short = shown_number(split.threshold, digits[split.feature])
        return test if float(short) == split.threshold else test.replace(whole, f"≈{short}")

    return drawn


def _room_for(categories: tuple[Hashable, ...]) -> int | None:
    """How many to name; None for all. Counting the last one would save nothing."""
    if len(categories) <= 2:
        return None
    lengths = accumulate(len(shown(category)) + 2 for category in categories[:_MOST_CATEGORIES])
    fitting = max(sum(length <= _MOST_LETTERS for length in lengths), 1)
    return fitting if len(categories) > fitting + 1 else None


@lru_cache(maxsize=1 << 12)
def percent(share: float) -> str:
    """With two digits of what is rare, so that 0% and 100% are never the result of rounding.

    >>> [percent(x) for x in (2 / 3, 0.0456, 0.0003, 1e-9, 0.996, 0.9999, 1)]
    ['67%', '4.6%', '0.03%', '<0.01%', '99.6%', '>99.9%', '100%']
    """
    if share < 0.1:
        return "<0.01%" if 0 < share < 1e-4 else f"{100 * share:.2g}%"
    if 0.99 < share < 1 - 1e-12:
        return ">99.9%" if share > 0.999 else f"{100 * share:.3g}%"
    return f"{share:.0%}"


def composition(summary: Summary[Hashable]) -> str:
    """The rows, with the largest classes or the deviation."""
    parts, shares = [support(summary)], class_shares(summary)
    if summary.counts:
        for label in sorted(shares, key=shares.__getitem__, reverse=True)[:_MOST_CLASSES]:
            parts.append(f"{percent(shares[label])} {_class(label)}")
    if len(shares) > _MOST_CLASSES:
        parts.append(f"and {len(shares) - _MOST_CLASSES} more")
    if deviation := _deviation(summary):
        parts.append(deviation)
    return ", ".join(parts)


def folded(place: Place) -> str:
    return f"… {counted(place.hidden, 'leaf', 'leaves')} below"


def leaf_number(place: Place) -> str:
    return "" if place.split or place.hidden else f"#{place.leaf}"


def _class(label: Hashable) -> str:
    """So that a number does not run into the percentage before it."""
    return f"class {name}" if (name := shown(label)).lstrip("-")[:1].isdigit() else name


def _agreement(summary: Summary[Hashable]) -> str:
    return percent(class_shares(summary).get(summary.label, 0))


def _deviation(summary: Summary[Hashable]) -> str:
    if summary.schema.labels or not summary.weight:
        return ""
    if summary.absolute_error is not None:
        name, size = "mean error", summary.absolute_error / summary.weight
    elif (error := error_of(summary, "squared_error")) is not None:
        name, size = "sd", math.sqrt(error) / math.sqrt(summary.weight)
    else:
        return ""
    return "" if size == math.inf else f"{name} {shown_number(size, digits=3)}"
