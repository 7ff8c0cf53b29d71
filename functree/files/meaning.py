"""What a column of text is: numbers, dates or categories. The rules are the same in every format.

Nothing is guessed where a wrong guess would go unnoticed: the error names the option instead.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve, frozen

from functree.data import encoding
from functree.data.column import Categorical, Column, Floats, Numeric
from functree.data.encoding import Cells
from functree.files.moments import has_short_year, is_date, is_month, moment
from functree.files.numerals import (
    CLOCK,
    CURRENCIES,
    MARKERS,
    bare_numbers,
    decimal_mark,
    numeral,
)
from functree.files.options import DateOrder, Mark, Settings
from functree.files.table import Table, Text, cleaned
from functree.values.errors import DataError

# "codes" are categories that may be numbers, "ordered" is numbers or dates, and "any" is inferred.
Kind: TypeAlias = Literal["any", "text", "codes", "ordered", "numbers", "dates"]

_FEW = 10
_SYMBOLS = frozenset({"", "%", CLOCK, *CURRENCIES})
_LEADING_ZERO = re.compile(r"\0 *0\d")


@frozen(slots=False)
class Reader:
    table: Table
    settings: Settings

    def column(self, name: str, kind: Kind = "any") -> Cells:
        """The column as the kind asked for. One that the file has typed keeps its own kind."""
        text = self.table.columns[name]
        if not isinstance(text, Text):
            return self._blanked(encoding.inferred(name, text)) if self.settings.missing else text
        cells = text.cells()
        if kind in ("any", "ordered", "numbers"):
            quick = self._bare_numbers(name, text, cells)
            if quick is not None and (kind != "any" or not _is_identifier(text, quick)):
                return quick
        raw = encoding.categorical(name, cells)
        words = _recoded(raw, {cell: self._word(cell) for cell in _counts(raw)})
        if kind == "text":
            return words
        if kind == "codes":
            return self._codes(words)
        ordered = None if kind == "dates" else self._numbers(words, text, kind)
        if ordered is None and kind != "numbers":
            ordered = self._dates(words, kind)
        return words if ordered is None else ordered

    def _blanked(self, column: Column) -> Column:
        """A typed column, without the values that `missing=` spells."""
        if isinstance(column, Categorical):
            return _recoded(column, dict.fromkeys(self.settings.missing))
        codes = [read.value for word in self.settings.missing if (read := numeral(word, "."))]
        values = np.where(np.isin(column.values, codes), np.nan, column.values)
        return column if column.dates else evolve(column, buffer=values.tobytes())

    def _word(self, cell: str) -> str | None:
        word = cleaned(cell)
        return None if word in self.settings.missing else word

    def _bare_numbers(self, name: str, text: Text, cells: list[str]) -> Numeric | None:
        mark, doubtful = (
            self._mark(cells) if "." in text.joined or "," in text.joined else (".", "")
        )
        padded = self.settings.missing and re.search(r"\s", text.joined)
        if doubtful or padded or "_" in text.joined or (mark == "," and "." in text.joined):
            return None
        pointed = Text(text.joined.replace(",", ".")).cells() if mark == "," else cells
        values = bare_numbers(pointed, {m.replace(mark, ".") for m in self.settings.missing})
        if values is None or (np.abs(values) >= 2**53).any() or np.isnan(values).all():
            return None
        return _numeric(name, values, pointed=mark in text.joined)

    def _numbers(self, words: Categorical, text: Text, kind: Kind) -> Column | None:
        counts = _known(words)
        mark, doubtful = self._mark(list(counts))
        found = {cell: read for cell in counts if (read := numeral(cell, mark))}
        units = Counter(read.unit for read in found.values())
        unit = max(units, key=units.__getitem__, default="")
        if unit not in _SYMBOLS and units[unit] == len(counts) > _FEW:
            raise self._error(words, next(iter(found)), f"has the unit {unit!r}", "remove it")
        unit = max(_SYMBOLS.intersection(units), key=lambda u: (units[u], not u, u), default="")
        values = {cell: read.value for cell, read in found.items() if read.unit == unit}
        if kind == "any" and (not counts or self._are_categories(values, counts, mark)):
            return None if any(words.categories) else _spread(words, {})
        if kind == "ordered" and counts and not values and any(map(is_date, counts)):
            return None
        self._require_all(words, counts, values, "numbers")
        if doubtful:
            raise self._error(
                words,
                doubtful,
                "may have a decimal mark or a thousands separator",
                "give decimal='.' or decimal=','",
            )
        column = _numeric(words.name, _spread(words, values).values, pointed=mark in text.joined)
        long = {cell: int(cell) for cell in values if re.fullmatch(r"-?\d{16,308}", cell)}
        if kind == "any":
            inexact = any(values[cell] != whole for cell, whole in long.items())
            if _is_identifier(text, column) or (inexact and mark not in text.joined):
                return _recoded(words, dict.fromkeys(MARKERS))
        elif len(set(long.values())) > len({values[cell] for cell in long}):
            raise self._error(words, max(long, key=len), "is too long to compare", "shorten it")
        return column

    def _are_categories(
        self, values: Mapping[str, float], counts: Counter[str], mark: Mark
    ) -> bool:
        """Whether numbers among words are categories too, and not numbers with a few mistakes."""
        other: Mark = "," if mark == "." else "."
        alike = {
            cell: read.value
            for cell in counts
            if cell not in values and (read := numeral(cell, other)) and not read.unit
        }
        numbers = {**alike, **values}
        if _outnumbered(numbers, counts):
            return True
        distinct_words = len(counts) - len(numbers)
        words = counts.total() - sum(map(counts.__getitem__, numbers))
        if words < max(2, counts.total() / _FEW) or any(x % 1 for x in numbers.values()):
            return False
        is_scale = len(numbers) <= _FEW and counts.total() >= 2 * len(counts)  # 2, 3, 4, "more"
        return is_scale or distinct_words > _FEW  # ticket numbers, some with letters

    def _codes(self, words: Categorical) -> Categorical:
        """Numbers become the categories that they would be in memory, unless that loses any."""
        counts = _known(words)
        mark, doubtful = self._mark(list(counts))
        found = {c: read.value for c in counts if (read := numeral(c, mark)) and not read.unit}
        if not counts or len(found) < len(counts):
            return words
        faithful = len(set(found.values())) == len(found) and not doubtful
        if not faithful or any(re.match(r"0\d|\+|-?\d{16}", cell) for cell in found):
            return _recoded(words, dict.fromkeys(MARKERS))
        return _recoded(words, dict.fromkeys(MARKERS) | found)

    def _dates(self, words: Categorical, kind: Kind) -> Numeric | None:
        counts = _known(words)
        readings = [_moments(counts, self.settings.dates or "dmy")]
        dated = dict.fromkeys(cell for cell in counts if cell in readings[0] or is_date(cell))
        if kind == "any" and (
            _outnumbered(dated, counts) or (len(dated) < len(counts) and all(map(is_month, dated)))
        ):
            return None
        if not self.settings.dates and not all(cell[:4].isdigit() for cell in dated):
            if short := next(filter(has_short_year, dated), None):
                remedy = "give dates='dmy', 'mdy' or 'ymd' to read 69 to 68 as 1969 to 2068"
                raise self._error(words, short, "is a date with a two-digit year", remedy)
            if any(cell.count(".") < 2 for cell in dated):  # with points, the day comes first
                readings.append(_moments(dated, "mdy"))
        best = max(readings, key=len)
        self._require_all(words, counts, best, "dates")
        for other in readings:
            if len(other) == len(best) and other != best:
                cell = next(cell for cell in best if best[cell] != other[cell])
                remedy = "give dates='dmy' or dates='mdy'"
                raise self._error(words, cell, "may have the day or the month first", remedy)
        return _spread(words, best, dates=True)

    def _mark(self, cells: Sequence[str]) -> tuple[Mark, str]:
        """A column's decimal mark, and a cell that leaves it in doubt if nothing settles it."""
        if self.settings.decimal:
            return self.settings.decimal, ""
        in_commas = self.table.separator == ","
        if own := decimal_mark(cells):
            return "." if own == "," and in_commas and "." in self._marks else own, ""
        marked = (cell.strip() for cell in cells if "." in cell or "," in cell)
        doubtful = next(filter(_reads_two_ways, marked), "")
        if not doubtful:
            return ".", ""
        expected: set[Mark] = {"."} if "." in doubtful and self.table.separator != ";" else set()
        marks = self._marks | expected if in_commas else self._marks or expected
        return (min(marks), "") if len(marks) == 1 else (".", doubtful)

    @cached_property
    def _marks(self) -> set[Mark]:
        texts = (text for text in self.table.columns.values() if isinstance(text, Text))
        return {mark for text in texts if (mark := decimal_mark(text.cells(10_000)))}

    def _require_all(
        self, words: Categorical, counts: Counter[str], values: Mapping[str, float], among: str
    ) -> None:
        if len(values) == len(counts):
            return
        strays = np.array([cell in counts and cell not in values for cell in words.categories])
        cell = str(words.categories[words.codes[strays.take(words.codes).argmax()]])
        remedy = "correct it, give it in missing="
        if among == "numbers" and "," in cell and (read := numeral(cell, ",")) and not read.unit:
            remedy = "correct it, give decimal=','"
        raise self._error(words, cell, f"is not one of the {among} around it", remedy)

    def _error(self, words: Categorical, cell: str, fault: str, remedy: str) -> DataError:
        row = int((words.codes == words.categories.index(cell)).argmax())
        return DataError(
            f"{self.table.place(row)}, column {words.name!r}: {cell!r:.60} {fault}; "
            f"{remedy}, or name the column in categorical="
        )


