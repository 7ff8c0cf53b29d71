"""Measuring one way of growing a tree on rows that it has not seen."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Literal

from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset, require_dataset
from functree.growing.grow import Progress
from functree.measures.impurity import Loss
from functree.predicting.many import predict_many
from functree.selection import default
from functree.selection.frequencies import as_cases
from functree.selection.grid import grown_folds
from functree.selection.identifiers import row_numbers, without
from functree.selection.old_folds import Folds, held_out_rows, other_rows
from functree.selection.options import coded_alpha, require_loss
from functree.selection.running import BATCHES, Pace, Runner, Work
from functree.selection.scores import Scores, scored, truth_of
from functree.selection.tuning import fit
from functree.values.algorithm import Algorithm, Regression, require_algorithm
from functree.values.errors import OptionError
from functree.values.summary import L
from functree.values.tree import leaves

if TYPE_CHECKING:
    from concurrent.futures import Executor


def cross_validate(
    data: Dataset[L],
    algorithm: Algorithm | None = None,
    *,
    alpha: float | Literal["fit"] | None = None,
    loss: Loss | None = None,
    folds: Folds = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Scores[L]:
    """Predict each fold by the tree grown on the others, pruned at `alpha` if one is given.

    With `alpha="fit"`, or with no algorithm, each fold runs the whole of `fit` on its own rows.
    """
    require_dataset(data)
    runner, regression = Runner(executor, batches, progress), isinstance(algorithm, Regression)
    if algorithm is not None:
        require_algorithm(algorithm)
    elif alpha not in (None, "fit"):
        raise OptionError(f"alpha is {alpha!r}, but no algorithm is given; name one, as in CART()")
    else:
        default.require_few_classes(data)
        data = without(data, row_numbers(data))  # as each fit would; they hide a frequency table
    require_loss(loss, regression=regression)
    data = data if isinstance(folds, Iterable) else as_cases(data)
    truth = truth_of(data, regression=regression)
    held = held_out_rows(data, folds, seed, regression=regression)
    if algorithm is None or alpha == "fit":
        begin = partial(_fitting, data, algorithm, loss, seed)
        return scored(truth, held, runner.run(begin, held, cells=0))
    coded = coded_alpha(alpha)
    trees = grown_folds(data, algorithm, held, runner, loss, pruned=alpha is not None)
    return scored(truth, held, [fold.predictions(coded) for fold in trees])


def _fitting(
    data: Dataset[Hashable], algorithm: Algorithm | None, loss: Loss | None, seed: int
) -> Work[Ints, tuple[Floats, int]]:
    truth = truth_of(data, regression=isinstance(algorithm, Regression))

    def work(held: Ints, pace: Pace) -> tuple[Floats, int]:
        training = data.take(other_rows(held, len(data)))
        tree = fit(training, algorithm, loss=loss, seed=seed, progress=pace.progress)
        return truth.encoded(predict_many(tree, data.take(held))), len(leaves(tree))

    return work
