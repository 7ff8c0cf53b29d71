"""What is true of every tree that functree grows. Each law raises AssertionError if it is broken.

    @given(strategies.problems())
    def test_counts(problem):
        laws.counts_add_up(grow(*problem))

The laws about growing and pruning take the function to test, which defaults to functree's own.
"""

import math
import pickle
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import chain, pairwise, product
from typing import Protocol, cast

import numpy as np
from attrs import evolve

import functree as ft
from functree.data.column import Numeric
from functree.data.source import Row
from functree.measures.impurity import AnyLoss
from functree.oracle.checker.auditing import audit
from functree.oracle.conventions import FUNCTREE
from functree.oracle.hunting.sample import Sample
from functree.values.cell import to_date
from functree.values.split import spreads

type Data = ft.Dataset[Hashable]
type Tree = ft.Tree[Hashable]
type Loss = AnyLoss[Hashable]
type Grower = Callable[[Data, ft.Algorithm], Tree]
type LeafMap = Callable[[ft.Leaf[Hashable]], ft.Leaf[Hashable]]

_UNSEEN = "a category that no test names"


class Pruner(Protocol):
    def __call__(self, tree: Tree, *, alpha: float, loss: Loss | None = None) -> Tree: ...


def gain_is_within_the_entropy(data: Data) -> None:
    for feature, threshold in _tests(data):
        gain = ft.gain(data, feature, threshold=threshold)
        _require(0 <= gain <= ft.entropy(data), f"{feature} at {threshold} gains {gain}")


def gain_and_conditional_entropy_make_the_entropy(data: Data) -> None:
    for feature, threshold in _tests(data):
        parts = [f(data, feature, threshold=threshold) for f in (ft.gain, ft.conditional_entropy)]
        whole = math.isclose(sum(parts), ft.entropy(data), rel_tol=1e-12)
        _require(whole, f"{feature} at {threshold} divides {ft.entropy(data)} into {parts}")


def ratio_is_within_0_and_1(data: Data) -> None:
    for feature, threshold in _tests(data):
        ratio = ft.gain_ratio(data, feature, threshold=threshold)
        _require(0 <= ratio <= 1, f"{feature} at {threshold} has the ratio {ratio}")


def every_split_is_best(data: Data, algorithm: ft.Algorithm, *, grow: Grower = ft.grow) -> None:
    """By the audit, which also holds the tree to its limits, its counts and functree's ties."""
    report = audit(grow(data, algorithm), data, algorithm, conventions=FUNCTREE)
    _require(report.ok, str(report))


def counts_add_up(tree: Tree) -> None:
    """Exactly where the weights are whole. J48 drops shares of a row below a millionth."""
    for node in ft.subtrees(tree):
        if isinstance(node, ft.Node):
            table = [
                [top.weight, *(top.counts.get(k, 0) for k in tree.schema.labels)]
                for top in (node, *node.children)
            ]
            whole = all(type(count) is int for row in table for count in row)
            slack = 0 if whole else node.weight * (1e-5 if spreads(node.split) else 1e-10)
            for own, *parts in zip(*table, strict=True):
                _require(abs(own - sum(parts)) <= slack, f"{parts} do not add up to {own}")


def exactly_one_rule_holds(tree: Tree, row: Row) -> None:
    """And it agrees with `predict`. Not for J48, which may spread a row over several."""
    labels = [rule.label for rule in ft.rules(tree) if rule.matches(row)]
    _require(labels == [ft.predict(tree, row)], f"the rules give {labels} for {row}")


def a_row_is_shared_out_whole(tree: Tree, row: Row) -> None:
    """A row's class probabilities, and so its weights over the leaves, sum to 1."""
    total = math.fsum(ft.probabilities(tree, row).values())
    _require(math.isclose(total, 1), f"the probabilities of {row} sum to {total}")


def a_table_is_predicted_as_its_rows_are(tree: Tree, rows: Sequence[Row]) -> None:
    singly, together = tuple(ft.predict(tree, row) for row in rows), ft.predict_many(tree, rows)
    _require(singly == together, f"predict gives {singly}, and predict_many {together}")


