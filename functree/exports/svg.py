"""A tree as a picture, drawn without any other program."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from html import escape

from functree.explaining.wording import shown, shown_label
from functree.exports.arrangement import BAR, HEADING, LEADING, PADDING, SMALL, STEM, Box, arranged
from functree.exports.captions import composition, notes
from functree.exports.lettering import FONT, require_font, width, wrapped
from functree.exports.outline import Place, outline
from functree.exports.palette import HIGH, INK, LINE, LOW, MUTED, TRACK, Palette, tint
from functree.values.tree import Tree

_MARGIN = 16
_MOST_KEYS = 40
_KEY_EMS = 30


def to_svg(tree: Tree[Hashable], *, max_depth: int | None = None, font: str = FONT) -> str:
    """A drawing that reads from left to right, with a bar of class shares in each box. O(nodes)."""
    places = outline(tree, "to_svg", max_depth)
    require_font(font)
    palette, remarks = Palette(tree), notes(tree) if places[0].test else []
    boxes, wide, high = arranged(places)
    keys = legend(tree, palette)
    texts = [*remarks, *(line for _, name in keys for line in wrapped(name, _KEY_EMS))]
    wide = max([wide, 240, *(width(text) * SMALL + 16 for text in texts)])
    key, top = _key(keys, min(wide, 1200))
    parts = [*key, f'<g transform="translate(0 {top})">']
    for place, box in zip(places[1:], boxes[1:], strict=True):
        share = min(place.tree.weight / tree.weight, 1) if tree.weight else 0
        parts += _branch(place, boxes[place.parent], box, 1 + 4 * math.sqrt(share))
    for place, box in zip(places, boxes, strict=True):
        parts += _card(place, box, palette, bool(tree.weight))
    for remark in remarks:
        high += LEADING + 6
        parts.append(_text(0, high, remark, f' fill="{MUTED}"'))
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


def legend(tree: Tree[Hashable], palette: Palette) -> list[tuple[str, str]]:
    """Colours with their meanings: the classes, or the largest of very many, or else the range."""
    if not palette.classes:
        ends = ((LOW, "lowest", palette.low), (HIGH, "highest", palette.high))
        named = [(colour, f"{end} {shown_label(summary)}") for colour, end, summary in ends]
        return named if palette.low.label != palette.high.label else []
    counts = Counter(dict.fromkeys(palette.classes, 0.0) | tree.counts)
    largest = dict(counts.most_common(_MOST_KEYS))
    keys = [(colour, shown(label)) for label, colour in palette.classes.items() if label in largest]
    rest = len(counts) - len(keys)
    return keys + [("#ffffff", f"and {rest} more classes")] * bool(rest)


def _key(keys: list[tuple[str, str]], wide: float) -> tuple[list[str], int]:
    """The legend as a grid, and the height that it takes."""
    names = [wrapped(name, _KEY_EMS) for _, name in keys]
    pitch = 28 + SMALL * max((width(line) for lines in names for line in lines), default=0)
    columns = max(int(wide // pitch), 1)
    parts, y, bottom = [], 0, 0
    for i, ((colour, _), lines) in enumerate(zip(keys, names, strict=True)):
        x, y = i % columns * pitch, y if i % columns else bottom
        parts.append(f'<rect x="{x:.0f}" y="{y}" width="11" height="11" rx="2" fill="{colour}"/>')
        parts += [_text(x + 16, y + 10 + n * LEADING, line) for n, line in enumerate(lines)]
        bottom = max(bottom, y + len(lines) * LEADING + 3)
    return parts, bottom and bottom + 10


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
    yield f"<g><title>{escape(str(place.condition))}</title>{lines}</g>"


def _card(place: Place, box: Box, palette: Palette, has_counts: bool) -> Iterator[str]:
    summary, colour = place.tree.summary, palette.colour(place.tree.summary)
    name = shown(place.test.split.feature) if place.test else shown_label(summary)
    fill, stroke = ("#fff", LINE) if place.test else (tint(colour), colour)
    dashes = ' stroke-dasharray="4 3"' if place.hidden else ""
    yield (
        f'<g transform="translate({box.x:.0f} {box.y - box.height / 2:.1f})">'
        f"<title>{escape(name + f' ({composition(summary)})' * has_counts)}</title>"
        f'<rect width="{box.width:.0f}" height="{box.height:.0f}" rx="5" fill="{fill}" '
        f'stroke="{stroke}"{dashes}/>'
    )
    styles = [f' font-size="{HEADING}" font-weight="600"'] * len(box.heading)
    styles += [f' fill="{MUTED}"'] * len(box.details)
    for i, (line, style) in enumerate(zip([*box.heading, *box.details], styles, strict=True), 1):
        yield _text(PADDING, i * LEADING + 1, line, style)
    if has_counts:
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
