"""Whether an implementation's predictions are those of its tree."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from functree.data.source import Row
from functree.explaining.wording import shown
from functree.oracle.checker.setting import Setting
from functree.oracle.checker.site import Site
from functree.oracle.checker.summaries import is_value, majorities, near, shown_counts, shown_value
from functree.oracle.report import Finding
from functree.values.cell import plain
from functree.values.errors import DataError
from functree.values.tree import Node

_SINGLE_PRECISION = Fraction(1, 2**22)  # in which probabilities often come


def prediction_faults(
    setting: Setting, root: Site, rows: Sequence[Row], predictions: Iterable[Hashable]
) -> Iterator[Finding]:
    for row, name, reached, given in _each(setting, root, rows, predictions, "predictions"):
        site = reached[0][0] if len(reached) == 1 else root
        if not setting.labels:
            right = all(is_value(setting, _informed(leaf).tally, given) for leaf, _ in reached)
            allowed = shown_value(setting, _informed(site).tally)
        elif len(reached) == 1:
            right = setting.code(given) == setting.code(site.tree.label)
            allowed = f"{shown(site.tree.label)}, the label of the leaf that it reaches"
        else:
            top = majorities(setting, _shares(setting, reached))
            right = setting.code(given) in top
            allowed = " or ".join(shown(setting.labels[k]) for k in top)
        if not right:
            found = f"{plain(given)!r:.60} for {name}"
            yield Finding("prediction", site.path, found, allowed, row=row)


def probability_faults(
    setting: Setting, root: Site, rows: Sequence[Row], probabilities: Iterable[object]
) -> Iterator[Finding]:
    for row, name, reached, given in _each(setting, root, rows, probabilities, "probabilities"):
        if not are_shares(setting, given, shares := _shares(setting, reached)):
            path = reached[0][0].path if len(reached) == 1 else ()
            found, allowed = f"{given!r:.80} for {name}", shown_counts(setting, shares)
            yield Finding("prediction", path, found, allowed, rule="probabilities", row=row)


def are_shares(setting: Setting, given: object, shares: Sequence[Fraction]) -> bool:
    """`given` is a mapping from labels, or has one share for each class in sorted order."""
    claimed: dict[int | None, object] = {}
    if isinstance(given, Mapping):
        claimed = {setting.code(label): share for label, share in given.items() if share}
    elif isinstance(given, Iterable):
        claimed = dict(enumerate(given))
    actual: dict[int | None, Fraction] = dict(enumerate(shares))
    slack, classes = max(setting.tolerance, _SINGLE_PRECISION), claimed.keys() | actual.keys()
    return all(near(claimed.get(k, 0), actual.get(k, Fraction()), slack) for k in classes)


def row_names(setting: Setting, rows: Sequence[Row]) -> list[str]:
    """Only a row of the data has a number."""
    own = setting.data.rows()
    first = {repr(dict(row)): number for number, row in reversed(list(enumerate(own, 1)))}
    names = []
    for i, row in enumerate(rows):
        text = repr(dict(row))
        number = i + 1 if own[i : i + 1] == [row] else first.get(text)
        names.append(f"row {number}, {text:.120}" if number else f"{text:.120}")
    return names


def _each(
    setting: Setting, root: Site, rows: Sequence[Row], answers: Iterable[object], option: str
) -> Iterator[tuple[Row, str, list[tuple[Site, Fraction]], object]]:
    """Each row, its name, the leaves that it reaches with its part in each, and its answer."""
    if len(given := list(answers)) != len(rows):
        raise DataError(f"{option}= has {len(given)} values for {len(rows)} rows; give one per row")
    for row, name, answer in zip(rows, row_names(setting, rows), given, strict=True):
        pending, reached = [(root, Fraction(1))], []
        while pending:
            site, part = pending.pop()
            if not (isinstance(node := site.tree, Node) and site.children):
                reached.append((site, part))
            elif (branch := node.split.branch(_cell(row, node.split.feature))) is not None:
                pending.append((site.children[branch], part))
            elif site.weight:
                pending += [(c, part * c.weight / site.weight) for c in site.children if c.weight]
        yield row, name, reached, answer


def _cell(row: Row, feature: str) -> object:
    if feature not in row:
        raise DataError(f"a row of rows= lacks {feature!r}; add it, with None if it is missing")
    return row[feature]


def _informed(site: Site) -> Site:
    """An empty leaf borrows from its parent."""
    while not site.weight and site.parent is not None:
        site = site.parent
    return site


def _shares(setting: Setting, reached: list[tuple[Site, Fraction]]) -> list[Fraction]:
    sources = [(_informed(leaf), part) for leaf, part in reached]
    return [
        sum((part * source.counts[k] / source.weight for source, part in sources), Fraction())
        for k in range(len(setting.labels))
    ]
