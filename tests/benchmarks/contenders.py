"""Each function takes a data frame and a target, and gives functree's job and its peers'.

A job goes from the frame to a usable model. scikit-learn takes text as pandas' category codes.
"""

import atexit
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
from attrs import evolve
from sklearn import ensemble, model_selection, tree

import functree as ft
from tests.benchmarks.timing import ENOUGH_SECONDS, Job
from tests.growing import weka

CORES = os.process_cpu_count()
FOLDS = 10


def _is_regression(y):
    return y.dtype.kind == "f" or len(np.unique(y)) > 100


def _coded(x):
    text = x.select_dtypes(exclude=["number", "bool"]).columns
    if not len(text):
        return lambda frame: frame
    return lambda frame: frame.assign(**{name: frame[name].factorize()[0] for name in text})


def _ydf(x, y, weights=None, **options):
    """Nothing, unless YDF_PYTHON names a Python that has it. Given rows, the job predicts them."""
    if not (python := os.environ.get("YDF_PYTHON")):
        return {}
    frame = x.assign(_label=y, **{} if weights is None else {"_weight": weights})
    options |= {
        "label": "_label",
        "task": "REGRESSION" if _is_regression(y) else "CLASSIFICATION",
        "weights": None if weights is None else "_weight",
        "min_examples": 1,
        "num_threads": CORES,
    }

    def run(new=None):
        command = [python, Path(__file__).with_name("yggdrasil.py")]
        request = pickle.dumps((frame, options, new, ENOUGH_SECONDS))
        return subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True).stdout

    return {"YDF": Job(run, clock=float)}


def trees(algorithm, x, y, *, weights=False):
    criterion, depth, leaves = algorithm.criterion, algorithm.max_depth, algorithm.max_leaves
    y = np.abs(y) if criterion == "poisson" else y
    w = np.random.default_rng(0).uniform(0.2, 3, len(y)) if weights else None
    kind = tree.DecisionTreeRegressor if _is_regression(y) else tree.DecisionTreeClassifier
    model, coded = (
        partial(kind, criterion=criterion, max_depth=depth, max_leaf_nodes=leaves),
        _coded(x),
    )
    jobs = {
        "functree": Job(lambda: ft.grow(ft.dataset(x, target=y, weights=w), algorithm), ft.leaves),
        "scikit-learn": Job(lambda: model().fit(coded(x), y, sample_weight=w)),
    }
    if criterion in ("absolute_error", "poisson"):
        return jobs
    options = {"growing_strategy": "BEST_FIRST_GLOBAL", "max_num_nodes": leaves} if leaves else {}
    return jobs | _ydf(
        *(x, y, w),
        num_trees=1,
        num_candidate_attributes=-1,
        bootstrap_training_dataset=False,
        compute_oob_performances=False,
        max_depth=depth + 1 if depth else -1,  # it counts the root as 1
        **options,
    )


def _all_leaves(forest):
    return [leaf for each in forest.trees for leaf in ft.leaves(each)]


def forests(x, y):
    """All score out of bag, and draw as many features as functree does."""
    regression = _is_regression(y)
    algorithm = ft.Regression() if regression else ft.CART()
    kind = ensemble.RandomForestRegressor if regression else ensemble.RandomForestClassifier
    draws = x.shape[1] if regression else int(x.shape[1] ** 0.5)
    return {
        "functree": Job(
            lambda: ft.forest(ft.dataset(x, target=y), algorithm),
            _all_leaves if len(y) <= 20_000 else None,
        ),
        "scikit-learn": Job(lambda: kind(100, oob_score=True, n_jobs=CORES).fit(x, y)),
    } | _ydf(x, y, num_trees=100, num_candidate_attributes=draws, max_depth=-1)


def predicting(learners, x, y):
    """Each run is a model's first call: ours is unpickled afresh, off the clock."""
    jobs = learners(ft.CART(criterion="entropy"), x, y) if learners is trees else learners(x, y)
    new, ours = x.sample(frac=1, random_state=0), pickle.dumps(jobs["functree"].run())
    if ydf := jobs.get("YDF"):
        jobs["YDF"] = evolve(ydf, run=partial(ydf.run, new))
    return jobs | {
        "functree": Job(partial(ft.predict_many, source=new), before=partial(pickle.loads, ours)),
        "scikit-learn": Job(partial(jobs["scikit-learn"].run().predict, new)),
    }


