"""The kernels under test are those of the source, and give the same trees uncompiled."""

import os
import shutil
import subprocess
import sys
from importlib import import_module

import pytest

from functree.growing.grow import COMPILED
from tests.conftest import ROOT

# Prints what every kernel makes of some small tables. An integer that overflows is an error.
PROGRAM = """
import warnings, numpy as np, functree as ft
warnings.simplefilter("error", RuntimeWarning)
warnings.simplefilter("ignore", ft.FunctreeWarning)
random = np.random.default_rng(0)
x, lost = random.normal(size=(4, 130)), random.random((2, 130)) < 0.1
columns = {
    "plain": x[0],
    "coarse": x[1].round().clip(-1, 1),
    "gaps": np.where(lost[0], np.nan, x[2].round(1)),
    "few": [None if gone else f"v{v:.0f}" for v, gone in zip(x[3], lost[1])],
    "many": [f"v{v}" for v in random.integers(15, size=130)],
}
y = x[0] + x[1] * x[2] + x[3]
limits = {"max_depth": 4}
algorithms = [ft.ID3(), ft.C45(**limits), ft.CART(**limits), ft.J48()]
algorithms += [ft.CART(criterion="entropy", charge="all", **limits)]
algorithms += [ft.Regression(criterion=name, max_depth=2) for name in ("absolute_error", "poisson")]
algorithms += [ft.Regression(monotone={"plain": 1}, **limits)]
for weights in None, random.random(130), random.integers(1, 10**9, 130):
    for algorithm in algorithms:
        target = np.abs(y) if isinstance(algorithm, ft.Regression) else np.digitize(y, [-1, 1])
        data = ft.dataset(columns, target=target, weights=weights)
        tree = ft.grow(data, algorithm)
        print(ft.to_json(tree), ft.predict_many(tree, data))
for target in y, y > 0:
    data = ft.dataset(columns, target=target).take(range(40))
    print(ft.to_json(ft.forest(data, trees=2, features=2)), ft.to_json(ft.fit(data, folds=2)))
"""

needs_compiled = pytest.mark.skipif(
    not COMPILED and not os.environ.get("FUNCTREE_KERNELS"), reason="the kernels are not compiled"
)


@pytest.fixture(scope="module")
def uncompiled(tmp_path_factory):
    """Runs a program on a copy of the package's source alone."""
    folder = tmp_path_factory.mktemp("uncompiled")
    shutil.copytree(
        ROOT / "functree", folder / "functree", ignore=shutil.ignore_patterns("*.so", "*.pyd")
    )
    return lambda program: run(program, folder)


def run(program, folder):
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@needs_compiled
def test_the_kernels_are_compiled_from_the_source_as_it_is(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / ".build")
    translate = import_module("translate")
    assert "growth" in translate.entry_modules()
    for name in translate.entry_modules():
        built = getattr(import_module(f"functree.kernels.{name}"), "DIGEST", None)
        assert built == translate.translated(name)[1], "run: python .build/hook.py"


@needs_compiled
def test_the_source_gives_the_same_models_as_the_compiled_kernels(uncompiled):
    assert uncompiled(PROGRAM).stdout.splitlines() == run(PROGRAM, ROOT).stdout.splitlines()


def test_without_a_compiler_a_large_job_warns_once(uncompiled):
    program = """
import numpy as np, functree as ft
ft.grow(ft.dataset({"x": [0, 1], "y": ["a", "b"]}), ft.CART())
print("small", file=__import__("sys").stderr)
for _ in range(2):
    ft.grow(ft.dataset(np.zeros((100, 600)), target=["a"] * 100), ft.CART())
"""
    remarks = uncompiled(program).stderr
    assert remarks.startswith("small") and remarks.count("without a C++ compiler") == 1
