"""Weights, counts, groups and time each mean one thing when rows are held out."""

import tracemalloc
import warnings
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit

import functree as ft
from functree.selection.cases import cases_of
from functree.selection.folds import folds_of
from tests.selection.tables import columns, shuffled, table

RUNS = [ft.fit, ft.tune, ft.cross_validate, lambda data: ft.forest(data, trees=3)]


def folds(data, count=None, seed=0, regression=False):
    return folds_of(data, cases_of(data), count, seed, regression=regression)


def noise(rows, **options):
    random = np.random.default_rng(0)
    return ft.dataset(random.normal(size=(rows, 4)), target=random.integers(0, 2, rows), **options)


def twice(data):
    return data.take(np.arange(len(data)).repeat(2))


@settings(max_examples=40)
@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 1e300, None])] * 40), min_size=1, max_size=9))
def test_the_cases_are_the_distinct_rows_in_lexicographic_order(rows):
    rows = rows + [(*row[:-1], 1) for row in rows]  # these differ only after the key has overflowed
    cases = cases_of(ft.dataset(rows, target=["a"] * len(rows)))
    keys = [tuple(np.inf if cell is None else cell for cell in row) for row in rows]
    assert [keys[i] for i in cases.rows] == sorted(set(keys))
    assert [keys[i] for i in cases.rows.repeat(cases.counts)] == sorted(keys)


@pytest.mark.parametrize("regression", [False, True])
def test_folds_are_stratified_and_follow_the_seed(regression):
    data = table(100, regression=regression, missing=0)
    first, other = ([fold.rows for fold in folds(data, 5, seed, regression)] for seed in (0, 1))
    assert sorted(np.concatenate(first)) == list(range(100))
    assert set(first[0]) != set(other[0])
    strata = data.target.values.argsort().argsort() // 10 if regression else data.target.codes
    assert np.ptp([np.bincount(strata[rows]) for rows in first], axis=0).max() <= 1


def test_a_weighted_row_is_held_out_whole():
    random = np.random.default_rng(0)
    rows, y = list(product("abc", repeat=5)), random.integers(0, 2, 243)
    data = ft.dataset(rows, target=y, weights=random.integers(80, 121, 243))
    assert len(ft.leaves(ft.fit(data))) == 1
    assert ft.cross_validate(data, ft.CART()).accuracy < 0.62
    assert ft.forest(data, trees=20).oob_score < 0.62


@pytest.mark.filterwarnings("ignore::functree.FunctreeWarning")
@pytest.mark.parametrize("algorithm", [None, ft.C45(), ft.J48()], ids=str)
@pytest.mark.parametrize(
    "roles", [{}, {"weights": "w"}, {"groups": "w"}, {"time": "w"}], ids=lambda r: "".join(r)
)
def test_a_count_is_the_same_as_writing_the_row_out(algorithm, roles):
    source, counts = {"w": np.arange(60) % 7 + 1} | columns(60, missing=0), np.arange(60) % 5 + 1
    counted = ft.dataset(source, counts=counts, **roles)
    written = shuffled(ft.dataset(source, **roles).take(np.arange(60).repeat(counts)))
    assert ft.tune(counted, algorithm, folds=3) == ft.tune(written, algorithm, folds=3)
    assert ft.cross_validate(counted, algorithm, folds=2) == ft.cross_validate(
        written, algorithm, folds=2
    )


def frequencies(scale):
    rows = [(f"g{i}", y, (9 if y == i % 2 else 1) * scale) for i in range(6) for y in (0, 1)]
    return ft.dataset(rows, names=["group", "y", "n"], counts="n")


def test_huge_counts_take_no_more_memory():
    tracemalloc.start()
    tuning = ft.tune(frequencies(10**12))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6
    assert (tuning.best.leaves, tuning.scores.rows) == (2, 60 * 10**12)
    assert tuning.scores.accuracy == pytest.approx(0.9)


def test_counted_noise_is_not_learnt():
    random, cells = np.random.default_rng(0), list(product("abc", "abc", "abc", "ny"))
    data = ft.dataset(cells, counts=random.poisson(400, len(cells)))
    assert len(ft.leaves(ft.fit(data))) <= 2


