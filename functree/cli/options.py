"""Options that several commands share. Each group reaches its command as one value."""

import os
import sys
from collections.abc import Callable, Mapping
from functools import wraps
from typing import IO, Any, TypeAlias

import click
from attrs import evolve, fields_dict, frozen

from functree.files.formats import File
from functree.files.read import Reading, reading
from functree.values.algorithm import C45, CART, ID3, J48, Algorithm, Regression

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]

ALGORITHMS: Mapping[str, type[Algorithm]] = {
    "id3": ID3,
    "c45": C45,
    "j48": J48,
    "cart": CART,
    "regression": Regression,
}


def text(value: str) -> str:
    """A name or value, which an ASCII locale hands over as escaped bytes."""
    escaped = any("\udc80" <= character <= "\udcff" for character in value)
    return os.fsencode(value).decode(errors="replace") if escaped else value


def opened(path: str) -> File:
    """Standard input for "-"."""
    return piped() if path == "-" else path


def piped() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("Name a file, or pipe one in.")
    return sys.stdin.buffer


def grouped(name: str, make: Callable[[dict[str, Any]], object], *options: Decorator) -> Decorator:
    """Adds the options, and passes `make` of those that were given as the argument `name`."""

    def probe() -> None: ...

    for option in options:
        option(probe)
    keys = [parameter.name for parameter in vars(probe)["__click_params__"]]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**arguments: object) -> None:
            values = {key: arguments.pop(key) for key in keys}
            given = {key: value for key, value in values.items() if value not in (None, ())}
            command(**arguments, **{name: make(given)})

        decorated: Command = gathered
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _separator(_: click.Context, __: click.Parameter, value: str | None) -> str | None:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(value or "", value)


def _columns(flag: str, meaning: str) -> Decorator:
    return click.option(flag, type=text, multiple=True, metavar="COLUMN", help=meaning)


_FILE = (
    click.option("--encoding", metavar="NAME", help="Such as utf-8, cp1251 or shift_jis."),
    click.option("--separator", callback=_separator, metavar="C", help="One character, or tab."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="The order in dates."),
    click.option(
        "--missing", type=text, multiple=True, metavar="WORD", help="A cell that means missing."
    ),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option("--skip", type=int, metavar="N", help="Lines above the table."),
    click.option("--sheet", type=text, metavar="NAME", help="The sheet of a workbook."),
)
_COLUMNS = (
    click.option(
        "-t", "--target", type=text, metavar="COLUMN", help="What to predict. [default: the last]"
    ),
    _columns("--categorical", "Read this column as categories. Repeat for more."),
    _columns("--numeric", "Read this column as numbers. Repeat for more."),
    _columns("--ignore", "Leave this column out. Repeat for more."),
    click.option("--weights", type=text, metavar="COLUMN", help="The weight of each row."),
)


@frozen
class DataOptions:
    given: Mapping[str, Any]

    def read(self, path: str) -> Reading:
        return reading(opened(path), **self.given)


@frozen
class AlgorithmOptions:
    given: Mapping[str, Any]

    @property
    def named(self) -> bool:
        """Whether the options say which algorithm, and do not only limit the default."""
        return not self.given.keys() <= LIMITS.keys()

    def build(self, default: Algorithm) -> Algorithm:
        """The algorithm named, or else the one that the other options imply, or else `default`."""
        options = dict(self.given)
        if name := options.pop("algorithm", None):
            default = ALGORITHMS[name]()
        elif "criterion" in options:
            default = default if isinstance(default, CART) else CART()
        elif options.keys() & {"confidence", "pruned"}:
            default = default if isinstance(default, J48) else J48()
        if stray := options.keys() - fields_dict(type(default)).keys():
            flag = "--unpruned" if min(stray) == "pruned" else f"--{min(stray)}"
            raise click.UsageError(f"{flag} does not apply to {type(default).__name__}.")
        return evolve(default, **options)


def amount(typed: str) -> float:
    """A number that stays an int if it was typed as one."""
    return int(typed) if typed.lstrip("-").isdigit() else float(typed)


LIMITS: Mapping[str, tuple[Callable[[str], float], str]] = {
    "max_depth": (int, "The most tests on a path."),
    "max_leaves": (int, "The most leaves; the best splits are made first."),
    "min_leaf": (amount, "The fewest rows in a branch."),
    "min_split": (amount, "The fewest rows in a node that is split."),
    "min_gain": (amount, "The least drop in impurity for a split."),
}
ALGORITHM_NAME = click.Choice(list(ALGORITHMS), case_sensitive=False)
CRITERION = click.Choice(["gini", "entropy"])

# `settings`: the keywords of `read_features`
file_options = grouped("settings", dict, *_FILE)
# `source`: a DataOptions
data_options = grouped("source", DataOptions, *_COLUMNS, *_FILE)
# `choice`: an AlgorithmOptions
algorithm_options = grouped(
    "choice",
    AlgorithmOptions,
    click.option("-a", "--algorithm", type=ALGORITHM_NAME, help="How tests are chosen."),
    click.option("--criterion", type=CRITERION, help="CART's impurity. [default: gini]"),
    click.option("--confidence", type=float, metavar="P", help="J48 prunes more if it is lower."),
    click.option(
        "--unpruned", "pruned", flag_value=False, default=None, help="J48 without its pruning."
    ),
    *(
        click.option(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=meaning)
        for name, (kind, meaning) in LIMITS.items()
    ),
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
output_option = click.option("-o", "--output", metavar="PATH", help="Write to a file.")
