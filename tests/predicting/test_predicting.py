import math
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum, IntEnum
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import functree as ft
from tests.tables import LOANS, chain, table

TREE = ft.grow(LOANS, ft.ID3())


def answer(tree, **row):
    """The prediction, after checking that every other way to it agrees."""
    label = ft.predict(tree, row)
    assert ft.predict_many(tree, [row]) == (label,)
    assert ft.predict_many(tree, {name: [cell] for name, cell in row.items()}) == (label,)
    assert [rule.label for rule in ft.rules(tree) if rule.matches(row)] == [label]
    explanation = ft.explain(tree, row)
    assert explanation.label == explanation.leaf.label == label
    assert all(c.holds(row[c.feature]) for c in explanation.conditions)
    return label


@pytest.mark.parametrize("algorithm", [ft.ID3(), ft.C45(), ft.CART()])
def test_an_unseen_or_missing_category_follows_the_heaviest_branch(algorithm):
    tree = ft.grow(table("aab", x=["oak", "oak", "elm"]), algorithm)
    assert [answer(tree, x=x) for x in ("elm", "oak", "ash", None, math.nan, 3)] == list("baaaaa")
    sizes = ft.grow(table(["keep", "keep", "drop"], size="SSL"), algorithm)
    assert answer(sizes, size="XL") == "keep"
    assert answer(ft.grow(table("ba", x="qp"), algorithm), x="r") == "a"


def test_a_threshold_is_exact():
    tree = ft.grow(table("ab", x=[1, 2]), ft.CART())
    assert [answer(tree, x=x) for x in (1.5, 1.500000001, None, -math.inf, "2")] == list("abaab")
    assert answer(ft.grow(table("ab", x=[10, 20]), ft.C45()), x=15) == "a"


def test_missing_values_go_where_training_sent_them():
    known = ft.grow(table("aabb", x=[3, 3, None, None]), ft.CART())
    assert known.split == ft.Known("x")
    assert [answer(known, x=x) for x in (99, math.inf, None, "")] == list("aabb")
    left = ft.grow(table("aabbb", x=[None, 1, 2, 3, 4]), ft.CART())
    assert answer(left, x=math.nan) == "a"


def test_text_meets_the_category_that_it_spells():
    assert answer(TREE, 有自己的房子="1") == answer(TREE, 有自己的房子=np.float32(1)) == "yes"
    text = ft.grow(table("abcc", x=["1", "TRUE", "007", "007"]), ft.ID3())
    assert [answer(text, x=x) for x in (1, 1.0, np.True_, "1.0", 7)] == list("aabac")


def test_dates_are_ordered():
    tree = ft.grow(table("ab", day=[date(2024, 1, 1), date(2024, 1, 3)]), ft.CART())
    assert str(ft.rules(tree)[1].conditions[0]) == "day > 2024-01-02"
    days = date(2024, 1, 2), "2024-01-02 00:00:01", np.datetime64("2025-01-01")
    assert [answer(tree, day=day) for day in days] == list("abb")
    with pytest.raises(ft.DataError, match="give a date"):
        ft.predict(tree, {"day": 20240102})


def test_a_feature_is_needed_only_on_its_path():
    assert answer(TREE, 有自己的房子=1) == "yes"
    for call in ft.predict, ft.probabilities, ft.explain, lambda t, r: ft.predict_many(t, [r]):
        with pytest.raises(ft.DataError, match="needs '有工作'"):
            call(TREE, {"有自己的房子": 0})


def test_rows_without_names_go_in_training_order():
    tree = ft.grow(table("ab", x1=[0, 0], x0=[1, 2]), ft.CART())
    assert ft.predict(tree, [0, 2]) == "b"
    assert ft.predict_many(tree, np.array([[0, 2], [2, 0]])) == ("b", "a")
    assert ft.predict_many(tree, [(2, 0, 0)], names=["x0", "extra", "x1"]) == ("b",)
    assert ft.predict_many(tree, []) == ()
    with pytest.raises(ft.DataError, match="grown on 2 features"):
        ft.predict_many(tree, np.zeros((1, 1)))


def test_a_bad_cell_is_named_with_its_row():
    tree = ft.grow(table("ab", x=[1, 2]), ft.CART())
    with pytest.raises(ft.DataError, match="row 2: 'x' is 'two'"):
        ft.predict_many(tree, {"x": [1, "two"]})


def test_probabilities_name_every_class():
    tree = ft.grow(table("abbc", x=[7, 7, 7, 9]), ft.CART())
    assert ft.probabilities(tree, {"x": 7}) == {"a": 1 / 3, "b": 2 / 3, "c": 0}
    assert ft.probabilities_many(tree, {"x": [9, 7]}).tolist() == [[0, 0, 1], [1 / 3, 2 / 3, 0]]
    with pytest.raises(ft.ModelError, match="use predict"):
        ft.probabilities(ft.grow(table([0.5], x=[1]), ft.Regression()), {})


