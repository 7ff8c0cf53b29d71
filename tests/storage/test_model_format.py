import json
import math
import os
import stat
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Flag
from fractions import Fraction
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import functree as ft
from functree import oracle
from functree.storage.document import MOST_BYTES
from tests.exports.trees import (
    AWKWARD,
    Colour,
    Mood,
    Size,
    chain,
    grown,
    grown_trees,
    made_trees,
)

VERSION_1 = Path(__file__).parent / "version-1"
RELEASED = json.loads((VERSION_1.parent / "version-1-predictions.json").read_bytes())
Access = Flag("Access", "READ WRITE")


def strict(text):
    return json.loads(text.encode(), parse_constant=pytest.fail)


@given(grown_trees() | made_trees())
def test_json_round_trips(tree):
    text = ft.to_json(tree)
    assert strict(text)["version"] == 2
    assert ft.from_json(text) == tree
    assert ft.to_json(ft.from_json(text)) == text


@pytest.mark.parametrize(
    "values",
    [
        *([1, 10**30], [True, False], ["1", "true"], [*AWKWARD, "\ud800", "\0"], [b"\xff", b"a"]),
        *([date(2024, 1, 1), datetime(2024, 1, 1, 5, tzinfo=UTC)], [time(1), time(2)]),
        *([timedelta(1), timedelta(-2, 3, 4)], [UUID(int=1), UUID(int=2)]),
        *([Decimal("1.10"), Decimal(2)], [Fraction(1, 3), Fraction(1, 2)], [-math.inf, 0.5]),
        [(1, ("a", None)), frozenset({1, 2})],
    ],
)
def test_labels_and_categories_come_back_with_their_types(values):
    data = ft.dataset({"x": values, "y": values}, categorical=["x", "y"])
    tree = ft.grow(data, ft.ID3())
    strict(text := ft.to_json(tree))
    assert repr(ft.from_json(text)) == repr(tree)


@pytest.mark.parametrize(
    "members", [list(Colour), list(Size), list(Mood), [Access(0), Access(1), Access(3)]]
)
def test_enums_are_restored_when_named(members):
    enum, codes = type(members[0]), list(range(len(members)))
    as_labels, as_categories = grown(codes, members), grown(members, codes)
    assert repr(ft.from_json(ft.to_json(as_labels), label=enum)) == repr(as_labels)
    assert repr(ft.from_json(ft.to_json(as_categories), enums=[enum])) == repr(as_categories)


@pytest.mark.parametrize(
    ("enum", "plainly"), [(Colour, ["RED", "GREEN"]), (Size, [1, 5]), (Mood, ["glad", "sad"])]
)
def test_enums_that_are_not_named_still_predict(enum, plainly):
    tree = ft.from_json(ft.to_json(grown(list(enum), list(enum))))
    assert [ft.predict(tree, {"x": member}) for member in enum] == plainly


def test_a_forest_an_overflowed_error_and_imported_trees_round_trip(loans):
    weka = "x = p: a (3.0/1.0)\nx = q: b (2.0)\nx = r: c (2.5/0.33)"
    for model in (
        ft.Forest((loans, ft.prune(loans, alpha=9)), 0.75),
        grown([1, 2, 3], [-1e300, 0, 1e300], ft.Regression()),
        oracle.from_dict({"x": {"<= 1": "a", "> 1": None}}),
        oracle.from_dict({"x": {"a": 1.5, "b": None}}),
        oracle.from_weka(weka),
    ):
        strict(text := ft.to_json(model))
        assert ft.from_json(text) == model


