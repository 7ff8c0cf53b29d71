"""Where correct implementations differ, as a value that the caller states."""

import math
from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Literal, final, get_args, get_origin, get_type_hints

from attrs import field, fields, frozen

from functree.values.algorithm import require_amount, require_count
from functree.values.errors import OptionError

type Factors = tuple[tuple[Hashable, float], ...]


def _factors(
    given: Mapping[str, float] | Mapping[int, float] | Factors | Literal["balanced"],
) -> Factors | Literal["balanced"]:
    """Pairs, which can be hashed."""
    if given == "balanced":
        return "balanced"
    with suppress(TypeError, ValueError):
        pairs: Factors = tuple(dict(given).items())
        if all(0 < factor < 1e100 for _, factor in pairs):
            return pairs
    raise OptionError(f"class_weights is {given!r}; give 'balanced', or one like {{'bad': 5}}")


@final
@frozen(kw_only=True, repr=False)
class Conventions:
    """The defaults are the definition itself, with ties left to the implementation.

    - `zero_gain`: what happens at an impure node whose best test gains nothing.
    - `empty_branches`: a branch may hold no rows, and so a test may separate none.
    - `ties`: "first" demands the first column, the lowest threshold, missing values to the right,
      the first label, the heaviest branch for unseen values, and that a tie prunes.
    - `tolerance`: scores, counts and means may be off by this share of the node's.
    - `float32`: features are rounded to single precision.
    - `min_gap`: neighbouring values no further apart than this need not be separated.
    - `running_sums`: impurity comes from running sums in floats. A pure node may look impure, and
      squared error rounds relative to the parent's Σy².
    - `sizes`: what `min_leaf` and `min_split` count.
    - `min_gain_per`: with "root", a gain is scaled by the node's share of all the weight.
    - `most_categories`: every two subsets are compared up to this many categories at a node.
    - `relative_sizes`: a `min_leaf` or `min_split` below 1 is a share of the whole table.
    - `max_features`: a node looks at only so many features, or "sqrt" of them, of its own choosing.
    - `drops_idle_features`: one that gains nothing at a node need not be tried below it.
    - `threshold_by`: with "ratio", C4.5 picks a feature's threshold by gain ratio too.
    - `class_weights`: a factor on the weights of each class, or "balanced" for equal totals.
    - `printed_counts`: only the leaves have counts, rounded to two decimals.
    """

    zero_gain: Literal["split", "stop", "either"] = "split"
    empty_branches: bool = False
    ties: Literal["any", "first"] = "any"
    tolerance: float = 0
    float32: bool = False
    min_gap: float = 0
    running_sums: bool = False
    sizes: Literal["weight", "rows"] = "weight"
    min_gain_per: Literal["node", "root"] = "node"
    most_categories: int = 12
    printed_counts: bool = False
    relative_sizes: bool = False
    max_features: int | Literal["sqrt"] | None = None
    drops_idle_features: bool = False
    threshold_by: Literal["gain", "ratio"] = "gain"
    class_weights: Factors | Literal["balanced"] = field(default=(), converter=_factors)

    def __attrs_post_init__(self) -> None:
        for name, hint in get_type_hints(Conventions).items():
            value, choices = getattr(self, name), get_args(hint)
            if get_origin(hint) is Literal and value not in choices:
                raise OptionError(f"{name} is {value!r}; give {' or '.join(map(repr, choices))}")
        for name, most in (("tolerance", 1), ("min_gap", 1e30), ("most_categories", 20)):
            require_amount(name, getattr(self, name))
            if getattr(self, name) > most:
                raise OptionError(f"{name} is {getattr(self, name)!r}; give at most {most}")
        if self.max_features not in (None, "sqrt"):
            require_count("max_features", self.max_features, least=1)

    def features_tried(self, count: int) -> int:
        """How many of `count` features a node is sure to look at."""
        most = math.isqrt(count) if self.max_features == "sqrt" else self.max_features
        return count if most is None else min(most, count)

    def __repr__(self) -> str:
        options = ((f.name, getattr(self, f.name), f.default) for f in fields(Conventions))
        return f"Conventions({', '.join(f'{k}={v!r}' for k, v, usual in options if v != usual)})"


def require_conventions(conventions: object) -> None:
    if not isinstance(conventions, Conventions | None):
        raise OptionError(f"conventions is {conventions!r}; give Conventions(...) or oracle.WEKA")


FUNCTREE = Conventions(ties="first")
TEXTBOOK = Conventions(zero_gain="either", empty_branches=True, tolerance=1e-12)
WEKA = Conventions(zero_gain="stop", empty_branches=True, tolerance=1e-6, printed_counts=True)
SKLEARN = Conventions(
    zero_gain="either",  # it means to split, but stops where the gain rounds to below 0
    tolerance=1e-12,
    float32=True,
    min_gap=1e-7,
    running_sums=True,
    sizes="rows",
    min_gain_per="root",
    most_categories=0,
)
READY_MADE = {"functree": FUNCTREE, "textbook": TEXTBOOK, "sklearn": SKLEARN, "weka": WEKA}
