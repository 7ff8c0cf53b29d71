"""Inputs large enough for threads, counting, wide keys and shared leaves, held to the oracle."""

import math

import numpy as np
import pytest

import functree as ft
from functree import oracle, workers
from functree.growing import logs, scan
from functree.growing.grow import grow_samples
from functree.growing.problem import prepare
from functree.measures.exact import ONE, n_log_n

ENTROPY = ft.CART(criterion="entropy")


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
    monkeypatch.setattr(workers, "BLOCK", 1 << 12)
    monkeypatch.setattr("functree.growing.search._BATCH", 1 << 9)
    monkeypatch.setattr("functree.growing.thresholds._WORTH_COUNTING", 1 << 8)
    data = mixed(3000, classes=classes, weights=weights)
    report = oracle.audit(ft.grow(data, algorithm), data, algorithm, conventions=oracle.FUNCTREE)
    assert report.ok, str(report)


@pytest.mark.parametrize("algorithm", [ENTROPY, ft.C45(), ft.Regression(), ft.J48()], ids=repr)
def test_threads_blocks_and_row_order_change_nothing(algorithm, monkeypatch):
    data = mixed(12_000, classes=0 if algorithm == ft.Regression() else 3)
    tree = ft.grow(data, algorithm)
    monkeypatch.setattr(workers, "BLOCK", 1 << 30)
    assert grow_samples(prepare(data, algorithm), [np.arange(len(data))], threads=False) == (tree,)
    if algorithm != ft.J48():
        assert (
            ft.grow(data.take(np.random.default_rng(0).permutation(len(data))), algorithm) == tree
        )


@pytest.mark.parametrize("algorithm", [ft.CART(), ft.C45(), ft.Regression()], ids=repr)
def test_a_whole_weight_equals_that_many_copies(algorithm):
    data = mixed(1500, classes=0 if algorithm == ft.Regression() else 3, weights="whole")
    copies = ft.Dataset(data.columns, data.target).take(
        np.arange(len(data)).repeat(data.row_weights.astype(int))
    )
    assert ft.grow(copies, algorithm) == ft.grow(data, algorithm)


@pytest.mark.parametrize("algorithm", [ENTROPY, ft.Regression()], ids=repr)
def test_keys_too_wide_for_one_number_sort_the_same(algorithm, monkeypatch):
    data = mixed(500, classes=3)
    tree = ft.grow(data, algorithm)
    monkeypatch.setattr(scan, "_KEY_BITS", 0)
    assert ft.grow(data, algorithm) == tree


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
    table = logs.n_log_n_table(logs.LARGEST)
    for n in [*range(200), *np.random.default_rng(0).integers(0, logs.LARGEST, 300).tolist()]:
        assert abs((int(table[n]) * ONE >> logs.BITS) - n_log_n(n)) <= n * 11 * ONE >> logs.BITS
    assert logs.ERROR >= 2 * 11 and logs.LARGEST * math.log2(logs.LARGEST) < 2 ** (62 - logs.BITS)


def partitions(n, largest):
    if not n:
        yield ()
    for part in range(min(n, largest), 0, -1):
        yield from ((part, *rest) for rest in partitions(n - part, part))


def test_in_a_small_node_equal_table_scores_are_equal_in_fact():
    """A score is the sum of terms of one partition of the weight, less that of another."""
    table = logs.n_log_n_table(logs.CERTAIN).tolist()
    sums = {
        sum(map(n_log_n, parts)): sum(table[part] for part in parts)
        for parts in partitions(logs.CERTAIN, logs.CERTAIN)
    }
    rounded = np.array(list(sums.values()))
    # The exact sums, modulo a large prime, tell apart any that the table might merge.
    digits = np.array([(exact // (ONE >> 280)) % (2**61 - 1) for exact in sums])
    scores = (rounded[:, None] - rounded).ravel()
    order = scores.argsort()
    marks = ((digits[:, None] - digits) % (2**61 - 1)).ravel()[order]
    same_score = np.diff(scores[order]) == 0
    assert same_score.any() and not np.diff(marks)[same_score].any()
