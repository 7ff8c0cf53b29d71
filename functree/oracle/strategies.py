"""Hypothesis strategies that aim at ties, XOR, repeated rows, missing values and awkward floats."""

import math
import sys
from collections.abc import Hashable, Sequence
from typing import Literal, TypeVar

from attrs import evolve

from functree.growing.grow import grow
from functree.oracle.sample import Sample
from functree.values.algorithm import C45, CART, ID3, J48, Algorithm, Regression
from functree.values.column import Numeric
from functree.values.dataset import Dataset
from functree.values.errors import FunctreeError, OptionError
from functree.values.source import Row
from functree.values.tree import Tree

try:
    from hypothesis import strategies as st
except ImportError:
    raise FunctreeError(
        'generating datasets needs Hypothesis; run pip install ".[oracle]" in the checkout'
    ) from None

T = TypeVar("T")
Weights = bool | Literal["whole"]

_MAX = sys.float_info.max
_NUMBERS = (
    (0.0, 1.0),
    (0.0, 1.0, 2.0, 3.0),
    tuple(map(float, range(40))),
    (-2.5, -1.0, 0.0, 0.1, 0.2, 9.0, 10.0, 100.0),
)
_AWKWARD_NUMBERS = (
    tuple(1 + i * 2.0**-52 for i in range(5)),
    tuple(1 + i * 2.0**-23 for i in range(5)),
    (1e-9, 3e-9, 4e-9, -1e-9),
    (16777216.0, 16777217.0, 16777218.0, 16777220.0),
    (0.0, 5e-324, -5e-324, 1e-323),
    (1e308, 1.5e308, _MAX, -1.5e308, -_MAX),
)
_CATEGORIES = (("p", "q"), ("p", "q", "r"), tuple("pqrstu"))
_AWKWARD_CATEGORIES = (("1,5 kg", "红", 'R&D <"net">', "P", "p"),)
_LABELS = (("a", "b"), ("a", "b", "c"), (0, 1), ("a", "b", "c", "d"))
_TARGETS = ((0.0, 1.0), (0.0, 2.0, 10.0, 12.0), tuple(i / 4 - 5 for i in range(40)))
_AWKWARD_TARGETS = ((1000.1, 0.1, 0.3), (1e9, 1e9 + 1, 1e9 + 3), (1e-9, 2e-9, 5e-9))
_WHOLE_WEIGHTS = ((1,), (1, 2, 3), (1, 2, 10, 1000))
_FRACTIONAL_WEIGHTS = ((1.0, 0.5, 2.25), (0.1, 0.2, 0.7, 1.3))


@st.composite
def samples(
    draw: st.DrawFn,
    *,
    numbers: bool = True,
    categories: bool = True,
    missing: bool = True,
    weights: Weights = False,
    regression: bool = False,
    classes: int = 4,
    extremes: bool = True,
    largest: float = math.inf,
    max_rows: int = 30,
    max_features: int = 4,
) -> Sample:
    """Plain tables. `extremes` adds adjacent, tiny and huge floats, none beyond `largest`."""
    if not (numbers or categories):
        raise OptionError("numbers and categories are both False; allow at least one")
    size = draw(st.sampled_from([min(n, max_rows) for n in (4, 6, 8, 12, max_rows, 2, 1, 20)]))

    def cells(usual: Sequence[Sequence[T]], awkward: Sequence[Sequence[T]] = ()) -> list[T]:
        pool = draw(st.sampled_from([*usual, *usual, *(awkward if extremes else ())]))
        return [pool[byte % len(pool)] for byte in draw(st.binary(min_size=size, max_size=size))]

    def one_in(n: int) -> bool:
        return draw(st.integers(1, n)) == n

    bounded = [pool for pool in _AWKWARD_NUMBERS if max(pool) <= largest]
    columns: list[Sequence[Hashable]] = []
    numeric: list[bool] = []
    for _ in range(draw(st.integers(1, max_features))):
        numeric.append(numbers and (not categories or draw(st.booleans())))
        column: Sequence[Hashable] = (
            cells(_NUMBERS, bounded) if numeric[-1] else cells(_CATEGORIES, _AWKWARD_CATEGORIES)
        )
        if one_in(8):  # a constant column, or a tie with the one before
            repeats = numeric[-2:-1] == numeric[-1:] and draw(st.booleans())
            column = columns[-1] if repeats else [column[0]] * size
        if missing and one_in(2):
            holes = cells([(False, False, False, True), (False, True)])
            column = [None if hole else cell for cell, hole in zip(column, holes, strict=True)]
        columns.append(column)

    labels = [pool for pool in _LABELS if len(pool) <= classes]
    target: Sequence[Hashable] = cells(_TARGETS, _AWKWARD_TARGETS) if regression else cells(labels)
    rows = list(zip(*columns, target, strict=True))
    if len(columns) > 1 and max_rows >= 4 and one_in(6):
        rows = _xor(rows)
    if one_in(6):
        rows = (rows * 2)[:max_rows]
    size = len(rows)
    names = tuple(f"x{i}" for i in range(len(columns)))
    pools = (*_WHOLE_WEIGHTS, *(() if weights == "whole" else _FRACTIONAL_WEIGHTS))
    return Sample(
        names,
        tuple(rows),
        tuple(name for name, is_numeric in zip(names, numeric, strict=True) if is_numeric),
        tuple(cells(pools)) if weights else None,
    )


