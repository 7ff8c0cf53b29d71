"""Sets of rows that tests cannot tell apart, and an example of each."""

import math
import sys
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from typing import NamedTuple

from functree.values.cell import spelling, to_date, to_number
from functree.values.errors import DataError
from functree.values.forest import Model, trees_of
from functree.values.split import Categories, Known, Threshold
from functree.values.tree import Node, subtrees

DAY = 86400


class Extent(NamedTuple):
    """A feature may be any of `cells`, or a number from `low` to `high` that is no category."""

    cells: tuple[Hashable, ...] = ()
    low: float = math.inf
    high: float = -math.inf


type Region = Mapping[str, Extent]  # a feature that is not named may be anything
type Probe = dict[str, Hashable]


class Space:
    """All the rows that some models take, without the cells that are `left_out`.

    A feature that is tested by category has each that a test names, one that is `unseen`, and None.
    """

    def __init__(
        self,
        models: Sequence[Model[Hashable]],
        *,
        missing: bool = True,
        unseen: bool = True,
        left_out: Collection[Hashable] = (),
    ):
        named: defaultdict[str, dict[Hashable, None]] = defaultdict(dict)
        dates: defaultdict[str, set[bool]] = defaultdict(set)
        for top in (top for model in models for tree in trees_of(model) for top in subtrees(tree)):
            if isinstance(top, Node) and isinstance(split := top.split, Categories):
                named[split.feature] |= {c: None for c in chain(*split.groups) if c is not None}
            elif isinstance(top, Node) and isinstance(top.split, Threshold):
                dates[top.split.feature].add(top.split.dates)
        for written in (written for model in models for written in model.schema.formats):
            if written.name not in named and written.name not in dates:  # only its type matters
                named[written.name].update(dict.fromkeys(written.categories[:1]))
                if written.kind == "dates":
                    dates[written.name] = {True}
        self.dates = {feature for feature, kinds in dates.items() if all(kinds)}
        self.spelt = {feature: set(map(spelling, cells)) for feature, cells in named.items()}
        self.unseen: dict[str, Hashable] = {}
        self.whole: dict[str, Extent] = {}
        for feature in (feature for model in models for feature in model.schema.features):
            known = list(named.get(feature, ()))
            numeric = feature in dates or not known
            if unseen and not numeric and not all(isinstance(cell, bool) for cell in known):
                known.append(self.unseen.setdefault(feature, _new(known)))
            if missing:
                known.append(None)
            cells = tuple(cell for cell in known if cell not in left_out)
            self.whole[feature] = Extent(cells, -math.inf, math.inf) if numeric else Extent(cells)
        self._usual = {
            feature: next(self._examples(feature, v), None) for feature, v in self.whole.items()
        }

    def divided(self, node: Node[Hashable], region: Region) -> dict[int | None, Region]:
        """The part of the region that takes each branch, and under None the part that is spread.

        A cell for which the tree would raise an error is in none.
        """
        split, feature = node.split, node.split.feature
        cells, low, high = region.get(feature) or self.whole[feature]
        by_category = isinstance(split, Categories)
        taking: defaultdict[int | None, list[Hashable]] = defaultdict(list)
        for cell in cells:
            with suppress(DataError):
                read = node.schema.category(feature, cell) if by_category else cell
                taking[split.branch(read)].append(cell)
        spans: dict[int | None, tuple[float, float]]
        if isinstance(split, Threshold):
            above = math.nextafter(split.bound, math.inf)
            spans = {0: (low, min(high, split.bound))}
            spans |= {1: (max(low, above), high)} if above > split.bound else {}
        else:
            spans = {0 if isinstance(split, Known) else split.default: (low, high)}
        spans = {branch: span for branch, span in spans.items() if span[0] <= span[1]}
        return {
            branch: {**region, feature: Extent(tuple(taking[branch]), *spans.get(branch, ()))}
            for branch in dict.fromkeys([*spans, *taking])
            if branch is not None or any(child.weight for child in node.children)
        }

    def example(self, region: Region) -> Probe | None:
        """An ordinary row of the region, with nothing missing or unseen unless it must be."""
        row = dict(self._usual)
        for feature, values in region.items():
            if not (first := list(islice(self._examples(feature, values), 1))):
                return None
            row[feature] = first[0]
        return row

    def as_cell(self, feature: str, x: float) -> Hashable:
        """A date, if the feature holds those and there is one at exactly this number."""
        with suppress(OverflowError, ValueError):
            if feature in self.dates and to_number(date := to_date(x), dates=True) == x:
                return date
        return x

    def _examples(self, feature: str, values: Extent) -> Iterator[Hashable]:
        if values.low <= values.high:
            for x in _inside(values.low, values.high, DAY if feature in self.dates else 1):
                if feature not in self.spelt or spelling(x) not in self.spelt[feature]:
                    yield self.as_cell(feature, x)
        yield from values.cells


def _new(categories: Sequence[Hashable]) -> Hashable:
    """A value of their type that none of them stands for."""
    numbers = [c for c in categories if isinstance(c, int | float) and abs(c) < 1e15]
    if len(numbers) == len(categories):
        return math.floor(max(numbers)) + 1
    taken = {spelling(c).lower() for c in categories}
    return next(word for n in count() if (word := f"unseen{n or ''}") not in taken)


def _inside(low: float, high: float, unit: float) -> Iterator[float]:
    """Numbers from `low` to `high`: first round ones near the middle, and last the ends."""
    first, last = low, high
    if low == -math.inf:
        first = max(min(high, unit) - 2 * max(unit, abs(min(high, 0)) / 1000), -sys.float_info.max)
    if high == math.inf:
        last = min(first + 2 * max(unit, abs(first) / 1000), sys.float_info.max)
    if first <= last:
        middle, quarter = first / 2 + last / 2, last / 4 - first / 4
        shortened = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
        for x in chain([float(round(middle / unit) * unit)], shortened, [middle + quarter / 3]):
            if abs(x - middle) <= quarter and low <= x <= high:
                yield x
    yield from (low, high)
