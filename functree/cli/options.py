"""Options that several commands share. Each group reaches its command as one value."""

import csv
import os
import sys
from collections.abc import Callable, Hashable, Mapping
from functools import wraps
from typing import IO, Any

import click
from attrs import frozen

from functree.files.opening import File
from functree.files.read import Reading, reading
from functree.values.forest import Model

type Command = Callable[..., None]
type Decorator = Callable[[Command], Command]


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


def _levels(
    _: click.Context, __: click.Parameter, values: tuple[str, ...]
) -> dict[str, list[str]] | None:
    parts = [value.partition("=") for value in values]
    if not all(levels for _, _, levels in parts):
        raise click.BadParameter("give a column and its levels, lowest first, as in size=S,M,L.")
    orders = {name: next(csv.reader([levels], skipinitialspace=True)) for name, _, levels in parts}
    return orders or None


def _columns(flag: str, meaning: str) -> Decorator:
    return click.option(flag, type=text, multiple=True, metavar="COLUMN", help=meaning)


_FILE = (
    click.option("--encoding", metavar="NAME", help="Such as utf-8, cp1251 or shift_jis."),
    click.option("--separator", callback=_separator, metavar="C", help="One character, or tab."),
    click.option("--quotes/--no-quotes", default=None, help="Whether quotes enclose cells."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="The order in dates."),
    click.option(
        "--missing", type=text, multiple=True, metavar="WORD", help="A cell that means missing."
    ),
    click.option("--header/--no-header", default=None, help="Whether the columns have names."),
    click.option("--skip", type=int, metavar="N", help="Lines above the table."),
    click.option("--footer", type=int, metavar="N", help="Lines below the table."),
    click.option("--sheet", type=text, metavar="NAME", help="The sheet of a workbook."),
)
_COLUMNS = (
    click.option(
        "-t", "--target", type=text, metavar="COLUMN", help="What to predict. [default: the last]"
    ),
    _columns("--categorical", "Read this column as categories. Repeat for more."),
    _columns("--numeric", "Read this column as numbers. Repeat for more."),
    _columns("--ignore", "Leave this column out. Repeat for more."),
    click.option("--weights", type=text, metavar="COLUMN", help="How much each row matters."),
    click.option("--counts", type=text, metavar="COLUMN", help="How many cases each row is."),
    click.option("--groups", type=text, metavar="COLUMN", help="Keep related rows in one fold."),
    click.option(
        "--time", type=text, metavar="COLUMN", help="Train on the past, test on the future."
    ),
    click.option(
        "--ordered",
        type=text,
        multiple=True,
        callback=_levels,
        metavar="COLUMN=LOW,...,HIGH",
        help="The order of a column's categories. Repeat for more.",
    ),
)


@frozen
class DataOptions:
    given: Mapping[str, Any]

    def read(self, path: str, like: Model[Hashable] | None = None) -> Reading:
        return reading(opened(path), like=like, **self.given)


# `settings`: the keywords of `read_features`
file_options = grouped("settings", dict, *_FILE)
# `source`: a DataOptions
data_options = grouped("source", DataOptions, *_COLUMNS, *_FILE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
output_option = click.option("-o", "--output", metavar="PATH", help="Write to a file.")