def one_row(x, y):
    ours = ft.grow(ft.dataset(x, target=y), ft.CART())
    theirs, row, line = (
        tree.DecisionTreeClassifier().fit(x.values, y),
        x.iloc[0].to_dict(),
        x.values[:1],
    )
    return {
        "functree": Job(lambda: ft.predict(ours, row)),
        "scikit-learn": Job(lambda: theirs.predict(line)),
    }


def paths(x, y):
    """scikit-learn's function grows the tree as well, so ours does too."""
    algorithm = ft.Regression() if _is_regression(y) else ft.CART(criterion="entropy")
    kind = tree.DecisionTreeRegressor if _is_regression(y) else tree.DecisionTreeClassifier
    theirs = kind(criterion=algorithm.criterion)
    return {
        "functree": Job(lambda: ft.pruning_path(ft.grow(ft.dataset(x, target=y), algorithm))),
        "scikit-learn": Job(lambda: theirs.cost_complexity_pruning_path(x, y)),
    }


def pickling(x, y):
    models = {name: job.run() for name, job in forests(x, y).items() if name != "YDF"}
    return {
        name: Job(lambda m=model: pickle.loads(pickle.dumps(m))) for name, model in models.items()
    }


def loading(x, y):
    text = ft.to_json(forests(x, y)["functree"].run())
    return {
        "functree": Job(lambda: ft.from_json(text)),
        "json.loads": Job(lambda: json.loads(text)),
    }


def j48(x, y):
    """Weka's time is of training alone, the best of three in one Java process."""
    jobs = {"functree": trees(ft.J48(), x, y)["functree"]}
    if weka.AVAILABLE:
        table = weka.arff({**x.to_dict("list"), "y": [f"c{k}" for k in y]})
        run = partial(
            weka.run_weka, _scratch(), [(table, ft.J48())] * (3 if len(y) < 20_000 else 1)
        )
        jobs["Weka"] = Job(run, clock=lambda answers: min(answer[0] for answer in answers))
    return jobs


def fitting(x, y):
    folds, grid = np.arange(len(y)) % FOLDS, {"ccp_alpha": np.geomspace(2e-5, 1e-2, 12)}
    model, split = (
        tree.DecisionTreeClassifier(criterion="entropy"),
        model_selection.PredefinedSplit(folds),
    )
    search = model_selection.GridSearchCV(model, grid, cv=split, n_jobs=CORES)

    def searched():
        with joblib.parallel_config("threading"):  # idle worker processes would hold up the exit
            return search.fit(x, y)

    return {
        "functree": Job(lambda: ft.fit(ft.dataset(x, target=y), folds=folds)),
        "GridSearchCV": Job(searched),
    }


# What `functree fit` does, with the same number of folds: read, cross-validate, refit, print.
_SCRIPT = """
import sys, numpy, pandas
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, export_text
x = pandas.read_csv(sys.argv[1]); y = x.pop("y")
grid = {"ccp_alpha": numpy.geomspace(1e-5, 1e-2, 12)}
model = DecisionTreeClassifier(criterion="entropy")
search = GridSearchCV(model, grid, cv=10).fit(x, y)
print(export_text(search.best_estimator_, feature_names=x.columns), search.best_score_)
"""


def commands(x, y):
    """The whole process."""
    path = _scratch() / "table.csv"
    x.assign(y=[f"c{k}" for k in y]).to_csv(path, index=False, float_format="%.6f")
    lines = {"functree": ["-m", "functree", "fit"], "pandas + scikit-learn": ["-c", _SCRIPT]}
    run = partial(subprocess.run, check=True, capture_output=True)
    return {
        name: Job(partial(run, [sys.executable, *words, path])) for name, words in lines.items()
    }


def _scratch():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)
