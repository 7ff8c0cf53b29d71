"""Inputs large enough for threads, counting, and each way to order a node, held to the oracle."""

import math
from itertools import product

import numpy as np
import pytest
from attrs import evolve

import functree as ft
from functree import oracle, workers
from functree.growing import ranking, step
from functree.growing.grow import grow_arrays, planted
from functree.kernels.criteria import deviance_bound
from functree.kernels.logarithms import INTERPOLATION_ERROR, LOG_BITS, interpolated_phi
from functree.kernels.ranking import n_log_n_table
from functree.kernels.scoring import MOST_COUNTED
from functree.kernels.summaries import relative_deviance
from functree.kernels.ties import MOST_PROVEN
from functree.measures.exact import ONE, n_log_n
from functree.values.nodes import tree_at

ENTROPY = ft.CART(criterion="entropy")

SPARSE = [ft.CART(), ft.C45(), ft.J48(), ft.CART(criterion="entropy", charge="all", min_leaf=3)]
SPARSE += [ft.Regression(criterion=c) for c in ("squared_error", "absolute_error", "poisson")]


def mixed(rows, *, classes, weights=None, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(6, rows))
    signal = x[0] + x[1] * x[2] + x[3] + x[4] / 2 + np.sin(3 * x[5]) + rng.normal(size=rows) / 2
    lost = rng.random((2, rows)) < 0.1
    columns = {
        "plain": x[0],
        "coarse": x[1].round(),
        "twin": x[1].round(),
        "gaps": np.where(lost[0], np.nan, x[2].round(2)),
        "few": [f"v{v:.0f}" for v in x[3].clip(-2, 2)],
        "coarse gaps": np.where(lost[1], np.nan, x[4].round()),
        "many": [f"v{v:.0f}" for v in x[5].clip(-2, 2) * 2 + 4],
    }
    y = np.digitize(signal, np.linspace(-2, 2, classes + 1)[1:-1]) if classes else signal
    drawn = {"whole": rng.integers(1, 5, rows), "huge": rng.integers(1, 10**6, rows)}
    return ft.dataset(columns, target=y, weights=drawn.get(weights, weights and rng.random(rows)))


def share_everything(monkeypatch):
    """Three threads take even small nodes, by column and by node, in many short steps."""
    monkeypatch.setattr(workers, "cores", lambda: 3)
    monkeypatch.setattr(workers, "_THREAD_START", 1)
    for name, cells in ("_LEAST_BUDGET", 64), ("_WORTH_SHARING", 512), ("_MOST_BUDGET", 2048):
        monkeypatch.setattr(step, name, cells)


@pytest.mark.parametrize(
    ("algorithm", "classes", "weights"),
    [
        (ENTROPY, 2, None),
        (ft.CART(), 2, "whole"),
        (ft.CART(min_leaf=20), 4, None),
        (ft.CART(max_depth=5), 3, "huge"),
        (ft.ID3(), 3, "whole"),
        (ft.C45(max_depth=7), 2, None),
        (ft.C45(max_depth=4), 3, "fractional"),
        (ft.Regression(max_depth=6), 0, None),
        (ft.Regression(max_depth=4), 0, "fractional"),
    ],
    ids=repr,
)
def test_the_oracle_accepts_a_large_tree(algorithm, classes, weights, monkeypatch):
    share_everything(monkeypatch)
    data = mixed(3000, classes=classes, weights=weights)
    report = oracle.audit(ft.grow(data, algorithm), data, algorithm, conventions=oracle.FUNCTREE)
    assert report.ok, str(report)


@pytest.mark.parametrize("algorithm", [ENTROPY, ft.C45(), ft.Regression(), ft.J48()], ids=repr)
def test_threads_blocks_and_row_order_change_nothing(algorithm, monkeypatch):
    data = mixed(4000, classes=0 if algorithm == ft.Regression() else 3)
    tree = ft.grow(data, algorithm)
    share_everything(monkeypatch)
    assert ft.grow(data, algorithm) == tree
    if algorithm != ft.J48():
        assert (
            ft.grow(data.take(np.random.default_rng(0).permutation(len(data))), algorithm) == tree
        )


