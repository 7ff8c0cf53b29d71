"""One table put to a builder: grow, audit, and ask for whatever else it offers."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping

from attrs import evolve, frozen

from functree.exports.nested import to_dict
from functree.oracle.checker.auditing import Loss, audit
from functree.oracle.checker.growth import walk
from functree.oracle.checker.setting import Setting
from functree.oracle.checker.site import Site
from functree.oracle.conventions import Conventions
from functree.oracle.crashes import Declined, crash
from functree.oracle.hunting.sample import Sample
from functree.oracle.readers.foreign import as_tree
from functree.oracle.report import Finding, rounded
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


def outcomes_of(subject: Subject, sample: Sample) -> Iterator[Outcome]:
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
    data, algorithm = sample.dataset(), subject.algorithm
    outcome = Outcome(sample, (), ("crash", "structure"), answer=answer, alpha=alpha)
    try:
        outcome = evolve(outcome, tree=(tree := as_tree(answer, data, algorithm)))
        if alpha is not None:
            return outcome
        report = audit(tree, data, algorithm, conventions=subject.conventions)
    except FunctreeError as error:
        return evolve(
            outcome, findings=(Finding("structure", (), str(error), "a tree"),), tree=None
        )
    checked = (*outcome.checked, "split", "stop", "limit", "label", *["count"] * bool(tree.weight))
    return evolve(
        outcome, findings=report.findings, checked=checked, unverified=bool(report.unverified)
    )


def related(subject: Subject, sample: Sample, relation: int) -> Iterator[Outcome]:
    """Change the table in a way that cannot matter. With fixed ties, the tree stays too."""
    what, change = RELATIONS[relation]
    yield (twin := built(subject, change(sample)))
    algorithm, fixed = subject.algorithm, subject.conventions.ties == "first"
    same = relation == 0 or (relation == 1 and not (algorithm.min_leaf or algorithm.min_split))
    if fixed and same and twin.tree is not None and not twin.findings:
        # In J48 the order of the rows picks among values that are within its tolerance.
        exact = not isinstance(algorithm, Regression | J48) and sample.dataset().whole_weights
        first, tree = built(subject, sample), to_dict(twin.tree)
        if exact and first.tree is not None and to_dict(first.tree) != tree:
            found = f"{tree!r} when {what}"
            finding = Finding("split", (), found, "the same tree as before", rule="ties")
            yield evolve(first, findings=(finding,), twin=twin.sample)


def _as_copies(sample: Sample) -> Sample:
    if not sample.weights or not set(sample.weights) <= {1, 2, 3}:
        return sample.take([*range(len(sample.rows))] * 2)
    copies = sample.take(i for i, weight in enumerate(sample.weights) for _ in range(int(weight)))
    return evolve(copies, weights=(1,) * len(copies.rows))


RELATIONS: tuple[tuple[str, Callable[[Sample], Sample]], ...] = (
    ("the rows are reversed", lambda sample: sample.take(reversed(range(len(sample.rows))))),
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
    report = audit(
        tree,
        data,
        subject.algorithm,
        conventions=subject.conventions,
        rows=[dict(zip(sample.names, row, strict=True)) for row in exact],
        predictions=[answers[row] for row in exact],
    )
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
    """At prices a little above and below those at which the upper subtrees stop paying."""
    if subject.pruning is None:
        return
    data, algorithm, root = sample.dataset(), subject.algorithm, Site(full)
    setting = Setting(data, algorithm, subject.conventions)
    list(walk(setting, root))
    alphas = []
    for site in root.below()[:4]:
        ends = [end.tally for end in site.below() if end.weight and not end.children]
        if len(ends) > 1:
            saved = setting.impurity(site.tally, subject.pruning)
            saved -= sum(setting.impurity(end, subject.pruning) for end in ends)
            even = max(rounded(saved / (len(ends) - 1)), 0)
            alphas += [float(f"{even * factor:.4g}") for factor in (0.98, 1.02)]
    for alpha in dict.fromkeys(alphas):
        outcome = built(subject, sample, alpha)
        if (tree := outcome.tree) is not None:
            for source in (full, None):  # with random ties, it may come from some other full tree
                report = audit(
                    tree,
                    data,
                    algorithm,
                    conventions=subject.conventions,
                    alpha=alpha,
                    loss=subject.pruning,
                    full=source,
                )
                if report.ok or (
                    _repeats(subject, sample, None, full) and _repeats(subject, sample, alpha, tree)
                ):
                    break
            outcome = evolve(outcome, findings=report.findings, checked=("pruning",))
        yield outcome


def _repeats(subject: Subject, sample: Sample, alpha: float | None, tree: Tree[Hashable]) -> bool:
    return all(built(subject, sample, alpha).tree == tree for _ in range(10))
