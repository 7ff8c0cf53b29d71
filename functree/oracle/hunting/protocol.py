"""A builder in any language: one JSON table on standard input, one JSON tree on standard output."""

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Hashable, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import final

from attrs import asdict, field, frozen

from functree.oracle.hunting.trial import Misbehaved
from functree.oracle.readers.nested import from_json_keys
from functree.oracle.readers.weka import from_weka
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
        "algorithm": settings | asdict(algorithm),
        "names": names,
        "numeric": numeric,
        "rows": rows,
        "weights": weights,
        "alpha": alpha,
    }


def tree_in(text: str) -> object:
    """The tree in JSON, functree's or nested objects, or in Weka's output, as `audit` takes it."""
    try:
        document = json.loads(text, object_pairs_hook=from_json_keys)
    except RecursionError:
        raise ModelError("the JSON is nested too deeply; use functree's flat format") from None
    except FunctreeError:
        raise
    except ValueError as error:
        if text.lstrip()[:1] in '{["':
            raise ModelError(f"the tree is not valid JSON: {error}; give all of it") from None
        return from_weka(text)
    ours = isinstance(document, dict) and document.get("format") == "functree"
    return from_json(text, forest=False) if ours else document


@final
@frozen
class Program:
    """A builder for `check` that runs a command once for each table, for at most `seconds`."""

    command: tuple[str, ...] = field(converter=tuple[str, ...])
    algorithm: Algorithm
    seconds: float = 10

    def __attrs_post_init__(self) -> None:
        if not self.command or shutil.which(self.command[0]) is None:
            name = self.command[0] if self.command else ""
            raise OptionError(f"no program is named {name!r}; give one that can be run")
        if not 0 < self.seconds <= 86400:
            raise OptionError(f"the time limit is {self.seconds}; give seconds, from 0 to 86400")

    def __call__(
        self,
        rows: Sequence[Sequence[Hashable]],
        names: Sequence[str],
        *,
        weights: Sequence[float] | None = None,
        alpha: float | None = None,
    ) -> object:
        output = self._run(json.dumps(request(self.algorithm, rows, names, weights, alpha)))
        try:
            return tree_in(output)
        except FunctreeError as error:
            raise Misbehaved(f"the output {output!r:.200}, in which {error}") from None

    def _run(self, text: str) -> str:
        # Files, unlike pipes, cannot fill up or be held open by the program's children.
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
            given.write(f"{text}\n".encode())
            given.seek(0)
            try:
                process = subprocess.Popen(
                    self.command, stdin=given, stdout=output, stderr=errors, start_new_session=True
                )
            except OSError as error:
                raise Misbehaved(f"the program does not start: {error}") from None
            try:
                self._wait(process, [output.fileno(), errors.fileno()])
            finally:
                with suppress(OSError, AttributeError):  # Windows has no process groups
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                process.wait()
            output.seek(0)
            errors.seek(0)
            if process.returncode:
                said = errors.read(_MOST_BYTES).decode(errors="replace").strip()[-600:]
                raise Misbehaved(f"exit status {process.returncode}, after {said!r}")
            return output.read(_MOST_BYTES).decode(errors="replace")

    def _wait(self, process: "subprocess.Popen[bytes]", files: list[int]) -> None:
        deadline = time.monotonic() + self.seconds
        while process.poll() is None:
            if time.monotonic() > deadline:
                raise Misbehaved(f"no answer within {self.seconds:g} s")
            if any(os.fstat(file).st_size > _MOST_BYTES for file in files):
                raise Misbehaved(f"more than {_MOST_BYTES >> 20} MiB of output")
            time.sleep(0.002)