def test_one_heavy_row_for_each_category_is_learnt():
    data = ft.dataset({"city": list("ABCDEF"), "y": list("aaabbb")}, counts=[10**9 + 7] * 6)
    assert ft.predict_many(ft.fit(data), data) == data.labels


@pytest.mark.parametrize("run", RUNS)
def test_copied_rows_are_pointed_out_once(run):
    with pytest.warns(ft.FunctreeWarning, match="200 of 400 rows repeat.*groups=") as caught:
        run(twice(noise(200)))
    assert len(caught) == 1


def test_counts_that_are_copies_are_pointed_out_as_the_rows_written_out_are():
    with pytest.warns(ft.FunctreeWarning, match="400 of 600 rows repeat.*weights="):
        ft.forest(noise(200, counts=[3] * 200), trees=3)


def test_a_frequency_table_wants_counts_and_not_weights():
    cells = list(product("abc", "pq", "uv", ["no", "yes"]))
    frequencies = np.random.default_rng(0).integers(1, 300, len(cells))
    with pytest.warns(ft.FunctreeWarning, match="frequency table.*counts="):
        ft.fit(ft.dataset(cells, weights=frequencies))
    with warnings.catch_warnings(action="error"):
        ft.fit(ft.dataset(cells, counts=frequencies))
        ft.fit(noise(24, weights=frequencies))


def test_a_forest_says_that_it_does_not_heed_time_and_still_finds_copies():
    with pytest.warns(ft.FunctreeWarning) as caught:
        ft.forest(twice(noise(200, time="x0")), trees=3)
    assert ["time=" in str(each.message) for each in caught] == [True, False]


def test_copies_are_found_behind_row_numbers_in_one_class_and_among_categories():
    plain, random = noise(200), np.random.default_rng(0)
    oversampled = plain.take([*range(200), *np.flatnonzero(plain.target.values)[:40].repeat(3)])
    numbered = ft.dataset(
        [{"n": i} | row for i, row in enumerate(twice(plain).rows())], target=twice(plain).labels
    )
    categories = twice(ft.dataset(random.choice(list("abc"), (200, 9))))
    for data in (oversampled, numbered, categories):
        with pytest.warns(ft.FunctreeWarning, match="rows repeat"):
            ft.fit(data, ignore_identifiers=True)


def test_rows_that_are_equal_by_nature_are_not_pointed_out(public_data):
    random = np.random.default_rng(0)
    tables = [ft.read(public_data / f"{name}.csv") for name in ("vote", "soybean", "iris")]
    tables += [ft.dataset(random.integers(0, 4, (2000, width))) for width in (2, 4, 6)]
    tables += [ft.dataset({"age": (age := random.integers(18, 80, 500)), "y": age > 40})]
    with warnings.catch_warnings(action="error"):
        for data in tables:
            ft.cross_validate(data, ft.CART(max_depth=1), folds=2)