@pytest.mark.parametrize("algorithm", [ft.CART(), ft.C45(), ft.Regression()], ids=repr)
def test_a_count_equals_that_many_copies(algorithm):
    data = mixed(1500, classes=0 if algorithm == ft.Regression() else 3, weights="whole")
    copies = ft.Dataset(data.columns, data.target).take(
        np.arange(len(data)).repeat(data.row_weights.astype(int))
    )
    counted = ft.Dataset(data.columns, data.target, counts=data.weights)
    assert ft.grow(copies, algorithm) == ft.grow(counted, algorithm)


@pytest.mark.parametrize("algorithm", [ENTROPY, ft.C45(), ft.Regression(), ft.J48()], ids=repr)
def test_presorting_counting_and_sorting_at_each_node_agree(algorithm, monkeypatch):
    data = mixed(3000, classes=0 if algorithm == ft.Regression() else 3)
    tree = ft.grow(data, algorithm)
    monkeypatch.setattr(ranking, "_FEWEST_TO_COUNT", 10**9)
    assert ft.grow(data, algorithm) == tree
    assert (
        tree_at(grow_arrays(planted(ranking.ranked(data, algorithm, presort=False), algorithm)))
        == tree
    )


@pytest.mark.parametrize("algorithm", [ft.C45(), ft.CART()], ids=repr)
def test_a_crowd_of_tied_tests_goes_to_the_first(algorithm):
    board = np.indices((14, 14)).reshape(2, -1).T
    for weights in None, [10**9 + 1] + [10**9] * 195:
        data = ft.dataset(board, target=board.sum(axis=1) % 2, weights=weights)
        report = oracle.audit(
            ft.grow(data, algorithm), data, algorithm, conventions=oracle.FUNCTREE
        )
        assert report.ok, str(report)


def test_the_table_of_logarithms_is_within_its_error():
    table = n_log_n_table(MOST_COUNTED)
    for n in [*range(200), *np.random.default_rng(0).integers(0, MOST_COUNTED, 300).tolist()]:
        assert abs((int(table[n]) * ONE >> LOG_BITS) - n_log_n(n)) <= n * 11 * ONE >> LOG_BITS
    assert MOST_COUNTED * math.log2(MOST_COUNTED) < 2 ** (62 - LOG_BITS)


def test_interpolating_in_the_table_is_within_its_error():
    table, shift = n_log_n_table(4096), 40
    places = [*np.arange(0.25, 40, 0.25), *np.random.default_rng(0).uniform(0, 4096, 500)]
    for x in places:
        found = interpolated_phi(int(x * 2**shift), shift, table) / 2**LOG_BITS
        assert abs(found - x * math.log2(x)) <= INTERPOLATION_ERROR


@pytest.mark.parametrize("algorithm", [ENTROPY, ft.C45(), ft.C45(min_leaf=3)], ids=repr)
@pytest.mark.parametrize("orders", [0, 3, 12])
def test_an_interpolated_scan_keeps_the_best_test(algorithm, orders):
    """`candidates` scores every test in full."""
    random, algorithm = np.random.default_rng(orders), evolve(algorithm, max_depth=1)
    for seed in range(8):
        plain = mixed(int(random.choice([12, 60, 500])), classes=2 + seed % 3, seed=seed)
        weights = 1 + random.random(len(plain)) * 10 ** random.uniform(0, orders, len(plain))
        data = ft.Dataset(plain.columns, plain.target, ft.dataset({"w": weights}).target)
        offers = {}
        for candidate in ft.candidates(data, algorithm):
            best = offers.setdefault(candidate.feature, candidate)
            offers[candidate.feature] = max(best, candidate, key=lambda c: c.gain)
        best = max(offers.values(), key=lambda c: c.gain_ratio if algorithm.by_ratio else c.gain)
        assert ft.grow(data, algorithm).split == best.split


