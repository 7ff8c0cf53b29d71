"""Choosing a tree by cross-validation."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Generic, final, overload

import numpy as np
from attrs import field, frozen

from functree.data.column import Floats, Ints
from functree.data.dataset import Dataset, require_dataset
from functree.growing.grow import Progress, grow
from functree.measures.impurity import Loss
from functree.selection import default
from functree.selection.frequencies import as_cases
from functree.selection.grid import Grown, grown
from functree.selection.identifiers import identifiers, recurring, without
from functree.selection.old_folds import Folds, held_out_rows
from functree.selection.options import coded_alphas, listed_algorithms, require_loss
from functree.selection.outline import AS_GROWN
from functree.selection.running import BATCHES, Runner
from functree.selection.scores import Scores, scored, summarised, truth_of
from functree.trees.limits import truncate
from functree.trees.prune import prune
from functree.values.algorithm import J48, Algorithm, Regression, require_algorithm
from functree.values.summary import L, L_co
from functree.values.tree import Tree

if TYPE_CHECKING:
    from concurrent.futures import Executor

_FEWEST_ROWS_TO_PRUNE = 10  # with fewer, no held-out row has its like among the others
_ROUNDING = 1e-12


@final
@frozen
class Trial:
    """One setting: its tree's size on all rows, and its cross-validated accuracy or R².

    An `alpha` of None stands for the tree as it was grown.
    """

    algorithm: Algorithm
    alpha: float | None
    leaves: int
    score: float
    standard_error: float


@final
@frozen
class Tuning(Generic[L_co]):
    """`tree` is `best`, one of the trials in `table`, grown on all rows and pruned on `loss`.

    `best.score` flatters, because it won on the folds that measured it. Report `scores`, where
    each fold is scored at the setting that the other folds choose.
    `ignored` names the features that were left out as identifiers.
    """

    tree: Tree[L_co] = field(repr=False)
    best: Trial
    scores: Scores[L_co]
    table: tuple[Trial, ...] = field(repr=False)
    loss: Loss | None = None
    ignored: tuple[str, ...] = ()


@overload
def fit(
    data: Dataset[Hashable],
    algorithm: Regression,
    *,
    loss: Loss | None = None,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Tree[float]: ...
@overload
def fit(
    data: Dataset[L],
    algorithm: Algorithm | None = None,
    *,
    loss: Loss | None = None,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Tree[L]: ...
def fit(
    data: Dataset[Hashable],
    algorithm: Algorithm | None = None,
    *,
    loss: Loss | None = None,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Tree[Hashable]:
    """Grow, then prune at a cross-validated α. It is `tune(...).tree`, which keeps the scores.

    >>> from functree import dataset, leaves
    >>> len(leaves(fit(dataset({"x": range(40), "y": ["low"] * 25 + ["high"] * 15}))))
    2
    """
    require_dataset(data)
    if algorithm is not None:
        require_algorithm(algorithm)
    if len(data) == 1 and folds is None:
        return grow(data, algorithm or default.ALGORITHM, progress=progress)
    return tune(
        data,
        algorithm,
        loss=loss,
        ignore_identifiers=ignore_identifiers,
        folds=folds,
        seed=seed,
        progress=progress,
    ).tree


@overload
def tune(
    data: Dataset[Hashable],
    algorithms: Regression | Iterable[Regression],
    *,
    alphas: Iterable[float | None] | None = None,
    loss: Loss | None = None,
    one_se: bool = False,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Tuning[float]: ...
@overload
def tune(
    data: Dataset[L],
    algorithms: Algorithm | Iterable[Algorithm] | None = None,
    *,
    alphas: Iterable[float | None] | None = None,
    loss: Loss | None = None,
    one_se: bool = False,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Tuning[L]: ...
def tune(
    data: Dataset[Hashable],
    algorithms: Algorithm | Iterable[Algorithm] | None = None,
    *,
    alphas: Iterable[float | None] | None = None,
    loss: Loss | None = None,
    one_se: bool = False,
    ignore_identifiers: bool | None = None,
    folds: Folds = None,
    seed: int = 0,
    executor: "Executor | None" = None,
    batches: int = BATCHES,
    progress: Progress | None = None,
) -> Tuning[Hashable]:
    """Score every algorithm at every α on the same folds, and grow the best on all rows.

    `alphas` defaults to one for each step of the pruning path. Ties go to the fewest leaves.
    With `one_se`, so do all scores within a standard error of the best. Identifiers are ignored
    by default only when no algorithm is given.
    """
    require_dataset(data)
    data = data if isinstance(folds, Iterable) else as_cases(data)
    runner, given = Runner(executor, batches, progress), coded_alphas(alphas)
    if ignore_identifiers is None:
        ignore_identifiers = algorithms is None
    leaf_price = 0.0
    if algorithms is None:
        default.require_few_classes(data)
        algorithms, loss = default.ALGORITHM, loss or default.LOSS
        leaf_price = default.leaf_price(data)
    grid = listed_algorithms(algorithms)
    truth = truth_of(data, regression=isinstance(grid[0], Regression))
    require_loss(loss, regression=not truth.labels)
    ignored = identifiers(data, truth) if ignore_identifiers else ()
    dealt = list(folds) if isinstance(folds, Iterator) else folds  # it may be read twice
    search = partial(_searched, data, grid, given, loss, dealt, seed, leaf_price, one_se)
    if not (doubtful := recurring(data, ignored)):
        return search(runner, ignored)
    # Such a column may matter only together with another, which takes a tree to find out.
    lean = search(runner.half(0), ignored)
    rich = search(runner.half(1), tuple(name for name in ignored if name not in doubtful))
    return rich if rich.best.score > lean.best.score + 2 * lean.best.standard_error else lean


def _searched(
    data: Dataset[Hashable],
    grid: Sequence[Algorithm],
    given: Floats | None,
    loss: Loss | None,
    folds: Folds,
    seed: int,
    leaf_price: float,
    one_se: bool,
    runner: Runner,
    ignored: tuple[str, ...],
) -> Tuning[Hashable]:
    data = without(data, ignored)
    data = data if isinstance(folds, Iterable) else as_cases(data)  # now without its row numbers
    truth = truth_of(data, regression=isinstance(grid[0], Regression))
    held = held_out_rows(data, folds, seed, regression=not truth.labels)
    pruned = not all(map(_prunes_itself, grid)) if given is None else given.max() > AS_GROWN
    trees = grown(data, grid, held, runner, loss, pruned=bool(pruned))

    tried = {a: _path_alphas(a, trees[a], len(data)) if given is None else given for a in grid}
    settings = [(algorithm, alpha) for algorithm in grid for alpha in tried[algorithm].tolist()]
    leaves = np.concatenate([trees[a].outline.leaves(tried[a]) for a in grid])
    errors = np.hstack([[fold.errors(tried[a], truth) for fold in trees[a].folds] for a in grid])

    def choice(among: Sequence[int]) -> int:
        rows = [held[k] for k in among]
        score, standard_error = summarised(truth, rows, errors[list(among)])
        return _smallest_best(score - leaf_price * leaves, standard_error * one_se, leaves)

    everywhere = range(len(held))
    answers = []
    for k in everywhere:
        algorithm, alpha = settings[choice([other for other in everywhere if other != k])]
        answers.append(trees[algorithm].folds[k].predictions(alpha))
    columns = (x.tolist() for x in (leaves, *summarised(truth, held, errors)))
    table = tuple(
        Trial(algorithm, None if alpha == AS_GROWN else alpha, *figures)
        for (algorithm, alpha), *figures in zip(settings, *columns, strict=True)
    )
    best = table[choice(everywhere)]
    tree = _cut(trees[best.algorithm].tree, best, loss)
    return Tuning(tree, best, scored(truth, held, answers), table, loss, ignored)


def _smallest_best(score: Floats, margin: Floats, leaves: Ints) -> int:
    top = int(score.argmax())
    close = (score >= score[top] - margin[top] - _ROUNDING).nonzero()[0]
    return int(close[np.lexsort((-score[close], leaves[close]))[0]])


def _cut(tree: Tree[Hashable], trial: Trial, loss: Loss | None) -> Tree[Hashable]:
    if trial.algorithm.max_depth is not None:
        tree = truncate(tree, trial.algorithm.max_depth)
    return tree if trial.alpha is None else prune(tree, alpha=trial.alpha, loss=loss)


def _prunes_itself(algorithm: Algorithm) -> bool:
    return isinstance(algorithm, J48) and algorithm.pruned


def _path_alphas(algorithm: Algorithm, trees: Grown, rows: int) -> Floats:
    """One α within each step of the pruning path: the geometric mean of the step's ends."""
    if _prunes_itself(algorithm):
        return np.array([AS_GROWN])
    steps = np.unique(trees.outline.start.clip(0))
    if rows < _FEWEST_ROWS_TO_PRUNE:
        return steps[:1]
    # The last step is a lone leaf, and has no end. Its α must make a lone leaf in each fold too.
    roots = [float(fold.outline.start[0]) / fold.share for fold in trees.folds]
    last = 2 * max(float(steps[-1]), *roots)
    return np.append(np.sqrt(steps[:-1]) * np.sqrt(steps[1:]), last).clip(steps)
