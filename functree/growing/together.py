"""Growing many small trees of one table, as a thread of a forest does."""

from collections.abc import Iterable
from functools import partial
from threading import Lock
from typing import TypeAlias

from toolz import iterate

from functree.growing.grow import finished, fragments_of
from functree.growing.problem import problem_of, root_of
from functree.growing.ranking import Ranked
from functree.growing.step import first_steps, step
from functree.kernels.types import Ints
from functree.values.algorithm import Algorithm
from functree.values.arrays import Arrays
from functree.workers import Workers

Bootstrap: TypeAlias = tuple[Ints, int]  # the `times` and the `seed` of `grow_arrays`


def grow_together(
    table: Ranked, algorithm: Algorithm, samples: Iterable[Bootstrap], draws: int, turn: Lock
) -> list[Arrays]:
    """`grow_arrays` for each sample. One call grows them all, but for any near ties.

    Threads that prepared trees at once would pass the GIL back and forth, so each takes its `turn`.
    """
    with turn:
        posed = [
            (problem_of(table, algorithm, times, draws, seed), times) for times, seed in samples
        ]
        roots = [root_of(table, problem, times) for problem, times in posed]
    begun, alone, trees = first_steps([problem for problem, _ in posed], roots), Workers(0), []
    for (problem, times), growth in zip(posed, begun, strict=True):
        fragments = fragments_of(0, None, iterate(partial(step, problem, alone), growth))
        trees.append(finished(table, algorithm, problem, times, fragments))
    return trees
