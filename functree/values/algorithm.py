"""Algorithms as values: which tests are candidates, how they rank, and when to stop."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import ClassVar, Literal, final, get_args

from attrs import field, fields, frozen

from functree.values.errors import OptionError

RegressionCriterion = Literal["squared_error", "absolute_error", "poisson"]
type Criterion = Literal["entropy", "gini"] | RegressionCriterion
type Charge = Literal["categories", "all"] | None
type Signs = tuple[tuple[str, int], ...]


def require_count(name: str, value: object, *, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise OptionError(f"{name} is {value!r}; give a whole number, {least} or more")


def require_amount(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not float(value) >= 0:
        raise OptionError(f"{name} is {value!r}; give a number, 0 or more")


def require_progress(progress: object) -> None:
    if progress is not None and not callable(progress):
        raise OptionError(f"progress is {progress!r}; give a function of the fraction done")


def _signs(monotone: Mapping[str, int] | Signs) -> Signs:
    """Sorted pairs, which can be hashed. A sign of 0 leaves its feature free."""
    try:
        pairs = dict(monotone).items()
    except TypeError, ValueError:
        raise OptionError(f"monotone is {monotone!r}; give one like {{'income': -1}}") from None
    for feature, sign in pairs:
        if not isinstance(feature, str) or isinstance(sign, bool) or sign not in (-1, 0, 1):
            raise OptionError(f"monotone gives {sign!r} for {feature!r}; give a name, and 1 or -1")
    return tuple(sorted((feature, int(sign)) for feature, sign in pairs if sign))


@frozen(kw_only=True, repr=False)
class _Limits:
    """All off by default. Sizes count weight, and `min_leaf` binds every branch."""

    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float = 0
    min_split: float = 0
    min_gain: float = 0

    subsets: ClassVar[bool] = False  # two subsets of categories, not a branch for each
    by_ratio: ClassVar[bool] = False  # features compete by gain ratio, not by gain

    def __attrs_post_init__(self) -> None:
        if self.max_depth is not None:
            require_count("max_depth", self.max_depth, least=0)
        if self.max_leaves is not None:
            require_count("max_leaves", self.max_leaves, least=1)
        for name in ("min_leaf", "min_split", "min_gain"):
            require_amount(name, getattr(self, name))
            if getattr(self, name) == math.inf:
                raise OptionError(f"{name} is infinite; for a lone leaf, give max_depth=0")

    def __repr__(self) -> str:
        options = ((f.name, getattr(self, f.name), f.default) for f in fields(type(self)))
        changed = (
            f"{name}={dict(value) if name == 'monotone' else value!r}"
            for name, value, default in options
            if value != default
        )
        return f"{type(self).__name__}({', '.join(changed)})"


@frozen(kw_only=True, repr=False)
class _Chargeable(_Limits):
    """With a `charge`, tests compete by their gain less the bits that it took to find them.

    "categories" charges the columns that have more than 10, and pools their rare ones. "all"
    charges every column.
    """

    charge: Charge = field(default=None)

    @charge.validator
    def _check_charge(self, _: object, value: object) -> None:
        if value not in (None, "categories", "all"):
            raise OptionError(f"charge is {value!r}; give 'categories', 'all' or None")


@final
@frozen(kw_only=True, repr=False)
class ID3(_Chargeable):
    """The largest information gain. A column of up to 10 whole numbers counts as categorical."""

    criterion: ClassVar[Criterion] = "entropy"
    monotone: ClassVar[Signs] = ()


@final
@frozen(kw_only=True, repr=False)
class C45(_Chargeable):
    """The largest gain ratio, with each numeric feature at its threshold of largest gain."""

    criterion: ClassVar[Criterion] = "entropy"
    monotone: ClassVar[Signs] = ()
    by_ratio: ClassVar[bool] = True


@final
@frozen(kw_only=True, repr=False)
class J48(_Limits):
    """C4.5 release 8 as Weka runs it. A lower `confidence` prunes more."""

    min_leaf: float = 2
    pruned: bool = True
    confidence: float = field(default=0.25)

    criterion: ClassVar[Criterion] = "entropy"
    monotone: ClassVar[Signs] = ()
    by_ratio: ClassVar[bool] = True
    charge: ClassVar[Charge] = None  # it has Weka's own

    @confidence.validator
    def _check(self, _: object, value: object) -> None:
        if not isinstance(value, Real) or not 0 < float(value) <= 0.5:
            raise OptionError(f"confidence is {value!r}; give a number above 0 and up to 0.5")


@final
@frozen(kw_only=True, repr=False)
class CART(_Chargeable):
    """Binary tests with the largest drop in Gini impurity or entropy.

    The second of two labels' probability never moves against a feature's sign in `monotone`.
    """

    criterion: Literal["gini", "entropy"] = field(default="gini")
    monotone: Signs = field(default=(), converter=_signs)

    subsets: ClassVar[bool] = True

    @criterion.validator
    def _check(self, _: object, value: object) -> None:
        if value not in ("gini", "entropy"):
            raise OptionError(f"criterion is {value!r}; give 'gini' or 'entropy'")


@final
@frozen(kw_only=True, repr=False)
class Regression(_Chargeable):
    """Binary tests with the largest drop in error. A leaf has the mean, or the median.

    The prediction never moves against a feature's sign in `monotone`.
    """

    criterion: RegressionCriterion = field(default="squared_error")
    monotone: Signs = field(default=(), converter=_signs)

    subsets: ClassVar[bool] = True

    @criterion.validator
    def _check(self, _: object, value: object) -> None:
        if value not in get_args(RegressionCriterion):
            known = ", ".join(map(repr, get_args(RegressionCriterion)))
            raise OptionError(f"criterion is {value!r}; give one of {known}")


Classifier = ID3 | C45 | J48 | CART
Algorithm = Classifier | Regression


def require_algorithm(algorithm: object) -> None:
    if not isinstance(algorithm, Algorithm):
        raise OptionError(
            f"algorithm is {algorithm!r}; give ID3(), C45(), J48(), CART() or Regression()"
        )
