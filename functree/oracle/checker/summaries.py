"""Whether the counts, labels and values that a tree carries are those of the data."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from numbers import Integral, Real

from functree.explaining.wording import shown
from functree.oracle.checker.setting import Setting, Totals
from functree.oracle.checker.site import Site
from functree.oracle.report import Finding, figure, rounded
from functree.values.tree import Leaf

_LAST_PRINTED_DIGIT = Fraction(501, 100_000)
_UNDERFLOW = Fraction(sys.float_info.min)


def summary_faults(setting: Setting, root: Site, *, labels: bool) -> Iterator[Finding]:
    """A tree without counts claims nothing but the labels of its leaves."""
    sites = root.below()
    summaries = [site.tree.summary for site in sites]
    has_counts = any(summary.weight for summary in summaries)
    # These two have defaults, so they are a claim only where something else is given.
    has_rows = any(summary.rows != summary.weight for summary in summaries)
    has_squares = any(summary.squared_error for summary in summaries)
    criterion = setting.algorithm.criterion
    losses = () if setting.labels else dict.fromkeys([criterion, *["squared_error"] * has_squares])
    for site in sites:
        if isinstance(site.tree, Leaf) or (has_counts and not setting.conventions.printed_counts):
            if has_counts:
                yield from _count_faults(setting, site, has_rows, losses)
            if labels:
                yield from _label_faults(setting, site)


def _count_faults(
    setting: Setting, site: Site, has_rows: bool, losses: Iterable[str]
) -> Iterator[Finding]:
    summary, printed = site.tree.summary, setting.conventions.printed_counts
    digits = _LAST_PRINTED_DIGIT if printed else 0
    slack = setting.tolerance * site.weight + digits
    if not near(summary.weight, site.weight, slack):
        yield site.fault("count", f"a weight of {summary.weight}", f"{rounded(site.weight):.15g}")
        return
    if has_rows and not near(summary.rows, site.rows, setting.tolerance * site.rows + digits):
        yield site.fault("count", f"{summary.rows} rows", f"{rounded(site.rows):.15g}")
    if setting.labels:
        claimed = {setting.code(label): count for label, count in summary.counts}
        actual: dict[int | None, Fraction] = dict(enumerate(site.counts))
        compared = claimed.keys() | (() if printed else actual.keys())
        if not all(near(claimed.get(k, 0), actual.get(k, Fraction()), 2 * slack) for k in compared):
            found = ", ".join(f"{shown(label)}: {count}" for label, count in summary.counts)
            yield site.fault("count", f"counts {{{found}}}", shown_counts(setting, site.counts))
    for loss in losses if site.weight else ():
        name = "deviance" if loss == "poisson" else loss
        error, stated = setting.impurity(site.tally, loss), getattr(summary, name)
        slack = setting.slack(site.tally, (site.parent or site).tally, loss) + _UNDERFLOW
        if stated is None or not near(stated, error, slack):
            yield site.fault("count", f"{name} {stated}", repr(rounded(error)))


def _label_faults(setting: Setting, site: Site) -> Iterator[Finding]:
    label, source = site.tree.label, site if site.weight else site.parent
    if source is None or not source.weight or (source is not site and label is None):
        return
    whose = "" if source is site else "the parent's, as no row arrives: "
    if setting.labels:
        code, allowed = setting.code(label), majorities(setting, source.counts)
        if code not in allowed:
            names = " or ".join(shown(setting.labels[k]) for k in allowed)
            why = f"{whose}{names}, the majority of {shown_counts(setting, source.counts)}"
            tied = code is not None and source.counts[code] == max(source.counts)
            yield site.fault("label", f"the label {label!r:.60}", why, rule="ties" * tied)
    elif not is_value(setting, source.tally, label):
        found = figure(int(label)) if isinstance(label, Integral) else f"{label!r:.60}"
        yield site.fault("label", f"the value {found}", whose + shown_value(setting, source.tally))


def majorities(setting: Setting, counts: Sequence[Fraction]) -> list[int]:
    least = max(counts) - setting.tolerance * sum(counts)
    tied = [k for k, count in enumerate(counts) if count >= least]
    return tied[:1] if setting.conventions.ties == "first" and not setting.tolerance else tied


def is_value(setting: Setting, tally: Totals, value: object) -> bool:
    low, high = setting.value(tally)
    number = _exact(value)
    return number is not None and low <= number <= high


def shown_value(setting: Setting, tally: Totals) -> str:
    name = "median" if setting.algorithm.criterion == "absolute_error" else "mean"
    return f"the {name}, {rounded(sum(setting.value(tally)) / 2)!r}"


def near(claimed: object, actual: Fraction, slack: Fraction) -> bool:
    """Infinity is near whatever is too large for a float."""
    if (number := _exact(claimed)) is None:
        return isinstance(claimed, float) and claimed == rounded(actual + slack)
    return abs(number - actual) <= slack


def _exact(value: object) -> Fraction | None:
    if isinstance(value, Integral):
        return Fraction(int(value))
    return Fraction(float(value)) if isinstance(value, Real) and math.isfinite(value) else None


def shown_counts(setting: Setting, counts: Sequence[Fraction]) -> str:
    pairs = zip(setting.labels, counts, strict=False)
    return f"{{{', '.join(f'{shown(label)}: {figure(n)}' for label, n in pairs if n)}}}"
