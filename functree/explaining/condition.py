"""What the tests on a path say about one feature."""

from collections.abc import Hashable, Sequence
from itertools import chain
from typing import final

from attrs import field, frozen

from functree.explaining.wording import shown, shown_side, shown_threshold
from functree.values.cell import is_missing, sort_key
from functree.values.matching import twins_among
from functree.values.split import Categories, Known, Split, Threshold
from functree.values.summary import Schema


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
        """The condition without the feature's name."""
        return self.bounds + " (or missing)" * self.missing if self.known else "is missing"

    @property
    def bounds(self) -> str:
        sides = [shown_side(self.above, 1)] if self.above else []
        sides += [shown_side(self.up_to, 0)] if self.up_to else []
        return " and ".join(sides) or "is known"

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
    _schema: Schema[Hashable] | None = field(default=None, eq=False, repr=False)

    def holds(self, cell: object) -> bool:
        if self._schema:
            cell = self._schema.category(self.feature, cell)
        for split, branch in self._branches:  # noqa: SIM110, as `all` takes twice as long
            if split.branch(cell) != branch:
                return False
        return True

    @property
    def test(self) -> str:
        """The condition without the feature's name."""
        return (self.bounds or listing(self.values)) + self._others

    @property
    def bounds(self) -> str:
        """As in "<= M", if the values are a run of an ordered feature's levels; else empty."""
        return " and ".join(f"{sign} {level}" for sign, level in self._cut)

    def __str__(self) -> str:
        match self._cut:
            case [(_, low), (_, high)]:
                return f"{low} < {shown(self.feature)} <= {high}{self._others}"
        return f"{shown(self.feature)} {self.test}"

    def _held(self, categories: Sequence[Hashable]) -> set[Hashable]:
        """Those that it `holds` of. Unless one may be taken for another, sets can tell."""
        held = set(categories)
        for split, branch in self._branches if held else ():
            listed, schema = list(chain(*split.groups)), self._schema
            if twins_among([*held, *listed]) or (schema and not schema.knows(self.feature, held)):
                return set(filter(self.holds, categories))
            unlisted = held.difference(listed) if split.default == branch else ()
            held = held.intersection(split.groups[branch]).union(unlisted)
        return held

    @property
    def _cut(self) -> list[tuple[str, str]]:
        if not (split := self._branches[0][0]).ordered:
            return []
        levels, held = [c for c in chain(*split.groups) if c is not None], {*self.values} - {None}
        at = [i for i, level in enumerate(levels) if level in held]
        if not at or not len(at) == len(held) == at[-1] - at[0] + 1:
            return []
        above = [(">", shown(levels[at[0] - 1]))] if at[0] else []
        return above + ([("<=", shown(levels[at[-1]]))] if at[-1] + 1 < len(levels) else [])

    @property
    def _others(self) -> str:
        others = ["missing"] * (bool(self._cut) and self.holds(None)) + ["unseen"] * self.unseen
        return f" (or {' or '.join(others)})" if others else ""


Condition = Interval | Among


def condition(split: Split, branch: int, schema: Schema[Hashable] | None = None) -> Condition:
    """What holds of exactly the cells that take this branch, in a tree of this schema.

    >>> print(condition(Threshold("age", 30.5, default=1), 1))
    age > 30.5 (or missing)
    """
    if isinstance(split, Threshold):
        above, up_to = (split, None) if branch else (None, split)
        return Interval(split.feature, above, up_to, True, split.default == branch)
    if isinstance(split, Known):
        return Interval(split.feature, known=branch == 0, missing=branch == 1)
    unseen = split.default == branch
    return Among(split.feature, split.groups[branch], unseen, ((split, branch),), schema)


def listing(values: Sequence[Hashable], most: int | None = None, *, negated: bool = False) -> str:
    """That a cell is one of the values, or is none of them. Those past `most` are only counted.

    >>> listing("abcd", 2), listing("a", negated=True), listing([None])
    ('in {a, b, … 2 more}', '!= a', 'is missing')
    """
    if len(values) == 1:
        if values[0] is None:
            return "is known" if negated else "is missing"
        return f"{'!' * negated}= {shown(values[0])}"
    names = [*map(shown, values[:most])]
    if len(names) < len(values):
        names.append(f"… {len(values) - len(names)} more")
    return f"{'not ' * negated}in {{{', '.join(names)}}}"


def narrowed(conditions: tuple[Condition, ...], new: Condition) -> tuple[Condition, ...]:
    """The conditions with one more, merged into the earlier one on its feature."""
    for i, old in enumerate(conditions):
        if old.feature == new.feature and (merged := _both(old, new)) is not None:
            return (*conditions[:i], merged, *conditions[i + 1 :])
    return (*conditions, new)


def _both(a: Condition, b: Condition) -> Condition | None:
    if isinstance(a, Interval) and isinstance(b, Interval):
        above = b.above if not a.above or (b.above and b.above.bound > a.above.bound) else a.above
        up_to = b.up_to if not a.up_to or (b.up_to and b.up_to.bound < a.up_to.bound) else a.up_to
        return Interval(a.feature, above, up_to, a.known and b.known, a.missing and b.missing)
    if isinstance(a, Among) and isinstance(b, Among):
        values = b._held(a.values)
        if a.unseen:
            values |= a._held([c for c in b.values if c not in values])
        ordered = sorted(values, key=sort_key)
        if (split := a._branches[0][0]).ordered:
            levels = {c: i for i, c in enumerate(chain(*split.groups))}
            ordered.sort(key=lambda c: (c is None, levels.get(c, 0)))
        branches = a._branches + b._branches
        return Among(a.feature, tuple(ordered), a.unseen and b.unseen, branches, a._schema)
    return None
