"""`functree tune`."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import click
from attrs import asdict, fields_dict

from functree.cli.algorithms import (
    ALGORITHM_NAME,
    ALGORITHMS,
    CHARGE,
    CRITERION,
    LIMITS,
    AlgorithmOptions,
)
from functree.cli.deciding import Aims, aim_options
from functree.cli.options import DataOptions, Decorator, data_options, grouped
from functree.cli.report import Output, algorithm_record, started, tree_output
from functree.cli.terminal import aligned
from functree.cli.training import tuned, tuning_options
from functree.explaining.wording import shown_share
from functree.selection.tuning import Trial, Tuning

_MOST_TRIALS = 20


def _several(*flags: str, kind: Callable[[str], object], meaning: str) -> Decorator:
    """An option that may be repeated, or given as a list with commas."""

    def listed(_: click.Context, __: click.Parameter, given: Sequence[str]) -> tuple[object, ...]:
        try:
            return tuple(kind(item.strip()) for items in given for item in items.split(","))
        except ValueError:
            raise click.BadParameter(f"{','.join(given)!r} is not a list of numbers.") from None

    return click.option(*flags, multiple=True, callback=listed, metavar="LIST", help=meaning)


def _or_none(kind: Callable[[str], float]) -> Callable[[str], float | None]:
    return lambda typed: None if typed.lower() == "none" else kind(typed)


_grid_options = grouped(
    "grid",
    dict,
    _several("-a", "--algorithm", kind=ALGORITHM_NAME, meaning=f"Of {', '.join(ALGORITHMS)}."),
    _several("--criterion", kind=CRITERION, meaning=f"Of {', '.join(CRITERION.choices)}."),
    _several("--charge", kind=CHARGE, meaning="Which tests pay for their search: categories, all."),
    _several("--confidence", kind=float, meaning="J48 prunes more if it is lower."),
    *(
        _several(f"--{name.replace('_', '-')}", kind=_or_none(kind), meaning=meaning)
        for name, (kind, meaning) in LIMITS.items()
    ),
)


@click.command()
@click.argument("file", default="-")
@_grid_options
@aim_options
@_several("--alpha", kind=_or_none(float), meaning="[default: each step of the pruning path]")
@tuning_options
@tree_output
@data_options
def tune(
    file: str,
    grid: dict[str, Sequence[Any]],
    aims: Aims,
    alpha: Sequence[float | None],
    options: dict[str, Any],
    output: Output,
    source: DataOptions,
) -> None:
    """Compare algorithms and limits, and keep the best tree.

    Every combination is tried, as in: functree tune FILE -a c45,cart --max-depth 3,6,none

    Each limit stops growth, --max-leaves too, whereas fit prunes a large tree down to that size.
    """
    with started(file, source, aims, output, options) as run:
        choices = [choice.suited(run.data) for choice in _combinations(grid)]
        algorithms = [aims.constrained(algorithm, run.data) for algorithm in choices]
        tuning = tuned(run, algorithms, alpha or None, options)
        run.report_tuning(tuning, _trial_table(tuning), table=list(map(_record, tuning.table)))


def _combinations(grid: Mapping[str, Sequence[Any]]) -> Iterator[AlgorithmOptions]:
    """An option that only some of the algorithms have is tried on those."""
    has = {name: fields_dict(ALGORITHMS[name]).keys() for name in grid.get("algorithm", ())}
    for values in product(*grid.values()):
        given = {key: value for key, value in zip(grid, values, strict=True) if value is not None}
        foreign = set().union(*has.values()) - has[given["algorithm"]] if has else set()
        own = {key: value for key, value in given.items() if key not in foreign}
        yield AlgorithmOptions(own)


def _trial_table(tuning: Tuning[Hashable]) -> list[str]:
    """The best few, and of several algorithms only the best α of each."""
    sign = -1 if tuning.score in ("accuracy", "auc", "r2") else 1
    ranked = sorted(tuning.table, key=lambda t: (t != tuning.best, sign * t.objective, t.leaves))
    if len({trial.algorithm for trial in ranked}) > 1:
        best = {trial.algorithm: trial for trial in reversed(ranked)}
        ranked = [trial for trial in ranked if best[trial.algorithm] is trial]
    measure, figure = ("accuracy", shown_share) if tuning.scores.labels else ("R²", "{:.3f}".format)
    rows = (
        [
            str(trial.algorithm),
            "none" if trial.alpha is None else f"{trial.alpha:.4g}",
            str(trial.leaves),
            figure(trial.score),
            figure(trial.standard_error),
            f"{trial.objective:.4g}",
            "chosen" * (trial == tuning.best),
        ]
        for trial in sorted(ranked[:_MOST_TRIALS], key=tuning.table.index)
    )
    header = ["algorithm", "alpha", "leaves", measure, "±", f"by {tuning.score}", ""]
    more = len(tuning.table) - len(ranked[:_MOST_TRIALS])
    return aligned(header, rows) + ([f"and {more} more, which --json lists"] if more else [])


def _record(trial: Trial) -> dict[str, object]:
    return asdict(trial, recurse=False) | {"algorithm": algorithm_record(trial.algorithm)}
