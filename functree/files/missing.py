"""Which cells `missing=` stands for, however they are written or typed."""

import re
from collections.abc import Iterable

import numpy as np
from attrs import evolve

from functree.data.column import Numeric
from functree.files.dates import dates_in
from functree.files.numerals import CLOCK, MARKS, Numeral, numeral, reads_two_ways
from functree.files.options import Settings
from functree.kernels.types import Floats
from functree.values.formats import Mark


def spellings_of_missing(words: Iterable[object], settings: Settings) -> frozenset[str]:
    """The words in `missing=`, and those that can only be one of its numbers. 007 is a code."""
    if not (numbers := set(map(Numeral, _missing_numbers(settings)))):
        return settings.missing
    marks = [settings.decimal] if settings.decimal else MARKS
    return settings.missing.union(
        word
        for word in map(str, words)
        if re.match(r"[-+−(1-9]|0(?!\d)", word)
        and any(numeral(word, mark) in numbers for mark in marks)
        # `Settings` spells the float -9.999 with a 0 more, to leave no doubt of its point.
        and (settings.decimal or not reads_two_ways(word) or f"{word}0" in settings.missing)
    )


def blanked_numerals(values: Floats, settings: Settings, mark: Mark | None, unit: str) -> Floats:
    """Numbers that were read from text with this mark and unit."""
    return _without(values, _missing_numbers(settings, mark, unit))


def blanked_column(column: Numeric, settings: Settings) -> Numeric:
    """Numbers or dates that the file has typed."""
    values, codes = column.values, _missing_numbers(settings)
    if column.dates:
        codes = list(dates_in(settings.missing, settings.dates or "dmy").values())
    elif not column.integers:
        with np.errstate(over="ignore"):  # single precision holds only the nearest to -999.9
            if np.array_equal(values, values.astype(np.float32), equal_nan=True):
                codes = np.array(codes, np.float32).tolist()
    return evolve(column, buffer=_without(values, codes).tobytes())


def _missing_numbers(settings: Settings, mark: Mark | None = None, unit: str = "") -> list[float]:
    """The values of `missing=` among cells of this mark and unit. -1 is -1%, and not -100%."""
    if CLOCK in unit:
        return []
    mark, percent = settings.decimal or mark or ".", "%" if unit == "%" else ""
    words = (word.removesuffix(percent) + percent for word in settings.missing)
    found = (numeral(word, mark) or numeral(word, ".") or numeral(word, ",") for word in words)
    return [read.value for read in found if read and read.unit in ("", unit)]


def _without(values: Floats, codes: list[float]) -> Floats:
    return np.where(np.isin(values, codes), np.nan, values) if codes else values
