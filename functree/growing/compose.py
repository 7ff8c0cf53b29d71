"""Growing a tree by the caller's own choice of tests."""

from collections.abc import Callable, Hashable
from typing import Literal, NamedTuple, overload

import numpy as np
from attrs import evolve

from functree.data.column import Categorical, Column, Numeric, code_type
from functree.data.dataset import Dataset, require_dataset
from functree.data.task import features_for
from functree.growing.parts import partition, summarise
from functree.kernels.charge import MOST_PLAIN_CATEGORIES
from functree.trees.limits import limited
from functree.trees.unfold import Sprout, unfold
from functree.values.algorithm import ID3, J48, Algorithm, Regression, require_algorithm
from functree.values.errors import OptionError
from functree.values.flatten import arrays_of
from functree.values.functions import require_function
from functree.values.nodes import tree_at
from functree.values.split import Split
from functree.values.summary import Summary
from functree.values.tree import Leaf, Tree

type Choose[L] = Callable[[Dataset[L], int], Split | None]

_MOST_IDLE_TESTS = 100
_ROUNDING = 1e-12


class _Seed[L](NamedTuple):
    data: Dataset[L]
    summary: Summary[L]
    depth: int = 0
    idle: int = 0  # how many of the tests just above have kept all these rows together


@overload
def grow_with[L](data: Dataset[L], algorithm: Regression, choose: Choose[L]) -> Tree[float]: ...
@overload
def grow_with[L](data: Dataset[L], algorithm: Algorithm, choose: Choose[L]) -> Tree[L]: ...
def grow_with[L](data: Dataset[L], algorithm: Algorithm, choose: Choose[L]) -> Tree[Hashable]:
    """The tree whose tests are `choose(the rows at a node, its depth)`, with None for a leaf.

    The algorithm gives the summaries and the limits. `choose` is not asked about rows that are pure
    or that a limit stops, and a test that leaves a branch below `min_leaf` counts as None.
    """
    require_dataset(data)
    require_algorithm(algorithm)
    require_function("choose", choose, "a dataset and a depth")
    if isinstance(algorithm, J48) or algorithm.monotone:
        raise OptionError(
            f"{algorithm!r} does more than choose each test, so grow_with cannot follow it; "
            "give ID3, C45, or CART or Regression without monotone"
        )

    def step(seed: _Seed[L]) -> Sprout[L, _Seed[L]]:
        rows, summary, depth, idle = seed
        if not rows or why_leaf(rows, algorithm, depth):
            return Leaf(summary)
        if (split := choose(as_part_of(data, rows, algorithm), depth)) is None:
            return Leaf(summary)
        if idle >= _MOST_IDLE_TESTS:
            raise OptionError(
                f"choose never ends the branch at depth {depth - idle}: its next {idle} tests "
                f"separate none of its {len(rows)} rows; return None for a leaf"
            )
        below = [
            _Seed(
                part,
                summarise(part, algorithm) if part else emptied(summary),
                depth + 1,
                idle + 1 if len(part) == len(rows) else 0,
            )
            for part in partition(rows, split)
        ]
        if min(each.summary.weight for each in below) < algorithm.min_leaf * (1 - _ROUNDING):
            return Leaf(summary)
        return split, below, summary

    tree = unfold(_Seed(settled(data, algorithm), summarise(data, algorithm)), step)
    return tree_at(limited(arrays_of(tree), algorithm))


def settled[L](data: Dataset[L], algorithm: Algorithm) -> Dataset[L]:
    """With each column of the kind that the algorithm takes it for, in any part of the rows too."""
    if not isinstance(algorithm, ID3):
        return data
    columns = features_for(data, algorithm)
    return evolve(
        data,
        columns=tuple(evolve(c, declared=True) if isinstance(c, Numeric) else c for c in columns),
    )


def as_part_of[L](whole: Dataset[L], rows: Dataset[L], algorithm: Algorithm) -> Dataset[L]:
    """A charge depends on whether a column has many categories in the whole table, not a node."""
    if isinstance(algorithm, J48) or not algorithm.charge:
        return rows

    def widened(column: Column, full: Column) -> Column:
        if isinstance(column, Numeric) or isinstance(full, Numeric):
            return column
        if not len(column.categories) <= MOST_PLAIN_CATEGORIES < len(full.categories):
            return column
        enough = {*column.categories, *full.categories[: MOST_PLAIN_CATEGORIES + 1]}
        return with_categories(column, tuple(filter(enough.__contains__, full.categories)))

    return evolve(rows, columns=tuple(map(widened, rows.columns, whole.columns)))


def with_categories(column: Categorical, categories: tuple[Hashable, ...]) -> Categorical:
    """Coded into these categories, of which some do not occur."""
    codes = np.array(list(map(categories.index, column.categories)), code_type(len(categories)))
    return evolve(column, buffer=codes[column.codes].tobytes(), categories=categories)


def why_leaf[L](
    data: Dataset[L], algorithm: Algorithm, depth: int
) -> Literal["pure", "max_depth", "min_split"] | None:
    """What ends a branch before any test is tried."""
    target = data.target
    if (
        target.values.min() == target.values.max()
        if isinstance(target, Numeric)
        else len(target.categories) < 2
    ):
        return "pure"
    if algorithm.max_depth is not None and depth >= algorithm.max_depth:
        return "max_depth"
    return "min_split" if data.row_weights.sum() < algorithm.min_split * (1 - _ROUNDING) else None


def emptied[L](parent: Summary[L]) -> Summary[L]:
    """Of a branch that gets no rows, and so predicts as its parent does."""
    return Summary(
        parent.schema,
        parent.label,
        absolute_error=None if parent.absolute_error is None else 0.0,
        deviance=None if parent.deviance is None else 0.0,
    )
