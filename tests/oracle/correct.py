"""Correct builders, on which `check` must raise no alarm.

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
                told |= {"missing": peer.VERSION >= (1, 9)}
                yield (
                    "sklearn",
                    peer.builder(algorithm),
                    algorithm,
                    told | {"predict": peer.predict},
                )
                if peer.VERSION >= (1, 10):
                    told |= {"categories": True, "classes": 2}
                    yield "sklearn categories", peer.builder(algorithm), algorithm, told
    for algorithm in (ft.J48(pruned=False), ft.J48(pruned=False, min_leaf=1)):
        for weights in (False, True):
            told = {"weights": weights, "conventions": oracle.FUNCTREE, "predict": ft.predict}
            yield "functree", own(algorithm), algorithm, EVERYTHING | told


if __name__ == "__main__":
    for name, build, algorithm, told in runs():
        if sys.argv[2:] != ["pruning"]:
            told.pop("pruning", None)
        print(name, algorithm, oracle.check(build, algorithm, examples=int(sys.argv[1]), **told))
