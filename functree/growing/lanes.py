"""Which columns each node of a level may test, in blocks that are searched one at a time."""

import numpy as np
from attrs import frozen

from functree.data.column import Codes, Ints
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem
from functree.workers import blocks


@frozen(eq=False)
class Block:
    """Some lines of ranks to search. Line i holds lane `span.start + i`, or `drawn[i, node]`."""

    span: slice
    drawn: Ints | None = None

    def ranks(self, problem: Problem, cases: Frontier) -> Codes:
        if self.drawn is None:
            return problem.ranks[self.span].take(cases.rows, axis=1, mode="wrap")  # unchecked
        return problem.ranks_at(self.drawn, cases.node, cases.rows)

    @property
    def lines(self) -> int:
        return self.span.stop - self.span.start if self.drawn is None else len(self.drawn)

    def lane(self, line: Ints, node: Ints) -> Ints:
        return line + self.span.start if self.drawn is None else self.drawn[line, node]


def blocks_of(start: int, stop: int, cases: Frontier, drawn: Ints | None) -> list[Block]:
    """The lanes from start to stop, or those of them that each node drew."""
    if start == stop:
        return []
    if drawn is None:
        return list(map(Block, blocks(start, stop, len(cases.rows))))
    lines, within = drawn, (drawn >= start) & (drawn < stop)
    if not within.all():
        lines = np.sort(np.where(within, drawn, -1), axis=0)[::-1][: within.sum(axis=0).max()]
    spans = blocks(0, len(lines), len(cases.rows))
    return [Block(slice(start, stop), lines[span]) for span in spans]
