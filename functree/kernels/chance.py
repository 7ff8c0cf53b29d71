"""A forest's random draws. Each is a hash of a seed and a place, so there is no state to share."""

import numpy as np

from functree.kernels.records import OpenNode, Problem
from functree.kernels.types import Ints

__all__ = ["resampled"]


def resampled(seed: int, rows: Ints, copies: Ints, size: int) -> Ints:
    """How often a bootstrap draws each of `size` rows, if these ones have so many copies."""
    total = 0
    for count in copies:
        total += int(count)
    row_of, first = np.empty(total, np.int32), 0
    for i in range(len(rows)):
        row_of[first : first + copies[i]] = rows[i]
        first += int(copies[i])
    times, key = np.zeros(size, np.int64), mixed(seed + 0x7F4A7C15)
    for draw in range(total):
        times[row_of[mixed(mixed(draw) ^ key) * total >> 32]] += 1
    return times


def drawn_columns(problem: Problem, node: OpenNode) -> list[int]:
    """Floyd's sample, from the tree's seed and the node's place alone."""
    columns, state = len(problem.features), mixed(mixed(problem.parameters.seed) + node.start)
    state = mixed(mixed(state + node.lineage.depth) + node.size)
    drawn = [0] * problem.parameters.draws
    for i in range(len(drawn)):
        last = columns - len(drawn) + i
        column = mixed(state + i * 0x9E3779B9) * (last + 1) >> 32
        for j in range(i):
            column = last if drawn[j] == column else column
        for j in range(i):  # inserts it in order
            drawn[j], column = min(drawn[j], column), max(drawn[j], column)
        drawn[i] = column
    return drawn


def mixed(seed: int) -> int:
    """A hash of 32 bits, whose products fit an int64."""
    x = seed & 0xFFFFFFFF
    x = (x ^ x >> 16) * 0x21F0AAAD & 0xFFFFFFFF
    x = (x ^ x >> 15) * 0x735A2D97 & 0xFFFFFFFF
    return x ^ x >> 15