def consistent_data_is_fitted(
    data: Data, algorithm: ft.Algorithm, *, grow: Grower = ft.grow
) -> None:
    """With no limits, and one of the rows with equal features. Not for J48, Poisson or monotone."""
    keys = [tuple(row.values()) for row in data.rows()]
    firsts = data.take([keys.index(key) for key in dict.fromkeys(keys)])
    unlimited = evolve(
        algorithm, max_depth=None, max_leaves=None, min_leaf=0, min_split=0, min_gain=0
    )
    tree = grow(firsts, unlimited)
    for row, target in zip(firsts.rows(), firsts.target.cells(), strict=True):
        _require(ft.predict(tree, row) == target, f"{row} is not predicted as {target!r}")


def row_order_changes_nothing(
    data: Data, algorithm: ft.Algorithm, order: Sequence[int], *, grow: Grower = ft.grow
) -> None:
    """`order` is a permutation of the rows. Not for J48."""
    _require_equal(grow(data, algorithm), grow(data.take(order), algorithm))


def a_whole_weight_is_so_many_copies(
    data: Data, algorithm: ft.Algorithm, *, grow: Grower = ft.grow
) -> None:
    """But for `Summary.rows`. Not for J48, absolute error or Poisson, whose sums are rounded."""
    weights = data.weights.values if data.weights else np.ones(len(data))
    copies = evolve(data.take(np.arange(len(data)).repeat(weights.astype(int))), weights=None)

    def by_weight(top: Tree) -> ft.Sprout[Hashable, Tree]:
        summary = evolve(top.summary, rows=top.weight)
        return (top.split, top.children, summary) if isinstance(top, ft.Node) else ft.Leaf(summary)

    _require_equal(ft.unfold(grow(data, algorithm), by_weight), grow(copies, algorithm))


def a_count_is_so_many_copies(
    data: Data, algorithm: ft.Algorithm, *, grow: Grower = ft.grow
) -> None:
    """Where the law above holds: for whole weights or none, and the same algorithms."""
    copies = evolve(
        data.take(np.arange(len(data)).repeat(data.row_counts.astype(int))), counts=None
    )
    _require_equal(grow(data, algorithm), grow(copies, algorithm))


def pruning_never_raises_the_cost(
    tree: Tree, alpha: float, *, loss: Loss | None = None, prune: Pruner = ft.prune
) -> None:
    before = ft.cost(tree, alpha=alpha, loss=loss)
    after = ft.cost(prune(tree, alpha=alpha, loss=loss), alpha=alpha, loss=loss)
    _require(after <= before + _rounding(tree, loss), f"the cost rose from {before} to {after}")


def pruning_is_idempotent(
    tree: Tree, alpha: float, *, loss: Loss | None = None, prune: Pruner = ft.prune
) -> None:
    once = prune(tree, alpha=alpha, loss=loss)
    _require_equal(once, prune(once, alpha=alpha, loss=loss))


def pruning_is_nested(
    tree: Tree, alphas: Iterable[float], *, loss: Loss | None = None, prune: Pruner = ft.prune
) -> None:
    """A higher α keeps only tests that a lower one keeps."""
    for low, high in pairwise(sorted(alphas)):
        kept = [_tests_by_path(prune(tree, alpha=alpha, loss=loss)) for alpha in (low, high)]
        _require(kept[0] >= kept[1], f"alpha={high} keeps a test that alpha={low} prunes")


def pruning_finds_the_minimum(
    tree: Tree, alpha: float, *, loss: Loss | None = None, prune: Pruner = ft.prune
) -> None:
    """With any loss. By enumeration of every subtree, so for trees of up to about 15 leaves."""

    def cuts(node: ft.Node[Hashable], below: tuple[list[Tree], ...]) -> list[Tree]:
        return [ft.Leaf(node.summary), *(evolve(node, children=c) for c in product(*below))]

    def whole(leaf: ft.Leaf[Hashable]) -> list[Tree]:
        return [leaf]

    def cost(subtree: Tree) -> float:
        if not callable(loss):
            return ft.cost(subtree, alpha=alpha, loss=loss)
        return math.fsum(x for leaf in ft.leaves(subtree) for x in (loss(leaf.summary), alpha))

    every, pruned = ft.fold(tree, whole, cuts), prune(tree, alpha=alpha, loss=loss)
    least, found = min(map(cost, every)), cost(pruned)
    _require(pruned in every, "the pruned tree is not a subtree")
    _require(found <= least + _rounding(tree, loss), f"it costs {found}, and another {least}")