@pytest.mark.parametrize("algorithm", [ENTROPY, ft.C45(max_leaves=9), ft.J48()], ids=repr)
def test_a_forests_trees_are_the_same_grown_together_or_alone(algorithm):
    data = mixed(400, classes=4)
    alone = ft.forest(data, algorithm, trees=12, batches=12)
    assert ft.forest(data, algorithm, trees=12, batches=1) == alone


def test_raising_a_subtree_does_not_change_how_weights_add_up():
    random = np.random.default_rng(2)
    x, y = random.integers(0, 5, (40, 3)) + 0.5, random.integers(0, 2, 40)
    data = ft.dataset(x, target=y, weights=random.random(40) + 0.5)
    assert ft.grow(data, ft.J48()).summary == ft.summarise(data, ft.J48())


def test_a_poisson_deviance_is_right_where_a_value_over_the_mean_overflows():
    data = ft.dataset({"x": range(20)}, target=[1e-300] * 19 + [1e10], weights=[1] * 19 + [1e-310])
    root = ft.summarise(data, ft.Regression(criterion="poisson"))
    low, high = (y * (math.log(y) - math.log(root.label) - 1) + root.label for y in (1e-300, 1e10))
    assert root.deviance == pytest.approx(2 * (19 * low + 1e-310 * high), rel=1e-9, abs=0)


def test_the_first_bad_column_is_blamed_whichever_thread_finds_it(monkeypatch):
    share_everything(monkeypatch)
    table = {"good": [1] * 9000, "slow": [1] * 8999 + ["a"], "quick": [[]] * 9000}
    with pytest.raises(ft.DataError, match="'slow'"):
        ft.dataset(table, target=[0] * 9000)


@pytest.mark.parametrize("values", [["b", None, "a", ""], [True, 1, 0.0], [2.0, 2, math.nan]])
def test_shared_objects_give_the_column_that_a_list_does(values):
    cells = np.array(values, object)[np.random.default_rng(0).integers(len(values), size=3000)]
    a, b = (ft.dataset({"x": x, "y": range(3000)}, categorical="x") for x in (cells, list(cells)))
    assert a == b and repr(a.columns) == repr(b.columns)


def partitions(n, largest):
    if not n:
        yield ()
    for part in range(min(n, largest), 0, -1):
        yield from ((part, *rest) for rest in partitions(n - part, part))


