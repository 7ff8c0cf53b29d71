"""Accepts every tree that an algorithm's definition allows, and no other.

`strategies` and `laws` load on first use, since `strategies` needs Hypothesis.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from functree.oracle.checker.auditing import audit
from functree.oracle.conventions import FUNCTREE, SKLEARN, TEXTBOOK, WEKA, Conventions
from functree.oracle.crashes import Declined
from functree.oracle.deployed.comparing import compare
from functree.oracle.deployed.probing import probes
from functree.oracle.deployed.proving import difference
from functree.oracle.hunting.checking import check, check_estimator, survey
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.verdicts import Counterexample, Passed, Survey
from functree.oracle.readers.nested import from_dict
from functree.oracle.readers.scikit import from_sklearn
from functree.oracle.readers.weka import from_weka
from functree.oracle.report import Finding, Report, Unverified
lazy from functree.oracle import laws as laws

__all__ = [
    "FUNCTREE",
    "SKLEARN",
    "TEXTBOOK",
    "WEKA",
    "Conventions",
    "Counterexample",
    "Declined",
    "Finding",
    "Passed",
    "Report",
    "Sample",
    "Survey",
    "Unverified",
    "audit",
    "check",
    "check_estimator",
    "compare",
    "difference",
    "from_dict",
    "from_sklearn",
    "from_weka",
    "probes",
    "survey",
]

# Not a lazy import, which `help` would set off, and so fail without Hypothesis.
if TYPE_CHECKING:
    from functree.oracle import strategies as strategies
else:

    def __getattr__(name):
        if name == "strategies":
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
