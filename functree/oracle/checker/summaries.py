"""Whether the counts, labels and values that a tree carries are those of the data."""

import math
import sys
from collections.abc import Hashable, Iterator
from fractions import Fraction
from numbers import Real

from functree.explaining.wording import shown
from functree.oracle.checker.place import Place
from functree.oracle.checker.problem import ROUNDING, Problem
from functree.oracle.report import Finding, figure, rounded
from functree.values.tree import Leaf

_LAST_PRINTED_DIGIT = Fraction(501, 100_000)
_UNDERFLOW = Fraction(sys.float_info.min)


def summary_faults(problem: Problem, place: Place, *, counted: bool) -> Iterator[Finding]:
    """Without `counted`, the tree claims nothing but the labels of its leaves."""
    printed = problem.conventions.printed_counts
    if not isinstance(place.tree, Leaf) and (printed or not counted):
        return
    summary = place.tree.summary
    slack = problem.tolerance * place.weight + (_LAST_PRINTED_DIGIT if printed else 0)
    if counted and not near(summary.weight, place.weight, slack):
        yield place.fault("count", f"a weight of {summary.weight}", f"{rounded(place.weight):.15g}")
    elif counted and problem.labels:
        claimed = {problem.code(label): count for label, count in summary.counts}
        actual: dict[int | None, Fraction] = dict(enumerate(place.counts))
        compared = claimed.keys() | (() if printed else actual.keys())
        if not all(near(claimed.get(k, 0), actual.get(k, Fraction()), 2 * slack) for k in compared):
            found = ", ".join(f"{shown(label)}: {count}" for label, count in summary.counts)
            yield place.fault("count", f"counts {{{found}}}", shown_counts(problem, place))
    elif counted and place.weight:
        error = problem.impurity(place.tally)
        if not near(summary.squared_error, error, place.slack + _UNDERFLOW):
            yield place.fault(
                "count", f"a squared error of {summary.squared_error}", repr(rounded(error))
            )
    source = place if place.weight else place.parent
    if source is not None and source.weight and (place.weight or summary.label is not None):
        yield from _label_faults(problem, place, source)


def _label_faults(problem: Problem, place: Place, source: Place) -> Iterator[Finding]:
    label = place.tree.label
    whose = "" if source is place else "the parent's, as no row arrives: "
    if problem.labels:
        allowed = majorities(problem, source)
        if problem.code(label) not in allowed:
            names = " or ".join(shown(problem.labels[k]) for k in allowed)
            why = f"{whose}{names}, the majority of {shown_counts(problem, source)}"
            yield place.fault("label", f"the label {label!r:.60}", why)
    elif not is_mean(problem, source, label):
        why = f"{whose}the mean, {rounded(mean(problem, source))!r}"
        yield place.fault("label", f"the value {label!r:.60}", why)


def majorities(problem: Problem, place: Place) -> list[int]:
    least = max(place.counts) - problem.tolerance * place.weight
    tied = [k for k, count in enumerate(place.counts) if count >= least]
    return tied[:1] if problem.conventions.ties == "first" and not problem.tolerance else tied


def mean(problem: Problem, place: Place) -> Fraction:
    return Fraction(place.tally[2], place.tally[1] * problem.per_target)


def is_mean(problem: Problem, place: Place, value: Hashable) -> bool:
    """To within the tolerance of the spread, and the rounding of a plain sum."""
    if not isinstance(value, Real) or not math.isfinite(value):
        return False
    gap = abs(Fraction(float(value)) - mean(problem, place)) - Fraction(math.ulp(0))
    spread = problem.tolerance**2 * problem.impurity(place.tally)
    summing = Fraction(ROUNDING / 1000) ** 2 * problem.squares(place.tally)
    return gap <= 0 or gap**2 * place.weight <= spread + summing


def near(claimed: float, actual: Fraction, slack: Fraction) -> bool:
    if not math.isfinite(claimed):
        return claimed == rounded(actual + slack)
    return abs(Fraction(claimed) - actual) <= slack


def shown_counts(problem: Problem, place: Place) -> str:
    pairs = zip(problem.labels, place.counts, strict=False)
    return f"{{{', '.join(f'{shown(label)}: {figure(n)}' for label, n in pairs if n)}}}"
