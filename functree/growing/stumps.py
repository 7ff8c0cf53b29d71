"""A kernel's tests at the root as values: each one's split, and the summary of each branch."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import repeat
from operator import itemgetter
from typing import cast

import numpy as np
from attrs import evolve, frozen

from functree.data.dataset import Dataset
from functree.growing import j48
from functree.growing.assembly import assembled, with_levels
from functree.growing.problem import problem_of, root_of
from functree.growing.ranking import Ranked, ranked
from functree.growing.ties import tried
from functree.kernels.growth import cut_between, grow_nodes
from functree.kernels.records import MISSING_LEFT, NONE_MISSING, OpenNode, Problem, Test
from functree.kernels.types import FloatTable, Ints
from functree.measures.exact import unit_for
from functree.values.algorithm import Algorithm
from functree.values.nodes import split_at, summary_at
from functree.values.split import Known, Split, Threshold
from functree.values.summary import Summary, ints_if_whole

type Stump = tuple[Split, tuple[Summary[Hashable], ...]]

_FEW = 8  # tests of a column, which it is quicker to try one by one


@frozen(eq=False)
class RootSearch:
    """The root of a dataset, with the limits lifted that only end a branch."""

    table: Ranked
    algorithm: Algorithm
    problem: Problem
    root: OpenNode
    parent: Summary[Hashable]

    def of_column(self, column: int) -> RootSearch:
        """With that one alone, as column 0. A call of a kernel takes time for every column."""
        own, table = slice(column, column + 1), self.table
        data = evolve(
            table.data,
            columns=table.data.columns[own],
            unlabelled_columns=table.data.unlabelled_columns[own],
        )
        inputs = table.inputs[column :: len(table.features)]
        return evolve(
            self,
            table=evolve(table, data=data, inputs=inputs, features=table.features[own]),
            problem=self.problem._replace(features=self.problem.features[own]),
        )

    def stumps(self, tests: Sequence[Test]) -> Iterator[Stump]:
        """For tests of column 0. Each takes O(rows), but many thresholds share running sums."""
        numeric = self.table.inputs[0].kind in ("numbers", "dates")
        additive = self.algorithm.criterion not in ("absolute_error", "poisson")
        return (
            self._thresholds(tests)
            if numeric and additive and len(tests) > _FEW
            else map(self._stump, tests)
        )

    def _stump(self, test: Test) -> Stump:
        tree = assembled(self.table, self.algorithm, tried(self.problem, self.root, test))
        if self.problem.parameters.j48:
            rows = np.arange(len(self.table.data))
            tree = j48.with_empty_leaves(j48.with_observed_thresholds(tree, self.table, rows))
        return split_at(with_levels(tree), 0), tuple(
            summary_at(tree, i) for i in range(1, len(tree))
        )

    def _thresholds(self, tests: Sequence[Test]) -> Iterator[Stump]:
        feature, read = self.table.features[0], self.table.inputs[0]
        is_j48 = self.problem.parameters.j48
        values, ranks = np.unique(feature.values, return_inverse=True)
        cut, form = np.array([(t.cut, t.form) for t in tests]).T
        sums = self._sums(ranks, len(values))
        missing = sums[-1].copy() if feature.missing >= 0 else 0 * sums[0]
        sums[-1] -= missing
        left, right = sums.cumsum(axis=0)[cut], sums[::-1].cumsum(axis=0)[::-1][cut + 1]
        to_left = left[:, 0] / (left[:, 0] + right[:, 0]) if is_j48 else form == MISSING_LEFT
        left, right = left + np.outer(to_left, missing), right + np.outer(1 - to_left, missing)

        cuts = list(
            map(cut_between, values[cut].tolist(), values[cut + 1].tolist(), repeat(is_j48))
        )
        defaults = np.where(form == NONE_MISSING, right[:, 0] > left[:, 0], form != MISSING_LEFT)
        if is_j48:
            rows = np.arange(len(ranks))
            cuts = j48.observed_up_to(np.array(cuts), self.table, 0, rows).tolist()
        found = (
            Known(read.feature)
            if cut == np.inf
            else Threshold(
                read.feature,
                cut,
                None if is_j48 else default,
                read.kind == "dates",
                read.comparison,
            )
            for cut, default in zip(cuts, defaults.astype(int).tolist(), strict=True)
        )
        return zip(
            found, zip(self._summaries(left), self._summaries(right), strict=True), strict=True
        )

    def _sums(self, ranks: Ints, width: int) -> FloatTable:
        """For each rank: its weight and rows, then its class weights or its first two moments."""
        data, classes = self.table.data, len(self.parent.schema.labels)
        weights = data.row_weights
        totals = [np.bincount(ranks, amounts, width) for amounts in (weights, data.row_counts)]
        if classes:
            cells = np.bincount(ranks * classes + self.table.label, weights, width * classes)
            return np.column_stack([*totals, cells.reshape(width, classes)])
        deviations = self.table.value / self._unit - cast("float", self.parent.label) / self._unit
        return np.column_stack(
            [*totals, *(np.bincount(ranks, weights * deviations**k) for k in (1, 2))]
        )

    @property
    def _unit(self) -> float:
        """Of the deviations, which are halved lest they overflow."""
        return unit_for(self.table.value / 2 - cast("float", self.parent.label) / 2)

    def _summaries(self, sums: FloatTable) -> Iterator[Summary[Hashable]]:
        schema, labels = self.parent.schema, self.parent.schema.labels
        amounts = sums[:, : None if labels else 2]
        lines = zip(*map(ints_if_whole, amounts.T), strict=True)
        if labels:
            for weight, rows, *weights in lines:
                counts = tuple([pair for pair in zip(labels, weights, strict=True) if pair[1]])
                yield Summary(schema, max(counts, key=itemgetter(1))[0], weight, counts, rows=rows)
            return
        shift, unit = sums[:, 2] / sums[:, 0], self._unit
        means = ((cast("float", self.parent.label) / unit + shift) * unit).tolist()
        errors = np.maximum(sums[:, 3] - shift * sums[:, 2], 0).tolist()
        for (weight, rows), mean, error in zip(lines, means, errors, strict=True):
            yield Summary(schema, mean, weight, (), error * unit * unit, rows=rows)


def root_search(data: Dataset[Hashable], algorithm: Algorithm) -> RootSearch:
    table = ranked(data, algorithm)
    problem = problem_of(table, evolve(algorithm, max_depth=0, min_gain=0))
    root = root_of(table, problem, reuse_orders=True)
    parent = summary_at(assembled(table, algorithm, [grow_nodes(problem, [root], 0, 0)[0]]), 0)
    lifted = problem.parameters._replace(max_depth=1, min_split=0)
    return RootSearch(table, algorithm, problem._replace(parameters=lifted), root, parent)
