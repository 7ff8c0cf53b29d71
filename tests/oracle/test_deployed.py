import math
from datetime import datetime
from itertools import product

import numpy as np
import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import (
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree import oracle
from functree.oracle import strategies
from functree.predicting.row import reached
from tests.oracle.deployed import exported_findings, grid

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 3))
Y = X[:, 0] * X[:, 1] + X[:, 2]
CUTS = [0.0, 1.0, math.nextafter(1, 2), 2.0]
GRID = [
    dict(zip("xzc", cells, strict=True))
    for cells in product(*[[*CUTS, 1.5, 3.0, None]] * 2, ["p", "q", "r", "other", None])
]
SCHEMA = ft.Schema(("x", "z", "c"), ("a", "b"))


@st.composite
def small_trees(draw, depth=3):
    """Of any shape, with tests that repeat, contradict each other and spread rows."""
    if not depth or draw(st.integers(0, 4)) == 0:
        a, b = draw(st.sampled_from([(1, 0), (0, 1), (3, 1), (1, 2)]))
        return ft.Leaf(ft.Summary(SCHEMA, "ab"[b > a], a + b, (("a", a), ("b", b))))
    default, numeric = draw(st.sampled_from([0, 1, 0, 1, None])), st.sampled_from("xz")
    groups = st.sampled_from([(["p"], ["q"]), (["p", None], ["q", "r"]), (["r"], ["p"], ["q"])])
    split = draw(
        st.builds(ft.Threshold, numeric, st.sampled_from(CUTS), st.just(default))
        | st.builds(ft.Categories, st.just("c"), groups, st.just(default))
        | st.builds(ft.Known, st.sampled_from("xzc"))
    )
    children = [draw(small_trees(depth - 1)) for _ in getattr(split, "groups", "lr")]
    return ft.Node(split, children, ft.Summary(SCHEMA, "a", sum(c.weight for c in children)))


@st.composite
def altered(draw, tree):
    if isinstance(tree, ft.Leaf) or draw(st.integers(0, 3)) == 0:
        return draw(small_trees(1))
    at = draw(st.integers(0, len(tree.children) - 1))
    children = [draw(altered(c)) if i == at else c for i, c in enumerate(tree.children)]
    return evolve(tree, children=children)


@settings(max_examples=100)
@given(st.data())
def test_difference_finds_a_row_exactly_when_brute_force_does(drawn):
    a = drawn.draw(small_trees())
    b = drawn.draw(altered(a))
    if drawn.draw(st.integers(0, 3)) == 0:
        a, b = (
            ft.Forest((tree, other)) for other in [drawn.draw(small_trees(2))] for tree in (a, b)
        )
    row = oracle.difference(a, b)
    assert (row is None) == (ft.predict_many(a, GRID) == ft.predict_many(b, GRID))
    assert row is None or ft.predict(a, row) != ft.predict(b, row)


@settings(max_examples=40)
@given(small_trees())
def test_probes_reach_every_leaf_that_a_row_can(tree):
    def leaves(rows):
        ends = (list(reached(tree, row)) for row in rows)
        return {id(end[0][0]) for end in ends if len(end) == 1}

    assert leaves(oracle.probes(tree)) >= leaves(GRID)


def test_trees_that_test_in_another_order_are_the_same_but_for_one_cell():
    assert oracle.difference(grid("u", "v", 30), grid("v", "u", 30)) is None
    assert oracle.difference(grid("u", "v", 30), grid("v", "u", 30, (17, 4))) == {
        "u": 17.5,
        "v": 4.5,
    }


def test_codes_tested_as_categories_and_as_numbers_differ_only_between_the_codes():
    by_code = oracle.from_dict({"x": {0: "a", 1: "b"}})
    by_cut = oracle.from_dict({"x": {"<= 0.5 (or missing)": "a", "> 0.5": "b"}})
    assert oracle.difference(by_code, by_cut)["x"] > 0.5
    assert oracle.difference(by_code, oracle.from_dict({"x": {"0": "a", "1": "b"}})) is None


def test_dates_are_probed_and_told_apart_as_dates():
    def tree(day):
        days = [datetime(2024, 1, 1), datetime(2024, 1, day)]
        return ft.grow(ft.dataset({"when": days, "y": ["a", "b"]}), ft.CART())

    assert oracle.difference(tree(3), tree(7)) == {"when": datetime(2024, 1, 3)}
    cells = {row["when"] for row in oracle.probes(tree(3), missing=False)}
    assert cells >= {datetime(2024, 1, 2), datetime(2024, 1, 2, microsecond=1)}
    assert {type(cell) for cell in cells} == {datetime}


def test_forests_too_large_to_prove_equal_are_refused_unless_they_are_the_same(monkeypatch):
    monkeypatch.setattr("functree.oracle.deployed.proving._MOST_STEPS", 100)
    forest = ft.forest(ft.dataset(X, target=Y > 0), ft.CART(max_depth=2), trees=3)
    assert oracle.difference(forest, ft.from_json(ft.to_json(forest))) is None
    with pytest.raises(ft.ModelError, match="too many ways"):
        oracle.difference(forest, ft.Forest(forest.trees[::-1]))


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (DecisionTreeClassifier(max_depth=4), np.where(Y > 0, "up", "down")),
        (DecisionTreeRegressor(max_depth=3), Y),
        (RandomForestClassifier(4, max_depth=2, random_state=0), np.where(Y > 0, "up", "down")),
        (RandomForestRegressor(3, max_depth=2, random_state=0), Y),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_scikit_learn_model_agrees_with_itself(model, y):
    model.fit(X, y)
    table = [list(row.values()) for row in oracle.probes(model)]
    for method in [model.predict, *[getattr(model, "predict_proba", None)] * (y is not Y)]:
        answers = iter(method(table))
        report = oracle.compare(model, lambda row, answers=answers: next(answers))
        assert report.ok and report.probes == len(table)


