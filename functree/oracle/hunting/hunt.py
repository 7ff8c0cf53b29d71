"""Trying table after table, and keeping the smallest that shows each symptom."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from attrs import evolve, frozen

from functree.growing.grow import grow
from functree.oracle.conventions import Conventions
from functree.oracle.hunting.accounts import counterexample
from functree.oracle.hunting.estimators import estimator_outcomes
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.shrinking import smallest_failure
from functree.oracle.hunting.tables import Tables, traits
from functree.oracle.hunting.triage import Fault, Symptom, check_of, symptom_of, triaged
from functree.oracle.hunting.trial import RELATIONS, Outcome, Subject, builder_outcomes, related
from functree.oracle.hunting.verdicts import CHECKS, Passed, Survey
from functree.values.algorithm import ID3
from functree.values.errors import OptionError

Attempt = Callable[[Subject, Sample], Iterable[Outcome]]

_LIMITS = ("max_depth", "max_leaves", "min_leaf", "min_split", "min_gain", "monotone")
_TABLES_TO_CONFIRM = 60  # that a convention excuses a fault
_TABLES_TO_GIVE_UP = 10  # on a subject of which nothing could be judged


@frozen
class Hunt:
    subject: Subject
    tables: Tables
    ignored: frozenset[str]
    examples: int
    seed: int

    def run(self, *, to_the_end: bool) -> Survey:
        faults: list[Fault] = []
        checked, failed, tables = Counter[str](), Counter[str](), Counter[str]()
        for number, sample in enumerate(self._samples()):
            relation = partial(related, relation=number % len(RELATIONS))
            outcomes = list(self._attempt(self.subject, sample))
            outcomes += () if self.subject.estimator else relation(self.subject, sample)
            found = [(o, symptom) for o in outcomes for symptom in self._symptoms(o)]
            checked.update({check for outcome in outcomes for check in outcome.checked})
            failed.update({check_of(symptom) for _, symptom in found})
            tables["tried" if outcomes[0].checked else "declined"] += 1
            tables["unverified"] += any(outcome.unverified for outcome in outcomes)
            for outcome, symptom in found:
                if to_the_end or not faults:
                    attempt = relation if outcome.twin else self._attempt
                    faults = self._filed(faults, symptom, outcome, attempt)
            judged = bool(checked.keys() - {"crash", "structure"})
            if faults and (not to_the_end if judged else tables["tried"] >= _TABLES_TO_GIVE_UP):
                break
        if not tables["tried"]:
            raise OptionError("every table was declined; turn on the features that it takes")
        if judged and faults:
            others = list(islice(self._samples(), _TABLES_TO_CONFIRM))
            faults = triaged(faults, self._examine, self.subject.conventions, others)
        if not self._limits:
            del checked["limit"]
        made = [check for check in CHECKS if checked[check] and check not in self.ignored]
        return Survey(
            tuple(counterexample(self.subject, f.outcome, f.excuse, judged) for f in faults),
            tuple((check, failed[check], checked[check]) for check in made),
            Passed(tables["tried"], tables["unverified"], tables["declined"], self._untested(made)),
        )

    @property
    def _attempt(self) -> Attempt:
        return estimator_outcomes if self.subject.estimator else builder_outcomes

    @property
    def _limits(self) -> list[str]:
        return [name for name in _LIMITS if getattr(self.subject.algorithm, name, None)]

    def _binds(self, limit: str) -> bool:
        """Whether some table would have a larger tree without this limit on its size."""
        if not limit.startswith("max_"):
            return True
        limited = self.subject.algorithm
        free = evolve(limited, **dict[str, Any]({limit: None}))
        tables = map(Sample.dataset, self._samples())
        return any(grow(data, limited) != grow(data, free) for data in tables)

    def _samples(self) -> Iterator[Sample]:
        drawn = self.tables.seeded(50 * self.examples, self.seed)
        return islice(filter(self._suits, drawn), self.examples)

    def _suits(self, sample: Sample) -> bool:
        algorithm = self.subject.algorithm
        if algorithm.criterion == "poisson" and not any(row[-1] for row in sample.rows):
            return False
        if self.subject.estimator and isinstance(algorithm, ID3):  # it may take 0, 1, 2 for codes
            named = (pair for row in sample.rows for pair in zip(sample.names, row, strict=False))
            fractional = {name for name, x in named if isinstance(x, float) and x % 1}
            return fractional == {*sample.numeric}
        return {name for name, _ in algorithm.monotone} <= {*sample.numeric}

    def _symptoms(self, outcome: Outcome) -> list[Symptom]:
        heeded = (f for f in outcome.findings if self.ignored.isdisjoint((f.kind, f.rule)))
        return list(dict.fromkeys(map(symptom_of, heeded)))

    def _examine(self, conventions: Conventions, sample: Sample) -> set[Symptom]:
        outcomes = self._attempt(evolve(self.subject, conventions=conventions), sample)
        return {symptom for outcome in outcomes for symptom in self._symptoms(outcome)}

    def _filed(
        self, faults: list[Fault], symptom: Symptom, outcome: Outcome, attempt: Attempt
    ) -> list[Fault]:
        """A symptom is a new fault if its table lacks something that each known one needed."""
        for fault in faults:
            if fault.symptom == symptom and fault.needs <= traits(outcome.sample):
                fault.seen.append(outcome.sample)
                return faults

        def only(outcome: Outcome) -> Outcome:
            findings = tuple(f for f in outcome.findings if symptom_of(f) == symptom)
            return evolve(outcome, findings=findings)

        def again(sample: Sample) -> Outcome | None:
            outcomes = attempt(self.subject, sample) if self._suits(sample) else ()
            return next((each for each in map(only, outcomes) if each.findings), None)

        smallest = smallest_failure(outcome.sample, only(outcome), again)
        new = Fault(symptom, smallest, [outcome.sample])
        return [*(f for f in faults if f.symptom != symptom or not new.needs <= f.needs), new]

    def _untested(self, made: list[str]) -> tuple[str, ...]:
        tables, subject = self.tables, self.subject
        tested = {
            "numbers": tables.numbers,
            "categories": tables.categories,
            "missing values": tables.missing,
            "weights": tables.weights,
            "awkward values": tables.extremes,
            "extreme numbers": tables.extremes != "ordinary" or not tables.numbers,
            "unseen categories": not tables.categories or (subject.unseen and "prediction" in made),
            "limits": bool(self._limits),
        }
        tested |= {f"{name} (no table reaches it)": self._binds(name) for name in self._limits}
        due = {"pruning", "prediction", *self.ignored}
        due.update(["probabilities"] * (not tables.regression) if subject.estimator else ["count"])
        tested |= {CHECKS[check]: check in made for check in CHECKS if check in due}
        return tuple(name for name in tested if not tested[name])
