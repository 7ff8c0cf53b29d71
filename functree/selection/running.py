"""Running independent jobs here, on threads, or on anyone's executor, with the same results."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from threading import get_ident
from typing import NamedTuple
lazy from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait

from attrs import evolve, frozen

from functree.growing.grow import Progress
from functree.values.algorithm import require_count, require_progress
from functree.values.errors import OptionError
from functree.workers import Workers, threads_for

BATCHES = 8
# From this many cells one tree keeps every core busy, and several would multiply the memory.
_MOST_CELLS = 1 << 24
_LEVELS = 8


class Pace(NamedTuple):
    """Whether a job may start threads of its own, and where it reports how far it is."""

    threads: bool = False
    progress: Progress | None = None


type Work[J, R] = Callable[[J, Pace], R]


@frozen
class Runner:
    executor: Executor | None
    batches: int
    progress: Progress | None

    def __attrs_post_init__(self) -> None:
        require_progress(self.progress)
        require_count("batches", self.batches, least=1)
        if hasattr(self.executor, "get_executor"):
            raise OptionError("executor is a Dask Client; give its get_executor()")
        if self.executor is not None and not hasattr(type(self.executor), "shutdown"):
            raise OptionError(
                f"executor is {self.executor!r:.60}; give a concurrent.futures.Executor"
            )

    def run[J, R](
        self, begin: Callable[[], Work[J, R]], jobs: Sequence[J], *, cells: int
    ) -> list[R]:
        """Each job's result. `begin` holds the data, and is sent and called once for each batch."""
        if self.executor is not None:
            count, submit = min(self.batches, len(jobs)), self.executor.submit
            # Dask takes equal calls for one task, which an earlier run may have cancelled.
            call = os.urandom(16)
            done = self._gathered(submit(_batch, begin, jobs[i::count], call) for i in range(count))
            return [done[i % count][i // count] for i in range(len(jobs))]
        work = begin()
        effort = cells * len(jobs) * _LEVELS
        if cells < _MOST_CELLS and min(threads_for(effort), len(jobs)) > 1:
            return self._on_threads(work, jobs, effort)
        paces = [Pace(True, partial(self._report, len(jobs), i)) for i in range(len(jobs))]
        return list(map(work, jobs, paces))

    def half(self, which: int) -> Runner:
        """For the first or the second half of the work."""
        return evolve(self, progress=partial(self._report, 2, which))

    def _on_threads[J, R](self, work: Work[J, R], jobs: Sequence[J], effort: int) -> list[R]:
        caller, done, stopped = get_ident(), list[J](), False

        def unless_stopped(_: float) -> None:
            if stopped:
                raise InterruptedError

        def one(job: J) -> R:
            result = work(job, Pace(False, unless_stopped))
            done.append(job)
            if get_ident() == caller and len(done) < len(jobs):
                self._report(len(jobs), len(done), 0)
            return result

        with Workers(effort) as workers:
            try:
                results = workers.map(one, jobs)
            finally:
                stopped = True  # after Ctrl-C, a running tree ends with its current step
        self._report(1, 1, 0)
        return results

    def _gathered[R](self, sending: Iterable[Future[R]]) -> list[R]:
        futures: list[Future[R]] = []
        try:
            futures.extend(sending)
            pending = set(futures)
            while pending:
                # A wait without a timeout is deaf to Ctrl-C once Polars has been imported, and
                # never hears of the futures that a shutdown cancels.
                done, pending = wait(pending, 0.1, FIRST_COMPLETED)
                if any(future.cancelled() for future in futures):
                    raise CancelledError("the executor cancelled the work; was it shut down?")
                for future in done:
                    future.result()  # the first failure ends the run
                if done:
                    self._report(len(futures), len(futures) - len(pending), 0)
            return [future.result() for future in futures]
        finally:
            for future in futures:
                future.cancel()

    def _report(self, jobs: int, done: int, part: float) -> None:
        if self.progress:
            self.progress((done + part) / jobs)


def _batch[J, R](begin: Callable[[], Work[J, R]], jobs: Sequence[J], _call: bytes) -> list[R]:
    work = begin()
    return [work(job, Pace()) for job in jobs]
