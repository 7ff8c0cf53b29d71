"""A tree as lines of text."""

from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from functree.explaining.wording import shown, shown_label
from functree.exports.captions import composition, cut, evidence, notes
from functree.exports.outline import Place, outline
from functree.values.tree import Tree

Role: TypeAlias = Literal["guide", "feature", "test", "label", "evidence", "note"]


class Span(NamedTuple):
    """A part of a line, with the spaces that go before it."""

    role: Role
    text: str


def to_text(tree: Tree[Hashable], *, max_depth: int | None = None) -> str:
    """One line per branch. A leaf shows its prediction, its rows, and their purity or spread."""
    lines = text_lines(tree, max_depth=max_depth)
    return "\n".join("".join(span.text for span in line) for line in lines)


def text_lines(tree: Tree[Hashable], *, max_depth: int | None = None) -> Iterator[tuple[Span, ...]]:
    """The lines of `to_text` in parts, for whoever wants to colour them."""
    root, *places = outline(tree, "to_text", max_depth)
    has_counts = bool(tree.weight)
    if root.test:
        yield (Span("evidence", composition(tree.summary) if has_counts else "all rows"),)
    else:
        yield (Span("test", "all rows"), *_outcome(root, has_counts))
    indent = ""
    for place in places:
        assert place.condition is not None
        indent = indent[: 3 * (place.depth - 1)]
        yield (
            Span("guide", indent + ("└─ " if place.last else "├─ ")),
            Span("feature", shown(place.condition.feature)),
            Span("test", f" {place.condition.test}"),
            *(() if place.test else _outcome(place, has_counts)),
        )
        indent += "   " if place.last else "│  "
    yield from ((Span("note", note),) for note in (notes(tree) if places else ()))


def _outcome(place: Place, has_counts: bool) -> Iterator[Span]:
    yield Span("guide", " →")
    yield Span("label", f" {shown_label(place.tree.summary)}")
    if has_counts:
        yield Span("evidence", f" ({evidence(place.tree.summary)})")
    if place.hidden:
        yield Span("note", f" {cut(place)}")
