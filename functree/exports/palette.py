"""The colours of classes and of a regression's values."""

from collections.abc import Hashable, Iterable
from colorsys import hls_to_rgb
from typing import cast

from functree.values.summary import Summary
from functree.values.tree import Tree, subtrees

INK, MUTED, LINE, TRACK = "#1c2430", "#5a6575", "#a9b2bf", "#e3e7ec"

# Neighbours differ in lightness as well as hue, and the first two suit colour-blind readers.
_CLASSES = (
    *("#2f6fbd", "#ee8a1f", "#2f9e6b", "#d23f4f", "#8659c2", "#8a5a3c", "#e377b8", "#66717e"),
    *("#b3b521", "#1fb3c7", "#173a70", "#f3c94b", "#1c5c34", "#871c3c", "#c2a6ea", "#d5ad85"),
    *("#92bdf0", "#f5a39a", "#93d48a", "#2b2b33"),
)
LOW, HIGH = "#a9d6e0", "#1d3f8f"


class Palette:
    """`low` and `high` are the places with the extreme predictions, in a regression."""

    def __init__(self, tree: Tree[Hashable]) -> None:
        self.classes = {label: _class_colour(i) for i, label in enumerate(tree.schema.labels)}
        self.low = self.high = tree.summary
        if not self.classes:
            summaries = [top.summary for top in subtrees(tree) if top.label is not None]
            self.low = min(summaries, key=_half, default=self.low)
            self.high = max(summaries, key=_half, default=self.high)

    def colour(self, summary: Summary[Hashable]) -> str:
        if self.classes or summary.label is None:
            return self.classes.get(summary.label, LINE)
        return blend(LOW, HIGH, self._position(summary))

    def bar(self, summary: Summary[Hashable]) -> list[tuple[str, float]]:
        """Colours with lengths out of 1: the class shares, or where the value lies in the range."""
        if not self.classes and summary.label is not None:
            return [(self.colour(summary), 0.02 + 0.98 * self._position(summary))]
        return [(self.classes[label], n / summary.weight) for label, n in summary.counts]

    def _position(self, summary: Summary[Hashable]) -> float:
        span = _half(self.high) - _half(self.low)
        return (_half(summary) - _half(self.low)) / span if span else 0.5


def blend(start: str, end: str, part: float) -> str:
    """
    >>> blend("#000000", "#ff0080", 0.5)
    '#800040'
    """
    channels = zip(bytes.fromhex(start[1:]), bytes.fromhex(end[1:]), strict=True)
    return _hex(a + (b - a) * part for a, b in channels)


def tint(colour: str) -> str:
    """Light enough for dark text on top."""
    return blend("#ffffff", colour, 0.16)


def _half(summary: Summary[Hashable]) -> float:
    return cast("float", summary.label) / 2  # so that no difference overflows


def _class_colour(i: int) -> str:
    if i < len(_CLASSES):
        return _CLASSES[i]
    return _hex(255 * x for x in hls_to_rgb(i * 0.381966 % 1, (0.36, 0.5, 0.66)[i % 3], 0.55))


def _hex(channels: Iterable[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
