import textwrap
from functools import partial
from importlib.metadata import version

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import functree as ft
from functree import oracle
from functree import sklearn as own
from tests.oracle import blackbox, faults


def failure(make, algorithm, **options):
    with pytest.raises(oracle.Counterexample) as raised:
        oracle.check_estimator(make, algorithm, **{"examples": 40} | options)
    return raised.value


@pytest.mark.parametrize("run", list(blackbox.runs()), ids=lambda run: f"{run[0]} {run[2]}")
def test_random_ties_raise_no_alarm(run):
    _, make, algorithm, told = run
    assert oracle.check_estimator(make, algorithm, examples=10, **told).tables > 5


@pytest.mark.parametrize(
    "algorithm", [ft.ID3(max_leaves=4), ft.C45(), ft.J48(), ft.CART(max_leaves=3)], ids=repr
)
def test_functrees_own_estimator_passes(algorithm):
    make = partial(own.TreeClassifier, algorithm, alpha=None)
    passed = oracle.check_estimator(make, algorithm, categories=True, missing=True, examples=15)
    assert passed.tables == 15 and "probabilities" not in passed.untested


@pytest.mark.parametrize(
    "fault",
    [
        faults.BranchesAreNotWeighted,
        faults.C45UsesTheGain,
        faults.LabelsALeafByItsFirstRow,
        faults.MissingValuesAlwaysGoRight,
        faults.DepthIsOffByOne,
        faults.PredictsTheMedian,
        faults.AnUnseenCategoryPredictsNone,
    ],
)
def test_a_hidden_mistake_is_caught_on_a_small_table(fault):
    with pytest.raises(oracle.Counterexample) as raised:
        blackbox.checked(fault(), examples=30)
    assert len(raised.value.sample.rows) <= 8


@pytest.mark.parametrize(
    ("options", "claim"),
    [
        ({"min_samples_leaf": 2}, ft.CART()),
        ({"max_depth": 2}, ft.CART(max_depth=3)),
        ({"max_leaf_nodes": 3}, ft.CART(max_leaves=4)),
        ({"max_leaf_nodes": 4}, ft.CART(max_leaves=3)),
        ({"max_depth": 2}, ft.CART(max_leaves=4)),
        ({}, ft.J48()),
    ],
    ids=str,
)
def test_a_false_claim_is_caught(options, claim):
    error = failure(partial(DecisionTreeClassifier, random_state=0, **options), claim, examples=8)
    assert error.report.findings[0].kind == "prediction"


class Certain(DecisionTreeClassifier):
    def fit(self, x, y):
        if len(set(y)) == 1:
            raise ValueError("it needs two classes")
        if (x == x[0]).all(axis=0).any():
            raise ZeroDivisionError
        return super().fit(x, y)

    def predict_proba(self, x):
        return np.eye(len(self.classes_))[self.predict(x)]


def test_every_fault_is_in_the_one_error_and_a_single_class_may_be_refused(capsys):
    error = failure(Certain, ft.CART())
    shares, crash = error.faults
    assert shares.report.findings[0].rule == "probabilities" and "Fault 2 of 2" in str(error)
    exec(textwrap.dedent(str(shares).split("To reproduce:")[1]), {"Certain": Certain})
    assert capsys.readouterr().out in ("[[1. 0.]]\n", "[[0. 1.]]\n")
    with pytest.raises(ZeroDivisionError):
        exec(textwrap.dedent(str(crash).split("To reproduce:")[1]), {"Certain": Certain})


def test_both_released_faults_of_imodels_are_found():
    imodels = pytest.importorskip("imodels")
    if version("imodels") != "3.0.4":
        pytest.skip("the faults are in imodels 3.0.4")
    found = failure(imodels.C45TreeClassifier, ft.C45(), examples=100).faults
    crashes = [fault for fault in found if fault.report.findings[0].kind == "crash"]
    assert any(len({row[0] for row in fault.sample.rows}) == 1 for fault in crashes)
    assert any(fault.report.findings[0].rule == "probabilities" for fault in found)


def test_an_estimator_that_never_predicts_is_not_said_to_be_wrong():
    class Mute:
        def fit(self, x, y):
            pass

    assert "check the adapter" in str(failure(Mute, ft.CART()))
