"""Colour, aligned tables and progress. Users' text must have been through `shown` by now."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import click

from functree.cli.messages import respelt
from functree.explaining.alignment import in_columns
from functree.exports.text import text_lines
from functree.values.errors import FunctreeWarning
from functree.values.tree import Tree

_STYLES = {
    "guide": "2",
    "feature": "36",
    "label": "1;32",
    "evidence": "2",
    "note": "2",
    "heading": "1",
}
_QUIET_SECONDS = 1.0


def is_terminal() -> bool:
    return bool(sys.stdout) and sys.stdout.isatty()


def styled(role: str, text: str) -> str:
    wanted = is_terminal() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[role]}m{text}\x1b[0m" if wanted and role in _STYLES else text


def say(*paragraphs: Iterable[str]) -> None:
    """Print lines, with an empty one between paragraphs."""
    click.echo("\n\n".join(filter(None, map("\n".join, paragraphs))))


@contextmanager
def noting() -> Iterator[list[str]]:
    """Gives a list that gathers the warnings raised within, once each, in the command's words."""
    notes: list[str] = []

    def gather(message: Warning | str, *_: object, **__: object) -> None:
        if (note := respelt(str(message))) not in notes:
            notes.append(note)

    with warnings.catch_warnings(action="always", category=FunctreeWarning):
        warnings.showwarning = gather
        yield notes


def note_lines(notes: Iterable[str]) -> list[str]:
    return [styled("note", f"Note: {note}") for note in notes]


def say_aside(notes: Iterable[str]) -> None:
    """On standard error, where standard output is for another program."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)


def drawn(
    tree: Tree[Hashable], max_depth: int | None = None, positive: Hashable = None
) -> list[str]:
    lines = text_lines(tree, max_depth=max_depth, positive=positive)
    return ["".join(styled(span.role, span.text) for span in line) for line in lines]


def aligned(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, left: Collection[int] = (0,)
) -> list[str]:
    """The lines of a table whose columns are flush right, except those numbered in `left`."""
    top, *lines = in_columns([header, *rows], left)
    return [styled("heading", top), *lines]


@contextmanager
def progress(task: str) -> Iterator[Callable[[float], None]]:
    """Gives a callback for the share done, which a terminal shows once the work proves slow."""
    share = 0.0
    started, finished = time.monotonic(), threading.Event()

    def advance(done: float) -> None:
        nonlocal share
        share = done

    def draw() -> None:
        if finished.wait(_QUIET_SECONDS):
            return
        while not finished.is_set():
            bar = f" {'█' * round(20 * share):░<20} {share:.0%}" if share else ""
            seconds = time.monotonic() - started
            click.echo(f"\r{task}{bar} {seconds:.0f} s\x1b[K", nl=False, err=True)
            finished.wait(0.2)
        click.echo("\r\x1b[K", nl=False, err=True)

    painter = threading.Thread(target=draw, daemon=True)
    if sys.stderr and sys.stderr.isatty():
        painter.start()
    try:
        yield advance
    finally:
        finished.set()
        if painter.is_alive():
            painter.join()
