"""What a tree knows of its training data: as a whole, and at each place."""

import math
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from numbers import Integral, Real
from typing import Generic, TypeVar, final

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from functree.values.cell import LARGEST_EXACT_INT
from functree.values.errors import ModelError
from functree.values.formats import ColumnFormat
from functree.values.freezing import as_tuple, distinct, freeze

# Not a type parameter, since mypy would not infer that a class made by attrs is covariant in it.
L_co = TypeVar("L_co", bound=Hashable, covariant=True)

_LARGEST = 1e300  # so that sums of weights stay finite


@final
@frozen(cache_hash=True)
class Schema(Generic[L_co]):
    """The features a tree was grown on, and its classes in sorted order (none in regression).

    `costs[i][j]` is the cost of predicting `labels[j]` for a row of `labels[i]`; it is empty where
    every mistake costs the same. The fields after it say where the tree came from, and take no
    part in equality: the target's name, how the columns were written, and `shrink`'s strength.
    """

    features: tuple[str, ...]
    labels: tuple[L_co, ...]
    costs: tuple[tuple[float, ...], ...] = field(default=(), kw_only=True, repr=False)
    target: str | None = field(default=None, kw_only=True, eq=False, repr=False)
    formats: tuple[ColumnFormat, ...] = field(default=(), kw_only=True, eq=False, repr=False)
    strength: float = field(default=0, kw_only=True, eq=False, repr=False)
    feature_set: frozenset[str] = field(init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        for name in ("features", "labels", "formats"):
            freeze(self, name, as_tuple(f"a schema's {name}", getattr(self, name)))
        if not all(isinstance(name, str) for name in self.features):
            raise ModelError(f"a schema's features are {self.features!r:.60}; give their names")
        freeze(self, "feature_set", distinct("a schema's features", self.features))
        distinct("a schema's labels", self.labels)
        matrix = [as_tuple("a schema's costs", line) for line in as_tuple("costs", self.costs)]
        if matrix and {len(matrix), *map(len, matrix)} != {len(self.labels)}:
            raise ModelError("a schema's costs need a row and a column for each label")
        freeze(self, "costs", tuple(tuple(_amount("a cost", c) for c in line) for line in matrix))
        freeze(self, "strength", _amount("a schema's strength", self.strength, math.inf))

    def category(self, feature: str, cell: object) -> object:
        """The training category that a cell stands for, whatever its case or spacing, or itself."""
        written = self._categorical.get(feature)
        return cell if written is None else written.category(cell)

    def knows(self, feature: str, cells: set[Hashable]) -> bool:
        """Whether each of these cells surely stands for itself."""
        written = self._categorical.get(feature)
        return written is None or cells - written.known <= {None}

    @cached_property
    def _categorical(self) -> dict[str, ColumnFormat]:
        return {written.name: written for written in self.formats if written.categories}


@final
@frozen(weakref_slot=False, repr=False)
class Summary(Generic[L_co]):
    """What is known of the training rows that reached one place in a tree.

    `label` is the prediction there: as grown, the majority class, the mean or the median. `counts`
    pairs each class present with its weight, in the schema's order. Weights are ints where they are
    whole. An empty leaf has weight 0, and so has all of an imported tree that carries no counts.
    `rows` is how many cases came, whatever their weights; unless given, it is the weight.

    A regression has its `squared_error` around the mean, and its `absolute_error` around the median
    or its Poisson `deviance` if it was grown by that criterion. `shrink` sets `shares`, a
    probability for each of the schema's labels, or in regression keeps the `unshrunk` label.
    """

    schema: Schema[L_co]
    label: L_co
    weight: float = 0
    counts: tuple[tuple[L_co, float], ...] = ()
    squared_error: float = 0.0
    rows: float = field(kw_only=True)
    absolute_error: float | None = field(default=None, kw_only=True)
    deviance: float | None = field(default=None, kw_only=True)
    shares: tuple[float, ...] = field(default=(), kw_only=True)
    unshrunk: float | None = field(default=None, kw_only=True)

    @rows.default
    def _one_row_per_weight(self) -> float:
        return self.weight

    def __attrs_post_init__(self) -> None:
        if type(self.schema) is not Schema:
            raise ModelError(f"a summary's schema is {self.schema!r:.60}; give a Schema")
        if not _is_plain(self.weight) or not (self.rows is self.weight or _is_plain(self.rows)):
            freeze(self, "weight", _amount("a summary's weight", self.weight))
            freeze(self, "rows", _amount("a summary's rows", self.rows))
        if not _are_plain(self.counts):
            freeze(self, "counts", tuple(map(_count, as_tuple("a summary's counts", self.counts))))
        if not _is_plain(self.squared_error):
            freeze(self, "squared_error", _amount("a squared error", self.squared_error, math.inf))
        if self.absolute_error is not None:
            freeze(self, "absolute_error", _amount("an error", self.absolute_error, math.inf))
        if self.deviance is not None:
            freeze(self, "deviance", _amount("a deviance", self.deviance, math.inf))
        if self.unshrunk is not None:
            freeze(self, "unshrunk", _unshrunk(self.unshrunk))
        if self.shares != ():
            shares = as_tuple("a summary's shares", self.shares)
            if len(shares) != len(self.schema.labels):
                raise ModelError("a summary's shares need one probability for each label")
            freeze(self, "shares", tuple(_amount("a share", share, 1) for share in shares))

    def __repr__(self) -> str:
        usual: dict[str, object] = {"rows": self.weight, "shares": ()}
        usual |= dict.fromkeys(("absolute_error", "deviance", "unshrunk"))
        names = ["label", "weight", "counts", "squared_error"]
        names += [name for name, value in usual.items() if getattr(self, name) != value]
        return f"Summary({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


def _is_plain(amount: object) -> bool:
    if type(amount) is int:
        return 0 <= amount <= LARGEST_EXACT_INT
    return type(amount) is float and 0 <= amount <= _LARGEST


def _are_plain(counts: object) -> bool:
    if type(counts) is not tuple:
        return False
    for pair in counts:
        if type(pair) is not tuple or len(pair) != 2 or not _is_plain(pair[1]):
            return False
    return True


def _count(pair: object) -> tuple[object, float]:
    if not isinstance(pair, Iterable) or len(both := as_tuple("a count", pair)) != 2:
        raise ModelError(f"a summary's count is {pair!r:.60}; give a class and its weight")
    return both[0], _amount(f"the count of {both[0]!r:.40}", both[1])


def _amount(what: str, value: object, most: float = _LARGEST) -> float:
    if isinstance(value, float | Real) and not isinstance(value, bool):
        with suppress(OverflowError):
            if 0 <= (x := float(value)) <= most:
                return int(x) if isinstance(value, Integral) and x <= LARGEST_EXACT_INT else x
    raise ModelError(f"{what} is {value!r:.60}; give a number from 0 to {most:g}")


def _unshrunk(value: object) -> float:
    with suppress(OverflowError):
        if isinstance(value, float | Real) and not math.isnan(value):
            return float(value)
    raise ModelError(f"a summary's unshrunk label is {value!r:.60}; give a number")


def int_if_whole(amount: float) -> float:
    value = float(amount)
    return int(value) if value.is_integer() and value <= LARGEST_EXACT_INT else value


def ints_if_whole(amounts: NDArray[np.float64]) -> list[float]:
    """`int_if_whole` of each."""
    if amounts.max(initial=0) <= LARGEST_EXACT_INT and not (amounts % 1).any():
        return list(amounts.astype(np.int64).tolist())
    return list(map(int_if_whole, amounts.tolist()))