def test_every_field_is_kept():
    schema = ft.Schema(("x",), ("a", "b"), costs=((0, 1), (4.5, 0)), target="y", strength=10)
    summary = ft.Summary(schema, "b", 2.5, (("a", 2), ("b", 0.5)), rows=7, shares=(0.75, 0.25))
    split = ft.Categories("x", (("S", "M"), ("L", None)), 1, ordered=True)
    tree = ft.Node(split, (ft.Leaf(summary), ft.Leaf(evolve(summary, label="refer"))), summary)
    forest = ft.Forest((tree, tree), -0.5, oob_importances=(-0.25,))
    assert (again := ft.from_json(ft.to_json(forest))) == forest
    assert (again.schema.target, again.schema.strength) == ("y", 10)
    errors = {"absolute_error": 0.0, "deviance": math.inf, "unshrunk": -2.5}
    leaf = ft.Leaf(ft.Summary(ft.Schema(("x",), ()), -2.0, 3, (), 1.5, **errors))
    assert ft.from_json(ft.to_json(leaf)) == leaf
    with pytest.raises(ft.ModelError, match="predicts 'refer', not a value of type Mood"):
        moods = ft.Summary(ft.Schema((), tuple(Mood)), "refer")
        ft.from_json(ft.to_json(ft.Leaf(moods)), label=Mood)


ODD_VALUES = st.sampled_from(
    [
        *("a", "b", "RED", "", None, 0, 2.5, True, 10**400, 10**5000, math.inf, math.nan, 1j),
        *(np.str_("c"), np.int8(3), np.float32(0.1), np.True_, np.longdouble(1) / 3),
        *(np.datetime64("2024-01-02"), pd.Timestamp(1), pd.Timedelta(1), "\ud83d\ude00"),
        *(Colour.RED, Size.LARGE, Access(0), Decimal("NaN"), Fraction(1, 3), (1, np.int64(2))),
    ]
)
ODD_AMOUNTS = st.sampled_from([0, 1, 2.0, 0.1, 5e-324, 2**53 + 1, np.float64(0.3), np.int64(3)])


@st.composite
def odd_trees(draw):
    """Whatever the constructors allow, or None."""
    labels = tuple(draw(st.lists(st.sampled_from("abc") | ODD_VALUES, max_size=3)))
    label = st.sampled_from(labels or [1, 2.5, np.float32(0.1), 2**53 + 1])
    label = draw(st.sampled_from([label, label, label | ODD_VALUES]))

    def summary():
        counts = draw(st.lists(st.tuples(label, ODD_AMOUNTS), max_size=2 * bool(labels)))
        weight = sum(count for _, count in counts) or draw(ODD_AMOUNTS)
        weight = draw(st.just(weight) | ODD_AMOUNTS)
        return ft.Summary(schema, draw(label), weight, counts, rows=draw(ODD_AMOUNTS))

    try:
        schema = ft.Schema(
            (name := draw(st.sampled_from(["x", "x", "", np.str_("x"), "\ud83d\ude00"])),), labels
        )
        groups = ((draw(ODD_VALUES),), (draw(st.sampled_from(["z", "RED"])),))
        split = draw(st.sampled_from([ft.Categories(name, groups, 0), ft.Threshold(name, 1, None)]))
        return ft.Node(split, (ft.Leaf(summary()), ft.Leaf(summary())), summary())
    except ValueError:
        return None


def test_whatever_save_writes_load_reads_equal():
    outcomes = []

    @settings(max_examples=500)
    @given(odd_trees().filter(bool))
    def law(tree):
        try:
            text = ft.to_json(tree)
        except ft.ModelError:
            return outcomes.append("refused")
        strict(text)
        ft.from_json(text)
        assert ft.from_json(text, enums=[Colour, Size, Access]) == tree
        return outcomes.append("held")

    law()
    assert min(outcomes.count("refused"), outcomes.count("held")) > 50


def test_any_depth_saves_and_loads(tmp_path):
    ft.save(tree := chain(5000), tmp_path / "deep.json")
    assert ft.load(tmp_path / "deep.json") == tree


@pytest.mark.parametrize("name", RELEASED["predictions"])
def test_what_the_first_release_saved_loads_whole_and_predicts_as_it_did(name):
    model, rows = ft.load(path := VERSION_1 / f"{name}.json"), RELEASED["rows"]
    assert [ft.predict(model, row) for row in rows] == RELEASED["predictions"][name]
    assert list(ft.predict_many(model, rows)) == RELEASED["predictions"][name]
    assert strict(ft.to_json(model)) == json.loads(path.read_bytes()) | {"version": 2}


