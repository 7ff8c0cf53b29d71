"""Why a tree gives the answer it gives."""

from collections.abc import Iterator, Sequence
from typing import Generic, final

from attrs import frozen

from functree.data.source import Row
from functree.explaining.condition import Condition, condition
from functree.explaining.rules import Rule
from functree.explaining.wording import shown, shown_share
from functree.predicting.row import as_mapping, predict, taken
from functree.values.summary import L_co
from functree.values.tree import Leaf, Tree, require_tree


@final
@frozen
class Path(Generic[L_co]):
    """The condition of each branch from the root to a leaf, and the part of the row taking it."""

    conditions: tuple[Condition, ...]
    leaf: Leaf[L_co]
    share: float


@final
@frozen
class Explanation(Generic[L_co]):
    """A prediction and its path. `J48` spreads a row with missing values over several paths."""

    label: L_co
    paths: tuple[Path[L_co], ...]  # heaviest first

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.paths[0].conditions

    @property
    def leaf(self) -> Leaf[L_co]:
        return self.paths[0].leaf

    def __str__(self) -> str:
        if len(self.paths) == 1:
            return str(Rule(self.conditions, self.leaf))
        parts = (
            f"{shown_share(p.share)} of the row: {Rule(p.conditions, p.leaf)}" for p in self.paths
        )
        return "\n".join([*parts, f"together: {shown(self.label)}"])


def explain[L](tree: Tree[L], row: Row | Sequence[object]) -> Explanation[L]:
    """The prediction for a row, with the tests that it passed on the way."""
    require_tree(tree, "explain")
    paths = sorted(_paths(tree, as_mapping(tree, row)), key=lambda path: -path.share)
    return Explanation(predict(tree, row), tuple(paths))


def _paths[L](tree: Tree[L], row: Row) -> Iterator[Path[L]]:
    pending: list[tuple[Tree[L], tuple[Condition, ...], float]] = [(tree, (), 1.0)]
    while pending:
        top, conditions, share = pending.pop()
        if isinstance(top, Leaf):
            yield Path(conditions, top, share)
        else:
            pending += [
                (top.children[i], (*conditions, condition(top.split, i, top.schema)), share * part)
                for i, part in taken(top, row)[::-1]
            ]
