"""The columns of a file, read as a model read them in training."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Unpack

from attrs import evolve

from functree.data import encoding
from functree.data.column import Categorical, Column
from functree.data.encoding import Cells
from functree.explaining.wording import counted
from functree.files.arff import unquoted
from functree.files.meaning import Wanted, read_column, recoded
from functree.files.numerals import MARKERS, decimal_mark, numeral
from functree.files.opening import File, table_in
from functree.files.options import FileOptions, Settings
from functree.files.table import FileTable, Text, casefolded, matching
from functree.files.words import is_ordered
from functree.values.cell import spelling
from functree.values.errors import DataError, FunctreeWarning
from functree.values.flatten import arrays_of
from functree.values.forest import Model, require_model, trees_of
from functree.values.formats import ColumnFormat, Kind
from functree.values.matching import aliases, cleaned, loose_key


def read_features[L](
    path: File, model: Model[L], **options: Unpack[FileOptions]
) -> dict[str, Column]:
    """The columns of a file that a model tests, for `predict_many`. The file needs no target.

    Each is read as it was in training: as the same kind, and with the same decimal mark, order of
    dates, unit and missing words. The options are those of `read` that concern the file.
    """
    require_model(model)
    settings = Settings(**options)
    table = table_to_predict(path, model, settings)
    columns, notes = features_in(table, model, settings)
    for note in (*table.notes, *notes):
        warnings.warn(note, FunctreeWarning, stacklevel=2)
    return columns


def names_in[L](model: Model[L]) -> list[str]:
    """Those by which the header of a file is known."""
    return [*model.schema.features, *filter(None, [model.schema.target])]


def table_to_predict[L](
    path: File, model: Model[L], settings: Settings, also: Iterable[str] = ()
) -> FileTable:
    """With every row, so that the predictions line up with the file."""
    table = table_in(path, settings, [*names_in(model), *also])
    if table.totalled and settings.footer is None:
        table = table.noted(f"{table.place(-1)} looks like totals; footer=1 leaves it out")
    # Spreadsheets leave empty rows below a table, where a real one would have its name or target.
    bare = set(map(casefolded, table.columns)) <= set(map(casefolded, model.schema.features))
    last = table.numbers[-1] if table.numbers else 0
    below = [gap for gap in table.gaps if gap > last > 0]
    if below and (not bare or len(table.columns) == 1):
        done = "predicted for" if bare else "left out"
        table = table.noted(f"{done} {counted(len(below), 'empty row')} at the end")
    gaps = table.gaps if bare else table.gaps[: len(table.gaps) - len(below)]
    return table.with_rows(sorted([*table.numbers, *gaps])) if gaps else table


def features_in[L](
    table: FileTable, model: Model[L], settings: Settings
) -> tuple[dict[str, Column], list[str]]:
    """The tested columns, and notes. A lone leaf has one without a name, to count the rows."""
    columns, notes = _as_trained(table, _tested_by(model), model.schema.formats, settings)
    return columns or {"": encoding.inferred("", range(len(table.numbers)))}, notes


def with_target[L](
    table: FileTable, model: Model[L], target: str | None, settings: Settings
) -> tuple[dict[str, Column], list[str]]:
    """The tested columns and the `target`, in which each class is spelt as in training."""
    needed, schema = _tested_by(model), model.schema
    if target is None:
        return _as_trained(table, needed, schema.formats, settings)
    kind: Kind = "categories" if schema.labels else "numbers"
    needed[target] = classes = ColumnFormat(target, kind, categories=schema.labels)
    own = [evolve(known, name=target) for known in schema.formats if known.name == schema.target]
    columns, notes = _as_trained(table, needed, [*schema.formats, *own], settings)
    if isinstance(found := columns[target], Categorical):
        labels = list(map(classes.category, found.categories))
        columns[target] = encoding.from_codes(target, found.codes, labels)
    return columns, notes


def _tested_by[L](model: Model[L]) -> dict[str, ColumnFormat]:
    """What the tests themselves show of each feature that they read."""
    tested: dict[str, ColumnFormat] = {}
    trees = map(arrays_of, trees_of(model))
    for read in {tree.inputs[i] for tree in trees for i in set(tree.input.tolist()) - {-1}}:
        known = tested.setdefault(read.feature, ColumnFormat(read.feature, "categories"))
        kind = read.kind if read.kind in ("numbers", "dates") else known.kind
        tested[read.feature] = evolve(
            known, kind=kind, categories=known.categories + read.categories
        )
    return {feature: tested[feature] for feature in model.schema.features if feature in tested}


def _as_trained(
    table: FileTable,
    needed: Mapping[str, ColumnFormat],
    formats: Iterable[ColumnFormat],
    settings: Settings,
) -> tuple[dict[str, Column], list[str]]:
    """The `needed` columns by their `formats`, unless the file is plainly written another way."""
    memory = {known.name: known for known in formats}
    try:
        return {n: _column(table, c, memory.get(n), settings) for n, c in needed.items()}, []
    except DataError:
        memory = {n: evolve(known, decimal=None, dates=None) for n, known in memory.items()}
    columns = {n: _column(table, c, memory.get(n), settings) for n, c in needed.items()}
    note = "the file writes numbers or dates in another way than the training file, and was read so"
    return columns, [] if table.workbook else [note]


def _column(
    table: FileTable, needed: ColumnFormat, trained: ColumnFormat | None, settings: Settings
) -> Column:
    feature, known = needed.name, trained or needed
    if (name := matching(feature, table.columns)) not in table.columns:
        raise DataError(
            f"the model tests {feature!r}, but no column has that name; add it, or rename "
            f"one of {list(table.columns)!r:.200}, or give header=False if those are no names"
        )
    settings = evolve(
        settings,
        decimal=settings.decimal or known.decimal,
        dates=settings.dates or known.dates,
        missing=settings.missing.union(known.missing),
    )

    def read(wanted: Wanted) -> Cells:
        return read_column(table, name, wanted, settings, known.unit)[0]

    if needed.kind != "categories":
        return encoding.inferred(feature, read(needed.kind))
    if not isinstance(text := table.columns[name], Text):
        cells = read("text")
        was_ordered = known.kind != "categories"  # then a time of day is its seconds
        return encoding.categorical(
            feature, encoding.inferred(name, cells) if was_ordered else cells
        )
    # Numbers that were taken for codes or classes. A word among them is merely a new one.
    if known.kind != "categories" and not any(map(_is_word, set(text.cells()) - settings.missing)):
        return encoding.categorical(feature, read(known.kind))
    if trained and any(isinstance(category, datetime) for category in trained.categories):
        with suppress(DataError):  # a frame's times, which its file writes in their own zone
            return encoding.categorical(feature, read("dates"))
    words = encoding.categorical(feature, read("text"))
    categories = known.categories or needed.categories
    return recoded(words, _meanings(words, categories, settings, complete=trained is not None))


def _is_word(cell: str) -> bool:
    return cell.strip() not in MARKERS and not is_ordered(cell.strip())


def _meanings(
    words: Categorical, known: Iterable[Hashable], settings: Settings, *, complete: bool
) -> dict[str, Hashable]:
    """What the words stand for among the categories of training, which may not be `complete`."""
    texts = sorted(category for category in known if isinstance(category, str))
    cells = [word for word in words.categories if isinstance(word, str)]
    meant: dict[str, Hashable] = {}
    if complete or all(text.isdigit() for text in texts):  # NA is missing unless it is a category
        fitting = aliases(known) if complete else {}
        meant = {marker: None for marker in MARKERS if loose_key(marker) not in fitting}
    if not texts:
        mark = decimal_mark(cells) or settings.decimal or "."
        found = ((cell, numeral(cell, mark)) for cell in cells if not cell.isdigit())
        meant |= {cell: read.value for cell, read in found if read and not read.unit.isalpha()}
    truths = {spelling(text): text for text in texts if spelling(text) in ("true", "false")}
    meant |= {cell: truths[cell.lower()] for cell in cells if cell.lower() in truths}
    meant |= {unquoted(text): text for text in texts if text[0] == text[-1] == "'"}
    return meant | {cleaned(text): text for text in texts} | {text: text for text in texts}
