import re

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import functree as ft
from functree import oracle
from functree.explaining.condition import condition, narrowed
from functree.exports.text import text_lines
from functree.oracle.strategies import GREEDY
from functree.values.formats import ColumnFormat
from tests.exports.trees import AWKWARD, chain, grown, grown_trees, probes


def test_the_loans_tree_as_text(loans):
    assert ft.to_text(loans).splitlines() == [
        "类别 (15 rows, 40% no)",
        "├─ 有自己的房子 = 0 * (9 rows, 67% no)",
        "│  ├─ 有工作 = 0 * → no (6 rows, 100% no)",
        "│  └─ 有工作 = 1 → yes (3 rows, 0% no)",
        "└─ 有自己的房子 = 1 → yes (6 rows, 0% no)",
        "* also takes unseen values, and missing ones that no branch names",
    ]


def test_a_depth_limit_says_what_it_hides(loans):
    assert "→ no (9 rows, 67% no) … 2 leaves below" in ft.to_text(loans, max_depth=1)
    assert ft.to_text(loans, max_depth=0) == "类别 → yes (15 rows, 40% no) … 3 leaves below"
    with pytest.raises(ft.OptionError, match="max_depth is -1"):
        ft.to_text(loans, max_depth=-1)


def test_a_regression_shows_means_and_deviations():
    assert ft.to_text(grown([1, 2, 3, 4], [0, 2, 10, 14], ft.Regression(max_depth=1))) == (
        "target (4 rows, mean 6.5)\n"
        "├─ x <= 2.5 * → 1 (2 rows, sd 1)\n"
        "└─ x > 2.5 → 12 (2 rows, sd 2)\n"
        "* also takes missing values"
    )


def test_many_classes_show_the_share_of_the_one_predicted():
    assert ft.to_text(grown([1, 2, 3, 3, 3, 4], [*"aabbcc"], ft.CART(max_depth=1))).splitlines()[
        :3
    ] == [
        "target (6 rows, 33% a, 33% b, 33% c)",
        "├─ x <= 2.5 → a (2 rows, 100%)",
        "└─ x > 2.5 * → b (4 rows, 50%)",
    ]


def test_the_class_whose_rate_is_shown_can_be_chosen(loans):
    assert ft.to_text(loans, positive="yes").startswith("类别 (15 rows, 60% yes)")
    assert "(3 rows, 33% class 2)" in ft.to_text(grown([1, 2, 3], [0, 1, 2]), positive="2")
    with pytest.raises(ft.OptionError, match="no class is named 'maybe'"):
        ft.to_text(loans, positive="maybe")
    with pytest.raises(ft.OptionError, match="regression has no classes"):
        ft.to_svg(grown([1, 2], [0.5, 2], ft.Regression()), positive=1)


def test_a_rare_class_keeps_its_digits():
    tree = grown([0] * 1000 + [1] * 1000, [*"b" * 3, *"a" * 1989, *"b" * 8])
    assert re.findall(r"[\d.]+% b", ft.to_text(tree)) == ["0.55% b", "0.3% b", "0.8% b"]


def test_rows_are_told_from_weight():
    summary = ft.Summary(ft.Schema((), ("a", "b")), "a", 32, (("a", 24), ("b", 8)), rows=20)
    for export in (ft.to_text, ft.to_svg, ft.to_dot, ft.to_html, ft.to_python, ft.rules):
        shown = export(ft.Leaf(summary))
        assert "20 rows, weight 32" in str(shown[0] if export is ft.rules else shown)


def stump(groups, default=0, **options):
    summary = ft.Summary(ft.Schema(("size",), ("a",)), "a")
    return ft.Node(
        ft.Categories("size", groups, default, **options), [ft.Leaf(summary)] * 2, summary
    )


def test_a_long_list_shows_its_shorter_side_and_is_whole_in_the_rules_and_the_page():
    many, few = [f"m{i}" for i in range(30)], [f"f{i}" for i in range(9)]
    assert ft.to_text(tree := stump([many, few])).splitlines()[1:3] == [
        "├─ size not in {f0, f1, f2, f3, f4, … 4 more} * → a",
        "└─ size in {f0, f1, f2, f3, f4, … 4 more} → a",
    ]
    assert "size != f0 *" in ft.to_text(stump([many, few[:1]]))
    assert ", ".join(many) in str(ft.rules(tree)[0])
    assert ", ".join(many) in ft.to_html(tree)
    assert "m29" not in ft.to_dot(tree)


