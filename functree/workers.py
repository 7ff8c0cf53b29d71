"""Threads over blocks of a table. NumPy releases the GIL, and no result depends on them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol, TypeVar

import numpy as np

A = TypeVar("A")
B = TypeVar("B")

BLOCK = 1 << 16  # cells worked on at once: few enough for the cache, enough to pay for a thread
_MOST_THREADS = 8


class Workers(Protocol):
    def __call__(self, work: Callable[[A], B], blocks: Sequence[A], /) -> list[B]: ...


def in_turn(work: Callable[[A], B], blocks: Sequence[A], /) -> list[B]:
    return list(map(work, blocks))


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


@contextmanager
def workers(cells: int, *, threads: bool = True) -> Iterator[Workers]:
    """A `map` that suits a table of this many cells."""
    if cells > BLOCK // 8:
        # Once glibc has freed a block this large, it keeps freed memory for reuse. Otherwise
        # every temporary array is fresh pages from the kernel, which doubles the time.
        np.empty(31 << 20, np.uint8)
    if not threads or cells <= BLOCK or cores() == 1:
        yield in_turn
        return
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    def together(work: Callable[[A], B], blocks: Sequence[A], /) -> list[B]:
        return list((pool.map if len(blocks) > 1 else map)(work, blocks))

    pool = ThreadPoolExecutor(min(cores(), _MOST_THREADS))
    try:
        yield together
    finally:
        pool.shutdown(cancel_futures=True)


def blocks(start: int, stop: int, rows: int) -> list[slice]:
    """Runs of columns of about equal length, each with at most BLOCK cells or one column."""
    count = min(stop - start, -(-(stop - start) * rows // BLOCK))
    edges = [start + (stop - start) * i // count for i in range(count)] + [stop]
    return list(map(slice, edges, edges[1:]))


_WORTH_A_THREAD = 1 << 18  # cells of work, about a millisecond


def threads_for(effort: int) -> int:
    """How many threads pay for themselves on this many cells of work."""
    return 1 if effort < 2 * _WORTH_A_THREAD else min(cores(), effort // _WORTH_A_THREAD)


def shares(size: int, effort: int, most: int) -> list[slice]:
    """Equal runs of at most `most` items, as many for each thread."""
    threads = threads_for(effort)
    count = max(1, min(size, -(-size // (most * threads)) * threads))
    return [slice(size * i // count, size * (i + 1) // count) for i in range(count)]


def in_parallel(work: Callable[[A], B], jobs: Sequence[A], effort: int) -> list[B]:
    """`map`, on threads if the effort is worth it. After an error or Ctrl-C, no job is begun."""
    if (threads := min(threads_for(effort), len(jobs))) < 2:
        return list(map(work, jobs))
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(work, jobs))
    finally:
        pool.shutdown(cancel_futures=True)
