"""A tree as a Python module that imports nothing."""

import math
from collections.abc import Hashable, Iterator
from datetime import date
from enum import Enum
from inspect import getsource
from uuid import UUID

from functree.explaining.wording import shown_threshold, support
from functree.exports import runtime
from functree.exports.chains import Chain, chained
from functree.exports.outline import children_of, outline
from functree.predicting.row import class_shares
from functree.storage.literals import stand_in
from functree.values.cell import plain, spelling
from functree.values.errors import ModelError
from functree.values.split import WEKA_TOLERANCE, Categories, Known, Split, Threshold
from functree.values.summary import Summary
from functree.values.tree import Node, Tree, require_tree, subtrees

_HEAD = '"""A decision tree, written by functree. It needs no other module."""'
_PREDICT = 'def predict(row):\n    """The prediction for a mapping from features to values."""\n'


def to_python(tree: Tree[Hashable]) -> str:
    """The source of a module whose `predict(row)` gives what `predict` gives. O(nodes)."""
    require_tree(tree, "to_python")
    splits = [top.split for top in subtrees(tree) if isinstance(top, Node)]
    needed = {"plain"} if splits else set()
    for split in splits:
        if isinstance(split, Threshold):
            needed.add(_reader(split))
        elif isinstance(split, Categories):
            needed |= {"branch", "spelling", "Named"}
    if any(not isinstance(split, Known) and split.default is None for split in splits):
        needed |= {"side", "vote"}
        body = f"{_PREDICT}    return vote(row, NODES, LABELS, {WEKA_TOLERANCE})\n\n\n"
        body += "\n".join(_table(tree))
    else:
        body = _PREDICT + "\n".join(_statements(chained(tree), "    ", bool(tree.weight)))
    helpers = (getsource(helper).strip() for n, helper in vars(runtime).items() if n in needed)
    return "\n\n\n".join([_HEAD, body, *helpers]) + "\n"


def _statements(chain: Chain, indent: str, has_counts: bool) -> Iterator[str]:
    """Every block returns, so `taken` is never needed again once a block has changed it."""
    for split, exits in chain.links:
        if isinstance(split, Categories):
            yield f"{indent}taken = {_branch(split)}"
        for branch, side in exits:
            yield f"{indent}if {_test(split, branch)}"
            yield from _statements(side, indent + "    ", has_counts)
    remark = f"  # {support(chain.end.summary)}" if has_counts else ""
    yield f"{indent}return {_label(chain.end.label)}{remark}"


def _test(split: Split, branch: int) -> str:
    cell = f"row[{_literal(split.feature)}]"
    match split:
        case Known():
            return f"plain({cell}) is {'' if branch else 'not '}None:"
        case Categories():
            return f"taken == {branch}:  # {_listed(split.groups[branch])}"
        case Threshold():
            # NaN fails every comparison, so it passes the negation of the other branch's.
            negated = split.default == branch
            test = f"{_reader(split)}({cell}) {'>' if branch != negated else '<='}"
            remarks = [shown_threshold(split)] * split.dates + ["or missing"] * negated
            remark = f"  # {', '.join(remarks)}" if remarks else ""
            return f"{'not ' * negated}{test} {_literal(split.bound)}:{remark}"


def _table(tree: Tree[Hashable]) -> Iterator[str]:
    """A row may be in many places at once, so the tree is data for `runtime.vote`."""
    places = outline(tree, "to_python")
    speaking: list[Summary[Hashable]] = []  # an empty leaf borrows its parent's counts
    for i, place in enumerate(places):
        own = place.tree.summary
        above = speaking[place.parent] if i else own
        speaking.append(own if own.counts or not above.counts else above)
    labels = {label: i for i, label in enumerate(tree.schema.labels)}
    yield "# (test, ((child, its share of the rows), ...)) or (label, ((class, its share), ...))"
    yield "NODES = ("
    for place, below, summary in zip(places, children_of(places), speaking, strict=True):
        if isinstance(top := place.tree, Node):
            total = math.fsum(child.weight for child in top.children)
            parts = [(i, total and places[i].tree.weight / total) for i in below]
            yield f"    (lambda row: {_branch(top.split)}, {_literal(tuple(parts))}),"
        else:
            shares = class_shares(summary).items()
            parts = [(labels.setdefault(label, len(labels)), share) for label, share in shares]
            yield f"    ({_label(top.label)}, {_literal(tuple(parts))}),"
    yield ")"
    yield f"LABELS = [{', '.join(map(_label, labels))}]"


def _branch(split: Split) -> str:
    cell = f"row[{_literal(split.feature)}]"
    match split:
        case Known():
            return f"int(plain({cell}) is None)"
        case Threshold():
            return f"side({_reader(split)}({cell}), {_literal(split.bound)}, {split.default})"
        case Categories():
            groups = ", ".join(f"[{_listed(group)}]" for group in split.groups)
            return f"branch({cell}, [{groups}], unseen={split.default})"


def _reader(split: Threshold) -> str:
    return "seconds" if split.dates else "number"


def _listed(group: tuple[Hashable, ...]) -> str:
    return ", ".join(map(_category, group))


def _category(category: Hashable) -> str:
    if not isinstance(category, Enum | date | UUID) or getattr(category, "tzinfo", None):
        return _literal(category)
    kind = "datetime" if hasattr(category, "hour") else type(category).__name__
    value = [stand_in(category)] if isinstance(category, int | float | str) else []
    return "Named" + _literal((kind, spelling(category), *value))


def _label(label: Hashable) -> str:
    return _literal(stand_in(label) if isinstance(label, Enum) else label)


def _literal(value: object) -> str:
    """Never a `repr` that the value's own class could have changed."""
    if type(value) is tuple:
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if type(value) is float and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    if value is None or type(value) in (bool, int, float, str, bytes):
        return repr(value)
    if (unwrapped := plain(value)) is not value:
        return _literal(unwrapped)
    raise ModelError(
        f"a module without imports cannot hold {value!r:.60}; use text or numbers instead"
    )
