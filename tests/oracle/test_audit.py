import ast
import math
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from attrs import evolve

import functree as ft
from functree import oracle
from functree.oracle.checker import shortlist
from functree.oracle.hunting.tables import GREEDY, Tables
from tests.oracle.builders import Builder

XOR = ft.dataset({"u": list("ppqq"), "v": list("mnmn"), "y": list("abba")})
STEPS = ft.dataset({"x": [1.0, 2.0, 3.0, 4.0], "y": [0, 2, 10, 12]})


def kinds(*arguments, **options):
    return [finding.kind for finding in oracle.audit(*arguments, **options).findings]


def letters(**columns):
    return ft.dataset({name: list(cells) for name, cells in columns.items()})


@pytest.fixture
def loans(examples):
    return ft.read(examples / "loans.csv")


def test_a_finding_says_where_what_and_by_how_much():
    data = letters(k="ppqqrrss", f="uuuuuvvv", y="aaaabbbb")
    tree = ft.grow(data, ft.C45())
    [finding] = oracle.audit(tree, data, ft.ID3()).findings
    assert (finding.kind, finding.path) == ("split", ())
    assert finding.found == "a test of f (gain 0.548795)"
    assert finding.allowed == "a test of k (gain 1)"
    assert finding.margin == pytest.approx(1 - 0.548795, abs=1e-6)


@pytest.mark.parametrize("key", ["<= 1", "<= 1.5", "<= 1.999", "< 2", "< 1.001"])
def test_any_threshold_that_makes_the_same_partition_is_accepted(key):
    other = key.replace("<=", ">") if "=" in key else key.replace("<", ">=")
    data = ft.dataset({"x": [1.0, 2.0], "y": ["a", "b"]})
    assert oracle.audit({"x": {other: "b", key: "a"}}, data, ft.CART()).ok


def two_features(totals, *firsts):
    columns = {
        name: [
            side
            for n, first in zip(totals, counts, strict=True)
            for side in "l" * first + "r" * (n - first)
        ]
        for name, counts in zip("fg", firsts, strict=True)
    }
    return ft.dataset(columns | {"y": ["a"] * totals[0] + ["b"] * totals[1]})


def stumps(data):
    tables = (evolve(data, columns=(column,)) for column in data.columns)
    return [ft.grow(table, ft.ID3(max_depth=1)) for table in tables]


def test_gains_that_differ_only_in_floats_tie():
    data = two_features((3, 7), (0, 3), (1, 6))
    assert [kinds(tree, data, ft.ID3(max_depth=1)) for tree in stumps(data)] == [[], []]
    strict = [
        kinds(t, data, ft.ID3(max_depth=1), conventions=oracle.FUNCTREE) for t in stumps(data)
    ]
    assert strict == [[], ["split"]]


def test_a_gain_smaller_by_6e_14_loses_unless_a_tolerance_is_stated():
    data = two_features((2503, 3001), (1053, 1515), (941, 1378))
    better, worse = stumps(data)
    assert oracle.audit(better, data, ft.ID3(max_depth=1)).ok
    [finding] = oracle.audit(worse, data, ft.ID3(max_depth=1)).findings
    assert finding.margin == pytest.approx(6.2e-14, rel=0.01, abs=0)
    assert oracle.audit(worse, data, ft.ID3(max_depth=1), conventions=oracle.TEXTBOOK).ok


@pytest.mark.parametrize("algorithm", GREEDY, ids=repr)
def test_of_all_stumps_exactly_the_best_are_accepted(algorithm):
    algorithm, verdicts = evolve(algorithm, max_depth=1), set()
    builder = Builder(algorithm)
    tables = Tables(regression=builder.regression, weights="whole", max_rows=12, max_features=3)
    for sample in tables.seeded(25, 1):
        rows = [(r[:-1], r[-1], w) for r, w in zip(sample.rows, sample.weights, strict=True)]
        columns, builder.names, data = range(len(sample.names)), sample.names, sample.dataset()
        tests = [(c, test) for c in columns for test in builder.tests(rows, c)]
        if builder.pure(rows) or (builder.regression and not all(r[1] % 0.25 == 0 for r in rows)):
            continue

        def merit(test, how=builder.merit, rows=rows):
            return how(rows, list(test[1].values()))

        gains = [merit(test, builder.gain) for test in tests]
        leaders = [
            [t for t, g in zip(tests, gains, strict=True) if t[0] == c and g + 1e-12 >= top]
            for c in columns
            for top in [max((g for t, g in zip(tests, gains, strict=True) if t[0] == c), default=0)]
        ]
        bar = max((min(map(merit, tied)) for tied in leaders if tied), default=0)
        for column, test in tests:
            best = (column, test) in leaders[column] and merit((column, test)) + 1e-12 >= bar
            stump = builder.nested((rows, column, {k: (p, None, {}) for k, p in test.items()}))
            assert oracle.audit(stump, data, algorithm).ok == best, sample
            verdicts.add(best)
    assert verdicts == {True, False}


