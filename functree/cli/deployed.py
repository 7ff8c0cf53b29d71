"""`probes`, `compare` and `diff`: whether a converted or changed model still agrees."""

from collections.abc import Hashable, Sequence
from typing import Any

import click

import functree as ft
from functree.cli.models import model_in
from functree.cli.options import file_options, grouped, json_option, opened, output_option
from functree.cli.oracle import conclude
from functree.cli.scripts import csv_text, deliver, json_text, require_apart
from functree.cli.terminal import say, say_aside
from functree.explaining.wording import counted, shown
from functree.files.features import with_target
from functree.files.opening import table_in
from functree.files.options import Settings
from functree.oracle.deployed.comparing import judged
from functree.oracle.deployed.probing import aimed_probes
from functree.oracle.deployed.proving import difference
from functree.oracle.deployed.space import Probe, Space

# `flags`: the keywords of `_probes`
_probe_options = grouped(
    "flags",
    dict,
    click.option("--no-missing", is_flag=True, help="Leave out missing values."),
    click.option("--no-unseen", is_flag=True, help="Leave out unseen categories."),
)


@click.command(short_help="Write rows that test a conversion of a model.")
@click.argument("model")
@_probe_options
@output_option
def probes(model: str, flags: dict[str, bool], output: str | None) -> None:
    """Write CSV rows that reach every leaf of MODEL, and lie on and beside each of its tests.

    Have the converted model predict them, and give its answers to: functree compare
    """
    require_apart(output, model)
    ours = model_in(model)
    rows = [list(row.values()) for row, _ in _probes(ours, **flags)]
    deliver(csv_text([ours.schema.features, *rows]), output)


@click.command(short_help="Check a converted model's answers to the probes.")
@click.argument("model")
@click.argument("answers", default="-")
@_probe_options
@click.option("--tolerance", default=1e-9, show_default=True, help="For values and probabilities.")
@json_option
@file_options
def compare(
    model: str,
    answers: str,
    flags: dict[str, bool],
    tolerance: float,
    as_json: bool,
    settings: dict[str, Any],
) -> None:
    """Check ANSWERS, a table with a row for each of MODEL's probes, in their order.

    The answer is in the columns p(LABEL) if each class has one, or else in "prediction", or else in
    the last column. The status is 1 if any differs.
    """
    ours = model_in(model)
    aimed = _probes(ours, **flags)
    given = _answers(answers, ours.schema.labels, Settings(**settings))
    if len(given) != len(aimed):
        raise ft.DataError(
            f"{counted(len(given), 'answer')} for {counted(len(aimed), 'probe')}; give one "
            "each, with the options that probes had, and --no-header if the column has no name"
        )
    pending = iter(given)
    conclude(judged(ours, ours, aimed, lambda _: next(pending), tolerance), as_json)


@click.command(short_help="Find a row that two models label differently.")
@click.argument("first")
@click.argument("second")
@json_option
def diff(first: str, second: str, as_json: bool) -> None:
    """Print a row on which two saved models part, or prove that there is none.

    The status is 1 if there is one.
    """
    models = model_in(first), model_in(second)
    row = difference(*models)
    labels = [] if row is None else [ft.predict(model, row) for model in models]
    if as_json:
        deliver(json_text({"row": row, "predictions": labels}))
    elif row is None:
        say(["The two models give every row the same prediction."])
    else:
        cells = [f"  {shown(feature)} = {shown(cell)}" for feature, cell in row.items()]
        one, other = map(shown, labels)
        say([f"The first model predicts {one}, and the second {other}, for", *cells])
    raise click.exceptions.Exit(int(row is not None))


def _probes(
    model: ft.Model[Hashable], *, no_missing: bool, no_unseen: bool
) -> list[tuple[Probe, str]]:
    """Without the categories that CSV would change, so that a spreadsheet does not run them."""
    cells = {cell for values in Space([model]).whole.values() for cell in values.cells}
    left_out = [cell for cell in cells if _is_formula(cell)]
    say_aside(sorted(f"no probe has {cell!r}, which looks like a formula" for cell in left_out))
    space = Space([model], missing=not no_missing, unseen=not no_unseen, left_out=left_out)
    return aimed_probes(space, model)


def _answers(path: str, labels: tuple[Hashable, ...], settings: Settings) -> Sequence[object]:
    shares = [f"p({label})" for label in labels]
    table = table_in(opened(path), settings, ["prediction", *shares])

    def cells(name: str, labels: tuple[Hashable, ...] = ()) -> list[Hashable]:
        leaf = ft.Leaf(ft.Summary(ft.Schema((), labels), labels[0] if labels else 0.0))
        return with_target(table, leaf, name, settings)[0][name].cells()

    if len(shares) > 1 and table.columns.keys() >= set(shares):
        return [list(row) for row in zip(*map(cells, shares), strict=True)]
    column = "prediction" if "prediction" in table.columns else list(table.columns)[-1]
    escaped: dict[Hashable, Hashable] = {f"'{k}": k for k in labels if _is_formula(k)}
    return [escaped.get(cell, cell) for cell in cells(column, labels)]


def _is_formula(cell: Hashable) -> bool:
    return isinstance(cell, str) and csv_text([[cell]]).count("'") > cell.count("'")
