"""A tree in Graphviz's language."""

import re
from collections.abc import Hashable, Iterable

from functree.exports.captions import card, notes
from functree.exports.lettering import require_font, wrapped
from functree.exports.outline import outline
from functree.exports.palette import INK, LINE, MUTED, Palette, tint
from functree.values.tree import Tree

_EMS = 24


def to_dot(tree: Tree[Hashable], *, max_depth: int | None = None, font: str = "Helvetica") -> str:
    """A top-down graph, for `dot -Tpdf` and the like. O(nodes)."""
    places, palette = outline(tree, "to_dot", max_depth), Palette(tree)
    require_font(font)
    face = f"fontname={_quoted([font])}"
    lines = [
        f'graph [{face}, fontsize=10, fontcolor="{MUTED}", label={_quoted(notes(tree))}, '
        "ordering=out];",
        f'node [{face}, fontsize=12, fontcolor="{INK}", shape=box, style="rounded,filled", '
        f'color="{LINE}", fillcolor=white];',
        f'edge [{face}, fontsize=11, fontcolor="{INK}", color="{LINE}", arrowsize=0.7];',
    ]
    for i, place in enumerate(places):
        heading, details = card(place, bool(tree.weight))
        colour = palette.colour(place.tree.summary)
        paint = "" if place.test else f', color="{colour}", fillcolor="{tint(colour)}"'
        lines.append(f"{i} [label={_quoted([*wrapped(heading, _EMS), *details])}{paint}];")
        if place.condition:
            test = _quoted(f" {line} " for line in wrapped(place.condition.test, _EMS))
            lines.append(f"{place.parent} -> {i} [label={test}];")
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _quoted(lines: Iterable[str]) -> str:
    # Graphviz expands entities such as &lt; even in plain labels.
    safe = (re.sub(r"&(?=#?\w*;)", "&amp;", re.sub(r'(["\\])', r"\\\1", line)) for line in lines)
    return '"' + "\\n".join(safe) + '"'
