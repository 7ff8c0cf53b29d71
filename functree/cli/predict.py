"""`functree predict`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import click

from functree.cli.messages import respelt
from functree.cli.models import model_in
from functree.cli.options import file_options, json_option, opened, output_option, text
from functree.cli.scripts import csv_text, deliver, json_text, require_apart
from functree.cli.terminal import aligned, is_terminal, noting, progress, say, say_aside
from functree.data import encoding
from functree.data.column import Column
from functree.explaining.condition import Condition, condition, narrowed
from functree.explaining.wording import shown
from functree.files.features import features_in, table_to_predict
from functree.files.options import Settings
from functree.files.read import column_named
from functree.files.table import FileTable, Text
from functree.predicting import routing
from functree.predicting.cells import Query
from functree.predicting.many import leaf_numbers, predict_many, probabilities_many
from functree.values.arrays import Arrays
from functree.values.flatten import arrays_of
from functree.values.forest import Forest, Model
from functree.values.nodes import split_at

_NOT_TEXT = (".xlsx", ".xls", ".xlsb", ".ods", ".parquet")


@click.command()
@click.argument("model")
@click.argument("file", default="-")
@click.option("-p", "--probabilities", is_flag=True, help="Add each class's probability.")
@click.option("--leaf", is_flag=True, help="Add the number of each row's leaf, from 1.")
@click.option("--reasons", is_flag=True, help="Add the conditions that lead to each row's leaf.")
@click.option(
    "--keep", type=text, multiple=True, metavar="COLUMN", help="Copy this column, such as an id."
)
@output_option
@json_option
@file_options
def predict(
    model: str,
    file: str,
    probabilities: bool,
    leaf: bool,
    reasons: bool,
    keep: tuple[str, ...],
    output: str | None,
    as_json: bool,
    settings: dict[str, Any],
) -> None:
    """Predict each row of FILE with a saved tree or forest.

    Columns are matched by name, and read as in training. The result is CSV, or an aligned table on
    a terminal.
    """
    if model == file == "-":
        raise click.UsageError("Only one of MODEL and FILE can be standard input.")
    if str(output).lower().endswith(_NOT_TEXT):
        raise click.UsageError(f"{output!r} would hold text; end its name in .csv or .json.")
    require_apart(output, model, file)
    tree, checked, source = model_in(model), Settings(**settings), opened(file)
    with progress("predicting"), noting() as warned:
        table = table_to_predict(source, tree, checked, keep)
        features, notes = features_in(table, tree, checked)
        found: dict[str, Sequence[object]] = {"prediction": predict_many(tree, features)}
        if leaf or reasons:
            found |= _leaf_columns(tree, features, leaf=leaf, reasons=reasons)
        shares = probabilities_many(tree, features).T.tolist() if probabilities else []
    names = [column_named("keep", name, table.columns) for name in keep]
    kept = {name: _cells(table, name) for name in names}
    by_class = dict(zip(tree.schema.labels, shares, strict=False))
    say_aside([*map(respelt, (*table.notes, *notes)), *warned])
    if as_json:
        nested = {"probabilities": _records(by_class), "kept": _records(kept)}
        found |= {name: records for name, records in nested.items() if records}
        return deliver(json_text(_records(found)), output)
    why = found.pop("reasons", None)
    header = [*kept, *found, *(f"p({label})" for label in by_class), *["reasons"] * reasons]
    words, last = [*kept.values(), *found.values()], [why] if why else []
    if output is not None or not is_terminal():
        return deliver(csv_text([header, *zip(*words, *shares, *last, strict=True)]), output)
    texts = [map(shown, column) for column in words]
    texts += [map("{:.3f}".format, column) for column in shares] + [map(str, c) for c in last]
    left = [*range(len(words)), len(words) + len(shares)]
    return say(aligned(list(map(shown, header)), zip(*texts, strict=True), left=left))


def _leaf_columns(
    tree: Model[Hashable], features: Mapping[str, Column], *, leaf: bool, reasons: bool
) -> dict[str, Sequence[object]]:
    if isinstance(tree, Forest):
        raise click.UsageError("--leaf and --reasons need a single tree, and this is a forest.")
    query, found = Query(tree.schema, features), dict[str, Sequence[object]]()
    if leaf:
        found["leaf"] = leaf_numbers(tree, query).tolist()
    if reasons:
        ends = routing.ends(arrays := arrays_of(tree), query).tolist()
        found["reasons"] = list(map(_reasons(arrays, set(ends)).get, ends))
    return found


def _reasons(tree: Arrays, ends: set[int]) -> dict[int, str]:
    """The conditions down to each leaf, or to the test that shares a row among its branches.

    Unlike `rules`, it visits only these paths, so a few rows cost little in a large tree.
    """
    passed = {0}
    for node in ends:
        while node not in passed:
            passed.add(node)
            node = int(tree.parent[node])
    reasons = {}
    pending: list[tuple[int, tuple[Condition, ...]]] = [(0, ())]
    while pending:
        node, above = pending.pop()
        words = list(map(str, above)) if node in ends else []
        if tree.input[node] >= 0:
            split = split_at(tree, node)
            words.append(f"{shown(split.feature)} fits no branch, so several leaves vote")
            pending += [
                (child, narrowed(above, condition(split, branch, tree.schema)))
                for branch, child in enumerate(tree.children(node))
                if child in passed
            ]
        if node in ends:
            reasons[node] = " and ".join(words)
    return reasons


def _records(columns: Mapping[Any, Sequence[object]]) -> list[dict[object, object]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _cells(table: FileTable, name: str) -> Sequence[Hashable]:
    if isinstance(cells := table.columns[name], Text):
        return [cell.lstrip(" ") for cell in cells.cells()]
    return encoding.categorical(name, cells).cells()
