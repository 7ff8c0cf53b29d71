"""What the cells of a column are taken for, in training and at prediction."""

import math
from datetime import datetime
from io import BytesIO
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.files import meaning

JAN_13 = datetime(2024, 1, 13, 9, 30)


def file(cells, separator=","):
    rows = [f'"{cell}"{separator}{"ab"[i % 2]}' for i, cell in enumerate(cells)]
    return BytesIO("\n".join([f"x{separator}y", *rows]).encode())


def column(cells, separator=",", **options):
    return ft.read(file(cells, separator), **options).column("x").cells()


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "013"],
        ["1234567890123456789", "1234567890123456788"],
        ["NA", "?", "none", "red"],
        ["TRUE", "FALSE"],
        ["1,5 kg", "2,5 kg"],
        ["1_000", "2_000"],
        ["2", "3", "4", "5more"] * 3,
        ["red", "green", "blue", "0"],
        ["1.2.3", "1.10.12"],
        ["2009-10", "2011-12", "2012-13"],
        ["10.0.0.1", "192.168.100.200", "10.0.0.2"],
        ["May", "June"],
        ["3/2024", "14/2024", "151/2023"],
        ["1/1000", "1/4000", "01-1002"],
        *([f"{code}{i}" for i in range(100, 120)] for code in ("INV ", "RM", "AUD-", "CAD 0")),
        ["+", "-"],
        ["50-", "55-"],
        [f"{'A' * (i % 3 == 0)}{i + 100}" for i in range(60)],
    ],
    ids=lambda cells: cells[0],
)
def test_categories_stay_as_written(cells):
    assert column(cells) == cells


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "NA", "?", "n/a", "NaN", "", "-2"], [1, None, None, None, None, None, -2]),
        (["0.5", "08.5", "007"], [0.5, 8.5, 7.0]),
        (["inf", "-Inf", "1e3"], [math.inf, -math.inf, 1000.0]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,5"], [1.234, 0.5]),
        (["$1,200.50", "-$3", "($4)", "$2.50-"], [1200.5, -3.0, -4.0, -2.5]),
        (["7%", "12.5 %"], [0.07, 0.125]),
        (["08:30", "23:00:01"], [30600, 82801]),
        (["59:30", "1:02:10"], [3570, 3730]),
        (["08", "09", "10", "11"], [8, 9, 10, 11]),
        (["$(3.00)", "$ -", "$ 1,200.00"], [-3.0, 0.0, 1200.0]),
        (["(3,50) €", "- €", "1.200,00 €"], [-3.5, 0.0, 1200.0]),
        (["TRUE", "t", "t", "NA", "0"], ["t", "t", "t", None, "0"]),
        (["007", "NA", "12"], ["007", None, "12"]),
        (["3/2024", "11/2023"], [datetime(2024, 3, 1), datetime(2023, 11, 1)]),
        (["13JAN2024:09:30:00", "1feb2024"], [JAN_13, datetime(2024, 2, 1)]),
        (["Saturday, January 13, 2024 9:30 AM", "Sat 13 Jan 2024 09:30"], [JAN_13, JAN_13]),
        (["2024-03", "2023-11"], [datetime(2024, 3, 1), datetime(2023, 11, 1)]),
        (["2024-01-31T12:00:00+02:00", "NA"], [datetime(2024, 1, 31, 10), None]),
        (["1/13/2024 12:05 AM"], [datetime(2024, 1, 13, 0, 5)]),
        (["13.1.2024 9:30", "NA", "", "1.2.2024"], [JAN_13, None, None, datetime(2024, 2, 1)]),
        (["9:30 AM", "12:15 am", "1:15:01 PM"], [34200, 900, 47701]),
        (["0 days 07:00:00", "1 day, 0:00:01", "-1 days +23:00:00"], [25200, 86401, -3600]),
        (["", ""], [None, None]),
    ],
    ids=lambda cells: str(cells[0]),
)
def test_numbers_and_dates(cells, values):
    assert [(type(x), x) for x in column(cells)] == [(type(x), x) for x in values]


