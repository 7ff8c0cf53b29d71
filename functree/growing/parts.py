"""The rows at one place in a tree: their summary, and how a test divides them."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, overload

import numpy as np
from attrs import evolve

from functree.data import encoding
from functree.data.column import Column, Numeric
from functree.data.dataset import Dataset, require_dataset, rows_at
from functree.data.task import features_for, schema_of
from functree.growing.assembly import assembled
from functree.growing.problem import in_summing_order, node_of_rows, problem_of
from functree.growing.ranking import ranked
from functree.kernels.growth import grow_nodes
from functree.kernels.summaries import LIGHTEST
from functree.kernels.types import Floats, Ints
from functree.values.algorithm import Algorithm, Regression, require_algorithm
from functree.values.errors import OptionError
from functree.values.nodes import summary_at
from functree.values.split import WEKA_TOLERANCE, Categories, Split, Threshold, branch_count
from functree.values.summary import Summary


@overload
def summarise(data: Dataset[Hashable], algorithm: Regression) -> Summary[float]: ...
@overload
def summarise[L](data: Dataset[L], algorithm: Algorithm) -> Summary[L]: ...
def summarise(data: Dataset[Hashable], algorithm: Algorithm) -> Summary[Hashable]:
    """What the algorithm records of these rows: their label, weight, and counts or error."""
    require_algorithm(algorithm)
    require_dataset(data)
    return summariser(data, algorithm)(Branch(np.arange(len(data))))


def summariser(
    data: Dataset[Hashable], algorithm: Algorithm
) -> Callable[[Branch], Summary[Hashable]]:
    """For the rows of any branch that has some."""
    table = ranked(evolve(data, columns=(), unlabelled_columns=()), algorithm)
    schema = schema_of(data, table.schema.labels, features_for(data, algorithm))
    table = evolve(table, schema=schema)
    plain = (
        Regression(criterion=algorithm.criterion)
        if isinstance(algorithm, Regression)
        else type(algorithm)()
    )
    problem = problem_of(table, evolve(plain, max_depth=0))

    def summary(branch: Branch) -> Summary[Hashable]:
        cases = node_of_rows(rows := in_summing_order(branch.rows, problem))
        if branch.shares is not None:
            parts = branch.shares[branch.rows.searchsorted(rows)]
            cases = cases._replace(sample=cases.sample._replace(parts=parts))
        return summary_at(assembled(table, plain, [grow_nodes(problem, [cases], 0, 0)[0]]), 0)

    return summary


def partition[L](data: Dataset[L], split: Split) -> tuple[Dataset[L], ...]:
    """The rows of each branch, in their order. A branch that none takes gets an empty dataset.

    Where the split has no `default`, a row that fits no branch has its weight shared out in
    proportion to the other rows', as in `J48`.
    """
    require_dataset(data)
    if not isinstance(split, Split):
        raise OptionError(f"the split is {split!r:.60}; give a Threshold, Categories or Known")
    branches = divide(split, data.column(split.feature), data.row_weights)
    return tuple(branch.of(data) for branch in branches)


class Branch(NamedTuple):
    """The positions of the rows that take a branch, and the share of each if any is spread."""

    rows: Ints
    shares: Floats | None = None

    def of[L](self, data: Dataset[L]) -> Dataset[L]:
        part = rows_at(data, self.rows)
        if self.shares is None:
            return part
        weights = self.share_of(data.weights.values) if data.weights else self.shares
        return evolve(part, weights=Numeric("weights", weights.clip(LIGHTEST).tobytes()))

    def share_of(self, amounts: Floats) -> Floats:
        return amounts[self.rows] if self.shares is None else amounts[self.rows] * self.shares

    def then(self, below: Branch) -> Branch:
        """The rows of a branch below this one, which has their positions among these."""
        shares = below.shares if self.shares is None else below.share_of(self.shares)
        return Branch(self.rows[below.rows], shares)


def divide(
    split: Split,
    column: Column,
    weights: Floats,
    category: Callable[[object], object] = lambda cell: cell,
) -> list[Branch]:
    """The rows of a column by branch. `category` gives the one that a cell stands for."""
    count = branch_count(split)
    taken = _branch_numbers(split, column, category)
    ends = np.bincount(taken, minlength=count + 1).cumsum()
    *whole, spread = np.split(taken.argsort(kind="stable"), ends[:-1])
    if not len(spread):
        return list(map(Branch, whole))
    known = np.bincount(taken, weights, count + 1)[:-1]
    shares = known / known.sum() if known.any() else np.full(count, 1 / count)

    def joined(own: Ints, share: float) -> Branch:
        rows = np.union1d(own, spread)
        return Branch(rows, np.where(taken[rows] < count, 1.0, share))

    return [
        joined(own, share) if share > WEKA_TOLERANCE else Branch(own)
        for own, share in zip(whole, shares.tolist(), strict=True)
    ]


def _branch_numbers(split: Split, column: Column, category: Callable[[object], object]) -> Ints:
    """A row that is spread gets the number after the last branch's."""

    def number(cell: object) -> int:
        branch = split.branch(category(cell) if isinstance(split, Categories) else cell)
        return branch_count(split) if branch is None else branch

    if isinstance(split, Threshold) and isinstance(column, Numeric) and split.dates == column.dates:
        return np.where(column.missing, number(None), column.values > split.bound)
    distinct = encoding.categorical(column.name, column)
    return np.array(list(map(number, distinct.categories)), np.intp).take(distinct.codes)
