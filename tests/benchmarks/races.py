"""What is timed beside which peers, and the least ratio that we accept. A seed draws the sizes."""

from functools import partial as p
from itertools import product
from typing import NamedTuple

import numpy as np

import functree as ft
from tests.benchmarks import contenders as c
from tests.benchmarks.tables import REAL, drawn, real

ENTROPY = ft.CART(criterion="entropy")
ALGORITHMS = {"entropy": ENTROPY, "Gini": ft.CART(), "gain ratio": ft.C45()}


class Race(NamedTuple):
    """`contenders(*table())` gives a job for functree and for each peer."""

    name: str
    table: object
    contenders: object
    floor: float


def races(seed):
    random = np.random.default_rng(seed)

    def between(low, high):
        return int(float(f"{np.exp(random.uniform(np.log(low), np.log(high))):.2g}"))

    def race(work, contenders, rows, columns, floor=2, kind="numbers", classes=(2, 5), **options):
        rows, columns, classes = between(*rows), between(*columns), classes and between(*classes)
        table = p(drawn, kind, rows, columns, classes, int(random.integers(1 << 30)), **options)
        return Race(f"{work}, {rows:,} × {columns}", table, contenders, floor)

    def tree(work, algorithm, *sizes, weights=False, **options):
        if isinstance(algorithm, ft.Regression):
            options["classes"] = 0
        return race(f"tree: {work}", p(c.trees, algorithm, weights=weights), *sizes, **options)

    few, some, many = (4, 12), (8, 40), (50_000, 200_000)
    for name, algorithm in {**ALGORITHMS, "regression": ft.Regression()}.items():
        yield tree(name, algorithm, (15, 60), few, floor=1.5)
        yield tree(name, algorithm, (100, 1000), few)
        yield tree(name, algorithm, (2000, 20_000), some)
        yield tree(name, algorithm, many, some)
    yield tree("entropy", ENTROPY, (1_000_000, 2_000_000), (4, 8))
    yield tree("entropy", ENTROPY, (1000, 5000), (400, 1000))
    for rows in (300, 3000), many:
        yield tree("entropy, weights", ENTROPY, rows, some, weights=True)
        yield tree("regression, weights", ft.Regression(), rows, some, weights=True)
        yield tree("gain ratio, weights", ft.C45(), rows, some, weights=True)
        yield tree("regression, missing values", ft.Regression(), rows, some, missing=0.1)
        yield tree("Gini, missing values", ft.CART(), rows, some, missing=0.1)
        yield tree("entropy, codes", ENTROPY, rows, some, kind="codes")
        yield tree("entropy, text", ENTROPY, rows, some, kind="text")
    yield tree("Gini, sparse 0 and 1", ft.CART(), (2000, 20_000), (50, 500), kind="sparse")
    for limit in {"max_leaves": 32}, {"max_depth": 4}:
        algorithm = ft.CART(criterion="entropy", **limit)
        yield tree("{}={}".format(*dict(limit).popitem()), algorithm, (100_000, 100_000), some)
    for criterion in "absolute_error", "poisson":
        yield tree(criterion, ft.Regression(criterion=criterion), (2000, 20_000), few)
    for i in random.choice(len(REAL), 5, replace=False):
        *source, classes = REAL[i]
        contenders = p(c.trees, ENTROPY if classes else ft.Regression())
        yield Race("tree: {1} ({2})".format(*source), p(real, *source), contenders, 2)

    for name, classes in ("classes", (2, 5)), ("regression", 0):
        for rows in (500, 1500), (3000, 15_000), (30_000, 100_000):
            yield race(f"forest of 100: {name}", c.forests, rows, (8, 16), classes=classes)
    yield race("forest of 100: classes", c.forests, (2000, 5000), (200, 500))
    yield race("forest of 100: sparse 0 and 1", c.forests, (2000, 5000), (50, 200), kind="sparse")
    for rows in (1000, 5000), many:
        yield race("predict_many: a tree", p(c.predicting, c.trees), rows, some)
    for rows in (500, 2000), (10_000, 30_000):
        yield race("predict_many: a forest", p(c.predicting, c.forests), rows, some)
    yield race("predict: one row", c.one_row, (10_000, 10_000), some, floor=5)
    yield race("pruning_path: classes", c.paths, (10_000, 50_000), some, floor=1)
    yield race("pruning_path: regression", c.paths, (1000, 10_000), few, floor=1, classes=0)
    yield race("pickling a forest", c.pickling, (2000, 20_000), some, floor=1)
    yield race("loading a forest", c.loading, (5000, 15_000), some, floor=0.5)
    for kind, rows in product(["numbers", "text"], [(1000, 5000), many]):
        yield race(f"J48: {kind}", c.j48, rows, some, floor=10, kind=kind)
    yield race("fit", c.fitting, (2000, 20_000), some, floor=20)
    yield race("command", c.commands, (1000, 1000), some, floor=5)
