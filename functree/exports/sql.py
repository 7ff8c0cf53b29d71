"""A tree as one SQL expression."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from enum import Enum
from itertools import chain
from typing import get_args

from attrs import frozen

from functree.exports import dialects
from functree.exports.answers import Output, answers
from functree.exports.chains import Chains, Link
from functree.exports.dialects import Dialect, literal
from functree.exports.membership import SqlColumn
from functree.storage.joining import joined
from functree.storage.literals import stand_in
from functree.values.cell import plain
from functree.values.errors import ModelError, OptionError, suggestion
from functree.values.split import Categories, Known, Split, Threshold, spreads
from functree.values.tree import Node, Tree, require_tree, subtrees

_MOST_NESTING = 6  # SQLite's parser has a small stack, which the query around needs too


def to_sql(
    tree: Tree[Hashable],
    *,
    dialect: Dialect = "sqlite",
    output: Output = "label",
    of: Hashable = None,
) -> str:
    """An expression over the feature columns that gives what `predict` gives. O(nodes).

    With `output`, it gives the "probability" of the label `of`, or the number of the "leaf".
    """
    require_tree(tree, "to_sql")
    if dialect not in (known := get_args(Dialect)):
        raise OptionError(f"dialect is {dialect!r}; {suggestion(str(dialect), known)}")
    given = answers(tree, output, of)
    splits = [top.split for top in subtrees(tree) if isinstance(top, Node)]
    if any(map(spreads, splits)):
        raise ModelError(
            "SQL cannot share a row with a missing or unseen value among branches, as J48 does; "
            "use to_python, or grow the tree with C45"
        )
    _require_distinct(tested := {split.feature for split in splits}, tree.schema.features, dialect)
    _require_one_type(given, "the labels", dialect)
    for split in splits:
        if isinstance(split, Categories):
            _require_one_type(chain(*split.groups), f"the categories of {split.feature!r}", dialect)
    aliases = {c.name: c.aliases for c in tree.schema.formats if c.name in tested}
    columns = {name: SqlColumn(name, aliases.get(name, {}), dialect) for name in sorted(tested)}
    numbered = bool(splits) and output != "leaf"
    return joined("", _Writer(dialect, Chains(tree, given), columns, numbered).expression(0, 0))


@frozen
class _Writer:
    dialect: Dialect
    chains: Chains
    columns: Mapping[str, SqlColumn]
    numbered: bool  # so that a reader can match the answers to a picture or the rules

    def expression(self, place: int, nesting: int) -> Iterator[str]:
        links, otherwise = self._chain(place)
        if any(exits for _, exits in links):
            indent = "\n" + "  " * nesting
            yield "CASE"
            yield from self._cases(links, nesting, f"{indent}  WHEN ")
            otherwise = f"{indent}  ELSE {otherwise}{indent}END"
        yield otherwise

    def _chain(self, place: int) -> tuple[list[Link], str]:
        links, _, number, answer = self.chains.starting(place)
        return links, literal(answer, self.dialect) + f" /* leaf {number} */" * self.numbered

    def _cases(self, links: list[Link], nesting: int, when: str) -> Iterator[str]:
        """The WHEN clauses. Past the nesting limit, inner ones repeat the conditions around."""
        for split, exits in links:
            for branch, side in exits:
                test = when + self._test(split, branch)
                if nesting + 1 < _MOST_NESTING:
                    yield f"{test} THEN "
                    yield from self.expression(side, nesting + 1)
                else:
                    inner, answer = self._chain(side)
                    yield from self._cases(inner, nesting, f"{test} AND ")
                    yield f"{test} THEN {answer}"

    def _test(self, split: Split, branch: int) -> str:
        """True for the rows that take the branch, and false or NULL for the rest."""
        dialect, sign = self.dialect, ">" if branch else "<="
        column = self.columns[split.feature]
        match split:
            case Known():
                missing = dialects.missing(column.name, dialect, numbers=True)
                return missing if branch else f"NOT {missing}"
            case Categories() if split.default == branch:
                others = [i for i in range(len(split.groups)) if i != branch]
                return f"NOT COALESCE({column.among(split, others)}, {literal(False, dialect)})"
            case Categories():
                return column.among(split, [branch])
            case Threshold(dates=True):
                test = dialects.compared_date(column.name, sign, split.bound, dialect)
            case Threshold():
                cell = dialects.as_float(column.name, dialect, flag=split.threshold in (0, 0.5))
                test = f"{cell} {sign} {literal(split.bound, dialect)}"
        return f"COALESCE({test}, {literal(True, dialect)})" if split.default == branch else test


def _require_distinct(used: set[str], features: Iterable[str], dialect: Dialect) -> None:
    seen: dict[Hashable, str] = {}
    for name in features:
        twin = seen.setdefault(dialects.identity(name, dialect), name)
        if twin != name and (twin in used or name in used):
            raise ModelError(f"{dialect} takes {twin!r} and {name!r} for one column; rename one")


def _require_one_type(values: Iterable[Hashable], what: str, dialect: Dialect) -> None:
    """Outside SQLite, the database would convert one type to the other."""
    stored = (stand_in(value) if isinstance(value, Enum) else plain(value) for value in values)
    kinds = {"int" if type(v) is float else type(v).__name__ for v in stored if v is not None}
    if len(kinds) > 1 and dialect != "sqlite":
        raise ModelError(f"{what} mix types, which one {dialect} column cannot; make them all text")
