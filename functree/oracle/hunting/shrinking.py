"""From a failing table to one in which every row, column and cell is needed."""

import time
from collections.abc import Callable, Iterator
from itertools import combinations

from attrs import evolve

from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.trial import Outcome
from functree.values.cell import sort_key


def shrunk(
    sample: Sample, failure: Outcome, attempt: Callable[[Sample], Outcome], seconds: float
) -> Outcome:
    """Takes any simpler table that fails in the same way, until there is none or time is up."""
    kind, seen = failure.report.findings[0].kind, {sample}
    candidates = _simpler(sample)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and (candidate := next(candidates, None)) is not None:
        if candidate not in seen:
            seen.add(candidate)
            outcome = attempt(candidate)
            if any(finding.kind == kind for finding in outcome.report.findings):
                failure, candidates = outcome, _simpler(candidate)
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
    yield sample.ranked()
    plain = {name: f"x{i}" for i, name in enumerate(names)}
    yield evolve(sample, names=(*plain.values(),), numeric=tuple(plain[n] for n in sample.numeric))
    if sample.weights:
        yield evolve(sample, weights=(1,) * size)
        for i in range(size):
            yield evolve(sample, weights=(*sample.weights[:i], 1, *sample.weights[i + 1 :]))
    if 2 < size <= 16:
        yield from (without(set(pair)) for pair in combinations(range(size), 2))
    for i, row in enumerate(sample.rows):
        for at, cell in enumerate(row):
            values = sorted({other[at] for other in sample.rows}, key=sort_key)
            for value in values[: values.index(cell)][:3]:
                changed = (*row[:at], value, *row[at + 1 :])
                yield evolve(sample, rows=(*sample.rows[:i], changed, *sample.rows[i + 1 :]))
