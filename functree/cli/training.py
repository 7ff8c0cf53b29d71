"""`functree fit`, `cross-validate` and `forest`."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, get_args

import click
from attrs import evolve

import functree as ft
from functree.cli import models
from functree.cli.algorithms import AlgorithmOptions, algorithm_options
from functree.cli.deciding import Aims, aim_options
from functree.cli.options import DataOptions, data_options, grouped, json_option
from functree.cli.report import Output, Run, forest_output, started, tree_output
from functree.cli.scores import score_paragraphs, score_record
from functree.cli.scripts import deliver, json_text
from functree.cli.terminal import drawn, progress, say
from functree.explaining.wording import shown_share
from functree.measures.impurity import Loss
from functree.selection.bagging import Features
from functree.selection.guard import guarded, identifiers, without
from functree.selection.heldout import ClassScore, ValueScore
from functree.selection.tuning import Tuning
from functree.values.algorithm import J48, Algorithm

_SCORES = click.Choice([*get_args(ClassScore), *get_args(ValueScore)])

_seed_option = click.option("--seed", type=int, metavar="N", help="Of the sampling. [default: 0]")
_alpha_option = click.option("--alpha", type=float, metavar="X", help="Prune at this cost a leaf.")
_identifiers_option = click.option(
    "--ignore-identifiers/--keep-identifiers",
    default=None,
    help="Columns that only tell the rows apart. [default: ignored]",
)
_VALIDATION = (
    click.option("--score", type=_SCORES, help="What to choose by. [default: cost, brier or rmse]"),
    click.option("--strength", type=float, metavar="X", help="Of shrinking; 0 keeps exact shares."),
    click.option("--loss", type=click.Choice(get_args(Loss)), help="The cost that pruning weighs."),
    click.option("--folds", type=int, metavar="N", help="[default: 10, or to suit the rows]"),
    _seed_option,
    _identifiers_option,
)
tuning_options = grouped(
    "options",
    dict,
    *_VALIDATION,
    click.option(
        "--one-se", is_flag=True, help="Take the smallest tree within a standard error of the best."
    ),
)


@click.command()
@click.argument("file", default="-")
@algorithm_options
@aim_options
@_alpha_option
@click.option("--no-prune", is_flag=True, help="Keep the tree as it was grown.")
@tuning_options
@tree_output
@data_options
def fit(
    file: str,
    choice: AlgorithmOptions,
    aims: Aims,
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
    with started(file, source, aims, output, options) as run:
        algorithm, alphas, options = _pruning_plan(run, choice, alpha, no_prune, options)
        if run.data.row_counts.sum() > 1 or "folds" in options:
            return run.report_tuning(tuned(run, [algorithm], alphas, options))
        tree = ft.grow(run.data, algorithm)
        paragraphs = [drawn(tree), ["One row is too few to cross-validate"]]
        return run.report(algorithm, tree, paragraphs, {"cross_validation": None})


def tuned(
    run: Run,
    algorithms: Sequence[Algorithm],
    alphas: Sequence[float | None] | None,
    options: Mapping[str, Any],
) -> Tuning[Hashable]:
    costs = run.aims.costs_for(algorithms[0], run.data)
    with progress("fitting") as tell:
        return ft.tune(run.data, algorithms, alphas=alphas, costs=costs, progress=tell, **options)


@click.command()
@click.argument("file", default="-")
@algorithm_options
@aim_options
@_alpha_option
@click.option("--no-prune", is_flag=True, help="Keep each tree as it was grown.")
@grouped("options", dict, *_VALIDATION)
@json_option
@data_options
def cross_validate(
    file: str,
    choice: AlgorithmOptions,
    aims: Aims,
    alpha: float | None,
    no_prune: bool,
    options: dict[str, Any],
    as_json: bool,
    source: DataOptions,
) -> None:
    """Score what fit would do, repeating all of it on each fold."""
    with started(file, source, aims, Output(), options) as run, progress("validating") as tell:
        algorithm, alphas, options = _pruning_plan(run, choice, alpha, no_prune, options)
        options |= {"costs": aims.costs_for(algorithm, run.data), "progress": tell}
        scores = ft.cross_validate(run.data, algorithm, alpha=alpha if alphas else "fit", **options)
    if as_json:
        return deliver(json_text({**score_record(scores), "notes": run.notes}))
    size = f"{algorithm}: {scores.leaves:.1f} leaves on average"
    return say(run.heading, [size, *aims.promises(algorithm, run.data)], *score_paragraphs(scores))


def _pruning_plan(
    run: Run, choice: AlgorithmOptions, alpha: float | None, no_prune: bool, options: dict[str, Any]
) -> tuple[Algorithm, list[float | None] | None, dict[str, Any]]:
    """The algorithm, the one α if it is not to be chosen, and the options that go with them."""
    if no_prune and alpha is not None:
        raise click.UsageError("Give --alpha or --no-prune, not both.")
    if (fixed := no_prune or alpha is not None) and "score" in options:
        raise click.UsageError("--score has nothing to choose, with --alpha or --no-prune.")
    algorithm = run.aims.constrained(choice.suited(run.data), run.data)
    if no_prune and isinstance(algorithm, J48):
        algorithm = evolve(algorithm, pruned=False)
    if fixed and not isinstance(algorithm, J48):  # the plain algorithm, as `grow` runs it
        algorithm = evolve(algorithm, charge=choice.given.get("charge"))
    if fixed or isinstance(algorithm, J48):
        return algorithm, [alpha], options
    # The best small tree is found by pruning a large one.
    return evolve(algorithm, max_leaves=None), None, {"max_leaves": algorithm.max_leaves, **options}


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
@aim_options
@forest_output
@data_options
def forest(
    file: str,
    options: dict[str, Any],
    choice: AlgorithmOptions,
    aims: Aims,
    output: Output,
    source: DataOptions,
) -> None:
    """Grow a random forest from FILE, and score it out of bag."""
    with started(file, source, aims, output, options) as run:
        # The same kind of algorithm as a single tree's, but with that kind's own defaults.
        algorithm = aims.constrained(choice.build(type(choice.suited(run.data))()), run.data)
        costs = aims.costs_for(algorithm, run.data)
        with progress("growing") as tell:
            grown = ft.forest(run.data, algorithm, progress=tell, **options)
        after = " before costs" * bool(costs)
        if grown.schema.labels:
            root = ft.Leaf(ft.summarise(run.data, algorithm))
            after += (
                f"; majority-class baseline {shown_share(root.counts[root.label] / root.weight)}"
            )
        scored = [line + after for line in models.out_of_bag(grown)]
        unused = identifiers(run.data) if options.get("ignore_identifiers", True) else ()
        algorithm = guarded(algorithm, without(run.data, unused))
        lines = [f"{algorithm}: {models.size_line(grown)}", *aims.promises(algorithm, run.data)]
        model = ft.decide(grown, costs=costs) if costs else grown
        paragraphs = [models.importance_table(grown), lines + scored]
        run.report(algorithm, model, paragraphs, {"oob_score": grown.oob_score}, unused)
