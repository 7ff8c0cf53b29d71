"""The same values give the same dataset from every library and type."""

import subprocess
import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import attrs
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse

import functree as ft

WORDS = ["b", None, "a", "b"]
WHOLE = [3, None, 1, 3]
FRACTIONS = [0.5, None, -2.25, 0.5]
TRUTHS = [True, None, False, True]
DECIMALS = [Decimal("0.10"), None, Decimal("2.30"), Decimal("0.10")]
DAYS = [date(2024, 1, 31), None, date(1960, 5, 1), date(2024, 1, 31)]
MOMENTS = [datetime(2024, 1, 31, 8, 30, 0, 250), None, datetime(1960, 5, 1), datetime(2024, 7, 1)]
ZONED = [m and m.replace(tzinfo=UTC).astimezone(ZoneInfo("Asia/Tokyo")) for m in MOMENTS]
DURATIONS = [timedelta(days=2), None, timedelta(seconds=-1.5), timedelta(0)]
TIMES = [time(8, 30), None, time(23, 0, 1), time(0)]
NOTHING = [None] * 4

ARROW = [
    *((WORDS, t) for t in (pa.string(), pa.large_string(), pa.string_view())),
    (WORDS, pa.dictionary(pa.int8(), pa.string())),
    *((WHOLE, t) for t in (pa.int8(), pa.uint64())),
    *((FRACTIONS, t) for t in (pa.float32(), pa.float64())),
    (TRUTHS, pa.bool_()),
    (DECIMALS, pa.decimal128(5, 2)),
    *((DAYS, t) for t in (pa.date32(), pa.date64())),
    *((MOMENTS, pa.timestamp(unit)) for unit in ("us", "ns")),
    (ZONED, pa.timestamp("us", "Asia/Tokyo")),
    (DURATIONS, pa.duration("ms")),
    (TIMES, pa.time64("us")),
    (NOTHING, pa.null()),
    (NOTHING, pa.string()),
    (NOTHING, pa.bool_()),
]
PANDAS = [
    *((WORDS, t) for t in (object, "string", "string[python]", "category")),
    (WORDS, pd.CategoricalDtype(["z", "b", "a"])),
    *((WHOLE, t) for t in ("Int8", "UInt64", float, object, "Sparse[float]")),
    *((FRACTIONS, t) for t in ("Float32", "Float64", "float16", object)),
    *((TRUTHS, t) for t in ("boolean", object, "category")),
    (DECIMALS, object),
    *((DAYS, t) for t in (object, "datetime64[s]", "period[D]")),
    (MOMENTS, "datetime64[ns]"),
    (ZONED, "datetime64[us, Asia/Tokyo]"),
    (DURATIONS, "timedelta64[ns]"),
    (TIMES, object),
    (NOTHING, object),
]
POLARS = [
    *((WORDS, t) for t in (pl.String, pl.Categorical, pl.Enum(["z", "b", "a"]), pl.Object)),
    *((WHOLE, t) for t in (pl.Int8, pl.UInt64, pl.Int128)),
    (FRACTIONS, pl.Float32),
    (TRUTHS, pl.Boolean),
    (DECIMALS, pl.Decimal(5, 2)),
    (DAYS, pl.Date),
    (MOMENTS, pl.Datetime("ns")),
    (ZONED, pl.Datetime("us", "Asia/Tokyo")),
    (DURATIONS, pl.Duration("ms")),
    (TIMES, pl.Time),
    *((NOTHING, t) for t in (pl.Null, pl.String, pl.Categorical)),
]
MAKERS = {
    "arrow": (ARROW, lambda v, t: pa.table({"x": pa.chunked_array([v[:1], v[1:]], t)})),
    "batch": (ARROW[:1], lambda v, t: pa.record_batch({"x": pa.array(v, t)})),
    "pandas": (PANDAS, lambda v, t: pd.DataFrame({"x": pd.Series(v, [9] * len(v), dtype=t)})),
    "pandas on arrow": (
        [case for case in ARROW if case[1] != pa.string_view()],
        lambda v, t: pa.table({"x": pa.array(v, t)}).to_pandas(types_mapper=pd.ArrowDtype),
    ),
    "polars": (POLARS, lambda v, t: pl.DataFrame({"x": pl.Series(v, dtype=t)})),
}
CASES = [
    pytest.param(make, values, kind, id=f"{library} {kind}")
    for library, (cases, make) in MAKERS.items()
    for values, kind in cases
]


