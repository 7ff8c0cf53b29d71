"""Reading the data for a command, and telling how each column was read."""

from collections.abc import Collection, Hashable, Sequence

import numpy as np

from functree.cli.messages import respelt
from functree.cli.options import DataOptions
from functree.cli.terminal import aligned, note_lines, progress
from functree.data.column import Categorical, Column
from functree.explaining.wording import counted, shown, shown_date, shown_weight
from functree.files.read import Reading
from functree.values.forest import Model

_MOST_WIDTH = 44


def loaded(source: DataOptions, file: str, like: Model[Hashable] | None = None) -> Reading:
    with progress("reading"):
        return source.read(file, like)


def summary(reading: Reading) -> list[str]:
    data = reading.data
    line = f"Read {counted(len(data), 'row')}"
    if data.counts:
        line += f" of {counted(data.row_counts.sum(), 'case')}"
    line += f", {counted(len(data.columns), 'feature')}, target {shown(data.target.name)}"
    if data.weights:
        line += f", total weight {shown_weight(data.row_weights.sum())}"
    return [line, *note_lines(notes(reading))]


def notes(reading: Reading) -> list[str]:
    return list(map(respelt, reading.notes))


def kind(column: Column) -> str:
    if isinstance(column, Categorical):
        return "ordered" if column.levels else "categorical"
    return "date" if column.dates else "numeric"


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
        known = [c for c in column.levels or column.categories if c is not None]
        listed = ", ".join(map(shown, known[:_MOST_WIDTH]))
        if len(listed) > _MOST_WIDTH:
            listed = (listed[:_MOST_WIDTH].rpartition(", ")[0] or listed[:_MOST_WIDTH]) + ", …"
        return f"{len(known)}: {listed}" if known else ""
    if column.missing.all():
        return ""
    ends = float(np.nanmin(column.values)), float(np.nanmax(column.values))
    if column.dates:
        return " to ".join(map(shown_date, ends))
    return " to ".join(f"{end:.10g}" for end in ends)
