import subprocess
import sys
import textwrap
from functools import cache

import pytest

import functree as ft
from functree import oracle
from tests.oracle import correct, faults
from tests.oracle.builders import Builder


@cache
def shown_by(fault):
    builder = fault()
    return builder, caught(builder)


def caught(builder, **options):
    with pytest.raises(oracle.Counterexample) as raised:
        faults.checked(builder, **options)
    return raised.value


@pytest.mark.parametrize("fault", faults.FAULTS, ids=lambda fault: fault.__name__)
def test_each_mistake_is_caught_on_a_small_table_with_code_that_reproduces_it(fault):
    builder, error = shown_by(fault)
    assert len(error.sample.rows) <= (12 if fault is faults.GainsAreRounded else 8)
    if fault is not faults.TiesFollowAHiddenSeed:
        code = textwrap.dedent(str(error).split("To reproduce:")[1])
        crashed = error.report.findings[0].kind == "crash"
        with pytest.raises(
            (ArithmeticError, KeyError, RecursionError) if crashed else AssertionError
        ):
            exec(code, {"build": builder, "predict": builder.predict})


@pytest.mark.parametrize(
    "fault",
    [fault for fault in faults.FAULTS if "Ties" not in fault.__name__],
    ids=lambda f: f.__name__,
)
def test_without_the_mistake_the_same_table_passes(fault):
    builder = Builder(fault.algorithm)
    sample = shown_by(fault)[1].sample
    weights = sample.weights and list(sample.weights)
    tree = builder([list(row) for row in sample.rows], list(sample.names), weights)
    assert oracle.audit(tree, sample.dataset(), fault.algorithm).ok


@pytest.mark.parametrize("run", list(correct.runs()), ids=lambda run: f"{run[0]} {run[2]}")
def test_a_correct_builder_raises_no_alarm(run):
    _, build, algorithm, told = run
    examples = 5 if "pruning" in told else 15
    assert oracle.check(build, algorithm, examples=examples, **told).tables == examples


def test_a_stated_convention_excuses_what_it_describes_and_nothing_else():
    stop = oracle.Conventions(zero_gain="stop")
    assert faults.checked(faults.StopsAtZeroGainUnannounced(), conventions=stop, examples=100)
    assert caught(Builder(ft.ID3()), conventions=stop).report.findings[0].kind == "stop"
    assert caught(faults.SkipsTheLastFeature(), conventions=oracle.TEXTBOOK)


def test_a_tree_that_depends_on_the_order_of_the_rows_breaks_a_relation():
    class FirstSubsetSeen(Builder):
        def label(self, rows):
            counts = self.counts(rows)
            return max(sorted(counts), key=counts.get)

    error = caught(
        FirstSubsetSeen(ft.CART()), conventions=oracle.FUNCTREE, numbers=False, categories=True
    )
    assert "the same tree as before" in str(error)


def test_the_same_seed_gives_the_same_counterexample():
    assert str(caught(faults.ID3UsesTheRatio())) == str(caught(faults.ID3UsesTheRatio()))


def test_a_builder_may_change_the_lists_that_it_is_given():
    def build(rows, names):
        tree = Builder(ft.ID3())(rows, names)
        rows.clear()
        names.clear()
        return tree

    assert oracle.check(build, ft.ID3(), examples=20).tables == 20


@pytest.mark.parametrize("answer", [None, [], {}, {"x0": 1}, {"y": {"p": "a"}}, object()])
def test_an_answer_that_is_no_tree_is_a_finding(answer):
    with pytest.raises(oracle.Counterexample):
        oracle.check(lambda rows, names: answer, ft.ID3())


@pytest.mark.parametrize(
    "options",
    [{"examples": 0}, {"categories": False}, {"pruning": "squared_error"}, {"conventions": "weka"}],
)
def test_bad_options_are_refused_and_not_blamed_on_the_builder(options):
    with pytest.raises(ft.OptionError):
        oracle.check(Builder(ft.ID3()), ft.ID3(), **options)


def test_only_the_strategies_need_an_optional_package():
    code = """
        import inspect, sys
        sys.modules["hypothesis"] = sys.modules["sklearn"] = None
        import functree as ft
        from functree import oracle
        from tests.oracle.builders import Builder
        print(oracle.check(Builder(ft.ID3()), ft.ID3(), examples=3), oracle.laws.__name__)
        inspect.getmembers(oracle)  # as `help` does
        try:
            oracle.strategies
        except ft.FunctreeError as error:
            print(error)
    """
    said = subprocess.check_output([sys.executable, "-c", textwrap.dedent(code)], text=True)
    assert "no fault found in 3 tables" in said and ".[oracle]" in said
