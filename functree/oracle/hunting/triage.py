"""Which faults are the same, which are worst, and what would excuse them."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from typing import Any

from attrs import define, evolve

from functree.oracle.conventions import SKLEARN, TEXTBOOK, WEKA, Conventions
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.tables import traits
from functree.oracle.hunting.trial import Outcome
from functree.oracle.hunting.verdicts import CHECKS
from functree.oracle.report import Finding

Symptom = tuple[str, str]  # a kind of finding, and the rule that it breaks
Examine = Callable[[Conventions, Sample], set[Symptom]]

_OVERLOOKED = ("stop", "missed")
_HARMLESS = {"pure", "no gain", "empty", "ties", "count"}  # no prediction need be wrong
_EXCUSES: dict[str, tuple[Any, ...]] = {
    "zero_gain": ("stop", "either"),
    "empty_branches": (True,),
    "threshold_by": ("ratio",),
    "drops_idle_features": (True,),
    "sizes": ("rows",),
    "relative_sizes": (True,),
    "min_gain_per": ("root",),
    "class_weights": ("balanced",),
    "ties": ("any",),
    "running_sums": (True,),
    "float32": (True,),
    "min_gap": (1e-7,),
    "tolerance": (1e-12, 1e-6),
}


@define
class Fault:
    """A symptom, with the smallest table that shows it, and the others on which it was seen."""

    symptom: Symptom
    outcome: Outcome
    seen: list[Sample]
    excuse: Conventions | None = None

    @property
    def needs(self) -> frozenset[str]:
        return traits(self.outcome.sample)


def symptom_of(finding: Finding) -> Symptom:
    return "split" if finding.rule == "ties" else finding.kind, finding.rule


def check_of(symptom: Symptom) -> str:
    """The one of `CHECKS` that it fails."""
    kind, rule = symptom
    return rule if rule in CHECKS else kind


def triaged(
    faults: Sequence[Fault], examine: Examine, stated: Conventions, others: Sequence[Sample]
) -> list[Fault]:
    """Worst first, with their excuses, and without those that are another face of a worse one."""
    known = {fault.symptom for fault in faults}
    excused = [evolve(f, excuse=_excuse(f, examine, stated, others, known)) for f in faults]
    kept: dict[tuple[Symptom, frozenset[str]], Fault] = {}
    for fault in sorted(excused, key=_rank):
        cause = _cause(fault, examine, stated) if len(faults) > 1 else fault.symptom
        kept.setdefault((cause, fault.needs - {"extreme numbers"}), fault)
    return list(kept.values())


def _rank(fault: Fault) -> tuple[bool, bool, bool, int, int]:
    gravity = list(CHECKS).index(check_of(fault.symptom))
    harmless, rare = not _HARMLESS.isdisjoint(fault.symptom), "extreme numbers" in fault.needs
    return harmless, fault.excuse is not None, rare, len(fault.needs), gravity


def _cause(fault: Fault, examine: Examine, stated: Conventions) -> Symptom:
    """A program that overlooks a test makes a worse one, or none if there is no other."""
    (kind, rule), sample = fault.symptom, fault.outcome.sample
    if rule == "zero gain" and not (fault.excuse and fault.excuse.zero_gain == "stop"):
        return ("prediction", "") if kind == "prediction" else _OVERLOOKED
    if kind in ("structure", "split", "stop") and fault.needs - {"weights"}:
        return _OVERLOOKED  # all of these follow from mishandling an unusual value
    if fault.symptom == ("split", ""):
        flattened = (sample.recoded(at, repeat(x)) for at, x in enumerate(sample.rows[0][:-1]))
        if any(_OVERLOOKED in examine(stated, table) for table in flattened):
            return _OVERLOOKED
    return fault.symptom


def _excuse(
    fault: Fault,
    examine: Examine,
    stated: Conventions,
    others: Iterable[Sample],
    known: set[Symptom],
) -> Conventions | None:
    """The first convention under which the symptom vanishes, and no new one appears."""
    if fault.symptom[0] == "crash" or fault.outcome.twin:
        return None

    def excuses(conventions: Conventions, sample: Sample) -> bool:
        huge = any(isinstance(x, float) and abs(x) > 3e38 for row in sample.rows for x in row)
        if huge and conventions.float32:  # such a table is not given to such a program
            return sample is not samples[0]
        left = examine(conventions, sample)
        return fault.symptom not in left and (left <= known or left <= examine(stated, sample))

    samples = [fault.outcome.sample, *fault.seen[:10], *others]
    changed = [evolve(stated, **{k: v}) for k, values in _EXCUSES.items() for v in values]
    rivals = (c for c in (*changed, TEXTBOOK, SKLEARN, WEKA) if c != stated)
    return next((c for c in rivals if all(excuses(c, sample) for sample in samples)), None)
