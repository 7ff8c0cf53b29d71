"""Whatever a builder returns, as a tree."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from numbers import Real

from attrs import evolve

from functree.data.column import Categorical, Numeric
from functree.data.dataset import Dataset
from functree.data.task import features_for
from functree.oracle.readers.nested import from_dict
from functree.oracle.readers.scikit import from_sklearn, from_sklearn_forest
from functree.values.algorithm import Algorithm, Regression
from functree.values.forest import Forest, Model, trees_of
from functree.values.split import Categories, Split, Threshold
from functree.values.summary import Schema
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


def with_names(model: Model[Hashable], features: Sequence[str]) -> Model[Hashable]:
    """A model without names of its own reads the features by position."""
    unnamed = tuple(f"x{i}" for i in range(len(features)))
    if model.schema.features != unnamed or set(features) & set(unnamed):
        return model
    names = dict(zip(unnamed, features, strict=True))
    formats = tuple(evolve(f, name=names.get(f.name, f.name)) for f in model.schema.formats)
    schema = evolve(model.schema, features=tuple(features), formats=formats)
    trees = tuple(
        _rebuilt(tree, schema, lambda split: evolve(split, feature=names[split.feature]))
        for tree in trees_of(model)
    )
    return evolve(model, trees=trees) if isinstance(model, Forest) else trees[0]


def in_terms_of(
    tree: Tree[Hashable], data: Dataset[Hashable], algorithm: Algorithm
) -> Tree[Hashable]:
    """In the data's terms. A threshold between the two values of a categorical feature is a test of
    those categories, and Weka's on dates counts milliseconds.
    """
    columns = {column.name: column for column in features_for(data, algorithm)}

    def converted(split: Split) -> Split:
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

    [tree] = trees_of(with_names(tree, list(columns)))
    return _rebuilt(tree, tree.schema, converted)


def _rebuilt(
    tree: Tree[Hashable], schema: Schema[Hashable], converted: Callable[[Split], Split]
) -> Tree[Hashable]:
    return assemble(
        Leaf(summary)
        if isinstance(top, Leaf)
        else (converted(top.split), len(top.children), summary)
        for top in subtrees(tree)
        for summary in [evolve(top.summary, schema=schema)]
    )
