"""What a column of text is: numbers, dates or categories. The rules are the same in every format.

Nothing is guessed where a wrong guess would go unnoticed: the error names the option instead.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Literal

import numpy as np
from attrs import evolve, frozen

from functree.data import arrow, encoding
from functree.data.column import Categorical
from functree.data.encoding import Cells
from functree.files.dates import dates_in, has_short_year, is_date, is_month
from functree.files.missing import blanked_column, blanked_numerals, spellings_of_missing
from functree.files.numerals import (
    CLOCK,
    CURRENCIES,
    MARKERS,
    decimal_mark,
    numeral,
    reads_two_ways,
)
from functree.files.options import Settings
from functree.files.plain import (
    days_and_times,
    first_known,
    lines_of,
    plain_dates,
    plain_numbers,
    stripped,
)
from functree.files.table import UNCOMPUTED, FileTable, Text
from functree.files.units import clock_unit, suits
from functree.files.words import FEW, are_categories, is_prose, one_spelling, outnumbered, truths_of
from functree.kernels.types import Floats
from functree.values.errors import DataError
from functree.values.formats import ColumnFormat, Mark
from functree.values.matching import cleaned

# "any" is inferred, as are "labels", in which 01 stays text. "codes" are categories that may be
# numbers, and "ordered" is numbers or dates.
type Wanted = Literal["any", "labels", "text", "codes", "ordered", "numbers", "dates"]
type Written = tuple[Cells, ColumnFormat]

_SYMBOLS = frozenset({"", "%", CLOCK, *CURRENCIES})


def read_column(
    table: FileTable, name: str, wanted: Wanted, settings: Settings, unit: str | None = None
) -> Written:
    """The column and how it was written. One that the file has typed keeps its own kind.

    `unit` is the one that the column had in training.
    """
    cells = table.columns[name]
    if isinstance(cells, Text):
        cells, written = _ColumnReader(table, name, cells, wanted, settings, unit).read()
    else:
        cells, written = _blanked(name, cells, settings), ColumnFormat(name, "categories")
    return cells, evolve(written, missing=tuple(sorted(settings.missing.union(written.missing))))


def recoded(words: Categorical, new: Mapping[str, Hashable]) -> Categorical:
    values = [new.get(word, word) if isinstance(word, str) else word for word in words.categories]
    if tuple(values) == words.categories:
        return words
    return evolve(encoding.from_codes(words.name, words.codes, values), levels=words.levels)


@frozen(slots=False)
class _ColumnReader:
    table: FileTable
    name: str
    text: Text
    wanted: Wanted
    settings: Settings
    unit: str | None

    def read(self) -> Written:
        if self.wanted not in ("text", "codes") and (plain := self._plain()):
            return plain
        words = self._words
        if UNCOMPUTED in words.categories:
            raise DataError(f"{self._place(UNCOMPUTED)} {UNCOMPUTED}")
        if self.wanted == "text" or (self._inferring and is_prose(words.categories)):
            return self._categories(words)
        if self.wanted == "numbers" and (truths := truths_of(self._counts)):
            return self._numeric(self._per_row(truths), None, self.unit)
        if self.wanted in ("any", "labels", "codes") and (spellings := one_spelling(self._counts)):
            return self._categories(recoded(words, dict.fromkeys(MARKERS) | spellings))
        if self.wanted == "codes":
            return self._codes()
        if self.wanted == "dates" or (self._inferring and is_date(self._first)):
            return self._dates() or self._numbers() or self._categories(words)
        return self._numbers() or self._dates() or self._categories(words)

    @property
    def _inferring(self) -> bool:
        return self.wanted in ("any", "labels")

    @cached_property
    def _first(self) -> str:
        return first_known(self.text, self.settings.missing).strip()

    @cached_property
    def _words(self) -> Categorical:
        codes, cells = arrow.coded_texts(self.text.array)
        clean = str.strip if all(map(str.isascii, cells)) else cleaned
        words: list[str | None] = list(map(clean, cells))
        if self.settings.missing:
            missing = spellings_of_missing(words, self.settings)
            words = [None if word in missing else word for word in words]
        words += [None] if self.text.array.null_count else []
        return encoding.from_codes(self.name, codes, words)

    @cached_property
    def _counts(self) -> Counter[str]:
        """Of the words that are not markers of a missing value."""
        sizes = zip(self._words.categories, np.bincount(self._words.codes).tolist(), strict=True)
        return Counter({w: size for w, size in sizes if isinstance(w, str) and w not in MARKERS})

    def _plain(self) -> Written | None:
        missing, order = self.settings.missing, self.settings.dates
        if self.wanted != "numbers" and (dates := plain_dates(self.name, self.text, missing)):
            return dates, ColumnFormat(self.name, "dates", dates=order)
        if self.wanted != "numbers" and " " in self._first and is_date(self._first):
            return self._timestamps() if ":" in self._first else None
        sample = numeral(self._first, ".") or numeral(self._first, ",")
        unit = sample.unit if sample else CLOCK
        if self.wanted == "dates" or unit not in _SYMBOLS - {CLOCK} or not self._suits(unit):
            return None
        if (
            not unit
            and "," not in self._first
            and (found := plain_numbers(self.text, self.text, missing))
        ):
            values, pointed = found
            if not pointed or self._mark(self.text) == (".", ""):
                return self._numeric(values, "." if pointed else None, unit, pointed=pointed)
        lines = lines_of(self.text)
        mark, doubtful = self._mark(self.text) if (shown := _has_marks([lines])) else (".", "")
        bare = None if doubtful else stripped(lines, mark, unit)
        if bare and (found := plain_numbers(self.text, bare, missing)):
            return self._numeric(found[0], mark if shown else None, unit, pointed=found[1])
        return None

    def _timestamps(self) -> Written | None:
        if any(map(is_date, self.settings.missing)) or not (halves := days_and_times(self.text)):
            return None
        days, seconds = halves
        try:
            column, written = evolve(self, text=days, wanted="dates").read()
        except DataError:  # the whole cells show what is wrong
            return None
        values = encoding.numeric(self.name, column).values
        if seconds[np.isnan(values)].any():
            return None
        return encoding.from_floats(self.name, values + seconds, dates=True), written

    def _suits(self, unit: str) -> bool:
        return suits(unit, self.unit, self.table)

    def _categories(self, words: Categorical, mark: Mark | None = None) -> Written:
        markers = MARKERS.intersection(self._words.categories).difference(words.categories)
        return words, ColumnFormat(self.name, "categories", mark, missing=tuple(markers))

    def _numeric(
        self, values: Floats, mark: Mark | None, unit: str | None, *, pointed: bool = False
    ) -> Written:
        """`mark` is None if no cell shows which it is."""
        values = blanked_numerals(values, self.settings, mark, unit or "")
        integers = not pointed and encoding.are_whole(values)
        column = encoding.from_floats(self.name, values, integers=integers)
        if self.table.workbook:  # its own numbers do not show how its author writes them
            mark, unit = None, unit or None
        return column, ColumnFormat(self.name, "numbers", self.settings.decimal or mark, unit=unit)

    def _numbers(self) -> Written | None:
        counts = self._counts
        mark, doubtful = self._mark(counts)
        found = {cell: read for cell in counts if (read := numeral(cell, mark))}
        units = Counter(read.unit for read in found.values())
        unit = max(units, key=units.__getitem__, default="")
        if unit not in _SYMBOLS and units[unit] == len(counts) > FEW:
            raise self._error(next(iter(found)), f"has the unit {unit!r}", "remove it")
        unit = max(_SYMBOLS.intersection(units), key=lambda u: (units[u], not u, u), default="")
        values = {cell: read.value for cell, read in found.items() if read.unit == unit}
        if self._inferring and (not counts or are_categories(values, counts, mark)):
            empty = not any(self._words.categories)
            return self._numeric(self._per_row({}), None, None) if empty else None
        if self.wanted == "ordered" and counts and not values and any(map(is_date, counts)):
            return None
        self._require_all(values, "numbers")
        if doubtful:
            fault = "may have a decimal mark or a thousands separator"
            raise self._error(doubtful, fault, "give decimal='.' or decimal=','")
        pointed = any(mark in cell for cell in values)
        long = {cell: int(cell) for cell in values if re.fullmatch(r"-?\d{16,308}", cell)}
        if self._inferring and not pointed and not unit:
            padded = re.compile(r"0\d" if self.wanted == "labels" else r"0\d\d")  # 08 is an hour
            if any(map(padded.match, values)) or any(values[c] != n for c, n in long.items()):
                return self._categories(recoded(self._words, dict.fromkeys(MARKERS)))
        elif len(set(long.values())) > len({values[cell] for cell in long}):
            raise self._error(max(long, key=len), "is too long to compare", "shorten it")
        unit, values = self._in_unit(unit, values)
        shown = mark if _has_marks(values) else None
        return self._numeric(self._per_row(values), shown, unit, pointed=pointed)

    def _in_unit(self, unit: str, values: dict[str, float]) -> tuple[str, dict[str, float]]:
        if unit == CLOCK:
            if (clock := clock_unit(values, self.unit)) is None:
                cell = min(values, key=lambda cell: cell.count(":"))
                fault = "is among times with and without seconds, so may count hours or minutes"
                raise self._error(cell, fault, "write every time as h:mm:ss")
            minutes = {cell: x / 60 for cell, x in values.items() if cell.count(":") == 1}
            unit, values = clock, values | minutes if clock == "m:s" else values
        if values and not self._suits(unit):
            was = f"in {self.unit!r}" if self.unit else "with no unit"
            raise self._error(next(iter(values)), f"was written {was} in training", "write it so")
        return unit, values

    def _codes(self) -> Written:
        """Numbers become the categories that they would be in memory, unless that loses any."""
        words, counts = self._words, self._counts
        mark, doubtful = self._mark(counts)
        found = {c: read.value for c in counts if (read := numeral(c, mark)) and not read.unit}
        if not counts or len(found) < len(counts):
            return self._categories(words)
        faithful = len(set(found.values())) == len(found) and not doubtful
        if not faithful or any(re.match(r"0\d|\+|-?\d{16}", cell) for cell in found):
            return self._categories(recoded(words, dict.fromkeys(MARKERS)))
        column = recoded(words, dict.fromkeys(MARKERS) | found)
        return self._categories(column, mark if _has_marks(found) else self.settings.decimal)

    def _dates(self) -> Written | None:
        counts, order = self._counts, self.settings.dates
        readings = {order or "dmy": (first := dates_in(counts, order or "dmy"))}
        dated = [cell for cell in counts if cell in first or is_date(cell)]
        if self._inferring and (
            outnumbered(dated, counts) or (len(dated) < len(counts) and all(map(is_month, dated)))
        ):
            return None
        doubtful = [cell for cell in dated if not cell[:4].isdigit()]
        if not order and doubtful:
            if short := next(filter(has_short_year, dated), None):
                remedy = "give dates='dmy', 'mdy' or 'ymd' to read 69 to 68 as 1969 to 2068"
                raise self._error(short, "is a date with a two-digit year", remedy)
            if any(cell.count(".") < 2 for cell in doubtful):  # with points, the day comes first
                readings["mdy"] = dates_in(dated, "mdy")
        likeliest, best = max(readings.items(), key=lambda reading: len(reading[1]))
        self._require_all(best, "dates")
        for other in readings.values():
            if len(other) == len(best) and other != best:
                cell = next(cell for cell in best if best[cell] != other[cell])
                remedy = "give dates='dmy' or dates='mdy'"
                raise self._error(cell, "may have the day or the month first", remedy)
        shown = doubtful and readings.get("mdy") != readings.get("dmy")
        column = encoding.from_floats(self.name, self._per_row(best), dates=True)
        return column, ColumnFormat(self.name, "dates", dates=likeliest if shown else order)

    def _mark(self, cells: Iterable[str]) -> tuple[Mark, str]:
        """A column's decimal mark, and a cell that leaves it in doubt if nothing settles it."""
        if self.settings.decimal:
            return self.settings.decimal, ""
        in_commas = self.table.separator == "," and not self.table.workbook
        if own := decimal_mark(cells):
            return "." if own == "," and in_commas and "." in self.table.marks else own, ""
        marked = (cell.strip() for cell in cells if "." in cell or "," in cell)
        doubtful = next(filter(reads_two_ways, marked), "")
        if not doubtful:
            return ".", ""
        expected: set[Mark] = {"."} if "." in doubtful and self.table.separator != ";" else set()
        marks = self.table.marks | expected if in_commas else self.table.marks or expected
        return (min(marks), "") if len(marks) == 1 else (".", doubtful)

    def _per_row(self, values: Mapping[str, float]) -> Floats:
        distinct = np.array([values.get(str(word), np.nan) for word in self._words.categories])
        return distinct.astype(np.float64).take(self._words.codes)

    def _require_all(self, values: Mapping[str, float], among: str) -> None:
        words, counts = self._words, self._counts
        if len(values) == len(counts):
            return
        strays = np.array([cell in counts and cell not in values for cell in words.categories])
        cell = str(words.categories[words.codes[strays.take(words.codes).argmax()]])
        remedy = "correct it, give it in missing="
        last = [text.cells(-1)[0] for text in self.table.texts]
        if len(last) > 1 and cleaned("".join(last)) == cell:  # a remark below the table
            remedy += ", leave the row out with footer="
        if among == "numbers" and "," in cell and (read := numeral(cell, ",")) and not read.unit:
            remedy = "correct it, give decimal=','"
        raise self._error(cell, f"is not one of the {among} around it", remedy)

    def _place(self, cell: str) -> str:
        row = int((self._words.codes == self._words.categories.index(cell)).argmax())
        return f"{self.table.place(row)}, column {self.name!r}"

    def _error(self, cell: str, fault: str, remedy: str) -> DataError:
        if self.wanted not in ("numbers", "dates"):
            remedy += ", or name the column in categorical="
        return DataError(f"{self._place(cell)}: {cell!r:.60} {fault}; {remedy}")


def _blanked(name: str, cells: Cells, settings: Settings) -> Cells:
    """A typed column, without the values that `missing=` spells."""
    if not settings.missing:
        return cells
    column = encoding.inferred(name, cells)
    if isinstance(column, Categorical):
        return recoded(column, dict.fromkeys(spellings_of_missing(column.categories, settings)))
    return blanked_column(column, settings)


def _has_marks(cells: Iterable[str]) -> bool:
    return any("." in cell or "," in cell for cell in cells)
