"""Whether an implementation's predictions are those of its tree."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from numbers import Real

from functree.data.source import Row
from functree.explaining.wording import shown
from functree.oracle.checker.place import Place
from functree.oracle.checker.problem import ROUNDING, Problem
from functree.oracle.checker.summaries import is_mean, mean, near
from functree.oracle.report import Finding, Remark, figure, rounded
from functree.values.errors import DataError
from functree.values.tree import Node


def prediction_faults(
    problem: Problem, root: Place, rows: Sequence[Row], predictions: Iterable[Hashable]
) -> Iterator[Remark]:
    for name, reached, given in _each(root, rows, predictions, "predictions"):
        place = reached[0][0] if len(reached) == 1 else root
        if not problem.labels:
            right = all(is_mean(problem, _informed(leaf), given) for leaf, _ in reached)
            allowed = repr(rounded(mean(problem, _informed(place))))
        elif len(reached) == 1:
            right = problem.code(given) == problem.code(place.tree.label)
            allowed = f"{shown(place.tree.label)}, the label of the leaf that it reaches"
        else:
            shares = _shares(reached)
            top = [k for k in shares if shares[k] >= max(shares.values()) - _slack(problem)]
            right = problem.code(given) in top
            allowed = " or ".join(shown(problem.labels[k]) for k in top)
        if not right:
            yield place.fault("prediction", f"{given!r:.60} for {name}", allowed)


def probability_faults(
    problem: Problem, root: Place, rows: Sequence[Row], probabilities: Iterable[object]
) -> Iterator[Finding]:
    """Each is a mapping from labels, or has one share for each class in sorted order."""
    for name, reached, given in _each(root, rows, probabilities, "probabilities"):
        claimed: dict[int, object] = {}
        if isinstance(given, Mapping):
            codes = ((problem.code(label), share) for label, share in given.items() if share)
            claimed = {-1 if k is None else k: share for k, share in codes}
        elif isinstance(given, Iterable):
            claimed = dict(enumerate(given))
        shares = _shares(reached)
        pairs = [(claimed.get(k, 0), shares[k]) for k in shares.keys() | claimed.keys()]
        if not all(isinstance(p, Real) and near(float(p), q, _slack(problem)) for p, q in pairs):
            allowed = ", ".join(
                f"{shown(c)}: {figure(shares[k])}" for k, c in enumerate(problem.labels)
            )
            place = reached[0][0] if len(reached) == 1 else root
            yield place.fault("prediction", f"{given!r:.80} for {name}", f"{{{allowed}}}")


def _each(
    root: Place, rows: Sequence[Row], answers: Iterable[object], option: str
) -> Iterator[tuple[str, list[tuple[Place, Fraction]], object]]:
    """Each row's name, the leaves that it reaches with the part that gets there, and its answer."""
    if len(given := list(answers)) != len(rows):
        raise DataError(f"{option}= has {len(given)} values for {len(rows)} rows; give one per row")
    for number, (row, answer) in enumerate(zip(rows, given, strict=True), 1):
        pending, reached = [(root, Fraction(1))], []
        while pending:
            place, part = pending.pop()
            if not (isinstance(node := place.tree, Node) and place.children):
                reached.append((place, part))
            elif (branch := node.split.branch(_cell(row, node.split.feature))) is not None:
                pending.append((place.children[branch], part))
            elif place.weight:
                pending += [(c, part * c.weight / place.weight) for c in place.children if c.weight]
        yield f"row {number}, {dict(row)!r:.120}", reached, answer


def _cell(row: Row, feature: str) -> object:
    if feature not in row:
        raise DataError(f"a row of rows= lacks {feature!r}; add it, with None if it is missing")
    return row[feature]


def _informed(place: Place) -> Place:
    """An empty leaf borrows from its parent."""
    while not place.weight and place.parent is not None:
        place = place.parent
    return place


def _shares(reached: list[tuple[Place, Fraction]]) -> defaultdict[int, Fraction]:
    shares: defaultdict[int, Fraction] = defaultdict(Fraction)
    for leaf, part in reached:
        source = _informed(leaf)
        for k, count in enumerate(source.counts):
            shares[k] += part * count / source.weight
    return shares


def _slack(problem: Problem) -> Fraction:
    return max(problem.tolerance, Fraction(ROUNDING))
