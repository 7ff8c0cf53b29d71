import numpy as np
import pytest
from sklearn import metrics

import functree as ft
from functree.selection.bagging import _bootstrap
from functree.selection.cases import cases_of
from tests.selection.tables import columns, shuffled, table

ALGORITHMS = [ft.CART(), ft.C45(), ft.J48(), ft.Regression()]


def samples(data, trees):
    seeds = np.random.SeedSequence(0).generate_state(trees).tolist()
    draws = (_bootstrap(data, cases_of(data), seed) for seed in seeds)
    return [np.arange(len(data)).repeat(times) for times in draws]


@pytest.mark.parametrize("algorithm", [None, ft.ID3(), ft.Regression()], ids=str)
def test_a_forest_is_a_function_of_the_rows_in_any_order_and_the_seed(algorithm):
    data = table(regression=algorithm == ft.Regression(), weights=np.linspace(0.5, 2, 90))
    forest = ft.forest(data, algorithm, trees=5)
    assert len(set(forest.trees)) == 5
    assert forest == ft.forest(shuffled(data), algorithm, trees=5)
    assert forest.trees[:3] == ft.forest(data, algorithm, trees=3).trees
    assert not set(forest.trees) & set(ft.forest(data, algorithm, trees=5, seed=1).trees)


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_bagging_grows_the_ordinary_tree_on_each_sample(algorithm):
    data = table(regression=algorithm == ft.Regression())
    forest = ft.forest(data, algorithm, trees=3, features="all")
    ordinary = [ft.grow(data.take(rows), algorithm) for rows in samples(data, 3)]
    if algorithm == ft.J48():  # parts of rows add up in another order
        assert list(map(ft.to_text, forest.trees)) == list(map(ft.to_text, ordinary))
    else:
        assert list(forest.trees) == ordinary


@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_each_row_is_scored_by_the_trees_that_did_not_see_it(algorithm):
    regression = algorithm == ft.Regression()
    data = table(regression=regression, weights=np.arange(90) % 3 + 1)
    forest, bags, found = ft.forest(data, algorithm, trees=4), samples(data, 4), []
    for i, row in enumerate(data.rows()):
        if others := tuple(t for t, bag in zip(forest.trees, bags, strict=True) if i not in bag):
            predicted = ft.predict(ft.Forest(others), row)
            found.append((data.target.cells()[i], predicted, data.row_weights[i]))
    actual, predicted, weights = zip(*found, strict=True)
    measure = metrics.r2_score if regression else metrics.accuracy_score
    assert len(found) < len(data)
    assert forest.oob_score == pytest.approx(measure(actual, predicted, sample_weight=weights))


def test_a_row_that_every_tree_saw_has_no_score():
    assert ft.forest(table(1), trees=2).oob_score is None


def test_a_forest_may_start_with_a_lone_leaf():
    data = ft.dataset({"x": range(12), "y": ["rare"] + ["usual"] * 11}, numeric="x")
    forests = (ft.forest(data, trees=6, seed=seed) for seed in range(20))
    mixed = [f for f in forests if ft.depth(f.trees[0]) < ft.depth(f.trees[-1])]
    assert mixed and all(f.oob_score > 0.5 for f in mixed)


@pytest.mark.parametrize("copies", [1, 3, 50])
def test_a_bootstrap_draws_every_case_alike(copies):
    data = ft.dataset({"x": range(40), "y": [0, 1] * 20}, counts=[copies] * 40)
    times = np.array([_bootstrap(data, cases_of(data), seed) for seed in range(2000)])
    assert set(times.sum(axis=1)) == {40 * copies}
    assert times.mean(axis=0) == pytest.approx([copies] * 40, rel=0.1)
    assert times.var() == pytest.approx(copies * 39 / 40, rel=0.03)
    assert np.abs(np.corrcoef(times.T) - np.eye(40)).max() < 0.12


def test_nodes_draw_their_features():
    x = np.random.default_rng(0).normal(size=(60, 9))
    data = ft.dataset(x, target=x[:, 0] > 0)
    drawn, bagged = (ft.forest(data, trees=300, features=count) for count in (None, "all"))
    assert {tree.split.feature for tree in bagged.trees} == {"x0"}
    assert 70 < sum(tree.split.feature == "x0" for tree in drawn.trees) < 130  # 100 are expected
    assert drawn == ft.forest(data, trees=300, features=3)
    assert next(iter(ft.importances(drawn))) == "x0"


