"""The colours of classes, and the shades of a rate or of a regression's values."""

from collections import Counter
from collections.abc import Hashable, Iterable
from colorsys import hls_to_rgb
from functools import lru_cache

from functree.explaining.wording import shown
from functree.exports.captions import Captions
from functree.exports.outline import Outline
from functree.predicting.row import class_shares
from functree.values.summary import Summary

INK, MUTED, LINE, TRACK = "#1c2430", "#5a6575", "#a9b2bf", "#e3e7ec"

# Neighbours differ in lightness as well as hue, and the first two suit colour-blind readers.
_CLASSES = (
    *("#2f6fbd", "#ee8a1f", "#2f9e6b", "#d23f4f", "#8659c2", "#8a5a3c", "#e377b8", "#66717e"),
    *("#b3b521", "#1fb3c7", "#173a70", "#f3c94b", "#1c5c34", "#871c3c", "#c2a6ea", "#d5ad85"),
    *("#92bdf0", "#f5a39a", "#93d48a", "#2b2b33"),
)
_LOW, _MIDDLE, _HIGH = "#86b6e8", "#efefed", "#f39352"  # all light enough for dark text
_MOST_KEYS = 40


class Palette:
    """Shades from blue below the root's rate or value to orange above it, or a colour per class."""

    def __init__(self, captions: Captions, places: Outline) -> None:
        self._captions, self._root = captions, places.tree.summary
        self._classes = {label: _colour(i) for i, label in enumerate(self._root.schema.labels)}
        summaries = (place.summary for place in places)
        levels = {x: each for each in summaries if (x := captions.level(each)) is not None}
        self._low, self._high = min(levels, default=0), max(levels, default=0)
        self._middle = next(iter(levels), 0)
        ends = {self._low: "lowest", self._high: "highest", self._middle: "overall"}
        self._scale = [(x, ends[x], levels[x]) for x in sorted(ends) if levels]

    def fill(self, summary: Summary[Hashable], *, leaf: bool) -> str:
        if (level := self._captions.level(summary)) is not None:
            return self._shade(level)
        if not leaf or self._scale:
            return "#ffffff"
        return blend("#ffffff", self.edge(summary, leaf=leaf), 0.16)

    def edge(self, summary: Summary[Hashable], *, leaf: bool) -> str:
        if not leaf:
            return LINE
        return MUTED if self._scale else self._classes.get(summary.label, LINE)

    def bar(self, summary: Summary[Hashable]) -> list[tuple[str, float]]:
        """Colours with lengths out of 1: the rate, the place in the range, or the class shares."""
        if (level := self._captions.level(summary)) is None:
            shares = class_shares(summary).items() if summary.counts else ()
            return [(self._classes.get(label, LINE), share) for label, share in shares]
        length = level if self._classes else 0.02 + 0.98 * _part(level, self._low, self._high)
        return [(blend(_HIGH if level > self._middle else _LOW, INK, 0.2), length)]

    def legend(self) -> list[tuple[str, str]]:
        """Colours with their meanings: the range, or the classes, or the largest of very many."""
        if self._scale or not self._classes:
            figure = self._captions.figure
            return [(self._shade(x), f"{end}: {figure(each)}") for x, end, each in self._scale]
        counts = Counter(dict.fromkeys(self._classes, 0.0) | dict(self._root.counts))
        largest = dict(counts.most_common(_MOST_KEYS))
        keys = [(colour, shown(c)) for c, colour in self._classes.items() if c in largest]
        rest = len(counts) - len(keys)
        return keys + [("#ffffff", f"and {rest} more classes")] * bool(rest)

    def _shade(self, level: float) -> str:
        colour, end = (_HIGH, self._high) if level > self._middle else (_LOW, self._low)
        # The power keeps small differences visible beside one extreme leaf.
        return blend(_MIDDLE, colour, _part(level, self._middle, end) ** 0.7)


@lru_cache(maxsize=1 << 12)
def blend(start: str, end: str, part: float) -> str:
    """
    >>> blend("#000000", "#ff0080", 0.5)
    '#800040'
    """
    r, g, b, to_r, to_g, to_b = bytes.fromhex(start[1:] + end[1:])
    return _hex((r + (to_r - r) * part, g + (to_g - g) * part, b + (to_b - b) * part))


def _part(x: float, start: float, end: float) -> float:
    span = end / 2 - start / 2  # halved, so that no difference overflows
    return (x / 2 - start / 2) / span if span else 0


def _colour(i: int) -> str:
    if i < len(_CLASSES):
        return _CLASSES[i]
    return _hex(255 * x for x in hls_to_rgb(i * 0.381966 % 1, (0.36, 0.5, 0.66)[i % 3], 0.55))


def _hex(channels: Iterable[float]) -> str:
    return "#" + bytes(map(round, channels)).hex()
