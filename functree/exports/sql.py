"""A tree as one SQL expression."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator
from enum import Enum
from typing import get_args

from functree.exports import dialects
from functree.exports.chains import Chain, chained
from functree.exports.dialects import Dialect, identifier, literal
from functree.storage.literals import stand_in
from functree.values.cell import plain
from functree.values.errors import ModelError, OptionError, suggestion
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.tree import Node, Tree, leaves, require_tree, subtrees

_MOST_NESTING = 8  # SQLite's parser has a small stack, which the query around needs too


def to_sql(tree: Tree[Hashable], *, dialect: Dialect = "sqlite") -> str:
    """An expression over the feature columns that gives what `predict` gives. O(nodes)."""
    require_tree(tree, "to_sql")
    if dialect not in (known := get_args(Dialect)):
        raise OptionError(f"dialect is {dialect!r}; {suggestion(str(dialect), known)}")
    splits = [top.split for top in subtrees(tree) if isinstance(top, Node)]
    if any(not isinstance(split, Known) and split.default is None for split in splits):
        raise ModelError(
            "SQL cannot share a row with a missing or unseen value among branches, as J48 does; "
            "use to_python, or grow the tree with C45"
        )
    _require_distinct({split.feature for split in splits}, tree.schema.features, dialect)
    _require_one_type((leaf.label for leaf in leaves(tree)), "the labels", dialect)
    for split in splits:
        if isinstance(split, Categories):
            named = (category for group in split.groups for category in group)
            _require_one_type(named, f"the categories of {split.feature!r}", dialect)
    return _expression(chained(tree), dialect, 0)


def _expression(chain: Chain, dialect: Dialect, nesting: int) -> str:
    otherwise = literal(chain.end.label, dialect)
    if not (cases := list(_cases(chain, dialect, nesting, ""))):
        return otherwise
    indent = "\n" + "  " * nesting
    return f"{indent}  ".join(["CASE", *cases, f"ELSE {otherwise}"]) + f"{indent}END"


def _cases(chain: Chain, dialect: Dialect, nesting: int, given: str) -> Iterator[str]:
    """The WHEN clauses. Past the nesting limit, inner ones repeat the conditions around them."""
    for split, exits in chain.links:
        for branch, side in exits:
            test = given + _test(split, branch, dialect)
            if nesting + 1 < _MOST_NESTING:
                yield f"WHEN {test} THEN {_expression(side, dialect, nesting + 1)}"
            else:
                yield from _cases(side, dialect, nesting, f"{test} AND ")
                yield f"WHEN {test} THEN {literal(side.end.label, dialect)}"


def _test(split: Split, branch: int, dialect: Dialect) -> str:
    """True for the rows that take the branch, and false or NULL for the rest."""
    column = identifier(split.feature, dialect)
    match split:
        case Known():
            return ("" if branch else "NOT ") + _missing(column, dialect, numbers=True)
        case Threshold():
            reading = (dialects.MICROSECONDS if split.dates else dialects.NUMBER)[dialect]
            bound = _microseconds(split.bound) if split.dates else float(split.bound)
            test = f"{reading.format(column)} {'>' if branch else '<='} {literal(bound, dialect)}"
            if split.default == branch:
                return f"COALESCE({test}, {literal(True, dialect)})"
            return test
        case Categories() if split.default == branch:
            others = [i for i in range(len(split.groups)) if i != branch]
            named = _among(split, others, column, dialect)
            return f"NOT COALESCE({named}, {literal(False, dialect)})"
        case Categories():
            return _among(split, [branch], column, dialect)


def _among(split: Categories, branches: list[int], column: str, dialect: Dialect) -> str:
    values = [
        form
        for branch in branches
        for category in split.groups[branch]
        for form in _forms(category, dialect)
        if split.branch(form) == branch
    ]
    tests = []
    if values:
        listed = ", ".join(dict.fromkeys(literal(value, dialect) for value in values))
        # A SQLite column may have been declared to ignore case.
        tests.append(f"{column}{' COLLATE BINARY' * (dialect == 'sqlite')} IN ({listed})")
    if any(None in split.groups[branch] for branch in branches):
        text = any(isinstance(c, str) for group in split.groups for c in group)
        tests.append(_missing(column, dialect, numbers=not text))
    return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"


def _forms(category: Hashable, dialect: Dialect) -> tuple[Hashable, ...]:
    """The ways in which a column may hold a category."""
    match category:
        case None:
            return ()
        case Enum() if category.name and (dialect == "sqlite" or isinstance(category, str)):
            return stand_in(category), category.name
        case bool() if dialect == "sqlite":
            return category, str(category), str(category).lower(), str(category).upper()
    return (category,)


def _missing(column: str, dialect: Dialect, *, numbers: bool) -> str:
    return f"COALESCE(CAST({column} AS TEXT), '') IN (''{dialects.NAN_TEXTS[dialect] * numbers})"


def _microseconds(seconds: float) -> int:
    """The last microsecond that `predict` finds to be within a bound."""
    near = range(math.floor(seconds * 1e6) - 256, math.floor(seconds * 1e6) + 256)
    return near[bisect_right(near, seconds, key=lambda micro: micro / 10**6) - 1]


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
