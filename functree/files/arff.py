"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np

from functree.data import encoding
from functree.data.encoding import Cells
from functree.data.frames import require_unique
from functree.files.table import FileTable, Text
from functree.values.cell import to_number
from functree.values.errors import DataError

ARFF = re.compile(r"(?:\s|%[^\n]*+)*+@relation\s", re.IGNORECASE)

# Commas count as spaces. A quote that is never closed is a token by itself.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*|[{}'"]|[^\0- ,%{}'"]+""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_NUMERIC = ("numeric", "real", "integer")
_PIECE = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")  # of a date's form: quoted text, or a field
# Java's letters for the fields of a date, with Python's.
_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A", "y": "%Y", "M": "%m", "d": "%d"}
_FIELDS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a", "D": "%j"}
_FIELDS |= {"Z": "%z", "X": "%z", "z": "%Z"}


class _Attribute(NamedTuple):
    name: str
    kind: str
    details: list[str]  # the nominal values, or the form of a date

    @property
    def zero(self) -> str:
        """What a sparse row leaves out."""
        return self.details[0] if self.kind == "{" else "0" if self.kind in _NUMERIC else "?"


def arff_table(text: str) -> FileTable:
    lines = _lines(text)
    attributes = list(_attributes(lines))
    zeros, rows, numbers, weights = [attribute.zero for attribute in attributes], [], [], []
    for number, tokens in lines:
        try:
            weighted = len(tokens) > 3 and tokens[-3::2] == ["{", "}"]
            weights.append(float(tokens[-2]) if weighted else 1.0)
            rows.append(_row(tokens[:-3] if weighted else tokens, zeros))
        except ValueError, IndexError:
            raise DataError(
                f"line {number} is not a row of the {len(zeros)} attributes; give one value for "
                "each, with quotes around any that holds a space"
            ) from None
        numbers.append(number)
    if not rows:
        raise DataError("no rows follow @data; give at least one")
    names = require_unique(attribute.name for attribute in attributes)
    columns = [
        _column(a, cells, numbers)
        for a, cells in zip(attributes, zip(*rows, strict=True), strict=True)
    ]
    given = weights if set(weights) != {1} else None
    return FileTable(dict(zip(names, columns, strict=True)), numbers, "line", weights=given)


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if "'" in tokens or '"' in tokens:
            raise DataError(f"line {number} has a quote that is never closed; close it")
        if tokens:
            yield number, tokens


def _attributes(lines: Iterator[tuple[int, list[str]]]) -> Iterator[_Attribute]:
    """Up to @data. The attributes within a relational one are part of its text."""
    depth = 0
    for number, tokens in lines:
        match [tokens[0].lower(), *tokens[1:]]:
            case ["@data", *_]:
                return
            case ["@relation", *_]:
                pass
            case ["@end", *_]:
                depth -= 1
            case ["@attribute", name, "{", _, *_, "}"]:
                yield from [_Attribute(unquoted(name), "{", tokens[3:-1])] * (not depth)
            case ["@attribute", name, kind, *details] if (kind := kind.lower()) in (
                *_NUMERIC,
                "string",
                "date",
                "relational",
            ):
                yield from [_Attribute(unquoted(name), kind, details)] * (not depth)
                depth += kind == "relational"
            case _:
                raise DataError(f"line {number} is no ARFF declaration; give @attribute NAME TYPE")


def _row(tokens: list[str], zeros: list[str]) -> list[str]:
    if tokens[0] == "{" and tokens[-1] == "}":
        row = zeros.copy()
        for place, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            row[range(len(row)).index(int(place))] = value
        return row
    if len(tokens) != len(zeros):
        raise ValueError(tokens)
    return tokens


def _column(attribute: _Attribute, tokens: Sequence[str], numbers: Sequence[int]) -> Text | Cells:
    name, kind, details = attribute

    def converted(convert: Callable[[str], object], wanted: str) -> list[Any]:
        values: dict[str, object] = dict.fromkeys(tokens)
        for token in values:
            try:
                values[token] = None if token == "?" else convert(unquoted(token))
            except ValueError, KeyError, re.error:
                place = f"line {numbers[tokens.index(token)]}, column {name!r}"
                raise DataError(f"{place}: {token:.60} is not {wanted}; correct it") from None
        return list(map(values.__getitem__, tokens))

    if kind == "{":
        declared = {value: value for value in map(unquoted, details)}
        return encoding.categorical(name, converted(declared.__getitem__, "a declared value"))
    if kind == "date":
        form = unquoted(details[0]) if details else "yyyy-MM-dd'T'HH:mm:ss"
        pattern = _pattern(form)
        parse = datetime.strptime if details else lambda text, _: datetime.fromisoformat(text)
        dates = converted(
            lambda text: to_number(parse(text, pattern), dates=True), f"a date as {form}"
        )
        return encoding.from_floats(name, np.array(dates, np.float64), dates=True)
    if kind not in _NUMERIC:
        return Text.of(converted(str, "text"))
    values = np.array(converted(float, "a number"), np.float64)
    return encoding.from_floats(name, values, integers=encoding.are_whole(values))


def _pattern(form: str) -> str:
    """Java's form of a date, as `strptime` takes it."""
    meant = iter(_as_meant([piece[0] for piece in _PIECE.finditer(form) if piece[2]]))

    def directive(piece: re.Match[str]) -> str:
        if not piece[2]:
            return (piece[0] if piece[1] is None else piece[1] or "'").replace("%", "%%")
        return _FIELDS.get(field := next(meant)) or _FIELDS.get(field[0], "%?")

    return _PIECE.sub(directive, form)


def _as_meant(fields: list[str]) -> Iterator[str]:
    """People mistake the case of these letters, which Java would take for other fields.

    >>> " ".join(_as_meant(["YYYY", "mm", "DD", "hh", "MM", "SS"]))
    'yyyy MM dd HH mm ss'
    """
    letters = "".join(field[0] for field in fields)
    has_month = bool(re.search("(?<![Hh])[Mm](?![sS])", letters))
    for i, field in enumerate(fields):
        beside_time = letters[:i].endswith(("H", "h")) or letters[i + 1 :].startswith(("s", "S"))
        mistaken = {
            "Y": True,
            "m": not beside_time,
            "M": beside_time and len(field) < 3 and (has_month or "d" not in letters.lower()),
            "D": has_month,
            "h": "a" not in letters,
            "S": "s" not in letters and len(field) < 3,
        }
        yield field.swapcase() if mistaken.get(field[0]) else field


def unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
