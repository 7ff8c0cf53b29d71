"""A tree as a picture, drawn without any other program."""

import math
from collections.abc import Hashable, Iterator
from html import escape

from functree.explaining.condition import condition
from functree.exports.arrangement import BAR, HEADING, LEADING, PADDING, SMALL, STEM, Box, arranged
from functree.exports.captions import Captions, composition, leaf_number
from functree.exports.lettering import FONT, require_font, width, wrapped
from functree.exports.outline import Place, outline
from functree.exports.palette import INK, LINE, MUTED, TRACK, Palette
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
    captions = Captions(tree, positive)
    palette, notes = Palette(captions, places), captions.notes(places)
    boxes, wide, high = arranged(places, captions)
    keys, title = palette.legend(), wrapped(captions.title, _KEY_EMS * 2)
    texts = [*notes, *(line for _, name in keys for line in wrapped(name, _KEY_EMS))]
    wide = max([wide, 240, *(width(text) * SMALL + 16 for text in texts)])
    wide = max(wide, *(width(line) * _TITLE * 1.07 for line in title))
    bold = f' font-size="{_TITLE}" font-weight="600"'
    parts = [_text(0, 12 + 20 * i, line, bold) for i, line in enumerate(title)]
    key, top = _key(keys, min(wide, 1200), 20 * len(title) + 4)
    parts += [*key, f'<g transform="translate(0 {top})">']
    for place, box in zip(places[1:], boxes[1:], strict=True):
        share = min(place.tree.weight / tree.weight, 1) if tree.weight else 0
        parts += _branch(place, boxes[place.parent], box, 1 + 4 * math.sqrt(share))
    for place, box in zip(places, boxes, strict=True):
        parts += _card(place, box, captions, palette)
    for note in notes:
        high += LEADING + 6
        parts.append(_text(0, high, note, f' fill="{MUTED}"'))
    w, h = math.ceil(wide) + 2 * _MARGIN, math.ceil(top + high) + 2 * _MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{w}" height="{h}" '
            f'viewBox="{-_MARGIN} {-_MARGIN} {w} {h}" font-family="{escape(font)}" '
            f'font-size="{SMALL}" fill="{INK}" xml:space="preserve">',
            f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{w}" height="{h}" fill="#fff"/>',
            *parts,
            "</g></svg>\n",
        ]
    )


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


def _branch(place: Place, parent: Box, box: Box, thickness: float) -> Iterator[str]:
    start = parent.x + parent.width
    fork, drop = start + STEM, box.y - parent.y
    bend = math.copysign(min(6, abs(drop)), drop)
    yield (
        f'<path d="M{start:.0f} {parent.y:.1f}H{fork:.0f}V{box.y - bend:.1f}q0 {bend:.1f} 6 '
        f'{bend:.1f}H{box.x + 1:.0f}" fill="none" stroke="{LINE}" stroke-width="{thickness:.1f}" '
        'stroke-linejoin="round"/>'
    )
    lines = "".join(
        _text(fork + PADDING, box.y - 7 - i * LEADING, line)
        for i, line in reversed(list(enumerate(reversed(box.test))))
    )
    assert place.branch is not None
    yield f"<g><title>{escape(str(condition(*place.branch)))}</title>{lines}</g>"


def _card(place: Place, box: Box, captions: Captions, palette: Palette) -> Iterator[str]:
    summary = place.tree.summary
    whole = captions.card(place)[0] + f" ({composition(summary)})" * captions.has_counts
    dashes = ' stroke-dasharray="4 3"' if place.hidden else ""
    yield (
        f'<g transform="translate({box.x:.0f} {box.y - box.height / 2:.1f})">'
        f"<title>{escape(whole)}</title>"
        f'<rect width="{box.width:.0f}" height="{box.height:.0f}" rx="5" '
        f'fill="{palette.fill(place)}" stroke="{palette.edge(place)}"{dashes}/>'
    )
    for i, line in enumerate([*box.heading, *box.details]):
        bold = f' font-size="{HEADING}" font-weight="600"' * (i < len(box.heading))
        yield _text(PADDING, (i + 1) * LEADING + 1, line, bold)
    if number := leaf_number(place):
        yield _text(box.width - 5, LEADING - 1, number, ' text-anchor="end" font-size="10"')
    if captions.mixed:
        x, length, y = float(PADDING), box.width - 2 * PADDING, box.height - BAR - 6
        yield _bar(x, y, length, TRACK)
        for colour, share in palette.bar(summary):
            if share * length >= 0.1:
                yield _bar(x, y, share * length, colour)
            x += share * length
    yield "</g>"


def _bar(x: float, y: float, length: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.0f}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>'


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}"{style}>{escape(text, quote=False)}</text>'
