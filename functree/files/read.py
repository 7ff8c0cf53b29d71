"""A dataset out of a file."""

import re
import warnings
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, Unpack, cast, get_args, overload

from attrs import evolve, frozen

from functree.data.building import ColumnOptions, dataset
from functree.data.column import Categorical, Column
from functree.data.dataset import Dataset, listed_names
from functree.data.encoding import Cells
from functree.data.source import Source
from functree.files.features import names_in, with_target
from functree.files.markers import with_markers_settled
from functree.files.meaning import Wanted, read_column
from functree.files.opening import File, table_in
from functree.files.options import FileOptions, Settings
from functree.files.remarks import remarks
from functree.files.table import FileTable, Text, matching
from functree.files.totals import on_sums, without_totals
from functree.values.errors import DataError, FunctreeWarning, OptionError, suggestion
from functree.values.forest import Model, require_model
from functree.values.formats import ColumnFormat, Use

# The options that name columns, and what each says of a column's kind. The later ones win.
_KINDS: dict[str, Wanted] = {"ignore": "any", "groups": "codes", "target": "labels"}
_KINDS |= {"time": "any", "categorical": "codes", "ordered": "codes", "numeric": "ordered"}
_KINDS |= {"weights": "numbers", "counts": "numbers"}
_LISTS = ("ignore", "categorical", "numeric", "ordered")
_ROLES = ("weights", "counts", "groups", "time")


class ReadOptions(FileOptions, ColumnOptions, total=False):
    like: Model[Hashable] | None


@overload
def read[L: Hashable](
    path: File,
    *,
    label: type[L],
    target: str | Iterable[object] | None = None,
    **options: Unpack[ReadOptions],
) -> Dataset[L]: ...
@overload
def read(
    path: File, *, target: str | None = None, **options: Unpack[ReadOptions]
) -> Dataset[Hashable]: ...
@overload
def read[L: Hashable](
    path: File, *, target: Iterable[L | None], **options: Unpack[ReadOptions]
) -> Dataset[L]: ...
def read(
    path: File,
    *,
    label: type[Hashable] | None = None,
    target: str | Iterable[object] | None = None,
    **options: Unpack[ReadOptions],
) -> Dataset[Hashable]:
    """The table in a CSV, TSV, Excel, Parquet or ARFF file, given by its path or opened as binary.

    It takes the options of `dataset`, with names in any letter case. These are worked out from the
    file unless they are given: `encoding`, `separator`, `quotes`, `decimal` ("." or ","), `dates`
    ("dmy", "mdy" or "ymd"), `header`, `skip` and `footer` (lines above and below the table), and
    `sheet`. `missing` lists further words or numbers for a missing value. With `like`, the target
    and the features that this model tests are read as they were in its training.

    >>> from io import BytesIO
    >>> read(BytesIO(b"size;kind\\n1,5;a\\nNA;b")).rows()
    [{'size': 1.5}, {'size': None}]
    """
    found = reading(path, label=label, target=target, **options)
    for note in found.notes:
        warnings.warn(note, FunctreeWarning, stacklevel=2)
    return found.data


@frozen
class Reading:
    """A dataset, and what was guessed or left out in reading it."""

    data: Dataset[Hashable]
    notes: tuple[str, ...]


def reading(
    path: File,
    *,
    label: type[Hashable] | None = None,
    like: Model[Hashable] | None = None,
    **options: Any,
) -> Reading:
    """`read`, with its notes in place of warnings."""
    given = _column_options({option: options.pop(option, None) for option in _KINDS})
    settings, known = Settings(**options), list(_uses(given))
    if like is not None:
        require_model(like)
        known += names_in(like)
    table = table_in(path, settings, known)
    names = [*table.columns, *["target"] * (not isinstance(given.get("target", ""), str))]
    given = {option: _as_in_file(option, value, names) for option, value in given.items()}
    if like is not None:
        taken, notes = _uses_in(like, table, given)
        given, table = given | taken, table.noted(*notes)
    if "target" not in given:
        given["target"] = _default_target(table, given, like)
    target = given["target"] if isinstance(given["target"], str) else None
    table = _with_cases(table, target, settings)
    given.setdefault("weights", table.weights)
    if like is None:
        found = _read_afresh(table, given, label, settings)
    else:
        found = _read_like(table, given, label, settings, like)
    return evolve(found, notes=(*table.notes, *found.notes))


def column_named(option: str, name: str, names: Collection[str]) -> str:
    if (found := matching(name, names)) not in names:
        raise DataError(f"{option}=: no column is named {name!r}; {suggestion(name, names)}")
    return found


def _column_options(options: dict[str, Any]) -> dict[str, Any]:
    """Those that are given, with a list for each that takes several names."""
    given = {option: value for option, value in options.items() if value is not None}
    if not isinstance(given.get("ordered", {}), Mapping):
        raise OptionError("ordered= is no mapping; map each name to its values in order")
    return given | {o: listed_names(o, given[o]) for o in _LISTS if o in given and o != "ordered"}


def _uses(given: Mapping[str, Any]) -> dict[str, str]:
    """Each column that is named, with the option that decides its kind."""
    names = {o: v if o in _LISTS else [v] * isinstance(v, str) for o, v in given.items()}
    return {str(name): option for option in _KINDS for name in names.get(option, ())}


def _as_in_file(option: str, value: Any, names: Collection[str]) -> object:
    if option == "ordered":
        return {column_named(option, str(name), names): order for name, order in value.items()}
    if option in _LISTS:
        return [column_named(option, name, names) for name in value]
    return column_named(option, value, names) if isinstance(value, str) else value


