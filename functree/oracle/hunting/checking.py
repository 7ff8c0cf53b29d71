"""Search for a table on which a builder is wrong."""

from collections.abc import Iterator
from functools import partial
from textwrap import indent
from typing import final

from attrs import evolve, frozen

from functree.exports.nested import to_dict
from functree.growing.grow import grow
from functree.oracle.checker.auditing import Loss, pruning_loss, usual
from functree.oracle.conventions import READY_MADE, Conventions, require_conventions
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.shrinking import shrunk
from functree.oracle.hunting.tables import Tables
from functree.oracle.hunting.trial import (
    RELATIONS,
    Builder,
    Outcome,
    Predictor,
    Subject,
    built,
    related,
    tried,
)
from functree.oracle.readers.foreign import as_tree
from functree.oracle.report import Report, counted
from functree.trees.prune import prune
from functree.values.algorithm import (
    ID3,
    J48,
    Algorithm,
    Regression,
    require_algorithm,
    require_count,
)
from functree.values.errors import FunctreeError, OptionError

_SECONDS_TO_SHRINK = 30


@final
@frozen
class Passed:
    """How many tables were tried, and for how many of them something stayed unverified."""

    tables: int
    unverified: int

    def __str__(self) -> str:
        doubts = f"; {self.unverified} with something unverified" if self.unverified else ""
        return f"no fault found in {counted(self.tables, 'table')}{doubts}"


class Counterexample(AssertionError):
    """`sample` is the smallest failing table found, and `report` says what is wrong."""

    sample: Sample
    report: Report
    alpha: float | None
    account: str  # the message without the code that reproduces it


def check(
    build: Builder,
    algorithm: Algorithm,
    *,
    numbers: bool | None = None,
    categories: bool | None = None,
    missing: bool = False,
    weights: bool = False,
    classes: int = 4,
    extremes: bool = True,
    conventions: Conventions | None = None,
    predict: Predictor | None = None,
    unseen: bool = False,
    pruning: Loss | None = None,
    examples: int = 500,
    seed: int = 0,
) -> Passed:
    """Raises Counterexample, an AssertionError, if `build(rows, names)` ever gives a wrong tree.

    Each row is a list: floats and text for the features, None if missing, and the target last.
    The builder returns anything that `audit` takes. With `weights` it is also given `weights=`.
    `numbers` is on unless the algorithm is ID3, and `categories` unless it is CART or Regression.

    `predict(tree, row)` is tried too if it is given, with `unseen` on new categories as well.
    With `pruning`, the loss that it prunes by, the builder is also called with `alpha=`.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    require_algorithm(algorithm)
    require_conventions(conventions)
    require_count("examples", examples, least=1)
    if not callable(build) or not (predict is None or callable(predict)):
        raise OptionError("build and predict must be functions; give the function, not its result")
    if isinstance(algorithm, J48) and algorithm.pruned:
        raise OptionError(
            "the tests of a pruned J48 tree cannot be verified, so nothing would be checked; "
            "check the unpruned tree, with J48(pruned=False)"
        )
    if pruning is not None:
        pruning_loss(algorithm, 0, pruning, None)
    numbers = not isinstance(algorithm, ID3) if numbers is None else numbers
    subject = Subject(build, algorithm, conventions or Conventions(), predict, unseen, pruning)
    if conventions is None:
        subject = evolve(subject, conventions=_probed(subject, numbers, weights))

    tables = Tables(
        numbers=numbers,
        categories=not algorithm.subsets if categories is None else categories,
        missing=missing,
        weights=weights,
        regression=isinstance(algorithm, Regression),
        classes=classes,
        extremes=extremes,
        largest=3e38 if subject.conventions.float32 else float("inf"),
    )
    unverified = 0
    for number, sample in enumerate(tables.seeded(examples, seed)):
        relation = partial(related, subject, relation=number % len(RELATIONS))
        for attempt in (partial(tried, subject), relation):
            outcome = attempt(sample)
            if not outcome.report.ok:
                if outcome.twin is None:
                    sample, attempt = outcome.sample, partial(tried, subject)
                raise _counterexample(subject, shrunk(sample, outcome, attempt, _SECONDS_TO_SHRINK))
        unverified += bool(outcome.report.unverified)
    return Passed(examples, unverified)


def _probed(subject: Subject, numbers: bool, weights: bool) -> Conventions:
    """Those of the program that the builder's trees seem to come from."""
    cells = (0.0, 1.0) if numbers else ("p", "q")
    targets = (0.0, 1.0) if isinstance(subject.algorithm, Regression) else ("a", "b")
    rows = tuple(zip(cells, targets, strict=True)) * 10
    sample = Sample(("x0",), rows, ("x0",) * numbers, (1,) * len(rows) if weights else None)
    outcome, tree = built(subject, sample)
    return subject.conventions if tree is None else usual(outcome.answer, tree, subject.algorithm)


