"""SQL that asks whether a cell is one of some categories, by the rule that `predict` follows."""

import re
import unicodedata
from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date, datetime
from enum import Enum
from functools import lru_cache

from functree.exports.dialects import Dialect, among_moments, as_float, identifier, literal, missing
from functree.storage.literals import stand_in
from functree.values.cell import plain
from functree.values.matching import TRUTHS, as_plain_number, cleaned, close_key, loose_key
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


class SqlColumn:
    """A feature in a database, with the `aliases` of its categories."""

    def __init__(self, feature: str, aliases: Mapping[str, Hashable], dialect: Dialect) -> None:
        self.name = name = identifier(feature, dialect)
        self._aliases, self._dialect = aliases, dialect
        self._spellings = lru_cache(1 << 12, typed=True)(_spellings)
        self._truths = [word for word in TRUTHS if word in aliases]
        self._gaps = [key.strip() for key, category in aliases.items() if category is None]
        # A SQLite column may have been declared to ignore case.
        self._exact = name + " COLLATE BINARY" * (dialect == "sqlite")
        self._trimmed, self._float = _TRIMMED[dialect].format(name), as_float(name, dialect)

    def among(self, split: Categories, branches: list[int]) -> str:
        """True for a cell that is named in one of the branches."""
        aliases, dialect = self._aliases, self._dialect
        named = [category for i in branches for category in split.groups[i]]
        categories = dict.fromkeys([category for category in named if category is not None])
        exact: list[object] = []
        floats: list[object] = []
        texts: list[str] = []
        close: list[str] = []
        for category in categories:
            for form, key, cases in self._spellings(category, dialect):
                if form != category and split.branch(form) not in branches:
                    continue  # it is another category's name too
                if isinstance(form, float) and not (form.is_integer() and abs(form) < 1e15):
                    floats.append(form)
                elif cases and aliases.get(key) in categories:
                    texts += cases
                else:
                    exact.append(form)
                    if isinstance(form, str) and aliases.get(close_key(form)) in categories:
                        close += _normal_forms(cleaned(form))
        texts += [word for word in self._truths if aliases[word] in categories]
        close += self._gaps if len(categories) < len(named) else []
        tests = self._exactly(exact) + _within(self._trimmed, close, dialect)
        tests += _within(self._float, floats, dialect) + _loosely(self.name, texts, dialect)
        if len(categories) < len(named):
            text = any(isinstance(c, str) for group in split.groups for c in group)
            tests.append(missing(self.name, dialect, numbers=not text))
        return tests[0] if len(tests) == 1 else f"({' OR '.join(tests)})"

    def _exactly(self, forms: list[object]) -> list[str]:
        moments = [form for form in forms if isinstance(form, datetime) and not form.tzinfo]
        if self._dialect == "sqlite" or not forms or len(moments) < len(forms):
            return _within(self._exact, forms, self._dialect)
        return [among_moments(self.name, moments, self._dialect)]


def _loosely(column: str, keys: list[str], dialect: Dialect) -> list[str]:
    # Spaces alone may be a category, but empty text is missing.
    cell = _FOLDED[dialect].format(f"NULLIF(CAST({column} AS TEXT), '')" if "" in keys else column)
    if not any(key[-1:].isdecimal() for key in keys):
        return _within(cell, keys, dialect)
    if dialect != "sqlite":
        kept = literal(r"\1\3", dialect)
        signed = keys + ["-0"] * ("0" in keys)
        return _within(f"regexp_replace({cell}, '{_ZEROS}', {kept})", signed, dialect)
    # SQLite has no patterns to drop zeros with, but drops them in reading a number.
    whole = [int(key) for key in keys if _INTEGER.fullmatch(key)]
    digits = f"{column} = CAST({column} AS NUMERIC) AND {column} NOT GLOB '*[eE+]*'"
    numbers = _within(f"{digits} AND CAST({column} AS NUMERIC)", whole, dialect)
    return _within(cell, keys, dialect) + numbers


def _within(cell: str, values: Sequence[object], dialect: Dialect) -> list[str]:
    if not values:
        return []
    return [f"{cell} IN ({', '.join(dict.fromkeys([literal(v, dialect) for v in values]))})"]


def _spellings(category: Hashable, dialect: Dialect) -> list[tuple[object, str, list[str]]]:
    """Each of its forms and, for a textual one, its `loose_key` and its folded cases."""
    found: list[tuple[object, str, list[str]]] = []
    for form in _forms(as_plain_number(plain(category)), dialect):
        key = loose_key(form) if _is_textual(form, dialect) else None
        cases = () if key is None else (_folded(case, dialect) for case in _cases(form, key))
        found.append((form, key or "", list(dict.fromkeys(cases))))
    return found


def _normal_forms(text: str) -> list[str]:
    return [unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)]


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
                yield from _normal_forms(case)


def _folded(text: str, dialect: Dialect) -> str:
    if dialect == "duckdb":
        letters = (c for c in text if c not in "\t\n\f\r" and unicodedata.category(c)[0] != "Z")
        return "".join(c.lower()[0] for c in letters)
    spaces = "[ \xa0]" if dialect == "sqlite" else "[ \t-\r\xa0\u3000]"
    kept = re.sub(spaces, "", text.strip("\t\n\r\u3000"))
    return "".join(c.lower() if c.isascii() else c for c in kept)
