"""A tree as lines of text."""

from collections.abc import Hashable, Iterator
from typing import Literal, NamedTuple

from functree.explaining.wording import shown, shown_label
from functree.exports.captions import Captions, branch_test, composition, folded
from functree.exports.outline import outline
from functree.storage.joining import joined
from functree.values.split import branch_count
from functree.values.tree import Tree

type Role = Literal["guide", "feature", "test", "label", "evidence", "note"]
_ROLES: tuple[Role, ...] = ("guide", "feature", "test", "guide", "label", "evidence", "note")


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
    return joined("\n", map("".join, _lines(tree, max_depth, positive)))


def text_lines(
    tree: Tree[Hashable], *, max_depth: int | None = None, positive: Hashable = None
) -> Iterator[tuple[Span, ...]]:
    """The lines of `to_text` in parts, for whoever wants to colour them."""
    for line in _lines(tree, max_depth, positive):
        yield tuple(Span(role, text) for role, text in zip(_ROLES, line, strict=True) if text)


def _lines(
    tree: Tree[Hashable], max_depth: int | None, positive: Hashable
) -> Iterator[tuple[str, ...]]:
    """Each with a text, perhaps empty, for each of `_ROLES`."""
    places = outline(tree, "to_text", max_depth)
    captions = Captions(tree, positive)
    indent, guide, feature, test = "", "", captions.target, ""
    for place in places:
        if place.branch:
            split, branch = place.branch
            last, indent = branch + 1 == branch_count(split), indent[: 3 * (place.depth - 1)]
            guide, indent = indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  ")
            feature, test = shown(split.feature), f" {branch_test(split, branch)}"
        summary, leaf = place.summary, not place.split
        arrow, label = (" →", f" {shown_label(summary)}") if leaf else ("", "")
        whole = captions.mixed and not leaf and not place.depth
        evidence = composition(summary) if whole else captions.evidence(summary, leaf=leaf)
        note = f" {folded(place)}" if place.hidden else ""
        yield guide, feature, test, arrow, label, evidence and f" ({evidence})", note
    yield from (("",) * (len(_ROLES) - 1) + (note,) for note in captions.notes(places))