@pytest.mark.parametrize("algorithm", GREEDY, ids=repr)
def test_the_shortlist_changes_no_report(algorithm, monkeypatch):
    regression = isinstance(algorithm, ft.Regression)
    cases = []
    for i, sample in enumerate(Tables(regression=regression, weights=True).seeded(40, 2)):
        if i % 5 == 0:
            sample = evolve(sample, weights=[10.0 ** (7 * k % 40) for k in range(len(sample.rows))])
        data, limited = sample.dataset(), evolve(algorithm, min_leaf=i % 3)
        wrong = ft.grow(evolve(data, columns=data.columns[-1:], weights=None), limited)
        conventions = oracle.SKLEARN if i % 4 == 0 else oracle.FUNCTREE
        cases += [(tree, data, limited, conventions) for tree in (wrong, ft.grow(data, limited))]

    def reports(fewest):
        monkeypatch.setattr(shortlist, "FEWEST_ROWS", fewest)
        return [oracle.audit(tree, data, a, conventions=c) for tree, data, a, c in cases]

    assert reports(1) == (plain := reports(math.inf))
    assert {report.ok for report in plain} == {True, False}


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"weight": 14}, "count"),
        ({"counts": (("no", 5), ("yes", 10))}, "count"),
        ({"counts": (("yes", 9),)}, "count"),
        ({"label": "no"}, "label"),
    ],
)
def test_a_wrong_summary_is_found(loans, change, kind):
    tree = ft.grow(loans, ft.ID3())
    assert kinds(evolve(tree, summary=evolve(tree.summary, **change)), loans, ft.ID3()) == [kind]


@pytest.mark.parametrize("scale", [1e-140, 1, 1e150])
def test_a_wrong_mean_or_error_is_found_at_any_scale(scale):
    data = ft.dataset({"x": [1, 1], "y": [scale, 2 * scale]})
    right = ft.grow(data, ft.Regression()).summary
    assert kinds(ft.Leaf(right), data, ft.Regression()) == []
    for name, kind in (("label", "label"), ("squared_error", "count")):
        wrong = evolve(right, **{name: getattr(right, name) * (1 + 1e-8)})
        assert kinds(ft.Leaf(wrong), data, ft.Regression()) == [kind]


def test_empty_branches_need_their_convention_and_the_parents_label():
    data, allowed = letters(x="ppq", y="aab"), oracle.Conventions(empty_branches=True)
    for label, expected in (("a", []), (None, []), ("b", ["label"])):
        tree = {"x": {"p": "a", "q": "b", "r": label}}
        assert kinds(tree, data, ft.ID3(), conventions=allowed) == expected
        assert "structure" in kinds(tree, data, ft.ID3())


def test_max_leaves_must_be_met_filled_and_spent_on_the_best_tests():
    data = ft.dataset({"x": [1.0, 2.0, 3.0, 4.0], "y": [0, 1, 10, 14]})
    three = ft.Regression(max_leaves=3)
    left, right = {"x": {"<= 1": 0, "> 1": 1}}, {"x": {"<= 3": 10, "> 3": 14}}
    trees = [(0.5, right), (left, 12), (0.5, 12), (left, right)]
    found = [kinds({"x": {"<= 2": a, "> 2": b}}, data, three) for a, b in trees]
    assert found == [[], ["stop"], ["stop", "stop"], ["limit"]]


def test_under_max_leaves_either_of_two_tied_nodes_may_be_split():
    for p, q in (({"v": {"m": "a", "n": "b"}}, "a"), ("b", {"v": {"m": "b", "n": "a"}})):
        assert oracle.audit({"u": {"p": p, "q": q}}, XOR, ft.ID3(max_leaves=3)).ok


def test_pruning_that_stalls_above_the_minimum_is_found(loans):
    full = ft.grow(loans, ft.ID3())
    [finding] = oracle.audit(full, loans, ft.ID3(), alpha=7.5).findings
    assert finding.margin == pytest.approx(22.5 - 22.0643, abs=1e-4)
    assert oracle.audit(full, loans, ft.ID3(), alpha=7.28).ok


