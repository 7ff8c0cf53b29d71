import re

import pytest

import functree as ft
from functree import oracle
from functree.oracle.hunting.tables import Tables, traits
from tests.oracle import faults
from tests.oracle.builders import Builder


def surveyed(builder, examples=60, **options):
    return oracle.survey(builder, builder.algorithm, examples=examples, **builder.options | options)


def kinds(survey):
    return [fault.report.findings[0].kind for fault in survey.faults]


class ThreeFaults(
    faults.BranchesAreNotWeighted, faults.LabelsALeafByItsFirstRow, faults.SplitsPureNodes
):
    pass


def test_three_independent_faults_show_in_one_run_with_the_harmless_one_last():
    survey = surveyed(ThreeFaults())
    assert kinds(survey) == ["label", "split", "stop"] and not survey
    assert all(len(fault.sample.rows) <= 6 for fault in survey.faults)
    assert re.search(r"label +labels of leaves +FAILED on \d+ of 60", str(survey))
    assert re.search(r"crash +running to the end +passed on 60", str(survey))
    assert "2 of 5 checks passed" in str(survey)


@pytest.mark.parametrize(
    "fault",
    [faults.SkipsTheLastFeature, faults.DropsRowsWithMissingValues, faults.TheMidpointRoundsUp],
)
def test_a_mistake_with_several_symptoms_is_one_fault(fault):
    assert len(surveyed(fault()).faults) == 1


def test_crashes_on_different_lines_are_different_faults():
    def build(rows, names):
        if len(rows) == 1:
            raise ValueError("short")
        if len(names) == 4:
            raise ValueError("wide")
        return Builder(ft.ID3())(rows, names)

    assert kinds(oracle.survey(build, ft.ID3(), examples=40)) == ["crash", "crash"]


def test_a_kind_of_finding_can_be_ignored_and_is_then_untested():
    survey = surveyed(ThreeFaults(), ignore=["label", "stop"])
    assert kinds(survey) == ["split"] and "labels of leaves" in survey.coverage.untested
    assert faults.checked(faults.SplitsPureNodes(), ignore="stop", examples=20).tables == 20
    with pytest.raises(ft.OptionError, match="did you mean 'label'"):
        surveyed(ThreeFaults(), ignore="labels")


def test_a_builder_may_decline_a_table_but_not_all_of_them():
    def build(rows, names, fewest=2):
        if len({row[-1] for row in rows}) < fewest:
            raise oracle.Declined
        return Builder(ft.ID3())(rows, names)

    passed = oracle.check(build, ft.ID3(), examples=40)
    assert passed.declined and passed.tables + passed.declined == 40
    with pytest.raises(ft.OptionError, match="every table was declined"):
        oracle.check(lambda rows, names: build(rows, names, 9), ft.ID3(), examples=5)


@pytest.mark.parametrize(
    ("fault", "stated"),
    [
        (faults.StopsAtZeroGainUnannounced, {"zero_gain": "stop"}),
        (faults.RatioPicksTheThreshold, {"threshold_by": "ratio"}),
        (faults.LabelsALeafByItsFirstRow, None),
    ],
)
def test_the_convention_under_which_a_fault_vanishes_is_named(fault, stated):
    [found] = surveyed(fault()).faults
    assert found.excuse == (stated and oracle.Conventions(**stated))
    assert (f"conventions=oracle.{found.excuse}." in found.account) == bool(stated)


def test_a_pass_says_what_went_untested():
    builder = Builder(ft.CART(max_depth=2))
    passed = oracle.check(
        builder, builder.algorithm, weights=True, predict=builder.predict, examples=5
    )
    assert passed.untested == ("categories", "missing values", "pruning", "counts")
    assert "untested: categories, missing values" in str(passed)


def test_an_adapter_that_always_raises_is_named_with_its_file_and_line():
    def adapter(rows, names):
        return rows.to_tree()

    with pytest.raises(oracle.Counterexample, match="check the adapter") as raised:
        oracle.check(adapter, ft.CART())
    assert f"{__file__}, line {adapter.__code__.co_firstlineno + 1}" in str(raised.value)
    assert "Not CART" not in str(raised.value)