def the_path_is_what_pruning_gives(
    tree: Tree, *, loss: Loss | None = None, prune: Pruner = ft.prune
) -> None:
    """From each step's α up to the float below the next one's."""
    steps = ft.pruning_path(tree, loss=loss)
    for step in steps:
        _require_equal(prune(tree, alpha=step.alpha, loss=loss), step.tree)
    for step, after in pairwise(steps):
        _require_equal(prune(tree, alpha=math.nextafter(after.alpha, 0), loss=loss), step.tree)


def choosing_the_best_test_is_growing(data: Data, algorithm: ft.Algorithm) -> None:
    """Not for J48 or monotone features."""

    def best(rows: Data, _: int) -> ft.Split | None:
        return next((candidate.split for candidate in ft.splits(rows, algorithm)), None)

    _require_equal(ft.grow_with(data, algorithm, best), ft.grow(data, algorithm))


def unfold_inverts_fold(tree: Tree) -> None:
    """A fold takes the tree apart into nested pairs, and an unfold puts them together."""

    def step(pair: tuple[Tree, object]) -> ft.Sprout[Hashable, tuple[Tree, object]]:
        top, below = pair
        assert isinstance(below, tuple)
        return (top.split, below, top.summary) if isinstance(top, ft.Node) else top

    pairs: tuple[Tree, object] = ft.fold(tree, lambda leaf: (leaf, ()), lambda *pair: pair)
    _require_equal(ft.unfold(pairs, step), tree)


def a_partition_loses_and_repeats_no_row(data: Data, split: ft.Split) -> None:
    """Each is in the branch that the test gives it, or else shared out with its whole weight."""
    numbered = evolve(data, groups=None, time=Numeric("row", np.arange(len(data) + 0.0).tobytes()))
    weights, rows = np.zeros(len(data)), data.rows()
    for branch, part in enumerate(ft.partition(numbered, split)):
        places = part.time.values.astype(int).tolist() if part.time else []
        np.add.at(weights, places, part.row_weights)
        for i, row, label in zip(places, part.rows(), part.labels, strict=True):
            _require((row, label) == (rows[i], data.labels[i]), f"row {i} changed")
            _require(split.branch(row[split.feature]) in (branch, None), f"{row} went astray")
    _require(np.allclose(weights, data.row_weights, 1e-5, 0), f"the weights came to {weights}")


def refitting_on_the_training_data_changes_nothing(tree: Tree, data: Data) -> None:
    _require_equal(ft.refit(tree, data), tree)


def simplifying_changes_no_label(tree: Tree) -> None:
    """For any row at all, by enumeration, so for trees of up to about 15 leaves."""
    simpler = ft.simplify(tree)
    for row in _rows_of(_cases(tree)):
        _require(ft.predict(simpler, row) == ft.predict(tree, row), f"{row} has another label")


def simplifying_is_idempotent(tree: Tree) -> None:
    once = ft.simplify(tree)
    _require_equal(once, ft.simplify(once))


def mapping_leaves_keeps_identity_and_composition(tree: Tree, f: LeafMap, g: LeafMap) -> None:
    _require_equal(ft.map_leaves(tree, lambda leaf: leaf), tree)
    in_turn = ft.map_leaves(ft.map_leaves(tree, f), g)
    _require_equal(in_turn, ft.map_leaves(tree, lambda leaf: g(f(leaf))))


def at_reads_what_replace_wrote(tree: Tree, path: Sequence[int], subtree: Tree) -> None:
    """And writing back what was there restores the tree. The subtree has the tree's schema."""
    edited = ft.replace(tree, path, subtree)
    _require_equal(ft.at(edited, path), subtree)
    _require_equal(ft.replace(edited, path, ft.at(tree, path)), tree)