def test_files_of_version_1_load_for_ever():
    assert ft.load(VERSION_1 / "two-rows.json") == grown([0, 1], ["a", "b"])
    forest = ft.load(VERSION_1 / "every-test.json", label=Colour, forest=True)
    first, second = forest.trees
    assert (forest.oob_score, forest.schema.labels) == (0.5, tuple(Colour))
    assert first.split == ft.Threshold("when", 86400.0, 1, dates=True)
    assert first.children[1].split == ft.Categories("颜色", (("红", 1), (None,)), 0)
    assert second.split == ft.Threshold("x", 2.5, None, comparison="weka")
    assert second.children[0].split == ft.Known("x")
    assert second.counts == {Colour.RED: 1.5, Colour.GREEN: 2}
    regression = ft.load(VERSION_1 / "regression.json", label=float)
    assert (regression.label, regression.summary.squared_error) == (1.0, 2.0)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 3', "version 3.*upgrade functree"),
        ('"version": 1', '"version": true', "no version"),
        ('"functree"', '"other"', "not a functree model"),
        ("]]\n}", "", "is damaged"),
        ('"default": 0', '"default": 2', "node 1 of the tree, .* default 2"),
        ('"threshold": 0.5', '"threshold": NaN', "not finite"),
        ('"threshold": 0.5', '"threshold": "0.5"', "threshold is not a number"),
        ('"threshold": 0.5', '"threshold": 1e300, "dates": true', "threshold that is no date"),
        (
            '"threshold", "feature": "x", "threshold": 0.5',
            '"categories", "feature": "x", "groups": [["a"], [""]]',
            "write missing as None",
        ),
        ('"feature": "x"', '"feature": "y"', "not among the features"),
        ('"label": "b"', '"label": "c"', "node 3 .* 'c' is not among the labels"),
        ('"weight": 2', '"weight": -2', "weight is -2"),
        ('"weight": 2', '"weight": 1', "counts exceed the weight"),
        ('"weight": 2', '"weight": 2, "extra": 1', "'extra' does not belong"),
        ('{"label": "a"', '{"test": "known", "feature": "x", "label": "a"', "ends before"),
        ("}\n]]", '}, {"label": "a", "weight": 0}]]', "after the last leaf"),
        ('["a", "b"]', '[{"eval": "print(1)"}]', "of no known type"),
        ('["a", "b"]', "[" + '{"tuple": [' * 20 + "]}" * 20 + "]", "nests over 16"),
        ('["a", "b"]', "[" * 100_000, "nests deeper"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_or_newer_file_is_refused(old, new, words):
    text = (VERSION_1 / "two-rows.json").read_text()
    assert old in text
    with pytest.raises(ft.ModelError, match=words):
        ft.from_json(text.replace(old, new))


@pytest.mark.parametrize(
    ("field", "value", "words"),
    [
        ("default", True, "default is not one of"),
        ("default", -1, "default is not one of"),
        ("groups", [["a"], ["b", "a"]], "'a' more than once"),
        ("groups", [["a"], []], "a group is empty"),
        ("groups", [["a"], ["b"], ["c"]], "an ordered test has two"),
        ("ordered", "yes", "neither true nor false"),
        ("threshold", 1, "'threshold' does not belong"),
        ("rows", -1, "rows is -1"),
        ("weight", True, "weight is not a number"),
        ("weight", 10**400, "weight is out of range"),
        ("counts", [["a", 1], ["a", 1]], "counted twice"),
        ("counts", [["a", 0]], "not above 0"),
        ("shares", [0.5], "one for each label"),
        ("shares", [0.5, 1.5], "share is 1.5"),
        ("deviance", -1, "deviance is -1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_field_is_found_wherever_it_is(field, value, words):
    summary = ft.Summary(ft.Schema(("x",), ("a", "b")), "a", 2, (("a", 2),))
    tree, split = ft.Leaf(summary), ft.Categories("x", (("a",), ("b",)), 0, ordered=True)
    for _ in range(3):
        tree = ft.Node(split, (tree, tree), summary)
    document = json.loads(ft.to_json(ft.Forest((tree,) * 5)))
    document["trees"][3][8][field] = value
    with pytest.raises(ft.ModelError, match=f"node 9 of tree 4, .*{words}"):
        ft.from_json(json.dumps(document))


def test_saving_and_loading_make_no_node_below_the_root(loans):
    again = ft.from_json(text := ft.to_json(loans))
    assert ft.to_json(again) == text
    with pytest.raises(AttributeError):
        object.__getattribute__(again, "children")
    assert again == loans


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"label": int}, "predicts 'a', not a value of type int"),
        ({"label": Colour}, "not a value of type Colour"),
        ({"label": "str"}, "give a type"),
        ({"enums": [str]}, "list of Enum classes"),
        ({"forest": True}, "holds one tree"),
    ],
)
def test_load_checks_what_the_caller_expects(options, words):
    with pytest.raises(ft.FunctreeError, match=words):
        ft.load(VERSION_1 / "two-rows.json", **options)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.json", "wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(ft.ModelError, match="over the 1024 MiB"):
        ft.load(tmp_path / "huge.json")