def test_in_a_small_node_equal_table_scores_are_equal_in_fact():
    """A score is the sum of terms of one partition of the weight, less that of another."""
    table = n_log_n_table(MOST_PROVEN).tolist()
    sums = {
        sum(map(n_log_n, parts)): sum(table[part] for part in parts)
        for parts in partitions(MOST_PROVEN, MOST_PROVEN)
    }
    rounded = np.array(list(sums.values()))
    # The exact sums, modulo a large prime, tell apart any that the table might merge.
    digits = np.array([(exact // (ONE >> 280)) % (2**61 - 1) for exact in sums])
    scores = (rounded[:, None] - rounded).ravel()
    order = scores.argsort()
    marks = ((digits[:, None] - digits) % (2**61 - 1)).ravel()[order]
    same_score = np.diff(scores[order]) == 0
    assert same_score.any() and not np.diff(marks)[same_score].any()


@pytest.mark.parametrize("leaves", [1, 2, 3, 8, 40])
@pytest.mark.parametrize("weights", [None, "fractional"])
@pytest.mark.parametrize(
    "algorithm",
    [ENTROPY, ft.CART(charge="all"), ft.Regression(), ft.Regression(criterion="absolute_error")],
    ids=repr,
)
def test_stopping_early_under_max_leaves_changes_nothing(algorithm, weights, leaves, monkeypatch):
    data = mixed(400, classes=0 if isinstance(algorithm, ft.Regression) else 3, weights=weights)
    algorithm = evolve(algorithm, max_leaves=leaves)
    tree = ft.grow(data, algorithm)
    monkeypatch.setattr("functree.growing.best_first._CELLS_PER_LEAF", 1)
    assert ft.grow(data, algorithm) == tree


@pytest.mark.parametrize("algorithm", SPARSE, ids=str)
@pytest.mark.parametrize("weights", [None, [1, 2, 3], [0.3, 1.7]], ids=str)
def test_a_sparse_column_gives_the_tests_of_a_full_one(algorithm, weights, monkeypatch):
    random = np.random.default_rng(0)
    cells = random.normal(size=(400, 9))
    cells[:, 3:6], cells[:, 6:] = cells[:, 3:6].round(), (cells[:, 6:] * 3).round()
    cells[random.random(cells.shape) < 0.1] = np.nan
    cells = np.where(random.random(cells.shape) < 0.15, cells, [0, 9, np.nan] * 3)
    target = (np.nansum(cells, axis=1) + (random.random(400) < 0.1)).round() % 3
    weights = weights and random.choice(weights, 400)
    data = ft.dataset(cells, target=target, weights=weights, categorical=["x6", "x7", "x8"])
    assert all(feature.usual >= 0 for feature in ranking.ranked(data, algorithm).features)
    sparse = ft.grow(data, algorithm), ft.forest(data, algorithm, trees=2, features=4)
    monkeypatch.setattr(ranking, "_FEWEST_SPARSE", 1000)
    assert sparse == (ft.grow(data, algorithm), ft.forest(data, algorithm, trees=2, features=4))
    assert ft.depth(sparse[0]) > 1


@pytest.mark.parametrize("algorithm", [ft.C45(min_leaf=4), ENTROPY, ft.CART(min_leaf=2)], ids=str)
@pytest.mark.parametrize("weights", [None, [0.3, 1.7]], ids=str)
def test_long_runs_of_one_class_hide_no_cut_beside_a_tie_or_a_limit(algorithm, weights):
    random = np.random.default_rng(1)
    for _ in range(15):
        cells = random.integers(60, size=(50, 2)).astype(float)
        target = (cells[:, 0] // 20 + (random.random(50) < 0.1)) % 2
        cells[random.random(cells.shape) < 0.15] = np.nan
        data = ft.dataset(cells, target=target, weights=weights and random.choice(weights, 50))
        tree = ft.grow(data, algorithm)
        assert oracle.audit(tree, data, algorithm, conventions=oracle.FUNCTREE).ok


@pytest.mark.parametrize("min_leaf", [1, 9])
@pytest.mark.parametrize("seed", range(8))
def test_skipping_subsets_under_absolute_error_misses_no_better_one(seed, min_leaf):
    random = np.random.default_rng(seed)
    codes = random.integers(0, 8, 40)
    target = (random.normal(size=8)[codes] + random.normal(size=40)).round(seed % 2)
    weights = random.uniform(0.5, 3, 40) if seed > 3 else None
    data = ft.dataset({"c": codes}, target=target, categorical="c", weights=weights)
    algorithm = ft.Regression(criterion="absolute_error", min_leaf=min_leaf, max_depth=1)
    best = max(ft.candidates(data, algorithm), key=lambda test: test.gain)
    assert ft.grow(data, algorithm).split == best.split


@pytest.mark.parametrize("sign", [1, -1])
def test_no_cut_has_more_deviance_than_its_bound(sign):
    for lower, higher, fall in product([1, 7, 1e6], [1, 7, 1e6], [1e-12, 1e-3, 0.01, 0.5, 1]):
        excess = fall * lower
        deviance = lower * relative_deviance(-fall) + higher * relative_deviance(excess / higher)
        assert deviance < deviance_bound(sign * excess, *(higher, lower)[::sign])
