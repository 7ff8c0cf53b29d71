"""A dataset, or the features that a model needs, out of a file."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Unpack, overload

from attrs import frozen

from functree.data.building import Weights, dataset
from functree.data.dataset import Dataset, Names, listed_names
from functree.files.formats import File, table_in
from functree.files.meaning import Kind, Reader
from functree.files.options import FileOptions, Settings
from functree.files.table import Table, matching
from functree.values.errors import DataError, suggestion
from functree.values.summary import L


class ReadOptions(FileOptions, total=False):
    categorical: Names
    numeric: Names
    ignore: Names
    weights: Weights
    counts: Weights
    groups: str | Iterable[object] | None
    time: str | None
    ordered: Mapping[str, Sequence[Hashable]] | None


@overload
def read(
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
def read(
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

    `label`, `target`, `categorical`, `numeric`, `ignore` and `weights` are as in `dataset`, with
    names in any letter case. These are worked out from the file unless they are given:
    `encoding`, `separator`, `decimal` ("." or ","), `dates` ("dmy", "mdy" or "ymd"), `header`,
    `skip` (lines above the table) and `sheet`. `missing` lists further words for a missing value.

    >>> from io import BytesIO
    >>> read(BytesIO(b"size;kind\\n1,5;a\\nNA;b")).rows()
    [{'size': 1.5}, {'size': None}]
    """
    return reading(path, label=label, target=target, **options).data


@frozen
class Reading:
    """A dataset, and what was guessed or left out in reading it."""

    data: Dataset[Hashable]
    notes: tuple[str, ...]


def reading(
    path: File,
    *,
    label: type[Hashable] | None = None,
    target: str | Iterable[object] | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ignore: Names = (),
    weights: Weights = None,
    counts: Weights = None,
    groups: str | Iterable[object] | None = None,
    time: str | None = None,
    ordered: Mapping[str, Sequence[Hashable]] | None = None,
    **options: Unpack[FileOptions],
) -> Reading:
    settings = Settings(**options)
    given = {"categorical": categorical, "numeric": numeric, "ignore": ignore}
    roles: dict[str, Any] = {"target": target, "weights": weights, "counts": counts}
    roles |= {"groups": groups, "time": time}
    given |= {o: v for o, v in roles.items() if isinstance(v, str)} | {"ordered": ordered or ()}
    listed = {option: listed_names(option, names) for option, names in given.items()}
    table = table_in(path, settings, [name for names in listed.values() for name in names])
    named = {o: [column_named(o, name, table) for name in names] for o, names in listed.items()}
    amounts = named.get("weights", []) + named.get("counts", [])
    unused = named["ignore"] + amounts + named.get("groups", []) + named.get("time", [])
    if target is None:
        named["target"] = [name for name in table.columns if name not in unused][-1:]
    if len(table.columns) == 1 and "target" in named:
        raise DataError(
            f"the file has just one column, {next(iter(table.columns))!r:.60}; "
            "give features and a target, or give the separator="
        )
    kinds: dict[str, Kind] = dict.fromkeys(named["categorical"] + named["ordered"], "codes")
    kinds |= dict.fromkeys(named.get("groups", ()), "text")
    kinds |= dict.fromkeys(named["numeric"] + named.get("time", []), "ordered")
    kinds |= dict.fromkeys(amounts, "numbers")
    kinds |= dict.fromkeys(named.get("target", ()) if label is str else (), "text")
    reader = Reader(table, settings)
    columns = {
        name: range(len(table.numbers))
        if name in named["ignore"]
        else reader.column(name, kinds.get(name, "any"))
        for name in table.columns
    }
    roles |= {option: names[0] for option, names in named.items() if option in roles and names}
    if ordered:
        roles["ordered"] = dict(zip(named["ordered"], ordered.values(), strict=True))
    try:
        data = dataset(
            columns,
            label=label,  # type: ignore[arg-type]
            categorical=named["categorical"],
            numeric=named["numeric"],
            ignore=named["ignore"],
            **{option: value for option, value in roles.items() if value is not None},
        )
    except DataError as error:
        row = r"(?<=^the weight in )row (\d+)"
        raise DataError(re.sub(row, lambda m: table.place(int(m[1]) - 1), str(error))) from None
    return Reading(data, table.notes)


def column_named(option: str, name: str, table: Table) -> str:
    if (found := matching(name, table.columns)) not in table.columns:
        remedy = suggestion(name, table.columns)
        raise DataError(f"{option}=: no column is named {name!r}; {remedy}")
    return found
