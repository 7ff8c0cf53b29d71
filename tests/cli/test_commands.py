"""Each command gives what the library gives, and fails in one line."""

import csv
import io
import json
import random
import sqlite3
from pathlib import Path

import pytest

import functree as ft

pytestmark = pytest.mark.filterwarnings("ignore:ignoring 'id'")


def write(name, rows):
    with open(name, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def noisy(functree):
    draw = random.Random(0)
    rows = [["id", "x", "colour", "w", "amount", "kind"]]
    for i in range(80):
        x, colour = round(draw.random(), 3), draw.choice("rgb")
        amount = round(x + (colour == "r") + draw.gauss(0, 0.3), 2)
        rows.append([f"n{i}", x, colour, draw.choice([1, 2]), amount, "ab"[amount > 0.8]])
    write("noisy.csv", rows)
    return ft.read("noisy.csv", ignore="amount")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ft.fit),
        ("-a C45 --folds 3 --seed 4", lambda d: ft.fit(d, ft.C45(), folds=3, seed=4)),
        ("-a cart --loss gini", lambda d: ft.fit(d, ft.CART(), loss="gini")),
        ("-a cart --one-se", lambda d: ft.tune(d, ft.CART(), one_se=True).tree),
        ("--max-leaves 2 --score auc", lambda d: ft.fit(d, max_leaves=2, score="auc")),
        ("--strength 0 --costs b=3", lambda d: ft.fit(d, strength=0, costs={"b": 3})),
        ("-a c45 --charge all", lambda d: ft.fit(d, ft.C45(charge="all"))),
        ("-a id3 --alpha 2", lambda d: ft.prune(ft.grow(d, ft.ID3()), alpha=2)),
        ("-a cart --max-leaves 3 --no-prune", lambda d: ft.grow(d, ft.CART(max_leaves=3))),
        ("--criterion gini --no-prune", lambda d: ft.grow(d, ft.CART())),
        ("-a j48 --confidence 0.1", lambda d: ft.grow(d, ft.J48(confidence=0.1))),
        ("-a j48 --unpruned", lambda d: ft.grow(d, ft.J48(pruned=False))),
        ("-a j48 --no-prune --min-leaf 5", lambda d: ft.grow(d, ft.J48(pruned=False, min_leaf=5))),
    ],
)
def test_fit_saves_and_prints_the_librarys_tree(functree, noisy, options, expected):
    status, out, err = functree(f"fit noisy.csv --ignore amount --ignore id -s m.json {options}")
    tree = expected(noisy.drop("id"))
    assert (status, err) == (0, "")
    assert ft.load("m.json") == tree
    assert ft.to_text(tree) in out


def test_fit_reports_the_columns_and_the_scores(functree, noisy):
    scores = ft.tune(noisy).scores
    lines = functree("fit noisy.csv --ignore amount").out.splitlines()
    assert lines[0] == "Read 80 rows, 4 features, target kind"
    assert lines[1].startswith("Note: ignoring 'id'") and lines[2] == ""
    assert lines[4].split()[:4] == ["id", "categorical,", "unused", "identifier"]
    assert lines[5].split()[:2] == ["x", "numeric"]
    assert f"accuracy {scores.score:.1%}" in lines[-1]
    assert f"baseline {scores.baseline:.1%}" in lines[-1]
    record = json.loads(functree("fit noisy.csv --ignore amount --json").out)
    assert record["cross_validation"]["accuracy"] == scores.score
    assert ft.from_json(json.dumps(record["model"])) == ft.fit(noisy)


def test_a_limit_alone_still_leaves_identifiers_out(functree, noisy):
    record = json.loads(functree("fit noisy.csv --ignore amount --max-depth 1 --json").out)
    assert (record["depth"], record["importances"]["id"]) == (1, 0)


def test_regression_with_weights(functree, noisy):
    options = "noisy.csv -t amount --ignore kind --ignore id --weights w -a regression"
    assert "RMSE" in functree(f"fit {options} -s m.json").out
    data = ft.read("noisy.csv", target="amount", ignore=["kind", "id"], weights="w")
    tree = ft.fit(data, ft.Regression())
    assert ft.load("m.json") == tree
    found = functree("predict m.json noisy.csv").out.split()[1:]
    assert tuple(map(float, found)) == ft.predict_many(tree, data)
    record = json.loads(functree(f"cross-validate {options} --alpha 1 --json").out)
    assert record["rmse"] == ft.cross_validate(data, ft.Regression(), alpha=1).rmse


