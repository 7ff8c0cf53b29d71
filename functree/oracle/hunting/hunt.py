"""Trying table after table, and sorting the findings into distinct faults."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from attrs import Factory, define, evolve

from functree.oracle.conventions import SKLEARN, TEXTBOOK, WEKA, Conventions
from functree.oracle.hunting.accounts import counterexample
from functree.oracle.hunting.estimators import questioned
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.shrinking import shrunk
from functree.oracle.hunting.tables import Tables, traits
from functree.oracle.hunting.trial import RELATIONS, Outcome, Subject, related, tried
from functree.oracle.hunting.verdicts import CHECKS, Passed, Survey
from functree.oracle.report import Finding
from functree.values.algorithm import ID3
from functree.values.errors import OptionError

Attempt = Callable[[Subject, Sample], Iterable[Outcome]]
Symptom = tuple[str, str]  # a kind of finding, and the rule that it breaks

_WRONG_TEST = ("split", "")
_HARMLESS = {
    ("stop", "pure"),
    ("stop", "no gain"),
    ("structure", "empty"),
    ("split", "ties"),
    ("count", ""),
}
_EXCUSES: tuple[dict[str, object], ...] = (
    {"zero_gain": "stop"},
    {"zero_gain": "either"},
    {"empty_branches": True},
    {"threshold_by": "ratio"},
    {"drops_idle_features": True},
    {"sizes": "rows"},
    {"relative_sizes": True},
    {"min_gain_per": "root"},
    {"class_weights": "balanced"},
    {"ties": "any"},
    {"tolerance": 1e-12},
    {"running_sums": True},
    {"min_gap": 1e-7},
    {"float32": True},
    {"tolerance": 1e-6},
)
_LIMITS = ("max_depth", "max_leaves", "min_leaf", "min_split", "min_gain", "monotone")
_TABLES_TO_CONFIRM = 60


@define
class Fault:
    """A symptom, with the smallest table that shows it, and the others on which it was seen."""

    symptom: Symptom
    outcome: Outcome
    seen: list[Sample] = Factory(list)
    excuse: Conventions | None = None

    @property
    def needs(self) -> frozenset[str]:
        return traits(self.outcome.sample)


@define
class Hunt:
    subject: Subject
    tables: Tables
    ignored: frozenset[str]
    examples: int
    seed: int

    def run(self, *, to_the_end: bool) -> Survey:
        faults: list[Fault] = []
        checked, failed, tally = Counter[str](), Counter[str](), Counter[str]()
        for number, sample in enumerate(self._samples()):
            attempts = [self._attempt]
            if not self.subject.estimator:
                attempts.append(partial(related, relation=number % len(RELATIONS)))
            outcomes = [(a, outcome) for a in attempts for outcome in a(self.subject, sample)]
            checked.update({check for _, outcome in outcomes for check in outcome.checked})
            failed.update({_check(f) for _, outcome in outcomes for f in self._heeded(outcome)})
            tally["tried" if outcomes[0][1].checked else "declined"] += 1
            tally["unverified"] += any(outcome.unverified for _, outcome in outcomes)
            for attempt, outcome in outcomes:
                for symptom in dict.fromkeys(map(_symptom, self._heeded(outcome))):
                    if to_the_end or not faults:
                        self._file(faults, symptom, outcome, attempt if outcome.twin else None)
            judged = bool(checked.keys() - {"crash", "structure"})
            # What has failed outright on ten tables running is taken to fail on all.
            if faults and (not to_the_end if judged else tally["tried"] >= 10):
                break
        if not tally["tried"]:
            raise OptionError(
                "every table was declined; turn on the kinds of feature that it takes"
            )
        for fault in faults:
            fault.excuse = self._excuse(fault, {f.symptom for f in faults}) if judged else None
        found = (
            counterexample(self.subject, f.outcome, f.excuse, judged) for f in _distinct(faults)
        )
        if not any(getattr(self.subject.algorithm, name, ()) for name in _LIMITS):
            del checked["limit"]
        scores = tuple(
            (k, failed[k], checked[k]) for k in CHECKS if checked[k] and k not in self.ignored
        )
        counts = tally["tried"], tally["unverified"], tally["declined"]
        return Survey(tuple(found), scores, Passed(*counts, tuple(self._untested(checked))))

    @property
    def _attempt(self) -> Attempt:
        return questioned if self.subject.estimator else tried

    def _samples(self) -> Iterator[Sample]:
        """Those that suit the algorithm, out of at most twenty times as many."""
        return islice(
            filter(self._suits, self.tables.seeded(20 * self.examples, self.seed)), self.examples
        )

    def _suits(self, sample: Sample) -> bool:
        algorithm = self.subject.algorithm
        if self.subject.estimator and isinstance(algorithm, ID3):  # it could take numbers for codes
            columns = [
                [row[at] for row in sample.rows] for at in map(sample.names.index, sample.numeric)
            ]
            return all(any(isinstance(x, float) and x % 1 for x in column) for column in columns)
        return {name for name, _ in getattr(algorithm, "monotone", ())} <= set(sample.numeric)

    def _heeded(self, outcome: Outcome) -> list[Finding]:
        return [f for f in outcome.findings if self.ignored.isdisjoint((f.kind, _check(f)))]

    def _file(
        self, faults: list[Fault], symptom: Symptom, outcome: Outcome, attempt: Attempt | None
    ) -> None:
        """A symptom is a new fault if the table lacks something that each known one needed."""
        has = traits(outcome.sample)
        for fault in faults:
            if fault.symptom == symptom and fault.needs <= has:
                fault.seen.append(outcome.sample)
                return

        def only(outcome: Outcome) -> Outcome:
            return evolve(
                outcome, findings=tuple(f for f in outcome.findings if _symptom(f) == symptom)
            )

        def again(sample: Sample) -> Outcome | None:
            outcomes = (
                (attempt or self._attempt)(self.subject, sample) if self._suits(sample) else ()
            )
            return next((each for each in map(only, outcomes) if each.findings), None)

        new = Fault(symptom, shrunk(outcome.sample, only(outcome), again), [outcome.sample])
        faults[:] = [
            *(f for f in faults if not (f.symptom == symptom and new.needs <= f.needs)),
            new,
        ]

    def _excuse(self, fault: Fault, known: set[Symptom]) -> Conventions | None:
        """The first convention under which the symptom vanishes, and no other appears."""

        def symptoms(conventions: Conventions, sample: Sample) -> set[Symptom]:
            outcomes = self._attempt(evolve(self.subject, conventions=conventions), sample)
            return {_symptom(finding) for outcome in outcomes for finding in self._heeded(outcome)}

        def excuses(conventions: Conventions, sample: Sample) -> bool:
            if conventions.float32 and sample is not fault.outcome.sample and _overflows(sample):
                return True
            left = symptoms(conventions, sample)
            return fault.symptom not in left and (left <= known or left <= symptoms(stated, sample))

        stated = self.subject.conventions
        if fault.symptom[0] == "crash" or fault.outcome.twin:
            return None
        samples = [
            fault.outcome.sample,
            *fault.seen[:10],
            *islice(self._samples(), _TABLES_TO_CONFIRM),
        ]
        changed = [evolve(stated, **change) for change in _EXCUSES]  # type: ignore[arg-type]
        others = (c for c in (*changed, TEXTBOOK, SKLEARN, WEKA) if c != stated)
        return next((c for c in others if all(excuses(c, sample) for sample in samples)), None)

    def _untested(self, checked: Counter[str]) -> Iterator[str]:
        tables, subject = self.tables, self.subject
        inputs = {
            "numbers": tables.numbers,
            "categories": tables.categories,
            "missing values": tables.missing,
            "weights": tables.weights,
            "awkward values": tables.extremes,
            "extreme numbers": tables.extremes != "ordinary" or not tables.numbers,
            "unseen categories": (subject.unseen and checked["prediction"])
            or not tables.categories,
            "limits": any(getattr(subject.algorithm, name) for name in _LIMITS[:5]),
        }
        yield from (name for name, tested in inputs.items() if not tested)
        due = ["pruning", "prediction"]
        due += ["probabilities"] * (not tables.regression) if subject.estimator else ["count"]
        yield from (CHECKS[k] for k in CHECKS if k in self.ignored or (k in due and not checked[k]))


def _distinct(faults: list[Fault]) -> list[Fault]:
    """Worst first, and without those that are likely to be another face of a worse one."""

    def rank(fault: Fault) -> tuple[bool, bool, bool, int, int]:
        kind = list(CHECKS).index(fault.symptom[0])
        rare = "extreme numbers" in fault.needs
        return fault.symptom in _HARMLESS, bool(fault.excuse), rare, len(fault.needs), kind

    kept: dict[tuple[Symptom, frozenset[str]], Fault] = {}
    for fault in sorted(faults, key=rank):
        cause, (kind, rule) = fault.symptom, fault.symptom
        if rule == "zero gain" and not (fault.excuse and fault.excuse.zero_gain == "stop"):
            cause = (
                ("prediction", "") if kind == "prediction" else _WRONG_TEST
            )  # as it splits at times
        if kind in ("structure", "split", "stop") and fault.needs - {"weights"}:
            cause = _WRONG_TEST
        if not any(known == cause and needs <= fault.needs for known, needs in kept):
            kept[cause, fault.needs] = fault
    return list(kept.values())


def _symptom(finding: Finding) -> Symptom:
    """A leaf where a test would gain has missed the best test, as a wrong test has."""
    merged = {"missed": _WRONG_TEST, "ties": ("split", "ties")}
    return merged.get(finding.rule, (finding.kind, finding.rule))


def _check(finding: Finding) -> str:
    return finding.rule if finding.rule == "probabilities" else finding.kind


def _overflows(sample: Sample) -> bool:
    return any(isinstance(x, float) and abs(x) > 3e38 for row in sample.rows for x in row)
