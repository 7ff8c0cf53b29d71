from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import functree as ft

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def examples():
    """The folder of the two teaching tables."""
    return ROOT / "docs" / "examples"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets and Weka's trees for them, kept outside the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def loans(examples):
    """The ID3 tree of the loans table."""
    return ft.grow(ft.read(examples / "loans.csv"), ft.ID3())