def test_what_a_file_cannot_hold_is_refused_on_saving(tmp_path):
    with pytest.raises(ft.ModelError, match="is a complex, which a model file cannot hold"):
        ft.save(grown([0, 1], [1j, 2j]), tmp_path / "model.json")
    with pytest.raises(ft.ModelError, match=r"node 1 .* counts exceed the weight"):
        summary = ft.Summary(ft.Schema((), ("a",)), "a", 1, (("a", 2),))
        ft.save(ft.Leaf(summary), tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("labels", "label", "counts", "words"),
    [
        (("a",), "a", (("a", 0),), "a count is not above 0"),
        (("a",), "a", (("a", 1), ("a", 1)), "a class is counted twice"),
        (("a",), ["a"], (), "unhashable"),
        ((), 1.5, ((1.5, 1),), "a regression has no counts"),
        ((), math.inf, (), "the value is not finite"),
        ((), math.nan, (), "the value is not finite"),
        ((Colour.RED, "RED"), "RED", (), "'RED' more than once"),
    ],
)
def test_a_leaf_that_would_not_load_is_not_saved(labels, label, counts, words):
    with pytest.raises(ft.ModelError, match=f"cannot be saved: .*{words}"):
        ft.to_json(ft.Leaf(ft.Summary(ft.Schema((), labels), label, 2, counts)))


def test_categories_that_would_load_as_one_are_not_saved():
    leaf = ft.Leaf(ft.Summary(ft.Schema(("x",), ()), 0.0))
    split = ft.Categories("x", ((Colour.RED,), ("RED",)), 0)
    with pytest.raises(ft.ModelError, match="'RED' more than once"):
        ft.to_json(ft.Node(split, (leaf, leaf), leaf.summary))


def test_rows_of_no_class_are_kept():
    leaf = ft.Leaf(ft.Summary(ft.Schema((), ("a",)), "a", 3, (("a", 2), (None, 1))))
    assert ft.from_json(ft.to_json(leaf)) == leaf


@pytest.mark.parametrize("unshrunk", [math.nan, "1", 10**400], ids=type)
def test_an_unshrunk_label_is_a_float(unshrunk):
    with pytest.raises(ft.ModelError, match=r"unshrunk label is .*; give a number"):
        ft.Summary(ft.Schema((), ()), 0.0, unshrunk=unshrunk)


def test_json_holds_no_character_that_drives_a_terminal():
    text = ft.to_json(tree := grown([0, 1], ["\x1b[2J", "\x9b2J\x7f"]))
    assert text.replace("\n", "").isprintable()
    assert ft.from_json(text) == tree


