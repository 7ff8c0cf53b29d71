"""Reading the data for a command, and telling how each column was read."""

import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from functree.cli.messages import one_line, respelt
from functree.cli.options import DataOptions
from functree.cli.terminal import aligned, progress, styled
from functree.data.column import Categorical, Column
from functree.explaining.wording import shown
from functree.exports.captions import counted
from functree.files.read import Reading
from functree.values.cell import to_date

_MOST_WIDTH = 44
_MOST_COMPARED = 1000


def loaded(source: DataOptions, file: str) -> Reading:
    with progress("reading"):
        return source.read(file)


def summary(reading: Reading) -> list[str]:
    data = reading.data
    size = (
        f"{counted(len(data), 'row', 'rows')}, {counted(len(data.columns), 'feature', 'features')}"
    )
    weighted = f", total weight {data.row_weights.sum():g}" if data.weights else ""
    lines = [f"Read {size}, target {shown(data.target.name)}{weighted}"]
    return lines + [styled("note", f"Note: {note}") for note in notes(reading)]


def notes(reading: Reading) -> list[str]:
    found = [one_line(respelt(note)) for note in reading.notes]
    if unlabelled := reading.data.unlabelled:
        found.append(f"left out {counted(unlabelled, 'row', 'rows')} without a target")
    for column in (*reading.data.columns, reading.data.target):
        if isinstance(column, Categorical) and (alike := _lookalikes(column)):
            found.append(f"{shown(column.name)} has both {alike}, which count as different")
    return found


def _lookalikes(column: Categorical) -> str:
    """Two categories that may be one typed twice. Letter case can matter, so they are kept."""
    seen: dict[str, str] = {}
    for word in column.categories[:_MOST_COMPARED]:
        if isinstance(word, str):
            key = unicodedata.normalize("NFKC", word).casefold().rstrip(".")
            if seen.setdefault(key, word) != word:
                return f"{seen[key]!r} and {word!r}"
    return ""


def kind(column: Column) -> str:
    return (
        "categorical" if isinstance(column, Categorical) else "date" if column.dates else "numeric"
    )


def column_table(columns: Sequence[Column], target: Column, unused: Collection[str]) -> list[str]:
    def row(column: Column, role: str) -> list[str]:
        missing = int(column.missing.sum())
        return [shown(column.name), kind(column) + role, str(missing or ""), _values(column)]

    rows = [row(column, ", unused identifier" * (column.name in unused)) for column in columns]
    header = ["column", "read as", "missing", "values"]
    return aligned(header, [*rows, row(target, " target")], left=(0, 1, 3))


def column_records(columns: Sequence[Column], unused: Collection[str]) -> list[dict[str, object]]:
    return [
        {
            "name": c.name,
            "kind": kind(c),
            "missing": int(c.missing.sum()),
            "used": c.name not in unused,
        }
        for c in columns
    ]


def _values(column: Column) -> str:
    if isinstance(column, Categorical):
        known = [category for category in column.categories if category is not None]
        listed = ", ".join(map(shown, known[:_MOST_WIDTH]))
        if len(listed) > _MOST_WIDTH:
            listed = (listed[:_MOST_WIDTH].rpartition(", ")[0] or listed[:_MOST_WIDTH]) + ", …"
        return f"{len(known)}: {listed}" if known else ""
    if column.missing.all():
        return ""
    ends = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    if column.dates:
        return " to ".join(to_date(end).isoformat(" ").removesuffix(" 00:00:00") for end in ends)
    return " to ".join(f"{end:.10g}" for end in ends)