@pytest.mark.parametrize(
    ("cells", "message", "options", "values"),
    [
        (
            ["1", "2", "tow"],
            "line 4, column 'x': 'tow'.*missing=",
            {"missing": "tow"},
            [1, 2, None],
        ),
        (["1", "u"], "'u' is not.*categorical=", {"categorical": "x"}, ["1", "u"]),
        (["1,234", "12"], "'1,234' may have.*decimal=", {"decimal": "."}, [1234, 12]),
        (["1,234", "12"], "decimal=", {"decimal": ","}, [1.234, 12]),
        (["1/2/2024"], "day or the month.*dates=", {"dates": "mdy"}, [datetime(2024, 1, 2)]),
        (["31/01/24"], "two-digit year.*dates=", {"dates": "dmy"}, [datetime(2024, 1, 31)]),
        (["24/01/31"], "two-digit year.*dates=", {"dates": "ymd"}, [datetime(2024, 1, 31)]),
    ],
)
def test_doubt_is_refused_and_the_option_named_settles_it(cells, message, options, values):
    with pytest.raises(ft.DataError, match=message):
        column(cells)
    assert column(cells, **options) == values


@pytest.mark.parametrize(
    ("cells", "blamed"),
    [
        (["0", "1"] * 50 + ["l"], "'l'"),
        ([*(f"{i}.5" for i in range(20)), *["unknown"] * 40], "'unknown'"),
        (["1,5", "2.5", "3.5"], "'1,5'.*decimal="),
        (["1.5", "2.5", "#DIV/0!"], "'#DIV/0!'"),
        (["1.5", "2.5", "1e999"], "'1e999'"),
        (["12:30", "1:02:10"], "'12:30'.*hours or minutes"),
        (["1.5", "2.5", "3%"], "'3%'"),
        ([f"{i} kg" for i in range(1, 20)], "unit 'kg'"),
        (["2024-01-31", "2024-02-01", "2024-02-30"], "'2024-02-30' is not one of the dates"),
        (["13/1/2024", "14/1/2024", "1/15/2024"], "'1/15/2024'"),
    ],
)
def test_a_stray_cell_is_refused(cells, blamed):
    with pytest.raises(ft.DataError, match=blamed):
        column(cells)


def test_other_columns_settle_the_decimal_mark():
    with pytest.raises(ft.DataError, match="decimal="):
        column(["1.234", "12"], ";")
    data = ft.read(BytesIO(b"x;z;y\n1.234;0,5;a\n12;1;b\n"))
    assert data.column("x").cells() == [1234, 12]
    with pytest.raises(ft.DataError, match="'1,2'"):
        ft.read(BytesIO(b'x,z,y\n"1,2",0.5,a\n"2,3",1,b\n'))


def test_declared_kinds():
    assert column(["10", "2", "NA"], categorical="x") == [10, 2, None]
    assert column(["1.1", "1.10"], categorical="x") == ["1.1", "1.10"]
    assert column(["007", "7"], categorical="x") == ["007", "7"]
    assert column(["007", "12"], numeric="x") == [7, 12]
    assert column(["1", "-999.0 ", "-999"], missing=["-999", "-999.0"]) == [1, None, None]
    with pytest.raises(ft.DataError, match="too long"):
        column(["1234567890123456789", "1234567890123456788"], numeric="x")


def test_labels_are_typed_like_any_column_unless_text_is_asked_for():
    content = b"x,y\n1,0\n2,1\n3,\n"
    data = ft.read(BytesIO(content))
    assert (repr(data.target.cells()), data.unlabelled) == ("[0, 1]", 1)
    assert ft.read(BytesIO(content), label=str).target.cells() == ["0", "1"]


def test_an_ignored_column_is_never_blamed():
    assert ft.read(BytesIO(b"z,x,y\n1,1,a\n2,2,b\noops,3,a\n"), ignore="z").features == ("x",)


@given(st.lists(st.floats(allow_nan=False, min_value=-1e308), min_size=1), st.sampled_from(".,"))
def test_floats_come_back_exactly(values, mark):
    assert column([repr(x).replace(".", mark) for x in values], ";", decimal=mark) == values


