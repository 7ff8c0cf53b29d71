"""Each convention and rule of the audit, on a tree just inside it and one just outside."""

import math
from itertools import combinations_with_replacement

import pytest
from attrs import evolve

import functree as ft
from functree import oracle
from functree.kernels.raising import estimated_errors
from functree.oracle.checker import arithmetic, j48
from tests.growing.test_j48 import RARE_RULES
from tests.tables import table

UNPRUNED = ft.J48(pruned=False)
PAIR, SPLIT = table("ab", x="pq"), {"x": {"p": "a", "q": "b"}}


def kinds(*arguments, **options):
    return [finding.kind for finding in oracle.audit(*arguments, **options).findings]


def test_entropy_scales_exactly_with_the_counts():
    for a, b, k in combinations_with_replacement(range(1, 20), 3):
        assert arithmetic.entropy([k * a, k * b]) == k * arithmetic.entropy([a, b])


@pytest.mark.parametrize(("gap", "expected"), [(0.5, []), (0.75, ["stop"])])
def test_min_gap_excuses_only_neighbours_that_close(gap, expected):
    conventions = oracle.Conventions(min_gap=0.5)
    assert kinds("a", table("ab", x=[0, gap]), ft.CART(), conventions=conventions) == expected


@pytest.mark.parametrize(
    ("y", "weights", "algorithm", "expected"),
    [
        ("a", None, ft.CART(), ["stop"]),
        ("a", [0.1, 0.2], ft.CART(), []),
        (0.1, None, ft.Regression(), []),
    ],
)
def test_running_sums_excuse_splitting_a_pure_node_unless_they_are_whole(
    y, weights, algorithm, expected
):
    tree, data = {"x": {"p": y, "q": y}}, table([y, y], x="pq", weights=weights)
    conventions = oracle.Conventions(running_sums=True)
    assert kinds(tree, data, algorithm, conventions=conventions) == expected


def test_a_test_on_many_rows_of_one_value_is_found():
    data = table([3.0] * 20, x="pq" * 10)
    assert kinds({"x": {"p": 3.0, "q": 3.0}}, data, ft.Regression()) == ["stop"]


@pytest.mark.parametrize(("tolerance", "doubts"), [(0.4, 0), (0.6, 1)])
def test_a_tolerance_above_the_impurity_leaves_the_test_unverified(tolerance, doubts):
    conventions = oracle.Conventions(tolerance=tolerance)
    assert len(oracle.audit(SPLIT, PAIR, ft.CART(), conventions=conventions).unverified) == doubts


@pytest.mark.parametrize(
    ("y", "algorithm"),
    [("a" * 10 + "b" * 10, ft.CART), ([1e15] * 10 + [1e15 + 1] * 10, ft.Regression)],
)
@pytest.mark.parametrize("tolerance", [0, 0.01])
def test_a_poor_threshold_among_many_rows_is_found(y, algorithm, tolerance):
    data, conventions = table(y, x=range(20)), oracle.Conventions(tolerance=tolerance)
    stump = {"x": {"<= 2": y[0], "> 2": y[-1]}}
    assert "split" in kinds(stump, data, algorithm(max_depth=1), conventions=conventions)


@pytest.mark.parametrize(("weight", "rows"), [(1, 1), (0.1, 10), (1 / 3, 3)])
def test_branches_that_weigh_just_min_leaf_are_allowed(weight, rows):
    data = table("ab" * rows, x="pq" * rows, weights=[weight] * 2 * rows)
    assert kinds(SPLIT, data, ft.ID3(min_leaf=1)) == []


def test_counts_in_a_leaf_that_no_row_reaches_are_found():
    tree = ft.grow(table("abb", x="pqr"), ft.ID3())
    phantom = ft.Leaf(evolve(tree.children[2].summary, weight=0, rows=0))
    tree = evolve(tree, children=(*tree.children[:2], phantom))
    assert kinds(tree, table("abb", x="pqq"), ft.ID3(), conventions=oracle.TEXTBOOK) == [
        "count",
        "count",
    ]


def test_at_the_break_even_price_only_first_ties_demand_the_leaf():
    assert kinds(SPLIT, PAIR, ft.ID3(), alpha=2) == []
    assert kinds(SPLIT, PAIR, ft.ID3(), alpha=2, conventions=oracle.FUNCTREE) == ["pruning"]


