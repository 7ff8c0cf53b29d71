"""`audit`, `check`, `survey` and `vectors`: the oracle for implementations in any language."""

import json
import shlex
from contextlib import closing
from pathlib import Path
from typing import Any, get_args

import click
from attrs import asdict, evolve

from functree import oracle
from functree.cli.algorithms import AlgorithmOptions, algorithm_options
from functree.cli.options import DataOptions, data_options, grouped, json_option, output_option
from functree.cli.scripts import deliver, json_text
from functree.oracle.checker.auditing import Loss
from functree.oracle.conventions import READY_MADE
from functree.oracle.hunting.protocol import Program, request, tree_in
from functree.oracle.hunting.tables import GREEDY
from functree.oracle.hunting.vectors import suite
from functree.oracle.hunting.verdicts import CHECKS
from functree.oracle.readers.weka import titled_algorithm
from functree.values.algorithm import ID3, J48
from functree.values.errors import ModelError

_LOSS = click.Choice(get_args(Loss))
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _conventions(given: dict[str, Any]) -> oracle.Conventions | None:
    if not given:
        return None
    return evolve(READY_MADE.get(given.pop("conventions", ""), oracle.Conventions()), **given)


convention_options = grouped(
    "conventions",
    _conventions,
    click.option("--conventions", type=click.Choice(list(READY_MADE)), help="A ready-made set."),
    click.option(
        "--zero-gain",
        type=click.Choice(["split", "stop", "either"]),
        help="What it does when no test gains anything.",
    ),
    click.option(
        "--empty-branches", is_flag=True, default=None, help="Allow branches with no rows."
    ),
    click.option("--tolerance", type=float, metavar="X", help="Relative rounding in scores."),
    click.option("--min-gap", type=float, metavar="X", help="Values this close may stay together."),
    click.option("--max-features", type=int, metavar="N", help="A node looks at only so many."),
    click.option("--threshold-by", type=click.Choice(["gain", "ratio"]), help="In C4.5."),
    click.option("--class-weights", type=click.Choice(["balanced"]), help="Equal for all classes."),
    click.option("--relative-sizes", is_flag=True, default=None, help="A size below 1 is a share."),
)


@click.command(short_help="Check that a tree is one that the algorithm may grow.")
@click.argument("tree", type=_FILE)
@click.argument("data")
@algorithm_options
@convention_options
@click.option("--alpha", type=float, metavar="X", help="The tree is pruned, at this price a leaf.")
@click.option("--loss", type=_LOSS, help="What it is pruned by. [default: entropy]")
@click.option("--full", type=_FILE, help="The tree that it was pruned from.")
@json_option
@data_options
def audit(
    tree: Path,
    data: str,
    choice: AlgorithmOptions,
    conventions: oracle.Conventions | None,
    alpha: float | None,
    loss: Loss | None,
    full: Path | None,
    as_json: bool,
    source: DataOptions,
) -> None:
    """Check TREE against DATA, the table that it was grown from. The status is 1 on a finding.

    TREE is a saved functree tree, nested JSON objects, or what Weka printed for J48 or Id3.
    Name the algorithm with -a, unless Weka's title line does.
    """
    text = _text(tree)
    table, titled = source.read(data).data, titled_algorithm(text)
    found = tree_in(text, table.features)
    if titled is None and not choice.named:
        raise click.UsageError("Say which algorithm grew the tree, as in -a id3.")
    if isinstance(titled, J48) and choice.given.get("algorithm") == "j48":  # keep its options
        choice = AlgorithmOptions({**choice.given, "algorithm": None})
    algorithm = choice.build(titled or ID3())
    report = oracle.audit(
        found,
        table,
        algorithm,
        conventions=conventions or (oracle.WEKA if titled else None),
        alpha=alpha,
        loss=loss,
        full=None if full is None else tree_in(_text(full), table.features),
    )
    conclude(report, as_json)


def conclude(report: oracle.Report, as_json: bool) -> None:
    deliver(json_text({"ok": report.ok, **asdict(report)}) if as_json else f"{report}\n")
    raise click.exceptions.Exit(int(not report.ok))


