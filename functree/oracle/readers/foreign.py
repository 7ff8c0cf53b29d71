"""Whatever a builder returns, as a tree."""

from collections.abc import Hashable

from functree.oracle.readers.nested import from_dict
from functree.oracle.readers.scikit import from_sklearn
from functree.values.algorithm import Algorithm, Regression
from functree.values.column import Categorical
from functree.values.dataset import Dataset
from functree.values.forest import Forest, require_tree
from functree.values.task import features_for
from functree.values.tree import Leaf, Node, Tree


def as_tree(source: object, data: Dataset[Hashable], algorithm: Algorithm) -> Tree[Hashable]:
    """A functree tree, a fitted scikit-learn tree, nested dictionaries, or a lone label."""
    if isinstance(wrapped := getattr(source, "tree_", None), Leaf | Node):
        return wrapped
    if isinstance(source, Forest):
        require_tree(source, "audit")
    if isinstance(source, Leaf | Node):
        return source
    if hasattr(source, "get_params"):
        named = hasattr(source, "feature_names_in_")
        return from_sklearn(source, names=None if named else data.features)
    categorical = [c.name for c in features_for(data, algorithm) if isinstance(c, Categorical)]
    return from_dict(
        source,
        names=data.features,
        categorical=categorical,
        regression=isinstance(algorithm, Regression),
    )
