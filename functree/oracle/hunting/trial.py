"""One table put to a builder: grow, audit, and ask for whatever else it offers."""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from traceback import extract_tb

from attrs import evolve, frozen

from functree.exports.nested import to_dict
from functree.oracle.checker.auditing import Loss, audit
from functree.oracle.checker.growth import walk
from functree.oracle.checker.place import Place
from functree.oracle.checker.setting import Setting
from functree.oracle.conventions import Conventions
from functree.oracle.hunting.sample import Sample
from functree.oracle.readers.foreign import as_tree
from functree.oracle.report import Finding, Report, rounded
from functree.values.algorithm import Algorithm, Regression
from functree.values.errors import FunctreeError
from functree.values.split import Categories, Threshold
from functree.values.tree import Node, Tree, subtrees

Builder = Callable[..., object]
Predictor = Callable[..., Hashable]


@frozen
class Subject:
    """An implementation, and what it claims to be."""

    build: Builder
    algorithm: Algorithm
    conventions: Conventions
    predict: Predictor | None = None
    unseen: bool = False
    pruning: Loss | None = None


@frozen
class Outcome:
    """`answer` is what the builder gave for `sample`, with `alpha` if there is one.

    `asked` are the rows given to `predict`, and `twin` a table that should give the same tree.
    """

    sample: Sample
    report: Report
    answer: object = None
    alpha: float | None = None
    asked: tuple[tuple[Hashable, ...], ...] = ()
    twin: Sample | None = None


def tried(subject: Subject, sample: Sample) -> Outcome:
    """The first failure on this table, or else the outcome of growing its tree."""
    grown, tree = built(subject, sample)
    if tree is None or not grown.report.ok:
        return grown
    further = (*_predicted(subject, grown, tree), *_pruned(subject, sample, tree))
    return next((outcome for outcome in further if not outcome.report.ok), grown)


def built(
    subject: Subject, sample: Sample, alpha: float | None = None
) -> tuple[Outcome, Tree[Hashable] | None]:
    """The builder gets lists of its own, which it may change. A pruned tree is not yet audited."""
    options: dict[str, object] = {"weights": list(sample.weights)} if sample.weights else {}
    if alpha is not None:
        options["alpha"] = alpha
    try:
        answer = subject.build([list(row) for row in sample.rows], list(sample.names), **options)
    except Exception as error:
        return Outcome(sample, _crash(error, "a tree"), None, alpha), None
    data, report = sample.dataset(), Report((), (), 0)
    try:
        tree = as_tree(answer, data, subject.algorithm)
        if alpha is None:
            report = audit(tree, data, subject.algorithm, conventions=subject.conventions)
    except FunctreeError as error:
        return Outcome(
            sample, _one(Finding("structure", (), str(error), "a tree")), answer, alpha
        ), None
    return Outcome(sample, report, answer, alpha), tree


def related(subject: Subject, sample: Sample, relation: int) -> Outcome:
    """Change the table in a way that cannot matter. With fixed ties, the tree stays too."""
    what, change = RELATIONS[relation]
    algorithm, conventions, twin = subject.algorithm, subject.conventions, change(sample)
    outcome, tree = built(subject, twin)
    exact = not isinstance(algorithm, Regression) and sample.dataset().whole_weights
    sized = algorithm.min_leaf or algorithm.min_split
    same = relation == 0 or (relation == 1 and not sized)
    if tree is None or not (outcome.report.ok and conventions.ties == "first" and exact and same):
        return outcome
    first, original = built(subject, sample)
    if original is None or to_dict(original) == to_dict(tree):
        return first
    finding = Finding("split", (), f"{to_dict(tree)!r} when {what}", "the same tree as before")
    return evolve(first, report=_one(finding), twin=twin)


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

    def with_cell(name: str, cell: Hashable) -> list[tuple[Hashable, ...]]:
        at = sample.names.index(name)
        return [(*row[:at], cell, *row[at + 1 :]) for row in seen[:4]]

    probes = seen + [
        row
        for top in subtrees(tree)
        if isinstance(top, Node) and isinstance(split := top.split, Threshold)
        for end in (split.threshold, -math.inf, math.inf)
        if math.isfinite(x := math.nextafter(split.threshold, end))
        for row in with_cell(split.feature, x)
    ]
    novel = [row for name in sample.categorical if subject.unseen for row in with_cell(name, "new")]
    answers = {}
    for row in dict.fromkeys([*probes, *novel]):
        try:
            answers[row] = subject.predict(grown.answer, list(row))
        except Exception as error:
            if row in seen or subject.unseen or not sample.categorical:
                yield evolve(grown, report=_crash(error, "a prediction"), asked=(row,))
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
    yield evolve(grown, report=report, asked=tuple(exact))
    labels = [row[-1] for row in sample.rows]
    for row in novel:
        if row in answers and tree.schema.labels and answers[row] not in labels:
            found = f"{answers[row]!r:.60} for {list(row)}, which has an unseen category"
            finding = Finding("prediction", (), found, "one of the training labels")
            yield evolve(grown, report=_one(finding), asked=(row,))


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
    data, algorithm, root = sample.dataset(), subject.algorithm, Place(full)
    setting = Setting(data, algorithm, subject.conventions)
    list(walk(setting, root))
    alphas = []
    for place in root.below()[:4]:
        ends = [end.tally for end in place.below() if end.weight and not end.children]
        if len(ends) > 1:
            saved = setting.impurity(place.tally, subject.pruning)
            saved -= sum(setting.impurity(end, subject.pruning) for end in ends)
            even = max(rounded(saved / (len(ends) - 1)), 0)
            alphas += [float(f"{even * factor:.4g}") for factor in (0.98, 1.02)]
    for alpha in dict.fromkeys(alphas):
        outcome, tree = built(subject, sample, alpha)
        if tree is not None:
            judged = partial(
                audit,
                tree,
                data,
                algorithm,
                conventions=subject.conventions,
                alpha=alpha,
                loss=subject.pruning,
            )
            report = judged(full=full)
            if not report.ok and not (
                _repeats(subject, sample, None, full) and _repeats(subject, sample, alpha, tree)
            ):
                report = judged()  # with random ties, it was pruned from some other full tree
            outcome = evolve(outcome, report=report)
        yield outcome


def _repeats(subject: Subject, sample: Sample, alpha: float | None, tree: Tree[Hashable]) -> bool:
    return all(built(subject, sample, alpha)[1] == tree for _ in range(10))


def _crash(error: Exception, wanted: str) -> Report:
    frame = extract_tb(error.__traceback__)[-1]
    found = f"{type(error).__name__}: {error!s:.300} (line {frame.lineno}, in {frame.name})"
    return _one(
        Finding("crash", (), str(error) if isinstance(error, Misbehaved) else found, wanted)
    )


class Misbehaved(Exception):
    """A program under test failed, and the message says how."""


def _one(finding: Finding) -> Report:
    return Report((finding,), (), 0)
