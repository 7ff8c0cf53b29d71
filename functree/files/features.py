"""The columns of a file, read as a model saw them in training."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Unpack

from functree.data import encoding
from functree.data.column import Categorical, Column
from functree.files.formats import File, table_in
from functree.files.meaning import Kind, Reader
from functree.files.numerals import MARKERS, decimal_mark, numeral
from functree.files.options import FileOptions, Settings
from functree.files.table import Table, Text, cleaned, matching
from functree.values.cell import spelling
from functree.values.errors import DataError
from functree.values.forest import Forest, Model, require_model
from functree.values.split import Categories, Threshold
from functree.values.summary import L
from functree.values.tree import Node, subtrees


def read_features(path: File, model: Model[L], **options: Unpack[FileOptions]) -> dict[str, Column]:
    """The columns of a file that a model tests, for `predict_many`. The file needs no target.

    A column that was categorical in training stays so, even if this file has only digits in it.
    The options are those of `read` that concern the file.
    """
    require_model(model)
    settings = Settings(**options)
    table = table_in(path, settings, model.schema.features).with_gaps()
    return features_in(table, model, settings)


def features_in(table: Table, model: Model[L], settings: Settings) -> dict[str, Column]:
    kinds, categories = _tested(model)
    reader = Reader(table, settings)
    columns = {}
    for feature in filter(kinds.__contains__, model.schema.features):
        if (name := matching(feature, table.columns)) not in table.columns:
            raise DataError(
                f"the model tests {feature!r}, but no column has that name; add it, or rename "
                f"one of {list(table.columns)!r:.200}"
            )
        try:
            cells = reader.column(name, kinds[feature])
        except DataError as error:  # the model has settled the kind, so drop that remedy
            raise DataError(str(error).partition(", or name the column in ")[0]) from None
        if kinds[feature] == "text" and isinstance(table.columns[name], Text):
            cells = _as_known(encoding.categorical(name, cells), categories[feature], settings)
        columns[feature] = encoding.inferred(feature, cells)
    # A lone leaf tests nothing, but there is still a prediction for each row.
    return columns or {"": encoding.inferred("", range(len(table.numbers)))}


def _tested(model: Model[L]) -> tuple[Mapping[str, Kind], Mapping[str, set[Hashable]]]:
    kinds: dict[str, Kind] = {}
    categories = defaultdict[str, set[Hashable]](set)
    for tree in model.trees if isinstance(model, Forest) else (model,):
        for split in (top.split for top in subtrees(tree) if isinstance(top, Node)):
            if isinstance(split, Threshold):
                kinds[split.feature] = "dates" if split.dates else "numbers"
            else:
                kinds.setdefault(split.feature, "text")
            if isinstance(split, Categories):
                categories[split.feature].update(*split.groups)
    return kinds, categories


def _as_known(words: Categorical, known: set[Hashable], settings: Settings) -> Column:
    """Each word as the training category that it spells."""
    texts = sorted(category for category in known if isinstance(category, str))
    cells = [str(word or "") for word in words.categories]
    meant: dict[str, Hashable] = {}
    if all(text.isdigit() for text in texts):  # numbers or identifiers, where NA is missing
        meant = dict.fromkeys(MARKERS)
    if not texts:
        mark = settings.decimal or decimal_mark(cells) or "."
        found = ((cell, numeral(cell, mark)) for cell in cells if not cell.isdigit())
        meant |= {cell: read.value for cell, read in found if read and not read.unit.isalpha()}
    truths = {spelling(text): text for text in texts if spelling(text) in ("true", "false")}
    meant |= {cell: truths[cell.lower()] for cell in cells if cell.lower() in truths}
    meant |= {cleaned(text): text for text in texts} | {text: text for text in texts}
    return encoding.from_codes(words.name, words.codes, [meant.get(cell, cell) for cell in cells])
