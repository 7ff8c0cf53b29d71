import math
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import accumulate

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree.exports.dialects import literal
from functree.oracle.strategies import GREEDY
from functree.values.cell import to_number
from functree.values.formats import ColumnFormat
from tests.exports.trees import (
    AWKWARD,
    FLOATS,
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

INSIDE = "SELECT * FROM (SELECT COALESCE(({}), -1) FROM t ORDER BY n) AS scored"
TYPES = {
    float: "DOUBLE PRECISION",
    int: "BIGINT",
    bool: "BOOLEAN",
    str: "TEXT",
    date: "DATE",
    datetime: "TIMESTAMP",
}


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def answers(self, tree, rows, declared=None, query="SELECT {} FROM t ORDER BY n", **options):
        """The expression's value on each row, in a table whose types follow the cells."""
        names, run = list(rows[0]), self.connection.execute
        columns = ["n INTEGER"]
        for name in names:
            kind = next((type(row[name]) for row in rows if row[name] is not None), float)
            columns.append('"{}" {}'.format(name.replace('"', '""'), declared or TYPES[kind]))
        run("DROP TABLE IF EXISTS t")
        run(f"CREATE TABLE t ({', '.join(columns)})")
        marks = ", ".join(["%s" if self.dialect == "postgresql" else "?"] * len(columns))
        cells = [cell for n, row in enumerate(rows) for cell in (n, *row.values())]
        if self.dialect == "sqlite":
            cells = [str(cell) if isinstance(cell, date) else cell for cell in cells]
        run(f"INSERT INTO t VALUES {', '.join([f'({marks})'] * len(rows))}", cells)
        expression = ft.to_sql(tree, dialect=self.dialect, **options)
        return [answer for (answer,) in run(query.format(expression)).fetchall()]

    def agrees(self, tree, rows, **options):
        assert self.answers(tree, rows, **options) == [ft.predict(tree, row) for row in rows]

    def agrees_as_fetched(self, tree, cells, declared):
        """With `predict` on what a client reads back, which is then returned."""
        answers = self.answers(tree, xs(*cells), declared)
        fetched = [x for (x,) in self.connection.execute("SELECT x FROM t ORDER BY n").fetchall()]
        expected = [ft.predict(tree, {"x": x}) for x in fetched]
        assert list(zip(fetched, answers, strict=True)) == list(zip(fetched, expected, strict=True))
        return answers


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def database(request):
    return Database(request.param, request.getfixturevalue(request.param))


def xs(*cells):
    return [{"x": cell} for cell in cells]


@settings(max_examples=60)
@given(tree=made_trees())
def test_sql_agrees_with_predict_on_any_tests(database, tree):
    database.agrees(tree, probes(tree, 40))


@settings(max_examples=30)
@given(tree=grown_trees(*GREEDY))
def test_sql_agrees_with_predict_on_grown_trees(database, tree):
    database.agrees(tree, probes(tree, 40))


@settings(max_examples=25)
@given(tree=made_trees() | grown_trees(*GREEDY).flatmap(adjusted))
def test_sql_gives_the_label_the_leaf_and_each_probability(database, tree):
    rows = probes(tree, 20)
    for options, expected in outputs(tree, rows):
        assert database.answers(tree, rows, **options) == expected


@pytest.mark.parametrize(("categories", "cells"), LOOSE, ids=str)
def test_text_meets_its_category_whatever_its_case_spaces_and_zeros(database, categories, cells):
    tree = one_class_each(categories)
    answers = database.agrees_as_fetched(tree, [*cells, *NEAR_MISSES], "TEXT")
    assert answers[: len(cells)] == [f"class {i}" for i in cells.values()]


@settings(max_examples=30)
@given(
    st.lists(
        st.text("0017.-eEaA ßİΣé\u0301\t\v\xa0\u2003\u3000", min_size=1, max_size=5),
        min_size=1,
        max_size=12,
        unique=True,
    )
)
def test_any_training_category_is_itself(database, categories):
    categories = list(dict.fromkeys([*categories, "v1.0", "x 00:00:00", "0" + "9" * 20]))
    answers = database.answers(one_class_each(categories), xs(*categories))
    assert answers == [f"class {i}" for i in range(len(categories))]


@pytest.mark.parametrize("declared", ["BOOLEAN", "INTEGER", "REAL", "NUMERIC(9, 3)"])
@pytest.mark.parametrize(
    "categories", [(False, True), ("FALSE", "TRUE"), ("no", "yes"), ("f", "t"), (0, 1), ("0", "1")]
)
def test_true_and_false_are_one_kind_in_any_column(database, categories, declared):
    cells = [False, True] if declared == "BOOLEAN" else [0, 1]
    for order in (categories, categories[::-1]):
        tree = grown(list(order), [*"ab"], categorical="x")
        expected = ["ab"[order.index(category)] for category in categories]
        assert database.agrees_as_fetched(tree, cells, declared) == expected


def test_a_flag_that_was_learnt_as_a_number_may_be_a_boolean(database):
    assert database.agrees_as_fetched(grown([0, 1], [*"ab"]), [False, True], "BOOLEAN") == [*"ab"]


@pytest.mark.parametrize(
    "declared", ["REAL", "DOUBLE PRECISION", "NUMERIC(9, 3)", "NUMERIC(38, 18)"]
)
def test_a_column_of_any_width_gives_what_its_fetched_rows_do(database, declared):
    cells = [0.1, 0.2, 0.3, 0.4, 0.7, 2.5, 7, -3, None]
    for x in (0.1, 0.3, 0.7):
        tree = grown([0, 1], [*"ab"])
        database.agrees_as_fetched(evolve(tree, split=ft.Threshold("x", x, 1)), cells, declared)
    exact = declared.startswith("NUMERIC")  # fetched as a Decimal, which no float 0.4 equals
    tree = one_class_each([2.5, 7, -3] + [0.4] * (not exact), other=99)
    database.agrees_as_fetched(tree, cells, declared)


@pytest.mark.parametrize("declared", ["INTEGER", "DOUBLE PRECISION"])
def test_codes_learnt_as_text_may_be_stored_as_numbers(database, declared):
    tree = one_class_each(["007", "010", "0"])
    assert database.agrees_as_fetched(tree, [7, 10, 0, 70], declared)[:3] == [
        f"class {i}" for i in range(3)
    ]


def test_dates_as_categories(database):
    days = [date(2024, 1, 1), date(2024, 1, 2)]
    tree = one_class_each(days, other=date(2000, 1, 1))
    for cells, declared in (
        (days, "DATE"),
        ([datetime(2024, 1, 1), datetime(2024, 1, 2)], "TIMESTAMP"),
    ):
        assert database.agrees_as_fetched(tree, cells, declared) == ["class 0", "class 1"]


def test_a_level_that_training_lacked_is_cut_in_its_order(database):
    schema = ft.Schema(
        ("x",), ("a", "b"), formats=(ColumnFormat("x", "categories", categories=("S", "XL")),)
    )
    a, b = (ft.Leaf(ft.Summary(schema, label)) for label in "ab")
    split = ft.Categories("x", (("XS", "S", "M"), ("L", "XL")), 1, ordered=True)
    cells = ["XS", "s", "M", "L", "XL"]
    assert database.agrees_as_fetched(ft.Node(split, (a, b), a.summary), cells, "TEXT") == [
        *"aaabb"
    ]


@given(
    st.datetimes(datetime(1000, 1, 1), datetime(9000, 1, 1)),
    st.sampled_from([0, 3600, -7200, 19800, -1800, 21208]),
    st.sampled_from([0, 1, 10**6, 60 * 10**6, 3600 * 10**6, 86400 * 10**6]),
)
def test_sqlite_reads_a_date_in_each_of_its_iso_forms(sqlite, moment, offset, step):
    moment -= (moment - datetime.min) % timedelta(microseconds=step or 1)
    tree = evolve(
        grown([0, 1], [*"ab"]),
        split=ft.Threshold("x", to_number(moment, dates=True), 0, dates=True),
    )
    zone, cells = timezone(timedelta(seconds=offset)), [None, ""]
    for n in (-1, 0, 1):
        local = (moment + timedelta(microseconds=n * step)).replace(tzinfo=UTC).astimezone(zone)
        for spec in ("auto", "hours", "minutes", "seconds", "milliseconds"):
            text = local.isoformat(" ", spec)
            compact = text[:10].replace("-", "") + "T" + text[11:].replace(":", "")
            cells += [text, text.removesuffix(":00"), text[:10], compact, compact[:8], f" {text} "]
            cells += [
                text.replace("+00:00", "Z"),
                text.replace("+00:00", ""),
                text.replace(".", ","),
            ]
        cells.append(local.isoformat(timespec="microseconds").replace("+", "999+"))
    Database("sqlite", sqlite).agrees_as_fetched(tree, cells, "TEXT")


def test_the_expression_can_be_a_generated_column(database):
    table = {"x": [1, 1, 9, 9], "c": ["p", "q7", "p", "q7"], "y": [*"abcd"]}
    expression = ft.to_sql(ft.grow(ft.dataset(table), ft.CART()), dialect=database.dialect)
    run, stored = database.connection.execute, "STORED" * (database.dialect != "duckdb")
    run(f"CREATE TABLE g (x REAL, c TEXT, y TEXT GENERATED ALWAYS AS ({expression}) {stored})")
    run("INSERT INTO g (x, c) VALUES (9, 'Q7')")
    assert run("SELECT y FROM g").fetchall() == [("d",)]


@pytest.mark.parametrize("export", [ft.to_sql, ft.to_python])
@pytest.mark.parametrize(
    ("y", "options", "words"),
    [
        ("ab", {"output": "probabilty"}, "did you mean 'probability'"),
        ("ab", {"output": "probability"}, "needs of=.*'a', 'b'"),
        ("ab", {"output": "probability", "of": "c"}, "no class is named 'c'"),
        ("ab", {"of": "a"}, "give output='probability'"),
        ([0.5, 2], {"output": "probability", "of": 1}, "regression has no probabilities"),
    ],
)
def test_an_output_that_makes_no_sense_is_refused(export, y, options, words):
    tree = grown([0, 1], list(y), ft.CART() if y == "ab" else ft.Regression())
    with pytest.raises(ft.OptionError, match=words):
        export(tree, **options)


@given(numbers=st.lists(FLOATS, min_size=5, max_size=20))
def test_a_float_is_read_back_to_the_last_bit(database, numbers):
    query = "SELECT " + ", ".join(literal(x, database.dialect) for x in numbers)
    assert list(database.connection.execute(query).fetchone()) == numbers


def test_the_floats_on_each_side_of_a_threshold(database):
    tree = grown([0.1, 0.2], ["a", "b"])
    t = tree.split.threshold
    assert database.answers(tree, xs(math.nextafter(t, 0), t, math.nextafter(t, 1))) == [*"aab"]


@pytest.mark.parametrize("declared", ["INTEGER", "NUMERIC(9, 2)", "REAL", "TEXT"])
def test_numbers_compare_as_numbers_in_any_type_of_column(database, declared):
    tree = grown([2, 9, 10, 100, None], ["a", "b", "c", "d", "a"])
    cells = [2, 9, 10, 100, -5]
    rows = xs(*(map(str, cells) if declared == "TEXT" else cells), None)
    database.agrees(tree, rows, declared=declared)


def test_moments_with_zones_and_plain_dates(database):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    tree = grown([start, start + timedelta(days=2)], ["a", "b"])
    edge = datetime(2024, 1, 2, 2, tzinfo=timezone(timedelta(hours=2)))
    rows = xs(edge - timedelta(hours=1), edge, edge + timedelta(microseconds=1))
    assert database.answers(tree, rows, declared="TIMESTAMPTZ") == [*"aab"]
    assert database.answers(tree, xs(date(2024, 1, 2), date(2024, 1, 3))) == [*"ab"]


@pytest.mark.parametrize("text", AWKWARD)
def test_names_and_values_stay_text(database, text):
    tree = grown([text, "z"], [text, "other"], name=text)
    assert database.answers(tree, [{text: text}, {text: "z"}]) == [text, "other"]


def test_a_backslash_stays_text_whatever_the_servers_setting(postgresql):
    tree = grown(["a\\", "z"], ["\\' --", "other"])
    with postgresql.transaction():
        postgresql.execute("SET LOCAL standard_conforming_strings = off")
        Database("postgresql", postgresql).agrees(tree, xs("a\\", "z"))


@pytest.mark.parametrize(
    ("enum", "cells"),
    [(Colour, ["RED", "GREEN"]), (Size, [1, 5]), (Mood, ["glad", "sad", "GLAD", "SAD"])],
)
def test_enums_are_their_names_or_the_values_they_equal(database, enum, cells):
    database.agrees(grown(list(enum), ["a", "b"]), xs(*cells))
    assert database.answers(grown([0, 1], list(enum)), xs(0, 1)) == cells[:2]


def test_sqlite_keeps_case_and_reads_booleans_written_out(sqlite):
    database = Database("sqlite", sqlite)
    database.agrees(grown([*"aAA"], [1, 2, 2]), xs("a", "A"), declared="TEXT COLLATE NOCASE")
    database.agrees(grown([False, False, True], [*"aab"]), xs("TRUE", "false", "True"))


def test_sqlite_takes_text_that_is_no_number_for_missing(sqlite):
    tree = grown([0, 9, None], [*"abb"])
    assert Database("sqlite", sqlite).answers(tree, xs("0", " 0.5", "", "nan", "NA")) == [*"aabbb"]


def test_the_longest_test_fits_at_the_deepest_level(database):
    def dated(node, below):
        return ft.Node(evolve(node.split, dates=True), below, node.summary)

    tree = ft.fold(balanced(9), lambda leaf: leaf, dated)
    rows = xs(*(datetime(1970, 1, 1) + timedelta(seconds=s) for s in (0, 255, 511)))
    database.agrees(tree, rows, query=INSIDE)


def test_an_absent_column_is_an_error_and_not_text(database):
    with pytest.raises(Exception, match=r"(?i)column"):
        database.answers(grown(["p", "q"], ["a", "b"], name="colour"), xs("p"))


def test_deep_and_bushy_trees_stay_within_the_nesting_limits(database):
    database.agrees(chain(5000), xs(0, 1, 2499, 2500, 2501, 4999, 5000, None))
    database.agrees(balanced(11), xs(*range(0, 2048, 37), 2047, None), query=INSIDE)


def test_case_nests_at_most_six_deep():
    words = ft.to_sql(balanced(11), dialect="duckdb").split()
    assert max(accumulate((word == "CASE") - (word == "END") for word in words)) == 6


def test_sqlite_reads_every_float_exactly(sqlite):
    random = np.random.default_rng(0)
    wide = random.random(3000) * 10.0 ** random.integers(-320, 308, 3000)
    numbers = [*wide.tolist(), *(random.integers(10**9, size=20_000) / 10**6).tolist()]
    read = [sqlite.execute(f"SELECT {literal(x, 'sqlite')}").fetchone()[0] for x in numbers]
    assert read == numbers


def test_a_lone_leaf_is_a_constant(database):
    assert database.answers(grown([1, 1], ["a", "a"], ft.J48()), xs(5)) == ["a"]


@pytest.mark.parametrize(
    ("tree", "dialect", "words"),
    [
        (grown([1, 2, 3, 4], [*"aabb"], ft.J48()), "sqlite", "as J48 does; use to_python"),
        (grown([0, 1], [*"ab"]), "postgres", "did you mean 'postgresql'"),
        (grown([0, 1], [*"ab"], name="a\0"), "sqlite", "cannot name the column"),
        (grown([0, 1], ["a\0", "b"]), "duckdb", "cannot hold"),
        (grown([0, 1], [(1, 2), (3, 4)]), "sqlite", "cannot hold"),
        (grown([0, 1], [True, "b"]), "duckdb", "labels mix types"),
        (grown([True, "b"], [*"ab"]), "postgresql", "categories of 'x' mix types"),
    ],
)
def test_what_sql_cannot_say_is_refused(tree, dialect, words):
    with pytest.raises(ft.FunctreeError, match=words):
        ft.to_sql(tree, dialect=dialect)


@pytest.mark.parametrize(
    ("dialect", "names"),
    [("sqlite", "xX"), ("duckdb", "xX"), ("postgresql", ["名" * 21 + "a", "名" * 21 + "b"])],
)
def test_names_that_a_database_confuses_are_refused(dialect, names):
    tree = ft.grow(ft.dataset([(0, 0, "a"), (0, 1, "b")], names=list(names)), ft.CART())
    with pytest.raises(ft.ModelError, match="for one column"):
        ft.to_sql(tree, dialect=dialect)


def test_a_comment_numbers_each_leaf():
    tree = ft.grow(ft.dataset({"x": [1, 2, 3], "y": ["a", "b", "c"]}), ft.CART())
    sql = ft.to_sql(tree)
    assert all(f"'{label}' /* leaf {i} */" in sql for i, label in enumerate("abc", 1))


def test_a_negative_zero_is_the_category_zero(database):
    tree = grown([0, 2, 2], [*"abb"], categorical="x")
    assert database.agrees_as_fetched(tree, [-0.0], "DOUBLE PRECISION") == ["a"]
    assert database.agrees_as_fetched(tree, ["-0", "-0.0", "-02"], "TEXT") == [*"aab"]


def test_an_infinite_date_is_beyond_every_threshold(database):
    if database.dialect == "sqlite":
        pytest.skip("SQLite has no infinite dates")
    tree = grown([date(2024, 1, 1), date(2024, 1, 3)], ["a", "b"])
    assert database.answers(tree, xs("-infinity", "infinity"), "DATE") == ["a", "b"]


@pytest.mark.parametrize("hour", [0, 8])
def test_a_moment_is_its_category_in_any_zone(database, hour):
    if database.dialect == "sqlite":
        pytest.skip("SQLite has no type for times")
    moments = [datetime(2024, 1, 1, hour), datetime(2024, 6, 1, hour)]
    tree = one_class_each(moments, other=datetime(2000, 1, 1))
    zone = timezone(timedelta(hours=2))
    cells = [each.replace(tzinfo=UTC).astimezone(zone) for each in moments]
    cells.append(moments[0].replace(tzinfo=timezone(timedelta(hours=9))))
    answers = database.agrees_as_fetched(tree, cells, "TIMESTAMPTZ")
    assert answers == ["class 0", "class 1", ft.predict(tree, {"x": "unseen"})]


def test_decimals_as_categories(database):
    rates = [Decimal("0.05"), Decimal("0.10"), Decimal("2.00")]
    tree = one_class_each(rates, other=Decimal(7))
    answers = database.agrees_as_fetched(tree, list(map(str, rates)), "NUMERIC(5, 2)")
    assert answers == ["class 0", "class 1", "class 2"]
