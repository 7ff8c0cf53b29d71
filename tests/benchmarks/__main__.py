"""python -m tests.benchmarks SEED [WORD ...] runs the races and shapes with any of the words."""

import sys

from tests.benchmarks.races import races
from tests.benchmarks.report import race_row, shape_row
from tests.benchmarks.shapes import SHAPES
from tests.benchmarks.timing import apart


def chosen(name):
    return any(word in name for word in sys.argv[2:] or [""])


def table(titles, rows):
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")
    for cells in rows:
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


table(
    ["work", "functree", "fastest peer", "ratio", "floor", "one thread", "every node visited"],
    (apart(race_row, race) for race in races(int(sys.argv[1])) if chosen(race.name)),
)
table(
    ["work", "time", "peak MB", "size"],
    ([name, *apart(shape_row, job)] for name, job in SHAPES.items() if chosen(name)),
)
