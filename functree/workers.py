"""Threads for kernels, which release the GIL. No result depends on how many there are."""

import math
import os
from collections.abc import Callable, Sequence
from threading import serialize_iterator
from typing import Self
lazy from concurrent.futures import ThreadPoolExecutor

# Effort counts units of about 4 ns, the time that growth spends on a cell at one level.
_THREAD_START = 1 << 16
_JOB = 1 << 18  # the effort that is worth handing to a thread at once


def cores() -> int:
    return os.process_cpu_count() or 1


def threads_for(effort: int) -> int:
    """Threads start one after another, so their best number is the root of the effort."""
    worthwhile = math.isqrt(effort // _THREAD_START)
    return min(cores(), worthwhile) if worthwhile > 1 else 1


class Workers:
    """As many threads as the effort is worth. After an error or Ctrl-C, no job is begun."""

    def __init__(self, effort: int) -> None:
        self.threads = threads_for(effort)
        self._pool: ThreadPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def map[A, B](self, work: Callable[[A], B], jobs: Sequence[A]) -> list[B]:
        """The calling thread takes jobs too, so it is at work while the others are waking."""
        if self.threads == 1 or len(jobs) < 2:
            return list(map(work, jobs))
        if self._pool is None:
            self._pool = ThreadPoolExecutor(self.threads - 1)
        waiting, results = list(enumerate(jobs)), dict[int, B]()
        turns = serialize_iterator(waiting)

        def take_jobs() -> None:
            try:
                for i, job in turns:
                    results[i] = work(job)
            finally:
                waiting.clear()

        others = [self._pool.submit(take_jobs) for _ in range(min(self.threads, len(jobs)) - 1)]
        take_jobs()
        for other in others:
            other.result()
        return [results[i] for i in range(len(jobs))]


def in_parallel[A, B](work: Callable[[A], B], jobs: Sequence[A], effort: int) -> list[B]:
    """As `map`, with the first job's error if several fail. Small jobs go many at a time."""
    if len(jobs) < 2 or threads_for(effort) == 1:
        return list(map(work, jobs))

    def attempt(run: slice) -> list[B] | Exception:
        try:
            return list(map(work, jobs[run]))
        except Exception as error:
            return error

    with Workers(effort) as workers:
        done = workers.map(attempt, blocks(len(jobs), effort, max(1, len(jobs) * _JOB // effort)))
    results: list[B] = []
    for run in done:
        if isinstance(run, Exception):
            raise run
        results += run
    return results


def blocks(size: int, effort: int, most: int) -> list[slice]:
    """Equal runs of at most `most` items, as many for each thread."""
    threads = threads_for(effort)
    return slices(size, max(1, min(size, -(-size // (most * threads)) * threads)))


def slices(size: int, count: int) -> list[slice]:
    return [slice(size * i // count, size * (i + 1) // count) for i in range(count)]
