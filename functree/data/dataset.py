"""An immutable table of features with a target."""

from collections.abc import Callable, Iterable, Sequence
from types import NoneType
from typing import Generic, Self, cast, final

import numpy as np
from attrs import evolve, field, frozen

from functree.data import encoding, roles
from functree.data.column import Categorical, Column, Numeric
from functree.data.observation import Observation, observations
from functree.kernels.types import Floats, Ints, Mask
from functree.values.cell import LARGEST_EXACT_INT
from functree.values.errors import DataError, OptionError, suggestion
from functree.values.formats import ColumnFormat
from functree.values.freezing import freeze
from functree.values.functions import require_function
from functree.values.pipe import Pipeable
from functree.values.summary import L_co

type Names = str | Iterable[str]


@final
@frozen(repr=False)
class Dataset(Pipeable, Generic[L_co]):
    """Typed feature columns, a target, and what is known of each row.

    A row stands for `counts` cases, each of which matters by `weights`; either is None if all are
    1. Rows that share a value of `groups` are related, and `time` says when each was observed.

    Rows of the source that have no target are left out, and `unlabelled` counts them. Their
    features stay in `unlabelled_columns`, because `J48` looks at them as Weka does.
    """

    columns: tuple[Column, ...]
    target: Column
    weights: Numeric | None = None
    unlabelled_columns: tuple[Column, ...] = ()
    unlabelled_places: tuple[int, ...] = ()  # how many of the kept rows came before each
    counts: Numeric | None = None
    groups: Categorical | None = None
    time: Numeric | None = None
    formats: tuple[ColumnFormat, ...] = field(default=(), eq=False)

    def __attrs_post_init__(self) -> None:
        """The kernels rely on all this, and `attrs.evolve` can put any column anywhere."""
        for name in ("columns", "unlabelled_columns", "unlabelled_places"):
            freeze(self, name, tuple(getattr(self, name)))
        uses = (self.weights, self.counts, self.groups, self.time)
        _require_length(len(self), [*self.columns, *(use for use in uses if use is not None)])
        _require_length(self.unlabelled, self.unlabelled_columns)
        if self.target.missing.any():
            raise DataError(f"target {self.target.name!r} has missing values; use dataset()")
        roles.require_amounts(self.weights, self.counts)

    @property
    def unlabelled(self) -> int:
        return len(self.unlabelled_places)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def labels(self) -> tuple[L_co, ...]:
        """The target of each row."""
        return cast("tuple[L_co, ...]", tuple(self.target.cells()))

    @property
    def row_weights(self) -> Floats:
        """The weight of all the cases of each row."""
        return self.row_counts if self.weights is None else self.weights.values * self.row_counts

    @property
    def row_counts(self) -> Floats:
        return np.ones(len(self)) if self.counts is None else self.counts.values

    @property
    def whole_weights(self) -> bool:
        """Whether the weights are whole numbers, with a total that a float holds exactly."""
        if self.weights is None:
            return True
        weights = self.weights.values
        return bool(
            (weights == np.floor(weights)).all() and self.row_weights.sum() < LARGEST_EXACT_INT
        )

    def column(self, feature: str) -> Column:
        for column in self.columns:
            if column.name == feature:
                return column
        raise DataError(f"no feature is named {feature!r}; {suggestion(feature, self.features)}")

    def rows(self) -> list[Observation]:
        """The features of each row, as `predict` takes them."""
        return observations(self.columns, len(self))

    def where(self, predicate: Callable[[Observation], object]) -> Dataset[L_co]:
        """The rows for which it holds. It sees their features, target, group and time."""
        require_function("predicate", predicate, "a row")
        known = filter(None, (self.groups, self.time, self.target, *self.columns))
        kept = [bool(predicate(row)) for row in observations(known, len(self))]
        return without_unlabelled(self.take(kept))

    def select(self, names: Names) -> Self:
        """With these features only, in this order. The target always stays."""
        wanted = [name for name in listed_names("names", names) if not self._is_target(name)]
        place = {name: i for i, name in enumerate(self.features)}
        places = [place[name] for name in dict.fromkeys(self._known(wanted))]
        dropped = place.keys() - wanted
        return evolve(
            self,
            columns=tuple(self.columns[i] for i in places),
            unlabelled_columns=tuple(self.unlabelled_columns[i] for i in places if self.unlabelled),
            formats=tuple(written for written in self.formats if written.name not in dropped),
        )

    def drop(self, names: Names) -> Self:
        """Without these features."""
        dropped = set(self._known(listed_names("names", names)))
        return self.select(name for name in self.features if name not in dropped)

    def assign(self, name: str, function: Callable[[Observation], object]) -> Self:
        """With a feature computed from each row's features: a new last one, or in place of one."""
        require_function("function", function, "a row")
        if not isinstance(name, str) or self._is_target(name):
            raise OptionError(f"name is {name!r}; give a feature's name, and not the target's")
        own, rest = np.split(np.arange(len(self) + self.unlabelled), [len(self)])
        column = encoding.inferred(name, [*map(function, self.rows()), *[None] * len(rest)])
        old = self.column(name) if name in self.features else None
        column = column if old is None else _declared_as(old, column)

        def placed(columns: tuple[Column, ...], rows: Ints) -> tuple[Column, ...]:
            return tuple(({old.name: old for old in columns} | {name: column.take(rows)}).values())

        return evolve(
            self,
            columns=placed(self.columns, own),
            unlabelled_columns=placed(self.unlabelled_columns, rest) if len(rest) else (),
            # Other values may have another scale, or be what the file had for missing.
            formats=tuple(
                written
                for written in self.formats
                if written.name != name
                or (old is not None and set(column.cells()) <= {*old.cells(), None})
            ),
        )

    def take(self, rows: Sequence[int] | Ints | Mask) -> Dataset[L_co]:
        """The dataset of the rows at these positions, which may repeat, or of those marked True."""
        given, size = np.asarray(rows), len(self)
        if given.dtype == bool and given.shape == (size,):
            given = given.nonzero()[0]
        if not given.size:
            raise DataError("the dataset would have no rows; take at least one")
        if (
            given.dtype.kind not in "iu"
            or given.ndim != 1
            or not -size <= given.min() <= given.max() < size
        ):
            raise DataError(f"take needs positions below {size}, or one boolean for each row")
        return rows_at(self, given.astype(np.intp, copy=False))

    def _known(self, names: list[str]) -> list[str]:
        """The same names, or the error for one that is no feature's."""
        for unknown in sorted(set(names).difference(self.features)):
            self.column(unknown)
        return names

    def _is_target(self, name: str) -> bool:
        return name == self.target.name and name not in self.features

    def __len__(self) -> int:
        return len(self.target)

    def __repr__(self) -> str:
        left_out = f", {self.unlabelled} more without a target" if self.unlabelled else ""
        size = f"{len(self)} rows{left_out}, {len(self.columns)} features"
        return f"<Dataset of {size}, target {self.target.name!r}>"


