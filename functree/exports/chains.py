"""A tree as chains of tests, so that a program made from it is hardly nested.

In `if a: ...; if b: ...; return c`, one branch of each test carries on at the same level. Where
that is always the most deeply nested branch, n leaves need at most log2(n) levels.
"""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

from functree.values.split import Known, Split
from functree.values.tree import Leaf, Node, Tree, fold

# A test, and the branches that leave the chain there.
Link: TypeAlias = tuple[Split, tuple[tuple[int, "Chain"], ...]]


class Chain(NamedTuple):
    """The links from the first to the last, and the leaf for rows that leave at none.

    `number` is that leaf's place in `leaves`, from 1, and `answer` is what the program gives there.
    """

    links: tuple[Link, ...]
    end: Leaf[Hashable]
    number: int
    answer: Hashable


_End: TypeAlias = tuple[Leaf[Hashable], int, Hashable]
_Growing: TypeAlias = tuple[int, list[Link], _End]  # nesting, and links from the last


def chained(tree: Tree[Hashable], answers: Sequence[Hashable]) -> Chain:
    """With an answer for each of `leaves`. O(nodes)."""
    last_first = reversed(list(enumerate(answers, 1)))

    def leaf(leaf: Leaf[Hashable]) -> _Growing:
        return 0, [], (leaf, *next(last_first))

    def node(node: Node[Hashable], below: tuple[_Growing, ...]) -> _Growing:
        # On a tie the default branch carries on, as its condition is the longest to write.
        default = None if isinstance(node.split, Known) else node.split.default
        main = max(range(len(below)), key=lambda i: (below[i][0], i == default, i))
        nesting, links, end = below[main]
        others = [(i, side) for i, side in enumerate(below) if i != main]
        links.append((node.split, tuple((i, _finished(side)) for i, side in others)))
        return max([nesting, *(side[0] + 1 for _, side in others)]), links, end

    return _finished(fold(tree, leaf, node))


def _finished(growing: _Growing) -> Chain:
    _, links, end = growing
    return Chain(tuple(reversed(links)), *end)
