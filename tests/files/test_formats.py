"""Excel, Parquet and ARFF, and any bytes at all."""

import sys
from contextlib import suppress
from datetime import date, datetime, time
from io import BytesIO

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from tests.files.test_delimited import CLEAN, COLUMNS

ARFF = """% houses
@RELATION houses
@attribute city {Zürich, 'São Paulo', Nîmes, Unused}
@attribute size INTEGER
@attribute 'rooms' numeric
@attribute built date "yyyy-MM-dd"
@attribute sold string
@data
Zürich,1.5,1,2024-01-31,yes
'São Paulo',20.25,2,1999-02-01,no
Zürich,?,3,2001-03-04,yes
% a remark
Nîmes,-3,2,?,no
'São Paulo',1250.5,1,2010-12-13,yes
"""
ROWS = [list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


CONTENTS = {
    "csv": CLEAN.encode(),
    "arff": ARFF.encode(),
    "arff from windows": ARFF.replace("\n", "\r\n").encode("cp1252"),
    "excel": workbook(data=ROWS),
    "excel with a title": workbook(data=[[], [None, "Houses"], [], *([None, *r] for r in ROWS)]),
    "parquet": pd.DataFrame(COLUMNS, index=[5, 3, 9, 1, 2]).to_parquet(),
}


@pytest.mark.parametrize("content", CONTENTS.values(), ids=CONTENTS)
def test_every_format_gives_the_same_dataset_and_predictions(content, tmp_path):
    (path := tmp_path / "any name").write_bytes(content)
    assert ft.read(path) == ft.read(str(path), target="SOLD") == ft.dataset(COLUMNS)
    tree = ft.grow(ft.read(path), ft.CART())
    assert list(ft.predict_many(tree, ft.read_features(path, tree))) == COLUMNS["sold"]


@pytest.mark.parametrize("content", CONTENTS.values(), ids=CONTENTS)
def test_missing_applies_in_every_format(content):
    data = ft.read(BytesIO(content), missing=["-3", "Nîmes"])
    assert data.rows()[3] == {"city": None, "size": None, "rooms": 2, "built": None}


def test_the_cells_of_a_workbook_follow_the_rules_for_text():
    rows = [
        ["id", "n", "flag", "at", "when", "y"],
        ["007", 1.234, True, time(8, 30), datetime(2024, 1, 2, 3, 4), 1],
        ["012", "NA", False, time(9), date(2024, 1, 3), 0],
        [13, "2.5", True, None, None, 1.0],
    ]
    data = ft.read(BytesIO(workbook(data=rows)))
    assert [column.cells() for column in data.columns] == [
        ["007", "012", "13"],
        [1.234, None, 2.5],
        ["TRUE", "FALSE", "TRUE"],
        [30600, 32400, None],
        [datetime(2024, 1, 2, 3, 4), datetime(2024, 1, 3), None],
    ]
    assert repr(data.target.cells()) == "[1, 0, 1]"


def test_a_merged_cell_holds_for_all_its_rows_and_an_error_is_no_number():
    book, content = openpyxl.Workbook(), BytesIO()
    for row in [["g", "x", "y"], ["p", 1, "a"], [None, 2, "b"], [None, "#DIV/0!", "a"]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(content)
    with pytest.raises(ft.DataError, match="row 4, column 'x': '#DIV/0!'"):
        ft.read(BytesIO(content.getvalue()))
    assert ft.read(BytesIO(content.getvalue()), ignore="x").column("g").cells() == ["p", "p", None]


def test_sheets_and_row_numbers():
    content = workbook(
        cover=[["Houses"], ["2024"]],
        first=ROWS,
        second=[[], [], ["x", "y"], [1, "a"], [2, "b"], ["tree", "a"]],
    )
    assert ft.read(BytesIO(content)).target.name == "sold"
    with pytest.raises(ft.DataError, match="row 6, column 'x': 'tree'"):
        ft.read(BytesIO(content), sheet="Second")
    with pytest.raises(ft.DataError, match="did you mean 'second'"):
        ft.read(BytesIO(content), sheet="secnd")
    with pytest.raises(ft.DataError, match="empty"):
        ft.read(BytesIO(workbook()))


def test_nominal_digits_and_sparse_rows_of_arff():
    text = "@relation r\n@attribute a {0,1}\n@attribute b real\n@attribute y {n,p}\n@data\n"
    data = ft.read(BytesIO(f"{text}{{0 1, 2 p}}\n{{1 2.5}}\n".encode()))
    assert data.rows() == [{"a": "1", "b": 0}, {"a": "0", "b": 2.5}]
    with pytest.raises(ft.DataError, match="line 6"):
        ft.read(BytesIO(f"{text}7,1,p\n".encode()))


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ft.FunctreeError, match=r'pip install ".\[parquet\]"'):
        ft.read(BytesIO(CONTENTS["parquet"]))


PIECES = [*',,,;;\t|"\n\n\n\r .-+:/%$()#0123456789xyeé²٣年\0\ufeff', "NA", "inf", "1e999", "Total"]
PIECES += ["2024-01-31", "1/2/24", "1,234", "9" * 20, "9" * 400, "Jan", " 25:61", "0001-01-01"]
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "header": st.booleans(),
        "skip": st.integers(0, 2),
        "separator": st.sampled_from(",; ]"),
        "decimal": st.sampled_from(".,"),
        "dates": st.sampled_from(["dmy", "mdy", "ymd"]),
        "missing": st.sampled_from(["", "0", "x"]),
        **dict.fromkeys(["categorical", "numeric", "weights"], st.just("x")),
    },
)
CELLS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
TABLES = st.lists(CELLS, max_size=6).map(lambda cs: "x,y\n" + "".join(f'"{c}",a\n' for c in cs))
TEXTS = st.lists(st.sampled_from(PIECES)).map("".join) | TABLES


@st.composite
def damaged_files(draw):
    content = draw(st.sampled_from(list(CONTENTS.values())))
    at = draw(st.integers(0, len(content)))
    return content[:at] + draw(st.binary(max_size=3)) + content[at + draw(st.integers(0, 3)) :]


@settings(max_examples=600)
@given(TEXTS.map(str.encode) | st.binary() | damaged_files(), OPTIONS)
def test_any_input_gives_a_dataset_or_a_functree_error(content, options):
    with suppress(ft.FunctreeError):
        data = ft.read(BytesIO(content), **options)
        assert {len(column.cells()) for column in (data.target, *data.columns)} == {len(data)}
