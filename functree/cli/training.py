"""`functree fit`, `cross-validate` and `forest`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, get_args

import click
from attrs import evolve

import functree as ft
from functree.cli import columns, models
from functree.cli.algorithms import AlgorithmOptions, algorithm_options
from functree.cli.options import DataOptions, data_options, grouped, json_option
from functree.cli.report import Output, forest_output, report_tuning, tree_output
from functree.cli.scores import confusion_table, score_lines, score_record
from functree.cli.scripts import deliver, json_text, require_apart
from functree.cli.terminal import drawn, progress, say
from functree.data.dataset import Dataset
from functree.files.read import Reading
from functree.measures.impurity import Loss
from functree.selection import default
from functree.selection.bagging import Features
from functree.selection.identifiers import identifiers, without
from functree.selection.scores import truth_of
from functree.selection.tuning import Tuning
from functree.values.algorithm import CART, J48, Algorithm, Regression

_seed_option = click.option("--seed", type=int, metavar="N", help="Of the sampling. [default: 0]")
_alpha_option = click.option("--alpha", type=float, metavar="X", help="Prune at this cost a leaf.")
_VALIDATION = (
    click.option("--loss", type=click.Choice(get_args(Loss)), help="The cost that pruning weighs."),
    click.option("--folds", type=int, metavar="N", help="[default: 10, or to suit the rows]"),
    _seed_option,
)
_identifiers_option = click.option(
    "--ignore-identifiers/--keep-identifiers",
    default=None,
    help="Columns that only name rows. [default: ignored unless an algorithm is named]",
)
tuning_options = grouped(
    "options",
    dict,
    *_VALIDATION,
    click.option(
        "--one-se", is_flag=True, help="Take the smallest tree within a standard error of the best."
    ),
    _identifiers_option,
)


@click.command()
@click.argument("file", default="-")
@algorithm_options
@_alpha_option
@click.option("--no-prune", is_flag=True, help="Keep the tree as it was grown.")
@tuning_options
@tree_output
@data_options
def fit(
    file: str,
    choice: AlgorithmOptions,
    alpha: float | None,
    no_prune: bool,
    options: dict[str, Any],
    output: Output,
    source: DataOptions,
) -> None:
    """Grow a tree from FILE, prune it and score it.

    FILE is CSV, TSV, Excel, Parquet or ARFF, or - for standard input. Cross-validation chooses
    how much to prune, unless --alpha or --no-prune does.
    """
    algorithm = _algorithm(choice, alpha, no_prune)
    require_apart(output.save, file)
    reading = columns.loaded(source, file)
    if len(reading.data) == 1 and "folds" not in options:
        tree = ft.grow(reading.data, algorithm)
        paragraphs = [drawn(tree), ["One row is too few to cross-validate"]]
        return output.report(reading, algorithm, tree, paragraphs, {"cross_validation": None})
    alphas = [alpha] if no_prune or alpha is not None or isinstance(algorithm, J48) else None
    tuning = tuned(reading, [algorithm], alphas, options, named=choice.named)
    return report_tuning(reading, tuning, output)


def tuned(
    reading: Reading,
    algorithms: Sequence[Algorithm],
    alphas: Sequence[float | None] | None,
    options: Mapping[str, Any],
    *,
    named: bool,
) -> Tuning[Hashable]:
    """Limits alone keep the rest of the default."""
    plain = not named and not alphas and list(algorithms) == [default.ALGORITHM]
    if not named:
        default.require_few_classes(reading.data)
        options = {
            "ignore_identifiers": True,
            "loss": None if alphas == [None] else default.LOSS,
            **options,
        }
    with progress("fitting") as advance:
        grid = None if plain else algorithms
        return ft.tune(reading.data, grid, alphas=alphas, progress=advance, **options)


@click.command()
@click.argument("file", default="-")
@algorithm_options
@_alpha_option
@click.option("--no-prune", is_flag=True, help="Keep each tree as it was grown.")
@grouped("options", dict, *_VALIDATION)
@json_option
@data_options
def cross_validate(
    file: str,
    choice: AlgorithmOptions,
    alpha: float | None,
    no_prune: bool,
    options: dict[str, Any],
    as_json: bool,
    source: DataOptions,
) -> None:
    """Score what fit would do, repeating all of it on each fold."""
    algorithm = _algorithm(choice, alpha, no_prune)
    reading = columns.loaded(source, file)
    fixed = no_prune or alpha is not None or isinstance(algorithm, J48)
    plain = not (fixed or choice.given)
    data = reading.data if plain else _usable(reading.data, algorithm, choice, None)[0]
    if not (no_prune or choice.named):
        options = {"loss": default.LOSS, **options}
    with progress("validating") as advance:
        scores = ft.cross_validate(
            data,
            None if plain else algorithm,
            alpha=alpha if fixed else "fit",
            progress=advance,
            **options,
        )
    if as_json:
        return deliver(json_text({**score_record(scores), "leaves": scores.leaves}))
    size = f"{algorithm}: {scores.leaves:.1f} leaves on average"
    return say(columns.summary(reading), [size, *score_lines(scores)], confusion_table(scores))


def _algorithm(choice: AlgorithmOptions, alpha: float | None, no_prune: bool) -> Algorithm:
    if no_prune and alpha is not None:
        raise click.UsageError("Give --alpha or --no-prune, not both.")
    algorithm = choice.build(default.ALGORITHM)
    return evolve(algorithm, pruned=False) if no_prune and isinstance(algorithm, J48) else algorithm


def _usable(
    data: Dataset[Hashable], algorithm: Algorithm, choice: AlgorithmOptions, ignoring: bool | None
) -> tuple[Dataset[Hashable], tuple[str, ...]]:
    """The data as the default takes it, unless an algorithm is named, and what that leaves out."""
    if not choice.named:
        default.require_few_classes(data)
    if ignoring is False or (ignoring is None and choice.named):
        return data, ()
    unused = identifiers(data, truth_of(data, regression=isinstance(algorithm, Regression)))
    return without(data, unused), unused


def feature_count(typed: str) -> Features:
    return "sqrt" if typed == "sqrt" else "all" if typed == "all" else int(typed)


@click.command()
@click.argument("file", default="-")
@grouped(
    "options",
    dict,
    click.option("--trees", type=int, metavar="N", help="How many. [default: 100]"),
    click.option(
        "--features",
        type=feature_count,
        metavar="N|sqrt|all",
        help="How many each node draws. [default: sqrt, or all for regression]",
    ),
    _seed_option,
    _identifiers_option,
)
@algorithm_options
@forest_output
@data_options
def forest(
    file: str,
    options: dict[str, Any],
    choice: AlgorithmOptions,
    output: Output,
    source: DataOptions,
) -> None:
    """Grow a random forest from FILE, and score it out of bag."""
    algorithm = choice.build(CART())
    require_apart(output.save, file)
    reading = columns.loaded(source, file)
    data, unused = _usable(reading.data, algorithm, choice, options.pop("ignore_identifiers", None))
    with progress("growing") as advance:
        grown = ft.forest(data, algorithm, progress=advance, **options)
    lines = [f"{algorithm}: {models.size_line(grown)}", *models.out_of_bag(grown)]
    paragraphs = [models.importance_table(grown), lines]
    output.report(reading, algorithm, grown, paragraphs, {"oob_score": grown.oob_score}, unused)
