"""A builder in any language: one JSON table on standard input, one JSON tree on standard output."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
import warnings
from collections.abc import Collection, Hashable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import asdict
from attrs.filters import exclude

from functree.oracle.crashes import Declined, Misbehaved
from functree.oracle.readers.nested import from_json_keys
from functree.oracle.readers.weka import printed_tree
from functree.storage.saving import from_json
from functree.values.algorithm import Algorithm
from functree.values.errors import FunctreeError, ModelError, OptionError

_MOST_BYTES = 1 << 22


def request(
    algorithm: Algorithm,
    rows: Sequence[Sequence[Hashable]],
    names: Sequence[str],
    weights: Sequence[float] | None = None,
    alpha: float | None = None,
) -> dict[str, object]:
    """What a program reads. A column with no value at all is listed as not numeric."""
    numeric = [n for i, n in enumerate(names) if any(isinstance(row[i], float) for row in rows)]
    settings = {"name": type(algorithm).__name__, "criterion": algorithm.criterion}
    return {
        "version": 1,
        "algorithm": settings | asdict(algorithm, filter=exclude("charge")),
        "names": names,
        "numeric": numeric,
        "rows": rows,
        "weights": weights,
        "alpha": alpha,
    }


def tree_in(text: str, features: Collection[str] = ()) -> object:
    """The tree in JSON, functree's or nested objects, or in Weka's output, as `audit` takes it."""
    try:
        document = json.loads(text, object_pairs_hook=from_json_keys)
    except RecursionError:
        raise ModelError("the JSON is nested too deeply; use functree's flat format") from None
    except FunctreeError:
        raise
    except ValueError as error:
        like_weka = re.search(r" (?:=|<=) .*: |^: ", text, re.MULTILINE)
        if not like_weka or re.search(r"""\A\s*[\["]|^\s*\{""", text, re.MULTILINE):
            raise ModelError(
                f"the tree is not valid JSON: {error}; give all of it, and nothing else"
            ) from None
        with warnings.catch_warnings(action="ignore"):  # they concern probabilities alone
            return printed_tree(text, features)
    ours = isinstance(document, dict) and document.get("format") == "functree"
    return from_json(text, forest=False) if ours else document


class Program:
    """A builder that runs a command, which has at most `seconds` for each table.

    With `keep_alive` one process gets a line for each table and answers with a line. It is started
    again after a failure, and stopped by `close`.
    """

    def __init__(
        self,
        command: Sequence[str],
        algorithm: Algorithm,
        seconds: float,
        *,
        keep_alive: bool = False,
    ):
        if shutil.which(command[0]) is None:
            raise OptionError(f"no program is named {command[0]!r}; give one that can be run")
        if not 0 < seconds <= 86400:
            raise OptionError(f"the time limit is {seconds}; give seconds, from 0 to 86400")
        self.command, self.algorithm, self.seconds = tuple(command), algorithm, seconds
        self.keep_alive, self._cleanup = keep_alive, ExitStack()
        self._process: subprocess.Popen[bytes] | None = None

    def __call__(
        self,
        rows: Sequence[Sequence[Hashable]],
        names: Sequence[str],
        *,
        weights: Sequence[float] | None = None,
        alpha: float | None = None,
    ) -> object:
        line, output = json.dumps(request(self.algorithm, rows, names, weights, alpha)), None
        try:
            output = self._exchange(line)
        finally:
            if output is None or not self.keep_alive:
                self.close()
        try:
            tree = tree_in(output, names)
        except FunctreeError as error:
            self.close()  # what it writes next would be taken for the next answer
            raise Misbehaved(f"the output {output!r:.200}, in which {error}", "output") from None
        if isinstance(tree, dict) and isinstance(tree.get("declined"), str):
            raise Declined
        return tree

    def close(self) -> None:
        self._process = None
        self._cleanup.close()

    def _start(self) -> subprocess.Popen[bytes]:
        # Files, unlike pipes, cannot fill up or be held open by the program's children.
        folder = Path(self._cleanup.enter_context(TemporaryDirectory()))
        with open(folder / "output", "wb") as output, open(folder / "errors", "wb") as errors:
            try:
                process = subprocess.Popen(
                    self.command,
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=errors,
                    start_new_session=True,
                )
            except OSError as error:
                raise Misbehaved(f"the program does not start: {error}", "start") from None
        self._output, self._errors = (
            self._cleanup.enter_context((folder / name).open("rb")) for name in ("output", "errors")
        )
        self._cleanup.callback(_kill, self._cleanup.enter_context(process))
        return process

    def _exchange(self, line: str) -> str:
        process = self._process = self._process or self._start()
        assert process.stdin
        os.set_blocking(process.stdin.fileno(), False)
        with suppress(OSError):  # it has ended, as the loop below will find
            process.stdin.write(f"{line}\n".encode())
        if not self.keep_alive:
            process.stdin.close()
        output, errors, deadline = b"", b"", time.monotonic() + self.seconds
        while True:
            status = process.poll()
            output += self._output.read(_MOST_BYTES)
            errors += self._errors.read(_MOST_BYTES)
            if status:
                said = errors.decode(errors="replace").strip()
                if len(said) > 800:  # some languages put the message first, and some last
                    said = f"{said[:400]} … {said[-400:]}"
                raise Misbehaved(f"exit status {status}, after {said!r}", f"status {status}")
            if max(len(output), len(errors)) >= _MOST_BYTES:
                raise Misbehaved(f"more than {_MOST_BYTES >> 20} MiB of output", "output")
            if status == 0 and self.keep_alive and not output.strip():
                raise Misbehaved("it ended without an answer; it must read every line", "ended")
            if status == 0 or (self.keep_alive and output.lstrip().endswith(b"\n")):
                return output.decode(errors="replace")
            if time.monotonic() > deadline:
                hint = "; it must write a line for each table, and flush it" * self.keep_alive
                raise Misbehaved(f"no answer within {self.seconds:g} s{hint}", "time")
            time.sleep(0.001)


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError, AttributeError):  # Windows has no process groups
        os.killpg(process.pid, signal.SIGKILL)
    process.kill()
