"""No column is learnt by heart, and no real one is lost."""

import warnings

import numpy as np
import pytest

import functree as ft
from tests.selection.tables import columns

ROWS = 300
ALGORITHMS = [None, ft.CART(), ft.C45(), ft.ID3()]


def by_class(**options):
    source = columns(ROWS, **options)
    return {name: cells[source["y"].argsort(kind="stable")] for name, cells in source.items()}


def features_of(tree):
    return {top.split.feature for top in ft.subtrees(tree) if isinstance(top, ft.Node)}


@pytest.mark.parametrize("algorithm", [None, ft.C45(), ft.J48()], ids=str)
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("customer", [f"c{i}" for i in range(ROWS)]),
        ("customer", [f"c{i * 3 // 4}" for i in range(ROWS)]),
        ("X", range(1, ROWS + 1)),
        ("S/N", range(ROWS, 0, -1)),
        ("height", range(10_001, 10_001 + ROWS)),
        ("left out since", [i * 4 // 3 for i in range(ROWS)]),
    ],
)
def test_an_identifier_changes_nothing_even_in_a_file_sorted_by_class(name, cells, algorithm):
    plain, named = (ft.dataset(more | by_class()) for more in ({}, {name: cells}))
    with pytest.warns(ft.FunctreeWarning, match=f"ignoring '{name}'") as caught:
        expected, found = ft.tune(plain, algorithm, folds=3), ft.tune(named, algorithm, folds=3)
    assert [warning.filename for warning in caught] == [__file__]
    assert found.ignored == (name,)
    assert (found.table, found.scores) == (expected.table, expected.scores)
    assert ft.predict_many(found.tree, plain) == ft.predict_many(expected.tree, plain)
    assert found.tree.schema.features == named.features


@pytest.mark.filterwarnings("ignore::functree.FunctreeWarning")
@pytest.mark.parametrize("algorithm", [None, ft.CART()], ids=str)
def test_row_numbers_are_not_learnt_by_any_function_but_grow(algorithm):
    noise = np.random.default_rng(0).normal(size=200)
    data = ft.dataset({"X": range(1, 201), "noise": noise, "y": ["a"] * 100 + ["b"] * 100})
    assert ft.cross_validate(data, algorithm, folds=3).accuracy < 0.62
    assert ft.forest(data, algorithm, trees=10).oob_score < 0.62
    assert "X" not in features_of(ft.fit(ft.holdout(data)[0], algorithm))
    assert features_of(ft.grow(data, ft.CART())) == {"X"}


@pytest.mark.parametrize("written", [False, True])
def test_row_numbers_do_not_give_away_a_table_of_counts(written):
    rows = [(2 * i + y, f"g{i}", y) for i in range(10) for y in (0, 1)]
    counts = [9 if y == i // 2 % 2 else 1 for i, _, y in rows]
    data = (
        ft.dataset(np.repeat(np.array(rows, object), counts, 0))
        if written
        else ft.dataset(rows, counts=counts)
    )
    assert ft.tune(data, ignore_identifiers=True).ignored == ("x0",)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("votes_no", np.random.default_rng(0).integers(0, 10_000, ROWS)),
        ("Index", np.random.default_rng(0).permutation(ROWS)),
        ("store_id", np.arange(ROWS) // 30),
    ],
)
def test_a_whole_number_that_decides_is_kept_under_any_name(name, cells):
    data = ft.dataset({name: cells, "noise": columns(ROWS)["size"], "y": cells > np.median(cells)})
    with warnings.catch_warnings(action="error"):
        assert features_of(ft.fit(data)) == {name}


def test_spaced_numbers_in_a_table_sorted_by_class_are_kept_but_pointed_out():
    source = {"n": range(30, 30 + 7 * ROWS, 7)} | by_class()
    with pytest.warns(ft.FunctreeWarning, match="'n' follows the order of the rows.*ignore="):
        assert features_of(ft.fit(ft.dataset(source))) == {"n"}
    with warnings.catch_warnings(action="error"):
        ft.fit(ft.dataset(source, numeric="n"))


def test_so_are_numbers_that_follow_a_sorted_measurement():
    source = columns(ROWS, regression=True)
    data = ft.dataset({"n": range(1001, 1001 + ROWS)} | source | {"y": np.sort(source["y"])})
    with pytest.warns(ft.FunctreeWarning, match="'n' follows the order of the rows"):
        ft.fit(data)


def test_years_in_order_are_kept_unless_the_table_is_sorted_by_class():
    random, year = np.random.default_rng(0), np.arange(1900, 2020)
    y = (year > 1970) ^ (random.random(120) < 0.1)
    assert "year" in features_of(
        ft.fit(ft.dataset({"year": year, "z": random.random(120), "y": y}))
    )


