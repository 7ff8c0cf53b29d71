"""scikit-learn estimators: thin shells over `fit`, `grow` and `predict_many`."""

from collections.abc import Hashable, Iterable
from typing import ClassVar, Literal, Self, cast

import numpy as np
from attrs import evolve
from numpy.typing import ArrayLike, NDArray

from functree.data import encoding
from functree.data.building import dataset
from functree.data.column import Column, Floats, Ints
from functree.data.dataset import Dataset, Names
from functree.data.encoding import Cells
from functree.data.source import Source, columns_of, is_named
from functree.growing.grow import grow
from functree.measures.importance import importances
from functree.measures.impurity import Loss
from functree.predicting.many import predict_many, probabilities_many
from functree.selection import default
from functree.selection.tuning import fit
from functree.trees.prune import prune
from functree.values.algorithm import Algorithm, Regression, require_algorithm
from functree.values.errors import DataError, FunctreeError, OptionError
from functree.values.tree import Tree

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.model_selection import check_cv
    from sklearn.utils import Tags, check_array, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise FunctreeError(
        'the estimators need scikit-learn 1.6+; run pip install ".[sklearn]" in the checkout'
    ) from error

__all__ = ["TreeClassifier", "TreeRegressor"]


class _TreeEstimator(BaseEstimator):
    tree_: Tree[Hashable]
    _regression: ClassVar[bool]

    def __init__(
        self,
        algorithm: Algorithm | None = None,
        *,
        alpha: float | Literal["fit"] | None = "fit",
        loss: Loss | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        categorical: Names = (),
        cv: object = None,
        seed: int = 0,
    ) -> None:
        self.algorithm = algorithm
        self.alpha = alpha
        self.loss = loss
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.categorical = categorical
        self.cv = cv
        self.seed = seed

    def fit(self, X: Source, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        columns = columns_of(self._checked(X, y, reset=True))
        values = column_or_1d(
            check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        weights = None if sample_weight is None else _weights(sample_weight)
        target = cast("Iterable[Hashable]", self._target(values))
        data = dataset(columns, target=target, weights=weights, categorical=self.categorical)
        if data.unlabelled:
            raise DataError(f"y is missing in {data.unlabelled} rows; leave those rows out")
        used = np.arange(len(values)) if weights is None else weights.nonzero()[0]
        self.tree_ = self._tree(data, self._folds(values, used))
        return self

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        shares = importances(self.tree_)
        return np.array([shares[feature] for feature in self.tree_.schema.features])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _target(self, y: NDArray[np.generic]) -> Column:
        return encoding.numeric("target", y)

    def _tree(self, data: Dataset[Hashable], folds: int | Ints | None) -> Tree[Hashable]:
        usual = Regression() if self._regression else default.ALGORITHM
        algorithm = usual if self.algorithm is None else self.algorithm
        require_algorithm(algorithm)
        if isinstance(algorithm, Regression) != self._regression:
            other = "TreeClassifier" if self._regression else "TreeRegressor"
            raise OptionError(f"algorithm is {algorithm!r}; for that use {other}")
        limits = {name: getattr(self, name) for name in ("max_depth", "max_leaves", "min_leaf")}
        algorithm = evolve(algorithm, **{k: v for k, v in limits.items() if v is not None})
        by_default = self.algorithm is None and not self._regression
        loss = self.loss or (default.LOSS if by_default else None)
        if self.alpha == "fit":
            return fit(
                data,
                None if by_default and algorithm == usual else algorithm,
                loss=loss,
                ignore_identifiers=self.algorithm is None,
                folds=folds,
                seed=self.seed,
            )
        tree = grow(data, algorithm)
        return tree if self.alpha is None else prune(tree, alpha=self.alpha, loss=loss)

    def _folds(self, y: NDArray[np.generic], used: Ints) -> int | Ints | None:
        if self.cv is None or isinstance(self.cv, int | np.integer):
            return cast("int | None", self.cv)
        tests = [test for _, test in check_cv(self.cv).split(np.empty((len(y), 0)), y)]
        rows = np.concatenate(tests)
        if not np.array_equal(np.sort(rows), np.arange(len(y))):
            raise OptionError("cv must test every row exactly once; give a number, or a KFold")
        folds: Ints = np.arange(len(tests)).repeat(list(map(len, tests)))[rows.argsort()[used]]
        return folds

    def _checked(self, X: Source, y: object = "no_validation", *, reset: bool = False) -> Source:
        table = X if is_named(X) else _array(X)
        validate_data(self, table, y, reset=reset, skip_check_array=True)
        return table

    def _columns(self, X: Source) -> dict[str, Cells]:
        """As everywhere in scikit-learn, names are checked, but columns are matched by position."""
        check_is_fitted(self)
        columns = columns_of(self._checked(X)).values()
        return dict(zip(self.tree_.schema.features, columns, strict=True))


class TreeClassifier(ClassifierMixin, _TreeEstimator):
    """`functree.fit` as a classifier. The fitted `tree_` is an ordinary tree.

    `alpha` is "fit" to cross-validate it on `cv`, a number to prune at, or None not to prune.
    The three limits override the algorithm's own.
    """

    _regression = False

    def predict(self, X: Source) -> NDArray[np.generic]:
        columns = self._columns(X)
        return self.classes_[self._places(predict_many(self.tree_, columns))]

    def predict_proba(self, X: Source) -> Floats:
        columns = self._columns(X)
        shares = probabilities_many(self.tree_, columns)
        every_class = np.zeros((len(shares), len(self.classes_)))  # those of weight 0 too
        every_class[:, self._places(self.tree_.schema.labels)] = shares
        return every_class

    def _target(self, y: NDArray[np.generic]) -> Column:
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        return encoding.categorical("target", y)

    def _places(self, labels: Iterable[Hashable]) -> Ints:
        place = {label: i for i, label in enumerate(self.classes_.tolist())}
        return np.fromiter(map(place.__getitem__, labels), np.intp)


class TreeRegressor(RegressorMixin, _TreeEstimator):
    """`functree.fit` with `Regression` as a regressor. Its options are `TreeClassifier`'s."""

    _regression = True

    def predict(self, X: Source) -> Floats:
        columns = self._columns(X)
        return np.array(predict_many(self.tree_, columns), np.float64)


def _array(X: object) -> NDArray[np.generic]:
    """Rows that mix text and numbers keep both."""
    kind = object if isinstance(X, list | tuple) else None
    array = check_array(X, dtype=kind, ensure_all_finite=False, input_name="X")
    if array.dtype == object and not all(isinstance(cell, Hashable) for cell in array.flat):
        raise TypeError("each cell of the X argument must be a string or a number")
    return cast("NDArray[np.generic]", array)


def _weights(given: ArrayLike) -> Floats:
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if not weights.any():
        raise DataError("every sample_weight is zero; give some rows a weight above 0")
    return cast("Floats", weights)