def test_rules_merge_the_bounds_on_a_feature():
    tree = ft.grow(table("aaabbc", x=range(6)), ft.CART())
    assert list(map(str, ft.rules(tree))) == [
        "if x <= 2.5 (or missing) then a (support 3; a 100.0%)",
        "if 2.5 < x <= 4.5 then b (support 2; b 100.0%)",
        "if x > 4.5 then c (support 1; c 100.0%)",
    ]
    subsets = ft.grow(table("aaabbc", x="ppqrrs"), ft.CART())
    conditions = [str(*rule.conditions) for rule in ft.rules(subsets)]
    assert conditions == ["x in {p, q} (or unseen)", "x = r", "x = s"]
    (only,) = ft.rules(ft.prune(tree, alpha=99))
    assert str(only) == "always a (support 6; a 50.0%, b 33.3%, c 16.7%)"


def test_j48_spreads_a_row_with_a_missing_value():
    tree = ft.grow(table("aaaaaabb", x="ppppppqq"), ft.J48())
    assert ft.probabilities(tree, {"x": None}) == {"a": 0.75, "b": 0.25}
    assert ft.predict_many(tree, {"x": [None, "q", "new"]}) == ("a", "b", "a")
    explanation = ft.explain(tree, {"x": None})
    assert [path.share for path in explanation.paths] == [0.75, 0.25]
    assert str(explanation).endswith(
        "25.0% of the row: if x = q then b (support 2; b 100.0%)\ntogether: a"
    )


def test_a_deep_tree_predicts_and_gives_rules():
    tree = chain(5000)
    assert ft.predict_many(tree, {"x": range(5001)}) == tuple("ab"[i % 2] for i in range(5001))
    assert answer(tree, x=1) == "b"


@pytest.mark.parametrize("algorithm", [ft.C45(), ft.CART(), ft.J48(pruned=False), ft.Regression()])
@pytest.mark.parametrize("categories", [5, 3000])
def test_a_large_table_is_predicted_as_its_rows_are(algorithm, categories):
    def columns(rows, seed):
        rng = np.random.default_rng(seed)
        x = np.where(rng.random(rows) < 0.01, np.nan, rng.normal(size=rows))
        return {"x": x, "c": rng.integers(0, categories, rows), "z": rng.normal(size=rows)}

    train, new = columns(4000, 0), columns(9000, 1)
    y = np.random.default_rng(2).integers(0, 3, 4000)
    tree = ft.grow(ft.dataset(train, target=y, categorical="c"), algorithm)
    rows = [dict(zip(new, row, strict=True)) for row in zip(*new.values(), strict=True)][::9]
    assert ft.predict_many(tree, new)[::9] == tuple(ft.predict(tree, row) for row in rows)


def test_blocks_and_threads_change_no_prediction():
    rng = np.random.default_rng(0)
    tree = ft.grow(ft.dataset(rng.random((300, 2)), target=rng.integers(0, 3, 300)), ft.CART())
    rows = rng.random((1000, 2))
    assert ft.predict_many(tree, np.tile(rows, (140, 1))) == ft.predict_many(tree, rows) * 140


@pytest.mark.parametrize("algorithm", [ft.C45(), ft.CART(), ft.J48(min_leaf=1)], ids=str)
def test_a_number_and_its_text_in_one_column_are_routed_as_in_one_row(algorithm):
    columns = {"g": list("pppqqq"), "c": ["1", "a", "a", 1, 1, "a"], "y": list("ABBCCC")}
    data = ft.dataset(columns, categorical="c")
    rows = [{"g": g, "c": c} for g in "pq" for c in (1, "1", "a", None)]
    for model in (ft.grow(data, algorithm), ft.forest(data, algorithm, trees=9)):
        assert ft.predict_many(model, rows) == tuple(ft.predict(model, row) for row in rows)


@pytest.mark.parametrize("step", [1, -1])
def test_equal_cells_of_different_types_each_meet_their_own_category(step):
    level = IntEnum("Level", "low")
    tree = ft.grow(table("abcdd", x=["1", "true", "low", None, None]), ft.ID3())
    cells, labels = [True, 1, level.low, np.nan, 1.0, None, np.True_][::step], "bacdadb"[::step]
    assert "".join(ft.predict(tree, {"x": cell}) for cell in cells) == labels
    assert "".join(ft.predict_many(tree, {"x": cells})) == labels


