import re
from io import BytesIO

import pandas as pd
import pytest

import functree as ft


def test_a_sparse_first_row_is_data_where_there_is_no_header():
    assert len(ft.read(BytesIO(b"1,,,a\n2,3,4,b\n5,6,7,a\n"), header=False)) == 3
    assert len(ft.read(BytesIO(b"My table\n2,3,4,b\n5,6,7,a\n"), header=False)) == 2


def test_two_names_that_are_also_values_are_asked_about():
    content = b"smoker,survived\nsmoker,died\nnon-smoker,survived\n"
    with pytest.raises(ft.DataError, match="may be names or data"):
        ft.read(BytesIO(content))
    assert ft.read(BytesIO(content), header=True).features == ("smoker",)


def test_total_is_a_category_where_it_recurs():
    assert len(ft.read(BytesIO(b"loss,claims,y\ntotal,1,b\nnone,0,a\nnone,0,a\ntotal,1,b\n"))) == 4


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"x,z\n,\n1,0\n20,0\n,\n", "aab"),
        (b"x,w\n,\n1,0\n20,0\n,\n", "aaba"),
        (b'x\n1.0\n""\n20.0\n""\n', "aaba"),
        (b"x\n1\n\n20\n", "aab"),
        (b"x\r\n\r\n1\r\n \r\n20\r\n\r\n", "aaaba"),
        (b"x\n1\n20\n\n", "aba"),
        (b'x\n""\n', "a"),
        (b"x\n1,5\n20,5\n", "ab"),
        (b"cover,x,claims\nbasic,1,0\npartial,19,0\ntotal,20,0\n", "abb"),
    ],
)
def test_every_row_gets_its_prediction(content, expected):
    tree = ft.grow(ft.dataset({"x": [1, 20], "w": [0, 0], "y": ["a", "b"]}), ft.CART())
    assert ft.predict_many(tree, ft.read_features(BytesIO(content), tree)) == tuple(expected)


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("kind,n,y\npartial,1,a\nannular,2,a\ntotal,3,b\n", {}, 3),
        ("kind,y\npartial,1\nannular,2\ntotal,3\n", {"footer": 0}, 3),
        ("kind,y\npartial,1\nannular,2\ntotal,3\n", {"footer": 1}, 2),
        ("kind,y\n" + "partial,2\n" * 20 + "Total,40\n", {}, 20),
        ("Exported by Ann, 3 May\nx,z,y\n1,2,a\n3,4,b\n", {}, 2),
        ("# one\n# two, three, four\nx,z,y\n1,2,a\n3,4,b\n", {}, 2),
        ("x,y\n1,a\n2,b\n\nSource: a, b and c\n", {"footer": 1}, 2),
        ("remark\n25,p,a\n38,q,b\n25,q,a\n41,p,b\n", {}, 4),
        ("# by me, today\n25,p,a\n38,q,b\n25,q,a\n41,p,b\n", {}, 4),
        ("Measured on Tuesday\n 0.5  18.0   2  a\n 1.5   0.0  12  b\n 1.0   3.0  2  a\n", {}, 3),
        ('x\ty\n"hello\ta\nu\tb\nbye"\ta\nv\tb\n', {"quotes": False}, 4),
        ('x\ty\n"hello\ta\nu\tb\nbye"\ta\nv\tb\n', {"quotes": True}, 2),
    ],
)
def test_rows_that_could_be_taken_for_something_else(text, options, rows):
    assert len(ft.read(BytesIO(text.encode()), **options)) == rows


@pytest.mark.parametrize(
    "text",
    [
        " 0.5  18.0   2  a\n 1.5   0.0  12  b\n",
        '0.5  18.0   2\t"a"\n1.5   0.0  12\t"b"\n',
        "0,5  18,0   2  a\n1,5   0  12  b\n",
    ],
)
def test_columns_aligned_by_spaces(text):
    assert ft.read(BytesIO(text.encode())) == ft.dataset([(0.5, 18, 2, "a"), (1.5, 0, 12, "b")])


@pytest.mark.parametrize("targets", [[0] * 12, [0] * 11 + [1], [1, -1] * 9 + [1], [9] + [0.1] * 12])
def test_a_total_that_could_be_a_case_is_asked_about(targets):
    text = "kind,y\n" + "".join(f"part,{y}\n" for y in targets) + f"total,{sum(targets)}\n"
    with pytest.raises(ft.DataError, match="may be totals or data"):
        ft.read(BytesIO(text.encode()))


@pytest.mark.parametrize("title", ["", "All", "Итого"])
def test_a_total_under_another_name_is_kept_and_pointed_out(title):
    text = "kind,y\n" + "part,2.5\n" * 12 + f"{title},30\n"
    with pytest.warns(ft.FunctreeWarning, match="sum of the others.*footer=1"):
        assert len(ft.read(BytesIO(text.encode()))) == 13


