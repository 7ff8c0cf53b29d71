"""A plain, correct builder of nested dictionaries, in small steps that a fault can replace."""

import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise

import functree as ft


class Builder:
    """Breaks ties by `pick`. A row is (features, target, weight); a test maps keys to rows."""

    algorithm = ft.C45()
    options: dict = {}  # noqa: RUF012

    def __init__(self, algorithm=None):
        self.algorithm = algorithm or self.algorithm
        self.regression = isinstance(self.algorithm, ft.Regression)

    def __call__(self, rows, names, weights=None, alpha=None):
        self.names = names
        cases = [(r[:-1], r[-1], w) for r, w in zip(rows, weights or [1] * len(rows), strict=True)]
        tree = self.grow(cases, 0, list(range(len(names))))
        return self.nested(tree if alpha is None else self.prune(tree, alpha)[0])

    def pick(self, tied):
        return tied[0]

    def weight(self, rows):
        return sum(Fraction(w) for _, _, w in rows)

    def counts(self, rows):
        counts = Counter()
        for _, label, weight in rows:
            counts[label] += weight
        return counts

    def mean(self, rows):
        return sum(Fraction(y) * Fraction(w) for _, y, w in rows) / self.weight(rows)

    def label(self, rows):
        if self.regression:
            return float(self.mean(rows))
        counts = self.counts(rows)
        return self.pick([label for label in counts if counts[label] == max(counts.values())])

    def entropy(self, counts):
        return -sum(n / sum(counts) * math.log2(n / sum(counts)) for n in counts)

    def impurity(self, rows):
        if self.regression:
            mean = self.mean(rows)
            return sum(Fraction(w) * (Fraction(y) - mean) ** 2 for _, y, w in rows) / self.weight(
                rows
            )
        counts = list(self.counts(rows).values())
        if self.algorithm.criterion == "gini":
            return 1 - sum((n / sum(counts)) ** 2 for n in counts)
        return self.entropy(counts)

    def gain(self, rows, parts):
        after = sum(self.weight(part) * self.impurity(part) for part in parts)
        return self.impurity(rows) - after / self.weight(rows)

    def merit(self, rows, parts):
        if self.algorithm.by_ratio:
            return self.gain(rows, parts) / self.entropy([float(self.weight(p)) for p in parts])
        return self.gain(rows, parts)

    def threshold_merit(self, rows, parts):
        return self.gain(rows, parts)

    def values(self, rows, column):
        return sorted({x[column] for x, _, _ in rows} - {None})

    def neighbours(self, values):
        return list(pairwise(values))

    def threshold(self, low, high):
        middle = low / 2 + high / 2
        return middle if low <= middle < high else low

    def printed(self, threshold):
        return repr(threshold)

    def missing_sides(self):
        return (1, 0)

    def thresholds(self, rows, column):
        known = [row for row in rows if row[0][column] is not None]
        missing = [row for row in rows if row[0][column] is None]
        for low, high in self.neighbours(self.values(rows, column)):
            at = self.threshold(low, high)
            for side in self.missing_sides() if missing else (None,):
                keys = [f"<= {self.printed(at)}", f"> {self.printed(at)}"]
                parts = [[r for r in known if (r[0][column] > at) == i] for i in (0, 1)]
                if side is not None:
                    keys[side] += " (or missing)"
                    parts[side] += missing
                yield dict(zip(keys, parts, strict=True))
        yield from self.known_or_missing(known, missing)

    def known_or_missing(self, known, missing):
        return [{"is known": known, "is missing": missing}] if known and missing else []

    def subsets(self, values):
        first, *others = values
        return [(first, *more) for n in range(len(others)) for more in combinations(others, n)]

    def groups(self, rows, column):
        groups = {}
        for row in rows:
            groups.setdefault(row[0][column], []).append(row)
        return groups

    def tests(self, rows, column):
        if any(isinstance(x[column], float) for x, _, _ in rows):
            return list(self.thresholds(rows, column))
        groups = self.groups(rows, column)
        if len(groups) < 2 or not self.algorithm.subsets:
            return [groups] * (len(groups) > 1)
        sides = [(s, tuple(v for v in groups if v not in s)) for s in self.subsets(list(groups))]
        return [{side: [r for v in side for r in groups[v]] for side in pair} for pair in sides]

    def large_enough(self, parts):
        return all(part and self.weight(part) >= self.algorithm.min_leaf for part in parts)

    def top(self, rows, tests, merit):
        scores = [merit(rows, list(branches.values())) for _, branches in tests]
        least = max(scores, default=0) - (0 if self.regression else 1e-13)
        tied = [test for test, score in zip(tests, scores, strict=True) if score >= least]
        return [self.pick(tied)] if tied else []

    def choose(self, rows, columns):
        leaders = []
        for column in columns:
            tests = [(column, t) for t in self.tests(rows, column) if self.large_enough(t.values())]
            leaders += self.top(rows, tests, self.threshold_merit)
        return self.top(rows, leaders, self.merit)

    def pure(self, rows):
        return len({label for _, label, _ in rows}) == 1

    def stops(self, rows, depth):
        deep = self.algorithm.max_depth is not None and depth >= self.algorithm.max_depth
        return deep or self.pure(rows) or self.weight(rows) < self.algorithm.min_split

    def worthwhile(self, rows, parts):
        return self.gain(rows, parts) >= self.algorithm.min_gain - (0 if self.regression else 1e-13)

    def remaining(self, columns, used):
        return columns

    def grow(self, rows, depth, columns):
        """(rows, column, {key: subtree}), with no branches at a leaf."""
        for column, branches in [] if self.stops(rows, depth) else self.choose(rows, columns):
            if self.worthwhile(rows, list(branches.values())):
                rest = self.remaining(columns, column)
                return rows, column, {k: self.grow(p, depth + 1, rest) for k, p in branches.items()}
        return rows, None, {}

    def leaf_cost(self, rows):
        return self.weight(rows) * self.impurity(rows)

    def prune(self, tree, alpha):
        rows, column, branches = tree
        below = {key: self.prune(child, alpha) for key, child in branches.items()}
        own, kept = self.leaf_cost(rows) + alpha, sum(cost for _, cost in below.values())
        if not below or self.folds(own, kept, [child for child, _ in below.values()]):
            return (rows, None, {}), own
        return (rows, column, {key: child for key, (child, _) in below.items()}), kept

    def folds(self, own, kept, children):
        return own <= kept

    def name(self, column):
        return self.names[column]

    def nested(self, tree):
        rows, column, branches = tree
        if not branches:
            return self.label(rows)
        return {self.name(column): {key: self.nested(child) for key, child in branches.items()}}

    def at_most(self, x, threshold):
        return x <= threshold

    def unseen(self, branches):
        return next(iter(branches.values()))

    def predict(self, tree, row):
        while isinstance(tree, dict):
            [(name, branches)] = tree.items()
            cell = row[self.names.index(name)]
            if isinstance(cell, float):
                (key, left), (_, right) = branches.items()
                tree = left if self.at_most(cell, float(key[3:])) else right
            else:
                tree = branches[cell] if cell in branches else self.unseen(branches)
        return tree


class RandomTies(Builder):
    def __init__(self, algorithm):
        super().__init__(algorithm)
        self.pick = random.Random(0).choice

    def threshold(self, low, high):
        return self.pick([low, super().threshold(low, high), math.nextafter(high, low)])
