"""A tree as chains of tests, so that a program made from it is hardly nested.

In `if a: ...; if b: ...; return c`, one branch of each test carries on at the same level. Where
that is always the most deeply nested branch, n leaves need at most log2(n) levels.
"""

from collections.abc import Hashable, Sequence
from itertools import accumulate

from functree.values.split import Known, Split
from functree.values.summary import Summary
from functree.values.tree import Leaf, Node, Tree, subtrees

# A test, and the branches that leave the chain there, each with the place where its own starts.
type Link = tuple[Split, list[tuple[int, int]]]


class Chains:
    """With an answer for each of `leaves`. A place is a position in `subtrees`. O(nodes)."""

    def __init__(self, tree: Tree[Hashable], answers: Sequence[Hashable]) -> None:
        self._tops = tops = list(subtrees(tree))
        self._answers = answers
        self._numbers = list(accumulate([isinstance(top, Leaf) for top in tops], initial=0))
        self._sizes, self._main, nesting = [1] * len(tops), [0] * len(tops), [0] * len(tops)
        for place in reversed(range(len(tops))):
            if isinstance(top := tops[place], Node):
                below = self._below(place, top)
                deepest = max(depths := [nesting[child] for child in below])
                # On a tie the default branch carries on, as its condition is the longest to write.
                main = None if isinstance(top.split, Known) else top.split.default
                if main is None or depths[main] < deepest:
                    main = len(depths) - 1 - depths[::-1].index(deepest)
                self._main[place], nesting[place] = main, deepest + (depths.count(deepest) > 1)
                self._sizes[place] = below[-1] + self._sizes[below[-1]] - place

    def starting(self, place: int) -> tuple[list[Link], Summary[Hashable], int, Hashable]:
        """The links, then the leaf for rows that leave at none, with its number and answer."""
        links = []
        while isinstance(top := self._tops[place], Node):
            exits = list(enumerate(self._below(place, top)))
            _, place = exits.pop(self._main[place])
            links.append((top.split, exits))
        before = self._numbers[place]
        return links, top.summary, before + 1, self._answers[before]

    def _below(self, place: int, node: Node[Hashable]) -> list[int]:
        below = [child := place + 1]
        for _ in node.children[1:]:
            below.append(child := child + self._sizes[child])
        return below