NUMBERS = st.text("0123456789.,+-eE $%", min_size=1, max_size=5) | st.sampled_from(
    ["", "NA", "inf", "1.234", "$1,234.5", "-$3", "5 %", "1.234,5 €"]
)
DATES = st.from_regex(
    r"\A[01]99\d-[01]\d-[0-3]\d([T ][0-2]\d:\d\d(:[0-5]\d(\.\d{1,8})?)?(Z|\+02:00)?)?\Z"
)
TIMESTAMPS = st.from_regex(
    r"\A(NA|[01]?[13]/1[23]/2024)( [012]?[024](:[05][09](:[05][09](\.5)?)?)?( ?[AP]M| am)?)?\Z"
)


@settings(max_examples=400)
@given(st.one_of(st.lists(kind, min_size=1, max_size=3) for kind in (NUMBERS, DATES, TIMESTAMPS)))
def test_the_quick_way_agrees_with_the_rules(cells):
    def outcome():
        try:
            return column(cells, ";", header=True)
        except ft.DataError as error:
            return str(error)

    quick = outcome()
    declining = dict.fromkeys(["plain_numbers", "plain_dates", "days_and_times"], lambda *_: None)
    with mock.patch.multiple(meaning, **declining):
        assert outcome() == quick


@pytest.mark.parametrize("start", ["", "é", "a long start that they all have in common "])
@pytest.mark.parametrize("last", [[], [""], ["k5", " k7", "", "k"]])
def test_a_text_in_each_row_is_read_as_it_is_in_memory(start, last):
    cells = [f"{start}k{i * 7919 % 3000}" for i in range(3000)] + last
    expected = ft.dataset({"x": [cell.strip() for cell in cells]}, target=range(len(cells)))
    assert ft.read(file(cells)).column("x") == expected.column("x")


@pytest.mark.parametrize(
    ("trained", "options", "new", "expected"),
    [
        (["1", "u", "v", "u", "z"], {}, ["1", "1"], "aa"),
        (["1", "2", "2", "2"], {"categorical": "x"}, ["1", "1.0", "other"], "aab"),
        (["007", "7", "8", "7"], {}, ["7", "007"], "ba"),
        (["NA", "2", "NA", "2", "1", "2"], {"categorical": "x"}, ["?", "", "2"], "aab"),
        (["NA", "", "NA", "", "EU"], {}, ["", "NA"], "ba"),
        (["TRUE", "FALSE", "TRUE"], {}, ["false", "True"], "ba"),
        (["1", "100"], {}, ["007", "099"], "ab"),
        (["1", "100", "2"], {}, ["", ""], "aa"),
        (["2024-01-01", "2024-03-01"], {}, ["13/01/2024", "25/02/2024"], "ab"),
    ],
)
def test_a_file_is_read_to_suit_the_model(trained, options, new, expected):
    tree = ft.grow(ft.read(file(trained), **options), ft.C45())
    assert "".join(ft.predict_many(tree, ft.read_features(file(new), tree))) == expected


def test_prediction_matches_names_loosely_and_keeps_a_row_of_missing_values():
    tree = ft.grow(ft.dataset({"size": [1, 2, None], "y": list("abc")}), ft.CART())
    content = BytesIO(b"Title\nnote;SIZE\noops;1,2\n;\n\n7;2\n;\n")
    assert ft.predict_many(tree, ft.read_features(content, tree)) == ("a", "c", "b")


def test_a_lone_leaf_predicts_for_every_row():
    tree = ft.grow(ft.dataset({"x": [1], "y": ["a"]}), ft.CART())
    assert ft.predict_many(tree, ft.read_features(file([1, 2]), tree)) == ("a", "a")


def test_prediction_refuses_what_the_model_cannot_use():
    tree = ft.grow(ft.read(file([1, 2])), ft.CART())
    with pytest.raises(ft.DataError, match=r"line 2, column 'x': '5k'.*missing=$"):
        ft.read_features(file(["5k"]), tree)
    with pytest.raises(ft.DataError, match="the model tests 'x'"):
        ft.read_features(BytesIO(b"z\n1\n"), tree)


@pytest.mark.parametrize("unit", ["USD ", "CHF", "R$ ", "Rs. ", "Rs."])
def test_amounts_after_a_currency_in_letters_are_not_taken_for_text(unit):
    with pytest.raises(ft.DataError, match=r"has the unit.*remove it"):
        column([f"{unit}{1200 + i:,}.50" for i in range(20)])