def _counts(words: Categorical) -> Counter[str]:
    sizes = zip(words.categories, np.bincount(words.codes).tolist(), strict=True)
    return Counter({word: size for word, size in sizes if isinstance(word, str)})


def _known(words: Categorical) -> Counter[str]:
    return Counter({word: size for word, size in _counts(words).items() if word not in MARKERS})


def _outnumbered(ordered: Mapping[str, object], counts: Counter[str]) -> bool:
    """Whether words are the majority, both of the cells and of the distinct values."""
    cells = sum(map(counts.__getitem__, ordered))
    return not ordered or (2 * cells < counts.total() and 2 * len(ordered) < len(counts))


def _recoded(words: Categorical, new: Mapping[str, Hashable]) -> Categorical:
    values = [new.get(word, word) if isinstance(word, str) else word for word in words.categories]
    if tuple(values) == words.categories:
        return words
    return encoding.from_codes(words.name, words.codes, values)


def _spread(words: Categorical, values: Mapping[str, float], *, dates: bool = False) -> Numeric:
    distinct = np.array([values.get(str(word), np.nan) for word in words.categories])
    return encoding.from_floats(words.name, distinct.take(words.codes), dates=dates)


def _numeric(name: str, values: Floats, *, pointed: bool) -> Numeric:
    integers = not pointed and not (np.isinf(values) | (values > np.floor(values))).any()
    return encoding.from_floats(name, values, integers=integers)


def _is_identifier(text: Text, column: Numeric) -> bool:
    return (
        column.integers
        and ":" not in text.joined
        and bool(_LEADING_ZERO.search("\0" + text.joined))
    )


def _reads_two_ways(cell: str) -> bool:
    point = numeral(cell, ".")
    return point is not None and numeral(cell, ",") not in (None, point)


def _moments(cells: Iterable[str], order: DateOrder) -> dict[str, float]:
    return {cell: seconds for cell in cells if (seconds := moment(cell, order)) is not None}
