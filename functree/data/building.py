"""Making a dataset from a table, and from what the caller says of its columns."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypedDict, Unpack, overload

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from functree.data import encoding, roles
from functree.data.column import Categorical, Column, Numeric
from functree.data.dataset import Dataset, Names
from functree.data.encoding import Cells
from functree.data.frames import UNNAMED_INDEX
from functree.data.source import Source, cells_of, columns_of
from functree.data.uses import chosen, column_meant, warn_of_namesake, warn_of_other_order
from functree.kernels.types import Mask
from functree.values.errors import DataError, OptionError
from functree.values.formats import ColumnFormat
from functree.workers import in_parallel

type Weights = str | Iterable[float] | None
type Groups = str | Iterable[object] | None
type Orders = Mapping[str, Iterable[Hashable]]
type _Convert = Callable[[str, Cells], Column]

_SHORT = 1000  # rows whose conversion is all Python, so that threads would only take turns
# A model remembers these columns, to use them in a file that it is evaluated on.
_USES = {
    "weights": ColumnFormat("", "numbers", use="weights"),
    "counts": ColumnFormat("", "numbers", use="counts"),
    "groups": ColumnFormat("", "categories", use="groups"),
}


class ColumnOptions(TypedDict, total=False):
    """What `dataset` is told about the columns, apart from the target."""

    categorical: Names
    numeric: Names
    ordered: Orders | None
    ignore: Names
    weights: Weights
    counts: Weights
    groups: Groups
    time: str | None


@overload
def dataset[L: Hashable](
    source: Source,
    *,
    label: type[L],
    target: str | Iterable[object] | None = None,
    names: Sequence[str] | None = None,
    **options: Unpack[ColumnOptions],
) -> Dataset[L]: ...
@overload
def dataset(
    source: Source,
    *,
    target: str | NDArray[np.generic] | None = None,
    names: Sequence[str] | None = None,
    **options: Unpack[ColumnOptions],
) -> Dataset[Hashable]: ...
@overload
def dataset[L: Hashable](
    source: Source,
    *,
    target: Iterable[L | None],
    names: Sequence[str] | None = None,
    **options: Unpack[ColumnOptions],
) -> Dataset[L]: ...
def dataset(
    source: Source,
    *,
    label: type[Hashable] | None = None,
    target: str | Iterable[object] | None = None,
    names: Sequence[str] | None = None,
    categorical: Names = (),
    numeric: Names = (),
    ordered: Orders | None = None,
    ignore: Names = (),
    weights: Weights = None,
    counts: Weights = None,
    groups: Groups = None,
    time: str | None = None,
) -> Dataset[Hashable]:
    """Copy rows, a mapping of columns, a 2-D array or a data frame into a dataset.

    `target`, `weights`, `counts` and `groups` are a column's name or the values themselves. The
    `time` column is also a feature, unless it is ignored. The target defaults to the last column
    that has no other use, and `label` checks its type. `ordered` lists levels, lowest first.

    >>> dataset([("red", 1.5, "a"), ("blue", None, "b")], names=["colour", "size"])
    <Dataset of 2 rows, 2 features, target 'target'>
    """
    table = columns_of(source, names)
    if not table:
        raise DataError("the table has no rows or no columns; give at least one of each")
    named = target if isinstance(target, str) else None
    # A target that is given as values goes by this name, unless a column has it.
    unnamed = ["target"] * (not isinstance(target, str | None) and "target" not in table)
    kinds = _kinds([*table, *unnamed], categorical, numeric, ordered)
    if time is not None and not isinstance(time, str):
        raise OptionError(f"time= is {time!r:.60}; give a column's name")
    uses = dict.fromkeys(chosen("time", time or (), table), "time")
    uses |= dict.fromkeys(chosen("ignore", ignore, table), "ignore")
    for option, given in (("weights", weights), ("counts", counts), ("groups", groups)):
        meant = column_meant(option, given, table)
        # A series may be the target's or the time's as well, which a name may not.
        if meant is not None and (isinstance(given, str) or meant not in (time, named)):
            uses[meant] = option
    if not isinstance(source, Mapping):
        asked = {*kinds, *uses, named}
        uses |= {n: "ignore" for n in table if n.startswith(UNNAMED_INDEX) and n not in asked}
    if target is None:
        target = next((name for name in reversed(list(table)) if name not in uses), list(table)[-1])
    if isinstance(target, str) and target in uses:
        raise OptionError(f"the target is in {uses[target]}=; name another in target=")
    if (meant := column_meant("target", target, table)) is not None:
        uses[meant] = "target"
        if unnamed and meant in kinds:
            kinds["target"] = kinds[meant]

    def typed(name: str) -> Column:
        return kinds.get(name, encoding.inferred)(name, table[name])

    features = _converted(typed, [name for name in table if uses.get(name) in (None, "time")])
    warn_of_namesake(target, features)
    size = len(next(iter((features or table).values())))
    if not size:
        raise DataError("the table has no rows; give at least one")
    name, cells = _role("target", target, table, size)
    convert = kinds.get(name, roles.target) if isinstance(target, str) or unnamed else roles.target
    labels = roles.with_label_type(convert(name, cells), label)
    kept = ~labels.missing

    def checked[T](check: Callable[[str, Cells, Mask], T], given: object) -> T | None:
        return None if given is None else check(*_role(check.__name__, given, table, size), kept)

    times = roles.time(typed(time), kept) if time else None
    if times and times.name in features and times.name not in kinds and times.dates:
        features[times.name] = times
    amounts = checked(roles.weights, weights), checked(roles.counts, counts)
    related = checked(roles.groups, groups)
    warn_of_other_order(source, target=target, weights=weights, counts=counts, groups=groups)
    formats = tuple(evolve(_USES[use], name=name) for name, use in uses.items() if use in _USES)
    return _usable(tuple(features.values()), labels, amounts, related, times, formats)


def _converted(typed: Callable[[str], Column], names: Sequence[str]) -> dict[str, Column]:
    """The first column tells how long the rest are, and so whether they are worth threads."""
    columns = list(map(typed, names[:1]))
    columns += in_parallel(typed, names[1:], max(sum(map(len, columns)) - _SHORT, 0) * len(names))
    return dict(zip(names, columns, strict=True))


def _role(option: str, given: object, table: Mapping[str, Cells], size: int) -> tuple[str, Cells]:
    if isinstance(given, str):
        return given, table[given]
    if not isinstance(given, Iterable | Column):
        raise OptionError(f"{option}= is {given!r}; give a column's name or one value per row")
    cells = cells_of(option, given)
    if len(cells) != size:
        raise DataError(f"{option}= has {len(cells)} values for {size} rows; give one per row")
    return option, cells


def _kinds(
    table: Collection[str], categorical: Names, numeric: Names, ordered: Orders | None
) -> dict[str, _Convert]:
    """How to convert each column whose kind was declared."""
    kinds: dict[str, _Convert] = dict.fromkeys(
        chosen("categorical", categorical, table), _unordered
    )
    if ordered is not None:
        if not isinstance(ordered, Mapping):
            raise OptionError(f"ordered= is {ordered!r:.60}; map each name to its values in order")
        for name, order in zip(chosen("ordered", ordered, table), ordered.values(), strict=True):
            kinds[name] = partial(roles.ordered, order=order)
    for name in chosen("numeric", numeric, table):
        if kinds.setdefault(name, _declared_numeric) is not _declared_numeric:
            other = "categorical" if kinds[name] is _unordered else "ordered"
            raise OptionError(f"{name!r} is in both {other}= and numeric=; choose one")
    return kinds


def _unordered(name: str, cells: Cells) -> Column:
    column = encoding.categorical(name, cells)
    return evolve(column, levels=()) if column.levels else column


def _declared_numeric(name: str, cells: Cells) -> Column:
    return evolve(encoding.numeric(name, cells), declared=True)


def _usable(
    columns: tuple[Column, ...],
    target: Column,
    amounts: tuple[Numeric | None, Numeric | None],
    groups: Categorical | None,
    time: Numeric | None,
    formats: tuple[ColumnFormat, ...],
) -> Dataset[Hashable]:
    """Without the rows that have no target, no weight or no cases."""
    kept, (weights, counts) = ~target.missing, amounts
    for amount in filter(None, amounts):
        kept &= amount.values > 0
    if kept.all():
        return Dataset(
            columns, target, weights, counts=counts, groups=groups, time=time, formats=formats
        )
    if not kept.any():
        raise DataError(
            f"no row has both a value for {target.name!r} and a weight above 0; "
            "check target=, weights= and counts="
        )
    rows, left_out = kept.nonzero()[0], target.missing.nonzero()[0]
    return Dataset(
        tuple(column.take(rows) for column in columns),
        target.take(rows),
        weights=weights and roles.unless_all_one(weights.take(rows)),
        counts=counts and roles.unless_all_one(counts.take(rows)),
        groups=groups and groups.take(rows),
        time=time and time.take(rows),
        formats=formats,
        unlabelled_columns=tuple(column.take(left_out) for column in columns if len(left_out)),
        unlabelled_places=tuple(kept.cumsum().take(left_out).tolist()),
    )