@pytest.mark.parametrize(("alpha", "expected"), [(0.9, []), (1.1, ["pruning"])])
def test_an_empty_leaf_costs_alpha(alpha, expected):
    tree = {"x": {"p": "a", "q": "b", "r": "a"}}
    assert kinds(tree, PAIR, ft.ID3(), alpha=alpha, conventions=oracle.TEXTBOOK) == expected


def test_a_leaf_that_one_test_would_improve_is_found_without_the_full_tree():
    assert kinds("a", PAIR, ft.ID3(), alpha=1) == ["pruning"]
    assert kinds("a", PAIR, ft.ID3(max_leaves=1), alpha=1) == []


def test_a_leaf_that_costs_no_more_than_two_pure_ones_needs_no_full_tree():
    report = oracle.audit("a", PAIR, ft.ID3(), alpha=2)
    assert report.ok and not report.unverified


def test_a_pruned_tree_may_not_go_on_below_the_full_one():
    report = oracle.audit(SPLIT, PAIR, ft.ID3(), alpha=0, full="a")
    assert "a test that the full tree lacks" in str(report)


@pytest.mark.parametrize("rule", RARE_RULES)
def test_the_audit_knows_each_rare_rule_of_j48(rule):
    columns, algorithm, _ = RARE_RULES[rule]
    data = ft.dataset(columns)
    assert kinds(ft.grow(data, algorithm), data, algorithm) == []


def test_j48_may_split_two_rows_under_a_min_leaf_below_one():
    assert kinds(SPLIT, PAIR, evolve(UNPRUNED, min_leaf=0.5)) == []


def test_j48_must_have_both_the_right_feature_and_the_right_threshold():
    data = table("aaaabbbb", x=range(8))
    assert "split" in kinds({"x": {"<= 4": "a", "> 4": "b"}}, data, UNPRUNED)


def test_a_feature_of_no_gain_counts_as_zero_in_j48s_average():
    k, f, n = "ppqqrrss" * 3, "uuuuuvvv" * 3, "mnmnmnmn" * 3
    data = table("aaaabbbb" * 3, k=k, twin=k, f=f, n=n)
    tree = ft.grow(data, UNPRUNED)
    assert tree.split.feature == "k" and kinds(tree, data, UNPRUNED) == []


@pytest.mark.parametrize("counts", [(6, 0), (6, 0.5), (15, 1), (9, 4), (0.7, 0.6), (0, 0)])
def test_the_audit_and_the_grower_estimate_the_same_errors(counts):
    grown = estimated_errors(sum(counts), counts[1], 0.25, 0.6744897501960817)
    assert j48._estimate(counts, 0.25) == pytest.approx(grown)


def test_rounded_entropy_keeps_the_term_of_an_overwhelming_majority():
    counts = [2**60, 1]
    assert arithmetic.rounded_entropy(counts) == pytest.approx(60 + 1 / math.log(2))


def test_wrong_probabilities_are_placed_at_the_leaf_that_the_row_reaches():
    [finding] = oracle.audit(SPLIT, PAIR, ft.ID3(), probabilities=[[1, 0], [1, 0]]).findings
    assert finding.path == ("x = q",)


def test_j48_counts_with_three_decimals_are_not_taken_for_printed_ones():
    data = table("ab", x="pp", weights=[1, 0.125])
    leaf = ft.grow(data, UNPRUNED)
    assert kinds(ft.Leaf(evolve(leaf.summary, weight=1.126)), data, UNPRUNED) == ["count"]


def test_a_j48_leaf_that_should_grow_is_off_by_the_errors_that_growing_saves():
    [finding] = oracle.audit("a", table("aaaabbba", x="ppppqqqq"), UNPRUNED).findings
    assert (finding.kind, finding.margin) == ("stop", 2)


@pytest.mark.parametrize(("per", "expected"), [("node", []), ("root", ["limit"])])
def test_min_gain_may_be_scaled_by_the_nodes_share_of_the_weight(per, expected):
    data, algorithm = table("abcc", u="ppqq", v="mnmn"), ft.ID3(min_gain=0.75)
    conventions = oracle.Conventions(min_gain_per=per)
    assert kinds(ft.grow(data, algorithm), data, algorithm, conventions=conventions) == expected


