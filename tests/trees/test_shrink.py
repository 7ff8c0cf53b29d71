import pickle
import tracemalloc

import numpy as np
import pytest

import functree as ft
from functree.predicting.choice import chosen
from functree.trees.shrink import answers_at
from functree.values.flatten import arrays_of
from tests.selection.tables import table

ALGORITHMS = [ft.ID3(), ft.CART(), ft.J48(pruned=False), ft.Regression()]


def grown(algorithm):
    data = table(regression=algorithm == ft.Regression(), weights=np.arange(90) % 3 + 0.5)
    return data, ft.grow(data, algorithm)


def own(tree):
    labels = tree.schema.labels
    return np.array([tree.counts.get(k, 0) / tree.weight for k in labels] or tree.label)


def by_definition(tree, strength, q):
    yield q
    for child in tree.children if isinstance(tree, ft.Node) else ():
        step = (own(child) - own(tree)) / (1 + strength / tree.summary.rows) if child.weight else 0
        yield from by_definition(child, strength, q + step)


@pytest.mark.parametrize("strength", [0.5, 10, float("inf")])
@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_it_follows_its_formula_and_keeps_the_counts(algorithm, strength):
    _, tree = grown(algorithm)
    shrunk, labels = ft.shrink(tree, strength=strength), tree.schema.labels
    expected = by_definition(tree, strength, own(tree))
    for before, after, q in zip(ft.subtrees(tree), ft.subtrees(shrunk), expected, strict=True):
        assert (after.summary.shares or after.label) == pytest.approx(q)
        assert not labels or q[labels.index(after.label)] == pytest.approx(q.max())
        assert (after.counts, after.weight) == (before.counts, before.weight)
    assert shrunk.schema.strength == strength


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_it_starts_afresh_so_no_strength_undoes_it(algorithm):
    _, tree = grown(algorithm)
    assert ft.shrink(ft.shrink(tree, strength=3)) == ft.shrink(tree) != tree
    assert ft.shrink(ft.shrink(tree), strength=0) == tree


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_pruning_saving_and_predicting_agree_with_it(algorithm):
    data, tree = grown(algorithm)
    shrunk = ft.shrink(tree)
    assert ft.prune(shrunk, alpha=3) == ft.shrink(ft.prune(tree, alpha=3))
    assert ft.from_json(ft.to_json(shrunk)) == pickle.loads(pickle.dumps(shrunk)) == shrunk
    assert ft.predict_many(shrunk, data) == tuple(ft.predict(shrunk, row) for row in data.rows())


def test_it_commutes_with_decide():
    _, tree = grown(ft.CART())
    costed = ft.shrink(ft.decide(tree, costs={"top": 9}))
    assert costed == ft.decide(ft.shrink(tree), costs={"top": 9}) != ft.shrink(tree)


def test_a_lone_row_is_outvoted_by_those_above_it():
    tree = ft.grow(ft.dataset({"x": range(5), "y": list("aaaab")}), ft.CART())
    assert [leaf.label for leaf in ft.leaves(ft.shrink(tree))] == ["a", "a"]


def test_what_cannot_be_shrunk_is_refused():
    with pytest.raises(ft.OptionError, match="strength is -1"):
        ft.shrink(grown(ft.CART())[1], strength=-1)
    with pytest.raises(ft.ModelError, match="one tree, not a forest"):
        ft.shrink(ft.forest(table(), trees=2))
    with pytest.raises(ft.ModelError, match="needs training counts"):
        ft.shrink(ft.Leaf(ft.Summary(ft.Schema(("x",), ("a",)), "a")))


def test_a_graft_of_more_rows_than_its_place_still_has_probabilities():
    few, many = ({"x": [0, 1, 2] * times, "y": list("aba") * times} for times in (1, 300))
    small, large = (ft.grow(ft.dataset(each), ft.CART()) for each in (few, many))
    for leaf in ft.leaves(ft.shrink(ft.replace(small, (0,), large))):
        assert sum(leaf.summary.shares) == pytest.approx(1) and min(leaf.summary.shares) > 0


def many_classes(rows, classes):
    random = np.random.default_rng(0)
    x = np.where(random.random(rows) < 0.1, np.nan, random.random(rows))
    kinds, y = (random.integers(0, n, rows).astype(str) for n in (9, classes))
    return ft.dataset({"x": x, "kind": kinds, "y": y})


@pytest.mark.parametrize("strength", [0, 1e-30, 3, float("inf")])
@pytest.mark.parametrize("algorithm", [ft.C45(), ft.CART(), ft.J48(pruned=False)], ids=str)
def test_shares_that_are_found_without_the_table_are_those_of_the_table(algorithm, strength):
    tree = arrays_of(ft.grow(many_classes(300, 12), algorithm))
    (shares,) = answers_at(tree, [strength])
    table, every = shares.table(), np.tile(np.arange(12, dtype=np.int32), len(tree))
    label, found, squares = shares.at(np.arange(len(tree) + 1) * 12, every)
    assert np.array_equal(label, chosen(table, tree.schema))
    assert np.allclose(found, table.ravel(), rtol=0, atol=1e-15)
    assert np.allclose(squares, (table**2).sum(axis=1), rtol=1e-12)
    assert np.array_equal(np.hstack(list(shares.blocks(rows=50_000))), table)


def test_tuning_holds_no_table_of_rows_by_classes():
    data = many_classes(3000, 1000)
    tracemalloc.start()
    try:
        ft.tune(data, ft.CART(), alphas=[0], strength=0, folds=2)
        ft.cross_validate(data, ft.CART(), strength=3, folds=2)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 3000 * 1000 * 8 / 2
