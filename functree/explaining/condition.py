"""What the tests on a path say about one feature."""

from collections.abc import Hashable
from typing import TypeAlias, final

from attrs import field, frozen

from functree.explaining.wording import shown, shown_threshold
from functree.values.cell import is_missing, sort_key
from functree.values.split import Categories, Known, Split, Threshold


@final
@frozen
class Interval:
    """Numbers past the test `above` and within the test `up_to`, where these are given.

    `known` is False when no number qualifies, and `missing` says whether a missing value does.
    """

    feature: str
    above: Threshold | None = None
    up_to: Threshold | None = None
    known: bool = True
    missing: bool = False

    def holds(self, cell: object) -> bool:
        if is_missing(cell):
            return self.missing
        return (
            self.known
            and (self.above is None or self.above.branch(cell) == 1)
            and (self.up_to is None or self.up_to.branch(cell) == 0)
        )

    @property
    def test(self) -> str:
        """The condition without the feature's name, as on the edge of a drawn tree."""
        if not self.known:
            return "is missing"
        sides = ((self.above, ">", ">="), (self.up_to, "<=", "<"))
        bounds = [
            f"{strict if split.comparison == '<' else usual} {shown_threshold(split)}"
            for split, usual, strict in sides
            if split is not None
        ]
        return (" and ".join(bounds) or "is known") + (" (or missing)" if self.missing else "")

    def __str__(self) -> str:
        if not (self.known and self.above and self.up_to):
            return f"{shown(self.feature)} {self.test}"
        low = f"{shown_threshold(self.above)} {'<=' if self.above.comparison == '<' else '<'}"
        return f"{low} {Interval(self.feature, None, self.up_to, True, self.missing)}"


@final
@frozen
class Among:
    """One of `values` (None is missing) or, with `unseen`, any that the tests do not name."""

    feature: str
    values: tuple[Hashable, ...]
    unseen: bool
    _branches: tuple[tuple[Categories, int], ...] = field(repr=False)

    def holds(self, cell: object) -> bool:
        return all(split.branch(cell) == branch for split, branch in self._branches)

    @property
    def test(self) -> str:
        """The condition without the feature's name, as on the edge of a drawn tree."""
        if self.values == (None,):
            text = "is missing"
        elif len(self.values) == 1:
            text = f"= {shown(self.values[0])}"
        else:
            text = f"in {{{', '.join(map(shown, self.values))}}}"
        return text + (" (or unseen)" if self.unseen else "")

    def __str__(self) -> str:
        return f"{shown(self.feature)} {self.test}"


Condition: TypeAlias = Interval | Among


def condition(split: Split, branch: int) -> Condition:
    """What holds of exactly the cells that take this branch.

    >>> print(condition(Threshold("age", 30.5, default=1), 1))
    age > 30.5 (or missing)
    """
    match split:
        case Known():
            return Interval(split.feature, known=branch == 0, missing=branch == 1)
        case Threshold():
            above, up_to = (split, None) if branch else (None, split)
            return Interval(split.feature, above, up_to, missing=split.default == branch)
        case Categories():
            unseen = split.default == branch
            return Among(split.feature, split.groups[branch], unseen, ((split, branch),))


def narrowed(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """The conditions with one more, merged into the earlier one on its feature."""
    for i, old in enumerate(conditions):
        if old.feature == new.feature and (merged := _both(old, new)) is not None:
            return (*conditions[:i], merged, *conditions[i + 1 :])
    return (*conditions, new)


def _both(a: Condition, b: Condition) -> Condition | None:
    if isinstance(a, Interval) and isinstance(b, Interval):
        above = max(filter(None, (a.above, b.above)), key=lambda t: t.bound, default=None)
        up_to = min(filter(None, (a.up_to, b.up_to)), key=lambda t: t.bound, default=None)
        return Interval(a.feature, above, up_to, a.known and b.known, a.missing and b.missing)
    if isinstance(a, Among) and isinstance(b, Among):
        values = {*filter(b.holds, a.values), *(filter(a.holds, b.values) if a.unseen else ())}
        ordered = tuple(sorted(values, key=sort_key))
        return Among(a.feature, ordered, a.unseen and b.unseen, a._branches + b._branches)
    return None
