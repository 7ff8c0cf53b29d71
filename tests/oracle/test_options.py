"""Counts, ordered levels, the criteria of regression, monotone features, and more conventions."""

import math

import numpy as np
import pytest
from attrs import evolve
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree import oracle
from functree.oracle import Conventions
from functree.oracle.checker import shortlist
from tests.oracle.builders import Builder
from tests.tables import table

CRITERIA = ["squared_error", "absolute_error", "poisson"]
SIZES = ["XS", "S", "M", "L", "XL"]


def kinds(*arguments, **options):
    return [finding.kind for finding in oracle.audit(*arguments, **options).findings]


def stump(at, left, right):
    return {"x": {f"<= {at}": left, f"> {at}": right}}


def random_table(seed, size=60):
    random = np.random.default_rng(seed)
    x = random.integers(12, size=(size, 3)).astype(float)
    return x, random.poisson(x[:, 0] / 4 + x[:, 1] % 3).astype(float), random.integers(1, 4, size)


def test_counts_are_so_many_rows():
    data = ft.dataset({"x": [1.0, 2.0], "y": ["a", "b"]}, counts=[3, 2], weights=[1, 10])
    by_rows = Conventions(sizes="rows")
    found = [
        kinds(stump(1, "a", "b"), data, ft.CART(min_leaf=n), conventions=by_rows) for n in (2, 3)
    ]
    assert found == [[], ["limit"]]
    leaf = ft.Summary(ft.Schema(("x",), ("a", "b")), "b", 23, (("a", 3), ("b", 20)))
    found = [kinds(ft.Leaf(evolve(leaf, rows=n)), data, ft.CART(max_depth=0)) for n in (5, 2)]
    assert found == [[], ["count"]]


def test_j48_counts_cases_where_it_asks_for_enough_rows():
    columns = {"x": [1.0, 2.0], "y": ["a", "b"]}
    for options, expected in ({"counts": [5, 5]}, ["stop"]), ({"weights": [5, 5]}, []):
        assert kinds("a", ft.dataset(columns, **options), ft.J48(pruned=False)) == expected


@pytest.mark.parametrize("algorithm", [ft.ID3, ft.C45, ft.CART])
def test_ordered_levels_are_cut_in_their_order(algorithm):
    data = ft.dataset({"x": ["S", "M", "M", "L"], "y": list("abba")}, ordered={"x": SIZES})
    trees = [
        {"x": {("M", "L"): "b", "S": "a"}},
        {"x": {("S", "L"): "a", "M": "b"}},
        {"x": {"S": "a", "M": "b", "L": "a"}},
    ]
    assert [kinds(t, data, algorithm(max_depth=1)) for t in trees] == [[], *[["structure"]] * 2]


@pytest.mark.parametrize(("algorithm", "right"), [(ft.CART(), 3), (ft.J48(pruned=False), 1)])
def test_first_ties_fix_where_the_absent_levels_go(algorithm, right):
    data = ft.dataset({"x": ["XS", "XL"] * 2, "y": list("abab")}, ordered={"x": SIZES})
    schema = ft.Schema(("x",), ("a", "b"))
    leaves = tuple(ft.Leaf(ft.Summary(schema, k, 2, ((k, 2),))) for k in "ab")
    for n in range(1, 5):
        split = ft.Categories("x", (SIZES[:n], SIZES[n:]), 0, ordered=True)
        tree = ft.Node(split, leaves, ft.Summary(schema, "a", 4, (("a", 2), ("b", 2))))
        assert oracle.audit(tree, data, algorithm).ok
        assert oracle.audit(tree, data, algorithm, conventions=oracle.FUNCTREE).ok == (n == right)


@pytest.mark.parametrize(("weights", "median"), [(None, 3), ([1, 1, 1, 2], 4), ([3, 1, 1, 1], 1.5)])
def test_the_label_under_absolute_error_is_the_weighted_median(weights, median):
    data = table([1.0, 2.0, 4.0, 100.0], x="pppp", weights=weights)
    algorithm = ft.Regression(criterion="absolute_error")
    assert [v for v in (1, 1.5, 2, 3, 4, 26.75) if oracle.audit(v, data, algorithm).ok] == [median]


