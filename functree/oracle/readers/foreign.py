"""Whatever a builder returns, as a tree."""

from collections.abc import Hashable, Mapping
from numbers import Real

from attrs import evolve

from functree.data.column import Categorical, Numeric
from functree.data.dataset import Dataset
from functree.data.task import features_for
from functree.oracle.readers.nested import from_dict
from functree.oracle.readers.scikit import from_sklearn, from_sklearn_forest
from functree.values.algorithm import Algorithm, Regression
from functree.values.forest import Forest, Model
from functree.values.split import Categories, Split, Threshold
from functree.values.tree import Leaf, Node, Tree, assemble, require_tree, subtrees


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


def as_model(source: object) -> Model[Hashable]:
    """A functree or scikit-learn tree or forest, or nested dictionaries."""
    if isinstance(source, Mapping):
        return from_dict(source)
    for model in (source, getattr(source, "tree_", None), getattr(source, "forest_", None)):
        if isinstance(model, Leaf | Node | Forest):
            return model
    if not hasattr(source, "get_params"):
        require_tree(source, "this")
    return from_sklearn_forest(source) if hasattr(source, "bootstrap") else from_sklearn(source)


def in_terms_of(
    tree: Tree[Hashable], data: Dataset[Hashable], algorithm: Algorithm
) -> Tree[Hashable]:
    """In the data's terms. A tree without names of its own reads the features by position, a
    threshold between the two values of a categorical feature is a test of those categories, and
    Weka's on dates counts milliseconds.
    """
    columns = {column.name: column for column in features_for(data, algorithm)}
    unnamed = tuple(f"x{i}" for i in range(len(columns)))
    by_position = tree.schema.features == unnamed and not columns.keys() & unnamed
    names = dict(zip(unnamed, columns, strict=True)) if by_position else {}

    def converted(split: Split) -> Split:
        if split.feature in names:
            split = evolve(split, feature=names[split.feature])
        column = columns.get(split.feature)
        dates = isinstance(column, Numeric) and column.dates
        if isinstance(split, Threshold) and split.comparison == "weka" and dates > split.dates:
            return evolve(split, threshold=split.threshold / 1000, dates=True)
        if not isinstance(split, Threshold) or not isinstance(column, Categorical):
            return split
        known = [value for value in column.categories[:4] if value is not None]
        if len(known) != 2 or not all(isinstance(value, Real) for value in known):
            return split
        first, second = ([v for v in column.categories if split.branch(v) == i] for i in (0, 1))
        groups = tuple(first), tuple(second)
        return Categories(split.feature, groups, split.default) if all(groups) else split

    schema = evolve(tree.schema, features=tuple(columns)) if by_position else tree.schema
    return assemble(
        Leaf(summary)
        if isinstance(top, Leaf)
        else (converted(top.split), len(top.children), summary)
        for top in subtrees(tree)
        for summary in [evolve(top.summary, schema=schema)]
    )