def test_what_is_no_tree_or_random_forest_is_refused():
    for model in (
        GradientBoostingClassifier(n_estimators=1).fit(X, Y > 0),
        RandomForestClassifier(),
        "x",
    ):
        with pytest.raises(ft.ModelError):
            oracle.probes(model)


def converted(tree, goes_left):
    def predict(row):
        top = tree
        while isinstance(top, ft.Node):
            top = top.children[not goes_left(top.split, row[top.split.feature])]
        return top.label

    return predict


@pytest.mark.parametrize(
    "goes_left",
    [
        lambda split, x: split.default == 0 if x is None else x < split.threshold,
        lambda split, x: split.default == 0 if x is None else x <= round(split.threshold, 12),
        lambda split, x: (
            split.default == 0 if x is None else float(np.float32(x)) <= split.threshold
        ),
        lambda split, x: x is not None and x <= split.threshold,
        lambda split, x: x <= split.threshold,
    ],
    ids=["strict", "rounded", "float32", "missing goes right", "missing crashes"],
)
def test_each_slip_of_a_conversion_is_found(goes_left):
    tree = ft.grow(ft.dataset(X, target=Y > 0), ft.CART())
    report = oracle.compare(tree, predict := converted(tree, goes_left))
    row = (finding := report.findings[0]).row
    assert finding.kind == "crash" or predict(row) != ft.predict(tree, row)


def test_a_slip_at_any_one_test_is_found():
    tree = ft.grow(ft.dataset(X, target=Y > 0), ft.CART())
    for wrong in (top.split for top in ft.subtrees(tree) if isinstance(top, ft.Node)):

        def goes_left(split, x, wrong=wrong):
            return x < split.threshold if split is wrong else x <= split.threshold

        assert not oracle.compare(tree, converted(tree, goes_left), missing=False).ok


def test_missing_and_unseen_values_can_be_left_out():
    tree = oracle.from_dict({"x": {"p": "a", "q": "b"}})
    lookup = lambda row: {"p": "a", "q": "b"}[row["x"]]  # noqa: E731
    assert [f.row["x"] for f in oracle.compare(tree, lookup).findings] == ["unseen", None]
    assert (
        str(oracle.compare(tree, lookup, missing=False, unseen=False)) == "0 findings in 2 probes"
    )


@settings(max_examples=40)
@given(strategies.trees(among=strategies.GREEDY))
def test_functrees_own_python_and_sql_agree_with_the_tree(tree):
    assert exported_findings(tree) == ()


def test_m2cgens_python_differs_from_its_tree_just_above_a_threshold():
    m2cgen = pytest.importorskip("m2cgen")
    model = DecisionTreeClassifier(random_state=0).fit(X, Y > 0)
    exec(m2cgen.export_to_python(model), program := {})
    report = oracle.compare(model, lambda row: program["score"](list(row.values())), missing=False)
    above = {math.nextafter(threshold, math.inf) for threshold in model.tree_.threshold}
    assert any(above & set(finding.row.values()) for finding in report.findings)
    assert all("beside the threshold" in finding.found for finding in report.findings)


def test_a_feature_that_is_never_tested_still_gets_a_cell_of_its_type(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "x,kind,when,y\n1.5,p,2024-01-01,a\n2.5,p,2024-01-01,b\n"
    )
    rows = oracle.probes(ft.grow(ft.read(path), ft.CART()))
    assert {(row["kind"], type(row["when"])) for row in rows} == {("p", datetime)}


def test_a_difference_is_shown_without_missing_values_if_it_can_be():
    a = {"x": {"<= 1 (or missing)": "a", "> 1": {"z": {"p": "b", "q": "b"}}}}
    b = {"x": {"<= 1": "a", "> 1 (or missing)": {"z": {"p": "b", "q": "c"}}}}
    assert oracle.difference(a, b) == {"x": 2, "z": "q"}


def test_an_answer_may_come_as_a_tuple():
    tree = ft.grow(ft.dataset({"x": [1, 2], "y": ["a", "b"]}), ft.CART())
    assert oracle.compare(tree, lambda row: tuple(ft.probabilities(tree, row).values())).ok
    assert oracle.compare(tree, lambda row: ft.predict_many(tree, [row])).ok
    assert not oracle.compare(tree, lambda _: ("a",)).ok


def test_a_model_without_names_is_compared_by_position():
    cells, labels = np.array([[1, 5], [2, 3], [2, 9], [1, 8]]), ["a", "a", "b", "b"]
    named = ft.dataset(cells, names=["u", "v"], target=labels)
    tree, unnamed = ft.grow(named, ft.CART()), ft.dataset(cells, target=labels)
    assert oracle.difference(tree, ft.grow(unnamed, ft.CART())) is None
    assert oracle.difference(ft.forest(unnamed, trees=3), ft.forest(named, trees=3)) is None
    other = DecisionTreeClassifier().fit(cells + 1, labels)
    row = oracle.difference(other, tree)
    assert set(row) == {"u", "v"}
    assert other.predict([[row["u"], row["v"]]])[0] != ft.predict(tree, row)


def test_the_order_of_a_dictionarys_tests_is_no_order_of_columns():
    unnamed = ft.grow(ft.dataset([[0, 0], [0, 2], [2, 0], [2, 2]], target=list("nnyn")), ft.CART())
    other = {"b": {"<= 1": "n", "> 1": {"a": {"<= 1": "y", "> 1": "n"}}}}
    assert oracle.difference(unnamed, other) is not None
