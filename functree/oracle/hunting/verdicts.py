"""What a search through tables comes to."""

from textwrap import fill
from typing import final

from attrs import frozen

from functree.explaining.wording import counted
from functree.oracle.conventions import Conventions
from functree.oracle.hunting.sample import Sample
from functree.oracle.report import Report

# Each kind of finding, the gravest first, with what it is about.
CHECKS = {
    "label": "labels of leaves",
    "prediction": "predictions",
    "split": "choice of tests",
    "probabilities": "probabilities",
    "crash": "running to the end",
    "structure": "shape of the tree",
    "stop": "when to stop",
    "limit": "limits",
    "pruning": "pruning",
    "count": "counts",
}


class Counterexample(AssertionError):
    """`sample` is the smallest failing table found, and `report` says what is wrong.

    The fault vanishes under `excuse`, if that is not None. `faults` has this one and any others.
    """

    sample: Sample
    report: Report
    alpha: float | None
    excuse: Conventions | None
    faults: tuple[Counterexample, ...]
    account: str  # the message without the code that reproduces it


@final
@frozen
class Passed:
    """How many tables were tried, for how many of them something stayed unverified, how many more
    were declined, and what was not put to the test at all.
    """

    tables: int
    unverified: int
    declined: int = 0
    untested: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.heading("no fault")

    def heading(self, found: str) -> str:
        notes = [f"{found} found in {counted(self.tables, 'table')}"]
        notes += [f"{self.unverified} with something unverified"] * bool(self.unverified)
        notes += [f"{self.declined} more declined"] * bool(self.declined)
        untested = fill(f"untested: {', '.join(self.untested)}", 100, subsequent_indent="  ")
        return "; ".join(notes) + f"\n{untested}" * bool(self.untested)


@final
@frozen
class Survey:
    """`faults` come worst first. `scores` has each kind of check that was made, with the number of
    tables on which it failed and on which it was made. True when there is no fault.
    """

    faults: tuple[Counterexample, ...]
    scores: tuple[tuple[str, int, int], ...]
    coverage: Passed

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        found = counted(len(self.faults), "fault") if self.faults else "no fault"
        lines = [self.coverage.heading(found), ""]
        for kind, failed, tried in self.scores:
            result = f"FAILED on {failed} of {tried}" if failed else f"passed on {tried}"
            lines.append(f"  {kind:13}  {CHECKS[kind]:18}  {result}")
        passed = sum(not failed for _, failed, _ in self.scores)
        lines += ["", f"{passed} of {counted(len(self.scores), 'check')} passed"]
        for number, fault in enumerate(self.faults, 1):
            lines += ["", f"Fault {number} of {len(self.faults)}. {fault.account}"]
        return "\n".join(lines)

    def passed(self) -> Passed:
        """Raises the worst fault, if there is one, with the others in its message."""
        __tracebackhide__ = True
        if not self.faults:
            return self.coverage
        first, *_ = self.faults
        numbered = (f"Fault {n} of {len(self.faults)}. {f}" for n, f in enumerate(self.faults, 1))
        error = Counterexample("\n\n".join(numbered) if len(self.faults) > 1 else str(first))
        vars(error).update(vars(first), faults=self.faults)
        raise error
