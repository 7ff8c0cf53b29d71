import pytest
from hypothesis import given

import functree as ft
from functree import oracle
from functree.exports.text import text_lines
from functree.oracle.strategies import GREEDY
from tests.exports.trees import AWKWARD, chain, grown, grown_trees, probes


def test_the_loans_tree_as_text(loans):
    assert ft.to_text(loans).splitlines() == [
        "15 rows: yes 60%, no 40%",
        "├─ 有自己的房子 = 0 (or unseen)",
        "│  ├─ 有工作 = 0 (or unseen) → no (6 rows, 100%)",
        "│  └─ 有工作 = 1 → yes (3 rows, 100%)",
        "└─ 有自己的房子 = 1 → yes (6 rows, 100%)",
        "A missing value counts as unseen where no branch names it.",
    ]


def test_a_depth_limit_says_what_it_hides(loans):
    assert "→ no (9 rows, 67%) … 2 leaves below" in ft.to_text(loans, max_depth=1)
    assert ft.to_text(loans, max_depth=0) == "all rows → yes (15 rows, 60%) … 3 leaves below"
    with pytest.raises(ft.OptionError, match="max_depth is -1"):
        ft.to_text(loans, max_depth=-1)


def test_a_regression_shows_means_and_spreads():
    assert ft.to_text(grown([1, 2, 3, 4], [0, 2, 10, 14], ft.Regression(max_depth=1))) == (
        "4 rows: mean 6.5, sd 5.72\n"
        "├─ x <= 2.5 (or missing) → 1 (2 rows, sd 1)\n"
        "└─ x > 2.5 → 12 (2 rows, sd 2)"
    )


def test_a_split_says_where_missing_values_go():
    assert ft.to_text(grown([3, 3, None, None], [*"aabb"])).splitlines()[1:] == [
        "├─ x is known → a (2 rows, 100%)",
        "└─ x is missing → b (2 rows, 100%)",
    ]
    assert "shared among them all" in ft.to_text(grown([1, 2, 3, 4], [*"aabb"], ft.J48()))


def test_a_tree_without_counts_shows_none():
    tree = oracle.from_dict({"x": {"<= 1 (or missing)": "a", "> 1": "b"}})
    assert ft.to_text(tree) == "all rows\n├─ x <= 1 (or missing) → a\n└─ x > 1 → b"


def test_the_parts_of_a_line_have_roles(loans):
    roles = [span.role for span in list(text_lines(loans))[3]]
    assert roles == ["guide", "feature", "test", "guide", "label", "evidence"]


@pytest.mark.parametrize("text", AWKWARD)
def test_names_cannot_break_a_line_or_drive_a_terminal(text):
    lines = ft.to_text(grown([text, None], [text, "other"], name=text)).split("\n")
    assert len(lines) == 3
    assert all(line.isprintable() for line in lines)
    assert lines[1].count(text) == 3 or lines[1].count(repr(text)) == 3


def test_any_depth_prints():
    assert ft.to_text(chain(1499)).count("→") == 1500


def test_the_loans_tree_as_the_textbooks_dictionary(loans):
    expected = "{'有自己的房子': {0: {'有工作': {0: 'no', 1: 'yes'}}, 1: 'yes'}}"
    assert repr(ft.to_dict(loans)) == expected


@given(grown_trees(*GREEDY))
def test_a_dictionary_read_back_predicts_the_same(tree):
    again, rows = oracle.from_dict(ft.to_dict(tree)), probes(tree)
    assert [ft.predict(again, row) for row in rows] == [ft.predict(tree, row) for row in rows]


@pytest.mark.parametrize("pair", [("<= 2", "> 2"), ("is known", "is missing"), ((1, 2), (3, 4))])
def test_categories_that_look_like_tests_stay_categories(pair):
    again = oracle.from_dict(ft.to_dict(grown(list(pair), ["a", "b"])))
    assert [ft.predict(again, {"x": cell}) for cell in pair] == ["a", "b"]


@pytest.mark.parametrize("name", ["text", "dict", "dot", "svg", "html", "sql", "python"])
def test_only_the_model_format_takes_a_forest(loans, name):
    export = getattr(ft, f"to_{name}")
    with pytest.raises(ft.ModelError, match=f"to_{name} takes one tree"):
        export(ft.Forest((loans,)))
    with pytest.raises(ft.ModelError, match="is not a tree"):
        export("tree.json")
