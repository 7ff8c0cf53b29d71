"""What the commands that train a model read, print and save."""

import json
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click
from attrs import asdict, frozen

import functree as ft
from functree.cli import columns, models
from functree.cli.deciding import Aims
from functree.cli.evaluate import evaluation, evaluation_record
from functree.cli.options import DataOptions, grouped, json_option
from functree.cli.scores import confusion_table, score_lines, score_record
from functree.cli.scripts import deliver, json_text, require_apart
from functree.cli.terminal import drawn, note_lines, noting, say, say_aside
from functree.data.dataset import Dataset
from functree.data.task import classes_of, features_for
from functree.explaining.wording import counted
from functree.files.read import Reading
from functree.selection.guard import guarded, without
from functree.selection.holdout import holdout
from functree.selection.tuning import Tuning
from functree.values.algorithm import Algorithm, Regression
from functree.values.forest import Model


@frozen
class Output:
    """Where a trained model goes, and how it is reported."""

    save: str | None = None
    holdout: float | None = None
    as_json: bool = False
    show_depth: int | None = None
    confusion: bool = False


_EITHER = (
    click.option(
        "-s", "--save", metavar="PATH", help="Save the model; - prints it in place of the report."
    ),
    click.option(
        "--holdout",
        type=click.FloatRange(0, 1, min_open=True, max_open=True),
        metavar="SHARE",
        help="Keep this share of the rows out of training, and evaluate on them.",
    ),
    json_option,
)
_confusion_option = click.option("--confusion", is_flag=True, help="Show the confusion matrix.")
tree_output = grouped(
    "output", lambda given: Output(**given), *_EITHER, models.depth_option, _confusion_option
)
forest_output = grouped("output", lambda given: Output(**given), *_EITHER)


@frozen
class Run:
    """One command's table, divided into training `data` and any `test` rows, and its warnings."""

    reading: Reading
    data: Dataset[Hashable]
    test: Dataset[Hashable] | None
    aims: Aims
    output: Output
    warnings: list[str]

    @property
    def notes(self) -> list[str]:
        return columns.notes(self.reading) + self.warnings

    @property
    def heading(self) -> list[str]:
        return columns.summary(self.reading) + note_lines(self.warnings)

    def report(
        self,
        algorithm: Algorithm,
        model: Model[Hashable],
        paragraphs: Iterable[Iterable[str]],
        facts: Mapping[str, object],
        unused: Sequence[str] = (),
    ) -> None:
        data, output = self.reading.data, self.output
        scores = self.test and ft.evaluate(model, self.test, positive=self.aims.positive)
        if output.save is not None:
            deliver(ft.to_json(model), output.save)
        if output.save == "-":
            return say_aside(self.notes)
        features = features_for(data, algorithm)
        if output.as_json:
            record = {
                "rows": len(data),
                "target": data.target.name,
                "columns": columns.column_records(features, unused),
                "notes": self.notes,
                "algorithm": algorithm_record(algorithm),
                **facts,
                **({"held_out": evaluation_record(scores)} if scores else {}),
                **models.size(model),
                "importances": models.importances(model),
            }
            return deliver(json_text(record))
        if scores:
            kept = [f"Kept {counted(scores.rows, 'row')} out of training"]
            paragraphs = [*paragraphs, kept, *evaluation(model, scores)]
        target = data.target if isinstance(algorithm, Regression) else classes_of(data)
        saved = [] if output.save is None else [f"Saved to {output.save!r}"]
        return say(self.heading, columns.column_table(features, target, unused), *paragraphs, saved)

    def report_tuning(
        self, tuning: Tuning[Hashable], trials: Sequence[str] = (), **facts: object
    ) -> None:
        tree, best, depth = tuning.tree, tuning.best, self.output.show_depth
        loss = None if best.alpha is None else tuning.loss
        facts |= {"alpha": best.alpha, "loss": loss, "strength": best.strength}
        facts |= {"score": tuning.score, "cross_validation": score_record(tuning.scores)}
        if self.output.as_json:
            facts |= {"text": ft.to_text(tree, max_depth=depth, positive=self.aims.positive)}
            facts |= {"model": json.loads(ft.to_json(tree))}
        steps = [f"pruned on {loss.replace('_', ' ')} at alpha {best.alpha:.4g}"] if loss else []
        steps += [f"shrunk by {best.strength:g}"] * bool(best.strength)
        algorithm = guarded(best.algorithm, without(self.data, tuning.ignored))
        made = f"{algorithm} {', '.join(steps)}".rstrip()
        about = [
            f"{made}: {models.size_line(tree)}",
            *self.aims.promises(best.algorithm, self.data),
        ]
        paragraphs = [
            trials,
            drawn(tree, depth, self.aims.positive),
            about + score_lines(tuning.scores),
            confusion_table(tuning.scores) if self.output.confusion else [],
        ]
        self.report(algorithm, tree, paragraphs, facts, tuning.ignored)


@contextmanager
def started(
    file: str, source: DataOptions, aims: Aims, output: Output, options: Mapping[str, Any]
) -> Iterator[Run]:
    require_apart(output.save, file)
    with noting() as warnings:
        reading = columns.loaded(source, file)
        data, test = reading.data, None
        if output.holdout is not None:
            data, test = holdout(data, share=output.holdout, seed=options.get("seed", 0))
        yield Run(reading, data, test, aims, output, warnings)


def algorithm_record(algorithm: Algorithm) -> dict[str, object]:
    options = asdict(algorithm)
    signs = {"monotone": dict(options["monotone"])} if "monotone" in options else {}
    return {"name": type(algorithm).__name__.lower(), **options, **signs}
