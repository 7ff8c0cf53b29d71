"""One table put to a builder: grow, audit, and ask for whatever else it offers."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

from attrs import evolve, frozen

from functree.data.dataset import Dataset
from functree.exports.nested import to_dict
from functree.oracle.checker.auditing import Loss, audit
from functree.oracle.checker.growth import walk
from functree.oracle.checker.setting import Setting
from functree.oracle.checker.site import Site
from functree.oracle.conventions import Conventions
from functree.oracle.crashes import Declined, crash
from functree.oracle.hunting.sample import Sample
from functree.oracle.readers.foreign import as_tree
from functree.oracle.report import Finding, Report, rounded
from functree.values.algorithm import J48, Algorithm, Regression
from functree.values.errors import FunctreeError
from functree.values.split import Categories, Threshold
from functree.values.tree import Node, Tree, subtrees

Builder = Callable[..., object]
Predictor = Callable[..., Hashable]


@frozen
class Subject:
    """An implementation, and what it claims to be. An `estimator` is made by `build()`."""

    build: Builder
    algorithm: Algorithm
    conventions: Conventions
    predict: Predictor | None = None
    unseen: bool = False
    pruning: Loss | None = None
    estimator: bool = False

    def audit(self, tree: Tree[Hashable], data: Dataset[Hashable], **options: Any) -> Report:
        return audit(tree, data, self.algorithm, conventions=self.conventions, **options)


@frozen
class Outcome:
    """`answer` is what the builder gave for `sample`, with `alpha` if there is one.

    `checked` names what was judged, and is empty if the table was declined. `asked` are the rows
    given to `predict`, and `twin` a table that should give the same tree.
    """

    sample: Sample
    findings: tuple[Finding, ...] = ()
    checked: tuple[str, ...] = ()
    unverified: bool = False
    answer: object = None
    tree: Tree[Hashable] | None = None
    alpha: float | None = None
    asked: tuple[tuple[Hashable, ...], ...] = ()
    twin: Sample | None = None


def builder_outcomes(subject: Subject, sample: Sample) -> Iterator[Outcome]:
    """Growing, and then what can still be judged of predicting and pruning."""
    yield (grown := built(subject, sample))
    kinds = {finding.kind for finding in grown.findings}
    if grown.tree is not None and not kinds & {"structure", "label"}:
        yield from _predicted(subject, grown, grown.tree)
    if grown.tree is not None and not kinds:
        yield from _pruned(subject, sample, grown.tree)


def built(subject: Subject, sample: Sample, alpha: float | None = None) -> Outcome:
    """The builder gets lists of its own, which it may change. A pruned tree is not yet audited."""
    options: dict[str, object] = {"weights": list(sample.weights)} if sample.weights else {}
    options |= {} if alpha is None else {"alpha": alpha}
    try:
        answer = subject.build([list(row) for row in sample.rows], list(sample.names), **options)
    except Declined:
        return Outcome(sample)
    except Exception as error:
        return Outcome(sample, (crash(error, "a tree"),), ("crash",), alpha=alpha)
    data = sample.dataset()
    outcome = Outcome(sample, (), ("crash", "structure"), answer=answer, alpha=alpha)
    try:
        tree = as_tree(answer, data, subject.algorithm)
        if alpha is not None:
            return evolve(outcome, tree=tree)
        report = subject.audit(tree, data)
    except FunctreeError as error:
        return evolve(outcome, findings=(Finding("structure", (), str(error), "a tree"),))
    checked = (*outcome.checked, "split", "stop", "limit", "label", *["count"] * bool(tree.weight))
    unverified = bool(report.unverified)
    return Outcome(sample, report.findings, checked, unverified, answer=answer, tree=tree)


def related(subject: Subject, sample: Sample, relation: int) -> Iterator[Outcome]:
    """Change the table in a way that cannot matter. With fixed ties, the tree stays too."""
    what, change = RELATIONS[relation]
    yield (twin := built(subject, change(sample)))
    algorithm, fixed = subject.algorithm, subject.conventions.ties == "first"
    limited = algorithm.min_leaf or algorithm.min_split
    same = change is _reversed or (change is _as_copies and not limited)
    if fixed and same and twin.tree is not None and not twin.findings:
        # In J48 the order of the rows picks among values that are within its tolerance.
        exact = not isinstance(algorithm, Regression | J48) and sample.dataset().whole_weights
        first, tree = built(subject, sample), to_dict(twin.tree)
        if exact and first.tree is not None and to_dict(first.tree) != tree:
            found = f"{tree!r} when {what}"
            finding = Finding("split", (), found, "the same tree as before", rule="ties")
            yield evolve(first, findings=(finding,), twin=twin.sample)


def _reversed(sample: Sample) -> Sample:
    return sample.take(reversed(range(len(sample.rows))))


def _as_copies(sample: Sample) -> Sample:
    if not sample.weights or not set(sample.weights) <= {1, 2, 3}:
        return sample.take([*range(len(sample.rows))] * 2)
    copies = sample.take(i for i, weight in enumerate(sample.weights) for _ in range(int(weight)))
    return evolve(copies, weights=(1,) * len(copies.rows))


RELATIONS: tuple[tuple[str, Callable[[Sample], Sample]], ...] = (
    ("the rows are reversed", _reversed),
    ("rows are repeated in place of weights", _as_copies),
    ("the columns are reversed", lambda sample: sample.select(sample.names[::-1])),
    ("the numbers are replaced by their ranks", Sample.ranked),
)


def _predicted(subject: Subject, grown: Outcome, tree: Tree[Hashable]) -> Iterator[Outcome]:
    """The training rows, and the same rows moved onto each threshold and to either side of it."""
    if subject.predict is None:
        return
    sample, data = grown.sample, grown.sample.dataset()
    seen = [row[:-1] for row in sample.rows]
    probes = seen + [
        row
        for top in subtrees(tree)
        if isinstance(top, Node) and isinstance(split := top.split, Threshold)
        for end in (split.threshold, -math.inf, math.inf)
        if math.isfinite(x := math.nextafter(split.threshold, end))
        for row in _with_cell(sample, split.feature, x)
    ]
    novel = unseen_rows(subject, sample)
    answers, grown = {}, evolve(grown, checked=("prediction",))
    for row in dict.fromkeys([*probes, *novel]):
        try:
            answers[row] = subject.predict(grown.answer, list(row))
        except Exception as error:
            if row in seen or subject.unseen or not sample.categorical:
                yield evolve(grown, findings=(crash(error, "a prediction"),), asked=(row,))
    # Away from the training rows, a category may be new to a node, and then any class will do.
    exact = [
        row for row in probes if row in answers and (row in seen or _is_covered(tree, sample, row))
    ]
    rows = [dict(zip(sample.names, row, strict=True)) for row in exact]
    report = subject.audit(tree, data, rows=rows, predictions=[answers[row] for row in exact])
    wrong = tuple(finding for finding in report.findings if finding.kind == "prediction")
    yield evolve(grown, findings=wrong, asked=tuple(exact))
    yield from unseen_faults(subject, grown, {row: answers[row] for row in novel if row in answers})


def unseen_rows(subject: Subject, sample: Sample) -> list[tuple[Hashable, ...]]:
    names = sample.categorical if subject.unseen else ()
    return [row for name in names for row in _with_cell(sample, name, "new")]


def unseen_faults(
    subject: Subject, fitted: Outcome, answers: Mapping[tuple[Hashable, ...], object]
) -> Iterator[Outcome]:
    labels = [row[-1] for row in fitted.sample.rows]
    for row, answer in answers.items():
        if not isinstance(subject.algorithm, Regression) and answer not in labels:
            found = f"{answer!r:.60} for {list(row)}, which has an unseen category"
            finding = Finding("prediction", (), found, "one of the training labels", rule="unseen")
            yield evolve(fitted, findings=(finding,), asked=(row,))


def _with_cell(sample: Sample, name: str, cell: Hashable) -> list[tuple[Hashable, ...]]:
    at = sample.names.index(name)
    return [(*row[:at], cell, *row[at + 1 : -1]) for row in sample.rows[:4]]


def _is_covered(tree: Tree[Hashable], sample: Sample, row: tuple[Hashable, ...]) -> bool:
    """Whether each test on the row's path names a branch for it."""
    while isinstance(tree, Node):
        split, cell = tree.split, row[sample.names.index(tree.split.feature)]
        branch = split.branch(cell)
        if branch is None or (isinstance(split, Categories) and cell not in split.groups[branch]):
            return False
        tree = tree.children[branch]
    return True