# `options`: those of `oracle.check`, and how to run the program
_search_options = grouped(
    "options",
    dict,
    click.option("--numbers/--no-numbers", default=None, help="[default: on, except for id3]"),
    click.option(
        "--categories/--no-categories",
        default=None,
        help="[default: on, except for cart, regression]",
    ),
    click.option("--missing", is_flag=True, help="It takes missing values."),
    click.option("--weights", is_flag=True, help="It takes row weights."),
    click.option("--classes", default=4, show_default=True, help="The most classes in a table."),
    click.option("--extremes/--no-extremes", default=True, help="Awkward values. [default: on]"),
    click.option("--ordinary", is_flag=True, help="Awkward values, but no tiny or huge ones."),
    click.option("--pruning", type=_LOSS, help="It prunes by this loss when given alpha."),
    click.option(
        "--ignore", type=click.Choice(list(CHECKS)), multiple=True, help="A kind of finding."
    ),
    click.option("--examples", default=100, show_default=True, help="How many tables to try."),
    click.option("--seed", default=0, show_default=True, help="Another seed gives other tables."),
    click.option("--timeout", default=10.0, show_default=True, help="Seconds for one table."),
    click.option(
        "--keep-alive", is_flag=True, help="One process answers every table, line by line."
    ),
)


def _program(
    command: tuple[str, ...], choice: AlgorithmOptions, options: dict[str, Any]
) -> Program:
    """Leaves in `options` only those of the search."""
    if options.pop("ordinary"):
        options["extremes"] = "ordinary"
    seconds, keep_alive = options.pop("timeout"), options.pop("keep_alive")
    return Program(command, choice.build(ID3()), seconds, keep_alive=keep_alive)


@click.command(short_help="Search for a table on which a program grows a wrong tree.")
@click.argument("command", nargs=-1, required=True)
@algorithm_options
@convention_options
@_search_options
def check(
    command: tuple[str, ...],
    choice: AlgorithmOptions,
    conventions: oracle.Conventions | None,
    options: dict[str, Any],
) -> None:
    """Run COMMAND on generated tables, as in: functree check -a id3 -- node id3.js

    It reads a table as a line of JSON on standard input, and writes its tree as JSON on standard
    output. The algorithm defaults to id3. The status is 1 if a fault is found.
    """
    with closing(_program(command, choice, options)) as program:
        try:
            click.echo(oracle.check(program, program.algorithm, conventions=conventions, **options))
        except oracle.Counterexample as error:
            sample = error.sample
            given = request(
                program.algorithm, sample.rows, sample.names, sample.weights, error.alpha
            )
            click.echo(f"{error.account}\n\nTo reproduce:\n")
            click.echo(f"  printf '%s\\n' {shlex.quote(json.dumps(given))} | {shlex.join(command)}")
            raise click.exceptions.Exit(1) from None


@click.command(short_help="List every distinct fault of a program, with a scorecard.")
@click.argument("command", nargs=-1, required=True)
@algorithm_options
@convention_options
@_search_options
def survey(
    command: tuple[str, ...],
    choice: AlgorithmOptions,
    conventions: oracle.Conventions | None,
    options: dict[str, Any],
) -> None:
    """As check, but it goes on after a failure. The status is 1 if a fault is found."""
    with closing(_program(command, choice, options)) as program:
        found = oracle.survey(program, program.algorithm, conventions=conventions, **options)
        click.echo(found)
    raise click.exceptions.Exit(int(not found.ok))


@click.command(short_help="Write tables with their expected measures, splits and pruned trees.")
@output_option
@algorithm_options
@click.option("--count", default=40, show_default=True, help="Cases for each algorithm.")
@click.option("--seed", default=0, show_default=True, help="Another seed gives other tables.")
def vectors(output: str | None, choice: AlgorithmOptions, count: int, seed: int) -> None:
    """Write a conformance suite as JSON, for one algorithm or for all but J48."""
    cases = suite((choice.build(ID3()),) if choice.given else GREEDY, count=count, seed=seed)
    lines = ",\n".join(json.dumps(case, allow_nan=False) for case in cases)
    text = f'{{"format": "functree-vectors", "version": 1, "cases": [\n{lines}\n]}}\n'
    deliver(text, output)


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ModelError(f"cannot read {str(path)!r}: {error}; give a UTF-8 text file") from None
