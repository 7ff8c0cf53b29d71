"""An algorithm's trees, on all rows and in each fold, with the αs that are worth trying."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from attrs import frozen

from functree.kernels.types import Floats
from functree.measures.impurity import SMALLEST_ERROR
from functree.selection.examination import Examination
from functree.selection.heldout import HeldOut, Score
from functree.selection.options import Plan, prunes_itself
from functree.selection.scores import Predictions
from functree.selection.spans import AS_GROWN, LARGEST_COST, Spans, spans_of
from functree.trees.shrink import answers_at
from functree.values.algorithm import Algorithm
from functree.values.arrays import Arrays
from functree.values.errors import DataError
from functree.values.nodes import summary_at

_MOST_ALPHAS_FOR_AUC = 60  # each of them needs a sort
_MOST_SHARES = 1 << 22  # in a tree's leaves, each of which has one for every class


class FoldTree(NamedTuple):
    """A fold's tree, which was grown on `share` of the weight and is pruned at that share of α."""

    held: HeldOut
    spans: Spans
    share: float

    def pruned(self, alpha: float) -> FoldTree:
        """Without the nodes that no α from this one up has a use for."""
        if alpha <= 0:
            return self
        ends = self.spans.start <= alpha * self.share
        kept = ~self.held.tree.below(ends)
        spans = Spans(self.spans.start[kept], self.spans.stop[kept])
        return FoldTree(self.held.cut(ends), spans, self.share)

    def predictions(self, alpha: float, strength: float) -> tuple[Predictions[Hashable], int]:
        """For the held-out rows, and how many leaves gave them."""
        held, spans, share = self.pruned(alpha)
        leaves, (answers,) = spans.leaves_at(alpha * share), answers_at(held.tree, [strength])
        return held.predictions(answers, leaves), len(leaves)


@frozen(eq=False)
class Contender:
    algorithm: Algorithm
    tree: Arrays
    spans: Spans
    folds: list[FoldTree]
    alphas: Floats

    def errors(self, score: Score, strengths: Sequence[float], unit: float) -> Floats:
        """Folds × strengths × αs."""
        return np.array(
            [
                held.errors_of_each(
                    answers_at(held.tree, strengths), spans, self.alphas * share, score, unit
                )
                for held, spans, share in self.folds
            ]
        )


def contender(
    exam: Examination, plan: Plan, algorithm: Algorithm, trees: Sequence[Arrays]
) -> Contender:
    """From its tree on all rows, followed by those of the folds."""
    whole, *parts = trees
    error = summary_at(whole, 0).squared_error
    if plan.regression and len(whole) > 1 and not SMALLEST_ERROR < error < LARGEST_COST:
        raise DataError("the target's squares are beyond a float's range; give it another unit")
    spans = spans_of(whole, plan.loss_of(algorithm), algorithm.max_depth)
    folds = fold_trees(exam, plan, algorithm, parts)
    alphas = _along_path(algorithm, spans, folds) if plan.alphas is None else plan.alphas
    alphas = alphas[spans.sizes(alphas) <= (plan.max_leaves or len(whole))]
    if plan.alphas is None:
        alphas = _worth_trying(plan, algorithm, whole, spans, alphas)
    least = float(alphas.min(initial=np.inf))
    return Contender(algorithm, whole, spans, [fold.pruned(least) for fold in folds], alphas)


def fold_trees(
    exam: Examination, plan: Plan, algorithm: Algorithm, trees: Sequence[Arrays]
) -> list[FoldTree]:
    loss = plan.loss_of(algorithm)
    weight = np.sort(exam.data.row_weights).sum()  # rounded alike in any order of rows
    return [
        FoldTree(
            exam.held_out(tree, k),
            spans_of(tree, loss, algorithm.max_depth),
            float(tree.weight[0] / weight),
        )
        for k, tree in enumerate(trees)
    ]


@np.errstate(over="ignore")  # an α may be infinite
def _along_path(algorithm: Algorithm, spans: Spans, folds: list[FoldTree]) -> Floats:
    """One α within each step of the pruning path: the geometric mean of the step's ends."""
    steps = spans.steps()
    # The last step is a lone leaf, and has no end. Its α must make a lone leaf in each fold too.
    last = 2 * max(steps[-1], *(fold.spans.start[0] / fold.share for fold in folds))
    alphas = np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), last).clip(steps)
    return np.append(AS_GROWN, alphas) if prunes_itself(algorithm) else alphas


def _worth_trying(
    plan: Plan, algorithm: Algorithm, tree: Arrays, spans: Spans, alphas: Floats
) -> Floats:
    if plan.tiny or prunes_itself(algorithm):
        return alphas[:1]
    if classes := len(tree.schema.labels):
        alphas = alphas[spans.sizes(alphas) <= max(_MOST_SHARES // classes, 4 * classes)]
    if plan.score == "auc" and len(alphas) > _MOST_ALPHAS_FOR_AUC:
        from_end = np.geomspace(1, len(alphas), _MOST_ALPHAS_FOR_AUC).round().astype(np.intp)
        return np.unique(alphas[-from_end])
    return alphas