PARTS = "part,2.5\n" * 12


@pytest.mark.parametrize(
    "below", ["Average,2.5\n", "\nAverage,2.5\nCount,12\n", ",\nAverage,2.5\n,\n", "Tax,3\nSum,\n"]
)
def test_a_total_above_other_rows_is_asked_about_and_the_footer_named_removes_it(below):
    content = f"kind,y\n{PARTS}Total,30\n{below}".encode()
    with pytest.raises(ft.DataError, match="line 14 is the sum") as caught:
        ft.read(BytesIO(content))
    footer = int(re.search(r"footer=(\d)", str(caught.value))[1])
    assert ft.read(BytesIO(content), footer=footer).labels == (2.5,) * 12


def test_a_total_in_the_first_row_is_asked_about():
    content = f"kind,y\nTotal,30\n{PARTS}".encode()
    with pytest.raises(ft.DataError, match=r"line 2 is the sum.*delete it.*footer=0"):
        ft.read(BytesIO(content))
    assert len(ft.read(BytesIO(content), footer=0)) == 13


def test_a_footer_that_stops_short_of_the_total_is_pointed_out():
    with pytest.warns(ft.FunctreeWarning, match="line 14 is the sum.*footer=2"):
        ft.read(BytesIO(f"kind,y\n{PARTS}Total,30\nSource: a survey\n".encode()), footer=1)


@pytest.mark.parametrize("names", ["1/2024,2/2024", "2024-01,2024-02", "Mon 1/1/2024,Tue 1/2/2024"])
def test_dates_above_numbers_are_names(names):
    assert len(ft.read(BytesIO(f"name,{names}\na,1,3\nb,2,4\nc,3,5\n".encode()))) == 3


def test_a_sum_in_a_parquet_file_is_pointed_out():
    content = pd.DataFrame({"x": range(13), "y": [2.5] * 12 + [30]}).to_parquet()
    with pytest.warns(ft.FunctreeWarning, match="row 13 is the sum"):
        ft.read(BytesIO(content))


def test_a_season_that_looks_like_a_month_does_not_make_a_header():
    lines = [f"{y}-{y % 100 + 1},{y * 7 % 13}.5,{y * 3 % 7}.25,{y % 2}" for y in range(2011, 2024)]
    assert len(ft.read(BytesIO("\n".join(lines).encode()))) == 13


SALES = {"East": [12.5, 7, 30], "North": [4], "South": [9, 9, 18, 2.25], "West": [-3, 41, 16, 5]}


def with_subtotals(title, *, above=False):
    rows = []
    for region, amounts in SALES.items():
        group, total = [(region, x) for x in amounts], [(title.format(region), sum(amounts))]
        rows += total + group if above else group + total
    return pd.DataFrame(rows, columns=["region", "sales"])


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("title", ["Subtotal", "{} Total", "Total", "{} Ergebnis", "{} 汇总"])
def test_titled_subtotals_are_asked_about(title, above):
    frame = with_subtotals(title, above=above)
    frame.to_excel(book := BytesIO(), index=False)
    for content in (frame.to_csv(index=False).encode(), book.getvalue()):
        with pytest.raises(ft.DataError, match=r"sum of a group.*delete all such rows.*footer=0"):
            ft.read(BytesIO(content))
        with pytest.warns(ft.FunctreeWarning, match="sum of a group"):
            assert len(ft.read(BytesIO(content), footer=0)) == 16


@pytest.mark.parametrize(("above", "line"), [(False, 5), (True, 13)])
def test_subtotals_without_a_title_are_kept_and_pointed_out(above, line):
    content = with_subtotals("{}", above=above).to_csv(index=False).encode()
    with pytest.warns(ft.FunctreeWarning, match=f"line {line} is the sum of a group"):
        assert len(ft.read(BytesIO(content))) == 16


def test_subtotals_in_a_parquet_file_are_asked_about():
    content = with_subtotals("{} Total").to_parquet()
    with pytest.raises(ft.DataError, match="row 4 is the sum of a group"):
        ft.read(BytesIO(content))
    assert len(ft.read(BytesIO(content), footer=0)) == 16


def test_subtotals_are_asked_about_once_the_grand_total_is_left_out():
    content = with_subtotals("{} Total").to_csv(index=False) + "Grand Total,150.75\n"
    with pytest.raises(ft.DataError, match="line 5 is the sum of a group"):
        ft.read(BytesIO(content.encode()), footer=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [
        "partial,1\ntotal,1\npartial,0\npartial,1\ntotal,1\npartial,0\n",
        "partial,1\npartial,2\ntotal,3\npartial,4\ntotal,9\npartial,2\n",
        "total,1\ntotal,2\ntotal,3\ntotal,6\n" * 5,
    ],
)
def test_sums_by_chance_are_not_subtotals(rows):
    assert len(ft.read(BytesIO(f"kind,y\n{rows}".encode()))) == rows.count("\n")
