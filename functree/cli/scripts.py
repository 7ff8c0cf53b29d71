"""Output for other programs: JSON, and CSV in which text stays text."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum

import click

from functree.cli.terminal import is_terminal
from functree.storage.atomic import write_text

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠](?!(?<=[-+])[\d.]*\Z)")
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def json_text(value: object) -> str:
    """Standard JSON on one line. A number that is not finite becomes null."""
    return _escaped(json.dumps(_plain(value), ensure_ascii=False)) + "\n"


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front.

    >>> csv_text([["=1+1", -2, "-2", "-", "a;=b"]])
    '"\\'=1+1",-2,"-2","-","a;=b"\\n'
    """
    text = io.StringIO()
    sparing = csv.writer(text, lineterminator="\n")
    quoting = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        cells = [f"'{c}" if isinstance(c, str) and _FORMULA.match(c) else c for c in row]
        # Some spreadsheets would cut an unquoted cell at these, and run what follows.
        cut = any(isinstance(cell, str) and re.search("[;\t\r]", cell) for cell in cells)
        (quoting if cut else sparing).writerow(cells)
    return text.getvalue()


def deliver(text: str, path: str | None = None) -> None:
    """To a file, whole or not at all, or else to standard output."""
    if path is None or path == "-":
        click.echo(_escaped(text) if is_terminal() else text, nl=False, color=True)
    else:
        write_text(path, text)


def require_apart(path: str | None, *inputs: str) -> None:
    """Refuse early what would fail, or destroy an input, once the work is done."""
    if path is None or path == "-":
        return
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(path) or "."):
        reason = "it is a folder" if os.path.isdir(path) else "its folder does not exist"
        raise click.ClickException(f"cannot write {path!r}: {reason}; choose another path")
    if os.path.isfile(path) and any(_is_file(given, path) for given in inputs):
        raise click.ClickException(f"{path!r} is also the input; write to another path")


def _is_file(given: str, path: str) -> bool:
    """Whether the input is that file, as standard input may be too."""
    try:
        return os.path.samestat(os.stat(0 if given == "-" else given), os.stat(path))
    except OSError:
        return False


def _escaped(text: str) -> str:
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _plain(value: object) -> object:
    match value:
        case Enum():
            return value.name
        case float():
            return value if math.isfinite(value) else None
        case None | int() | str():
            return value
        case Mapping():
            return {str(_plain(key)): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
    return str(value)
