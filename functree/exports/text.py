"""A tree as lines of text."""

from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from functree.explaining.wording import shown, shown_label
from functree.exports.captions import Captions, branch_test, composition, folded
from functree.exports.outline import Place, outline
from functree.values.split import branch_count
from functree.values.tree import Tree

Role: TypeAlias = Literal["guide", "feature", "test", "label", "evidence", "note"]


class Span(NamedTuple):
    """A part of a line, with the spaces that go before it."""

    role: Role
    text: str


def to_text(
    tree: Tree[Hashable], *, max_depth: int | None = None, positive: Hashable = None
) -> str:
    """The target, then a line for each branch with its rows and their rate, purity or mean.

    `positive` is the class whose rate is shown; with two classes it is otherwise the rarer.
    """
    lines = text_lines(tree, max_depth=max_depth, positive=positive)
    return "\n".join("".join([text for _, text in line]) for line in lines)


def text_lines(
    tree: Tree[Hashable], *, max_depth: int | None = None, positive: Hashable = None
) -> Iterator[tuple[Span, ...]]:
    """The lines of `to_text` in parts, for whoever wants to colour them."""
    places = outline(tree, "to_text", max_depth)
    captions, indent = Captions(tree, positive), ""
    for place in places:
        if place.branch is None:
            yield (Span("feature", captions.target), *_outcome(place, captions))
            continue
        split, branch = place.branch
        last, indent = branch + 1 == branch_count(split), indent[: 3 * (place.depth - 1)]
        yield (
            Span("guide", indent + ("└─ " if last else "├─ ")),
            Span("feature", shown(split.feature)),
            Span("test", f" {branch_test(split, branch)}"),
            *_outcome(place, captions),
        )
        indent += "   " if last else "│  "
    yield from ((Span("note", note),) for note in captions.notes(places))


def _outcome(place: Place, captions: Captions) -> Iterator[Span]:
    if not place.node:
        yield Span("guide", " →")
        yield Span("label", f" {shown_label(place.tree.summary)}")
    whole = captions.mixed and place.node and not place.depth
    if evidence := composition(place.tree.summary) if whole else captions.evidence(place):
        yield Span("evidence", f" ({evidence})")
    if place.hidden:
        yield Span("note", f" {folded(place)}")
