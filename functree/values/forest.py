"""A forest as a value."""

from numbers import Real
from typing import Generic, final

from attrs import field, frozen

from functree.values.errors import ModelError
from functree.values.freezing import as_tuple, freeze
from functree.values.pipe import Pipeable
from functree.values.summary import L_co, Schema
from functree.values.tree import Leaf, Node, Tree, require_tree


@final
@frozen(repr=False)
class Forest(Pipeable, Generic[L_co]):
    """Trees with one schema, whose class shares or values are averaged.

    `oob_score` is the accuracy or R² of each training row under the trees that did not see it,
    and None where there was no such row. `oob_importances` has what each of the schema's features
    did for those rows, and is empty where that is not known.
    """

    trees: tuple[Tree[L_co], ...]
    oob_score: float | None = None
    oob_importances: tuple[float, ...] = field(default=(), kw_only=True)

    def __attrs_post_init__(self) -> None:
        freeze(self, "trees", as_tuple("a forest's trees", self.trees))
        if not self.trees:
            raise ModelError("a forest has no trees; give one or more")
        for number, tree in enumerate(self.trees, 1):
            if not isinstance(tree, Leaf | Node):
                raise ModelError(f"a forest's tree {number} is {tree!r:.60}; give a Leaf or a Node")
            if tree.schema is not self.schema and tree.schema != self.schema:
                raise ModelError(
                    f"a forest's tree {number} differs from the first in its features, labels or "
                    "costs; give trees of one schema"
                )
        if self.oob_score is not None:
            freeze(self, "oob_score", _score("oob_score", self.oob_score))
        given = as_tuple("a forest's oob_importances", self.oob_importances)
        if given and len(given) != len(self.schema.features):
            raise ModelError("a forest's oob_importances need one number for each feature")
        freeze(self, "oob_importances", tuple(_score("importance", each) for each in given))

    @property
    def schema(self) -> Schema[L_co]:
        return self.trees[0].schema

    def __repr__(self) -> str:
        return f"<Forest of {len(self.trees)} trees, oob_score={self.oob_score}>"


type Model[L] = Tree[L] | Forest[L]


def trees_of[L](model: Model[L]) -> tuple[Tree[L], ...]:
    return model.trees if isinstance(model, Forest) else (model,)


def _score(name: str, value: object) -> float:
    if not isinstance(value, Real) or value != value:
        raise ModelError(f"a forest's {name} is {value!r:.60}; give a number")
    return float(value)


def require_model(model: object) -> None:
    if not isinstance(model, Forest):
        require_tree(model, "this")
