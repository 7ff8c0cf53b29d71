"""The commands take costs and constraints, judge a model on other rows, and say what they found."""

import json
import random
from datetime import time
from pathlib import Path

import pandas as pd
import pytest

import functree as ft
from tests.cli.test_commands import write

CREDIT = "credit-2023.csv --ignore account"


@pytest.fixture
def credit(functree):
    return ft.read("credit-2023.csv", ignore="account")


@pytest.mark.parametrize(
    ("typed", "costs"),
    [
        ("--costs bad=8", {"bad": 8}),
        ("--costs balanced", "balanced"),
        ("--costs bad=4,good=0.5", {"bad": 4, "good": 0.5}),
        ("--costs bad:good=9 --costs bad:bad=1", {("bad", "good"): 9, ("bad", "bad"): 1}),
    ],
)
def test_costs_reach_fit(functree, credit, typed, costs):
    out = functree(f"fit {CREDIT} {typed} --folds 3 -s m.json").out
    assert ft.load("m.json") == ft.fit(credit, costs=costs, folds=3)
    assert "Mean cost" in out


def test_costs_reach_the_other_commands(functree, credit):
    options, costs = f"{CREDIT} --costs bad=8 --json", {"bad": 8}
    record = json.loads(functree(f"cross-validate {options} --alpha 9").out)
    algorithm = ft.CART(criterion="entropy")
    assert record["cost"] == ft.cross_validate(credit, algorithm, alpha=9, costs=costs).cost
    functree(f"forest {options} --trees 3 -s f.json")
    assert ft.load("f.json") == ft.decide(ft.forest(credit, trees=3), costs=costs)
    functree(f"tune {options} -a c45,cart --max-depth 2 -s m.json")
    grid = [ft.C45(max_depth=2), ft.CART(max_depth=2)]
    assert ft.load("m.json") == ft.tune(credit, grid, costs=costs).tree


@pytest.mark.parametrize(
    ("typed", "promise"),
    [
        ("--monotone INCOME=1", "good never falls as income rises"),
        ("--monotone income=-1 --positive bad", "bad never rises as income rises"),
    ],
)
def test_a_sign_is_that_of_the_positive_class_and_is_put_in_words(functree, credit, typed, promise):
    assert promise in functree(f"fit {CREDIT} -a cart --max-depth 3 {typed} -s m.json").out
    assert ft.load("m.json") == ft.fit(credit, ft.CART(max_depth=3, monotone={"income": 1}))


def test_evaluate_gives_the_librarys_figures(functree, credit):
    functree(f"fit {CREDIT} --max-leaves 4 -s m.json")
    tree, test = ft.load("m.json"), ft.read("credit-2024.csv")
    scores = ft.evaluate(ft.decide(tree, costs={"bad": 5}), test)
    command = "evaluate m.json credit-2024.csv --costs bad=5"
    record, out = json.loads(functree(f"{command} --json").out), functree(command).out
    for name in ("auc", "log_loss", "brier", "accuracy", "recall", "precision", "cost"):
        assert record[name] == getattr(scores, name)
    assert [leaf["lift"] for leaf in record["by_leaf"]] == [leaf.lift for leaf in scores.by_leaf]
    assert f"Held-out AUC {scores.auc:.3f}, accuracy {scores.score:.1%}" in out
    last = scores.by_leaf[-1]
    assert f"{last.training:.1%} {last.held_out:.1%} {last.lift:.2f}" in " ".join(out.split())
    assert "The rate of good" in functree(f"{command} --positive good").out


def test_evaluate_reads_a_file_as_the_training_file_was(functree):
    Path("a.csv").write_text("price;y\n12,50;no\n13,50;no\n1.250,00;yes\n1.300,00;yes\n")
    Path("b.csv").write_text("Y;extra;price\nYes;?;1.250\nNO;1;12\n")
    functree("fit a.csv --no-prune -s m.json")
    assert json.loads(functree("evaluate m.json b.csv --json").out)["accuracy"] == 1


