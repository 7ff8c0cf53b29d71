"""Words such as NA among text, where they may mean "missing" or be a category like any other."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import cast

from attrs import evolve

from functree.data.column import Categorical, Numeric
from functree.data.encoding import Cells
from functree.explaining.wording import shown
from functree.files.meaning import Written, recoded
from functree.files.numerals import MARKERS
from functree.files.plain import words_at
from functree.files.table import FileTable, Text
from functree.values.errors import DataError
from functree.values.formats import ColumnFormat

_MOST_NAMED = 3  # columns in one note


def with_markers_settled(
    table: FileTable, found: Mapping[str, Written], inferred: Collection[str], target: str | None
) -> tuple[dict[str, Written], list[str]]:
    """A word that the file has for its missing numbers is missing in its `inferred` text too.

    Rows are never left out on a guess, so in the target it is asked about.
    """
    settled, taken, kept = dict(found), dict[str, list[str]](), dict[str, list[str]]()
    doubts = [(name, word) for name in inferred for word in _doubtful(found[name][0])]
    usual = set(_among_numbers(table, found)) if doubts else set()
    for name, word in doubts:
        column, written = cast("tuple[Categorical, ColumnFormat]", settled[name])
        if word not in usual or (word == "NA" and _are_codes(column)):
            kept.setdefault(word, []).append(name)
        elif name == target:
            raise DataError(
                f"target {name!r} has {word!r}, which marks missing numbers in this file; give it "
                "in missing= to leave those rows out, or name the column in categorical="
            )
        else:
            missing = (*written.missing, word)
            settled[name] = recoded(column, {word: None}), evolve(written, missing=missing)
            taken.setdefault(word, []).append(name)
    notes = [
        f"took {word!r} in {_listed(names)} for missing, as it is among the numbers; "
        "categorical= keeps it"
        for word, names in taken.items()
    ] + [
        f"took {word!r} in {_listed(names)} for a category; missing= makes it missing"
        for word, names in kept.items()
    ]
    return settled, notes


def _doubtful(column: Cells) -> list[str]:
    """None is a usual answer, and where some cells are empty, those are the missing ones."""
    if not isinstance(column, Categorical) or column.categories[-1] is None:
        return []
    return sorted(MARKERS.intersection(column.categories) - {"None"})


def _are_codes(column: Categorical) -> bool:
    """Of places, say, among which NA is Namibia or North America."""
    words = set(map(str, column.categories)) - {"NA", "YES", "NO"}
    return any(re.fullmatch("[A-Z]{2}|APAC|EMEA", word) for word in words)


def _among_numbers(table: FileTable, found: Mapping[str, Written]) -> Iterator[str]:
    """How the missing cells of the columns of numbers and dates are written."""
    for name, (column, _) in found.items():
        if isinstance(column, Numeric) and isinstance(text := table.columns[name], Text):
            yield from words_at(text, column.missing)


def _listed(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(map(shown, names[:_MOST_NAMED])) + f" and {rest} more" * (rest > 0)
