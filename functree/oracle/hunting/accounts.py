"""A failure in words, with code that reproduces it."""

from collections.abc import Hashable, Iterator, Sequence
from textwrap import indent

from functree.explaining.wording import counted
from functree.exports.nested import to_dict
from functree.growing.grow import grow
from functree.oracle.conventions import READY_MADE, Conventions
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.tables import traits
from functree.oracle.hunting.trial import Outcome, Subject
from functree.oracle.hunting.verdicts import Counterexample
from functree.oracle.report import Report
from functree.predicting.row import predict, probabilities
from functree.trees.prune import prune
from functree.values.tree import subtrees

_NOTHING_JUDGED = (
    "Every table failed before a tree could be judged, so check the adapter. It failed on"
)


def counterexample(
    subject: Subject, outcome: Outcome, excuse: Conventions | None, judged: bool
) -> Counterexample:
    """Unless something was `judged`, the fault is more likely in the glue than in the algorithm."""
    sample, price = outcome.sample, "" if outcome.alpha is None else f" at alpha={outcome.alpha!r}"
    claim = f"Not {subject.algorithm!r}{price} on" if judged else _NOTHING_JUDGED
    sections = [
        f"{claim} this table of {counted(len(sample.rows), 'row')}:",
        indent(str(sample), "  "),
        *map(str, outcome.findings[:3]),
        "\n".join(_trees(subject, outcome)) if judged else "",
        f"It vanishes with conventions={_spelt(excuse)}." if excuse else "",
    ]
    account = "\n\n".join(filter(None, sections))
    code = (_estimator_code if subject.estimator else _builder_code)(subject, outcome)
    lines = indent("\n".join(code), "  ")
    error = Counterexample(f"{account}\n\nTo reproduce:\n\n{lines}")
    nodes = 0 if outcome.tree is None else len(list(subtrees(outcome.tree)))
    error.sample, error.report = sample, Report(outcome.findings, (), nodes)
    error.alpha, error.excuse = outcome.alpha, excuse
    error.faults, error.account = (error,), account
    return error


def _trees(subject: Subject, outcome: Outcome) -> Iterator[str]:
    def text(nested: object) -> str:
        gaps = "missing values" in traits(outcome.sample)
        return f"{nested!r:.2000}" if gaps else f"{nested!r:.2000}".replace(" (or missing)", "")

    if outcome.tree is not None:
        own = outcome.answer if isinstance(outcome.answer, dict) else to_dict(outcome.tree)
        yield f"Its tree:     {text(own)}"
    data = outcome.sample.dataset()
    right = grow(data, subject.algorithm)
    if subject.audit(right, data).ok:
        if outcome.alpha is not None:
            right = prune(right, alpha=outcome.alpha, loss=subject.pruning)
        yield f"A right tree: {text(to_dict(right))}"
        if subject.estimator and outcome.findings[0].kind == "prediction":
            shares = "probabilities" in outcome.checked
            said = (
                list(probabilities(right, row).values()) if shares else predict(right, row)
                for row in outcome.asked
            )
            yield f"That gives:   {', and '.join(map(repr, said))}"


def _builder_code(subject: Subject, outcome: Outcome) -> Iterator[str]:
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
    options = f", conventions={_spelt(subject.conventions)}"
    if outcome.alpha is not None:
        options += f", alpha={outcome.alpha!r}, loss={subject.pruning!r}, full={call(sample)}"
    if outcome.asked:
        yield f"asked = {[list(row) for row in outcome.asked]}"
        yield f"answers = [{_name(subject.predict, 'predict')}(tree, row[:]) for row in asked]"
        options += ", rows=[dict(zip(names, row)) for row in asked], predictions=answers"
    yield f"report = oracle.audit(tree, data, ft.{subject.algorithm!r}{options})"
    yield "assert report.ok, report"


def _estimator_code(subject: Subject, outcome: Outcome) -> Iterator[str]:
    sample, finding = outcome.sample, outcome.findings[0]

    def array(rows: Sequence[Sequence[Hashable]]) -> str:
        cells = repr([list(row) for row in rows]).replace("None", "np.nan")
        return f"np.array({cells}{', object' * bool(sample.categorical)})"

    weights = f", sample_weight=np.array({list(sample.weights)})" if sample.weights else ""
    yield "import numpy as np"
    yield f"X = {array([row[:-1] for row in sample.rows])}"
    yield f"model = {_name(subject.build, 'make')}()"
    yield f"model.fit(X, np.array({[row[-1] for row in sample.rows]}){weights})"
    if outcome.asked:
        shares = "probabilities" in outcome.checked or "predict_proba" in finding.allowed
        yield f"print(model.predict{'_proba' * shares}({array(outcome.asked)}))"


def _spelt(conventions: Conventions) -> str:
    names = (name.upper() for name, ready in READY_MADE.items() if ready == conventions)
    return f"oracle.{next(names, conventions)}"


def _name(function: object, otherwise: str) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else otherwise
