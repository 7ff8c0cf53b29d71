from collections import Counter

import numpy as np
import pytest

import functree as ft
from tests.selection.tables import columns, shuffled, table


def cases(data):
    found = Counter()
    for row, label, count in zip(data.rows(), data.labels, data.row_counts, strict=True):
        found[*row.values(), label] += count
    return found


@pytest.mark.parametrize("share", [0.1, 0.25, 0.5, 0.8])
def test_each_class_gives_its_share_and_no_row_is_lost(share):
    data = table(200)
    training, test = ft.holdout(data, share=share)
    assert len(test) == 200 * share
    assert cases(training) + cases(test) == cases(data)
    for label, rows in Counter(data.labels).items():
        assert abs(test.labels.count(label) - rows * share) <= 1


def test_each_range_of_a_number_gives_its_share():
    data = table(200, regression=True)
    edges = np.quantile(data.target.values, np.linspace(0, 1, 11))
    tested = np.histogram(ft.holdout(data)[1].target.values, edges)[0]
    assert tested.tolist() == [5] * 10


def test_it_follows_the_seed_and_not_the_order_of_rows():
    data = table()
    assert cases(ft.holdout(data, seed=1)[1]) == cases(ft.holdout(shuffled(data), seed=1)[1])
    assert cases(ft.holdout(data, seed=1)[1]) != cases(ft.holdout(data, seed=2)[1])


def test_counted_cases_are_shared_out_as_written_rows_are():
    counts = np.arange(90) % 7 + 1
    counted, written = (
        ft.dataset(columns(), counts=counts),
        table().take(np.arange(90).repeat(counts)),
    )
    assert list(map(cases, ft.holdout(counted))) == list(map(cases, ft.holdout(written)))
    huge = ft.dataset({"x": [1, 2], "y": ["a", "b"]}, counts=[10**14, 10**12])
    assert ft.holdout(huge, share=0.1)[1].row_counts == pytest.approx([1e13, 1e11], rel=1e-4)


def test_a_weighted_row_is_on_one_side_only():
    training, test = ft.holdout(table(weights=[100] * 90, missing=0))
    assert not cases(training).keys() & cases(test).keys()


def test_a_group_is_on_one_side_only():
    training, test = ft.holdout(ft.dataset(columns(120), groups=np.arange(120) % 40))
    assert not set(training.groups.categories) & set(test.groups.categories)
    assert (len(training), len(test)) == (90, 30)


def test_the_test_is_the_future_and_a_day_is_not_cut():
    day = np.random.default_rng(0).permutation(120) // 10
    training, test = ft.holdout(ft.dataset({"day": day} | columns(120), time="day"), share=0.27)
    assert (training.time.values.max(), test.time.values.min(), len(test)) == (8, 9, 30)


def test_with_groups_and_time_it_tests_new_groups_and_says_what_fits_nowhere():
    day = np.arange(120)
    data = ft.dataset(
        {"day": day} | columns(120), time="day", groups=np.where(day > 115, 0, day // 4)
    )
    with pytest.warns(ft.FunctreeWarning, match="4 rows are in neither part"):
        training, test = ft.holdout(data)
    assert training.time.values.max() < test.time.values.min()
    assert not set(training.groups.categories) & set(test.groups.categories)


@pytest.mark.parametrize("share", [0.001, 0.999])
def test_neither_part_is_empty(share):
    assert sorted(map(len, ft.holdout(table(5), share=share))) == [1, 4]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (table(), {"share": 1}, "share is 1; give a number between"),
        (table(), {"share": "half"}, "share is 'half'"),
        (table(), {"seed": -1}, "seed is -1"),
        (table(1), {}, "2 rows or more"),
        (ft.dataset(columns(), groups=[0] * 90), {}, "2 groups or more"),
        (ft.dataset({"t": [1] * 90} | columns(), time="t"), {}, "no past to train on"),
        (columns(), {}, "not a Dataset"),
    ],
)
def test_what_cannot_be_parted_is_refused(data, options, message):
    with pytest.raises(ft.FunctreeError, match=message):
        ft.holdout(data, **options)