def test_an_ordered_cut_reads_as_a_bound():
    low = stump([["XS"], ["S", "M", "L", "XL", None]], 1, ordered=True)
    tree = stump([["XS", "S", "M"], ["L", "XL", None]], 0, ordered=True)
    tree = evolve(tree, children=(low, tree.children[1]))
    assert ft.to_text(tree).splitlines()[1:5] == [
        "├─ size <= M *",
        "│  ├─ size <= XS → a",
        "│  └─ size > XS * → a",
        "└─ size > M or missing → a",
    ]
    assert [str(rule.conditions[0]) for rule in ft.rules(tree)] == [
        "size <= XS",
        "XS < size <= M (or unseen)",
        "size > M (or missing)",
    ]
    assert ft.rules(tree)[1].conditions[0].values == ("S", "M")
    assert "&lt;= M *" in ft.to_svg(tree)
    assert "<= M *" in ft.to_dot(tree)


def test_a_grown_tree_shows_its_weights_its_order_and_its_medians():
    table = {"size": ["S", "S", "XL", "XL"], "w": [1, 1, 4, 0.5], "y": [1.0, 1.0, 8.0, 17.0]}
    data = ft.dataset(table, weights="w", ordered={"size": ["S", "M", "L", "XL"]})
    assert ft.to_text(ft.grow(data, ft.Regression(criterion="absolute_error"))).splitlines()[
        :3
    ] == [
        "y (4 rows, weight 6.5, median 8)",
        "├─ size <= M → 1 (2 rows, mean error 0)",
        "└─ size > M * → 8 (2 rows, weight 4.5, mean error 1)",
    ]


def test_a_split_says_where_missing_values_go():
    assert ft.to_text(grown([3, 3, None, None], [*"aabb"])).splitlines()[1:] == [
        "├─ x is known → a (2 rows, 0% b)",
        "└─ x is missing → b (2 rows, 100% b)",
    ]
    assert "shared among them all" in ft.to_text(grown([1, 2, 3, 4], [*"aabb"], ft.J48()))


def test_a_tree_without_counts_shows_none():
    tree = oracle.from_dict({"x": {"<= 1 (or missing)": "a", "> 1": "b"}})
    assert (
        ft.to_text(tree) == "all rows\n├─ x <= 1 * → a\n└─ x > 1 → b\n* also takes missing values"
    )


def test_the_errors_that_weka_prints_are_of_the_other_class():
    text = ft.to_text(oracle.from_weka("x = p: a (8.0/2.0)\nx = q: b (2.0)"))
    assert "x = p → a (8 rows, 25% b)" in text


def test_the_parts_of_a_line_have_roles(loans):
    roles = [span.role for span in list(text_lines(loans))[3]]
    assert roles == ["guide", "feature", "test", "guide", "label", "evidence"]


@pytest.mark.parametrize("text", AWKWARD)
def test_names_cannot_break_a_line_or_drive_a_terminal(text):
    lines = ft.to_text(grown([text, None], [text, "other"], name=text), positive="other").split(
        "\n"
    )
    assert len(lines) == 4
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


@given(st.data(), st.sampled_from([[1, 2, 3, None], [*"abc", None], [1, "1", 2, "a"], [*"abAB"]]))
def test_merged_conditions_list_the_categories_that_both_hold_of(data, pool):
    written = ColumnFormat("x", "categories", categories=tuple(pool[:2]))
    schema = ft.Schema(("x",), (), formats=(written,))

    def drawn():
        first, *rest = data.draw(st.lists(st.sampled_from(pool), min_size=2, unique=True))
        split = ft.Categories(
            "x", ((first,), tuple(rest)), data.draw(st.sampled_from([0, 1, None]))
        )
        return condition(split, data.draw(st.integers(0, 1)), schema)

    a, b = drawn(), drawn()
    (both,) = narrowed((a,), b)
    assert {*both.values} == {*filter(b.holds, a.values), *filter(a.holds, b.values * a.unseen)}


def test_not_in_stands_only_on_the_branch_that_unseen_values_take():
    rows = {"c": [*"abcdef", *"gh" * 9], "y": ["no"] * 6 + ["yes"] * 18}
    tree = ft.grow(ft.dataset(rows), ft.CART())
    assert ft.predict(tree, {"c": "z"}) == "yes"
    assert "c in {a, b, c, d, e, f} → no" in ft.to_text(tree)
