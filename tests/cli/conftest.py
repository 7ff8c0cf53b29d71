import shutil
from typing import NamedTuple

import pytest

from functree.cli import run


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def functree(capsys, tmp_path, monkeypatch, examples):
    """Runs a command line in a scratch folder that holds the example tables."""
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def call(line, *more):
        status = run([*line.split(), *more])
        return Result(status, *capsys.readouterr())

    return call
