import numpy as np
import pytest
from attrs import evolve
from hypothesis import given

import functree as ft
from functree import oracle
from tests.tables import LOANS, table

ENTROPY = ft.CART(criterion="entropy")


def test_a_tree_without_names_reads_the_features_by_position():
    learner = pytest.importorskip("sklearn.tree").DecisionTreeClassifier(criterion="entropy")
    x = np.array([list(row.values()) for row in LOANS.rows()])
    tree = oracle.from_sklearn(learner.fit(x, LOANS.target.cells()))
    assert oracle.audit(tree, LOANS, ENTROPY).ok
    swapped = oracle.from_sklearn(learner.fit(x[:, ::-1], LOANS.target.cells()))
    assert not oracle.audit(swapped, LOANS, ENTROPY).ok


def test_a_threshold_on_a_boolean_is_a_test_of_its_two_categories():
    learner = pytest.importorskip("sklearn.tree").DecisionTreeClassifier
    rng = np.random.default_rng(0)
    x, y = rng.random((200, 5)) < 0.4, rng.integers(0, 3, 200)
    tree, data = oracle.from_sklearn(learner().fit(x, y)), ft.dataset(x, target=y)
    assert oracle.audit(tree, data, ft.CART()).ok
    assert not oracle.audit(tree, ft.dataset(x, target=y[::-1]), ft.CART()).ok


def test_categories_that_look_like_a_threshold_survive_a_dictionary():
    tree = ft.grow(table("ac", age=["<=30", ">30"]), ft.ID3())
    assert ft.predict(oracle.from_dict(ft.to_dict(tree)), {"age": ">30"}) == "c"


def test_a_node_made_of_the_wrong_things_is_refused():
    tree = ft.grow(LOANS, ft.ID3())
    for parts in {"children": (tree.children[0], "a")}, {"split": None}, {"summary": 3}:
        with pytest.raises(ft.ModelError, match="give a"):
            oracle.audit(evolve(tree, **parts), LOANS, ft.ID3())


def test_check_refuses_what_it_could_not_verify():
    with pytest.raises(ft.OptionError, match="pruned=False"):
        oracle.check(lambda rows, names: rows[0][-1], ft.J48())


@given(oracle.strategies.datasets())
def test_what_can_be_verified_of_a_pruned_j48_tree_is_right(data):
    assert oracle.audit(ft.grow(data, ft.J48()), data, ft.J48()).findings == ()