def test_cross_validate(functree, noisy):
    command = "cross-validate noisy.csv --ignore amount --folds 3"
    record = json.loads(functree(f"{command} -a cart --json").out)
    scores = ft.cross_validate(noisy, ft.CART(), alpha="fit", folds=3)
    assert record["confusion"] == list(map(list, scores.confusion))
    assert f"{ft.cross_validate(noisy, folds=3).score:.1%}" in functree(command).out


def test_tune_tries_each_option_on_the_algorithms_that_have_it(functree, noisy):
    command = "tune noisy.csv --ignore amount -a c45,cart --criterion entropy --max-depth 1,none"
    grid = [ft.C45(max_depth=1), ft.C45()]
    grid += [ft.CART(criterion="entropy", max_depth=1), ft.CART(criterion="entropy")]
    tuning = ft.tune(noisy, grid, folds=3)
    record = json.loads(functree(f"{command} --folds 3 --json -s m.json").out)
    assert [row["score"] for row in record["table"]] == [trial.score for trial in tuning.table]
    assert ft.load("m.json") == tuning.tree
    assert functree(f"{command} --folds 3").out.count("chosen") == 1


def test_a_forest_is_saved_shown_and_used(functree, noisy):
    out = functree("forest noisy.csv --ignore amount --trees 5 --features 2 --seed 3 -s f.json").out
    forest = ft.forest(noisy, trees=5, features=2, seed=3)
    assert ft.load("f.json") == forest
    assert f"Out-of-bag accuracy {forest.oob_score:.1%}" in out
    assert json.loads(functree("show f.json --json").out)["trees"] == 5
    assert ft.to_text(forest.trees[1]) in functree("show f.json --tree 2").out
    assert "--tree" in functree("rules f.json").err
    predictions = functree("predict f.json noisy.csv").out.split()[1:]
    assert tuple(predictions) == ft.predict_many(forest, noisy)


def test_fit_tells_what_it_left_out_and_what_looks_mistyped(functree):
    write("t.csv", [["Title"], ["x", "y"], ["sun", "a"], ["Sun.", "b"], ["rain", ""]])
    assert json.loads(functree("fit t.csv --json").out)["notes"] == [
        "skipped the text above line 2",
        "left out 1 row without a target",
        "x has both 'Sun.' and 'sun', which count as different",
    ]


def test_one_row_gives_a_leaf(functree):
    write("one.csv", [["x", "y"], [1, "a"]])
    assert "y → a" in functree("fit one.csv").out


def test_gains_gives_the_textbooks_table(functree):
    record = json.loads(functree("gains loans.csv --json").out)
    assert round(record["entropy"], 6) == 0.970951
    assert [round(f["gain"], 6) for f in record["features"]] == [
        0.083007,
        0.32365,
        0.419973,
        0.36299,
    ]
    words = functree("gains viewers.csv --base 10").out.splitlines()[-2].split()
    assert words[3:] == ["0.215093", "0.077192", "0.292285", "0.264098"]
    write("n.csv", [["x", "k", "y"], [1.5, 1, "a"], [2.5, 1, "b"]])
    x, k = json.loads(functree("gains n.csv --json").out)["features"]
    assert (x["threshold"], x["gain"], k["gain"], k["conditional_entropy"]) == (2, 1, 0, 1)


@pytest.fixture
def model(functree):
    functree("fit loans.csv -a id3 --strength 0 --save m.json")
    return ft.load("m.json")


def test_predict_in_each_form(functree, model):
    write("new.csv", [["name", "有自己的房子", "有工作"], ["007", 1, 0], ["b", 0, 0]])
    assert functree("predict m.json new.csv").out == "prediction\nyes\nno\n"
    functree("predict m.json new.csv -p --keep NAME -o out.csv")
    assert Path("out.csv").read_text().split() == [
        "name,prediction,p(no),p(yes)",
        "007,yes,0.0,1.0",
        "b,no,1.0,0.0",
    ]
    first = json.loads(functree("predict m.json new.csv -p --json").out)[0]
    assert first == {"prediction": "yes", "probabilities": {"no": 0, "yes": 1}}


