"""Every algorithm at every α and strength, scored on the same folds, and the choice among them."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
from attrs import field, frozen

from functree.kernels.types import Floats, Ints, Mask
from functree.selection import default
from functree.selection.contenders import Contender, contender
from functree.selection.examination import Examination, examination, mean_error
from functree.selection.folds import Folds, folds_of
from functree.selection.grid import grid_trees
from functree.selection.heldout import Score
from functree.selection.options import Plan
from functree.selection.preparation import Prepared
from functree.selection.running import Runner
from functree.selection.scores import Scores
from functree.selection.thresholds import with_short_thresholds
from functree.trees.shrink import shrunk
from functree.values.errors import OptionError
from functree.values.nodes import tree_at
from functree.values.tree import Tree

_ROUNDING = 1e-12


class NoAreaError(OptionError):
    """No fold has an AUC."""


@frozen(eq=False, slots=False)
class Search:
    """A setting is a contender at one of its αs, and with the strength that calibrates it best."""

    plan: Plan
    exam: Examination
    contenders: list[Contender]
    _measured: dict[Score, Floats] = field(init=False, factory=dict)

    @cached_property
    def settings(self) -> list[tuple[Contender, float]]:
        return [(each, alpha) for each in self.contenders for alpha in each.alphas.tolist()]

    @cached_property
    def leaves(self) -> Ints:
        return np.concatenate([each.spans.sizes(each.alphas) for each in self.contenders])

    @property
    def strengths(self) -> Floats:
        return np.take(self.plan.strengths, self._calibrated(self._folds()))

    def figures(self, score: Score) -> tuple[Floats, Floats]:
        """Each setting's score, and its standard error."""
        return self.exam.figures(self._errors_among(self._folds(), score), score)

    def choice(self, without: int | None = None) -> tuple[int, float]:
        """The setting and strength that the folds, but for one, choose. Ties go to few leaves."""
        among = self._folds(without)
        error, deviation = mean_error(self._to_minimise(among), self.exam.fold_weights[among])
        top = int(error.argmin())
        margin = deviation[top] * self.plan.one_se + error.max() * _ROUNDING
        close = (error <= error[top] + margin).nonzero()[0]
        best = int(close[np.lexsort((error[close], self.leaves[close]))[0]])
        return best, self.plan.strengths[self._calibrated(among)[best]]

    def tree(self) -> Tree[Hashable]:
        best, strength = self.choice()
        winner, alpha = self.settings[best]
        tree = self.exam.with_costs(winner.tree.cut(winner.spans.start <= alpha))
        if self.plan.alphas is None:
            tree = with_short_thresholds(tree, self.exam.data)
        return tree_at(shrunk(tree, strength) if strength or self.plan.costs else tree)

    def scores(self) -> Scores[Hashable]:
        """Each fold is scored at the setting that the other folds choose."""
        found, folds = [], len(self.exam.folds)
        for k in range(folds):
            best, strength = self.choice(without=k if folds > 1 else None)
            winner, alpha = self.settings[best]
            found.append(winner.folds[k].predictions(alpha, strength))
        return self.exam.scores(found)

    def _to_minimise(self, among: Mask) -> Floats:
        """Folds × settings: the errors of the score that was named, or else the default's.

        Those are calibration and any costs, each as a part of the smallest tree's, and a price
        for each leaf. Costs alone would not care how the rows of one label are ranked.
        """
        if self.plan.score:
            return self._errors_among(among, self.plan.score)
        scores = dict.fromkeys([self.plan.calibration, self.plan.objective])
        errors = [self._errors_among(among, score) for score in scores]
        weights, smallest = self.exam.fold_weights[among], self.leaves.argmin()
        parts = [each / (each[:, smallest].sum() / weights.sum() or 1) for each in errors]
        prices = np.outer(weights, default.price(self.leaves, self.plan.rows))
        return np.asarray(sum(parts) / len(parts) + prices)

    def _folds(self, without: int | None = None) -> Mask:
        return np.asarray(np.arange(len(self.exam.folds)) != without)

    def _calibrated(self, among: Mask) -> Ints:
        """For each setting, which of the strengths does best on these folds; the first on a tie."""
        errors = self._errors(self.plan.calibration)[among].sum(axis=0)
        return np.asarray((errors <= errors.min(axis=0) * (1 + _ROUNDING)).argmax(axis=0))

    def _errors_among(self, among: Mask, score: Score) -> Floats:
        """Folds × settings."""
        return self._errors(score)[among][:, self._calibrated(among), np.arange(len(self.leaves))]

    def _errors(self, score: Score) -> Floats:
        """Folds × strengths × settings."""
        score = "rmse" if score == "r2" else score  # both add up squared errors
        if score not in self._measured:
            each = [c.errors(score, self.plan.strengths, self.exam.unit) for c in self.contenders]
            self._measured[score] = _filled(np.dstack(each), self.exam.fold_weights)
        return self._measured[score]


def searched(ready: Prepared, plan: Plan, folds: Folds, seed: int, runner: Runner) -> Search:
    dealt = folds_of(ready.data, ready.cases, folds, seed, regression=plan.regression)
    exam = examination(ready.data, dealt, plan.costs, regression=plan.regression)
    trees = grid_trees(ready.data, plan.algorithms, (None, *dealt), runner)
    search = Search(plan, exam, [contender(exam, plan, a, trees[a]) for a in plan.algorithms])
    if not search.settings:
        raise OptionError(f"max_leaves is {plan.max_leaves}, and none of alphas prunes that far")
    return search


def _filled(errors: Floats, weights: Floats) -> Floats:
    """A fold of one class has no AUC, and is given that of the others."""
    if not (lacking := np.isnan(errors[:, 0, 0])).any():
        return errors
    if lacking.all():
        raise NoAreaError("score is 'auc', but no fold holds two classes; give fewer folds")
    usual = errors[~lacking].sum(axis=0) / weights[~lacking].sum()
    return np.where(lacking[:, None, None], np.multiply.outer(weights, usual), errors)
