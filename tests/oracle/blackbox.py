"""Builders behind fit and predict, and what `check_estimator` makes of them.

For the faulty ones: python -m tests.oracle.blackbox
For false alarms:    python -m tests.oracle.blackbox 2000
"""

import sys
from functools import partial

from attrs import evolve
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import functree as ft
from functree import oracle
from functree.oracle.hunting.tables import GREEDY
from tests.oracle import faults, peer
from tests.oracle.builders import RandomTies


def as_rows(x):
    return [[None if cell != cell else cell for cell in row] for row in x.tolist()]


class Hidden:
    """Predicts by the builder's own rules, if it was written to, and else by those of its tree."""

    def __init__(self, builder):
        self.builder = builder

    def fit(self, x, y, sample_weight=None):
        names = [f"x{i}" for i in range(x.shape[1])]
        rows = [[*row, label] for row, label in zip(as_rows(x), y.tolist(), strict=True)]
        self.tree = self.builder(
            rows, names, None if sample_weight is None else sample_weight.tolist()
        )
        self.read = oracle.from_dict(self.tree, names=names)

    def predict(self, x):
        if self.builder.options.get("predict"):
            return [self.builder.predict(self.tree, row) for row in as_rows(x)]
        return [ft.predict(self.read, row) for row in as_rows(x)]


def checked(builder, **more):
    options = {k: v for k, v in builder.options.items() if k not in ("predict", "pruning")}
    options.setdefault("categories", not builder.algorithm.subsets)
    return oracle.check_estimator(partial(Hidden, builder), builder.algorithm, **options | more)


def runs():
    """The name of each run, what makes its estimator, its algorithm, and the options."""
    everything = {"categories": True, "missing": True, "weights": True}
    for plain in GREEDY:
        for limits in ({}, {"min_leaf": 2, "max_depth": 3}, {"min_split": 4, "min_gain": 0.125}):
            algorithm = evolve(plain, **limits)
            told = everything | {"weights": "min_split" not in limits}
            yield "random ties", partial(Hidden, RandomTies(algorithm)), algorithm, told
    for kind, claim, criteria in [
        (DecisionTreeClassifier, ft.CART, ["gini", "entropy"]),
        (DecisionTreeRegressor, ft.Regression, ["squared_error", "absolute_error", "poisson"]),
    ]:
        for criterion in criteria:
            for own, limits in [({}, {}), ({"max_leaf_nodes": 4}, {"max_leaves": 4})]:
                make = partial(kind, criterion=criterion, **own)
                yield "sklearn", make, claim(criterion=criterion, **limits), peer.options(criterion)


if __name__ == "__main__":
    for name, make, algorithm, told in runs() if sys.argv[1:] else ():
        passed = oracle.check_estimator(make, algorithm, examples=int(sys.argv[1]), **told)
        print(name, algorithm, str(passed).splitlines()[0], flush=True)
    for fault in () if sys.argv[1:] else faults.FAULTS:
        try:
            checked(fault())
            print("missed", fault.__name__, flush=True)
        except oracle.Counterexample:
            print("caught", fault.__name__, flush=True)