def _pruned(subject: Subject, sample: Sample, full: Tree[Hashable]) -> Iterator[Outcome]:
    if subject.pruning is None:
        return
    data = sample.dataset()
    for alpha in dict.fromkeys(_critical_alphas(subject, data, full)):
        outcome = built(subject, sample, alpha)
        if (tree := outcome.tree) is not None:
            report = subject.audit(tree, data, alpha=alpha, loss=subject.pruning, full=full)
            if not report.ok and not _repeats(subject, sample, {None: full, alpha: tree}):
                # With random ties, it may come from some other full tree.
                report = subject.audit(tree, data, alpha=alpha, loss=subject.pruning)
            outcome = evolve(outcome, findings=report.findings, checked=("pruning",))
        yield outcome


def _critical_alphas(
    subject: Subject, data: Dataset[Hashable], full: Tree[Hashable]
) -> Iterator[float]:
    """A little above and below those at which the upper subtrees stop paying."""
    setting, root = Setting(data, subject.algorithm, subject.conventions), Site(full)
    list(walk(setting, root))  # which fills in the tallies
    for site in root.below()[:4]:
        ends = [end.tally for end in site.below() if end.weight and not end.children]
        if len(ends) > 1:
            saved = setting.impurity(site.tally, subject.pruning)
            saved -= sum(setting.impurity(end, subject.pruning) for end in ends)
            even = max(rounded(saved / (len(ends) - 1)), 0)
            yield from (float(f"{even * factor:.4g}") for factor in (0.98, 1.02))


def _repeats(
    subject: Subject, sample: Sample, trees: Mapping[float | None, Tree[Hashable]]
) -> bool:
    """Whether the builder gives the same tree for each α, time after time."""
    return all(built(subject, sample, a).tree == trees[a] for a in trees for _ in range(10))