def a_monotone_tree_is_monotone(tree: Tree, monotone: Mapping[str, int]) -> None:
    """For any row at all, by enumeration, so for trees of up to about 15 leaves."""
    labels, cases = tree.schema.labels, _cases(tree)

    def score(row: Row) -> float:
        if labels:
            return ft.probabilities(tree, row)[labels[-1]]
        return cast("float", ft.predict(tree, row))

    for feature in cases.keys() & monotone.keys():
        rising = [cell for cell in cases[feature] if cell not in (None, _UNSEEN)]
        for row in _rows_of({**cases, feature: [None]}):
            scores = [monotone[feature] * score({**row, feature: cell}) for cell in rising]
            _require(scores == sorted(scores), f"at {row}, {feature} = {rising} gives {scores}")


def nothing_is_mutated(sample: Sample, algorithm: ft.Algorithm, *, grow: Grower = ft.grow) -> None:
    """Not the caller's lists, the dataset, the tree or a row."""
    rows, names = [list(row) for row in sample.rows], list(sample.names)
    source = deepcopy((rows, names))
    data = ft.dataset(rows, names=names, categorical=sample.categorical, weights=sample.weights)
    stored = pickle.dumps(data)
    tree, row = grow(data, algorithm), data.rows()[0]
    before = pickle.dumps((tree, row))
    ft.predict(tree, row), ft.predict_many(tree, data), ft.rules(tree), ft.to_json(tree)
    ft.prune(tree, alpha=1), ft.pruning_path(tree)
    _require((rows, names) == source, "the rows or their names changed")
    _require(pickle.loads(stored) == data, "the dataset changed")
    _require(pickle.loads(before) == (tree, row), "the tree or the row changed")


def json_round_trips(tree: Tree) -> None:
    """Types included: the label 1 does not come back as 1.0."""
    restored = ft.from_json(ft.to_json(tree), forest=False)
    _require_equal(tree, restored)
    _require(repr(tree) == repr(restored), f"{tree!r} came back as {restored!r}")


def _tests(data: Data) -> list[tuple[str, float | None]]:
    """Each feature by value, and each numeric one at up to four of its values."""
    tests: list[tuple[str, float | None]] = [(feature, None) for feature in data.features]
    for column in data.columns:
        if isinstance(column, Numeric):
            tests += [(column.name, x) for x in column.values[:4].tolist() if x == x]
    return tests


def _cases(tree: Tree) -> dict[str, list[Hashable]]:
    """For each feature tested, a cell of every kind that the tests tell apart, in rising order."""
    cases: dict[str, list[Hashable]] = {}
    splits = [top.split for top in ft.subtrees(tree) if isinstance(top, ft.Node)]
    for split in sorted(splits, key=lambda split: getattr(split, "bound", -math.inf)):
        cells = cases.setdefault(split.feature, [None])
        if isinstance(split, ft.Categories):
            cells += [*chain(*split.groups), _UNSEEN]
        elif isinstance(split, ft.Threshold) and split.dates:
            cells += [to_date(split.bound + step) for step in (-1e-6, 0, 1e-6)]
        elif isinstance(split, ft.Threshold):
            cells += [split.bound, math.nextafter(split.bound, math.inf)]
    return {
        name: [*dict.fromkeys(cells)] + [0] * (cells == [None]) for name, cells in cases.items()
    }


def _rows_of(cases: Mapping[str, Sequence[Hashable]]) -> Iterator[Row]:
    return (dict(zip(cases, cells, strict=True)) for cells in product(*cases.values()))


def _tests_by_path(tree: Tree) -> set[tuple[tuple[int, ...], ft.Split]]:
    places: list[tuple[tuple[int, ...], Tree]] = [((), tree)]
    for path, top in places:
        if isinstance(top, ft.Node):
            places += [((*path, i), child) for i, child in enumerate(top.children)]
    return {(path, top.split) for path, top in places if isinstance(top, ft.Node)}


def _rounding(tree: Tree, loss: Loss | None) -> float:
    exact = tree.schema.labels and all(type(leaf.weight) is int for leaf in ft.leaves(tree))
    return 0 if exact else 1e-10 * abs(ft.cost(ft.Leaf(tree.summary), alpha=0, loss=loss))


def _require_equal(one: Tree, other: Tree) -> None:
    if one != other:
        raise AssertionError(f"the trees differ:\n{ft.to_text(one)}\n{ft.to_text(other)}")


def _require(holds: bool, otherwise: str) -> None:
    if not holds:  # not `assert`, which python -O would remove
        raise AssertionError(otherwise)
