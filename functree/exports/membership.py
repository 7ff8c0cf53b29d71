"""SQL that asks whether a cell is one of some categories, by the rule that `predict` follows."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import date
from enum import Enum

from functree.exports.dialects import Dialect, as_float, literal
from functree.storage.literals import stand_in
from functree.values.cell import plain
from functree.values.matching import TRUTHS, cleaned, close_key, loose_key
from functree.values.split import Categories

# A cell as `loose_key` has it, but for zeros, and for the case of letters that the database's
# `lower` does not know. `_folded` does the same to a category.
_FOLDED: dict[Dialect, str] = {
    "sqlite": "lower(replace(replace(trim({0}, char(9, 10, 13, 12288)), char(160), ''), ' ', ''))",
    "duckdb": r"regexp_replace(lower(CAST({0} AS TEXT)), '[\s\pZ]', '', 'g')",
    "postgresql": (
        r"""regexp_replace(lower(CAST({0} AS TEXT) COLLATE "C"), E'[\\s\\xa0\\u3000]', '', 'g')"""
    ),
}
_TRIMMED: dict[Dialect, str] = {
    "sqlite": "trim(replace({0}, char(160), ' '), char(9, 10, 13, 32, 12288))",
    "duckdb": r"trim(replace(CAST({0} AS TEXT), chr(160), ' '), E' \t\n\r' || chr(12288))",
    "postgresql": r"btrim(replace(CAST({0} AS TEXT), E'\u00a0', ' '), E' \t\n\r\u3000')",
}
_ZEROS = "^0*([0-9]+)([.]0+)?$|([0-9])[.]0+$"
_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")


def among(
    column: str,
    split: Categories,
    branches: list[int],
    aliases: Mapping[str, Hashable],
    dialect: Dialect,
) -> list[str]:
    """Tests, any of which puts a known cell in one of the branches. `aliases` are its column's."""
    categories = dict.fromkeys(c for i in branches for c in split.groups[i] if c is not None)
    exact: list[object] = []
    floats: list[object] = []
    texts: list[str] = []
    close: list[str] = []
    for category in categories:
        for form in _forms(plain(category), dialect):
            if split.branch(form) not in branches:  # it is another category's name too
                continue
            if isinstance(form, float) and not (form.is_integer() and abs(form) < 1e15):
                floats.append(form)
            elif _is_textual(form, dialect) and aliases.get(key := loose_key(form)) in categories:
                texts += _cases(form, key)
            else:
                exact.append(form)
                if isinstance(form, str) and aliases.get(close_key(form)) in categories:
                    close += [unicodedata.normalize(how, cleaned(form)) for how in ("NFC", "NFD")]
    texts += [word for word in TRUTHS if aliases.get(word) in categories]
    # A SQLite column may have been declared to ignore case.
    tests = _within(column + " COLLATE BINARY" * (dialect == "sqlite"), exact, dialect)
    tests += _within(_TRIMMED[dialect].format(column), close, dialect)
    tests += _within(as_float(column, dialect), floats, dialect)
    return tests + _loosely(column, texts, dialect)


def _loosely(column: str, texts: list[str], dialect: Dialect) -> list[str]:
    keys = [_folded(text, dialect) for text in texts]
    # Spaces alone may be a category, but empty text is missing.
    cell = _FOLDED[dialect].format(f"NULLIF(CAST({column} AS TEXT), '')" if "" in keys else column)
    if not any(key[-1:].isdecimal() for key in keys):
        return _within(cell, keys, dialect)
    if dialect != "sqlite":
        kept = literal(r"\1\3", dialect)
        return _within(f"regexp_replace({cell}, '{_ZEROS}', {kept})", keys, dialect)
    # SQLite has no patterns to drop zeros with, but drops them in reading a number.
    whole = [int(key) for key in keys if _INTEGER.fullmatch(key)]
    digits = f"{column} = CAST({column} AS NUMERIC) AND {column} NOT GLOB '*[eE+]*'"
    numbers = _within(f"{digits} AND CAST({column} AS NUMERIC)", whole, dialect)
    return _within(cell, keys, dialect) + numbers


def _within(cell: str, values: Iterable[object], dialect: Dialect) -> list[str]:
    listed = ", ".join(dict.fromkeys(literal(value, dialect) for value in values))
    return [f"{cell} IN ({listed})"] if listed else []


def _forms(category: object, dialect: Dialect) -> tuple[object, ...]:
    """The ways in which a column may hold a category."""
    match category:
        case Enum() if category.name and (dialect == "sqlite" or isinstance(category, str)):
            return stand_in(category), category.name
        case bool() if dialect == "sqlite":
            return category, str(category), str(category).lower(), str(category).upper()
    return (stand_in(category) if isinstance(category, Enum) else category,)


def _is_textual(form: object, dialect: Dialect) -> bool:
    """Whether the database writes it as Python does."""
    return isinstance(form, str | int | float) or (isinstance(form, date) and dialect == "sqlite")


def _cases(form: object, key: str) -> Iterator[str]:
    """The key, and the usual spellings that a database may not fold to it."""
    yield key
    if isinstance(form, bool):
        yield str(int(form))
    if re.fullmatch(r"\d{4}-\d\d-\d\d", key):
        yield f"{key} 00:00:00"
    text = str(form)
    if not (text.isdecimal() and _INTEGER.fullmatch(key)):  # else it is read as a number
        yield text
    if not text.isascii():
        for case in (text, text.lower(), text.upper(), text.title(), text.capitalize()):
            if loose_key(case) == key:
                yield from (unicodedata.normalize(how, case) for how in ("NFC", "NFD"))


def _folded(text: str, dialect: Dialect) -> str:
    if dialect == "duckdb":
        letters = (c for c in text if c not in "\t\n\f\r" and unicodedata.category(c)[0] != "Z")
        return "".join(c.lower()[0] for c in letters)
    spaces = "[ \xa0]" if dialect == "sqlite" else "[ \t-\r\xa0\u3000]"
    kept = re.sub(spaces, "", text.strip("\t\n\r\u3000"))
    return "".join(c.lower() if c.isascii() else c for c in kept)
