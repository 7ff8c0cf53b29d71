"""Timing one contender in a process of its own, so that peak memory is its alone."""

import gc
import multiprocessing
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

_ENOUGH_SECONDS = 3
_MOST_RUNS = 2000


class Result(NamedTuple):
    seconds: float
    megabytes: float
    size: object


@frozen
class Job:
    """`run` is timed. `size` says how large its result is, and `clock` can replace the timer."""

    run: object
    size: object = lambda _: ""
    clock: object = None


def measure(prepare):
    """The fastest of as many runs as fit in three seconds, or None if a peer is not installed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_measure, prepare).result()


def _measure(prepare):
    try:
        job = prepare()
    except ImportError:
        return None
    gc.collect()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, times = _megabytes("VmRSS"), []
    while sum(times) < _ENOUGH_SECONDS and len(times) < _MOST_RUNS:
        start = time.perf_counter()
        result = job.run()
        times.append(job.clock(result) if job.clock else time.perf_counter() - start)
        if len(times) == 1:
            children = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            peak, size = max(_megabytes("VmHWM") - before, children), job.size(result)
        del result
    return Result(min(times), peak, size)


def _megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 0.1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"
