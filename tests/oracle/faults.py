"""Builders with one realistic mistake each."""

import math
import random
from collections import Counter

import numpy as np

import functree as ft
from functree import oracle
from tests.oracle.builders import Builder

FAULTS = []


def fault(algorithm, **options):
    def register(builder):
        builder.algorithm, builder.options = algorithm, options
        FAULTS.append(builder)
        return builder

    return register


@fault(ft.ID3())
class EntropyWithoutItsMinusSign(Builder):
    def entropy(self, counts):
        return -super().entropy(counts)


@fault(ft.C45())
class SplitInformationWithoutItsMinusSign(Builder):
    def merit(self, rows, parts):
        return -super().merit(rows, parts)


@fault(ft.ID3(), conventions=oracle.TEXTBOOK)
class BestFeatureStartsAtMinusOne(Builder):
    def choose(self, rows, columns):
        best = super().choose(rows, columns)
        if best and self.gain(rows, list(best[0][1].values())) <= 0:
            return [(-1, {y: [r for r in rows if r[1] == y] for y in self.counts(rows)})]
        return best


@fault(ft.ID3(), pruning="entropy")
class PrunesOnlyParentsOfLeaves(Builder):
    def folds(self, own, kept, children):
        return own <= kept and not any(branches for _, _, branches in children)


@fault(ft.ID3(), pruning="entropy")
class PruningForgetsTheLeafSize(Builder):
    def leaf_cost(self, rows):
        return self.impurity(rows)


@fault(ft.ID3(), pruning="entropy")
class PruningCostsInNats(Builder):
    def leaf_cost(self, rows):
        return super().leaf_cost(rows) * math.log(2)


@fault(ft.ID3())
class BranchesAreNotWeighted(Builder):
    def gain(self, rows, parts):
        return self.impurity(rows) - sum(map(self.impurity, parts)) / len(parts)


@fault(ft.ID3())
class ID3UsesTheRatio(Builder):
    def merit(self, rows, parts):
        return self.gain(rows, parts) / self.entropy([len(part) for part in parts])


@fault(ft.C45())
class C45UsesTheGain(Builder):
    merit = Builder.threshold_merit


@fault(ft.C45())
class RatioPicksTheThreshold(Builder):
    threshold_merit = Builder.merit


@fault(ft.C45())
class RatioDividesByTheClassEntropy(Builder):
    def merit(self, rows, parts):
        return self.gain(rows, parts) / self.impurity(rows)


@fault(ft.C45())
class RatioDividesByZeroOnAConstantColumn(Builder):
    def tests(self, rows, column):
        return super().tests(rows, column) or [self.groups(rows, column)]


@fault(ft.CART(criterion="entropy"))
class IgnoresTheCriterion(Builder):
    def entropy(self, counts):
        return 1 - sum((n / sum(counts)) ** 2 for n in counts)


@fault(ft.ID3())
class EntropyAssumesTwoClasses(Builder):
    def entropy(self, counts):
        return super().entropy([n for n in (counts[0], sum(counts[1:])) if n])


@fault(ft.ID3())
class GainsAreRounded(Builder):
    def gain(self, rows, parts):
        return round(super().gain(rows, parts), 2)


@fault(ft.ID3())
class SkipsTheLastFeature(Builder):
    def choose(self, rows, columns):
        return super().choose(rows, columns[:-1] or columns)


@fault(ft.ID3())
class SiblingsShareOneListOfFeatures(Builder):
    def remaining(self, columns, used):
        columns.remove(used)
        return columns


@fault(ft.ID3())
class FeatureZeroIsFalsy(Builder):
    def choose(self, rows, columns):
        return [test for test in super().choose(rows, columns) if test[0]]


@fault(ft.C45())
class ANumericFeatureIsUsedOnce(Builder):
    def remaining(self, columns, used):
        return [column for column in columns if column != used]


@fault(ft.ID3())
class StopsAtZeroGainUnannounced(Builder):
    def worthwhile(self, rows, parts):
        return self.gain(rows, parts) > 1e-9


@fault(ft.ID3())
class SplitsPureNodes(Builder):
    def pure(self, rows):
        return len(rows) == 1


@fault(ft.ID3())
class RecursesForEverOnContradictoryRows(Builder):
    def choose(self, rows, columns):
        return super().choose(rows, columns) or [(0, self.groups(rows, 0))]


@fault(ft.ID3())
class LabelsALeafByItsFirstRow(Builder):
    def label(self, rows):
        return rows[0][1]


@fault(ft.ID3())
class LabelsALeafByTheLargestKey(Builder):
    def label(self, rows):
        return max(self.counts(rows))


@fault(ft.ID3())
class AveragesIntegerLabels(Builder):
    def label(self, rows):
        return float(self.mean(rows)) if isinstance(rows[0][1], int) else super().label(rows)


@fault(ft.ID3(), conventions=oracle.FUNCTREE)
class TiesFollowTheOrderOfTheRows(Builder):
    pass


@fault(ft.ID3(), conventions=oracle.FUNCTREE)
class TiesFollowAHiddenSeed(Builder):
    def __init__(self):
        super().__init__()
        self.pick = random.Random(0).choice