def test_an_identifier_can_be_kept():
    source = {"n": range(ROWS)} | by_class()
    assert ft.fit(ft.dataset(source), ignore_identifiers=False).split.feature == "n"
    assert ft.fit(ft.dataset(source, numeric="n")).split.feature == "n"
    assert ft.tune(ft.dataset(source, time="n")).ignored == ()
    assert ft.fit(ft.dataset({"n": source["n"], "y": source["y"]})).split.feature == "n"


@pytest.mark.filterwarnings("ignore::functree.FunctreeWarning")
@pytest.mark.parametrize("algorithm", [None, ft.Regression()], ids=str)
@pytest.mark.parametrize("text", [np.arange(60), np.random.default_rng(0).zipf(1.3, 60)])
def test_addresses_and_job_titles_do_not_hide_the_price_of_a_room(text, algorithm):
    rooms = np.arange(60) % 3 + 1
    price = 100 * rooms + np.random.default_rng(1).normal(0, 5, 60)
    data = ft.dataset({"text": [f"t{i}" for i in text], "rooms": rooms, "price": price})
    tuning = ft.tune(data, algorithm)
    assert (features_of(tuning.tree), tuning.best.leaves) == ({"rooms"}, 3)
    assert tuning.scores.r2 > 0.99


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
@pytest.mark.parametrize(("frauds", "visits"), [(240, 1), (60, 1), (60, 2)])
def test_a_column_is_not_lost_because_most_of_its_values_are_rare(frauds, visits, algorithm):
    shops = [f"shop {i // visits}" for i in range(520)] + ["A"] * 240 + ["B"] * frauds
    amount = np.random.default_rng(0).random(len(shops))
    data = ft.dataset({"merchant": shops, "amount": amount, "fraud": np.equal(shops, "B")})
    tuning = ft.tune(data, algorithm, folds=4)
    assert (tuning.ignored, tuning.scores.accuracy) == ((), 1)
    assert tuning.best.leaves == (2 if tuning.best.algorithm.subsets else 3)
    assert ft.predict(tuning.tree, {"merchant": "B", "amount": 0}) is True


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_fifty_states_that_mean_nothing_are_not_tested(seed, algorithm):
    random = np.random.default_rng(seed)
    signal, state = random.normal(size=2000), random.integers(0, 50, 2000).astype(str)
    y = random.random(2000) < 1 / (1 + np.exp(3.5 - 1.2 * signal))
    data = ft.dataset({"state": state, "signal": signal, "y": y})
    assert features_of(ft.fit(data, algorithm, folds=5)) == {"signal"}


def test_a_many_valued_column_that_tells_the_class_is_kept():
    towns = [f"t{i // 6}" for i in range(ROWS)]
    data = ft.dataset({"town": towns, "z": columns(ROWS)["size"], "y": ["a"] * 120 + ["b"] * 180})
    assert features_of(ft.fit(data)) == {"town"}


def test_a_many_valued_column_that_matters_only_with_another_is_kept():
    state, u = np.arange(400) % 50, np.random.default_rng(0).random(400)
    data = ft.dataset({"state": state.astype(str), "u": u}, target=(state % 2 == 0) == (u > 0.5))
    assert ft.tune(data).scores.accuracy > 0.65
    assert ft.importances(ft.forest(data, trees=5))["state"] > 0


@pytest.mark.parametrize("regression", [False, True])
def test_a_monotone_tree_stays_so(regression):
    kind, data = ft.Regression if regression else ft.CART, columns(600, regression=True, missing=0)
    data = ft.dataset(data | {"y": data["y"] if regression else data["y"] > 0})
    tree = ft.fit(
        data, kind(monotone={"size": 1}), strength=30, score="r2" if regression else "auc"
    )
    for row in data.rows()[:40]:
        line = [row | {"size": size} for size in np.linspace(-3, 3, 80)]
        answers = (
            ft.predict_many(tree, line) if regression else ft.probabilities_many(tree, line)[:, 1]
        )
        assert np.diff(answers).min() >= 0 < np.ptp(answers)


def visits(*, regression=False):
    """Five rows for each of 60 patients, whose target has nothing to do with any feature."""
    random = np.random.default_rng(0)
    y = random.normal(size=60).repeat(5)
    patient = random.choice(9000, 60, replace=False).repeat(5)
    return {"patient": patient, "pulse": random.random(ROWS), "y": y if regression else y > 0}