def test_rules_written_as_code_without_escaping_fail():
    class WritesCode(Builder):
        def groups(self, rows, column):
            return {eval(f"'{key}'"): part for key, part in super().groups(rows, column).items()}

    [fault] = surveyed(WritesCode(ft.ID3())).faults
    assert {row[0] for row in fault.sample.rows} & {"it's", "D:\\"}


def test_the_most_ordinary_values_that_show_a_fault_are_preferred():
    def build(rows, names):
        values = sorted({row[0] for row in rows})
        if len(values) > 1 and not values[0] <= (values[0] + values[1]) / 2 < values[1]:
            raise RecursionError
        return Builder(ft.CART())(rows, names)

    for seed in range(4):
        with pytest.raises(oracle.Counterexample) as raised:
            oracle.check(build, ft.CART(), seed=seed)
        assert traits(raised.value.sample) == {"awkward numbers"}


def test_a_builder_that_samples_its_thresholds_beyond_twenty_values_fails():
    class Samples(Builder):
        def neighbours(self, values):
            return super().neighbours(values)[:: 3 if len(values) > 20 else 1]

    with pytest.raises(oracle.Counterexample) as raised:
        faults.checked(Samples(ft.CART(max_depth=1)), extremes=False)
    assert len(raised.value.sample.rows) == 21


def test_extremes_has_three_levels():
    seen = [
        set().union(*map(traits, Tables(missing=False, extremes=level).seeded(100, 0)))
        for level in (False, "ordinary", True)
    ]
    awkward = {"awkward numbers", "awkward text"}
    assert seen == [set(), awkward, {*awkward, "extreme numbers"}]


def test_messages_number_rows_as_printed_and_leave_out_what_was_not_tried():
    class Strict(faults.PredictsWithAStrictComparison):
        def __call__(self, rows, names):
            self.names, data = names, ft.dataset(rows, names=names, numeric=names)
            return ft.grow(data, self.algorithm)

        def predict(self, tree, row):
            return "b" if row == [1.0] else ft.predict(tree, row)

    with pytest.raises(oracle.Counterexample) as raised:
        faults.checked(Strict(), extremes=False)
    account, rows = raised.value.account, raised.value.sample.rows
    number = [row[0] for row in rows].index(1.0) + 1
    assert f"for row {number}, " in account and re.search(rf"\n  {number} +1\.0 ", account)
    assert "missing" not in account and "unseen" not in account


def test_a_threshold_with_one_branch_says_which_is_missing():
    data = ft.dataset({"x0": [0.0, 1.0], "y": ["b", "a"]})
    assert "'>' branch is missing" in str(oracle.audit({"x0": {"<= 0.0": "b"}}, data, ft.CART()))


@pytest.mark.parametrize(
    ("other", "algorithm"),
    [
        (faults.MinSplitIsExclusive, ft.ID3(min_split=2)),
        (faults.CutsCategoriesAtCommas, ft.ID3()),
        (faults.StopsAtZeroGainUnannounced, ft.ID3()),
    ],
)
def test_a_wrong_choice_of_tests_hides_no_other_fault(other, algorithm):
    both = type("Both", (faults.BranchesAreNotWeighted, other), {})
    assert len(surveyed(both(algorithm)).faults) == 2


def test_a_limit_that_no_table_reaches_is_untested():
    def untested(depth):
        algorithm = ft.ID3(max_depth=depth)
        return oracle.check(Builder(algorithm), algorithm, examples=60).untested

    assert "max_depth (no table reaches it)" in untested(4)
    assert untested(1) == tuple(name for name in untested(4) if "max_depth" not in name)


def test_some_tables_are_all_but_pure():
    labels = ([row[-1] for row in sample.rows] for sample in Tables().seeded(100, 0))
    assert any(0.95 <= own.count(own[0]) / len(own) < 1 for own in labels)


@pytest.mark.parametrize("algorithm", [ft.CART(min_leaf=20), ft.CART(min_split=100)], ids=repr)
def test_tables_are_large_enough_for_a_limit(algorithm):
    assert oracle.survey(Builder(algorithm), algorithm, examples=20).ok
    assert not oracle.survey(Builder(ft.CART(max_depth=0)), algorithm, examples=20).ok


def test_a_limit_beyond_any_table_is_refused():
    with pytest.raises(ft.OptionError, match="min_leaf up to 100"):
        oracle.check(Builder(ft.CART()), ft.CART(min_leaf=101))
