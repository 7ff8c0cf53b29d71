"""The built wheel, as a user's project sees it: with no checkout and no `typings/`."""

import inspect
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

import functree as ft
from tests.conftest import ROOT

PROGRAM = """\
from collections.abc import Hashable
from typing import assert_never, assert_type

import functree as ft
from functree import oracle

data = ft.dataset({"x": [1, 2]}, target=["a", "b"])
tree = data.pipe(ft.grow, ft.ID3()).pipe(ft.prune, alpha=1.0)
assert_type(tree.pipe(ft.predict, {"x": 1}), str)
assert_type(ft.probabilities(tree, {"x": 1}), dict[str, float])
assert_type(data.pipe(ft.fit).pipe(ft.predict_many, [{"x": 1}]), tuple[str, ...])
assert_type(data.pipe(ft.forest, ft.CART()).pipe(ft.predict, {"x": 1}), str)
assert_type(ft.pruning_path(tree)[0].tree, ft.Tree[str])
assert_type(ft.rules(tree)[0].label, str)
assert_type(ft.read("f.csv"), ft.Dataset[Hashable])
assert_type(ft.read("f.csv", label=str), ft.Dataset[str])
assert_type(ft.load("f.json", label=str, forest=False), ft.Tree[str])
assert_type(oracle.audit(tree, data, ft.ID3()).ok, bool)
counts = ft.dataset({"x": [1, 2]}, target=[3, 4])
assert_type(counts.pipe(ft.grow, ft.CART()), ft.Tree[int])
assert_type(counts.pipe(ft.grow, ft.Regression()), ft.Tree[float])
assert_type(counts.pipe(ft.fit, ft.Regression()), ft.Tree[float])
assert_type(ft.forest(counts, ft.Regression()), ft.Forest[float])

assert_type(data.labels, tuple[str, ...])
assert_type(data.where(lambda row: row.number("x") > 1).assign("z", len).drop("x"), ft.Dataset[str])
assert_type(ft.holdout(data, share=0.5, seed=0), tuple[ft.Dataset[str], ft.Dataset[str]])
assert_type(ft.evaluate(tree, data).accuracy, float)
assert_type(ft.cross_validate(data).accuracy, float)
assert_type(ft.partition(data, ft.Known("x")), tuple[ft.Dataset[str], ...])
assert_type(ft.summarise(counts, ft.Regression()).label, float)
assert_type(ft.candidates(data, ft.CART())[0].branches[0].label, str)
assert_type(ft.grow_with(counts, ft.Regression(), lambda rows, depth: None), ft.Tree[float])
assert_type(tree.pipe(ft.refit, ft.read("f.csv")).pipe(ft.simplify), ft.Tree[str])
assert_type(ft.cut(tree, lambda node: node.label.isupper()), ft.Tree[str])
assert_type(ft.map_leaves(tree, lambda leaf: leaf), ft.Tree[str])
assert_type(ft.unfold(0, lambda _: ft.Leaf(tree.summary)), ft.Tree[str])
assert_type(ft.replace(tree, ft.path_of(tree, {"x": 1}), ft.at(tree, ())), ft.Tree[str])
assert_type(ft.prune(tree, alpha=1, loss=lambda leaf: len(leaf.label)), ft.Tree[str])
assert_type(ft.working(data, ft.ID3()).tree, ft.Tree[str])


def whole(tree: ft.Tree[str]) -> str:
    match tree:
        case ft.Leaf():
            return tree.label
        case ft.Node():
            return tree.split.feature
        case _:
            assert_never(tree)


def forgetful(tree: ft.Tree[str]) -> str:
    match tree:
        case ft.Leaf():
            return tree.label
        case _:
            assert_never(tree)  # rejected


data.pipe(ft.prune, alpha=1.0)  # rejected
data.pipe(ft.grow, ft.ID3()).pipe(ft.prune, alpha="1")  # rejected
number: int = ft.predict(tree, {"x": 1})  # rejected
tree.summary = tree.summary  # rejected
tree.label = "c"  # rejected
ft.CART(criterion="mse")  # rejected
ft.grow_with(data, ft.ID3(), lambda rows, depth: "x")  # rejected
ft.map_leaves(tree, lambda leaf: leaf.label)  # rejected
ft.dataset([[1, 2]], count="x0")  # rejected
"""
PAGE = (ROOT / "docs" / "typing.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```python\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
MANUAL = {f"program{i}.py": text for i, text in enumerate(BLOCKS[:5], 1)}
MANUAL["rest.py"] = "\n".join(["import functree as ft", *BLOCKS[5:]])


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    """Runs Python in an empty folder, with the wheel's contents first on its path."""
    site, project = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("project")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(site.glob("*.whl"))).extractall(site)
    for name, text in {"user.py": PROGRAM, **MANUAL}.items():
        (project / name).write_text(text, encoding="utf-8")
    shutil.copytree(ROOT / "docs" / "examples", project / "docs" / "examples")
    options = {"cwd": project, "env": {**os.environ, "PYTHONPATH": str(site)}, "encoding": "utf-8"}
    return lambda *words: subprocess.run([sys.executable, *words], capture_output=True, **options)


def test_mypy_accepts_and_rejects_what_it_should(outside):
    report = outside("-m", "mypy", "--strict", "user.py").stdout
    rejected = {i for i, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# rejected")}
    assert set(map(int, re.findall(r"^user.py:(\d+): error", report, re.M))) == rejected, report


def test_the_manuals_programs_are_short_and_typed_and_stand_alone(outside):
    for text in MANUAL.values():
        assert len(text.splitlines()) <= 25 and not re.search(r"\bcast\b|\bAny\b|type: ", text)
    checked = outside("-m", "mypy", "--strict", *MANUAL)
    assert checked.returncode == 0, checked.stdout
    ran = outside("-c", f"import runpy; [runpy.run_path(name) for name in {list(MANUAL)}]")
    assert ran.returncode == 0, ran.stderr


def test_the_wheel_fits_and_draws(outside, examples):
    fitted = outside("-m", "functree", "fit", examples / "loans.csv", "--save", "tree.json")
    assert "有自己的房子" in fitted.stdout, fitted.stderr
    code = "import functree as f; print(f.__file__, f.to_html(f.load('tree.json')))"
    drawn = outside("-c", code).stdout
    assert "</html>" in drawn and not drawn.startswith(str(ROOT))


def test_optional_packages_stay_unloaded(outside):
    code = "import functree as f, sys; f.fit(f.dataset([[0, 'a'], [1, 'b']])); print(*sys.modules)"
    loaded = set(outside("-c", code).stdout.split())
    heavy = ["click", "hypothesis", "narwhals", "pandas", "polars", "pyarrow", "scipy", "sklearn"]
    assert "functree" in loaded and not loaded.intersection(heavy)


def test_no_public_signature_says_any():
    functions = [f for name in ft.__all__ if inspect.isfunction(f := getattr(ft, name))]
    written = {f.__name__: inspect.getsource(f).split('"""')[0] for f in functions}
    assert len(written) > 30
    assert [name for name, text in written.items() if re.search(r"\bAny\b", text)] == []