def _xor(rows: list[tuple[Hashable, ...]]) -> list[tuple[Hashable, ...]]:
    """Four rows in which neither of the first two features says anything alone."""
    xs, ys, *others, targets = (list(dict.fromkeys(c)) * 2 for c in zip(*rows, strict=True))
    rest = [cells[0] for cells in others]
    return [(xs[i], ys[j], *rest, targets[i ^ j]) for i in (0, 1) for j in (0, 1)]


def datasets(
    *,
    numbers: bool = True,
    categories: bool = True,
    missing: bool = True,
    weights: Weights = False,
    regression: bool = False,
    extremes: bool = True,
    max_rows: int = 30,
    max_features: int = 4,
) -> st.SearchStrategy[Dataset[Hashable]]:
    """The same tables as `samples`, as datasets."""
    return samples(
        numbers=numbers,
        categories=categories,
        missing=missing,
        weights=weights,
        regression=regression,
        extremes=extremes,
        max_rows=max_rows,
        max_features=max_features,
    ).map(Sample.dataset)


GREEDY: tuple[Algorithm, ...] = (ID3(), C45(), CART(), CART(criterion="entropy"), Regression())
ALL: tuple[Algorithm, ...] = (*GREEDY, J48(), J48(pruned=False))


@st.composite
def algorithms(
    draw: st.DrawFn, *, among: Sequence[Algorithm] = ALL, limits: bool = True
) -> Algorithm:
    """One of `among`, often with some limits. `J48` gets only the one that Weka has."""
    algorithm = draw(st.sampled_from(among))
    choices: dict[str, Sequence[float]] = {"min_leaf": (2, 3, 1, 1.5)}
    if not isinstance(algorithm, J48):
        choices |= {
            "max_depth": (1, 2, 3, 0),
            "max_leaves": (2, 3, 4, 6, 1),
            "min_split": (3, 4, 6),
            "min_gain": (0.125, 0.5, 0.01, 1),
        }
    chosen = draw(st.lists(st.sampled_from(list(choices)), max_size=2 if limits else 0))
    changes = {name: draw(st.sampled_from(choices[name])) for name in chosen}
    return evolve(algorithm, **changes)  # type: ignore[arg-type]


@st.composite
def problems(
    draw: st.DrawFn,
    *,
    among: Sequence[Algorithm] = ALL,
    limits: bool = True,
    weights: Weights = True,
    max_rows: int = 30,
) -> tuple[Dataset[Hashable], Algorithm]:
    """A dataset with an algorithm that suits its target. About half are weighted."""
    algorithm = draw(algorithms(among=among, limits=limits))
    tables = datasets(
        regression=isinstance(algorithm, Regression),
        weights=draw(st.booleans()) and weights,
        max_rows=max_rows,
    )
    return draw(tables), algorithm


def trees(
    *, among: Sequence[Algorithm] = ALL, weights: Weights = True, max_rows: int = 30
) -> st.SearchStrategy[Tree[Hashable]]:
    """The trees that functree grows for `problems`."""
    return problems(among=among, weights=weights, max_rows=max_rows).map(lambda p: grow(*p))


@st.composite
def rows(draw: st.DrawFn, data: Dataset[Hashable]) -> Row:
    """A row to predict, whose cells are seen, unseen, missing or next to a likely threshold."""
    row: dict[str, Hashable] = {}
    for column in data.columns:
        seen = st.sampled_from(column.cells())
        if not isinstance(column, Numeric):
            row[column.name] = draw(seen | st.sampled_from([None, "unseen"]))
        elif column.dates or draw(st.booleans()):
            row[column.name] = draw(seen | st.none())
        else:
            a, b = (draw(st.sampled_from(column.values.tolist())) for _ in range(2))
            middle = a / 2 + b / 2
            beside = [math.nextafter(middle, end) for end in (-math.inf, math.inf)]
            row[column.name] = draw(st.sampled_from([middle, *beside]) | st.floats())
    return row
