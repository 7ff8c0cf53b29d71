"""A tree as a picture, drawn without any other program."""

import math
from collections.abc import Hashable, Iterator
from functools import lru_cache
from html import escape
from itertools import accumulate

from functree.explaining.condition import condition
from functree.exports.arrangement import (
    BAR,
    BOLD,
    HEADING,
    LEADING,
    PADDING,
    SMALL,
    STEM,
    Boxes,
    arranged,
    lettered,
)
from functree.exports.captions import Captions, composition, heading, leaf_number
from functree.exports.lettering import FONT, require_font, width, wrapped
from functree.exports.outline import Outline, Place, outline
from functree.exports.palette import INK, LINE, MUTED, TRACK, Palette
from functree.storage.joining import joined
from functree.values.tree import Tree

_MARGIN = 16
_TITLE = 16  # a font size
_KEY_EMS = 30


def to_svg(
    tree: Tree[Hashable],
    *,
    max_depth: int | None = None,
    positive: Hashable = None,
    font: str = FONT,
) -> str:
    """A drawing that reads from left to right, with each box shaded by its rate or mean. O(nodes).

    `positive` is as in `to_text`. Without one, the boxes of many classes have a bar of shares.
    """
    places = outline(tree, "to_svg", max_depth)
    require_font(font)
    return joined("\n", _parts(places, Captions(tree, positive), font))


def _parts(places: Outline, captions: Captions, font: str) -> Iterator[str]:
    palette, notes = Palette(captions, places), captions.notes(places)
    boxes, wide, high = arranged(places, captions)
    keys, title = palette.legend(), wrapped(captions.title, _KEY_EMS * 2)
    texts = [*notes, *(line for _, name in keys for line in wrapped(name, _KEY_EMS))]
    wide = max([wide, 240, *(width(text) * SMALL + 16 for text in texts)])
    wide = max(wide, *(width(line) * _TITLE * BOLD for line in title))
    key, top = _key(keys, min(wide, 1200), 20 * len(title) + 4)
    baselines = list(accumulate([high, *[LEADING + 6] * len(notes)]))
    w, h = math.ceil(wide) + 2 * _MARGIN, math.ceil(top + baselines[-1]) + 2 * _MARGIN
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{w}" height="{h}" '
        f'viewBox="{-_MARGIN} {-_MARGIN} {w} {h}" font-family="{escape(font)}" '
        f'font-size="{SMALL}" fill="{INK}" xml:space="preserve">'
    )
    yield f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{w}" height="{h}" fill="#fff"/>'
    for i, line in enumerate(title):
        yield _text(0, 12 + 20 * i, line, f' font-size="{_TITLE}" font-weight="600"')
    yield from key
    yield f'<g transform="translate(0 {top})">'
    total = places.tree.weight
    for i, place in enumerate(places):
        if place.branch:
            share = min(place.summary.weight / total, 1) if total else 0
            yield _branch(str(condition(*place.branch)), boxes, place.parent, i, share)
    for i, place in enumerate(places):
        yield from _card(place, boxes, i, captions, palette)
    for y, note in zip(baselines[1:], notes, strict=True):
        yield _text(0, y, note, f' fill="{MUTED}"')
    yield "</g></svg>\n"


def _key(keys: list[tuple[str, str]], wide: float, top: int) -> tuple[list[str], int]:
    """The legend as a grid, and where it ends."""
    names = [wrapped(name, _KEY_EMS) for _, name in keys]
    pitch = 28 + SMALL * max((width(line) for lines in names for line in lines), default=0)
    columns = max(int(wide // pitch), 1)
    parts, y, bottom = [], top, top
    for i, ((colour, _), lines) in enumerate(zip(keys, names, strict=True)):
        x, y = i % columns * pitch, y if i % columns else bottom
        parts.append(f'<rect x="{x:.0f}" y="{y}" width="11" height="11" rx="2" fill="{colour}"/>')
        parts += [_text(x + 16, y + 10 + n * LEADING, line) for n, line in enumerate(lines)]
        bottom = max(bottom, y + len(lines) * LEADING + 3)
    return parts, bottom + 10


def _branch(whole: str, boxes: Boxes, parent: int, i: int, share: float) -> str:
    start, level = boxes.x.item(parent) + boxes.width.item(parent), boxes.y.item(parent)
    x, y, test = boxes.x.item(i), boxes.y.item(i), boxes.tests[i].split("\n")
    fork, drop = start + STEM, y - level
    bend = math.copysign(min(6, abs(drop)), drop)
    curve, lines = f"{bend:.1f}", ""
    for n, line in enumerate(test, 1 - len(test)):
        lines += _text(fork + PADDING, y - 7 + n * LEADING, line)
    return (
        f'<path d="M{round(start)} {level:.1f}H{round(fork)}V{y - bend:.1f}q0 {curve} 6 '
        f'{curve}H{round(x + 1)}" fill="none" stroke="{LINE}" '
        f'stroke-width="{1 + 4 * math.sqrt(share):.1f}" stroke-linejoin="round"/>\n'
        f"<g><title>{escape(whole)}</title>{lines}</g>"
    )


def _card(
    place: Place, boxes: Boxes, i: int, captions: Captions, palette: Palette
) -> Iterator[str]:
    summary, leaf = place.summary, not place.split
    x, y = boxes.x.item(i), boxes.y.item(i)
    wide, high = boxes.width.item(i), int(boxes.height.item(i))
    whole = (name := heading(place)) + f" ({composition(summary)})" * captions.has_counts
    fill, edge = palette.fill(summary, leaf=leaf), palette.edge(summary, leaf=leaf)
    dashes = ' stroke-dasharray="4 3"' if place.hidden else ""
    yield (
        f'<g transform="translate({round(x)} {y - high / 2:.1f})">'
        f"<title>{escape(whole)}</title>"
        f'<rect width="{round(wide)}" height="{high}" rx="5" '
        f'fill="{fill}" stroke="{edge}"{dashes}/>'
    )
    yield _words(name, *captions.card(place))
    if number := leaf_number(place):
        yield _text(wide - 5, LEADING - 1, number, ' text-anchor="end" font-size="10"')
    if captions.mixed:
        x, length, y = float(PADDING), wide - 2 * PADDING, high - BAR - 6
        yield _bar(x, y, length, TRACK)
        for colour, share in palette.bar(summary):
            if share * length >= 0.1:
                yield _bar(x, y, share * length, colour)
            x += share * length
    yield "</g>"


@lru_cache(maxsize=1 << 10)
def _words(*texts: str) -> str:
    name, details, _ = lettered(*texts)
    bold = f' font-size="{HEADING}" font-weight="600"'
    lines = enumerate((*name, *details), 1)
    return "\n".join(
        [_text(PADDING, i * LEADING + 1, t, bold * (i <= len(name))) for i, t in lines]
    )


@lru_cache(maxsize=1 << 10)
def _bar(x: float, y: int, length: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{round(x)}" y="{round(y)}"{style}>{escape(text, quote=False)}</text>'
