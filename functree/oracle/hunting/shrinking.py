"""From a failing table to one in which every row, column and cell is needed."""

import time
from collections.abc import Callable, Iterator
from itertools import combinations, count

from attrs import evolve

from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.tables import NEIGHBOURS, traits
from functree.values.cell import sort_key

_SECONDS = 15


def smallest_failure[T](sample: Sample, failure: T, attempt: Callable[[Sample], T | None]) -> T:
    """Takes any simpler table on which `attempt` fails, until there is none or time is up."""
    seen, candidates, deadline = {sample}, _simpler(sample), time.monotonic() + _SECONDS
    while time.monotonic() < deadline and (candidate := next(candidates, None)) is not None:
        if candidate not in seen:
            seen.add(candidate)
            if (again := attempt(candidate)) is not None:
                failure, candidates = again, _simpler(candidate)
    return failure


def _simpler(sample: Sample) -> Iterator[Sample]:
    """The boldest simplifications first."""
    size, names = len(sample.rows), sample.names

    def without(dropped: set[int]) -> Sample:
        return sample.take(i for i in range(size) if i not in dropped)

    for name in names if len(names) > 1 else ():
        yield sample.select([other for other in names if other != name])
    span = size // 2
    while span:
        yield from (without(set(range(start, start + span))) for start in range(0, size, span))
        span //= 2
    yield from _plainer(sample)
    plain = {name: f"x{i}" for i, name in enumerate(names)}
    yield evolve(sample, names=(*plain.values(),), numeric=tuple(plain[n] for n in sample.numeric))
    if sample.weights:
        yield evolve(sample, weights=(1,) * size)
        for i in range(size):
            yield evolve(sample, weights=(*sample.weights[:i], 1, *sample.weights[i + 1 :]))
    distinct = sorted({row: i for i, row in enumerate(sample.rows)}.values())
    for number, most in (2, 16), (3, 8), (4, 8):  # where dropping rows one by one loses the fault
        if size > number and len(distinct) <= most:
            yield from (without(set(some)) for some in combinations(distinct, number))
    for i, row in enumerate(sample.rows):
        for at, cell in enumerate(row):
            values = sorted({other[at] for other in sample.rows}, key=sort_key)
            for value in values[: values.index(cell)][:3]:
                changed = (*row[:at], value, *row[at + 1 :])
                yield evolve(sample, rows=(*sample.rows[:i], changed, *sample.rows[i + 1 :]))


def _plainer(sample: Sample) -> Iterator[Sample]:
    """With the values of one column replaced by more ordinary ones, in the same order."""
    for at, column in enumerate(zip(*sample.rows, strict=True)):
        has = traits(Sample((), tuple(zip(column))))
        if any(isinstance(cell, float) for cell in column):
            yield sample.recoded(at, map(float, count()))
        if "extreme numbers" in has and at < len(sample.names):
            # From two starts, since a midpoint rounds up from every other float.
            yield from (sample.recoded(at, NEIGHBOURS[start:]) for start in (0, 1))
        if "awkward text" in has:
            yield sample.recoded(at, "pqrstuvw")
