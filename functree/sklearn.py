"""scikit-learn estimators: thin shells over `fit`, `grow` and `predict_many`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, cast

import numpy as np
from attrs import asdict, evolve, fields_dict
from numpy.typing import ArrayLike, NDArray

from functree.data import encoding
from functree.data.building import Orders, dataset
from functree.data.column import Column
from functree.data.dataset import Dataset, Names
from functree.data.encoding import Cells
from functree.data.frames import UNNAMED_INDEX
from functree.data.source import Source, cells_of, columns_of, is_named
from functree.growing.grow import grow
from functree.kernels.types import Floats, Ints
from functree.measures.importance import importances
from functree.measures.impurity import Loss
from functree.predicting.many import predict_many, probabilities_many
from functree.selection import default
from functree.selection.folds import Folds
from functree.selection.heldout import Score
from functree.selection.tuning import fit
from functree.trees.decide import Costs, decide
from functree.trees.prune import prune
from functree.trees.shrink import shrink
from functree.values.algorithm import Algorithm, Criterion, Regression, require_algorithm
from functree.values.errors import DataError, FunctreeError, OptionError, suggestion
from functree.values.tree import Tree

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
    from sklearn.model_selection import check_cv
    from sklearn.utils import Tags, check_array, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise FunctreeError(
        'the estimators need scikit-learn 1.10+; run pip install ".[sklearn]" in the checkout'
    ) from error

__all__ = ["TreeClassifier", "TreeRegressor"]

_NESTED = "algorithm__"
_SCORERS: Mapping[str, str] = {
    "roc_auc": "auc",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier",
    "neg_mean_absolute_error": "mae",
    "neg_mean_squared_error": "rmse",
    "neg_root_mean_squared_error": "rmse",
}


class _TreeEstimator(BaseEstimator):
    tree_: Tree[Hashable]

    def __init__(
        self,
        algorithm: Algorithm | None = None,
        *,
        alpha: float | Literal["fit"] | None = "fit",
        criterion: Criterion | None = None,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        min_leaf: float | None = None,
        monotone: Mapping[str, int] | Sequence[int] | None = None,
        class_weight: Costs[Hashable] = None,
        scoring: str | None = None,
        loss: Loss | None = None,
        strength: float | None = None,
        categorical: Names = (),
        ordered: Orders | None = None,
        ignore_identifiers: bool | None = None,
        cv: object = None,
        seed: int = 0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.alpha = alpha
        self.criterion = criterion
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.min_leaf = min_leaf
        self.monotone = monotone
        self.class_weight = class_weight
        self.scoring = scoring
        self.loss = loss
        self.strength = strength
        self.categorical = categorical
        self.ordered = ordered
        self.ignore_identifiers = ignore_identifiers
        self.cv = cv
        self.seed = seed
        self.random_state = random_state

    def fit(
        self,
        X: Source,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows that share a value of `groups` stay in one fold, and go to `cv` if it splits."""
        columns = self._checked(X, y, reset=True)
        values = column_or_1d(
            check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
        )
        weights = None if sample_weight is None else _weights(sample_weight)
        # scikit-learn requires whole weights to act as repeated rows where the splits are listed.
        # Then each row is held out whole, so taking them for counts cannot leak.
        repeats = isinstance(self.cv, Iterable) and weights is not None and not (weights % 1).any()
        data = dataset(
            columns,
            target=cast("Iterable[Hashable]", self._target(values)),
            weights=None if repeats else weights,
            counts=weights if repeats else None,
            groups=None if groups is None else cast("Iterable[object]", cells_of("groups", groups)),
            categorical=self.categorical,
            ordered=self.ordered,
        )
        if data.unlabelled:
            raise DataError(f"y is missing in {data.unlabelled} rows; leave those rows out")
        algorithm, costs = self._algorithm(data.features), self._costs(data)
        if self.alpha != "fit":
            self.tree_ = self._grown(data, algorithm, costs)
            return self
        self.tree_ = fit(
            data,
            algorithm,
            score=cast("Score | None", _SCORERS.get(str(self.scoring), self.scoring)),
            costs=costs,
            max_leaves=self.max_leaves,
            strength=self.strength,
            loss=self.loss,
            ignore_identifiers=self.ignore_identifiers,
            folds=self._folds(values, weights, groups),
            seed=self._seed(),
        )
        return self

    def get_params(self, deep: bool = True) -> dict[str, object]:
        """With `deep`, a named algorithm's options too, as `algorithm__max_depth` and so on."""
        params: dict[str, object] = super().get_params(deep)
        if deep and isinstance(self.algorithm, Algorithm):
            params |= {_NESTED + k: v for k, v in asdict(self.algorithm, recurse=False).items()}
        return params

    def set_params(self, **params: object) -> Self:
        """An algorithm is immutable, so setting one of its options replaces it."""
        super().set_params(**{k: v for k, v in params.items() if not k.startswith(_NESTED)})
        if nested := {k[len(_NESTED) :]: v for k, v in params.items() if k.startswith(_NESTED)}:
            self.algorithm = _with(self.algorithm or self._default, nested)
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

    @property
    def _default(self) -> Algorithm:
        """That of `fit`, whose charge for the search a tree that is only grown does not pay."""
        usual = default.CLASSIFIER if is_classifier(self) else default.REGRESSION
        return usual if self.alpha == "fit" else evolve(usual, charge=None)

    def _algorithm(self, features: Sequence[str]) -> Algorithm:
        algorithm = self._default if self.algorithm is None else self.algorithm
        require_algorithm(algorithm)
        if isinstance(algorithm, Regression) == is_classifier(self):
            other = "TreeRegressor" if is_classifier(self) else "TreeClassifier"
            raise OptionError(f"algorithm is {algorithm!r}; for that use {other}")
        options = {name: getattr(self, name) for name in ("criterion", "max_depth", "min_leaf")}
        options["monotone"] = _signs(self.monotone, features)
        options["max_leaves"] = None if self.alpha == "fit" else self.max_leaves
        return _with(algorithm, {k: v for k, v in options.items() if v is not None})

    def _costs(self, data: Dataset[Hashable]) -> Costs[Hashable]:
        """As in scikit-learn, a class that these rows lack may be named if all the others are."""
        costs = self.class_weight
        if isinstance(costs, Mapping) and (present := set(data.labels)) <= set(costs):
            return {k: cost for k, cost in costs.items() if k in present or isinstance(k, tuple)}
        return costs

    def _grown(
        self, data: Dataset[Hashable], algorithm: Algorithm, costs: Costs[Hashable]
    ) -> Tree[Hashable]:
        tree = grow(data, algorithm)
        if self.alpha is not None:
            tree = prune(tree, alpha=cast("float", self.alpha), loss=self.loss)
        if self.strength:
            tree = shrink(tree, strength=self.strength)
        return tree if costs is None else decide(tree, costs=costs)

    def _folds(self, y: NDArray[np.generic], weights: Floats | None, groups: object) -> Folds:
        if self.cv is None or isinstance(self.cv, int | np.integer):
            return cast("int | None", self.cv)
        used = np.ones(len(y), bool) if weights is None else weights > 0
        position = used.cumsum() - 1  # in the dataset, which lacks the rows of no weight

        def kept(rows: ArrayLike) -> Ints:
            try:
                return np.compress(used[np.asarray(rows)], position[np.asarray(rows)])
            except IndexError:
                raise OptionError(f"a split of cv needs positions below {len(y)}") from None

        splits = check_cv(self.cv).split(np.empty((len(y), 0)), y, groups)
        pairs = [(kept(training), kept(test)) for training, test in splits]
        return [(training, test) for training, test in pairs if len(training) and len(test)]

    def _seed(self) -> int:
        if isinstance(self.random_state, np.random.RandomState):
            return self.random_state.randint(2**31 - 1)
        return self.seed if self.random_state is None else self.random_state

    def _checked(
        self, X: Source, y: object = "no_validation", *, reset: bool = False
    ) -> Mapping[str, Cells]:
        """scikit-learn would overlook the names of a mapping or a database's result."""
        if hasattr(type(X), "iloc") or not is_named(X) or y is None:
            table = X if is_named(X) else _array(X)
            validate_data(self, table, y, reset=reset, skip_check_array=True)
            return columns_of(table)
        columns = columns_of(X)
        names = [name for name in columns if not name.startswith(UNNAMED_INDEX)]
        if reset:
            self.feature_names_in_, self.n_features_in_ = np.array(names, object), len(names)
        known = list(getattr(self, "feature_names_in_", names))
        if known != names or len(names) != self.n_features_in_:
            raise DataError(
                f"the feature names are {names!r:.200}; give those passed during fit, in the same "
                f"order: {list(self.tree_.schema.features)!r:.200}"
            )
        return {name: columns[name] for name in names}

    def _columns(self, X: Source) -> dict[str, Cells]:
        """As everywhere in scikit-learn, names are checked, but columns are matched by position."""
        check_is_fitted(self)
        columns = self._checked(X).values()
        return dict(zip(self.tree_.schema.features, columns, strict=True))


