"""`functree evaluate`."""

import math
from collections.abc import Hashable, Iterator, Sequence

import click

import functree as ft
from functree.cli import columns, models
from functree.cli.deciding import Aims, costs_option
from functree.cli.options import DataOptions, data_options, json_option
from functree.cli.scores import score_paragraphs, score_record
from functree.cli.scripts import deliver, json_text
from functree.cli.terminal import aligned, note_lines, noting, progress, say, styled
from functree.explaining.wording import shown, shown_number, shown_share, shown_weight
from functree.exports.text import text_lines
from functree.selection.scores import Scores
from functree.values.forest import Forest, Model


@click.command()
@click.argument("model")
@click.argument("file", default="-")
@costs_option
@models.positive_option
@json_option
@data_options
def evaluate(
    model: str,
    file: str,
    costs: Sequence[str],
    positive: str | None,
    as_json: bool,
    source: DataOptions,
) -> None:
    """Score a saved tree or forest on other rows.

    FILE has the true outcomes, and is read as the training file was. --costs replaces the model's
    own, to try others.
    """
    if model == file == "-":
        raise click.UsageError("Only one of MODEL and FILE can be standard input.")
    found = models.model_in(model)
    if costs:
        found = ft.decide(found, costs=Aims(costs).costs_among(found.schema.labels))
    reading = columns.loaded(source, file, like=found)
    with noting() as notes, progress("evaluating"):
        scores = ft.evaluate(found, reading.data, positive=positive)
    if as_json:
        record = {**evaluation_record(scores), "notes": columns.notes(reading) + notes}
        return deliver(json_text(record))
    return say(columns.summary(reading) + note_lines(notes), *evaluation(found, scores))


def evaluation(model: Model[Hashable], scores: Scores[Hashable]) -> list[list[str]]:
    """The scores, and a tree with each leaf's figures beside it."""
    if isinstance(model, Forest):
        return score_paragraphs(scores)
    lines, figures = [], _leaf_figures(scores)
    for spans in text_lines(model):
        roles = {span.role for span in spans}
        drawn = "".join(styled(role, text) for role, text in spans if role != "evidence")
        if "feature" in roles:
            lines.append([*(next(figures) if "label" in roles else [""] * 6), drawn])
        elif spans[0].text.startswith("*"):
            lines.append([""] * 6 + [drawn])
    header = ["leaf", "rows", "support", "training", "held-out", "lift", ""]
    return [*score_paragraphs(scores), [_caption(scores), *aligned(header, lines, left=[6])]]


def evaluation_record(scores: Scores[Hashable]) -> dict[str, object]:
    names = ("of", "training", "held_out", "rows", "support", "lift")
    by_leaf = [
        {"leaf": number, "prediction": each.leaf.label} | {n: getattr(each, n) for n in names}
        for number, each in enumerate(scores.by_leaf, 1)
    ]
    return {**score_record(scores), "by_leaf": by_leaf}


def _caption(scores: Scores[Hashable]) -> str:
    if not scores.labels:
        medians = scores.by_leaf[0].leaf.summary.absolute_error is not None
        return f"The {'median' if medians else 'mean'} in each leaf:"
    classes = {each.of for each in scores.by_leaf}
    return f"The rate of {shown(*classes) if len(classes) == 1 else 'its label'} in each leaf:"


def _leaf_figures(scores: Scores[Hashable]) -> Iterator[list[str]]:
    rate = shown_share if scores.labels else shown_number
    for number, each in enumerate(scores.by_leaf, 1):
        figures = (rate, each.training), (rate, each.held_out), ("{:.2f}".format, each.lift)
        known = (written(x) if math.isfinite(x) else "-" for written, x in figures)
        yield [str(number), shown_weight(each.rows), shown_share(each.support), *known]
