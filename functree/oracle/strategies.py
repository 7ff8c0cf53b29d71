"""Hypothesis strategies that aim at ties, XOR, repeated rows, missing values and awkward floats."""

import math
from collections.abc import Hashable, Sequence
from typing import TypedDict, Unpack, get_args

from attrs import evolve

from functree.data.building import dataset
from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.data.source import Row
from functree.growing.grow import grow
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.tables import GREEDY as GREEDY
from functree.oracle.hunting.tables import Extremes, Tables, Weights
from functree.oracle.shapes import built_tree
from functree.values.algorithm import CART, J48, Algorithm, Regression, RegressionCriterion
from functree.values.errors import FunctreeError
from functree.values.tree import Node, Tree

try:
    from hypothesis import strategies as st
except ImportError:
    raise FunctreeError(
        'the strategies need Hypothesis; run pip install ".[oracle]" in the checkout'
    ) from None

ALL: tuple[Algorithm, ...] = (*GREEDY, J48(), J48(pruned=False))
REGRESSIONS: tuple[Algorithm, ...] = tuple(
    Regression(criterion=name) for name in get_args(RegressionCriterion)
)


class Options(TypedDict, total=False):
    """All are on by default except `weights` and `regression`, for up to 30 rows and 4 features."""

    numbers: bool
    categories: bool
    missing: bool
    weights: Weights
    regression: bool
    classes: int
    extremes: Extremes
    largest: float
    max_rows: int
    max_features: int


def samples(**options: Unpack[Options]) -> st.SearchStrategy[Sample]:
    """The plain tables that `check` gives to a builder."""
    return st.randoms(use_true_random=False).map(Tables(**options).drawn)


def datasets(**options: Unpack[Options]) -> st.SearchStrategy[Dataset[Hashable]]:
    """The same tables, as datasets."""
    return samples(**options).map(Sample.dataset)


@st.composite
def algorithms(
    draw: st.DrawFn, *, among: Sequence[Algorithm] = ALL, limits: bool = True
) -> Algorithm:
    """One of `among`, often with some limits. `J48` gets only the one that Weka has."""
    algorithm = draw(st.sampled_from(among))
    choices: dict[str, Sequence[float]] = {"min_leaf": (2, 3, 1, 1.5)}
    if not isinstance(algorithm, J48):
        choices |= {
            "max_depth": (1, 2, 3, 0),
            "max_leaves": (2, 3, 4, 6, 1),
            "min_split": (3, 4, 6),
            "min_gain": (0.125, 0.5, 0.01, 1),
        }
    chosen = draw(st.lists(st.sampled_from(list(choices)), max_size=2 if limits else 0))
    changes = {name: draw(st.sampled_from(choices[name])) for name in chosen}
    return evolve(algorithm, **changes)  # type: ignore[arg-type]


@st.composite
def problems(
    draw: st.DrawFn,
    *,
    among: Sequence[Algorithm] = ALL,
    limits: bool = True,
    weights: Weights = True,
    max_rows: int = 30,
    counts: bool = False,
    ordered: bool = False,
    monotone: bool = False,
) -> tuple[Dataset[Hashable], Algorithm]:
    """A dataset with an algorithm that suits its target. About half are weighted.

    If asked for, about half also have counts, ordered levels, or monotone features.
    """
    algorithm = draw(algorithms(among=among, limits=limits))
    signed = monotone and algorithm.subsets and draw(st.booleans())
    sample = draw(
        samples(
            regression=isinstance(algorithm, Regression),
            weights=draw(st.booleans()) and weights,
            classes=2 if signed else 4,
            max_rows=max_rows,
        )
    )
    table = dict(zip((*sample.names, "target"), zip(*sample.rows, strict=True), strict=True))
    if algorithm.criterion == "poisson":
        table["target"] = tuple(map(abs, table["target"]))
    levels = {
        name: draw(st.permutations(sorted({*table[name], "absent"} - {None})))
        for name in sample.categorical
        if ordered and draw(st.booleans())
    }
    cases = st.lists(st.integers(1, 3), min_size=len(sample.rows), max_size=len(sample.rows))
    data = dataset(
        table,
        numeric=sample.numeric,
        categorical=sample.categorical,
        ordered=levels,
        weights=sample.weights,
        counts=draw(st.none() | cases) if counts else None,
    )
    if signed and isinstance(algorithm, CART | Regression):
        signs = {name: draw(st.sampled_from([1, -1, 0])) for name in (*sample.numeric, *levels)}
        algorithm = evolve(algorithm, monotone=signs)
    return data, algorithm


def trees(
    *, among: Sequence[Algorithm] = ALL, weights: Weights = True, max_rows: int = 30
) -> st.SearchStrategy[Tree[Hashable]]:
    """The trees that functree grows for `problems`."""
    return problems(among=among, weights=weights, max_rows=max_rows).map(lambda p: grow(*p))


@st.composite
def built_trees(
    draw: st.DrawFn, *, regression: bool | None = None, max_leaves: int = 12
) -> Tree[Hashable]:
    """Trees of any shape, made without growing, whose summaries add up.

    Their tests may repeat or contradict those above, gain nothing, or have an empty branch.
    """
    if regression is None:
        regression = draw(st.booleans())
    size = draw(st.sampled_from([n for n in range(1, max_leaves + 1) for _ in range(min(n, 4))]))
    return built_tree(draw(st.randoms(use_true_random=False)), size, regression=regression)


@st.composite
def paths(draw: st.DrawFn, tree: Tree[Hashable]) -> tuple[int, ...]:
    """The path to any subtree."""
    path: list[int] = []
    while isinstance(tree, Node) and draw(st.integers(0, 3)):
        path.append(draw(st.integers(0, len(tree.children) - 1)))
        tree = tree.children[path[-1]]
    return tuple(path)


@st.composite
def rows(draw: st.DrawFn, data: Dataset[Hashable]) -> Row:
    """A row to predict, whose cells are seen, unseen, missing or next to a likely threshold."""
    row: dict[str, Hashable] = {}
    for column in data.columns:
        seen = st.sampled_from(column.cells())
        if not isinstance(column, Numeric):
            row[column.name] = draw(seen | st.sampled_from([None, "unseen", *column.levels]))
        elif column.dates or draw(st.booleans()):
            row[column.name] = draw(seen | st.none())
        else:
            a, b = (draw(st.sampled_from(column.values.tolist())) for _ in range(2))
            middle = a / 2 + b / 2
            beside = [math.nextafter(middle, end) for end in (-math.inf, math.inf)]
            row[column.name] = draw(st.sampled_from([middle, *beside]) | st.floats())
    return row