@pytest.mark.parametrize(("make", "values", "kind"), CASES)
@pytest.mark.parametrize(("gap", "repeats"), [(True, 1), (False, 1), (True, 60)])
def test_a_frame_gives_the_dataset_of_its_values(make, values, kind, gap, repeats):
    values = (values if gap else [values[0], values[2], *values[2:]]) * repeats
    frame, labels = make(values, kind), list("pqrp") * repeats
    expected = ft.dataset({"x": values}, target=labels)
    assert ft.dataset(frame, target=labels) == expected
    assert ft.dataset({"x": frame["x"]}, target=labels) == expected
    tree = ft.grow(expected, ft.C45())
    assert ft.predict_many(tree, frame) == tuple(ft.predict(tree, {"x": x}) for x in values)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("labels", [[1, 0, None], [True, False, None], DAYS[1:], [2**60, 1, 1]])
def test_labels_come_back_as_given(make, labels):
    column = pd.array(labels) if make is pd.DataFrame else labels
    found = ft.dataset(make({"x": [1, 2, 3], "y": column})).target.cells()
    assert [(type(y), y) for y in found] == [(type(y), y) for y in labels if y is not None]


def test_half_precision_in_arrow():
    table = pa.table({"x": np.array([0.5, -2.25], np.float16), "y": ["a", "b"]})
    assert ft.dataset(table).column("x").cells() == [0.5, -2.25]


def test_categories_that_are_numbers_stay_categories():
    frame = pd.DataFrame({"x": pd.Categorical([10, 2, 10]), "y": list("aba")})
    assert ft.dataset(frame).column("x").categories == (2, 10)


def test_an_ordered_categorical_keeps_its_levels_unless_it_is_declared_categorical():
    sizes = pd.Categorical(["L", None, "S"], ["S", "M", "L"], ordered=True)
    frame = pd.DataFrame({"x": sizes, "y": list("aba")})
    for table in (frame, pa.table(frame), pa.concat_tables([pa.table(frame)] * 2)):
        assert ft.dataset(table).column("x").levels == ("S", "M", "L")
        assert ft.dataset(table, categorical="x").column("x").levels == ()


def test_duckdb_results_are_tables():
    query = "from (values (1.5::double, 'u', 'a'), (null, 'v', 'b')) t(x, z, y)"
    expected = ft.dataset({"x": [1.5, None], "z": ["u", "v"], "y": ["a", "b"]})
    tree = ft.grow(expected, ft.CART())
    for result in (duckdb.sql, lambda query: duckdb.sql(query).arrow()):
        assert ft.dataset(result(query)) == expected
        assert ft.predict_many(tree, result(query)) == ("a", "b")


@pytest.mark.parametrize("record", [dataclass, attrs.frozen])
def test_records_are_rows(record):
    @record
    class Case:
        x: float
        y: str

    rows = [Case(1.5, "a"), Case(2.5, "b")]
    assert ft.dataset(rows) == ft.dataset({"x": [1.5, 2.5], "y": ["a", "b"]})
    assert ft.predict_many(ft.grow(ft.dataset(rows), ft.CART()), rows) == ("a", "b")


def test_bands_made_by_cut_can_be_saved():
    frame = pd.DataFrame({"x": pd.cut([1, 7, 50], [0, 5, 10, 100]), "y": list("aba")})
    tree = ft.grow(ft.dataset(frame), ft.C45())
    assert ft.predict_many(ft.from_json(ft.to_json(tree)), frame) == ("a", "b", "a")


def test_a_word_late_in_a_column_of_objects_is_noticed():
    frame = pd.DataFrame({"x": pd.Series(["a"] * 300 + [1.5], dtype=object), "y": 0})
    with pytest.raises(ft.DataError, match="row 301"):
        ft.dataset(frame)


def test_long_nullable_integers_are_not_merged():
    frame = pl.DataFrame({"x": [2**60, 2**60 + 1, None], "y": list("abc")})
    with pytest.raises(ft.DataError, match="too long"):
        ft.dataset(frame)
    assert ft.dataset(frame, categorical="x").column("x").categories == (2**60, 2**60 + 1, None)


