import builtins
import math
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree import oracle
from functree.exports import runtime
from functree.values.cell import to_number
from tests.exports.trees import (
    AWKWARD,
    LOOSE,
    NEAR_MISSES,
    Colour,
    Mood,
    Size,
    adjusted,
    balanced,
    chain,
    grown,
    grown_trees,
    made_trees,
    one_class_each,
    outputs,
    probes,
)

CELLS = [
    *(None, "", math.nan, pd.NA, pd.NaT, np.float32("nan"), 0, 1, 1.0, 2.5, 5, 7, True, False),
    *("1", " 1 ", "1.0", "2.5", "2.50", "007", "7", "TRUE", "true", "False", "a", "a "),
    *(np.int8(1), np.float32(2.5), np.str_("1"), np.True_, Decimal("2.5"), "RED", " GREEN"),
    *(*Colour, *Size, *Mood, "LARGE", "sad", "SAD", date(2024, 1, 2), "2024-01-02"),
    *(datetime(2024, 1, 2), pd.Timestamp("2024-01-02"), np.datetime64("2024-01-02")),
]


def compiled(tree, **options):
    """The module's `predict`, run where nothing can be imported."""
    module = {"__builtins__": {k: v for k, v in vars(builtins).items() if k != "__import__"}}
    exec(ft.to_python(tree, **options).encode(), module)
    return module["predict"]


def agrees(tree, rows):
    answers = list(map(compiled(tree), rows))
    expected = [ft.predict(tree, row) for row in rows]
    assert list(map(repr, answers)) == list(map(repr, expected))


@given(made_trees() | made_trees(spreading=True) | grown_trees())
def test_the_module_agrees_with_predict(tree):
    agrees(tree, probes(tree))


@given(
    made_trees(spreading=True)
    | grown_trees().flatmap(adjusted)
    | grown_trees(ft.J48(min_leaf=1, pruned=False)).flatmap(adjusted)
)
def test_the_module_gives_the_label_the_leaf_and_each_probability(tree):
    rows = probes(tree, 20)
    for options, expected in outputs(tree, rows):
        assert list(map(compiled(tree, **options), rows)) == expected


@pytest.mark.parametrize(("categories", "cells"), LOOSE, ids=str)
def test_text_meets_its_category_whatever_its_case_spaces_and_zeros(categories, cells):
    rows = [{"x": cell} for cell in (*cells, *NEAR_MISSES, *CELLS)]
    agrees(tree := one_class_each(categories), rows)
    for row in rows:
        assert [rule.label for rule in ft.rules(tree) if rule.matches(row)] == [
            ft.predict(tree, row)
        ]


@pytest.mark.parametrize("pair", [(False, True), ("no", "yes"), ("T", "F"), (1, 0)])
def test_true_and_false_are_one_kind(pair):
    cells = [*CELLS, "Y", "n", " t", "No"]
    agrees(grown(list(pair), [*"ab"], categorical="x"), [{"x": cell} for cell in cells])


@pytest.mark.parametrize("name", ["soybean", "labor", "vote"])
def test_the_module_shares_rows_as_j48_does(public_data, name):
    data = ft.read(public_data / f"{name}.csv")
    tree = ft.grow(data, ft.J48(pruned=False))
    agrees(tree, data.rows() + probes(tree, 300))


@pytest.mark.parametrize(
    "categories",
    [
        *([0, 1, 2.5], ["1", "007", "TRUE", "2.5", "a"], [False, True], ["RED", "LARGE", "SAD"]),
        *(list(Colour), list(Size), list(Mood), ["2024-01-02", "z"], [1, "1.0", "a"]),
        *([date(2024, 1, 1), date(2024, 1, 2)], [datetime(2024, 1, 1), datetime(2024, 1, 2)]),
    ],
)
def test_text_meets_what_it_spells(categories):
    cells = [*categories, None, "other", "other"]
    labels = [f"class {i}" for i in range(len(cells) - 1)]
    tree = grown(cells, [*labels, labels[-1]], ft.ID3(), categorical="x")
    agrees(tree, [{"x": cell} for cell in CELLS])


def test_numbers_come_in_many_types():
    tree = grown([0.5, 2, 3, 90, None], [*"abcde"])
    cells = [*CELLS[:14], " 2.5", "1e3", "nan", Decimal("2.6"), np.float32(2.5), Size.LARGE]
    cells += [timedelta(minutes=1), np.timedelta64(2, "s"), time(0, 0, 2, 500001), math.inf]
    agrees(tree, [{"x": cell} for cell in cells])


ZONES = st.none() | st.integers(-900, 900).map(lambda n: timezone(timedelta(minutes=n)))


@given(st.datetimes(datetime(2, 1, 1), datetime(9998, 1, 1), timezones=ZONES))
def test_dates_are_counted_without_the_standard_library(moment):
    texts = [moment.isoformat("T", spec) for spec in ("auto", "minutes", "milliseconds")]
    for cell in (moment, moment.date(), str(moment), str(moment.date()), *texts):
        assert runtime.seconds(cell) == to_number(cell, dates=True)
    assert runtime.seconds("2024-01-31T10:00Z") == to_number("2024-01-31 10:00", dates=True)


@pytest.mark.parametrize("cell", ["soon", "31/01/2024", 5, "2024-13-01", "2023-02-29"])
def test_what_is_no_date_is_an_error(cell):
    with pytest.raises(ValueError, match="not a date"):
        compiled(grown([date(2024, 1, 1), date(2024, 2, 1)], [*"ab"]))({"x": cell})


def test_the_floats_on_each_side_of_a_threshold():
    tree = grown([0.1, 0.2], ["a", "b"])
    t, predict = tree.split.threshold, compiled(tree)
    assert [predict({"x": x}) for x in (math.nextafter(t, 0), t, math.nextafter(t, 1))] == [*"aab"]


@pytest.mark.parametrize("text", [*AWKWARD, "\0", "\ud800", "# coding: utf-7", "\u2028"])
@pytest.mark.parametrize("algorithm", [ft.CART(), ft.J48(min_leaf=1, pruned=False)])
def test_names_and_values_stay_text(text, algorithm):
    predict = compiled(grown([text, "z"], [text, "other"], algorithm, name=text))
    assert [predict({text: cell}) for cell in (text, "z")] == [text, "other"]


def test_deep_and_bushy_trees_compile():
    agrees(chain(5000), [{"x": x} for x in (0, 1, 2499, 2500, 2501, 4999, 5000, None)])
    agrees(balanced(10), [{"x": x} for x in range(1024)])


def test_a_tree_without_counts_cannot_share_a_row():
    predict = compiled(oracle.from_dict({"x": {"<= 1": "a", "> 1": "b"}}))
    assert predict({"x": 2}) == "b"
    with pytest.raises(ValueError, match="fits no branch"):
        predict({"x": None})


def test_an_enum_label_is_its_name_and_other_objects_are_refused():
    assert compiled(grown([0, 1], list(Colour)))({"x": 1}) == "GREEN"
    with pytest.raises(ft.ModelError, match="without imports cannot hold"):
        ft.to_python(grown([0, 1], [date(2024, 1, 1), date(2024, 1, 2)]))


def test_decimals_as_categories():
    tree = one_class_each([Decimal("0.10"), Decimal("2.00")], other=Decimal(7))
    cells = [Decimal("0.1"), 0.1, "0.10", "0.1", Decimal(2), 2, 2.0, "2", 3]
    agrees(tree, rows := [{"x": cell} for cell in cells])
    assert list(map(compiled(tree), rows[:8])) == ["class 0"] * 4 + ["class 1"] * 4
