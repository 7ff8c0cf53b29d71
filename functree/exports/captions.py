"""What the text and the pictures say about a place in a tree."""

import math
from collections.abc import Hashable

from functree.explaining.wording import shown, shown_label, shown_weight
from functree.exports.outline import Place
from functree.values.split import Categories, Known
from functree.values.summary import L, Summary
from functree.values.tree import Node, Tree, subtrees

_MOST_CLASSES = 5


def percent(part: float, whole: float) -> str:
    """A share in which 0% and 100% are never the result of rounding.

    >>> percent(2, 3), percent(999, 1000), percent(1, 1000), percent(5, 5)
    ('67%', '>99%', '<1%', '100%')
    """
    text = f"{part / whole:.0%}"
    if text == "100%" and not math.isclose(part, whole, rel_tol=1e-12):
        return ">99%"
    return "<1%" if text == "0%" and part else text


def counted(number: float, one: str, many: str) -> str:
    text = shown_weight(number)
    return f"{text} {one if text == '1' else many}"


def support(summary: Summary[Hashable]) -> str:
    return counted(summary.weight, "row", "rows") if summary.weight else "no rows"


def evidence(summary: Summary[Hashable]) -> str:
    """The support, with the share of the predicted class or the spread around the mean."""
    if summary.counts:
        agreeing = dict(summary.counts).get(summary.label, 0)
        return f"{support(summary)}, {percent(agreeing, summary.weight)}"
    return support(summary) + _spread(summary)


def composition(summary: Summary[Hashable]) -> str:
    """The support, with the largest classes or the mean."""
    if not summary.schema.labels:
        return f"{support(summary)}: mean {shown_label(summary)}{_spread(summary)}"
    ranked = sorted(summary.counts, key=lambda pair: -pair[1])
    shares = [f"{shown(label)} {percent(n, summary.weight)}" for label, n in ranked[:_MOST_CLASSES]]
    if len(ranked) > _MOST_CLASSES:
        shares.append(f"and {len(ranked) - _MOST_CLASSES} more")
    return support(summary) + (f": {', '.join(shares)}" if shares else "")


def card(place: Place, has_counts: bool) -> tuple[str, list[str]]:
    """The heading of a box in a picture, and the lines under it."""
    summary = place.tree.summary
    if place.test:
        return shown(place.test.split.feature), [support(summary)] * has_counts
    return shown_label(summary), [evidence(summary)] * has_counts + [cut(place)] * bool(
        place.hidden
    )


def cut(place: Place) -> str:
    return f"… {counted(place.hidden, 'leaf', 'leaves')} below"


def notes(tree: Tree[L]) -> list[str]:
    """Where missing and unseen values go, if the conditions do not say it all."""
    found = set()
    for top in subtrees(tree):
        if not isinstance(top, Node) or isinstance(split := top.split, Known):
            continue
        if split.default is None and tree.weight:
            found.add("A value that fits no branch is shared among them all, by their rows.")
        elif split.default is None:
            found.add("A value that fits no branch cannot be predicted.")
        elif isinstance(split, Categories) and not any(None in group for group in split.groups):
            found.add("A missing value counts as unseen where no branch names it.")
    return sorted(found)


def _spread(summary: Summary[Hashable]) -> str:
    if summary.schema.labels or not summary.weight or summary.squared_error == math.inf:
        return ""
    deviation = math.sqrt(summary.squared_error) / math.sqrt(summary.weight)
    return f", sd {deviation:.0f}" if 100 <= deviation < 1e15 else f", sd {deviation:.3g}"
