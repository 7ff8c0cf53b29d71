import pytest

import functree as ft
from functree.values.flatten import arrays_of
from functree.values.nodes import tree_at
from tests.tables import table

DATA = table([0, 1, 10, 100, 1000], x=range(5))
TREE = ft.grow(DATA, ft.Regression())


@pytest.mark.parametrize("depth", range(5))
def test_truncating_gives_the_tree_grown_to_that_depth(depth):
    arrays = arrays_of(TREE)
    assert tree_at(arrays.cut(arrays.depth == depth)) == ft.grow(
        DATA, ft.Regression(max_depth=depth)
    )


def test_a_step_prints_without_its_tree():
    assert repr(ft.pruning_path(TREE)[0]) == "Step(alpha=0.0, leaves=5)"


@pytest.mark.parametrize("function", [ft.cost, ft.prune])
def test_alpha_must_be_named(function):
    with pytest.raises(TypeError, match="positional"):
        function(TREE, 1)