def test_the_default_forest_beats_a_tree_and_ignores_identifiers():
    data = ft.dataset({"name": [f"n{i}" for i in range(200)]} | columns(200))
    forest, fresh = ft.forest(data, trees=30), table(1000, seed=5)
    tree = ft.grow(table(200), ft.CART())
    right = [np.equal(ft.predict_many(m, fresh), fresh.target.cells()) for m in (forest, tree)]
    assert right[0].mean() > right[1].mean()
    assert ft.importances(forest)["name"] == 0


@pytest.mark.parametrize("algorithm", [ft.CART(), ft.C45(), ft.Regression()], ids=repr)
def test_trees_that_grow_together_are_those_that_grow_alone(algorithm):
    data = ft.dataset(columns(300, regression=algorithm == ft.Regression()))
    alone, together = (ft.forest(data, algorithm, trees=6, features=2, batches=n) for n in (6, 1))
    assert alone == together


def test_a_forest_is_saved_and_loaded(tmp_path):
    forest = ft.forest(table(), trees=3)
    ft.save(forest, tmp_path / "forest.json")
    assert ft.load(tmp_path / "forest.json") == forest


@pytest.mark.parametrize(
    "option", [("trees", 0), ("features", 0), ("features", 4), ("features", "log"), ("seed", None)]
)
def test_bad_options_are_refused(option):
    with pytest.raises(ft.OptionError, match="{} is {!r}".format(*option)):
        ft.forest(table(), **dict([option]))


@pytest.mark.parametrize("algorithm", [ft.CART(), ft.Regression()], ids=str)
def test_every_split_of_a_random_tree_divides_its_sample_as_its_counts_say(algorithm):
    """A node whose draw offers no test falls back on all features, numeric and categorical."""
    data = table(300, regression=algorithm == ft.Regression())
    forest = ft.forest(data, algorithm, trees=4, features=1)
    for tree, sample in zip(forest.trees, samples(data, 4), strict=True):
        pending = [(tree, data.take(sample).rows())]
        while pending:
            top, rows = pending.pop()
            assert len(rows) == top.weight
            for branch, child in enumerate(getattr(top, "children", ())):
                own = [row for row in rows if top.split.branch(row[top.split.feature]) == branch]
                pending.append((child, own))


@pytest.mark.parametrize("regression", [False, True])
def test_out_of_bag_rows_give_noise_no_importance(regression):
    random = np.random.default_rng(0)
    flag = random.integers(2, size=200)
    y = flag + random.normal(size=200) if regression else flag ^ (random.random(200) < 0.25)
    data = ft.dataset({"noise": random.random(200), "flag": flag}, target=y)
    forest = ft.forest(data)
    assert ft.importances(forest)["flag"] > 0.8
    assert ft.importances(ft.Forest(forest.trees))["flag"] < 0.4  # by the rows that were seen
    assert ft.importances(ft.from_json(ft.to_json(forest))) == ft.importances(forest)


def test_a_group_is_drawn_whole():
    random = np.random.default_rng(0)
    x, y, twice = random.random((200, 3)), random.integers(2, size=200), np.arange(400) // 2
    assert ft.forest(ft.dataset(x[twice], target=y[twice]), trees=30).oob_score > 0.8
    assert ft.forest(ft.dataset(x[twice], target=y[twice], groups=twice), trees=30).oob_score < 0.6


def test_a_forest_of_counts_is_that_of_the_rows_written_out():
    data, counts = table(), np.arange(90) % 3 + 1
    counted = ft.dataset(columns(90), counts=counts)
    assert ft.forest(counted, trees=4) == ft.forest(
        data.take(np.arange(90).repeat(counts)), trees=4
    )


def test_noise_earns_nothing_for_the_error_in_a_nodes_mean():
    earned = []
    for random in map(np.random.default_rng, range(6)):
        flag, noise = random.integers(2, size=4000), random.random((2, 4000))
        y = 0.4 * flag + random.normal(0, 0.8, 4000)
        data = ft.dataset({"flag": flag, "noise": noise[0], "more noise": noise[1]}, target=y)
        earned.append(1 - ft.importances(ft.forest(data, trees=20))["flag"])
    assert np.mean(earned) < 0.1


@pytest.mark.parametrize("trees", [1, 3])
def test_a_few_trees_score_noise_with_equal_rows_as_chance(trees):
    random = np.random.default_rng(0)
    data = ft.dataset(random.integers(3, size=(12_000, 7)), target=random.integers(2, size=12_000))
    assert ft.forest(data, trees=trees).oob_score == pytest.approx(0.5, abs=0.03)


def test_a_frequency_table_has_a_steady_score_with_few_trees():
    data = ft.dataset({"x": [0, 0, 1, 1], "n": [900, 100, 200, 800], "y": list("abab")}, counts="n")
    assert {ft.forest(data, trees=3, seed=seed).oob_score for seed in range(8)} == {0.85}
