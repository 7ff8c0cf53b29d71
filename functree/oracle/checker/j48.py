"""The definition of J48, which is Weka's: floats, a tolerance, and fractions of rows."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from statistics import NormalDist
from typing import NamedTuple

from attrs import evolve

from functree.explaining.wording import shown
from functree.oracle.checker.setting import Setting
from functree.oracle.checker.site import Site, level_faults, malformed
from functree.oracle.report import Remark, figure
from functree.values.algorithm import J48
from functree.values.cell import is_missing, sort_key
from functree.values.split import WEKA_TOLERANCE as EPSILON
from functree.values.split import Categories, Split, Threshold, branch_count
from functree.values.tree import Node

Cases = list[tuple[int, float]]  # each row, with the part of its weight that is here


class Offer(NamedTuple):
    split: Split
    gain: float
    ratio: float
    middle: float  # of a cut


class Definition:
    def __init__(self, setting: Setting, algorithm: J48):
        self.setting, self.min_leaf = setting, algorithm.min_leaf
        unlabelled = {c.name: c.cells() for c in setting.data.unlabelled_columns}
        self.seen = {
            name: {*cells, *unlabelled.get(name, ())} for name, cells in setting.cells.items()
        }
        self.declared = {
            name: sorted(seen - {None}, key=sort_key)
            for name, seen in self.seen.items()
            if name not in setting.numbers
        }
        size = sum(setting.counts) + setting.data.unlabelled
        many = {name for name, v in self.declared.items() if not _above(0.3 * size, len(v))}
        self.left_out_of_mean = many if len(many) < len(setting.cells) else set()

    def counts(self, cases: Cases) -> list[float]:
        counts = [0.0] * len(self.setting.labels)
        for row, weight in cases:
            counts[self.setting.targets[row]] += weight
        return counts

    def best(self, cases: Cases) -> list[Offer]:
        """Weka's choice, then those that tie with it. There is none at a leaf."""
        counts = self.counts(cases)
        if _above(2 * self.min_leaf, sum(counts)) or _errors(counts) < EPSILON:
            return []
        offers = [o for name in self.setting.cells for o in self._offers(name, cases, sum(counts))]
        gains = [o.gain for o in offers if o.split.feature not in self.left_out_of_mean]
        offers = [o for o in offers if gains and o.gain >= sum(gains) / len(gains) - 0.001]
        if (at := _scan(o.ratio for o in offers)) is None:
            return []
        return [offers[at], *(o for o in offers if abs(o.ratio - offers[at].ratio) <= EPSILON)]

    def divide(self, split: Split, cases: Cases) -> list[Cases]:
        """A row without the value goes down every branch, in proportion to those that have it."""
        cells, branches = self.setting.cells[split.feature], branch_count(split)
        taken = [None if is_missing(cells[row]) else split.branch(cells[row]) for row, _ in cases]
        known = [0.0] * branches
        for branch, (_, weight) in zip(taken, cases, strict=True):
            if branch is not None:
                known[branch] += weight
        shares = [k / sum(known) if any(known) else 1 / branches for k in known]
        parts: list[Cases] = [[] for _ in known]
        for branch, (row, weight) in zip(taken, cases, strict=True):
            for i in range(branches) if branch is None else [branch]:
                if branch is not None or _above(shares[i], 0):
                    parts[i].append((row, weight * shares[i] if branch is None else weight))
        return parts

    def errors_when_grown(self, cases: Cases) -> float:
        pending, errors = [cases], 0.0
        while pending:
            if best := self.best(cases := pending.pop()):
                pending += self.divide(best[0].split, cases)
            else:
                errors += _errors(self.counts(cases))
        return errors

    def _offers(self, name: str, cases: Cases, total: float) -> Iterator[Offer]:
        cells = self.setting.cells[name]
        known = [case for case in cases if not is_missing(cells[case[0]])]
        if not known:
            return
        if name in self.declared:
            split = Categories(name, tuple((value,) for value in self.declared[name]), None)
            parts = list(map(self.counts, self.divide(split, known)))
            if sum(_at_most(self.min_leaf, sum(part)) for part in parts) >= 2:
                yield _offer(split, _gain(parts, total), parts, total)
            return
        x, left, right = self.setting.numbers[name], self.counts([]), self.counts(known)
        least = 0.1 * sum(right) / len(right)
        least = self.min_leaf if _at_most(least, self.min_leaf) else min(least, 25)
        cuts = []
        for (row, weight), (after, _) in pairwise(sorted(known, key=lambda case: x[case[0]])):
            left[self.setting.targets[row]] += weight
            right[self.setting.targets[row]] -= weight
            if x[row] + 1e-5 < x[after] and _at_most(least, min(sum(left), sum(right))):
                cuts.append(((x[row], x[after]), [left[:], right[:]]))
        at = _scan(_gain(parts, total) for _, parts in cuts)
        size = sum(self.setting.counts[row] for row, _ in known)
        if at is not None and not _above(2 * least, size):
            (low, high), parts = cuts[at]
            gain = _gain(parts, total) - math.log2(len(cuts)) / total
            if not _at_most(gain, 0):
                yield _offer(self._cut(name, low), gain, parts, total, low / 2 + high / 2)

    def _cut(self, name: str, low: float) -> Split:
        if levels := self.setting.levels.get(name):
            groups = levels[: int(low) + 1], levels[int(low) + 1 :]
            return Categories(name, groups, None, ordered=True)
        return Threshold(name, low, None)


