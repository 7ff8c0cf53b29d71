"""python -m tests.benchmarks [WORD ...] runs the races and shapes whose names have any word."""

import sys

from tests.benchmarks.races import RACES
from tests.benchmarks.shapes import SHAPES
from tests.benchmarks.timing import duration, measure


def chosen(named):
    return {k: v for k, v in named.items() if any(word in k for word in sys.argv[1:] or [""])}


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


if races := chosen(RACES):
    header("work", "functree", "peer", "its time", "ratio", "floor", "leaves", "peak MB")
for name, (ours, peers) in races.items():
    mine = measure(ours)
    for peer, (job, floor) in peers.items():
        if (theirs := measure(job)) is None:
            row(name, duration(mine.seconds), peer, "not installed", *[""] * 4)
            continue
        ratio = theirs.seconds / mine.seconds
        row(
            *(name, duration(mine.seconds), peer, duration(theirs.seconds), f"{ratio:.1f}×"),
            f"{floor}×" + (" **missed**" if ratio < floor else ""),
            f"{mine.size} / {theirs.size}" if mine.size else "",
            f"{mine.megabytes:.0f} / {theirs.megabytes:.0f}",
        )

if shapes := chosen(SHAPES):
    header("work", "time", "peak MB", "size")
for name, job in shapes.items():
    result = measure(job)
    row(name, duration(result.seconds), f"{result.megabytes:.0f}", result.size)
