"""What is timed beside which peer, and the least ratio that we accept."""

from functools import partial as p

import functree as ft
from tests.benchmarks import contenders as c
from tests.benchmarks.tables import codes, numbers

ENTROPY = ft.CART(criterion="entropy")
LARGE, CODES = p(numbers, 200_000), p(codes, 500_000)


def _numeric(table, algorithm=ENTROPY, *, floor, ydf=None, shape="array"):
    depth = {"max_depth": algorithm.max_depth}
    peers = {}
    if floor:
        job = p(c.sklearn, table, criterion=algorithm.criterion, shape=shape, **depth)
        peers["scikit-learn"] = job, floor
    if ydf:
        peers["YDF"] = p(c.ydf, table, **depth), ydf
    return p(c.functree, table, algorithm, shape=shape), peers


def _coded(algorithm):
    ours = p(c.functree, CODES, algorithm, categorical=True)
    return ours, {"scikit-learn": (p(c.sklearn, CODES), 5)}


def _text(shape, *peers):
    jobs = {"scikit-learn": c.sklearn, "YDF": c.ydf}
    ours = p(c.functree, CODES, ENTROPY, shape=shape)
    return ours, {peer: (p(jobs[peer], CODES, shape=shape), 2) for peer in peers}


def _predicting(rows, floor, **options):
    theirs = p(c.sklearn_predict, LARGE, rows=rows)
    return p(c.functree_predict, LARGE, rows=rows, **options), {"scikit-learn": (theirs, floor)}


def _command(table, folds, alphas):
    theirs = p(c.command, table, script=(folds, alphas))
    return p(c.command, table), {"pandas + scikit-learn": (theirs, 2)}


RACES = {
    "200k × 20, depth 8": _numeric(
        LARGE, ft.CART(criterion="entropy", max_depth=8), floor=5, ydf=2
    ),
    "200k × 20, fully grown": _numeric(LARGE, floor=5, ydf=2),
    "200k × 20, 7 classes": _numeric(p(LARGE, classes=7), floor=5, ydf=2),
    "200k × 20, ID3": _numeric(LARGE, ft.ID3(), floor=5),
    "200k × 20, Gini": _numeric(LARGE, ft.CART(), floor=5),
    "200k × 20, Regression": _numeric(p(LARGE, classes=0), ft.Regression(), floor=5),
    "200k × 20, 10% missing": _numeric(p(LARGE, missing=0.1), floor=5),
    "200k × 20, from dicts": _numeric(LARGE, floor=2, shape="dicts"),
    "200k × 20, from pandas": _numeric(LARGE, floor=5, shape="pandas"),
    "200k × 20, from Polars": _numeric(LARGE, floor=5, shape="polars"),
    "5,000 × 300": _numeric(p(numbers, 5000, 300), floor=None, ydf=2),
    "500k × 20 codes, ID3": _coded(ft.ID3()),
    "500k × 20 codes, C45": _coded(ft.C45()),
    "500k × 20 text, CART, pandas": _text("pandas text", "scikit-learn", "YDF"),
    "500k × 20 text, CART, Polars": _text("polars text", "scikit-learn"),
    "500k × 20 text, CART, byte arrays": _text("bytes", "YDF"),
    "J48, 200k × 20": (p(c.functree, LARGE, ft.J48()), {"Weka": (p(c.weka, LARGE), 2)}),
    "J48, 500k × 20 codes": (
        p(c.functree, CODES, ft.J48(), categorical=True),
        {"Weka": (p(c.weka, CODES, text=True), 2)},
    ),
    "1,000 × 20": _numeric(p(numbers, 1000), floor=2),
    "30 × 5": _numeric(p(numbers, 30, 5), floor=1),
    "15 × 5": _numeric(p(numbers, 15, 5), floor=1),
    "fit, 50k × 20": (
        p(c.functree_fit, p(numbers, 50_000)),
        {"GridSearchCV": (p(c.grid_search, p(numbers, 50_000)), 20)},
    ),
    "predict_many, 200k rows": _predicting(200_000, 1),
    "predict_many, a tree's first call": _predicting(200_000, 1, fresh=True),
    "predict, one row": _predicting(1, 5),
    "forest of 100, 50k × 20": (
        p(c.functree_forest, p(numbers, 50_000)),
        {"scikit-learn": (p(c.sklearn_forest, p(numbers, 50_000)), 1)},
    ),
    "command, 1,000-row CSV": _command(p(numbers, 1000), folds=10, alphas=12),
    "command, 100 MB CSV": _command(p(numbers, 520_000), folds=2, alphas=1),
    "untuned: 20k × 60, 4 classes, Gini": _numeric(
        p(numbers, 20_000, 60, classes=4, seed=7), ft.CART(), floor=2
    ),
    "untuned: 1M × 5": _numeric(p(numbers, 1_000_000, 5, seed=8), floor=2, ydf=2),
    "untuned: 3,000 × 8, Regression": _numeric(
        p(numbers, 3000, 8, classes=0, seed=9), ft.Regression(), floor=2
    ),
}
