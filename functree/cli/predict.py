"""`functree predict`."""

from collections.abc import Hashable, Sequence
from typing import Any

import click

from functree.cli.models import model_in
from functree.cli.options import file_options, json_option, opened, output_option, text
from functree.cli.scripts import csv_text, deliver, json_text, require_apart
from functree.cli.terminal import aligned, is_terminal, progress, say
from functree.data import encoding
from functree.explaining.wording import shown
from functree.files.features import features_in
from functree.files.formats import table_in
from functree.files.options import Settings
from functree.files.read import column_named
from functree.files.table import Table, Text
from functree.predicting.many import predict_many, probabilities_many


@click.command()
@click.argument("model")
@click.argument("file", default="-")
@click.option("-p", "--probabilities", is_flag=True, help="Add each class's probability.")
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
    keep: tuple[str, ...],
    output: str | None,
    as_json: bool,
    settings: dict[str, Any],
) -> None:
    """Predict each row of FILE with a saved tree or forest.

    Columns are matched by name. The result is CSV, or an aligned table on a terminal.
    """
    if model == file == "-":
        raise click.UsageError("Only one of MODEL and FILE can be standard input.")
    require_apart(output, model, file)
    tree, checked, source = model_in(model), Settings(**settings), opened(file)
    with progress("predicting"):
        table = table_in(source, checked, [*tree.schema.features, *keep]).with_gaps()
        features = features_in(table, tree, checked)
        labels = predict_many(tree, features)
        shares = probabilities_many(tree, features).tolist() if probabilities else None
    kept = {name: _cells(table, name) for name in (column_named("keep", k, table) for k in keep)}
    classes = tree.schema.labels if probabilities else ()
    if as_json:
        records: list[dict[str, object]] = [{"prediction": label} for label in labels]
        for i, record in enumerate(records):
            if shares:
                record["probabilities"] = dict(zip(classes, shares[i], strict=True))
            if kept:
                record["kept"] = {name: cells[i] for name, cells in kept.items()}
        return deliver(json_text(records), output)
    header = [*kept, "prediction", *(f"p({label})" for label in classes)]
    rows = zip(*kept.values(), labels, *zip(*shares or (), strict=True), strict=True)
    if output is not None or not is_terminal():
        return deliver(csv_text([header, *rows]), output)
    words = len(kept) + 1
    cells = ([*map(shown, row[:words]), *(f"{p:.3f}" for p in row[words:])] for row in rows)
    return say(aligned(list(map(shown, header)), cells, left=range(words)))


def _cells(table: Table, name: str) -> Sequence[Hashable]:
    cells = table.columns[name]
    return cells.cells() if isinstance(cells, Text) else encoding.categorical(name, cells).cells()
