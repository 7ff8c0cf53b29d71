"""Each function takes a maker of (x, y) and gives the job to time, from data in memory on."""

import atexit
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import functree as ft
from tests.benchmarks.tables import as_columns, as_text
from tests.benchmarks.timing import Job

CORES = os.cpu_count()
FOLDS = 10


def _leaves(tree):
    return len(ft.leaves(tree))


def _shaped(x, shape):
    if shape == "array":
        return x
    if shape == "dicts":
        names = list(as_columns(x))
        return [dict(zip(names, row, strict=True)) for row in x.tolist()]
    if shape == "bytes":
        return {name: cells.astype("S") for name, cells in as_text(x).items()}
    columns = as_text(x) if "text" in shape else as_columns(x)
    if "polars" in shape:
        import polars

        return polars.DataFrame(
            {k: v.tolist() if "text" in shape else v for k, v in columns.items()}
        )
    import pandas

    return pandas.DataFrame(columns)


def functree(table, algorithm, *, shape="array", categorical=False):
    x, y = table()
    source, names = _shaped(x, shape), list(as_columns(x)) if categorical else ()
    return Job(lambda: ft.grow(ft.dataset(source, target=y, categorical=names), algorithm), _leaves)


def sklearn(table, *, shape="array", criterion="entropy", **options):
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    x, y = table()
    source = _shaped(x, shape)
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    if "text" in shape:
        options["categorical_features"] = list(range(x.shape[1]))
    convert = DictVectorizer(sparse=False).fit_transform if shape == "dicts" else lambda x: x
    model = partial(kind, criterion=criterion, random_state=0, **options)
    return Job(lambda: model().fit(convert(source), y), lambda model: model.get_n_leaves())


def ydf(table, *, shape="array", max_depth=None):
    import ydf

    x, y = table()
    source = {**as_columns(x), "y": y} if shape == "array" else _shaped(x, shape)
    if shape == "bytes":
        source = {**source, "y": y}
    elif shape != "array":
        source = source.assign(y=y)
    learner = ydf.RandomForestLearner(
        label="y",
        num_trees=1,
        num_candidate_attributes=-1,
        bootstrap_training_dataset=False,
        compute_oob_performances=False,
        min_examples=1,
        max_depth=max_depth + 1 if max_depth else -1,  # it counts the root as 1
        num_threads=CORES,
    )
    return Job(lambda: learner.train(source, verbose=0), lambda m: (m.num_nodes() + 1) // 2)


def weka(table, *, text=False):
    from tests.growing import weka

    if not weka.AVAILABLE:
        raise ImportError("weka")
    x, y = table()
    columns = {k: v.tolist() for k, v in (as_text(x) if text else as_columns(x)).items()}
    jobs = [(weka.arff({**columns, "y": [f"c{k}" for k in y]}), ft.J48())]
    return Job(
        lambda: weka.run_weka(_scratch(), jobs)[0],
        size=lambda answer: sum(": " in line for line in answer[1]),
        clock=lambda answer: answer[0],  # of training alone, without Java's start or the parsing
    )


def functree_fit(table):
    x, y = table()
    algorithm, folds = ft.CART(criterion="entropy"), np.arange(len(y)) % FOLDS
    return Job(lambda: ft.fit(ft.dataset(x, target=y), algorithm, folds=folds), _leaves)


def grid_search(table):
    from sklearn.model_selection import GridSearchCV, PredefinedSplit
    from sklearn.tree import DecisionTreeClassifier

    x, y = table()
    model, grid = DecisionTreeClassifier(criterion="entropy"), np.geomspace(2e-5, 1e-2, 12)
    folds = PredefinedSplit(np.arange(len(y)) % FOLDS)
    search = GridSearchCV(model, {"ccp_alpha": grid}, cv=folds, n_jobs=CORES)
    return Job(lambda: search.fit(x, y), lambda done: done.best_estimator_.get_n_leaves())


def functree_predict(table, *, rows, fresh=False):
    x, y = table()
    tree = ft.grow(ft.dataset(x, target=y), ft.CART(criterion="entropy"))
    new = np.random.default_rng(0).normal(size=(rows, x.shape[1]))
    if rows == 1:
        row = dict(zip(tree.schema.features, new[0].tolist(), strict=True))
        return Job(lambda: ft.predict(tree, row))
    if fresh:  # a new root has no array form yet
        return Job(lambda: ft.predict_many(ft.Node(tree.split, tree.children, tree.summary), new))
    return Job(lambda: ft.predict_many(tree, new))


def sklearn_predict(table, *, rows):
    model = sklearn(table).run()
    new = np.random.default_rng(0).normal(size=(rows, model.n_features_in_))
    return Job(lambda: model.predict(new))


def functree_forest(table):
    x, y = table()
    return Job(
        lambda: ft.forest(ft.dataset(x, target=y), ft.CART(), trees=100, seed=0),
        lambda forest: sum(map(_leaves, forest.trees)),
    )


def sklearn_forest(table):
    from sklearn.ensemble import RandomForestClassifier

    x, y = table()
    model = RandomForestClassifier(100, oob_score=True, n_jobs=CORES, random_state=0)
    return Job(lambda: model.fit(x, y), lambda m: sum(t.get_n_leaves() for t in m.estimators_))


# What `functree fit` does, with the same number of folds: read, cross-validate, refit, print.
_SCRIPT = """
import sys, numpy, pandas
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, export_text
x = pandas.read_csv(sys.argv[1]); y = x.pop("y")
grid = {"ccp_alpha": numpy.geomspace(1e-5, 1e-2, int(sys.argv[3]))}
model = DecisionTreeClassifier(criterion="entropy")
search = GridSearchCV(model, grid, cv=int(sys.argv[2]), n_jobs=-1 if len(x) > 5000 else 1).fit(x, y)
print(export_text(search.best_estimator_, feature_names=x.columns), search.best_score_)
"""


def command(table, *, script=None):
    """The whole process. `script` gives the folds and the number of α for the peer's."""
    x, y = table()
    path = _scratch() / "table.csv"
    header = ",".join([*as_columns(x), "y"])
    formats = ["%.6f"] * x.shape[1] + ["c%d"]
    np.savetxt(path, np.column_stack([x, y]), formats, ",", header=header, comments="")
    words = ["-c", _SCRIPT, path, *map(str, script)] if script else ["-m", "functree", "fit", path]
    return Job(lambda: subprocess.run([sys.executable, *words], check=True, capture_output=True))


def _scratch():
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)