def rows_at[L](data: Dataset[L], at: Ints) -> Dataset[L]:
    """`take` without its checks, so the result may be empty."""
    return evolve(
        data,
        columns=tuple(column.take(at) for column in data.columns),
        target=data.target.take(at),
        weights=data.weights and roles.unless_all_one(data.weights.take(at)),
        counts=data.counts and roles.unless_all_one(data.counts.take(at)),
        groups=data.groups and data.groups.take(at),
        time=data.time and data.time.take(at),
    )


def without_unlabelled[L](data: Dataset[L]) -> Dataset[L]:
    return evolve(data, unlabelled_columns=(), unlabelled_places=())


def _declared_as(old: Column, new: Column) -> Column:
    """Levels keep their order, codes stay categories, and declared numbers stay numbers."""
    if isinstance(old, Numeric):
        return evolve(new, declared=old.declared) if isinstance(new, Numeric) else new
    if old.levels:
        fits = set(new.cells()) <= {*old.levels, None}
        return roles.ordered(new.name, new, old.levels) if fits else new
    codes = set(map(type, old.categories)) - {NoneType} == {int}
    whole = isinstance(new, Numeric) and new.integers
    return encoding.categorical(new.name, new) if codes and whole else new


def _require_length(size: int, columns: Iterable[Column]) -> None:
    for column in columns:
        if not isinstance(column, Column):
            raise DataError(f"{column!r:.60} is not a dataset's column; use dataset()")
        if len(column) != size:
            raise DataError(
                f"{column.name!r} has {len(column)} cells for {size} rows; use dataset()"
            )


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        kind = type(data).__name__
        raise DataError(f"the {kind} given is not a Dataset; make one with dataset() or read()")
    if not len(data):
        raise DataError("the dataset has no rows, being an empty part of a partition; skip it")


def listed_names(option: str, names: Names) -> list[str]:
    if not isinstance(names, Iterable):
        raise OptionError(f"{option}= is {names!r}; give a column's name or a list of names")
    return [names] if isinstance(names, str) else list(map(str, names))
