"""What an algorithm weighed at each node of its tree, and why it did what it did."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple, final

import numpy as np
from attrs import evolve, field, frozen

from functree.data.column import Numeric
from functree.data.dataset import Dataset
from functree.data.task import classes_of
from functree.explaining.wording import shown, shown_weight
from functree.growing.candidates import Candidate, candidates, splits
from functree.growing.compose import as_part_of, settled, why_leaf, with_categories
from functree.growing.parts import partition, summarise
from functree.values.algorithm import C45, J48, Algorithm
from functree.values.errors import DataError
from functree.values.split import Split
from functree.values.summary import Summary
from functree.values.tree import Leaf, Tree

_MOST_TESTS = 100_000


@final
@frozen
class WorkedNode:
    """The place at `path`: the tests `tried` there, and the `winner` unless it is a leaf.

    `split` is the test as the tree has it, for `J48` rewrites the winner's with the values of the
    whole table. `missing` summarises, by feature, the rows here that lack it.
    """

    path: tuple[int, ...]
    summary: Summary[Hashable]
    reason: str
    tried: tuple[Candidate, ...] = field(default=(), repr=False)
    winner: Candidate | None = field(default=None, repr=False)
    split: Split | None = None
    missing: tuple[tuple[str, Summary[Hashable]], ...] = field(default=(), repr=False)


class _Visit(NamedTuple):
    subtree: Tree[Hashable]
    rows: Dataset[Hashable]
    path: tuple[int, ...]
    stop: str | None  # what ended the branch before any test was tried


def worked_nodes(
    tree: Tree[Hashable], data: Dataset[Hashable], algorithm: Algorithm
) -> Iterator[WorkedNode]:
    """For each of `subtrees` of the tree that the algorithm grew on the data."""
    visits, tests = [], 0
    for visit in _visits(tree, settled(data, algorithm), algorithm):  # cuts are quick to count
        visits.append(visit)
        numeric = (c for c in visit.rows.columns if isinstance(c, Numeric) and not visit.stop)
        _require_few(tests := tests + sum(len(np.unique(c.values)) - 1 for c in numeric))
    tests = 0
    for visit in visits:
        yield (node := _worked(visit, data, algorithm))
        _require_few(tests := tests + len(node.tried))


def _visits(
    tree: Tree[Hashable], data: Dataset[Hashable], algorithm: Algorithm
) -> Iterator[_Visit]:
    pending = [_Visit(tree, data, (), None)]
    while pending:
        top, rows, path, _ = pending.pop()
        if isinstance(top, Leaf):
            yield _Visit(top, rows, path, why_leaf(rows, algorithm, len(path)) if rows else "empty")
            continue
        yield _Visit(top, rows, path, None)
        below = zip(top.children, partition(rows, top.split), strict=True)
        pending += [_Visit(*pair, (*path, i), None) for i, pair in enumerate(below)][::-1]


def _worked(visit: _Visit, data: Dataset[Hashable], algorithm: Algorithm) -> WorkedNode:
    top, rows, path, stop = visit
    if stop:
        return WorkedNode(path, top.summary, _stopped(stop, algorithm))
    missing, is_j48 = tuple(_missing(rows, algorithm)), isinstance(algorithm, J48)
    rows = as_part_of(data, rows, algorithm)
    if is_j48:  # its smallest branch depends on how many classes the whole table has
        rows = evolve(rows, target=with_categories(classes_of(rows), top.schema.labels))
    tried, best = candidates(rows, algorithm), splits(rows, algorithm)
    if isinstance(top, Leaf):
        return WorkedNode(path, top.summary, _declined(best, algorithm), tried, missing=missing)
    split = {each.feature: each.split for each in best}[top.split.feature] if is_j48 else top.split
    if (winner := next((each for each in tried if each.split == split), None)) is None:
        winner = _scored(split, rows, algorithm)  # monotone bounds from above led to another subset
        tried = tuple(sorted((*tried, winner), key=lambda each: rows.features.index(each.feature)))
    reason = _won(winner, tried, best, algorithm)
    return WorkedNode(path, top.summary, reason, tried, winner, top.split, missing)


def _scored(split: Split, rows: Dataset[Hashable], algorithm: Algorithm) -> Candidate:
    """Any test in two, scored as that of a column which holds each row's branch."""
    sides = rows.assign(split.feature, lambda row: split.branch(row[split.feature]))
    (test,) = (each for each in candidates(sides, algorithm) if each.feature == split.feature)
    return evolve(test, split=split)


def _missing(
    rows: Dataset[Hashable], algorithm: Algorithm
) -> Iterator[tuple[str, Summary[Hashable]]]:
    for column in rows.columns:
        if (lacking := column.missing).any():
            yield column.name, summarise(rows.select(()).take(lacking), algorithm)


def _require_few(tests: int) -> None:
    if tests > _MOST_TESTS:
        raise DataError(
            f"the working would list more than {_MOST_TESTS:,} tests; "
            "give fewer rows or features, or a smaller max_depth"
        )


def _stopped(stop: str, algorithm: Algorithm) -> str:
    return {
        "empty": "no row comes here, so it takes its parent's label",
        "pure": "its rows all have the same target",
        "max_depth": f"max_depth is {algorithm.max_depth}",
        "min_split": f"it is smaller than min_split, {shown_weight(algorithm.min_split)}",
    }[stop]


def _declined(best: Sequence[Candidate], algorithm: Algorithm) -> str:
    """Why a place that is neither pure nor too deep or small is a leaf."""
    least, causes = shown_weight(algorithm.min_leaf), []
    if isinstance(algorithm, J48) and not any(each.gain > 0 for each in best):
        return f"no test with two branches of min_leaf, {least}, gains anything"
    if not best:
        needs = [f"branches of min_leaf, {least}"] * bool(algorithm.min_leaf)
        needs += ["branches whose means are above 0"] * (algorithm.criterion == "poisson")
        needs += ["branches in monotone order"] * bool(algorithm.monotone)
        return "no test separates its rows" + " into " * bool(needs) + ", and ".join(needs)
    if algorithm.min_gain and best[0].gain + best[0].charge < algorithm.min_gain:
        return f"the best test gains less than min_gain, {algorithm.min_gain:g}"
    if algorithm.max_leaves:
        causes.append(
            f"the tree has no room for more leaves, max_leaves being {algorithm.max_leaves}"
        )
    if isinstance(algorithm, J48):
        causes.append("further tests would correct no training error")
    elif algorithm.monotone:
        causes.append("no test keeps within the bounds that the monotone features set")
    return ", or ".join(causes) or f"the best test gains no more than {algorithm.min_gain:g}"


def _won(
    winner: Candidate, tried: Sequence[Candidate], best: Sequence[Candidate], algorithm: Algorithm
) -> str:
    if isinstance(algorithm, J48):
        return "it has the largest ratio among the features of at least average gain"
    if isinstance(algorithm, C45):
        reason = "it has the largest ratio, with each feature at its test of largest gain"
        tied = [each for each in best if each.gain_ratio == winner.gain_ratio]
    else:
        reason = "it has the largest gain" + " that keeps it monotone" * bool(algorithm.monotone)
        tied = [each for each in tried if each.gain == winner.gain]
    if rivals := dict.fromkeys(shown(each.feature) for each in tied if each.split != winner.split):
        return f"{reason}, and comes first in a tie with a test of {', '.join(rivals)}"
    return reason
