import math
from datetime import date
from io import BytesIO

import pytest
from attrs import evolve

import functree as ft
from functree.data.dataset import without_unlabelled
from functree.values.formats import ColumnFormat

TABLE = {
    "age": [30, None, 50, 41],
    "town": ["p", "q", "p", "r"],
    "who": [1, 1, 2, 3],
    "y": ["a", "b", "a", None],
}
DATA = ft.dataset(TABLE, groups="who", weights=[1, 2, 3, 4])


def test_labels_come_back_as_given():
    assert DATA.labels == ("a", "b", "a")
    assert repr(ft.dataset({"y": [1, 2]}).labels) == "(1, 2)"
    assert repr(ft.dataset({"y": [1, 2]}, label=float).labels) == "(1.0, 2.0)"


def test_a_number_is_a_float_and_nan_where_missing():
    first, second, _ = DATA.rows()
    assert repr(first.number("age")) == "30.0" and math.isnan(second.number("age"))
    [row] = ft.dataset({"day": [date(1970, 1, 2)], "y": ["a"]}).rows()
    assert row.number("day") == 86400


def test_where_sees_features_target_and_group():
    labelled = without_unlabelled(DATA)
    assert DATA.where(lambda row: row.number("age") > 35) == labelled.take([2])
    assert DATA.where(lambda row: row["y"] == "a" and row["who"] == 1) == labelled.take([0])


def test_select_and_drop_equal_ignoring():
    ignoring = ft.dataset(TABLE, groups="who", weights=[1, 2, 3, 4], ignore="age")
    assert DATA.select("town") == DATA.select(["town", "y"]) == DATA.drop(["age"]) == ignoring
    turned = DATA.select(["town", "age"])
    assert turned.features == tuple(c.name for c in turned.unlabelled_columns) == ("town", "age")


def test_assign_adds_or_replaces_a_feature():
    added = DATA.assign("months", lambda row: row.number("age") * 12)
    assert added.column("months").cells() == [360, None, 600]
    assert added.drop("months") == DATA
    replaced = DATA.assign("age", lambda row: row["town"] == "p")
    assert replaced.features == DATA.features
    assert ft.grow(replaced, ft.J48(min_leaf=1)).split.feature == "age"


def test_formats_follow_the_columns():
    kinds = {"age": "numbers", "town": "categories", "y": "categories"}
    data = evolve(DATA, formats=tuple(ColumnFormat(*pair) for pair in kinds.items()))
    for edited in data.select("town"), data.drop("age"), data.assign("age", lambda _: "old"):
        assert [written.name for written in edited.formats] == ["town", "y"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: DATA.where(lambda _: False), "no rows"),
        (lambda: DATA.where("age > 3"), "give a function of a row"),
        (lambda: DATA.where(lambda row: row.number("agee")), "did you mean 'age'"),
        (lambda: DATA.where(lambda row: row.number("town")), "'town' is 'p'; give a number"),
        (lambda: DATA.select(["twn"]), "did you mean 'town'"),
        (lambda: DATA.drop("y"), "no feature is named 'y'"),
        (lambda: DATA.assign("y", lambda _: 1), "not the target's"),
        (lambda: DATA.assign("z", lambda row: row["age"] or "?"), "among numbers"),
    ],
)
def test_mistakes_are_named(edit, message):
    with pytest.raises(ft.FunctreeError, match=message):
        edit()


def test_an_ordered_feature_keeps_its_order_when_it_is_filled_in():
    data = ft.dataset({"size": ["S", None, "L"], "y": list("aab")}, ordered={"size": list("SML")})
    assert data.assign("size", lambda row: row["size"] or "M").column("size").levels == (*"SML",)
    assert data.assign("size", lambda row: row["size"] or "?").column("size").levels == ()


@pytest.mark.parametrize("declared", [{"categorical": "x"}, {"numeric": "x"}])
def test_a_feature_assigned_in_place_keeps_what_was_declared_of_it(declared):
    before = ft.dataset({"x": [98, 99, 0, 1], "y": list("abab")}, **declared)
    after = ft.dataset({"x": [8, 9, 10, 11], "y": list("abab")}, **declared)
    assert before.assign("x", lambda row: (row["x"] + 10) % 100) == after


def test_a_feature_assigned_in_place_keeps_its_words_for_missing():
    data = ft.read(BytesIO(b"x,y\n1,a\n2,a\n-999,b\n8,b\n9,b\n"), missing=-999)
    tree = ft.grow(data.assign("x", lambda row: row["x"]), ft.CART())
    assert ft.predict_many(tree, ft.read_features(BytesIO(b"n,x\n1,-999\n"), tree)) == ("b",)


def test_a_row_without_a_target_gives_no_threshold_after_where():
    data = ft.dataset({"x": [1, 2, 3, 10, 11, 12, 6], "y": [*"aaabbb", None]})
    assert ft.grow(data.where(lambda row: row["x"] != 6), ft.J48()).split.threshold == 3
    assert [part.unlabelled for part in ft.holdout(data)] == [1, 0]


def test_codes_become_numbers_as_floats_and_time_stays_as_it_was():
    data = ft.dataset({"x": [1, 2, 3], "t": [5, 6, 7], "y": list("aab")}, categorical="x", time="t")
    assert data.assign("x", lambda row: row.number("x")).column("x").values.tolist() == [1, 2, 3]
    assert data.assign("t", lambda row: -row["t"]).time == data.time


def test_a_number_that_was_missing_can_be_an_assigned_value():
    data = ft.read(BytesIO(b"x,y\n80,a\n90,a\n0,b\n150,b\n160,b\n"), missing=0)
    tree = ft.grow(data.assign("x", lambda row: row["x"] and int(row["x"] > 120)), ft.CART())
    assert ft.predict_many(tree, ft.read_features(BytesIO(b"n,x\n1,0\n"), tree)) == ("a",)