def test_stopping_at_zero_gain_still_allows_a_test_that_gains():
    assert kinds(SPLIT, PAIR, ft.ID3(), conventions=oracle.Conventions(zero_gain="stop")) == []


def test_cart_may_not_have_three_branches():
    tree = {"x": {"p": "a", "q": "b", "r": "c"}}
    assert kinds(tree, table("abc", x="pqr"), ft.CART()) == ["structure"]


def test_the_tolerance_for_a_majority_is_a_share_of_the_weight():
    data = table("ab", x="pp", weights=[1000, 1001])
    for tolerance, expected in (1e-3, []), (1e-4, ["label"]):
        conventions = oracle.Conventions(tolerance=tolerance)
        assert kinds("a", data, ft.ID3(), conventions=conventions) == expected


def test_first_ties_demand_the_first_label():
    assert kinds("b", table("ab", x="pp"), ft.ID3(), conventions=oracle.FUNCTREE) == ["label"]


def test_many_categories_of_a_measured_target_are_ordered_by_their_mean():
    data, stump = table([-5, 5, -6, 6], x="pqrs"), ft.Regression(max_depth=1)
    conventions = oracle.Conventions(most_categories=0)
    trees = {"x": {("p", "r"): -5.5, ("q", "s"): 5.5}}, {"x": {("p", "q", "r"): -2, "s": 6}}
    assert [kinds(tree, data, stump, conventions=conventions) for tree in trees] == [[], ["split"]]


def test_a_branch_just_under_min_leaf_does_not_hide_the_tests_that_are_allowed():
    data = table("abbbbbbb", x=range(8), weights=[2 - 1e-8, *[1] * 7])
    stump = {"x": {"<= 4": "b", "> 4": "b"}}
    assert kinds(stump, data, ft.CART(min_leaf=2, max_depth=1)) == ["split"]


def test_a_gap_too_narrow_to_count_does_not_hide_the_tests_that_do():
    data, conventions = table("abbbbbbb", x=[0, 0.1, *range(2, 8)]), oracle.Conventions(min_gap=0.5)
    stump = {"x": {"<= 4": "b", "> 4": "b"}}
    assert kinds(stump, data, ft.CART(max_depth=1), conventions=conventions) == ["split"]


def test_a_gain_within_the_tolerance_of_min_gain_is_enough():
    conventions = oracle.Conventions(tolerance=0.01)
    assert kinds(SPLIT, PAIR, ft.ID3(min_gain=1.005), conventions=conventions) == []


def test_a_tolerance_excuses_a_leaf_among_many_rows_of_fractional_targets():
    data = table([0.1] * 10 + [0.3] * 10, x=range(20))
    algorithm, conventions = ft.Regression(min_gain=0.0065), oracle.Conventions(tolerance=0.2)
    assert kinds(0.2, data, algorithm, conventions=conventions) == []


def test_id3s_whole_numbers_are_not_judged_by_their_best_threshold():
    data = table("abababab", code=[0, 1, 2, 3] * 2, x=[0.5, 1.5] * 3 + [0.5, 0.5])
    stump = {"x": {"<= 1": "a", "> 1": "b"}}
    assert kinds(stump, data, ft.ID3(max_depth=1)) == ["split"]


def test_a_tolerance_does_not_break_a_tie_for_the_last_leaf():
    tree = {"u": {"p": {"v": {"m": "a", "n": "b"}}, "q": "a"}}
    data = table("abba", u="ppqq", v="mnmn")
    assert kinds(tree, data, ft.ID3(max_leaves=3), conventions=oracle.TEXTBOOK) == []


def test_a_tree_that_compares_in_float32_is_held_to_scikit_learns_conventions():
    data = table("abab", x=[0, 1, 1 + 1e-9, 1 + 2e-9])
    tree = ft.grow(data, ft.CART(max_depth=1))
    assert kinds(tree, data, ft.CART()) == ["stop"]
    assert (
        kinds(evolve(tree, split=evolve(tree.split, comparison="float32")), data, ft.CART()) == []
    )