def test_over_pruning_is_unverified_without_the_full_tree():
    full, options = ft.grow(XOR, ft.ID3()), {"alpha": 1}
    assert kinds("a", XOR, ft.ID3(), full=full, **options) == ["pruning"]
    report = oracle.audit("a", XOR, ft.ID3(), **options)
    assert report.ok and len(report.unverified) == 1
    assert not oracle.audit("a", XOR, ft.ID3(), alpha=math.inf).unverified


def test_each_step_of_a_path_is_right_from_its_alpha_and_wrong_below_it():
    full = ft.grow(STEPS, ft.Regression())
    for before, step in pairwise(ft.pruning_path(full)):
        assert kinds(step.tree, STEPS, ft.Regression(), alpha=step.alpha, full=full) == []
        assert "pruning" in kinds(step.tree, STEPS, ft.Regression(), alpha=before.alpha, full=full)


def test_a_pruned_tree_must_be_part_of_the_full_one():
    other = ft.grow(evolve(XOR, columns=XOR.columns[::-1]), ft.ID3())
    assert kinds(other, XOR, ft.ID3(), alpha=0, full=ft.grow(XOR, ft.ID3())) == ["pruning"]


def test_predictions_and_probabilities_are_checked():
    data, tree = letters(x="pppq", y="aabb"), {"x": {"p": "a", "q": "b"}}
    shares = [[2 / 3, 1 / 3], {"a": 2 / 3, "b": 1 / 3}, np.array([2, 1]) / 3, {"b": 1}]
    assert kinds(tree, data, ft.ID3(), predictions="aaab", probabilities=shares) == []
    assert kinds(tree, data, ft.ID3(), predictions="aabb") == ["prediction"]
    for wrong in ([0.25, 0.75], {"c": 1}, [0, math.nan], None, [0, 1, 1]):
        assert kinds(tree, data, ft.ID3(), probabilities=[*shares[:3], wrong]) == ["prediction"]
    with pytest.raises(ft.DataError, match="3 values for 4 rows"):
        oracle.audit(tree, data, ft.ID3(), predictions="aaa")


def test_many_categories_are_verified_for_two_classes_and_unverified_for_three():
    random = np.random.default_rng(0)
    x = [f"c{i}" for i in random.integers(20, size=200)]
    for classes in (2, 3):
        data, algorithm = (
            ft.dataset({"x": x, "y": random.integers(classes, size=200)}),
            ft.CART(max_depth=1),
        )
        report = oracle.audit(ft.grow(data, algorithm), data, algorithm)
        assert report.ok and bool(report.unverified) == (classes == 3)


def test_a_chain_1500_deep_is_audited_at_the_default_recursion_limit():
    data = ft.dataset({"x": np.arange(1500.0), "y": ["a", "b"] * 750})
    report = oracle.audit(ft.to_dict(ft.grow(data, ft.CART())), data, ft.CART())
    assert report.ok and report.nodes == 2999


@pytest.mark.parametrize(
    ("tree", "says"),
    [
        ({"uu": {"p": "a", "q": "b"}}, "did you mean 'u'"),
        ({"y": {"a": "a", "b": "b"}}, "which is the target"),
        ({"u": {"p": "a"}}, "no branch for u = q"),
        ({"u": {("p", "q"): "a", "q": "b"}}, "'q' more than once"),
        ({"u": {(): "a", "q": "b"}}, "an empty group"),
        ({"u": {"p": [], "q": "b"}}, "give a label"),
        (oracle.from_dict({"u": {"<= 1": "a", "> 1": "b"}}), "which is categorical"),
    ],
)
def test_a_test_that_does_not_fit_the_data_is_a_finding(tree, says):
    assert says in str(oracle.audit(tree, XOR, ft.ID3(), alpha=0, predictions="abba"))


def test_the_checker_imports_nothing_that_grows_measures_or_prunes():
    folder, pending, seen = (
        Path(oracle.__file__).parent,
        ["functree.oracle.checker.auditing"],
        set(),
    )
    while pending:
        path = folder.joinpath(*pending.pop().split(".")[2:]).with_suffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                inside = node.module == "functree.oracle.checker"
                names = {f"{node.module}.{n.name}" for n in node.names} if inside else {node.module}
                pending += [name for name in names - seen if name.startswith("functree.oracle")]
                seen |= names
    seen.discard("functree.kernels.types")  # which only names the types of arrays
    layers = {name.split(".")[1] for name in seen if name.startswith("functree.")}
    assert layers <= {"oracle", "values", "data", "explaining"}  # no kernels, growing or measures