def test_a_nested_column_is_refused_unless_it_is_ignored():
    frame = pl.DataFrame({"tags": [[1], [2]], "x": [1, 2], "y": ["a", "b"]})
    with pytest.raises(ft.DataError, match="'tags'"):
        ft.dataset(frame)
    tree = ft.grow(ft.dataset(frame, ignore="tags"), ft.CART())
    assert ft.predict_many(tree, frame.select("tags", "y", "x")) == ("a", "b")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "2 columns are named 'a'"),
        (pa.table([[1], [2]], names=["a", "a"]), "rename"),
        (scipy.sparse.csr_array([[1, 0], [0, 1]]), r"sparse.*toarray\(\)"),
        (scipy.sparse.dok_matrix((2, 2)), "sparse"),
        (pl.LazyFrame({"a": [1]}), "collect"),
        (pl.DataFrame(schema={"a": pl.String, "y": pl.String}), "no rows"),
    ],
)
def test_an_unusable_frame_is_refused(frame, message):
    with pytest.raises(ft.DataError, match=message):
        ft.dataset(frame)


def test_changing_the_frame_afterwards_changes_nothing():
    frame = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]})
    data = ft.dataset(frame)
    frame.iloc[0] = [9.0, "z"]
    assert (data.rows()[0], data.target.cells()) == ({"x": 1.5}, ["a", "b"])


def test_reading_a_csv_file_imports_no_frame_library(examples):
    script = (
        "import sys, functree; functree.read(sys.argv[1]);"
        "print({'pandas', 'polars', 'pyarrow'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, examples / "loans.csv"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "set()\n"


SHOP = {"x": [1, 2, 3], "y": ["a", "b", "a"], "n": [2, 1, 3]}


@pytest.mark.parametrize("frame", [pd.DataFrame(SHOP), pl.DataFrame(SHOP)])
def test_a_frames_own_series_is_no_feature(frame):
    assert ft.dataset(frame, target=frame["y"]).features == ("x", "n")
    assert ft.dataset(frame, target=frame["y"], ignore="y").features == ("x", "n")
    for option in "weights", "counts", "groups":
        data = ft.dataset(frame, **{option: frame["n"]})
        assert (data.features, data.target.name) == (("x",), "y")
    assert ft.dataset(frame, target="n", weights=frame["n"]).row_weights.tolist() == SHOP["n"]


def test_a_series_of_other_values_or_another_name_leaves_the_feature():
    frame = pd.DataFrame(SHOP)
    assert ft.dataset(frame, target="y", weights=frame["n"].rename("w")).features == ("x", "n")
    with pytest.warns(ft.FunctreeWarning, match="ignore='n'"):
        assert ft.dataset(frame, target=frame["n"] > 1).features == ("x", "y", "n")


def test_a_frames_own_series_is_known_by_any_label_and_in_any_type():
    frame = pd.DataFrame({0: [1, 2, 3], 1: [2**60, 2**60 + 1, 2**60], 2: list("aba")})
    data = ft.dataset(frame, target=frame[2], groups=frame[1], ordered={"2": ["b", "a"]})
    assert (data.features, data.target.levels) == (("0",), ("b", "a"))


def test_a_target_may_be_made_from_a_column_of_lists():
    frame = pd.DataFrame({"x": [1, 2], "tags": [["a"], ["b", "c"]]})
    assert ft.dataset(frame, target=frame["tags"].map(len), ignore="tags").labels == (1, 2)


@pytest.mark.parametrize(
    ("array", "cell"),
    [
        (pa.array([UUID(int=1), None]), UUID(int=1)),
        (pa.ExtensionArray.from_storage(pa.bool8(), pa.array([1, None], pa.int8())), True),
        (pa.RunEndEncodedArray.from_arrays([1, 2], ["a", None]), "a"),
    ],
)
def test_the_rarer_arrow_types_give_their_values(array, cell):
    cells = [row["x"] for row in ft.dataset(pa.table({"x": array, "y": [1, 2]})).rows()]
    assert cells == [cell, None] and type(cells[0]) is type(cell)


def test_an_sql_interval_is_a_duration():
    spans = ["0 days", "-1 day -2 hours -3 minutes -4.25 seconds", "1 year 1 month", None]
    table = duckdb.sql("select unnest(?)::interval as x, 1 as y", params=[spans])
    assert [row["x"] for row in ft.dataset(table).rows()] == [0, -93784.25, 390 * 86400, None]


def test_an_interval_in_parquet_is_a_duration(tmp_path):
    spans = ["1 month 2 days 3.5 seconds", None]
    table = duckdb.sql("select unnest(?)::interval as x, 1 as y", params=[spans])
    table.write_parquet(str(path := tmp_path / "spans.parquet"))
    assert [row["x"] for row in ft.read(path).rows()] == [32 * 86400 + 3.5, None]


def test_a_polars_enum_has_no_order_in_its_parquet_file_either(tmp_path):
    frame = pl.DataFrame({"x": pl.Series(["lo", "hi"], dtype=pl.Enum(["lo", "hi"])), "y": [1, 2]})
    frame.write_parquet(path := tmp_path / "enum.parquet")
    assert (
        ft.read(path).columns == ft.dataset(frame.to_arrow()).columns == ft.dataset(frame).columns
    )


def test_a_short_polars_frame_may_hold_the_end_of_time():
    frame = duckdb.sql("select 'infinity'::timestamp x, 'a' y").pl()
    assert ft.dataset(frame).rows()[0]["x"].year == 9999


def test_masked_nanoseconds_are_dates():
    cells = np.ma.array(np.array(["2020-01-01", "2021-01-01"], "M8[ns]"), mask=[False, True])
    rows = ft.dataset({"x": cells, "y": [1, 2]}).rows()
    assert [row["x"] for row in rows] == [datetime(2020, 1, 1), None]


def test_a_series_in_another_order_than_its_frame_is_warned_of():
    frame = pd.DataFrame({"x": [2, 1, 3], "y": ["a", "b", "b"]})
    with pytest.warns(ft.FunctreeWarning, match="target= has the frame's index in another order"):
        ft.dataset(frame[["x"]].sort_values("x"), target=frame.y)
    assert ft.dataset(frame[["x"]].sort_values("x"), target=frame.y[[1, 0, 2]]).labels[0] == "b"


@pytest.mark.parametrize(
    "frame",
    [
        pa.table(pd.DataFrame({"x": pd.cut([1, 5], [0, 2, 10]), "y": [1, 2]})),
        pl.DataFrame({"x": [[]] * 200, "y": [1] * 200}),
    ],
)
def test_a_nested_column_is_named_as_the_cause(frame):
    with pytest.raises(ft.DataError, match="column 'x' holds"):
        ft.dataset(frame)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "index",
    [
        [0, 0],
        pd.Index([0, 1], dtype="Int64"),
        pd.MultiIndex.from_tuples([(0, 0), (0, 1)]),
        ["b", 0],
    ],
)
def test_a_series_of_another_index_is_simply_matched_by_position(index):
    data = ft.dataset(pd.DataFrame({"x": [1, 2]}), target=pd.Series(["a", "b"], index=index))
    assert data.labels == ("a", "b")


