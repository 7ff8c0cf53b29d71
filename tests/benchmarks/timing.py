"""Timing a race in a process of its own, so that peak memory is its alone."""

import gc
import multiprocessing
import os
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

ENOUGH_SECONDS = 1


@frozen
class Job:
    """`run` is timed, on what `before` gives if there is one. `clock` can replace the timer.

    `visit` looks at all of the result, and gives something whose length or text is its size.
    """

    run: object
    visit: object = None
    clock: object = None
    before: object = None


class Result(NamedTuple):
    seconds: float
    megabytes: float
    visited: float | None = None
    size: object = ""


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(job, *, visit=False):
    """The fastest of as many runs as fit in a second. Memory is what the first run adds."""
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, times, began = _megabytes("VmRSS"), [], time.perf_counter()
    while time.perf_counter() - began < ENOUGH_SECONDS:
        given, result = [job.before()] if job.before else [], None
        start = time.perf_counter()
        result = job.run(*given)
        times.append(job.clock(result) if job.clock else time.perf_counter() - start)
        if len(times) == 1:
            peak = _megabytes("VmHWM") - before
    if not (visit and job.visit):
        return Result(min(times), peak)
    start = time.perf_counter()
    seen = job.visit(result)
    visited = min(times) + time.perf_counter() - start
    return Result(min(times), peak, visited, seen if isinstance(seen, str) else len(seen))


def on_one_core(job):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        return measure(job)
    finally:
        os.sched_setaffinity(0, cores)


def _megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def duration(seconds):
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"
