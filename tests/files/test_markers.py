"""NA among text, as R writes a missing value and as North America is spelt."""

import sqlite3
import warnings
from contextlib import closing
from io import BytesIO

import pandas as pd
import pytest

import functree as ft

CLEAN = "age,job,y\n31,cook,a\n,clerk,a\n45,,b\n52,,b\n28,cook,a\n33,clerk,a\n"


def read(text, **options):
    return ft.read(BytesIO(text.encode()), **options)


def marked(word):
    return CLEAN.replace("\n,", f"\n{word},").replace(",,", f",{word},")


@pytest.mark.parametrize("word", ["NA", "?", "NULL", "\\N", "#N/A"])
def test_the_word_for_a_missing_number_is_missing_among_text_too(word):
    with pytest.warns(ft.FunctreeWarning, match="in job for missing"):
        data = read(marked(word))
    assert data == read(CLEAN)
    tree = ft.grow(data.select("job"), ft.CART())
    from_file = ft.read_features(BytesIO(marked(word).encode()), tree)
    assert ft.predict_many(tree, from_file) == data.labels
    exec(ft.to_python(tree), module := {})
    query = f"select {ft.to_sql(tree)} from (select ? as job)"
    for job in (None, word):
        assert ft.predict(tree, {"job": job}) == module["predict"]({"job": job}) == "b"
        assert ft.predict_many(tree, {"job": [job]}) == ("b",)
        with closing(sqlite3.connect(":memory:")) as database:
            assert database.execute(query, [job]).fetchone() == ("b",)


def test_any_missing_number_shows_the_word():
    assert read("n,c,y\n,NA,a\nNA,x,b\n1,z,a\n").column("c").cells() == [None, "x", "z"]


def test_naming_the_column_keeps_the_word():
    assert read(marked("NA"), categorical="job").column("job").categories == ("NA", "clerk", "cook")


def test_a_word_that_no_number_shows_to_be_missing_is_kept_and_pointed_out():
    with pytest.warns(ft.FunctreeWarning, match="'NA' in job for a category.*missing="):
        assert "NA" in read(CLEAN.replace(",,", ",NA,")).column("job").categories


@pytest.mark.parametrize("cells", [["NA", "", "cook"], ["None", "Mild", "Mild"]])
def test_a_plain_category_is_kept_in_silence(cells):
    rows = zip("123", cells, "abb", strict=True)
    with warnings.catch_warnings(action="error"):
        data = read("\n".join(["n,x,y", *map(",".join, rows)]))
    assert data.column("x").cells()[0] == cells[0]


def test_among_codes_of_two_letters_it_is_kept_even_so():
    with pytest.warns(ft.FunctreeWarning, match="'NA' in country for a category"):
        assert read("n,country,y\nNA,NA,a\n2,ZA,b\n").column("country").cells() == ["NA", "ZA"]


def test_yes_and_no_are_not_such_codes():
    assert read("n,paid,y\nNA,NA,a\n2,NO,b\n3,YES,b\n").column("paid").cells()[0] is None


def test_in_the_target_it_is_asked_about():
    with pytest.raises(ft.DataError, match=r"target 'job' has 'NA'.*missing=.*categorical="):
        read(marked("NA"), target="job")
    assert len(read(marked("NA"), target="job", missing="NA")) == 4
    assert len(read(marked("NA"), target="job", categorical="job")) == 6


def test_a_model_remembers_the_word_among_true_and_false():
    tree = ft.grow(read("paid,y\nTRUE,a\nTRUE,a\nFALSE,b\nNA,c\n"), ft.ID3())
    assert ft.predict(tree, {"paid": "NA"}) == "c"


def saved(cells, kind):
    frame = pd.DataFrame({"x": cells, "y": list("abc")})
    return BytesIO(frame.to_parquet() if kind == "parquet" else frame.to_csv(index=False).encode())


@pytest.mark.parametrize("missing", [-999, -999.0, "-999", "-999.0"])
@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize("categorical", [(), "x"])
@pytest.mark.parametrize(
    ("first", "last"),
    [("1", "2"), ("p", "q"), ("5%", "6%"), ("2024-01-01", "2024-01-02"), ("TRUE", "FALSE")],
)
def test_a_missing_number_is_missing_however_it_is_written(first, last, categorical, kind, missing):
    expected = ft.read(saved([first, None, last], kind), categorical=categorical)
    for written in ("-999", "-999.0", "-999,00"):
        file = saved([first, written, last], kind)
        data = ft.read(file, categorical=categorical, missing=missing)
        assert data == expected
        tree = ft.grow(data, ft.CART())
        later = ft.read_features(saved([last, "-999.00", first], kind), tree)
        assert ft.predict_many(tree, later) == tuple("cba")


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize(
    ("cells", "missing", "expected"),
    [
        (["1,5", "-99,9", "2,5"], -99.9, [1.5, None, 2.5]),
        (["1,5", "-99,90", "2,5"], "-99.9", [1.5, None, 2.5]),
        (["1,5", "-9,999", "-9999"], -9.999, [1.5, None, -9999]),
        (["1,5", "-9.999", "2,5"], "-9.999", [1.5, None, 2.5]),
        (["1,5%", "-1%", "-100%"], -1, [0.015, None, -1]),
        (["1,5%", "-1,0%", "-100%"], "-1%", [0.015, None, -1]),
        (["0:16:39", "999", "0:16:40"], 999, [999, None, 1000]),
    ],
)
def test_a_missing_number_is_the_one_that_the_cell_shows(cells, missing, expected, decimal):
    content = "\n".join(["x;y", *map(";".join, zip(cells, "abc", strict=True))]).encode()
    data = ft.read(BytesIO(content), missing=missing, decimal=decimal)
    assert data.column("x").cells() == expected
    model = ft.from_json(ft.to_json(ft.grow(data, ft.CART())))
    assert ft.read(BytesIO(content), like=model) == data


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_float_of_three_decimals_is_missing_among_categories(kind):
    data = ft.read(saved(["p", "-9.999", "q"], kind), missing=-9.999)
    assert data.column("x").cells() == ["p", None, "q"]


def test_a_missing_number_is_no_class():
    assert ft.read(BytesIO(b"x,y\n1,1\n2,0\n3,-999.0\n"), missing=-999, label=str).labels == (
        "1",
        "0",
    )


@pytest.mark.parametrize("cell", ["007", "7,000", "7.000", "7%"])
def test_text_that_may_be_something_else_is_not_a_missing_number(cell):
    assert ft.read(saved(["p", cell, "q"], "csv"), missing=7).rows()[1] == {"x": cell}


@pytest.mark.parametrize(
    ("cells", "missing"),
    [
        (pd.array([1.1, -999.9, 2], "float32"), -999.9),
        (pd.array([1.1, -999.9, 2], "float64"), -999.9),
        (pd.array([10**8, 10**8 - 1, 2], "int64"), 10**8 - 1),
        (pd.to_datetime(["2024-01-01", "1900-01-01", "2024-01-02"]), "1900-01-01"),
    ],
)
def test_missing_applies_to_the_types_of_parquet(cells, missing):
    column = ft.read(saved(cells, "parquet"), missing=missing).column("x")
    assert column.missing.tolist() == [False, True, False]