TAGS = ["float", "date", "datetime", "time", "microseconds", "decimal", "fraction", "uuid", "bytes"]
JUNK = st.recursive(
    st.sampled_from([None, True, 0, 1, 2, -1, 5e-324, 1e300, 10**300, 10**400, "", "x", "known"])
    | st.sampled_from(["inf", "sNaN", "1/0", "9" * 30, "1e999999", "float32", "2024-01-01"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.builds(lambda k, v: {k: v}, st.sampled_from([*TAGS, "tuple", "enum"]), inner)
    ),
    max_leaves=4,
)


def slots(item):
    if isinstance(item, list | dict):
        for key in list(item) if isinstance(item, dict) else range(len(item)):
            yield item, key
            yield from slots(item[key])


@settings(max_examples=600)
@given(st.sampled_from(sorted(VERSION_1.iterdir())), st.integers(0, 999), JUNK, st.booleans())
def test_a_changed_file_gives_a_usable_model_or_a_functree_error(path, at, junk, delete):
    document = json.loads(path.read_bytes())
    holder, key = (found := list(slots(document)))[at % len(found)]
    if delete:
        del holder[key]
    else:
        holder[key] = junk
    try:
        model = ft.from_json(json.dumps(document))
    except ft.FunctreeError:
        return
    assert ft.from_json(ft.to_json(model)) == model
    for tree in getattr(model, "trees", [model]):
        for use in (ft.to_text, ft.to_svg, ft.to_html, ft.to_sql, ft.to_python, ft.importances):
            with suppress(ft.FunctreeError):
                use(tree)
        with suppress(ft.FunctreeError):
            ft.predict_many(model, [dict.fromkeys(model.schema.features)])
        assert len(list(map(str, ft.rules(tree)))) == len(ft.leaves(tree))


@given(st.binary() | st.text() | JUNK.map(json.dumps) | JUNK)
def test_anything_else_gives_a_functree_error(text):
    with pytest.raises(ft.FunctreeError):
        ft.from_json(text)


def test_a_failed_save_leaves_the_old_file(tmp_path, loans, monkeypatch):
    (path := tmp_path / "model.json").write_text("old")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ft.FunctreeError, match="No space left"):
        ft.save(loans, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_paths_that_cannot_be_used_are_named(tmp_path, loans):
    for path in (tmp_path, tmp_path / "no" / "model.json", "a\0", None):
        with pytest.raises(ft.FunctreeError, match="cannot write"):
            ft.save(loans, path)
        with pytest.raises(ft.ModelError, match="cannot read"):
            ft.load(path)


def test_saving_keeps_links_and_permissions(tmp_path, loans):
    real, link, usual = (tmp_path / name for name in ("real", "link", "usual"))
    link.symlink_to(real)
    ft.save(loans, link)
    usual.touch()
    assert real.stat().st_mode == usual.stat().st_mode
    real.chmod(0o600)
    ft.save(loans, link)
    assert link.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert ft.load(real) == loans


def test_saving_to_standard_output_appends_utf_8_in_any_locale(tmp_path):
    ft.save(tree := grown(["红", "绿"], ["是", "否"], name="颜色"), tmp_path / "model.json")
    (log := tmp_path / "log").write_text("before\n")
    program = "import functree as ft; ft.save(ft.load('model.json'), '/dev/stdout')"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    locale["PYTHONPATH"] = str(Path(ft.__file__).parent.parent)
    with log.open("ab") as output:
        command = [sys.executable, "-c", program]
        subprocess.run(command, stdout=output, cwd=tmp_path, env=os.environ | locale, check=True)
    assert log.read_bytes().decode() == "before\n" + ft.to_json(tree)
    assert '"颜色"' in ft.to_json(tree)


def test_a_type_checker_knows_what_load_gives(tmp_path, monkeypatch):
    api = pytest.importorskip("mypy.api")
    program = """
from collections.abc import Hashable
from typing import assert_type
import functree as ft

assert_type(ft.load("m"), ft.Model[Hashable])
assert_type(ft.predict(ft.load("m", label=str), {}), str)
assert_type(ft.load("m", forest=False), ft.Tree[Hashable])
assert_type(ft.load("m", label=str, forest=False), ft.Tree[str])
assert_type(ft.from_json("", label=int, forest=True), ft.Forest[int])
ft.save(ft.load("m", label=str), "copy")
ft.to_text(ft.load("m"))  # type: ignore[arg-type]
"""
    monkeypatch.chdir(Path(ft.__file__).parent.parent)
    flags = ["--strict", "--config-file=", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    *report, status = api.run([*flags, "-c", program])
    assert status == 0, report
