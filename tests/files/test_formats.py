"""Excel, Parquet and ARFF, and any bytes at all."""

import bz2
import gzip
import lzma
import subprocess
import sys
import tarfile
import zipfile
from compression import zstd
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from io import BytesIO
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.files import archives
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


def zipped(files):
    with zipfile.ZipFile(content := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return content.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(content := BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("./a.csv")).size = len(data)
        archive.addfile(member, BytesIO(data))
    return content.getvalue()


CONTENTS = {
    "csv": CLEAN.encode(),
    "arff": ARFF.encode(),
    "arff from windows": ARFF.replace("\n", "\r\n").encode("cp1252"),
    "arff with remarks, tabs and indents": (
        ARFF.replace("@attribute", "  @ATTRIBUTE\t")
        .replace("Unused}", "Unused} % where, {roughly}")
        .replace(",yes", "\t yes % it's sold")
        .encode()
    ),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(ARFF.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstandard": zstd.compress(CLEAN.encode()),
    "pzstd": b"P*M\x18\4\0\0\0size" + zstd.compress(CLEAN.encode()),
    "zip": zipped({"data/": "", "data/a.csv": CLEAN, "__MACOSX/data/._a.csv": "x"}),
    "zipped zstandard": zipped({"a.csv.zst": zstd.compress(CLEAN.encode())}),
    "gzip in a tar": tarred(gzip.compress(CLEAN.encode())),
    "zipped excel": zipped({"a.xlsx": workbook(data=ROWS)}),
    "tar": gzip.compress(tarred(CLEAN.encode())),
    "parquet with a named index": pd.DataFrame(COLUMNS).rename_axis("n").to_parquet(index=True),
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


@pytest.mark.parametrize(
    ("form", "cell", "expected"),
    [
        ('"MM.dd.yyyy"', "01.02.2024", datetime(2024, 1, 2)),
        ("yyyyMMdd", "20240102", datetime(2024, 1, 2)),
        ("\"d MMM yy 'at' h:mm a\"", "'2 Jan 24 at 1:05 PM'", datetime(2024, 1, 2, 13, 5)),
        ("", "2024-01-02T03:04:05", datetime(2024, 1, 2, 3, 4, 5)),
    ],
)
def test_arff_dates_are_read_as_declared(form, cell, expected):
    text = f"@relation r\n@attribute x date {form}\n@attribute y real\n@data\n{cell},1\n"
    assert ft.read(BytesIO(text.encode())).column("x").cells() == [expected]


def test_arff_weights_escapes_and_relations():
    text = r"""@relation r
        @attribute bag relational
          @attribute inner real
        @end bag
        @attribute y {'it\'s', '?'}
        @data
        "p\nq", 'it\'s', {2.5}
        {0 r, 1 '?'}"""
    data = ft.read(BytesIO(text.encode()))
    assert data == ft.dataset({"bag": ["p\nq", "r"], "y": ["it's", "?"]}, weights=[2.5, 1])


def test_the_samples_that_come_with_weka():
    if not (folder := Path("/usr/share/doc/weka/examples")).is_dir():
        pytest.skip("Weka's samples are not installed")
    data = ft.read(folder / "supermarket.arff")
    assert (len(data), len(data.columns), data.target.categories) == (4627, 216, ("high", "low"))


def test_a_formula_without_a_stored_value_is_named():
    content = workbook(data=[["x", "twice", "y"], [1, "=A2*2", "a"], [2, "=A3*2", "b"]])
    with pytest.raises(ft.DataError, match="row 2, column 'twice' has a formula with no stored"):
        ft.read(BytesIO(content))
    assert ft.read(BytesIO(content), ignore="twice").features == ("x",)


@pytest.mark.parametrize("place", ["Z1048576", "A1048576", "XFD5000"])
def test_a_stray_cell_far_from_the_table_is_refused(place):
    book, content = openpyxl.Workbook(), BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.active[place] = " "
    book.save(content)
    with pytest.raises(ft.DataError, match="stray cells"):
        ft.read(BytesIO(content.getvalue()))


def test_a_number_in_a_workbook_is_never_taken_for_thousands():
    tree = ft.grow(ft.read(BytesIO(b"x;y\n0,5;a\n900,5;b\n")), ft.CART())
    columns = ft.read_features(BytesIO(workbook(data=[["x"], [1.125]])), tree)
    assert columns["x"].cells() == [1.125]


def test_the_index_of_a_frame_is_read_only_if_it_is_named():
    frame = pd.DataFrame(COLUMNS).set_index("city")
    with pytest.warns(ft.FunctreeWarning, match="'city'.*index"):
        assert ft.read(BytesIO(frame.to_parquet())) == ft.dataset(frame)
    assert ft.read(BytesIO(frame.to_parquet()), target="city").target.name == "city"


@pytest.mark.parametrize("spark", [False, True])
def test_the_last_moment_of_the_year_9999(spark):
    table = pa.table({"x": [datetime.max, datetime(2024, 1, 1)], "y": ["a", "b"]})
    pq.write_table(table, content := BytesIO(), use_deprecated_int96_timestamps=spark)
    data = ft.read(BytesIO(content.getvalue()))
    assert data.rows()[0]["x"].replace(microsecond=0) == datetime.max.replace(microsecond=0)
    assert ft.predict(ft.grow(data, ft.CART()), {"x": datetime.max}) == "a"


def test_parquet_keeps_the_order_of_levels():
    frame = pd.DataFrame({"x": pd.Categorical(["L", "S"], ["S", "M", "L"], True), "y": [0, 1]})
    assert ft.read(BytesIO(frame.to_parquet(row_group_size=1))) == ft.dataset(frame)


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_folder_of_parts_is_one_table(tmp_path, kind):
    frame = pd.DataFrame(COLUMNS)
    (tmp_path / "_SUCCESS").touch()
    (tmp_path / ".part-0.crc").write_bytes(b"crc")
    for i, part in enumerate([frame[:2], frame[2:]]):
        getattr(part, f"to_{kind}")(tmp_path / f"part-{i}.{kind}", index=False)
    assert ft.read(tmp_path) == ft.dataset(COLUMNS)


def test_parts_that_begin_with_equal_rows_keep_them(tmp_path):
    for i in range(2):
        (tmp_path / f"part-{i}.csv").write_text("1.5,a\n2.5,a\n")
    assert len(ft.read(tmp_path)) == 4


def test_the_names_of_partitions_are_a_column(tmp_path):
    pd.DataFrame(COLUMNS).to_parquet(tmp_path, partition_cols=["sold"])
    assert ft.read(tmp_path).target.cells() == ["no", "no", "yes", "yes", "yes"]


def test_an_archive_that_is_not_one_small_file_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "MOST_UNPACKED", 1000)
    for content, message in [
        (zipped({"a.csv": CLEAN, "b.csv": CLEAN}), "holds.*'a.csv', 'b.csv'"),
        (zipped({"a.csv": CLEAN * 10}), "unpacks to more"),
        (gzip.compress(CLEAN.encode() * 10), "unpacks to more"),
        (gzip.compress(CLEAN.encode())[:-9], "cannot be read as an archive"),
        (b"\x28\xb5\x2f\xfd...", "cannot be read as an archive"),
        (zstd.compress(CLEAN.encode() * 10), "unpacks to more"),
    ]:
        with pytest.raises(ft.DataError, match=message):
            ft.read(BytesIO(content))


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
        "quotes": st.booleans(),
        "footer": st.integers(0, 2),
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
        layout = {
            o: v for o, v in options.items() if o not in ("categorical", "numeric", "weights")
        }
        tree = ft.grow(data, ft.CART())
        assert len(
            ft.predict_many(tree, ft.read_features(BytesIO(content), tree, **layout))
        ) >= len(data)


@pytest.mark.parametrize(("by", "from_pandas"), [("region", True), ("y", True), ("region", False)])
def test_the_folders_of_parquet_parts_do_not_change_the_target(tmp_path, by, from_pandas):
    table = pa.Table.from_pandas(pd.DataFrame({"region": ["n", "s"], "x": [1, 2], "y": ["a", "b"]}))
    pq.write_to_dataset(table if from_pandas else table.replace_schema_metadata(), tmp_path, [by])
    assert ft.read(tmp_path) == ft.dataset(table)


def test_an_endless_date_is_the_last_one_and_not_missing():
    polars = pytest.importorskip("polars")
    table = pa.table({"until": pa.array([2**31 - 1, None, 0], pa.date32()), "y": list("aba")})
    for source in (table, polars.from_arrow(table)):
        cells = ft.dataset(source).column("until").cells()
        assert cells == [datetime(9999, 12, 31), None, datetime(1970, 1, 1)]


def periods(frequency):
    when = pd.period_range("1969-11-01", periods=4, freq=frequency).insert(4, pd.NaT)
    return pd.DataFrame({"n": 0, "when": when, "y": list("aabbc")})


@pytest.mark.parametrize(
    "frame",
    [
        *map(periods, ["M", "Q-NOV", "Y", "W", "D", "min"]),
        periods("M").assign(when=pd.interval_range(0, 5)),
    ],
)
def test_the_types_of_pandas_are_the_same_in_a_parquet_file_as_in_the_frame(frame):
    content = frame.to_parquet()
    assert ft.read(BytesIO(content)) == ft.dataset(frame)
    of_file, of_frame = (
        ft.grow(data, ft.CART()) for data in (ft.read(BytesIO(content)), ft.dataset(frame))
    )
    assert ft.predict_many(of_file, frame) == tuple("aabbc")
    assert ft.predict_many(of_frame, ft.read_features(BytesIO(content), of_frame)) == tuple("aabbc")


def test_periods_in_an_arrow_table_or_polars_are_dates():
    frame = periods("M")
    assert ft.dataset(pa.Table.from_pandas(frame)) == ft.dataset(frame)
    assert ft.dataset(pl.read_parquet(BytesIO(frame.to_parquet()))) == ft.dataset(frame)


def test_an_index_of_periods_can_be_the_time():
    content = periods("M")[:4].set_index("when").to_parquet()
    data = ft.read(BytesIO(content), time="when", target="y")
    assert data.time.cells()[0] == datetime(1969, 11, 1)


@pytest.mark.parametrize(
    ("first", "expected"),
    [("pass", "1969-11-01"), ("sys.modules['pandas'] = None", "period[M] needs pandas")],
)
def test_periods_where_pandas_is_not_loaded(first, expected, tmp_path):
    periods("M").to_parquet(path := tmp_path / "months.parquet")
    code = f"import sys, functree; {first}; print(functree.read(sys.argv[1]).rows()[0]['when'])"
    done = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout + done.stderr


def test_an_unnamed_index_is_left_out_whoever_passed_it_on():
    table = pa.Table.from_pandas(pd.DataFrame({"x": [1, 2, 3], "y": list("aba")}, index=[7, 2, 4]))
    pl.from_arrow(table).write_parquet(saved := BytesIO())
    for data in (
        ft.dataset(table),
        ft.dataset(pl.from_arrow(table)),
        ft.read(BytesIO(saved.getvalue())),
    ):
        assert (data.features, data.target.name) == (("x",), "y")
    assert ft.read(BytesIO(pl.from_arrow(table).write_csv().encode())).features == ("x",)
    assert len(ft.dataset(table, target="y", numeric="__index_level_0__").features) == 2


def test_an_index_that_repeats_is_left_out_or_pointed_out():
    part = pd.DataFrame({"x": range(100, 130), "y": list("ab") * 15})
    with pytest.warns(ft.FunctreeWarning, match="left out the unnamed"):
        assert ft.read(BytesIO(pd.concat([part, part]).to_csv().encode())).features == ("x",)
    with pytest.warns(ft.FunctreeWarning, match="kept the unnamed"):
        drawn = part.sample(60, replace=True, random_state=0)
        assert ft.read(BytesIO(drawn.to_csv().encode())).features == ("x0", "x")


def test_a_duration_in_a_workbook_is_one_only_if_it_is_stored_as_one():
    tree = ft.grow(ft.read(BytesIO(b"wait,y\n-00:20:00,a\n0 days 08:00:00,b\n")), ft.CART())
    assert tree.split.threshold == (-1200 + 8 * 3600) / 2
    waits = workbook(data=[["wait"], [timedelta(hours=1)], [timedelta(hours=30)]])
    assert ft.predict_many(tree, ft.read_features(BytesIO(waits), tree)) == ("a", "b")
    with pytest.raises(ft.DataError, match="was written in 'h:m:s'"):
        ft.read_features(BytesIO(workbook(data=[["wait"], [1 / 24], [8 / 24]])), tree)


@pytest.mark.parametrize("outer", [tarred, lambda data: zipped({"a": data})])
@pytest.mark.parametrize("inner", [tarred, lambda data: zipped({"a.csv": data})])
def test_an_archive_in_an_archive_is_named_as_the_cause(outer, inner):
    with pytest.raises(ft.DataError, match="holds another archive"):
        ft.read(BytesIO(outer(inner(CLEAN.encode()))))


def with_formulas(*places):
    book, content = openpyxl.Workbook(), BytesIO()
    for row in [["x", "z", "y"], *([i, i % 3, "ab"[i % 2]] for i in range(6))]:
        book.active.append(row)
    for place in places:
        book.active[place] = "=AVERAGE(A2:A7)"
    book.save(content)
    return BytesIO(content.getvalue())


def test_formulas_around_a_table_need_no_stored_value():
    plain = ft.read(with_formulas())
    assert ft.read(with_formulas("E2", "F2", "F3")) == plain
    assert ft.read(with_formulas("A9", "B9"), footer=1) == plain
    with pytest.raises(ft.DataError, match="row 9, column 'x' has a formula"):
        ft.read(with_formulas("A9"))
    with pytest.raises(ft.DataError, match="column beside the table has a formula"):
        ft.read(with_formulas(*(f"D{row}" for row in range(1, 8))))
    with pytest.raises(ft.DataError, match="row or column beside the table has a formula"):
        ft.read(with_formulas("A1", "B1", "C1"))


@pytest.mark.parametrize(
    ("form", "written"),
    [
        ("yyyy-mm-dd HH:mm:ss", "%Y-%m-%d %H:%M:%S"),
        ("YYYY-MM-DD HH:MM:SS", "%Y-%m-%d %H:%M:%S"),
        ("M/D/YYYY hh.mm.ss", "%m/%d/%Y %H.%M.%S"),
        ("d m yy hh:mm:ss", "%d %m %y %H:%M:%S"),
        ("ss HH-mm-dd-MM-yyyy", "%S %H-%M-%d-%m-%Y"),
        ("mm:ss HH MM/dd/yyyy", "%M:%S %H %m/%d/%Y"),
        ("yyyy-DD hh:mm:ss a", "%Y-%j %I:%M:%S %p"),
    ],
)
@pytest.mark.parametrize("hour", [12, 13])
def test_an_arff_date_form_is_read_as_meant_whatever_its_case(form, written, hour):
    moment = datetime(2020, 2, 14, hour, 30, 5)
    text = f"@relation r\n@attribute x date '{form}'\n@attribute y real\n@data\n"
    text += f"'{moment:{written}}',1\n"
    assert ft.read(BytesIO(text.encode())).column("x").cells() == [moment]