@pytest.mark.parametrize("learn", [ft.fit, ft.cross_validate, ft.forest])
@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("kind", [int, float, str])
def test_an_identifier_that_repeats_with_its_target_is_pointed_out(kind, regression, learn):
    source = visits(regression=regression)
    with pytest.warns(ft.FunctreeWarning, match="same 'patient'.*groups="):
        learn(ft.dataset(source | {"patient": source["patient"].astype(kind)}))


@pytest.mark.filterwarnings("error")
def test_as_groups_it_no_longer_flatters_the_score():
    assert ft.cross_validate(ft.dataset(visits(), numeric="patient")).accuracy > 0.8
    assert ft.cross_validate(ft.dataset(visits(), groups="patient")).accuracy < 0.65


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "target", [lambda n: n % 2000 > 1000, lambda n: n**0.5, lambda n: n == n[0]]
)
def test_whole_numbers_that_give_the_target_as_a_measurement_would_are_not_pointed_out(target):
    source = visits()
    assert features_of(ft.fit(ft.dataset(source | {"y": target(source["patient"])}))) == {"patient"}


@pytest.mark.parametrize("slip", [np.nan, 7, 250, -999])
def test_one_slip_does_not_hide_row_numbers(slip):
    numbers = np.arange(1.0, ROWS + 1)
    numbers[7] = slip
    assert ft.tune(ft.dataset({"id": numbers} | by_class()), folds=3).ignored == ("id",)


def test_a_sorted_measurement_with_ties_is_kept():
    years = np.sort(np.append(np.arange(ROWS - 30), np.arange(30) * 9))
    assert ft.tune(ft.dataset({"years": years} | by_class()), folds=3).ignored == ()


def test_a_feature_that_equals_the_target_is_pointed_out():
    source = columns(ROWS)
    with pytest.warns(ft.FunctreeWarning, match="'y' equals the target"):
        ft.fit(ft.dataset(source, target=source["y"]), folds=3)


def test_a_stray_row_does_not_hide_that_a_table_is_sorted():
    source = {"id": np.arange(1001, 1001 + ROWS)} | by_class()
    source["y"][[-1, -40]] = source["y"][0]
    with pytest.warns(ft.FunctreeWarning, match="'id' follows the order of the rows"):
        assert ft.tune(ft.dataset(source), folds=3).ignored == ()


def test_a_few_rows_moved_together_do_not_hide_row_numbers():
    numbers = np.roll(np.arange(1, ROWS + 1), -3)
    assert ft.tune(ft.dataset({"id": numbers} | by_class()), folds=3).ignored == ("id",)


def test_blanks_do_not_make_a_measurement_start_from_0():
    ages = np.arange(18.0, 18 + ROWS)
    ages[5::11] = np.nan
    assert ft.tune(ft.dataset({"age": ages} | columns(ROWS)), folds=3).ignored == ()


def test_a_rare_class_does_not_make_a_table_sorted():
    source = {"year": np.arange(1701, 2001), "x": np.arange(300) % 7, "y": np.arange(300) % 70 == 9}
    assert ft.tune(ft.dataset(source), folds=3).ignored == ()


@pytest.mark.parametrize("kind", [int, float, bool])
def test_a_copy_of_the_target_is_seen_in_any_type(kind):
    source = {"x": np.arange(60) % 7, "copy": (np.arange(60) % 2).astype(kind), "y": [0, 1] * 30}
    with pytest.warns(ft.FunctreeWarning, match="'copy' equals the target"):
        ft.fit(ft.dataset(source, categorical="y"), folds=3)


def test_copies_of_a_rare_class_are_pointed_out():
    rows = np.append(np.arange(ROWS), np.arange(12).repeat(20))
    with pytest.warns(ft.FunctreeWarning, match="240 of 540 rows repeat"):
        ft.fit(ft.dataset(columns(ROWS) | {"z": np.arange(ROWS) ** 0.5}).take(rows), folds=3)


@pytest.mark.parametrize(
    "cells",
    [np.r_[182:301, 1:182], np.r_[1701:1750, 0, 1751:2001], np.r_[1701:1750, 17500, 1751:2001]],
    ids=["days from July", "a year of 0", "a year with a digit too many"],
)
def test_a_slip_does_not_make_a_measurement_an_identifier(cells):
    assert ft.tune(ft.dataset({"when": cells} | columns(ROWS)), folds=3).ignored == ()


def test_subjects_are_warned_of_under_time_too():
    table = visits()
    data = ft.dataset({"day": range(len(table["patient"])), **table}, time="day")
    with pytest.warns(ft.FunctreeWarning, match="same 'patient'.*groups="):
        ft.fit(data)
