import math

import pytest
from pytest import approx

import functree as ft
from tests.tables import LOANS, chain, table

TREE = ft.grow(LOANS, ft.ID3())


def sizes(path):
    return [(step.alpha, step.leaves) for step in path]


def test_the_loans_tree_goes_from_three_leaves_to_one():
    first, last = ft.pruning_path(TREE)
    assert first.tree is TREE and last.alpha == approx(7.282129, abs=5e-7)
    assert ft.prune(TREE, alpha=math.nextafter(last.alpha, 0)) is TREE
    assert ft.prune(TREE, alpha=last.alpha) == last.tree == ft.Leaf(TREE.summary)


def test_pruning_does_not_stall_where_folding_up_one_parent_would():
    assert ft.cost(TREE, alpha=7.5) == 22.5
    assert ft.cost(ft.prune(TREE, alpha=7.5), alpha=7.5) == approx(22.06, abs=0.005)


@pytest.mark.parametrize(("loss", "alone"), [("gini", 7.2), ("misclassification", 6)])
def test_each_loss_has_its_own_costs(loss, alone):
    assert ft.cost(ft.Leaf(TREE.summary), alpha=0, loss=loss) == alone
    assert sizes(ft.pruning_path(TREE, loss=loss)) == [(0, 3), (approx(alone / 2), 1)]


def test_a_split_that_fixes_no_error_goes_at_alpha_zero():
    tree = ft.grow(table("aaaaab", x=[0, 0, 0, 1, 1, 1]), ft.CART())
    assert ft.prune(tree, alpha=0) is tree
    pruned = ft.prune(tree, alpha=0, loss="misclassification")
    assert isinstance(pruned, ft.Leaf) and pruned.label == "a"


@pytest.mark.parametrize("loss", ["entropy", "gini"])
@pytest.mark.parametrize("unit", [1, 0.1, 1e-30, 10**13])
def test_a_split_of_no_gain_goes_at_alpha_zero(loss, unit):
    for a, b, k in [(1, 2, 2), (3, 7, 5), (2, 9, 11), (13, 17, 3)]:
        data = table("abab", x="ppqq", weights=[unit * w for w in (a, b, a * k, b * k)])
        assert isinstance(tree := ft.grow(data, ft.ID3()), ft.Node)
        assert isinstance(ft.prune(tree, alpha=0, loss=loss), ft.Leaf)


def test_tied_links_are_cut_together():
    tree = ft.grow(table([0, 2, 10, 12], x=[1, 2, 3, 4]), ft.Regression())
    assert sizes(ft.pruning_path(tree)) == [(0, 4), (2, 2), (100, 1)]
    assert ft.cost(ft.prune(tree, alpha=2), alpha=2) == 8


@pytest.mark.parametrize("scale", [1e-300, 1e-100, 1e100, 1e300])
def test_regression_prunes_at_any_scale(scale):
    tree = ft.grow(table([y * scale for y in (0, 2, 10, 12)], x=[1, 2, 3, 4]), ft.Regression())
    assert tree.split.threshold == 2.5 and ft.prune(tree, alpha=0) is tree
    assert ft.importances(tree) == {"x": 1}
    assert ft.pruning_path(tree)[-1].leaves == 1 == len(ft.leaves(ft.prune(tree, alpha=math.inf)))
    assert ft.cost(ft.Leaf(tree.summary), alpha=0) == approx(104 * scale * scale)


def test_what_is_kept_is_shared():
    tree = ft.grow(table([0, 1, 1000, 1100], x=[1, 2, 3, 4]), ft.Regression())
    assert ft.prune(tree, alpha=1).children[1] is tree.children[1]
    assert ft.pruning_path(tree)[1].tree.children[1] is tree.children[1]


def test_a_deep_tree_prunes():
    tree = chain(5000)
    assert ft.prune(tree, alpha=0) is tree
    assert all(ft.prune(tree, alpha=s.alpha) == s.tree for s in ft.pruning_path(tree)[-2:])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ft.prune(TREE, alpha=-1), "alpha is -1"),
        (lambda: ft.cost(TREE, alpha=math.nan), "alpha is nan"),
        (lambda: ft.prune(TREE, alpha=1, loss="squared_error"), "for classification give"),
        (lambda: ft.pruning_path(ft.Forest((TREE,))), "not a forest"),
        (lambda: ft.prune({"x": {}}, alpha=1), "not a tree"),
        (
            lambda: ft.prune(
                ft.Node(TREE.split, TREE.children, ft.Summary(TREE.schema, "no")), alpha=1
            ),
            "carries none",
        ),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ft.FunctreeError, match=words):
        call()