def test_holdout_keeps_its_rows_out_of_training(functree, credit):
    record = json.loads(functree(f"fit {CREDIT} --holdout 0.25 --seed 2 -s m.json --json").out)
    training, test = ft.holdout(credit, share=0.25, seed=2)
    assert ft.load("m.json") == ft.fit(training, seed=2)
    assert record["held_out"]["auc"] == ft.evaluate(ft.load("m.json"), test).auc
    assert "Held-out AUC" in functree(f"forest {CREDIT} --holdout 0.25 --trees 3").out


def test_the_report_leads_with_auc_only_where_classes_are_uneven(functree):
    uneven, even = functree(f"fit {CREDIT}").out, functree("fit loans.csv").out
    assert "Cross-validated AUC" in uneven and "% of bad, " in uneven
    assert "Cross-validated accuracy" in even and "Recall" not in even
    assert "no better" not in uneven + even


@pytest.mark.parametrize("target", [lambda r: r.choice("ab"), lambda r: r.random()])
def test_a_tree_of_noise_is_called_no_better_than_the_baseline(functree, target):
    draw = random.Random(1)
    write("t.csv", [["x", "y"], *([draw.random(), target(draw)] for _ in range(200))])
    assert "This is no better than the baseline" in functree("fit t.csv").out


def test_a_tree_that_only_ranks_points_to_costs(functree):
    rows = [["new", "late"]] * 20 + [["new", "paid"]] * 30 + [["old", "late"]]
    write("t.csv", [["x", "y"], *rows, *[["old", "paid"]] * 149])
    assert "though it ranks the rows. To act on" in functree("fit t.csv").out
    assert "no better" not in functree("fit t.csv --costs late=5").out


@pytest.mark.parametrize(
    ("distinct", "options", "name", "note"),
    [
        (30, "", "regression", "30 different whole numbers, so this is a regression"),
        (30, "--categorical y", "cart", None),
        (5, "", "cart", "taken as classes; to predict a number, use --algorithm regression"),
        (5, "-a regression", "regression", None),
        (2, "", "cart", None),
    ],
)
def test_whole_numbers_are_read_one_way_and_the_other_is_named(
    functree, distinct, options, name, note
):
    write("t.csv", [["x", "y"], *([i % distinct + i / 100, i % distinct] for i in range(90))])
    for command in ("fit", "forest --trees 2", "tune --max-depth 2,3"):
        record = json.loads(functree(f"{command} t.csv {options} --json").out)
        assert record["algorithm"]["name"] == name
        assert [note in each for each in record["notes"]] == [True] * bool(note)


def test_a_warning_is_one_note_even_where_the_model_is_piped(functree):
    assert functree("cross-validate credit-2023.csv --folds 2").out.count("'account'") == 1
    _, out, err = functree("fit credit-2023.csv --max-depth 1 --save -")
    assert err.startswith("Note: ignoring 'account'") and "--keep-identifiers" in err
    assert ft.depth(ft.from_json(out)) == 1


