"""A tree in Graphviz's language."""

import re
from collections.abc import Hashable, Iterable

from functree.exports.captions import Captions, drawn_test, leaf_number
from functree.exports.lettering import require_font, wrapped
from functree.exports.outline import outline
from functree.exports.palette import INK, LINE, Palette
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
    captions = Captions(tree, positive)
    palette, face = Palette(captions, places), f'fontname={_quoted([font])}, fontcolor="{INK}"'
    title = _quoted([*wrapped(captions.title, 2 * _EMS), *captions.notes(places), ""])
    lines = [
        f"graph [{face}, fontsize=12, label={title}, labelloc=t, ordering=out];",
        f'node [{face}, fontsize=12, shape=box, style="rounded,filled"];',
        f'edge [{face}, fontsize=11, color="{LINE}", arrowsize=0.7];',
    ]
    for i, place in enumerate(places):
        texts = filter(None, [*captions.card(place), leaf_number(place)])
        label = _quoted(line for text in texts for line in wrapped(text, _EMS))
        paint = f'color="{palette.edge(place)}", fillcolor="{palette.fill(place)}"'
        lines.append(f"{i} [label={label}, {paint}];")
        if place.branch:
            test = _quoted(f" {line} " for line in wrapped(drawn_test(*place.branch), _EMS))
            lines.append(f"{place.parent} -> {i} [label={test}];")
    return "digraph tree {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _quoted(lines: Iterable[str]) -> str:
    text = "\n".join(lines).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + _ENTITY.sub("&amp;", text) + '"'