def test_rules_and_export(functree, model):
    assert functree("rules m.json").out.splitlines() == list(map(str, ft.rules(model)))
    assert [rule["support"] for rule in json.loads(functree("rules m.json --json").out)] == [
        6,
        3,
        6,
    ]
    query = f"SELECT {functree('export m.json -f sql').out} FROM (SELECT 1 有工作, 0 有自己的房子)"
    assert sqlite3.connect(":memory:").execute(query).fetchone() == ("yes",)
    for suffix, export in [("py", ft.to_python), ("svg", ft.to_svg), ("html", ft.to_html)]:
        functree(f"export m.json -o tree.{suffix}")
        assert Path(f"tree.{suffix}").read_text("utf-8").strip() == export(model).strip()
    shallow = functree("export m.json -f dot --show-depth 1").out
    assert shallow.strip() == ft.to_dot(model, max_depth=1).strip()


LABELS = ["=1+1", "@SUM(A1)", "-2+3", "+cmd", 'a,"b"\nc', "x;=1", "\x1b[2Jgone", "<b>"]


def test_text_stays_text(functree):
    name = "=n\x1b]0;t\x07"
    write("odd.csv", [[name, "y"], *([label, label] for label in LABELS * 2)])
    out = functree("fit odd.csv -a id3 --no-prune --confusion -s m.json").out
    for command in ("gains odd.csv", "show m.json", "rules m.json", "show m.json --json"):
        out += functree(command).out
    out += functree("fit odd.csv --target nothing").err
    assert "\\x1b" in out
    assert all(line.isprintable() for line in out.split("\n"))
    written = functree("predict m.json odd.csv --keep", name).out
    header, *rows = csv.reader(io.StringIO(written))
    assert header == ["'" + name, "prediction"]
    assert [row[1] for row in rows[:8]] == ["'" + label for label in LABELS[:4]] + LABELS[4:]
    assert '"x;=1","x;=1"' in written


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("fit nowhere.csv", 1, "cannot read 'nowhere.csv'"),
        ("fit loans.csv -t 类", 1, "--target: no column is named '类'; did you mean '类别'"),
        ("fit stray.csv", 1, "line 4, column 'x': 'skip=' is not"),
        ("fit stray.csv", 1, "give it in --missing, or name the column in --categorical"),
        ("fit stray.csv --ignore x -a cart", 1, "--algorithm regression"),
        ("fit loans.csv --alpha -1", 1, "--alpha is -1.0"),
        ("fit loans.csv --alpha nan", 1, "--alpha is nan"),
        ("fit loans.csv --max-depth -1", 1, "--max-depth is -1"),
        ("fit loans.csv --folds 16", 1, "--folds is 16"),
        ("fit loans.csv -a regression", 1, "needs numbers"),
        ("fit loans.csv --loss squared_error", 1, "--loss"),
        ("fit loans.csv -a id3 --criterion gini", 2, "--criterion does not apply to ID3"),
        ("fit loans.csv --alpha 1 --no-prune", 2, "not both"),
        ("fit loans.csv --frobnicate", 2, "functree fit --help"),
        ("fit loans.csv --save loans.csv", 1, "also the input"),
        ("fit loans.csv --save no/m.json", 1, "folder does not exist"),
        ("fit stray.csv --save m.json", 1, "line 4"),
        ("tune loans.csv -a cart,regression", 1, "one kind"),
        ("tune loans.csv -a oak", 2, "'oak'"),
        ("tune loans.csv --max-depth 1,x", 2, "'1,x'"),
        ("forest loans.csv --trees 0", 1, "--trees is 0"),
        ("gains loans.csv --base 1", 1, "--base is 1"),
        ("predict loans.csv loans.csv", 1, "'loans.csv'"),
        ("predict m.json stray.csv -o out.csv", 1, "the model tests"),
        ("export m.json", 2, "--format"),
        ("export m.json -f svg --dialect duckdb", 2, "SQL only"),
        ("show m.json --tree 2", 2, "the model has 1"),
        ("plant", 2, "No such command"),
    ],
)
def test_a_failure_is_one_line_and_touches_no_file(functree, model, command, status, message):
    write("stray.csv", [["x", "y"], [1, 0.5], [2, 1.5], ["skip=", 2.5]])
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    result = functree(command)
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert message in result.err
    assert {path: path.read_bytes() for path in Path().iterdir() if path.is_file()} == before
