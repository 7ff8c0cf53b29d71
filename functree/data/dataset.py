"""An immutable table of features with a target."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Generic, Self, TypeAlias, final, overload

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from functree.data import encoding
from functree.data.column import Categorical, Column, Floats, Ints, Mask, Numeric
from functree.data.encoding import Cells
from functree.data.source import Source, cells_of, columns_of
from functree.values.errors import DataError, OptionError, suggestion
from functree.values.formats import ColumnFormat
from functree.values.pipe import Pipeable
from functree.values.summary import L, L_co

Names: TypeAlias = str | Iterable[str]
Weights: TypeAlias = str | Iterable[float] | None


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

    @property
    def unlabelled(self) -> int:
        return len(self.unlabelled_places)

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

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
        return bool((weights == np.floor(weights)).all() and self.row_weights.sum() < 2**53)

    def column(self, feature: str) -> Column:
        for column in self.columns:
            if column.name == feature:
                return column
        raise DataError(f"no feature is named {feature!r}; {suggestion(feature, self.features)}")

    def rows(self) -> list[dict[str, Hashable]]:
        """The features of each row, as `predict` takes them."""
        cells = {column.name: column.cells() for column in self.columns}
        return [{name: cells[name][i] for name in cells} for i in range(len(self))]

    def take(self, rows: Sequence[int] | Ints | Mask) -> Self:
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
        at = given.astype(np.intp, copy=False)
        return evolve(
            self,
            columns=tuple(column.take(at) for column in self.columns),
            target=self.target.take(at),
            weights=self.weights and _unless_all_one(self.weights.take(at)),
            counts=self.counts and _unless_all_one(self.counts.take(at)),
            groups=self.groups and self.groups.take(at),
            time=self.time and self.time.take(at),
        )

    def __len__(self) -> int:
        return len(self.target)

    def __repr__(self) -> str:
        left_out = f", {self.unlabelled} more without a target" if self.unlabelled else ""
        size = f"{len(self)} rows{left_out}, {len(self.columns)} features"
        return f"<Dataset of {size}, target {self.target.name!r}>"


@overload
def dataset(
    source: Source,
    *,
    label: type[L],
    target: str | Iterable[object] | None = None,
    names: Sequence[str] | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ignore: Names = (),
    weights: Weights = None,
) -> Dataset[L]: ...
@overload
def dataset(
    source: Source,
    *,
    target: str | NDArray[np.generic] | None = None,
    names: Sequence[str] | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ignore: Names = (),
    weights: Weights = None,
) -> Dataset[Hashable]: ...
@overload
def dataset(
    source: Source,
    *,
    target: Iterable[L | None],
    names: Sequence[str] | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ignore: Names = (),
    weights: Weights = None,
) -> Dataset[L]: ...
def dataset(
    source: Source,
    *,
    label: type[Hashable] | None = None,
    target: str | Iterable[object] | None = None,
    names: Sequence[str] | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ignore: Names = (),
    weights: Weights = None,
) -> Dataset[Hashable]:
    """Copy rows, a mapping of columns, a 2-D array or a data frame into a dataset.

    `target` and `weights` are a column's name or the values themselves. The target defaults to
    the last column that has no other use, and `label` checks its type.

    >>> dataset([("red", 1.5, "a"), ("blue", None, "b")], names=["colour", "size"])
    <Dataset of 2 rows, 2 features, target 'target'>
    """
    table = columns_of(source, names)
    if not table:
        raise DataError("the table has no rows or no columns; give at least one of each")
    as_categories = _chosen("categorical", categorical, table)
    as_numbers = _chosen("numeric", numeric, table)
    if both := as_categories & as_numbers:
        raise OptionError(f"{min(both)!r} is in both categorical= and numeric=; choose one")
    unused = _chosen("ignore", ignore, table)
    if isinstance(weights, str):
        unused |= _chosen("weights", weights, table)
    if target is None:
        target = next((name for name in reversed(list(table)) if name not in unused), None)
    if target is None or (isinstance(target, str) and target in unused):
        raise OptionError("the target is in ignore= or weights=; name another in target=")
    if isinstance(target, str):
        unused |= _chosen("target", target, table)

    def typed(name: str, cells: Cells) -> Column:
        if name in as_numbers:
            return evolve(encoding.numeric(name, cells), declared=True)
        return (encoding.categorical if name in as_categories else encoding.inferred)(name, cells)

    columns = tuple(typed(name, table[name]) for name in table if name not in unused)
    size = len(columns[0] if columns else next(iter(table.values())))
    if not size:
        raise DataError("the table has no rows; give at least one")
    name, cells = _role("target", target, table, size)
    declared = isinstance(target, str) and (name in as_categories or name in as_numbers)
    labels = _narrowed(typed(name, cells) if declared else _target(name, cells), label)
    if weights is None:
        return _usable(Dataset(columns, labels))
    return _usable(Dataset(columns, labels, _weights(*_role("weights", weights, table, size))))


def require_dataset(data: object) -> None:
    if not isinstance(data, Dataset):
        raise DataError(f"{data!r:.60} is not a Dataset; make one with dataset() or read()")


def listed_names(option: str, names: Names) -> list[str]:
    if not isinstance(names, Iterable):
        raise OptionError(f"{option}= is {names!r}; give a column's name or a list of names")
    return [names] if isinstance(names, str) else list(map(str, names))


def _chosen(option: str, names: Names, table: Mapping[str, Cells]) -> set[str]:
    chosen = listed_names(option, names)
    for name in chosen:
        if name not in table:
            raise DataError(f"{option}=: no column is named {name!r}; {suggestion(name, table)}")
    return set(chosen)


def _role(option: str, given: object, table: Mapping[str, Cells], size: int) -> tuple[str, Cells]:
    if isinstance(given, str):
        return given, table[given]
    if not isinstance(given, Iterable | Column):
        raise OptionError(f"{option}= is {given!r}; give a column's name or one value per row")
    cells = cells_of(option, given)
    if len(cells) != size:
        raise DataError(f"{option}= has {len(cells)} values for {size} rows; give one per row")
    return option, cells


def _target(name: str, cells: Cells) -> Column:
    """Labels come back as given, so only what a float holds faithfully is stored as one."""
    try:
        column = encoding.inferred(name, cells)
    except encoding.TooLongError:
        return encoding.categorical(name, cells)
    if isinstance(column, Categorical):
        return column
    rounded = column.integers and np.fmax.reduce(np.abs(column.values)) >= 2**53
    return encoding.categorical(name, cells) if column.dates or rounded else column


def _narrowed(target: Column, label: type[Hashable] | None) -> Column:
    if label is None:
        return target
    if not isinstance(label, type):
        raise OptionError(f"label is {label!r}; give a type, as in label=str")
    if isinstance(target, Numeric) and label is float:
        return evolve(target, integers=False)
    for value in encoding.categorical(target.name, target).categories:
        if value is not None and not isinstance(value, label):
            raise DataError(
                f"target {target.name!r} holds {value!r}, which is not of type "
                f"{label.__name__}; convert it, or change label="
            )
    return evolve(target, integers=True) if isinstance(target, Numeric) and label is int else target


def _weights(name: str, cells: Cells) -> Numeric | None:
    column = encoding.numeric(name, cells)
    bad = ~((column.values >= 0) & (column.values < np.inf))
    if bad.any():
        row = int(bad.argmax())
        raise DataError(
            f"the weight in row {row + 1} is {column.cells()[row]}; give a finite number, 0 or more"
        )
    if column.values.max() > 1e290:
        raise DataError("the weights are too large to add up; divide them by a constant")
    return _unless_all_one(Numeric("weights", column.buffer))


def _unless_all_one(weights: Numeric) -> Numeric | None:
    return None if (weights.values == 1).all() else weights


def _usable(data: Dataset[L]) -> Dataset[L]:
    """Without the rows that have no target or no weight."""
    unlabelled = data.target.missing
    dropped = unlabelled if data.weights is None else unlabelled | (data.weights.values == 0)
    if not dropped.any():
        return data
    if dropped.all():
        raise DataError(
            f"no row has both a value for {data.target.name!r} and a weight above 0; "
            "check target= and weights="
        )
    left_out = unlabelled.nonzero()[0]
    theirs = tuple(column.take(left_out) for column in data.columns if len(left_out))
    kept = data.take((~dropped).nonzero()[0])
    places = tuple((~dropped).cumsum().take(left_out).tolist())
    return evolve(kept, unlabelled_columns=theirs, unlabelled_places=places)