def test_poisson_forbids_a_branch_of_zeros_and_a_negative_target():
    poisson = ft.Regression(criterion="poisson")
    assert kinds(stump(0, 0, 4), table([0.0, 4.0], x=[0, 1]), poisson) == ["limit"]
    assert kinds(2, table([0.0, 4.0], x=[0, 1]), poisson) == []
    with pytest.raises(ft.DataError, match="below 0"):
        oracle.audit(0, table([-1.0, 1.0], x=[0, 1]), poisson)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_scikit_learns_trees_pass_under_their_own_criterion_alone(criterion):
    x, y, weights = random_table(0)
    data = ft.dataset(x, target=y, weights=weights)
    model = DecisionTreeRegressor(criterion=criterion, random_state=0).fit(x, y, weights)
    passes = [c for c in CRITERIA if oracle.audit(model, data, ft.Regression(criterion=c)).ok]
    assert passes == [criterion]


def test_an_imported_tree_keeps_each_error_under_its_own_name():
    x, y = [[0], [0], [0]], [1.0, 2.0, 6.0]
    median, mean = (
        oracle.from_sklearn(DecisionTreeRegressor(criterion=c).fit(x, y)).summary
        for c in CRITERIA[1:]
    )
    assert (median.label, median.absolute_error, median.squared_error) == (2, 5, 0)
    assert mean.deviance == pytest.approx(2 * sum(v * math.log(v / 3) for v in y))
    assert mean.squared_error == 0 and mean.absolute_error is None


@pytest.mark.parametrize("criterion", CRITERIA[1:])
def test_each_criterion_prunes_by_its_own_loss(criterion):
    data, algorithm = table([1.0, 3.0], x=[0, 1]), ft.Regression(criterion=criterion)
    saved = 2 if criterion == "absolute_error" else 2 * (math.log(1 / 2) + 3 * math.log(3 / 2))
    found = [kinds(stump(0, 1, 3), data, algorithm, alpha=saved * k) for k in (0.999, 1.001)]
    assert found == [[], ["pruning"]]


@pytest.mark.parametrize("criterion", CRITERIA[1:])
def test_the_shortlist_changes_no_report_under_the_other_criteria(criterion, monkeypatch):
    cases = []
    for seed in range(6):
        x, y, weights = random_table(seed, 30)
        x[x == 5] = np.nan
        data = ft.dataset(x, target=y, weights=weights / (seed % 2 + 1))
        cases.append((ft.to_dict(ft.grow(data, ft.Regression(max_depth=3))), data))

    def reports(fewest):
        monkeypatch.setattr(shortlist, "FEWEST_ROWS", fewest)
        return [
            oracle.audit(*case, ft.Regression(criterion=criterion, min_leaf=2)) for case in cases
        ]

    assert reports(1) == reports(math.inf)


@pytest.mark.parametrize("criterion", [*CRITERIA, "gini"])
def test_scikit_learns_monotone_trees_pass_and_its_free_ones_do_not(criterion):
    kind, algorithm = DecisionTreeRegressor, ft.Regression
    for seed in range(4):
        x, y, _ = random_table(seed)
        if criterion == "gini":
            kind, algorithm, y = DecisionTreeClassifier, ft.CART, y > 2
        data = ft.dataset(x, target=y)
        claim = algorithm(criterion=criterion, monotone={"x0": 1, "x1": -1, "x2": 1})
        bound = kind(criterion=criterion, monotonic_cst=[1, -1, 1], random_state=0).fit(x, y)
        assert oracle.audit(bound, data, claim).findings == ()
        assert "limit" in kinds(kind(criterion=criterion).fit(x, y), data, claim)
        assert not oracle.audit(bound, data, evolve(claim, monotone={})).ok
    with pytest.raises(ft.OptionError, match="clips"):
        oracle.audit(bound.set_params(monotonic_cst=[1, 0, 0]).fit(x, y), data, claim)


def test_a_monotone_cut_bounds_the_tests_below_it():
    data = table([0.0, 8.0, 10.0, 10.0], x=[0, 0, 1, 1], z=[0, 1, 0, 1])
    deeper, algorithm = {"z": {"<= 0": 0, "> 0": 8}}, ft.Regression(monotone={"x": 1})
    assert kinds(stump(0, 4, 10), data, algorithm) == []
    [finding] = oracle.audit(stump(0, deeper, 10), data, algorithm).findings
    assert finding.found == "branches of 0 and 8, where the bounds are none and 7"


@pytest.mark.parametrize(
    "change", [{"strength": 10}, {"costs": ((0, 1), (9, 0))}], ids=["shrunk", "decided"]
)
def test_a_relabelled_tree_gets_a_remark_and_its_counts_are_still_checked(change):
    schema = ft.Schema(("x",), ("a", "b"), **change)
    leaf = ft.Leaf(ft.Summary(schema, "b", 3, (("a", 2), ("b", 1))))
    report = oracle.audit(leaf, table("aab", x="ppp"), ft.CART(), probabilities=[[0, 1]] * 3)
    assert report.ok and "audit the tree as grown" in str(report)
    assert kinds(leaf, table("abb", x="ppp"), ft.CART()) == ["count"]


