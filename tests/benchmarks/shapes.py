"""Large and awkward inputs, and work on a large tree. These have no peer."""

import subprocess
import sys
from functools import partial

import numpy as np

import functree as ft
from tests.benchmarks.tables import as_columns, numbers
from tests.benchmarks.timing import Job

ENTROPY = ft.CART(criterion="entropy")


def _growing(table, algorithm=ENTROPY, **options):
    x, y = table()

    def size(tree):
        mean_depth = sum(top.weight for top in ft.subtrees(tree)) / tree.weight - 1
        return f"{len(ft.leaves(tree))} leaves, depth {ft.depth(tree)}, mean {mean_depth:.1f}"

    return Job(lambda: ft.grow(ft.dataset(x, target=y, **options), algorithm), size)


def _many_categories(classes):
    x, y = numbers(500_000, 5, classes=classes)
    return {**as_columns(x), "id": np.random.default_rng(0).integers(0, 100_000, len(y))}, y


def _chain():
    return np.arange(5001.0)[:, None], np.arange(5001) % 2


def _sorted():
    x, y = numbers(200_000)
    return np.sort(x, axis=0), y[x[:, 0].argsort()]


def _nearly_all_ties():
    x, y = numbers(200_000)
    return np.where(x > 2.3, x, 0), y


def _checkerboard():
    x = np.indices((300, 300)).reshape(2, -1).T
    return x, x.sum(axis=1) % 2


def _own_classes():
    return np.arange(3000.0)[:, None], np.arange(3000)


def _on_large_tree(work):
    x, y = numbers(400_000, classes=7)
    data = ft.dataset(x, target=y)
    tree, twin = ft.grow(data, ENTROPY), ft.grow(data, ENTROPY)
    size = f"{len(ft.leaves(tree))} leaves"
    text = ft.to_json(tree)
    run = {
        "prune": lambda: ft.prune(tree, alpha=3.0),
        "==": lambda: tree == twin,
        "hash": lambda: hash(tree),
        "from_json": lambda: ft.from_json(text),
        "to_sql": lambda: ft.to_sql(tree, dialect="postgresql"),
    }.get(work) or partial(getattr(ft, work), tree)
    return Job(run, lambda _: size)


def _selecting(work, rows):
    x, y = numbers(rows)
    return Job(lambda: work(ft.dataset(x, target=y)))


def _importing():
    code = "import numpy, time; t = time.time(); import functree; print(time.time() - t)"
    return Job(lambda: subprocess.check_output([sys.executable, "-c", code]), clock=float)


_WORK = "prune pruning_path == hash rules to_json from_json to_text to_dict to_dot to_svg to_html"

SHAPES = {
    "shape: 200k × 20": partial(_growing, partial(numbers, 200_000)),
    "shape: 2M × 20 (305 MB)": partial(_growing, partial(numbers, 2_000_000)),
    "shape: 100,000 categories, ID3": partial(
        _growing, partial(_many_categories, 2), ft.ID3(), categorical="id"
    ),
    "shape: 100,000 categories, CART, 5 classes": partial(
        _growing, partial(_many_categories, 5), categorical="id"
    ),
    "shape: 1,000 classes, 100k × 20": partial(_growing, partial(numbers, 100_000, classes=1000)),
    "shape: 2,000 × 5,000 columns": partial(_growing, partial(numbers, 2000, 5000)),
    "shape: a chain 5,000 deep": partial(_growing, _chain),
    "shape: 200k × 20, sorted": partial(_growing, _sorted),
    "shape: 200k × 20, 99% ties": partial(_growing, _nearly_all_ties),
    "shape: 300 × 300 checkerboard": partial(_growing, _checkerboard),
    "shape: 3,000 rows, each its own class": partial(_growing, _own_classes, ft.CART()),
    "shape: fit, 2M × 20": partial(_selecting, ft.fit, 2_000_000),
    **{
        f"large tree: {work}": partial(_on_large_tree, work)
        for work in [*_WORK.split(), "to_sql", "to_python"]
    },
    "import functree, after NumPy": _importing,
}
