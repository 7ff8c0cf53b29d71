"""A tree in Graphviz's language."""

import re
from collections.abc import Hashable, Iterable, Iterator

from functree.exports.captions import Captions, drawn_tests, heading, leaf_number
from functree.exports.lettering import require_font, wrapped
from functree.exports.outline import Outline, outline
from functree.exports.palette import INK, LINE, Palette
from functree.storage.joining import joined
from functree.values.tree import Tree

_EMS = 24
_ENTITY = re.compile(r"&(?=#?\w*;)")  # Graphviz expands these even in plain labels


def to_dot(
    tree: Tree[Hashable],
    *,
    max_depth: int | None = None,
    positive: Hashable = None,
    font: str = "Helvetica",
) -> str:
    """A top-down graph with the boxes of `to_svg`, for `dot -Tpdf` and the like. O(nodes)."""
    places = outline(tree, "to_dot", max_depth)
    require_font(font)
    return joined("", _lines(places, Captions(tree, positive), font))


def _lines(places: Outline, captions: Captions, font: str) -> Iterator[str]:
    palette, face = Palette(captions, places), f'fontname={_quoted([font])}, fontcolor="{INK}"'
    title = _quoted([*wrapped(captions.title, 2 * _EMS), *captions.notes(places), ""])
    drawn_test = drawn_tests(places)
    yield "digraph tree {\n"
    yield f"  graph [{face}, fontsize=12, label={title}, labelloc=t, ordering=out];\n"
    yield f'  node [{face}, fontsize=12, shape=box, style="rounded,filled"];\n'
    yield f'  edge [{face}, fontsize=11, color="{LINE}", arrowsize=0.7];\n'
    for i, place in enumerate(places):
        summary, leaf = place.summary, not place.split
        texts = [heading(place), *captions.card(place), leaf_number(place)]
        label = _quoted([line for text in texts if text for line in wrapped(text, _EMS)])
        edge, fill = palette.edge(summary, leaf=leaf), palette.fill(summary, leaf=leaf)
        yield f'  {i} [label={label}, color="{edge}", fillcolor="{fill}"];\n'
        if place.branch:
            test = _quoted([f" {line} " for line in wrapped(drawn_test(*place.branch), _EMS)])
            yield f"  {place.parent} -> {i} [label={test}];\n"
    yield "}\n"


def _quoted(lines: Iterable[str]) -> str:
    text = "\n".join(lines).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + _ENTITY.sub("&amp;", text) + '"'
