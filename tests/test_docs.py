"""Every example in the README and the manual runs, each page in a scratch folder of its own.

`pycon` blocks are one doctest session, `python` blocks are run in it, and in `console` blocks each
`$ command` must print what follows it. `...` stands for any text.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import functree as ft
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(ROOT)}
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, expected = re.split(r"(?<!\\)\n", example, maxsplit=1)
        if re.search(r"\bnode\b", command) and not shutil.which("node"):
            pytest.skip("needs Node.js")
        done = subprocess.run(
            ["bash", "-c", command],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        matches = doctest.OutputChecker().check_output(expected, done.stdout, FLAGS)
        assert matches, f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch, examples):
    shutil.copytree(examples, tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    names, runner = {"__name__": "__main__"}, doctest.DocTestRunner(optionflags=FLAGS)
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "pycon":
            session = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not runner.run(session, clear_globs=False).failed
            names = session.globs
        elif language == "python":
            exec(block, names)
        elif language == "console":
            run_console(block)
        else:
            assert language in ("text", "json", "sh", "mermaid"), f"{language} blocks are not run"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_api_page_has_every_public_name():
    words = set(re.findall(r"`(\w+)", (ROOT / "docs" / "api.md").read_text(encoding="utf-8")))
    assert sorted(set(ft.__all__) - words) == []


def test_the_picture_in_the_readme_is_current(examples):
    tree = ft.grow(ft.read(examples / "loans.csv"), ft.ID3())
    assert (ROOT / "docs" / "loans.svg").read_text(encoding="utf-8") == ft.to_svg(tree)
