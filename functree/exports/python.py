"""A tree as a Python module that imports nothing."""

import math
import unicodedata
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from datetime import date
from enum import Enum
from inspect import getsource
from itertools import accumulate, chain
from uuid import UUID

import numpy as np

from functree.explaining.wording import shown, shown_threshold, support
from functree.exports import runtime
from functree.exports.answers import Output, answers
from functree.exports.chains import Chains
from functree.predicting.choice import merits_of
from functree.predicting.votes import as_table, votes_of
from functree.storage.joining import joined
from functree.storage.literals import stand_in
from functree.values.cell import plain, spelling
from functree.values.errors import ModelError
from functree.values.flatten import arrays_of
from functree.values.matching import as_plain_number
from functree.values.split import WEKA_TOLERANCE, Categories, Known, Split, Threshold, spreads
from functree.values.tree import Node, Tree, require_tree, subtrees

_HEAD = '"""A decision tree, written by functree. It needs no other module."""'
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
_NAMED = Enum | date | UUID
_GIVES = {"label": "prediction", "probability": "probability", "leaf": "leaf's number"}
_COMBINED = {"label": "mean", "probability": "probability", "leaf": "heaviest"}  # in runtime.py


def to_python(tree: Tree[Hashable], *, output: Output = "label", of: Hashable = None) -> str:
    """The source of a module whose `predict(row)` gives what `predict` gives. O(nodes).

    With `output`, it gives the "probability" of the label `of`, or the number of the "leaf".
    """
    require_tree(tree, "to_python")
    given = answers(tree, output, of)
    splits = [top.split for top in subtrees(tree) if isinstance(top, Node)]
    aliases = _aliases(tree, splits)
    needed = {_reader(split) for split in splits if isinstance(split, Threshold)}
    needed |= {"plain"} if splits else set()
    if any(isinstance(split, Categories) for split in splits):
        needed |= {"branch", "spelling", "number", "Named", *["category"] * bool(aliases)}
    lines = [
        f"{_HEAD}\n\n",
        "def predict(row):",
        f'    """The {_GIVES[output]} for a mapping from features to values."""',
    ]
    lines += [f"    # The class is {shown(of)}."] * (of is not None)
    if any(map(spreads, splits)):
        voting = output == "label" and bool(tree.schema.labels)
        combine = "vote" if voting else _COMBINED[output]
        needed |= {"side", "spread", combine}
        needed |= {"mean"} if combine == "probability" else set()
        call = f"lambda reached: vote(reached, LABELS, {WEKA_TOLERANCE})" if voting else combine
        lines += [f"    return spread(row, NODES, {call})", "", ""]
        body = _table(tree, given, aliases, voting=voting)
    else:
        body = _statements(Chains(tree, given), 0, "    ", aliases)
    tables = [f"    {_literal(name)}: {{{entries}}}," for name, entries in aliases.items()]
    after = ["\n\nALIASES = {", *tables, "}"] if aliases else []
    after += [f"\n\n{getsource(each).strip()}" for n, each in vars(runtime).items() if n in needed]
    return joined("\n", chain(lines, body, after, [""]))


def _aliases(tree: Tree[Hashable], splits: Sequence[Split]) -> Mapping[str, str]:
    """For each feature, the source of the aliases of those categories that the tests name."""
    named = {
        (s.feature, c) for s in splits if isinstance(s, Categories) for g in s.groups for c in g
    }
    tested = {feature for feature, _ in named}
    sources = {
        column.name: ", ".join(
            f"{form!r}: {_literal(spelling(c) if isinstance(c, _NAMED) else as_plain_number(c))}"
            for key, c in column.aliases.items()
            if (column.name, c) in named
            # The module cannot import what composes accents, so it has them both ways.
            for form in dict.fromkeys([key, unicodedata.normalize("NFD", key)])
        )
        for column in tree.schema.formats
        if column.name in tested
    }
    return {name: source for name, source in sources.items() if source}


def _statements(chains: Chains, place: int, indent: str, aliased: Container[str]) -> Iterator[str]:
    """Every block returns, so `taken` is never needed again once a block has changed it."""
    links, end, _, answer = chains.starting(place)
    for split, exits in links:
        if isinstance(split, Categories):
            yield f"{indent}taken = {_branch(split, aliased)}"
        for branch, side in exits:
            yield f"{indent}if {_test(split, branch)}"
            yield from _statements(chains, side, indent + "    ", aliased)
    remark = f"  # {support(end)}" if end.weight else ""
    yield f"{indent}return {_label(answer)}{remark}"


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


def _table(
    tree: Tree[Hashable], given: Sequence[Hashable], aliased: Container[str], *, voting: bool
) -> Iterator[str]:
    """A row may be in many places at once, so the tree is data for `runtime.spread`."""
    arrays, answer = arrays_of(tree), iter(given)
    columns = {label: i for i, label in enumerate(arrays.labels)}
    votes = votes_of(arrays, columns) if voting else None
    yield "# (test, ((child, its share of the rows), ...)) or (answer, ((label, its merit), ...))"
    yield "NODES = ("
    for node, top in enumerate(subtrees(tree)):
        if isinstance(top, Node):
            first = f"lambda row: {_branch(top.split, aliased)}"
            *_, total = accumulate(child.weight for child in top.children)  # in order, as predict
            parts = [(i, total and arrays.weight.item(i) / total) for i in arrays.children(node)]
        else:
            first, parts = _label(next(answer)), []
            if votes:
                line = merits_of(as_table(votes, np.array([node]), len(columns)), tree.schema)[0]
                parts = [(i, merit) for i, merit in enumerate(line.tolist()) if merit]
        yield f"    ({first}, {_literal(tuple(parts))}),"
    yield ")"
    if voting:
        yield f"LABELS = [{', '.join(map(_label, arrays.labels))}]"


def _branch(split: Split, aliased: Container[str]) -> str:
    cell = f"row[{(name := _literal(split.feature))}]"
    match split:
        case Known():
            return f"int(plain({cell}) is None)"
        case Threshold():
            return f"side({_reader(split)}({cell}), {_literal(split.bound)}, {split.default})"
        case Categories():
            cell = f"category({cell}, ALIASES[{name}])" if split.feature in aliased else cell
            groups = "], [".join(map(_listed, split.groups))
            return f"branch({cell}, [[{groups}]], unseen={split.default})"


def _reader(split: Threshold) -> str:
    return "seconds" if split.dates else "number"


def _listed(group: tuple[Hashable, ...]) -> str:
    return ", ".join(map(_category, group))


def _category(category: Hashable) -> str:
    if not isinstance(category, _NAMED) or getattr(category, "tzinfo", None):
        return _literal(as_plain_number(category))
    kind = "datetime" if hasattr(category, "hour") else type(category).__name__
    value = [stand_in(category)] if isinstance(category, int | float | str) else []
    return "Named" + _literal((kind, spelling(category), *value))


def _label(label: Hashable) -> str:
    return _literal(stand_in(label) if isinstance(label, Enum) else label)


def _literal(value: object) -> str:
    """Never a `repr` that the value's own class could have changed."""
    if type(value) is float and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    if type(value) in _PLAIN:
        return repr(value)
    if type(value) is tuple:
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if (unwrapped := plain(value)) is not value:
        return _literal(unwrapped)
    raise ModelError(
        f"a module without imports cannot hold {value!r:.60}; use text or numbers instead"
    )
