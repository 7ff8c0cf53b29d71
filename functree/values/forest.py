"""A forest as a value."""

from typing import Generic, TypeAlias, final

from attrs import frozen

from functree.values.pipe import Pipeable
from functree.values.tree import L, L_co, Schema, Tree, require_tree


@final
@frozen(repr=False)
class Forest(Pipeable, Generic[L_co]):
    """Trees with one schema, whose class shares or values are averaged.

    `oob_score` is the accuracy or R² of each training row under the trees that did not see it,
    and None where there was no such row.
    """

    trees: tuple[Tree[L_co], ...]
    oob_score: float | None = None

    @property
    def schema(self) -> Schema[L_co]:
        return self.trees[0].schema

    def __repr__(self) -> str:
        return f"<Forest of {len(self.trees)} trees, oob_score={self.oob_score}>"


Model: TypeAlias = Tree[L] | Forest[L]


def require_model(model: object) -> None:
    if not isinstance(model, Forest):
        require_tree(model, "this")
