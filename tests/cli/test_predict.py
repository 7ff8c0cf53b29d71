"""What `functree predict` adds to each prediction, and what it notes."""

import csv
import json
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import functree as ft

ROWS = [(1, "red"), (2, "blue"), (8, "red"), (8, "blue")]


@pytest.fixture
def tree(functree):
    data = ft.dataset(ROWS, names=["x", "colour"], target=list("aabc"))
    ft.save(grown := ft.grow(data, ft.CART()), "tree.json")
    Path("new.csv").write_text("x,colour\n" + "".join(f"{x},{c}\n" for x, c in ROWS))
    return grown


def test_leaves_are_numbered_as_in_sql_and_reasons_are_their_rules(functree, tree):
    database = sqlite3.connect(":memory:")
    database.execute("create table t (x, colour)")
    database.executemany("insert into t values (?, ?)", ROWS)
    query = f"select {ft.to_sql(tree, dialect='sqlite', output='leaf')} from t"
    printed = functree("predict tree.json new.csv --leaf --reasons -p").out
    found = list(csv.DictReader(printed.splitlines()))
    assert [(int(row["leaf"]),) for row in found] == database.execute(query).fetchall()
    assert list(found[0]) == ["prediction", "leaf", "p(a)", "p(b)", "p(c)", "reasons"]
    assert found[0]["reasons"].startswith("x <= 5")
    records = json.loads(functree("predict tree.json new.csv --reasons --json").out)
    assert records == [{key: row[key] for key in ("prediction", "reasons")} for row in found]


def test_unseen_values_and_guesses_are_noted_once_and_apart(functree, tree):
    Path("new.csv").write_text("New rows\nx,colour\n9,RED\n9,green\n")
    result = functree("predict tree.json new.csv -p")
    assert len(result.out.splitlines()) == 3
    assert result.err.splitlines() == [
        "Note: skipped the text above line 2",
        "Note: column 'colour' has a value that no training row had in 1 of 2 rows: 'green'",
    ]


def test_a_forest_has_no_one_leaf(functree, tree):
    ft.save(ft.Forest((tree, tree)), "forest.json")
    assert "need a single tree" in functree("predict forest.json new.csv --leaf").err


def test_the_reasons_of_a_spread_row_are_those_that_it_meets(functree):
    data = ft.dataset(ROWS * 3, names=["x", "colour"], target=list("aabc") * 3)
    ft.save(ft.grow(data, ft.J48()), "tree.json")
    Path("new.csv").write_text("x,colour\n8,\n8,red\n")
    assert functree("predict tree.json new.csv --reasons").out.splitlines()[1:] == [
        'b,"x > 2 and colour fits no branch, so several leaves vote"',
        "b,x > 2 and colour = red",
    ]


@pytest.mark.usefixtures("tree")
def test_neither_standard_input_nor_a_workbook_is_overwritten():
    before = Path("new.csv").read_text()
    Path("book.xlsx").write_text(before)
    for name in ("new.csv", "book.xlsx"):
        with Path("new.csv").open() as rows:
            command = [sys.executable, "-m", "functree", "predict", "tree.json", "-o", name]
            done = subprocess.run(command, stdin=rows, capture_output=True, text=True)
        assert name in done.stderr
        assert Path(name).read_text() == before
