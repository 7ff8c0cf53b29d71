"""A tree as one SQL expression."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from enum import Enum
from typing import get_args

from attrs import frozen

from functree.exports import dialects
from functree.exports.answers import Output, answers
from functree.exports.chains import Chain, chained
from functree.exports.dialects import Dialect, identifier, literal
from functree.exports.membership import among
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
            named = (category for group in split.groups for category in group)
            _require_one_type(named, f"the categories of {split.feature!r}", dialect)
    aliases = {c.name: c.aliases for c in tree.schema.formats if c.name in tested}
    writer = _Writer(dialect, aliases, numbered=bool(splits) and output != "leaf")
    return writer.expression(chained(tree, given), 0)


@frozen
class _Writer:
    dialect: Dialect
    aliases: Mapping[str, Mapping[str, Hashable]]
    numbered: bool  # so that a reader can match the answers to a picture or the rules

    def expression(self, chain: Chain, nesting: int) -> str:
        if not (cases := list(self._cases(chain, nesting, ""))):
            return self._answer(chain)
        indent = "\n" + "  " * nesting
        return f"{indent}  ".join(["CASE", *cases, f"ELSE {self._answer(chain)}"]) + f"{indent}END"

    def _answer(self, chain: Chain) -> str:
        return literal(chain.answer, self.dialect) + f" /* leaf {chain.number} */" * self.numbered

    def _cases(self, chain: Chain, nesting: int, given: str) -> Iterator[str]:
        """The WHEN clauses. Past the nesting limit, inner ones repeat the conditions around."""
        for split, exits in chain.links:
            for branch, side in exits:
                test = given + self._test(split, branch)
                if nesting + 1 < _MOST_NESTING:
                    yield f"WHEN {test} THEN {self.expression(side, nesting + 1)}"
                else:
                    yield from self._cases(side, nesting, f"{test} AND ")
                    yield f"WHEN {test} THEN {self._answer(side)}"

    def _test(self, split: Split, branch: int) -> str:
        """True for the rows that take the branch, and false or NULL for the rest."""
        dialect, sign = self.dialect, ">" if branch else "<="
        column = identifier(split.feature, dialect)
        match split:
            case Known():
                return ("" if branch else "NOT ") + dialects.missing(column, dialect, numbers=True)
            case Categories() if split.default == branch:
                others = [i for i in range(len(split.groups)) if i != branch]
                return f"NOT COALESCE({self._among(split, others)}, {literal(False, dialect)})"
            case Categories():
                return self._among(split, [branch])
            case Threshold(dates=True):
                test = dialects.compared_date(column, sign, split.bound, dialect)
            case Threshold():
                cell = dialects.as_float(column, dialect, flag=split.threshold in (0, 0.5))
                test = f"{cell} {sign} {literal(split.bound, dialect)}"
        return f"COALESCE({test}, {literal(True, dialect)})" if split.default == branch else test

    def _among(self, split: Categories, branches: list[int]) -> str:
        column = identifier(split.feature, self.dialect)
        tests = among(column, split, branches, self.aliases.get(split.feature, {}), self.dialect)
        if any(None in split.groups[branch] for branch in branches):
            text = any(isinstance(c, str) for group in split.groups for c in group)
            tests.append(dialects.missing(column, self.dialect, numbers=not text))
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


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