def test_groups_undo_the_leak_of_copies():
    copies = twice(noise(200))
    grouped = ft.dataset(copies.rows(), target=copies.labels, groups=np.arange(400) // 2)
    with warnings.catch_warnings(action="error"):
        assert ft.cross_validate(grouped, ft.CART()).accuracy < 0.6
        assert len(ft.leaves(ft.fit(grouped))) <= 2


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("count", [2, 3, 10, 47, 300])
def test_a_group_is_in_one_fold_however_many_there_are(count, regression):
    group = np.random.default_rng(0).permutation(600) % count
    data = ft.dataset(columns(600, regression=regression), groups=group)
    dealt = folds(data, regression=regression)
    assert len(dealt) == min(count, 10)
    assert sum(fold.counts.sum() for fold in dealt) == 600
    assert np.ptp([len(set(group[fold.rows])) for fold in dealt]) <= 1
    assert not any(set(group[fold.rows]) & set(group[fold.times() > 0]) for fold in dealt)
    assert ft.cross_validate(data, folds=2).rows == 600


def test_the_groups_with_a_rare_class_are_shared_out():
    y = np.arange(400) % 40 == 0
    data = ft.dataset({"x": np.arange(400.0) / 2, "y": y}, groups=np.arange(400) // 4)
    assert [y[fold.rows].sum() for fold in folds(data)] == [1] * 10


@pytest.mark.parametrize("days", [[0, 1], [0] * 50 + [1, 2, 3], [0, 1, 2] + [3] * 50, range(100)])
def test_folds_train_on_the_past_and_test_on_what_follows(days):
    day = np.random.default_rng(0).permutation(np.resize(days, 300))
    data = ft.dataset({"day": day} | columns(300), time="day")
    dealt = folds(data)
    assert len(dealt) == min(len(set(days)) - 1, 5)
    for fold in dealt:
        assert fold.times().sum() == (day < day[fold.rows].min()).sum() > 0
        assert day[fold.times() > 0].max() < day[fold.rows].min()
    assert ft.cross_validate(data).rows == (day >= day[dealt[0].rows].min()).sum()


def test_time_shows_that_a_drift_cannot_be_predicted():
    source = {"t": np.arange(300) / 2, "y": np.random.default_rng(0).integers(0, 2, 30).repeat(10)}
    assert ft.cross_validate(ft.dataset(source), ft.CART()).accuracy > 0.9
    assert ft.cross_validate(ft.dataset(source, time="t"), ft.CART()).accuracy < 0.7


def test_with_groups_and_time_new_groups_are_tested_on_the_past():
    day = np.arange(300)
    group = (day + np.random.default_rng(0).integers(0, 40, 300)) // 10
    for fold in folds(ft.dataset({"day": day} | columns(300), time="day", groups=group)):
        assert day[fold.times() > 0].max() < day[fold.rows].min()
        assert not set(group[fold.rows]) & set(group[fold.times() > 0])


@pytest.mark.parametrize(
    "splitter", [KFold(3), TimeSeriesSplit(3), ShuffleSplit(1, random_state=0)]
)
def test_folds_may_be_pairs_of_positions(splitter):
    data = table()
    pairs = list(splitter.split(range(90)))
    each = [ft.evaluate(ft.grow(data.take(a), ft.CART()), data.take(b)) for a, b in pairs]
    scores = ft.cross_validate(data, ft.CART(), folds=iter(pairs))
    assert scores.accuracy == pytest.approx(np.mean([s.accuracy for s in each]))
    assert ft.tune(data, folds=iter(pairs)).scores.folds == len(pairs)


@pytest.mark.parametrize(
    ("roles", "given", "message"),
    [
        ({"groups": "g"}, 4, "folds is 4, but there are 3 groups"),
        ({"groups": "same"}, None, "every row in one group"),
        ({"groups": "g"}, [0, 1] * 45, "parts the rows of a group"),
        ({"groups": "g"}, [([0, 1], [3])], "parts the rows of a group"),
        ({"time": "g"}, [([0, 2], [1])], "trains on later rows"),
        ({"time": "g"}, [0, 1] * 45, "trains on later rows"),
        ({"time": "g"}, 3, "only 3 periods"),
        ({"time": "same"}, None, "no past to train on"),
        ({"time": "same", "groups": "g"}, None, "every group begins at the same time"),
        ({}, [([0, 1], [1, 2])], "pair 1 tests rows that it trains on"),
        ({}, [([0, 1], [2]), ([0], [90])], "pair 2 needs .* positions below 90"),
        ({}, [([], [2])], "pair 1 needs some training rows"),
    ],
)
def test_folds_that_cannot_be_are_refused(roles, given, message):
    data = ft.dataset({"g": [0, 1, 2] * 30, "same": [0] * 90} | columns(), **roles)
    with pytest.raises(ft.FunctreeError, match=message):
        ft.tune(data, folds=given)


def test_groups_that_go_on_throughout_the_time_are_pointed_out():
    rows = {
        "x": np.arange(600) % 7,
        "g": np.arange(600) % 20,
        "t": range(600),
        "y": [0, 1, 1] * 200,
    }
    with pytest.warns(ft.FunctreeWarning, match="493 of 600 rows come too late to train on"):
        ft.cross_validate(ft.dataset(rows, groups="g", time="t"), ft.CART())
