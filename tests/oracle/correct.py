"""Correct builders, on which `check` and `survey` must raise no alarm.

For a longer run than the tests make: python -m tests.oracle.correct 2000 [pruning]
"""

import sys

from attrs import evolve

import functree as ft
from functree import oracle
from functree.oracle.hunting.tables import GREEDY
from tests.oracle import peer
from tests.oracle.builders import RandomTies

LIMITS = [{}, {"min_leaf": 2, "max_depth": 3}, {"min_split": 4, "min_gain": 0.125}]
EVERYTHING = {"numbers": True, "categories": True, "missing": True}


class ByRatio(RandomTies):
    threshold_merit = RandomTies.merit


def own(algorithm):
    def build(rows, names, weights=None, alpha=None):
        text = [n for i, n in enumerate(names) if not any(isinstance(r[i], float) for r in rows)]
        numbers = [name for name in names if name not in text]
        data = ft.dataset(rows, names=names, numeric=numbers, categorical=text, weights=weights)
        tree = ft.grow(data, algorithm)
        return tree if alpha is None else ft.prune(tree, alpha=alpha, loss=algorithm.criterion)

    return build


def runs():
    """The name of each run, with a builder, its algorithm and what `check` is told."""
    for plain in GREEDY:
        for limits in [*LIMITS, {"max_leaves": 4}]:
            algorithm = evolve(plain, **limits)
            told = {"weights": "min_split" not in limits}
            told |= {} if limits else {"pruning": algorithm.criterion}
            strict = {"conventions": oracle.FUNCTREE, "predict": ft.predict, "unseen": True}
            yield "functree", own(algorithm), algorithm, EVERYTHING | told | strict
            if limits in LIMITS:
                yield "random ties", RandomTies(algorithm), algorithm, EVERYTHING | told
            if algorithm.subsets:
                told |= {"missing": True}
                yield (
                    "sklearn",
                    peer.builder(algorithm),
                    algorithm,
                    told | {"predict": peer.predict},
                )
                told |= {"categories": True, "classes": 2}
                yield "sklearn categories", peer.builder(algorithm), algorithm, told
    for criterion in ("absolute_error", "poisson"):
        algorithm = ft.Regression(criterion=criterion)
        yield "sklearn", peer.builder(algorithm), algorithm, peer.options(criterion)
        yield "functree", own(algorithm), algorithm, EVERYTHING | {"weights": True}
    for algorithm in (ft.CART(monotone={"x0": 1}), ft.Regression(monotone={"x0": -1})):
        yield "functree", own(algorithm), algorithm, EVERYTHING | {"weights": True}
    for option, stated, algorithm in [
        ({"max_features": 2}, {"max_features": 2}, ft.CART()),
        ({"class_weight": "balanced"}, {"class_weights": "balanced"}, ft.CART()),
        ({}, {"relative_sizes": True}, ft.CART(min_leaf=0.2)),
    ]:
        told = {"conventions": evolve(oracle.SKLEARN, **stated)}
        yield f"sklearn {stated}", peer.builder(algorithm, **option), algorithm, told
    told = {"conventions": oracle.Conventions(threshold_by="ratio")}
    yield "random ties by ratio", ByRatio(ft.C45()), ft.C45(), EVERYTHING | told
    for algorithm in (ft.J48(pruned=False), ft.J48(pruned=False, min_leaf=1)):
        for weights in (False, True):
            told = {"weights": weights, "conventions": oracle.FUNCTREE, "predict": ft.predict}
            yield "functree", own(algorithm), algorithm, EVERYTHING | told


if __name__ == "__main__":
    for name, build, algorithm, told in runs():
        if sys.argv[2:] != ["pruning"]:
            told.pop("pruning", None)
        survey = oracle.survey(build, algorithm, examples=int(sys.argv[1]), **told)
        print(name, algorithm, str(survey).splitlines()[0] if survey else survey, flush=True)