@pytest.mark.parametrize(
    ("options", "conventions", "claim"),
    [
        ({"max_features": 1}, {"max_features": 1}, {}),
        ({"max_features": 2}, {"max_features": 2}, {}),
        ({"max_features": "sqrt"}, {"max_features": "sqrt"}, {}),
        ({"class_weight": "balanced"}, {"class_weights": "balanced"}, {}),
        ({"class_weight": {0: 1, 1: 3}}, {"class_weights": {1: 3}}, {}),
        ({"min_samples_leaf": 0.1}, {"relative_sizes": True}, {"min_leaf": 0.1}),
    ],
    ids=str,
)
def test_a_scikit_learn_option_passes_once_it_is_stated(options, conventions, claim):
    x, y, _ = random_table(1)
    model = DecisionTreeClassifier(random_state=0, **options).fit(x, y := (y > 1).astype(int))
    judged = model, ft.dataset(x, target=y), ft.CART(**claim)
    assert not oracle.audit(*judged).ok
    assert oracle.audit(*judged, conventions=evolve(oracle.SKLEARN, **conventions)).findings == ()


def test_a_subset_of_features_excuses_neither_the_worst_of_two_nor_a_poor_threshold():
    data = table("aabb", x=[0, 1, 2, 3], z=[0, 1, 0, 1], w=[0, 0, 0, 1])
    for most, tree, expected in [
        (1, {"z": {"<= 0": "a", "> 0": "b"}}, []),
        (2, {"z": {"<= 0": "a", "> 0": "b"}}, ["split"]),
        (2, {"w": {"<= 0": "a", "> 0": "b"}}, []),
        (1, stump(0, "a", "b"), ["split"]),
    ]:
        conventions = Conventions(max_features=most)
        assert kinds(tree, data, ft.CART(max_depth=1), conventions=conventions) == expected


def test_where_ratio_is_said_to_pick_thresholds_gain_may_not():
    with pytest.raises(oracle.Counterexample):
        oracle.check(Builder(), ft.C45(), conventions=Conventions(threshold_by="ratio"))


@pytest.mark.parametrize(
    "options", [{"max_features": 0}, {"class_weights": {"a": 0}}, {"class_weights": 3}]
)
def test_a_convention_out_of_range_is_refused(options):
    with pytest.raises(ft.OptionError):
        Conventions(**options)


def test_a_stated_tolerance_covers_a_value_in_single_precision():
    data, conventions = table([-4.0, -4.0], x=[0, 1]), Conventions(tolerance=0.01)
    assert kinds(-4.00000008, data, ft.Regression()) == ["label"]
    assert kinds(-4.00000008, data, ft.Regression(), conventions=conventions) == []
    assert kinds(-4.1, data, ft.Regression(), conventions=conventions) == ["label"]


def test_a_value_beyond_any_float_is_a_finding():
    [finding] = oracle.audit(10**400, table([1.0], x=[0]), ft.Regression()).findings
    assert finding.found == "the value 1.00000e+400"


def test_a_feature_may_be_dropped_only_below_a_node_where_it_gained_nothing():
    conventions, tree = Conventions(drops_idle_features=True), stump(0, 1.5, 0)
    idle = table([0.0, 1.0, 2.0], x=[1, 0, 0], z=[0, 1, 0])
    useful = table([0.0, 1.0, 2.0], x=[1, 0, 0], z=[0, 0, 1])
    assert kinds(tree, idle, ft.Regression()) == ["stop"]
    assert kinds(tree, idle, ft.Regression(), conventions=conventions) == []
    assert kinds(tree, useful, ft.Regression(), conventions=conventions) == ["stop"]


def test_a_charge_for_the_search_is_refused():
    with pytest.raises(ft.OptionError, match="charge="):
        oracle.audit("a", table("a", x="p"), ft.CART(charge="all"))


def test_a_test_that_lies_on_a_monotone_bound_is_no_tie_with_a_worse_one():
    gap, algorithm = [None], ft.CART(monotone={"a": 1, "b": 1})
    columns = {"a": [0] * 29 + [1], "b": [*gap, *range(1, 23), *gap * 5, 28, *gap]}
    data = ft.dataset(columns, target=[i in (0, 18, 21, 28, 29) for i in range(30)])
    tree = ft.grow(data, algorithm)
    assert oracle.audit(tree, data, algorithm, conventions=oracle.FUNCTREE).findings == ()