def test_the_end_of_a_day_is_after_every_other_time():
    table = duckdb.sql("VALUES (TIME '24:00:00', 'a'), (TIME '10:00:00.5', 'b'), (NULL, 'c')")
    assert ft.dataset(table).columns[0].cells() == [86399.999999, 36000.5, None]


def test_a_list_of_intervals_is_refused():
    with pytest.raises(ft.DataError, match="'x' holds nested intervals"):
        ft.dataset(duckdb.sql("SELECT [INTERVAL 1 DAY] AS x, 'a' AS y"))


@pytest.mark.parametrize(
    "cells",
    [pd.period_range("2024-01", periods=3, freq="M"), pd.date_range("2024", periods=3, tz="CET")],
)
def test_periods_and_zoned_times_can_be_ordered(cells):
    frame = pd.DataFrame({"x": cells, "y": list("abc")})
    for source in frame, frame.to_dict("records"):
        tree = ft.grow(ft.dataset(source, ordered={"x": cells[::-1]}), ft.CART())
        assert ft.predict_many(tree, source) == tuple("abc")


def test_periods_give_the_order_of_the_text_that_spells_them():
    order = pd.period_range("2024Q1", periods=2, freq="Q")[::-1]
    data = ft.dataset({"x": ["2024Q1", "2024Q2"], "y": ["a", "b"]}, ordered={"x": order})
    assert list(map(str, data.column("x").levels)) == ["2024Q2", "2024Q1"]
