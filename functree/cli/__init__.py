"""The `functree` command. Every failure is one line on standard error."""

import errno
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from functree.cli.messages import one_line, respelt
from functree.values.errors import FunctreeError

# Each command's module is imported only when it runs, which keeps start-up short.
_MODULES = {
    "fit": "training",
    "tune": "tuning",
    "forest": "training",
    "cross-validate": "training",
    "evaluate": "evaluate",
    "gains": "gains",
    "predict": "predict",
    "show": "models",
    "rules": "models",
    "export": "models",
    "audit": "oracle",
    "check": "oracle",
    "vectors": "oracle",
    "survey": "oracle",
    "probes": "deployed",
    "compare": "deployed",
    "diff": "deployed",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"functree.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="functree")
def functree() -> None:
    """Grow, read and check exact decision trees. Start with: functree fit FILE"""


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.exit(run(sys.argv[1:] if arguments is None else arguments))


def run(arguments: Sequence[str]) -> int:
    """The exit status: 0, 1 for bad input, 2 for bad usage, or 128 plus a signal's number."""
    try:
        try:
            with functree.make_context("functree", list(arguments or ["--help"])) as context:
                functree.invoke(context)
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "functree"
        return _fail(f"{error.format_message()} See '{command} --help'.", error.exit_code)
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except FunctreeError as error:
        return _fail(respelt(str(error)), 1)
    except KeyboardInterrupt, click.Abort:
        return _fail("interrupted", 130)
    except MemoryError:
        return _fail("out of memory; use fewer rows, or give --max-depth or --ignore", 1)
    except OSError as error:
        # Python flushes standard output again on its way out, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return 141 if error.errno == errno.EPIPE else _fail(str(error), 1)
    return 0


def _fail(message: str, status: int) -> int:
    click.echo(f"functree: {one_line(message)}", err=True)
    return status
