"""The three ways to search for tables on which an implementation is wrong."""

import math
from collections.abc import Callable, Collection
from typing import TypedDict, Unpack

from attrs import evolve

from functree.oracle.checker.auditing import Loss, pruning_loss, require_understood, usual
from functree.oracle.conventions import Conventions, require_conventions
from functree.oracle.hunting.estimators import fitting_outcome
from functree.oracle.hunting.hunt import Hunt
from functree.oracle.hunting.sample import Sample
from functree.oracle.hunting.tables import Extremes, Tables
from functree.oracle.hunting.trial import Builder, Predictor, Subject, built
from functree.oracle.hunting.verdicts import CHECKS, Passed, Survey
from functree.values.algorithm import ID3, J48, Algorithm, Regression, require_count
from functree.values.errors import OptionError, suggestion

_SPLITTABLE = 10  # rows that a test may need, without larger tables than usual
_MOST_NEEDED = 200


class EstimatorOptions(TypedDict, total=False):
    numbers: bool | None
    categories: bool | None
    missing: bool
    weights: bool
    classes: int
    extremes: Extremes
    unseen: bool
    conventions: Conventions | None
    ignore: Collection[str]
    examples: int
    seed: int


class BuilderOptions(EstimatorOptions, total=False):
    predict: Predictor | None
    pruning: Loss | None


def check(build: Builder, algorithm: Algorithm, **options: Unpack[BuilderOptions]) -> Passed:
    """Raises Counterexample, an AssertionError, if `build(rows, names)` ever gives a wrong tree.

    Each row is a list: floats and text for the features, None if missing, and the target last.
    The builder returns anything that `audit` takes. With `weights` it is also given `weights=`.
    `numbers` is on unless the algorithm is ID3, and `categories` unless it is CART or Regression.

    `predict(tree, row)` is tried too if it is given, with `unseen` on new categories as well.
    With `pruning`, the loss that it prunes by, the builder is also called with `alpha=`.
    """
    __tracebackhide__ = True  # pytest then shows the caller's line
    return _hunt(build, algorithm, estimator=False, **options).run(to_the_end=False).passed()


def survey(build: Builder, algorithm: Algorithm, **options: Unpack[BuilderOptions]) -> Survey:
    """As `check`, but it goes on after a failure, and returns every distinct fault."""
    return _hunt(build, algorithm, estimator=False, **options).run(to_the_end=True)


def check_estimator(
    make: Callable[[], object], algorithm: Algorithm, **options: Unpack[EstimatorOptions]
) -> Passed:
    """Raises Counterexample, with every distinct fault, if `make()` predicts as no right tree does.

    It gives an object with `fit(X, y)`, `predict(X)` and perhaps `predict_proba(X)`. X is an array
    of floats, or of objects with `categories`, which is on only for ID3. Classes are 0, 1, 2 and 3.
    """
    __tracebackhide__ = True
    if stray := options.keys() & {"predict", "pruning"}:
        raise OptionError(f"{min(stray)}= is for builders; use check")
    return _hunt(make, algorithm, estimator=True, **options).run(to_the_end=True).passed()


def _hunt(
    build: Builder,
    algorithm: Algorithm,
    *,
    estimator: bool,
    numbers: bool | None = None,
    categories: bool | None = None,
    missing: bool = False,
    weights: bool = False,
    classes: int = 4,
    extremes: Extremes = True,
    conventions: Conventions | None = None,
    predict: Predictor | None = None,
    unseen: bool = False,
    pruning: Loss | None = None,
    ignore: Collection[str] = (),
    examples: int = 500,
    seed: int = 0,
) -> Hunt:
    require_understood(algorithm)
    require_conventions(conventions)
    require_count("examples", examples, least=1)
    if not callable(build) or not (predict is None or callable(predict)):
        raise OptionError("the code to check must be a function; give the function, not its result")
    if isinstance(algorithm, J48) and algorithm.pruned and not estimator:
        raise OptionError(
            "the tests of a pruned J48 tree cannot be verified, so nothing would be checked; "
            "check the unpruned tree, with J48(pruned=False)"
        )
    if pruning is not None:
        pruning_loss(algorithm, 0, pruning, None)
    ignored = frozenset([ignore] if isinstance(ignore, str) else ignore)
    for kind in ignored - CHECKS.keys():
        raise OptionError(f"ignore= has {kind!r}; {suggestion(kind, CHECKS)}")
    numbers = not isinstance(algorithm, ID3) if numbers is None else numbers
    if categories is None:
        categories = isinstance(algorithm, ID3) if estimator else not algorithm.subsets
    subject = Subject(build, algorithm, Conventions(), predict, unseen, pruning, estimator)
    conventions = conventions or _guessed_conventions(subject, numbers, weights)
    tables = Tables(
        numbers=numbers,
        categories=categories,
        missing=missing,
        weights=weights,
        regression=isinstance(algorithm, Regression),
        classes=2 if algorithm.monotone else classes,
        extremes=extremes,
        largest=3e38 if conventions.float32 else math.inf,
        negative_targets=algorithm.criterion != "poisson",
        many_categories=not algorithm.subsets,
        scale=_scale_for(algorithm),
    )
    return Hunt(evolve(subject, conventions=conventions), tables, ignored, examples, seed)


def _scale_for(algorithm: Algorithm) -> int:
    """So that many tables have rows enough to be split, and then split again."""
    needed = max(2 * algorithm.min_leaf, algorithm.min_split)
    if needed > _MOST_NEEDED:
        raise OptionError(
            f"a test needs {needed:g} rows under these limits, and tables so large take too long; "
            f"check with min_leaf up to {_MOST_NEEDED // 2} and min_split up to {_MOST_NEEDED}"
        )
    return max(math.ceil(needed / _SPLITTABLE), 1)


def _guessed_conventions(subject: Subject, numbers: bool, weights: bool) -> Conventions:
    """Those of the program that the trees seem to come from."""
    cells = (0.0, 1.0) if numbers else ("p", "q")
    targets = (1.0, 2.0) if isinstance(subject.algorithm, Regression) else ("a", "b")
    rows = tuple(zip(cells, targets, strict=True)) * 10
    sample = Sample(("x0",), rows, ("x0",) * numbers, (1,) * len(rows) if weights else None)
    outcome = (fitting_outcome if subject.estimator else built)(subject, sample)
    return usual(outcome.answer, outcome.tree, subject.algorithm)
