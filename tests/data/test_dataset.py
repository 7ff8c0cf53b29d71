import enum
import math
import pickle
from collections import namedtuple
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import attrs
import numpy as np
import pytest

import functree as ft
from tests.tables import table

NAMES = ["colour", "size", "y"]
ROWS = [("red", 1.5, "a"), ("blue", None, "b"), (None, 3, "a")]
COLUMNS = {name: list(cells) for name, cells in zip(NAMES, zip(*ROWS, strict=True), strict=True)}


class Level(enum.Enum):
    LOW = "l"
    HIGH = "h"


@pytest.mark.parametrize(
    "make",
    [
        lambda: ft.dataset(ROWS, names=NAMES),
        lambda: ft.dataset(iter(ROWS), names=NAMES),
        lambda: ft.dataset([dict(zip(NAMES, row, strict=True)) for row in ROWS]),
        lambda: ft.dataset([namedtuple("Row", NAMES)(*row) for row in ROWS]),
        lambda: ft.dataset(np.array(ROWS, object), names=NAMES),
        lambda: ft.dataset({**COLUMNS, "size": np.array([1.5, np.nan, 3], np.float32)}),
        lambda: ft.dataset({**COLUMNS, "size": np.ma.array([1.5, 0, 3], mask=[0, 1, 0])}),
        lambda: ft.dataset({**COLUMNS, "size": [Decimal("1.5"), -math.nan, np.int8(3)]}),
        lambda: ft.dataset({**COLUMNS, "colour": np.array(["red", "blue", ""])}),
        lambda: ft.dataset({**COLUMNS, "id": [1, 2, 3]}, ignore="id"),
        lambda: ft.dataset({**COLUMNS, "w": [1, 1, 1]}, weights="w"),
    ],
)
def test_the_same_values_give_the_same_dataset_from_every_source(make):
    data = make()
    assert data == ft.dataset(COLUMNS) and hash(data) == hash(ft.dataset(COLUMNS))
    assert pickle.loads(pickle.dumps(data)) == data


def test_names_may_omit_the_last_column_or_be_absent():
    assert ft.dataset(ROWS, names=NAMES[:2]).features == ("colour", "size")
    assert ft.dataset(ROWS, names=["target", "size"]).target.name == "target_"
    assert ft.dataset(ROWS).features == ("x0", "x1")


def test_changing_the_source_afterwards_changes_nothing():
    x, y, weights = np.array([[1.0], [2.0]]), ["a", "b"], np.array([1.0, 2.0])
    data = ft.dataset(x, target=y, weights=weights)
    x[:], y[0], weights[:] = 0, "z", 7
    assert data == ft.dataset([[1], [2]], target=["a", "b"], weights=[1, 2])
    with pytest.raises(ValueError, match="WRITEABLE"):
        data.column("x0").values.setflags(write=True)


def test_rows_without_a_target_or_weight_are_left_out():
    data = table(["a", None, "b", math.nan, "c"], x="pqrst", weights=[1, 1, 2, 1, 0])
    assert (len(data), data.unlabelled) == (2, 2)
    assert data.rows() == [{"x": "p"}, {"x": "r"}]
    assert "2 more without a target" in repr(data)
    assert ft.grow(data, ft.ID3()).schema.labels == ("a", "b")


@pytest.mark.parametrize(
    "labels",
    [[1, 2], [1.0, 2.0], [False, True], ["1", "2"], [Level.LOW, Level.HIGH], [2**60, 2**60 + 1],
     [date(2024, 1, 1), date(2024, 1, 2)], [(1, "a"), (1, "b")]],
)  # fmt: skip
def test_labels_come_back_as_given_and_sorted(labels):
    tree = ft.grow(table(labels[::-1], x=[0, 1]), ft.CART())
    assert [(type(x), x) for x in tree.schema.labels] == [(type(x), x) for x in labels]


def test_label_checks_and_narrows_the_target():
    assert ft.grow(ft.dataset({"y": [1.0, 2.0]}, label=int), ft.ID3()).label is 1  # noqa: F632
    with pytest.raises(ft.DataError, match="not of type str"):
        ft.dataset({"y": [1, 2]}, label=str)


@pytest.mark.parametrize(
    ("cells", "options", "algorithm", "kind"),
    [
        (range(10), {}, ft.ID3(), ft.Categories),
        ([*range(10), None] * 20, {}, ft.ID3(), ft.Categories),
        (range(11), {}, ft.ID3(), ft.Threshold),
        ([0] * 70 + [*range(11)], {}, ft.ID3(), ft.Threshold),
        ([0.5, 1], {}, ft.ID3(), ft.Threshold),
        (range(3), {"numeric": "x"}, ft.ID3(), ft.Threshold),
        (range(3), {}, ft.C45(), ft.Threshold),
        ([0.5, 1], {"categorical": ["x"]}, ft.C45(), ft.Categories),
        (["1", "2"], {}, ft.C45(), ft.Categories),
        (["1", " 2.5"], {"numeric": "x"}, ft.C45(), ft.Threshold),
        ([False, True], {}, ft.C45(), ft.Categories),
        (Level, {}, ft.C45(), ft.Categories),
        ([date(2024, 1, 1), datetime(2024, 3, 1)], {}, ft.ID3(), ft.Threshold),
        ([timedelta(1), timedelta(2)], {}, ft.C45(), ft.Threshold),
    ],
)
def test_the_kind_of_a_column(cells, options, algorithm, kind):
    cells = list(cells)
    data = ft.dataset({"x": cells}, target=[cell == cells[0] for cell in cells], **options)
    assert type(ft.grow(data, algorithm).split) is kind