def test_weight_is_not_called_rows(functree):
    write("t.csv", [["x", "w", "y"], *([i / 2, 4 if i < 4 else 1, "ab"[i > 9]] for i in range(20))])
    out = functree("fit t.csv --weights w --confusion -s m.json").out
    out += functree("evaluate m.json t.csv --weights w").out
    assert "32 rows" not in out and "20 rows, weight 32" in out
    assert out.count("predicted (weight)") == 2


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        (f"fit {CREDIT} --costs bad=-1", 1, "--costs: 'bad' costs -1"),
        (f"fit {CREDIT} --costs bda=2", 1, "--costs: no class is named 'bda'; did you mean 'bad'"),
        (f"fit {CREDIT} --costs bad:god=2", 1, "no class is named 'god'"),
        (f"fit {CREDIT} --costs bad", 2, "as in bad=5"),
        (f"fit {CREDIT} -t income --costs balanced", 1, "a regression has no classes"),
        (f"forest {CREDIT} --costs bda=2", 1, "no class is named 'bda'"),
        (f"fit {CREDIT} --monotone income=2", 2, "1 or -1"),
        (f"fit {CREDIT} --monotone income=1 -a j48", 2, "does not apply to J48"),
        (f"fit {CREDIT} --ordered grade=A,B,C,D", 1, "'E'"),
        (f"fit {CREDIT} --positive fine -s new.json", 1, "--positive: no class is named 'fine'"),
        (f"fit {CREDIT} --score mae", 1, "--score is 'mae'; for classification give"),
        (f"cross-validate {CREDIT} --no-prune --score auc", 2, "nothing to choose"),
        (f"fit {CREDIT} --monotone purpose=1", 1, "'purpose' holds categories"),
        (f"fit {CREDIT} --monotone incom=1", 1, "did you mean 'income'"),
        ("evaluate m.json untold.csv", 1, "'outcome'"),
        ("evaluate m.json other.csv", 1, "the model's classes are ['bad', 'good']"),
        ("evaluate - -", 2, "Only one"),
    ],
)
def test_a_failure_names_its_cause(functree, command, status, message):
    write("small.csv", [["income", "outcome"], [10, "bad"], [90, "good"]])
    write("untold.csv", [["income", "age"], [10, 30]])
    write("other.csv", [["income", "outcome"], [10, "paid"]])
    functree("fit small.csv --no-prune -s m.json")
    result = functree(command)
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert message in result.err and not Path("new.json").exists()


@pytest.mark.parametrize("command", ["fit", "tune", "cross-validate", "forest"])
@pytest.mark.parametrize("typed", ["--positive nope", "--costs nope=2"])
def test_every_command_refuses_an_unknown_class(functree, command, typed):
    write("one.csv", [("x", "y"), (1, "a")])
    status, _, err = functree(f"{command} one.csv {typed}")
    assert status == 1 and "no class is named 'nope'" in err


def test_a_table_of_one_class_may_have_a_monotone_column(functree):
    write("same.csv", [("x", "y"), (5, "a"), (3, "a")])
    assert "never falls as x rises" in functree("fit same.csv --monotone x=1").out


def test_a_forest_is_set_beside_the_baseline(functree):
    assert "majority-class baseline 90.7%" in functree(f"forest {CREDIT} --trees 2").out


def test_many_classes_are_listed_with_their_commonest_mistake(functree):
    rows = [(f"v{k}", f"c{k}") for k in range(21)] * 4
    write("many.csv", [("x", "y"), *rows])
    write("later.csv", [("x", "y"), *rows, *[("v2", "c1")] * 3, ("v3", "c1")])
    functree("fit many.csv -a id3 --no-prune --folds 2 -s m.json")
    lines = [line.split() for line in functree("evaluate m.json later.csv").out.splitlines()]
    assert ["c1", "8", "c2", "(3)", "50.0%", "100.0%"] in lines


def test_times_of_day_are_judged_as_the_classes_that_they_were(functree):
    rows = {"x": range(40), "y": [time(8 + i // 20) for i in range(40)]}
    pd.DataFrame(rows).to_parquet("shifts.parquet")
    functree("fit shifts.parquet -s m.json")
    assert "accuracy 100.0%" in functree("evaluate m.json shifts.parquet").out


@pytest.mark.parametrize("command", ["fit --no-prune", "forest --trees 2"])
def test_the_charge_for_many_categories_is_named(functree, command):
    write("many.csv", [("x", "y"), *[(f"v{k}", "ab"[k % 2]) for k in range(12)] * 4])
    assert "CART(charge='categories')" in functree(f"{command} many.csv -a cart").out


def test_evaluate_notes_that_the_counts_of_training_are_absent(functree):
    write("counted.csv", [("x", "n", "y"), (1, 20, "a"), (2, 30, "b")])
    write("later.csv", [("x", "y"), (1, "a"), (2, "b")])
    functree("fit counted.csv --counts n -s m.json")
    assert "no column is named 'n'" in functree("evaluate m.json later.csv").out