def _counterexample(subject: Subject, outcome: Outcome) -> Counterexample:
    sample, algorithm, data = outcome.sample, subject.algorithm, outcome.sample.dataset()
    right = grow(data, algorithm)
    if outcome.alpha is not None:
        right = prune(right, alpha=outcome.alpha, loss=subject.pruning)
    price = "" if outcome.alpha is None else f" at alpha={outcome.alpha!r}"
    sections = [
        f"Not {algorithm!r}{price} on this table of {counted(len(sample.rows), 'row')}:",
        indent(str(sample), "  "),
        *map(str, outcome.report.findings[:3]),
        f"Its tree:     {_tree_text(subject, outcome)}\nA right tree: {to_dict(right)!r}",
    ]
    account = "\n\n".join(sections)
    code = indent("\n".join(_reproduction(subject, outcome)), "  ")
    error = Counterexample(f"{account}\n\nTo reproduce:\n\n{code}")
    error.sample, error.report = sample, outcome.report
    error.alpha, error.account = outcome.alpha, account
    return error


def _tree_text(subject: Subject, outcome: Outcome) -> str:
    answer = outcome.answer
    try:
        if not isinstance(answer, dict):
            answer = to_dict(as_tree(answer, outcome.sample.dataset(), subject.algorithm))
        return "none" if answer is None else f"{answer!r:.2000}"
    except (FunctreeError, RecursionError):
        return f"an unreadable {type(answer).__name__}"


def _reproduction(subject: Subject, outcome: Outcome) -> Iterator[str]:
    sample, build = outcome.sample, _name(subject.build, "build")

    def call(table: Sample, extra: str = "") -> str:
        rows = "deepcopy(rows)" if table is sample else [list(row) for row in table.rows]
        weights = f", weights={list(table.weights)}" if table.weights else ""
        return f"{build}({rows}, names[:]{weights}{extra})"

    yield "from copy import deepcopy"
    yield "import functree as ft"
    yield "from functree import oracle"
    yield f"rows = {[list(row) for row in sample.rows]}"
    yield f"names = {list(sample.names)}"
    kinds = {
        "numeric": sample.numeric,
        "categorical": sample.categorical,
        "weights": sample.weights,
    }
    options = "".join(f", {name}={list(value)}" for name, value in kinds.items() if value)
    yield f"data = ft.dataset(rows, names=names{options})"
    yield f"tree = {call(sample, '' if outcome.alpha is None else f', alpha={outcome.alpha!r}')}"
    if outcome.twin is not None:
        yield f"assert tree == {call(outcome.twin)}"
        return
    named = {value: name.upper() for name, value in READY_MADE.items()}
    options = f", conventions=oracle.{named.get(subject.conventions, subject.conventions)}"
    if outcome.alpha is not None:
        options += f", alpha={outcome.alpha!r}, loss={subject.pruning!r}, full={call(sample)}"
    if outcome.asked:
        yield f"asked = {[list(row) for row in outcome.asked]}"
        yield f"answers = [{_name(subject.predict, 'predict')}(tree, row[:]) for row in asked]"
        options += ", rows=[dict(zip(names, row)) for row in asked], predictions=answers"
    yield f"report = oracle.audit(tree, data, ft.{subject.algorithm!r}{options})"
    yield "assert report.ok, report"


def _name(function: object, otherwise: str) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else otherwise