def _uses_in(
    model: Model[Hashable], table: FileTable, given: Mapping[str, Any]
) -> tuple[dict[str, str], list[str]]:
    """The weights, counts and groups of training that the file has, and no option speaks of."""
    taken: dict[str, str] = {}
    notes, used = [], _uses(given)
    for trained in model.schema.formats:
        if not trained.use or trained.use in given:
            continue
        if (name := matching(trained.name, table.columns)) not in table.columns:
            notes.append(f"no column is named {name!r}, which held the {trained.use} in training")
        elif name not in used:
            taken[trained.use] = name
            notes.append(f"took {name!r} for the {trained.use}, as in training")
    return taken, notes


def _default_target(
    table: FileTable, given: Mapping[str, Any], like: Model[Hashable] | None
) -> str:
    taken = set(_uses({o: value for o, value in given.items() if o in (*_ROLES, "ignore")}))
    if like is not None:
        wanted = like.schema.target or "target"  # as it is called where it had no name
        taken |= {matching(feature, table.columns) for feature in like.schema.features}
        if (found := matching(wanted, table.columns)) in table.columns:
            return found
        if wanted != "target" or taken.issuperset(table.columns):
            raise DataError(
                f"the model predicts {wanted!r}, but no column has that name; "
                "name the column of true outcomes in target="
            )
    return max(reversed(list(table.columns)), key=lambda name: name not in taken)


def _with_cases(table: FileTable, target: str | None, settings: Settings) -> FileTable:
    """Without a row of totals, where that cannot be a case."""
    if not table.numbers:
        raise DataError("the rows below the header are empty; give at least one")
    if list(table.columns) == [target]:
        raise DataError(
            f"the file has just one column, {target!r:.60}; "
            "give features and a target, or give the separator="
        )
    return without_totals(table, target, settings)


def _read_afresh(
    table: FileTable, given: Mapping[str, Any], label: type[Hashable] | None, settings: Settings
) -> Reading:
    uses = _uses(given)
    kinds: dict[str, Wanted] = {
        name: _KINDS.get(uses.get(name, ""), "any") for name in table.columns
    }
    target = given["target"] if isinstance(given["target"], str) else None
    if label is str and target:
        kinds[target] = "text"
    used = [name for name in table.columns if uses.get(name) != "ignore"]
    found = {name: read_column(table, name, kinds[name], settings) for name in used}
    texts = [name for name in used if isinstance(table.columns[name], Text)]
    inferred = [name for name in texts if uses.get(name) in (None, "target")]
    found, notes = with_markers_settled(table, found, inferred, target)
    columns: dict[str, Cells] = dict.fromkeys(table.columns, range(len(table.numbers)))
    columns |= {name: cells for name, (cells, _) in found.items()}
    notes += on_sums(table, columns.get(target or ""), settings)
    data = _dataset(table, columns, label=label, **given)
    formats = _settled(data, [written for _, written in found.values()])
    formats += tuple(
        evolve(found[name][1], use=use)
        for use in get_args(Use)
        if isinstance(name := given.get(use), str)
    )
    data = evolve(data, formats=formats)
    return Reading(data, (*notes, *remarks(data, inferred=set(texts) - uses.keys())))


def _read_like(
    table: FileTable,
    given: Mapping[str, Any],
    label: type[Hashable] | None,
    settings: Settings,
    model: Model[Hashable],
) -> Reading:
    """The model has settled the kinds of the features, and which of them are needed."""
    roles = {option: value for option, value in given.items() if option in _ROLES}
    marks = {matching(known.name, table.columns): known.decimal for known in model.schema.formats}
    columns = {}
    for name, use in _uses(roles).items():
        own = evolve(settings, decimal=settings.decimal or marks.get(name))
        columns[name], _ = read_column(table, name, _KINDS[use], own)
    target = given["target"] if isinstance(given["target"], str) else None
    trained, notes = with_target(table, model, target, settings)
    notes += on_sums(table, trained.get(target or ""), settings)
    # A column that the model tests stays a feature, so its role goes by its cells.
    roles |= {use: columns[n] for n, use in _uses(roles).items() if n in trained and use != "time"}
    data = _dataset(table, {**columns, **trained}, label=label, target=given["target"], **roles)
    return Reading(evolve(data, formats=model.schema.formats), (*notes, *remarks(data, ())))


def _dataset(table: FileTable, columns: Mapping[str, Cells], **options: Any) -> Dataset[Hashable]:
    """`dataset`, whose errors give a row's place in the file."""
    try:
        return dataset(cast("Source", columns), **options)
    except DataError as error:
        row = r"^(the \w+ in )row (\d+)"
        placed = re.sub(row, lambda m: m[1] + table.place(int(m[2]) - 1), str(error))
        raise DataError(placed) from None


def _settled(data: Dataset[Hashable], formats: list[ColumnFormat]) -> tuple[ColumnFormat, ...]:
    """With the kind that each column ended as. Whole numbers take the others' decimal mark."""
    marks = {written.decimal for written in formats} - {None}
    usual = marks.pop() if len(marks) == 1 else None
    columns = {column.name: column for column in (*data.columns, data.target)}

    def settled(written: ColumnFormat, column: Column) -> ColumnFormat:
        if isinstance(column, Categorical):
            return written
        if column.dates:
            return evolve(written, kind="dates")
        return evolve(written, kind="numbers", decimal=written.decimal or usual)

    return tuple(settled(w, columns[w.name]) for w in formats if w.name in columns)
