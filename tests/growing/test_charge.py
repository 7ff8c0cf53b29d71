"""A charged algorithm takes the test that brute force finds best after its charge."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from attrs import evolve

import functree as ft

ALGORITHMS = [
    ft.ID3(),
    ft.CART(),
    ft.CART(criterion="entropy"),
    ft.Regression(),
    ft.Regression(criterion="absolute_error"),
]


def source(seed, regression):
    random = np.random.default_rng(seed)
    shop = np.append(random.integers(0, 5, 45), random.integers(5, 30, 15))
    size, colour = random.normal(size=60).round(1), random.integers(0, 3, 60)
    y = random.normal(size=30)[shop] + size * random.random() + colour / 2 + random.normal(size=60)
    text = {"shop": shop.astype(str), "colour": colour.astype(str)}
    return text | {"size": size, "y": y if regression else y > np.median(y)}


def impurity(y, criterion):
    if criterion == "squared_error":
        return len(y) * y.var()
    if criterion == "absolute_error":
        return np.abs(y - np.median(y)).sum()
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return len(y) * shares @ (1 - shares if criterion == "gini" else -np.log2(shares))


def ways_to_split(name, cells, algorithm):
    """The bits that the column is charged, and each test as a branch for each row."""
    if name == "size":
        cuts = np.unique(cells)[:-1]
        return math.log2(len(cuts)) / 2, [cells > cut for cut in cuts]
    rows = Counter(cells)
    cells = np.array(["rare" if name == "shop" and rows[c] <= 2 else c for c in cells])
    kinds = sorted(set(cells))
    subsets = [s for size in range(1, len(kinds)) for s in combinations(kinds[1:], size)]
    return len(kinds) - 1, [np.isin(cells, s) for s in subsets] if algorithm.subsets else [cells]


@pytest.mark.parametrize("charge", ["categories", "all"])
@pytest.mark.parametrize("algorithm", ALGORITHMS, ids=str)
def test_each_column_scores_its_best_gain_less_its_charge(algorithm, charge):
    algorithm, criterion, winners = evolve(algorithm, charge=charge), algorithm.criterion, set()
    for seed in range(12):
        table = source(seed, isinstance(algorithm, ft.Regression))
        y, data, best = table["y"], ft.dataset(table), {}
        whole = impurity(y, criterion)
        bit = 1 if criterion == "entropy" else 2 * math.log(2) * whole / 60
        for name in data.features:
            bits, tests = ways_to_split(name, table[name], algorithm)
            least = min(sum(impurity(y[t == b], criterion) for b in set(t)) for t in tests)
            best[name] = (whole - least - bit * bits * (charge == "all" or name == "shop")) / 60
        assert {c.feature: c.gain for c in ft.splits(data, algorithm)} == pytest.approx(best)
        root = ft.grow(data, algorithm).split
        assert best[root.feature] == pytest.approx(max(best.values()))
        assert root == max(ft.candidates(data, algorithm), key=lambda c: c.gain).split
        winners.add(root.feature)
    assert len(winners) > 1


@pytest.mark.parametrize("kind", [ft.CART, ft.C45])
def test_unseen_values_follow_the_rare_ones(kind):
    shops = ["A"] * 100 + [f"shop {i}" for i in range(300)]
    data = ft.dataset(
        {"shop": shops, "y": [shop == "A" for shop in shops]}, counts=[9] * 100 + [1] * 300
    )
    tree = ft.grow(data, kind(charge="categories"))
    assert [leaf.counts for leaf in tree.children] == [{True: 900}, {False: 300}]
    assert (tree.split.default, ft.predict_many(tree, data)) == (1, data.labels)


def test_a_charge_never_stops_growth_and_min_gain_does_not_count_it():
    data = ft.dataset({"x": range(8), "y": list("aababbab")})
    assert ft.predict_many(ft.grow(data, ft.ID3(charge="all")), data) == data.labels
    limited = ft.CART(criterion="entropy", min_gain=0.3)
    assert (
        ft.grow(data, evolve(limited, charge="all"))
        == ft.grow(data, limited)
        != ft.grow(data, ft.CART(max_depth=0))
    )


def test_an_unknown_charge_is_refused():
    with pytest.raises(ft.OptionError, match="charge is True; give 'categories', 'all' or None"):
        ft.CART(charge=True)


@pytest.mark.parametrize(
    "algorithm", [*ALGORITHMS, ft.C45(), ft.Regression(criterion="poisson")], ids=str
)
def test_whole_trees_send_their_rows_where_they_were_counted(algorithm):
    for seed in range(5):
        table = source(seed, isinstance(algorithm, ft.Regression))
        table["shop"][::7], table["size"][::9], table["y"] = "", np.nan, abs(table["y"])
        data = ft.dataset(table, weights=np.linspace(0.5, 2, 60) if seed % 2 else None)
        tree = ft.grow(data, evolve(algorithm, charge="all"))
        reached = Counter(ft.path_of(tree, row) for row in data.rows())
        assert len(reached) == len(ft.leaves(tree)) > 5
        assert all(ft.at(tree, path).summary.rows == rows for path, rows in reached.items())