def walk(setting: Setting, root: Site, algorithm: J48) -> Iterator[Remark]:
    """Send the rows down the tree, filling in each site and judging each test."""
    definition = Definition(setting, algorithm)
    limited = evolve(algorithm, min_leaf=2, pruned=True, confidence=0.25) != J48()
    if algorithm.pruned:
        yield root.doubt("J48 pruning moves tests to other rows; audit the unpruned tree for those")
    elif limited:
        yield root.doubt("Weka defines no limit but min_leaf, so the leaves were not judged")
    errors: dict[Site, float] = {}  # when grown in full, or as estimated for pruning
    pending = [(root, list(enumerate(setting.weights.tolist())))]
    while pending:
        site, cases = pending.pop()
        node, counts = site.tree, definition.counts(cases)
        if sum(counts) >= EPSILON or site is root:
            site.counts, site.weight = list(map(Fraction, counts)), Fraction(sum(counts))
            site.rows = Fraction(sum(w / setting.weights[r] * setting.counts[r] for r, w in cases))
        if not isinstance(node, Node):
            if algorithm.pruned:
                errors[site] = _estimate(counts, algorithm.confidence)
            elif not limited:
                errors[site] = definition.errors_when_grown(cases)
                if errors[site] < _errors(counts) - 0.001:
                    test, lost = definition.best(cases)[0], _errors(counts) - errors[site]
                    allowed = f"{_named(test)}, whose subtree makes fewer errors"
                    yield site.fault("stop", "a leaf", allowed, lost, rule="missed")
        elif faults := list(malformed(setting, site, node)):
            yield from faults
        else:
            parts = definition.divide(node.split, cases)
            if algorithm.max_depth is not None and site.depth >= algorithm.max_depth:
                found = f"a test at depth {site.depth}"
                yield site.fault("limit", found, "a leaf, by max_depth", rule="max_depth")
            if not algorithm.pruned:
                yield from _test_faults(definition, site, node, cases, parts)
            pending += reversed(list(zip(site.descend(), parts, strict=True)))

    for site in reversed(root.below()):
        if site.children and all(child in errors for child in site.children):
            errors[site] = below = sum(errors[child] for child in site.children)
            counts = list(map(float, site.counts)) or [0.0]
            own = _estimate(counts, algorithm.confidence) if algorithm.pruned else _errors(counts)
            if not limited and own < below + (0.1 if algorithm.pruned else 0.001) - EPSILON:
                what = "estimated errors" if algorithm.pruned else "errors"
                found = f"a subtree with {figure(below)} {what}"
                yield site.fault("pruning", found, f"a leaf, with {figure(own)}")


def _test_faults(
    definition: Definition, site: Site, node: Node[Hashable], cases: Cases, parts: list[Cases]
) -> Iterator[Remark]:
    def partition(parts: list[Cases]) -> Counter[tuple[int, ...]]:
        return Counter(tuple(row for row, _ in part) for part in parts if part)

    best = definition.best(cases)
    for split, _, _, middle in best:
        theirs = definition.divide(split, cases)
        if split.feature == node.split.feature and partition(theirs) == partition(parts):
            if levels := definition.setting.levels.get(split.feature):
                seen = definition.seen[split.feature]
                last = max(i for i in range(int(middle) + 1) if levels[i] in seen)
                yield from level_faults(definition.setting, site, node, last)
            return
    sizes = ", ".join(figure(sum(weight for _, weight in part)) for part in parts)
    found = f"a test of {shown(node.split.feature)} with branches of weight {sizes}"
    yield site.fault("split", found, _named(best[0]) if best else "a leaf")


def _named(offer: Offer) -> str:
    at = f" just above {offer.split.threshold!r}" if isinstance(offer.split, Threshold) else ""
    scores = f"gain {figure(offer.gain)}, ratio {figure(offer.ratio)}"
    return f"a test of {shown(offer.split.feature)}{at} ({scores})"


def _offer(
    split: Split, gain: float, parts: list[list[float]], total: float, middle: float = 0
) -> Offer:
    sizes = [sum(part) for part in parts]
    information = _entropy([*sizes, total - sum(sizes)])
    ratio = 0 if abs(information) < EPSILON else gain * total / information
    return Offer(split, gain, ratio, middle)


def _gain(parts: list[list[float]], total: float) -> float:
    """The gain on the rows that have the value, times their share of the weight."""
    known = [sum(column) for column in zip(*parts, strict=True)]
    drop = sum(known) / total * (_entropy(known) - sum(map(_entropy, parts)))
    return 0 if abs(drop) < EPSILON else drop / sum(known)


def _entropy(counts: Sequence[float]) -> float:
    whole, *terms = (0 if n < EPSILON else n * math.log2(n) for n in (sum(counts), *counts))
    return whole - sum(terms)


def _errors(counts: Sequence[float]) -> float:
    return sum(counts) - counts[_scan(counts) or 0]


def _estimate(counts: Sequence[float], confidence: float) -> float:
    """The upper end of the confidence interval for the errors of a leaf."""
    n, z = sum(counts), NormalDist().inv_cdf(1 - confidence)

    def upper(e: float) -> float:
        if e < 1:
            none = n * (1 - math.pow(confidence, 1 / n))
            return e + none + e * (upper(1) - 1 - none)
        if e + 0.5 >= n:
            return max(n, e)
        f = (e + 0.5) / n
        width = z * math.sqrt(f * (1 - f) / n + (z / n) ** 2 / 4)
        return n * (f + z * z / (2 * n) + width) / (1 + z * z / n)

    return 0 if n < EPSILON else upper(_errors(counts))


def _scan(scores: Iterable[float]) -> int | None:
    """Where the last score is that clearly beats 0 and the best before it."""
    at, best = None, 0.0
    for i, score in enumerate(scores):
        if _above(score, best):
            at, best = i, score
    return at


def _above(a: float, b: float) -> bool:
    return a - b > EPSILON


def _at_most(a: float, b: float) -> bool:
    return a - b < EPSILON
