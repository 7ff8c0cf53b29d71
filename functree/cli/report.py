"""What the commands that train a model print and save."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence

import click
from attrs import frozen

import functree as ft
from functree.cli import columns, models
from functree.cli.options import grouped, json_option
from functree.cli.scores import algorithm_record, confusion_table, score_lines, score_record
from functree.cli.scripts import deliver, json_text
from functree.cli.terminal import drawn, say
from functree.data.task import classes_of, features_for
from functree.files.read import Reading
from functree.measures.impurity import loss_for
from functree.selection.tuning import Tuning
from functree.values.algorithm import Algorithm, Regression
from functree.values.forest import Model


@frozen
class Output:
    """Where a trained model goes, and how it is reported."""

    save: str | None = None
    as_json: bool = False
    show_depth: int | None = None
    confusion: bool = False

    def report(
        self,
        reading: Reading,
        algorithm: Algorithm,
        model: Model[Hashable],
        paragraphs: Iterable[Iterable[str]],
        facts: Mapping[str, object],
        unused: Sequence[str] = (),
    ) -> None:
        if self.save is not None:
            deliver(ft.to_json(model), self.save)
        if self.save == "-":
            return
        data = reading.data
        features = features_for(data, algorithm)
        if not self.as_json:
            target = data.target if isinstance(algorithm, Regression) else classes_of(data)
            table = columns.column_table(features, target, unused)
            saved = [] if self.save is None else [f"Saved to {self.save!r}"]
            say(columns.summary(reading), table, *paragraphs, saved)
            return
        record = {
            "rows": len(data),
            "target": data.target.name,
            "columns": columns.column_records(features, unused),
            "notes": columns.notes(reading),
            "algorithm": algorithm_record(algorithm),
            **facts,
            **models.size(model),
            "importances": models.importances(model),
        }
        deliver(json_text(record))


_SAVE = click.option(
    "-s", "--save", metavar="PATH", help="Save the model; - prints it in place of the report."
)
tree_output = grouped(
    "output",
    lambda given: Output(**given),
    _SAVE,
    models.depth_option,
    click.option("--confusion", is_flag=True, help="Show the confusion matrix."),
    json_option,
)
forest_output = grouped("output", lambda given: Output(**given), _SAVE, json_option)


def report_tuning(
    reading: Reading,
    tuning: Tuning[Hashable],
    output: Output,
    trials: Sequence[str] = (),
    **facts: object,
) -> None:
    tree, algorithm, alpha = tuning.tree, tuning.best.algorithm, tuning.best.alpha
    loss = None if alpha is None else loss_for(tree, tuning.loss, "pruning")
    pruning = "" if loss is None else f" pruned on {loss.replace('_', ' ')} at alpha {alpha:.4g}"
    facts |= {"alpha": alpha, "loss": loss, "cross_validation": score_record(tuning.scores)}
    if output.as_json:
        facts |= {"text": ft.to_text(tree, max_depth=output.show_depth)}
        facts |= {"model": json.loads(ft.to_json(tree))}
    paragraphs = [
        trials,
        drawn(tree, output.show_depth),
        [f"{algorithm}{pruning}: {models.size_line(tree)}", *score_lines(tuning.scores)],
        confusion_table(tuning.scores) if output.confusion else [],
    ]
    output.report(reading, algorithm, tree, paragraphs, facts, tuning.ignored)
