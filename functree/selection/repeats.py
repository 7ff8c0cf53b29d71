"""Telling rows that were copied, tabulated or taken of one subject, from rows alike by nature."""

from collections.abc import Hashable

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from functree.data.column import Categorical, Column
from functree.data.dataset import Dataset
from functree.data.encoding import are_whole
from functree.kernels.types import Ints
from functree.selection.cases import Cases, cases_of, ranks_of

_FEWEST_ROWS = 10
_LEAST_SHARE = 0.1  # of the rows; fewer repeats hardly move a score
_TIMES_CHANCE = 5
_FEWEST_SUBJECTS = 20
_SAMPLES = (32, 5000)  # rows


def copied_rows(data: Dataset[Hashable], cases: Cases) -> int:
    """How many rows repeat an earlier one, if that is far more than chance explains, or else 0.

    Where rows are equal by nature, many others differ in one column only. Copies have no such
    near misses.
    """
    repeated, copies = int(np.count_nonzero(cases.counts > 1)), cases.total - len(cases.rows)
    if repeated < _FEWEST_ROWS or copies < _LEAST_SHARE * cases.total:
        return 0
    random = np.random.default_rng(0)
    columns = [ranks_of(column) for column in (data.target, *data.columns)]
    # A row's hash is the sum of its cells', so one column can be left out by subtraction.
    cells = [
        random.integers(2**63, size=count, dtype=np.uint64)[ranks[cases.rows]]
        for ranks, count in columns
    ]
    whole, by_chance = sum(cells), 0.0
    for hashed, (ranks, _) in zip(cells, columns, strict=True):
        near_misses = _pairs(np.unique(whole - hashed, return_counts=True)[1])
        alike = _pairs(np.bincount(ranks, data.row_counts))
        odds = alike / max(_pairs(np.array([cases.total])) - alike, 1)
        by_chance = max(by_chance, near_misses * odds)
    return copies if repeated > _TIMES_CHANCE * by_chance else 0


def is_frequency_table(data: Dataset[Hashable], cases: Cases) -> bool:
    """Whether the weights are whole, and most rows differ from another only in their class."""
    if not data.weights or not data.whole_weights:
        return False
    if len(data) < _FEWEST_ROWS or cases.counts.max() > 1:
        return False
    blind = evolve(data, target=Categorical("", bytes(len(data)), (0,)), weights=None)
    alike, classes = cases_of(blind).counts, ranks_of(data.target)[1]
    return bool(1 < alike.max() <= classes and alike[alike == classes].sum() > len(data) / 2)


def subject_column(data: Dataset[Hashable], cases: Cases, besides: str | None) -> str | None:
    """A feature that seems to name subjects, each with several rows and just one target."""
    targets = ranks_of(data.target)[0].astype(np.intp)
    others = (column for column in data.columns if column.name != besides)
    return next((c.name for c in others if _names_subjects(c, targets, cases.rows)), None)


def _names_subjects(column: Column, targets: Ints, rows: Ints) -> bool:
    if column.levels if isinstance(column, Categorical) else column.declared or column.dates:
        return False
    cells = column.codes if isinstance(column, Categorical) else column.values
    missing = column.missing
    samples = [size for size in _SAMPLES if size < len(rows)]
    for size in (*samples, len(rows)):  # a sample rules out most columns
        part = rows[:: -(-len(rows) // size)]
        known = part[~missing[part]]
        known = known[cells[known].argsort()]
        values, own = cells[known], targets[known]
        repeat = values[1:] == values[:-1]
        if (repeat & (own[1:] != own[:-1])).any() or not are_whole(values.astype(float)):
            return False
    own = np.delete(own, repeat.nonzero()[0])  # one for each subject
    repeats = len(known) - len(own)
    if len(own) < _FEWEST_SUBJECTS or repeats < len(rows) / 3:
        return False
    # Where one class is nearly all, few repeats would have another target by chance.
    if repeats * (1 - _pairs(np.bincount(own)) / _pairs(np.array([len(own)]))) < _FEWEST_ROWS:
        return False
    if isinstance(column, Categorical):
        return True
    # Neighbouring values of a measurement have like targets, and those of a name do not.
    shuffled = np.random.default_rng(0).permutation(own)
    near, far = (np.abs(np.diff(each)).sum() for each in (own, shuffled))
    return bool(near > far / 2)


def _pairs(sizes: NDArray[np.number]) -> float:
    return float((sizes * (sizes - 1.0)).sum() / 2)