def test_an_unseen_value_is_named_once_whatever_its_types():
    tree = ft.grow(table("ab", x=["a", "b"]), ft.CART())
    with pytest.warns(ft.FunctreeWarning, match=r"in 4 of 5 rows: 7, 3$"):
        ft.predict_many(tree, {"x": [3, 7, 7.0, np.int64(7), "a"]})


def test_a_pandas_period_is_a_date_in_one_row_too():
    months = pd.period_range("2020-01", periods=4, freq="M")
    frame = pd.DataFrame({"month": months, "y": list("aabb")})
    tree = ft.grow(ft.dataset(frame), ft.CART())
    exec(ft.to_python(tree), module := {})
    for row in frame.to_dict("records"):
        assert ft.predict(tree, row) == module["predict"](row) == row["y"]


@pytest.mark.parametrize("width", [3, 62, 63, 64, 200])
def test_subsets_of_any_number_of_categories_are_routed_as_in_one_row(width):
    random = np.random.default_rng(width)
    x = np.append(random.normal(size=597) * 50, [np.inf, -np.inf, 1e300])
    columns = {"c": random.integers(0, width, 600), "x": x, "y": random.integers(0, 2, 600)}
    tree = ft.grow(ft.dataset(columns, categorical="c"), ft.CART(max_depth=7))
    rows = [{"c": c, "x": number} for c in [*range(width + 1), None] for number in x[-12:]]
    assert ft.predict_many(tree, rows) == tuple(ft.predict(tree, row) for row in rows)


def test_the_parts_of_a_spread_row_make_no_probability_above_one():
    table = {"x": list("cdcabaddab"), "z": list("uvvuvvvuvu"), "y": list("qqqqqpqqqq")}
    data = ft.dataset(table, weights=[0.7, 0.3, 0.4, 1.4, 1.9, 1.8, 2.2, 1.5, 0.6, 2.5])
    tree, row = ft.grow(data, ft.J48(pruned=False, min_leaf=1)), {"x": None, "z": "u"}
    assert ft.probabilities_many(tree, [row]).tolist() == [[0, 1]]
    assert ft.probabilities(tree, row) == {"p": 0, "q": 1}
    exec(ft.to_python(tree, output="probability", of="q"), exported := {})
    assert exported["predict"](row) == 1


@pytest.mark.parametrize("categorical", [(), "x"])
@pytest.mark.parametrize("cells", [[timedelta(1), timedelta(2)], [time(8), time(9, 30)]])
def test_a_duration_or_a_time_meets_the_category_of_its_seconds(cells, categorical):
    columns = {"x": cells, "y": ["a", "b"]}
    sources = [columns, pd.DataFrame(columns), pa.table(columns)]
    for training, later in product(sources, repeat=2):
        tree = ft.grow(ft.dataset(training, categorical=categorical), ft.ID3())
        assert ft.predict_many(tree, later) == ("a", "b")
        assert ft.predict(tree, {"x": cells[1]}) == "b"
    exec(ft.to_python(ft.grow(ft.dataset(columns), ft.ID3())), module := {})
    assert module["predict"]({"x": cells[1]}) == "b"


def test_a_decimal_fraction_meets_its_float():
    exact, rounded = {"x": [Decimal("0.10"), Decimal("0.30")]}, {"x": [0.1, 0.3]}
    for training, later in (exact, rounded), (rounded, exact):
        tree = ft.grow(ft.dataset(training, target=["a", "b"], categorical="x"), ft.ID3())
        assert ft.predict_many(tree, later) == ("a", "b")
    exec(ft.to_python(tree), module := {})
    assert module["predict"]({"x": Decimal("0.30")}) == "b"


def test_id3_predicts_its_own_table_of_long_whole_numbers():
    table = {"x": [10**17 + 1, 2 * 10**17 + 1], "y": ["a", "b"]}
    assert ft.predict_many(ft.grow(ft.dataset(table), ft.ID3()), table) == ("a", "b")


@pytest.mark.parametrize(
    "cells", [pd.period_range("2020-01", periods=3, freq="M"), pd.cut([1, 5, np.nan], [0, 2, 10])]
)
def test_a_frames_periods_and_bands_are_met_row_by_row(cells):
    frame = pd.DataFrame({"x": cells, "y": ["a", "b", "c"]})
    tree = ft.grow(ft.dataset(frame, categorical="x"), ft.ID3())
    exec(ft.to_python(tree), module := {})
    for row in frame.to_dict("records"):
        assert ft.predict(tree, row) == module["predict"](row) == row["y"]


def test_an_enum_with_a_member_named_closed_is_no_band():
    tree = ft.grow(ft.dataset({"x": ["Open", "Closed"], "y": ["a", "b"]}), ft.ID3())
    assert [ft.predict(tree, {"x": state}) for state in Enum("State", "open closed")] == ["a", "b"]