@fault(ft.ID3())
class CutsCategoriesAtCommas(Builder):
    def groups(self, rows, column):
        return {key.split(",")[0]: part for key, part in super().groups(rows, column).items()}


@fault(ft.CART())
class TheMidpointRoundsUp(Builder):
    def threshold(self, low, high):
        return low / 2 + high / 2


@fault(ft.CART())
class TheMidpointOverflows(Builder):
    def threshold(self, low, high):
        return low if (low + high) / 2 == high else (low + high) / 2


@fault(ft.CART())
class ValuesAreSortedAsText(Builder):
    def values(self, rows, column):
        return sorted(super().values(rows, column), key=str)


@fault(ft.CART())
class SkipsTheLastThreshold(Builder):
    def neighbours(self, values):
        return super().neighbours(values)[: max(1, len(values) - 2)]


@fault(ft.CART())
class CloseValuesAreMerged(Builder):
    def neighbours(self, values):
        return [(a, b) for a, b in super().neighbours(values) if b > a + 1e-7]


@fault(ft.CART())
class FeaturesAreCastToFloat32(Builder):
    def values(self, rows, column):
        with np.errstate(over="ignore"):
            return sorted(set(np.float32(super().values(rows, column)).tolist()))


@fault(ft.CART())
class ThresholdsArePrintedToThreePlaces(Builder):
    def printed(self, threshold):
        return f"{threshold:.3f}"


@fault(ft.CART(), categories=True)
class SubsetsAreOneAgainstTheRest(Builder):
    def subsets(self, values):
        return [(value,) for value in values]


@fault(ft.CART(), missing=True)
class MissingValuesAlwaysGoRight(Builder):
    def missing_sides(self):
        return (1,)


@fault(ft.CART(), missing=True)
class NeverTestsWhetherAValueIsKnown(Builder):
    def known_or_missing(self, known, missing):
        return []


@fault(ft.CART(), missing=True)
class PrintsAnInfiniteThreshold(Builder):
    def known_or_missing(self, known, missing):
        return [{"<= inf": known, "> inf (or missing)": missing}] if known and missing else []


@fault(ft.ID3(), missing=True)
class DropsRowsWithMissingValues(Builder):
    def groups(self, rows, column):
        return {k: part for k, part in super().groups(rows, column).items() if k is not None}


@fault(ft.CART(), weights=True)
class TheVoteIgnoresWeights(Builder):
    def label(self, rows):
        return Counter(label for _, label, _ in rows).most_common(1)[0][0]


@fault(ft.CART(), weights=True)
class BranchSharesIgnoreWeights(Builder):
    def weight(self, rows):
        return len(rows)


@fault(ft.CART(max_depth=2))
class DepthIsOffByOne(Builder):
    def stops(self, rows, depth):
        return super().stops(rows, depth - 1)


@fault(ft.CART(min_leaf=2))
class MinLeafBindsOnlyTheLeft(Builder):
    def large_enough(self, parts):
        return super().large_enough(list(parts)[:1])


@fault(ft.CART(min_leaf=2))
class MinLeafIsCheckedAfterTheChoice(Builder):
    def large_enough(self, parts):
        return True

    def worthwhile(self, rows, parts):
        return super().large_enough(parts)


@fault(ft.CART(min_split=4))
class MinSplitIsExclusive(Builder):
    def stops(self, rows, depth):
        return self.pure(rows) or len(rows) <= self.algorithm.min_split


@fault(ft.ID3(min_gain=0.5))
class MinGainIsInNats(Builder):
    def entropy(self, counts):
        return super().entropy(counts) * math.log(2)


@fault(ft.Regression())
class VarianceCancels(Builder):
    def impurity(self, rows):
        ys = [y for _, y, _ in rows]
        return sum(y * y for y in ys) / len(ys) - (sum(ys) / len(ys)) ** 2

    def worthwhile(self, rows, parts):
        return True


@fault(ft.Regression())
class PurityIsAnAbsoluteBound(Builder):
    def pure(self, rows):
        return self.impurity(rows) < 1e-15


@fault(ft.Regression())
class ReducesTheStandardDeviation(Builder):
    def impurity(self, rows):
        return math.sqrt(super().impurity(rows))

    def worthwhile(self, rows, parts):
        return True


@fault(ft.Regression())
class PredictsTheMedian(Builder):
    def label(self, rows):
        return float(np.median([y for _, y, _ in rows]))


@fault(ft.CART(), predict=True)
class PredictsWithAStrictComparison(Builder):
    def at_most(self, x, threshold):
        return x < threshold


@fault(ft.CART(), predict=True, extremes=False)
class PredictsInFloat32(Builder):
    def at_most(self, x, threshold):
        return float(np.float32(x)) <= threshold


@fault(ft.ID3(), predict=True, unseen=True)
class AnUnseenCategoryPredictsNone(Builder):
    def unseen(self, branches):
        return None


@fault(ft.ID3(), predict=True, unseen=True)
class AnUnseenCategoryCrashes(Builder):
    def unseen(self, branches):
        raise KeyError("no such branch")


def checked(builder, **more):
    """`check`, told only what the builder supports."""
    options = builder.options | more
    if options.pop("predict", False):
        options["predict"] = builder.predict
    return oracle.check(builder, builder.algorithm, **options)
