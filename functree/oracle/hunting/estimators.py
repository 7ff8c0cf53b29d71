"""One table put to an estimator, which shows nothing but its predictions."""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import count, product
from random import Random
from typing import Any

import numpy as np
from attrs import evolve

from functree.growing.grow import grow
from functree.oracle.checker.answers import row_names
from functree.oracle.checker.auditing import audit
from functree.oracle.checker.blackbox import Answer, TooManyTiesError, Trees
from functree.oracle.checker.setting import Setting
from functree.oracle.crashes import Declined, crash
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.trial import Outcome, Subject, unseen_faults, unseen_rows
from functree.oracle.report import Finding
from functree.values.algorithm import J48, Regression

Cells = tuple[Hashable, ...]
_MOST_MIXED = 100


@np.errstate(all="ignore")  # huge numbers overflow in many a harmless check
def fitting_outcome(subject: Subject, sample: Sample) -> Outcome:
    """Classes are numbered from 0, which suits every estimator. It may refuse a single one."""
    classifier = not isinstance(subject.algorithm, Regression)
    if classifier:
        sample = sample.recoded(len(sample.names), count())
    y = [row[-1] for row in sample.rows]
    weights = {"sample_weight": np.array(sample.weights)} if sample.weights else {}
    try:
        model: Any = subject.build()
        model.fit(_array(sample, [row[:-1] for row in sample.rows]), np.array(y), **weights)
    except Exception as error:
        if isinstance(error, Declined) or len(set(y) if classifier else y) == 1:
            return Outcome(sample)
        return Outcome(sample, (crash(error, "a fitted estimator"),), ("crash",))
    return Outcome(sample, (), ("crash",), answer=model)


def estimator_outcomes(subject: Subject, sample: Sample) -> Iterator[Outcome]:
    """On the training rows, and on rows that mix their values."""
    yield (outcome := fitting_outcome(subject, sample))
    if (model := outcome.answer) is None:
        return
    sample, novel = outcome.sample, unseen_rows(subject, outcome.sample)
    rows = list(dict.fromkeys([*(row[:-1] for row in sample.rows), *_mixed(sample)]))
    labels, crashed = _asked(subject, outcome, "predict", rows + novel)
    yield from crashed
    yield from unseen_faults(subject, outcome, {row: labels[row] for row in novel if row in labels})
    answers = {
        r: Answer(dict(zip(sample.names, r, strict=True)), labels[r]) for r in rows if r in labels
    }
    if not answers:
        return
    yield (judged := _judged(subject, outcome, list(answers.values()), "prediction"))
    if hasattr(model, "predict_proba") and not isinstance(subject.algorithm, Regression):
        shares, crashed = _asked(subject, outcome, "predict_proba", list(answers))
        yield from crashed
        if shares and not judged.findings:
            both = [answers[row]._replace(shares=shares[row]) for row in shares]
            yield _judged(subject, outcome, both, "probabilities")


def _mixed(sample: Sample) -> list[Cells]:
    *columns, _ = (list(dict.fromkeys(column)) for column in zip(*sample.rows, strict=True))
    if math.prod(map(len, columns)) <= _MOST_MIXED:
        return list(product(*columns))
    random = Random(0)
    return [tuple(map(random.choice, columns)) for _ in range(_MOST_MIXED)]


@np.errstate(all="ignore")
def _asked(
    subject: Subject, outcome: Outcome, method: str, rows: list[Cells]
) -> tuple[dict[Cells, Any], list[Outcome]]:
    """The answers, and the first crash. If the whole table fails, its rows are asked one by one."""
    sample, model = outcome.sample, outcome.answer
    answers: dict[Cells, Any] = {}
    crashed, batches = [], [rows] if rows else []
    for batch in batches:
        try:
            given = np.asarray(getattr(model, method)(_array(sample, batch)))
            given = given.ravel() if method == "predict" else given
            if len(given) != len(batch):
                raise ValueError(f"{method} gave {len(given)} answers for {len(batch)} rows")
            answers.update(zip(batch, given.tolist(), strict=True))
        except Exception as error:
            # Away from the training rows, a category or a gap may be new to a node.
            excused = not subject.unseen and (sample.categorical or None in batch[0])
            if len(batch) > 1:
                batches += [[row] for row in batch]
            elif not excused or any(row[:-1] == batch[0] for row in sample.rows):
                finding = crash(error, f"an answer from {method}")
                crashed.append(evolve(outcome, findings=(finding,), asked=tuple(batch)))
    return answers, crashed[:1]


def _judged(subject: Subject, outcome: Outcome, answers: list[Answer], what: str) -> Outcome:
    data, algorithm = outcome.sample.dataset(), subject.algorithm
    conventions = evolve(subject.conventions, most_categories=12)  # so that every tie is listed
    setting, outcome = Setting(data, algorithm, conventions), evolve(outcome, checked=(what,))
    rule = what if what == "probabilities" else ""
    try:
        if isinstance(algorithm, J48):
            conflict = _against_weka(setting, answers)
        elif conflict := Trees(setting, answers).conflict():
            lenient = Setting(data, algorithm, evolve(conventions, zero_gain="either"))
            rule = "zero gain" if Trees(lenient, answers).give(range(len(answers))) else rule
    except TooManyTiesError:
        return evolve(outcome, unverified=True)
    if not conflict:
        return outcome
    names = row_names(setting, [answer.row for answer in conflict])
    said = [answer.label if answer.shares is None else answer.shares for answer in conflict]
    found = ", and ".join(f"{it!r:.80} for {name}" for it, name in zip(said, names, strict=True))
    allowed = f"what some tree of {algorithm!r} gives; however ties are broken, none gives this"
    finding = Finding("prediction", (), found, allowed, rule=rule, row=conflict[0].row)
    asked = tuple(tuple(answer.row.values()) for answer in conflict)
    return evolve(outcome, findings=(finding,), asked=asked)


def _against_weka(setting: Setting, answers: list[Answer]) -> list[Answer]:
    """The first wrong answer. J48 leaves no tie between tests open, so one tree is right."""
    data, algorithm = setting.data, setting.algorithm
    shares = [answer.shares for answer in answers if answer.shares is not None]
    rows, labels = [a.row for a in answers], [a.label for a in answers]
    tree = grow(data, algorithm)
    report = audit(
        tree, data, algorithm, rows=rows, predictions=labels, probabilities=shares or None
    )
    return [a for finding in report.findings[:1] for a in answers if a.row is finding.row]


def _array(sample: Sample, rows: Sequence[Cells]) -> np.typing.NDArray[Any]:
    """Of floats, or of objects if there is text. NaN is missing."""
    cells = [[math.nan if cell is None else cell for cell in row] for row in rows]
    return np.array(cells, object if sample.categorical else float)