def test_one_moment_is_one_value_in_any_zone_or_type():
    moments = [
        datetime(2024, 1, 1),
        datetime(2024, 1, 1, tzinfo=UTC),
        datetime(2024, 1, 1, 8, tzinfo=timezone(timedelta(hours=8))),
        np.datetime64("2024-01-01T00:00:00.000000000"),
        date(2024, 1, 1),
    ]
    same = np.array(["2024-01-01"] * 5, "M8[D]")
    assert table("aaaaa", x=moments) == ft.dataset({"x": same}, target=list("aaaaa"))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: ft.dataset([]), "no rows"),
        (lambda: ft.dataset({"x": [], "y": []}), "no rows"),
        (lambda: ft.dataset([(1, "a"), (2,)]), "row 2 has 1 cells"),
        (lambda: ft.dataset([{"x": 1, "y": 1}, {"z": 1, "y": 1}]), "rows 1 and 2"),
        (lambda: ft.dataset({"x": [1, 2], "y": [1]}), "'x' has 2 and 'y' has 1"),
        (lambda: ft.dataset(COLUMNS, target="color"), "did you mean 'colour'"),
        (lambda: ft.dataset(COLUMNS, target=[1]), "1 values for 3 rows"),
        (lambda: ft.dataset(ROWS, names=["x", "x", "y"]), "2 columns are named 'x'"),
        (lambda: ft.dataset(ROWS, names=["x"]), "3 cells"),
        (lambda: ft.dataset(COLUMNS, names=NAMES), "leave out names="),
        (lambda: ft.dataset(COLUMNS, categorical="size", numeric="size"), "both"),
        (lambda: ft.dataset(COLUMNS, target="y", ignore="y"), "the target is in ignore="),
        (lambda: ft.dataset("table.csv"), r"use read\(\)"),
        (lambda: ft.dataset(np.zeros(3)), "2-D"),
        (lambda: ft.dataset(42), "not a table"),
        (lambda: table("abc", x=[1, "n/a", 3]), "'x', row 2: 'n/a' among numbers"),
        (lambda: table("abc", x=["p", "q", 3]), "row 3: 3 among text"),
        (lambda: table("ab", x=[[1], [2]]), "one value in a cell"),
        (lambda: table("ab", x=[2**60, 2**60 + 1]), "too long for a float"),
        (lambda: table("ab", x=[1, 10**400]), "beyond 1e308"),
        (lambda: table("ab", x=[1, 2], weights=[1, -1]), "row 2 is -1"),
        (lambda: table("ab", x=[1, 2], weights=[0, 0]), "no row has both"),
        (lambda: table([None, None], x=[1, 2]), "no row has both"),
        (lambda: ft.grow(table([0.5, 1], x=[1, 2]), ft.C45()), "use Regression"),
        (lambda: ft.grow(table("ab", x=[1, 2]), ft.Regression()), "use a classifier"),
        (lambda: ft.grow(table([1, math.inf], x=[1, 2]), ft.Regression()), "infinite in row 2"),
    ],
)
def test_bad_input_is_named_with_its_remedy(make, words):
    with pytest.raises(ft.FunctreeError, match=words):
        make()


def test_take_has_positions_or_a_mask():
    data = table("abc", x=[1, 2, 3])
    assert data.take([True, False, True]) == data.take([0, -1]) == table("ac", x=[1, 3])
    for rows in [3], [1.5], [True], [[0]], []:
        with pytest.raises(ft.DataError, match="take"):
            data.take(rows)


@pytest.mark.parametrize("dtype", ["U6", "S6"])
@pytest.mark.parametrize("distinct", [7, 5000])
def test_a_long_array_of_text_equals_its_list(dtype, distinct):
    texts = np.array(["", *(f"v{i}" for i in range(distinct))], dtype)
    cells = np.random.default_rng(0).choice(texts, (20_000, 2))
    assert ft.dataset(cells) == ft.dataset(cells.tolist())


@pytest.mark.parametrize(
    ("field", "cells"),
    [
        *(("weights", [1, x]) for x in (0, -1, None, 1e300)),
        *(("counts", [1, x]) for x in (0, 0.5, None, 1e308)),
        ("weights", ["a", "b"]),
        ("target", ["a", None]),
        *((field, [1, 2, 3]) for field in ("target", "weights", "groups", "time")),
    ],
    ids=str,
)
def test_a_dataset_put_together_by_hand_is_checked(field, cells):
    data = ft.dataset({"x": [1, 2], "y": ["p", "q"]})
    column = ft.dataset({"c": cells}, target=["p"] * len(cells)).column("c")
    with pytest.raises(ft.DataError):
        attrs.evolve(data, **{field: column})


def test_a_part_of_the_lightest_row_keeps_a_weight():
    data = ft.dataset({"x": [1, 2], "y": ["p", "q"]}, weights=[5e-324] * 2)
    part, _ = ft.partition(data, ft.Categories("x", ((8,), (9,)), None))
    assert [each.feature for each in ft.splits(part, ft.CART())] == ["x"]