class TreeClassifier(ClassifierMixin, _TreeEstimator):
    """`functree.fit` as a classifier. The fitted `tree_` is an ordinary tree.

    `alpha` is "fit" to cross-validate it on `cv`, a number to prune at, or None not to prune.
    `criterion`, `monotone` and the limits override the algorithm's own. `class_weight` gives the
    costs of `decide`, so it changes the labels and leaves the probabilities true.
    """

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


def _with(algorithm: Algorithm, options: Mapping[str, Any]) -> Algorithm:
    known = fields_dict(type(algorithm))
    if stray := options.keys() - known.keys():
        remedy = suggestion(min(stray), known)
        raise OptionError(f"{type(algorithm).__name__} has no option {min(stray)!r}; {remedy}")
    return evolve(algorithm, **options)


def _signs(monotone: object, features: Sequence[str]) -> object:
    """By name, where there is one sign for each column as in `monotonic_cst`."""
    if isinstance(monotone, Mapping) or not isinstance(monotone, Iterable):
        return monotone
    if len(signs := list(monotone)) != len(features):
        raise OptionError(f"monotone has {len(signs)} signs; give one for each of the columns")
    return dict(zip(features, signs, strict=True))


def _weights(given: ArrayLike) -> Floats:
    """Limits count weight, so weights that average under 1, as a booster's do, are scaled up."""
    weights = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if not weights.any():
        raise DataError("every sample_weight is zero; give some rows a weight above 0")
    return cast("Floats", weights / min(np.abs(weights[weights != 0]).mean(), 1))
