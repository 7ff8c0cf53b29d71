"""Small tables that aim at ties, XOR, repeated rows, missing values and awkward floats."""

import math
import sys
from collections.abc import Hashable, Iterator, Sequence
from random import Random
from typing import Literal

from attrs import frozen

from functree.oracle.hunting.sample import Sample
from functree.values.algorithm import C45, CART, ID3, Algorithm, Regression, require_count
from functree.values.errors import OptionError

Weights = bool | Literal["whole"]
type Extremes = bool | Literal["ordinary"]

GREEDY: tuple[Algorithm, ...] = (ID3(), C45(), CART(), CART(criterion="entropy"), Regression())

_MAX = sys.float_info.max
_NUMBERS = (
    (0.0, 1.0),
    (0.0, 1.0, 2.0, 3.0),
    tuple(map(float, range(40))),
    (-2.5, -1.0, 0.0, 0.1, 0.2, 9.0, 10.0, 100.0),
)
NEIGHBOURS = tuple(0.3 + i * math.ulp(0.3) for i in range(40))  # the second is 0.1 + 0.2
_ORDINARY_NUMBERS = ((0.1, 0.2, 0.3, 0.1 + 0.2), (0.7 + 0.1, 0.8, 3.3, 1.1 + 2.2), NEIGHBOURS[:4])
_EXTREME_NUMBERS = (
    tuple(1 + i * 2.0**-52 for i in range(5)),
    tuple(1 + i * 2.0**-23 for i in range(5)),
    (1e-9, 3e-9, 4e-9, -1e-9),
    (16777216.0, 16777217.0, 16777218.0, 16777220.0),
    (0.0, 5e-324, -5e-324, 1e-323),
    (1e308, 1.5e308, _MAX, -1.5e308, -_MAX),
)
_CATEGORIES = (("p", "q"), ("p", "q", "r"), tuple("pqrstu"))
_AWKWARD_CATEGORIES = (("1,5 kg", "红", 'R&D <"net">', "P", "p"), ("it's", "C:\\new", "D:\\", "p"))
_LABELS = (("a", "b"), ("a", "b", "c"), (0, 1), ("a", "b", "c", "d"))
_TARGETS = ((0.0, 1.0), (0.0, 2.0, 10.0, 12.0), tuple(i / 4 - 5 for i in range(40)))
_EXTREME_TARGETS = ((1000.1, 0.1, 0.3), (1e9, 1e9 + 1, 1e9 + 3), (1e-9, 2e-9, 5e-9))
_WHOLE_WEIGHTS = ((1,), (1, 2, 3), (1, 2, 10, 1000))
_FRACTIONAL_WEIGHTS = ((1.0, 0.5, 2.25), (0.1, 0.2, 0.7, 1.3))
_MANY = 20  # beyond which programs often sample their thresholds


@frozen(kw_only=True)
class Tables:
    """What a table may hold.

    With `extremes="ordinary"` it has neighbouring floats, and text with commas, quotes and
    backslashes. True adds tiny and huge floats, up to `largest`. Only with `many_categories` does a
    column have more than six, since trying every subset of more takes too long. A table has
    `scale` times as many rows as it would.
    """

    numbers: bool = True
    categories: bool = True
    missing: bool = True
    weights: Weights = False
    regression: bool = False
    classes: int = 4
    extremes: Extremes = True
    largest: float = math.inf
    negative_targets: bool = True
    many_categories: bool = False
    max_rows: int = 30
    max_features: int = 4
    scale: int = 1

    def __attrs_post_init__(self) -> None:
        if not (self.numbers or self.categories):
            raise OptionError("numbers and categories are both off; allow at least one")
        if self.extremes not in (False, "ordinary", True):
            raise OptionError(f"extremes is {self.extremes!r}; give False, 'ordinary' or True")
        require_count("classes", self.classes, least=2)
        require_count("max_rows", self.max_rows, least=1)
        require_count("max_features", self.max_features, least=1)

    def seeded(self, count: int, seed: int) -> Iterator[Sample]:
        require_count("seed", seed, least=0)
        random = Random(int(seed))
        return (self.drawn(random) for _ in range(count))

    def drawn(self, random: Random) -> Sample:
        """Each choice has its plainest option first, which is what Hypothesis shrinks towards."""
        size = min(random.choice((4, 6, 8, 12, self.max_rows, 20, 3, 1)), self.max_rows)
        size *= self.scale
        ordinary, extreme = bool(self.extremes), self.extremes not in (False, "ordinary")

        def cells[T](usual: Sequence[Sequence[T]], awkward: Sequence[Sequence[T]] = ()) -> list[T]:
            pool = random.choice([*usual, *usual, *usual, *awkward])
            return [pool[byte % len(pool)] for byte in random.randbytes(size)]

        def one_in(n: int) -> bool:
            return random.randint(1, n) == n

        bounded = [pool for pool in _EXTREME_NUMBERS if extreme and max(pool) <= self.largest]
        columns: list[Sequence[Hashable]] = []
        numeric: list[bool] = []
        coins = size >= _MANY and one_in(4)  # columns of two values, whose small gains come close
        for _ in range(self.max_features if coins else random.randint(1, self.max_features)):
            numeric.append(self.numbers and (not self.categories or one_in(2)))
            column: Sequence[Hashable] = (
                cells(_NUMBERS, [*_ORDINARY_NUMBERS * ordinary, *bounded])
                if numeric[-1]
                else cells(_CATEGORIES, _AWKWARD_CATEGORIES * ordinary)
            )
            if coins:
                column = cells(_NUMBERS[:1]) if numeric[-1] else cells(_CATEGORIES[:1])
            elif size > _MANY and (numeric[-1] or self.many_categories) and one_in(3):
                order = sorted(range(size), key=random.randbytes(size).__getitem__)
                column = [float(i) if numeric[-1] else f"p{i}" for i in order]
            elif one_in(8):  # a constant column, or a tie with the one before
                repeats = numeric[-2:-1] == numeric[-1:] and one_in(2)
                column = columns[-1] if repeats else [column[0]] * size
            if self.missing and one_in(2):
                holes = cells([(False, False, False, True), (False, True)])
                column = [None if hole else cell for cell, hole in zip(column, holes, strict=True)]
            columns.append(column)

        target: Sequence[Hashable]
        if self.regression:
            values = cells(_TARGETS, _EXTREME_TARGETS * extreme)
            target = values if self.negative_targets else list(map(abs, values))
        else:
            classes = 2 if coins else self.classes
            target = cells([pool for pool in _LABELS if len(pool) <= classes])
        if size >= _MANY and not coins and len(set(target[:3])) == 1:  # all but pure
            target = [target[0]] * (size - 1) + [[*dict.fromkeys(target)][-1]]
        rows = list(zip(*columns, target, strict=True))
        if len(columns) > 1 and size >= 4 and one_in(10):
            rows = _xor(rows)
        elif one_in(20):  # nothing to test at all
            rows = [(*rows[0][:-1], row[-1]) for row in rows]
        if one_in(8):
            rows = (rows * 2)[: self.max_rows * self.scale]
        size = len(rows)
        names = tuple(f"x{i}" for i in range(len(columns)))
        pools = (*_WHOLE_WEIGHTS, *(() if self.weights == "whole" else _FRACTIONAL_WEIGHTS))
        return Sample(
            names,
            tuple(rows),
            tuple(name for name, is_numeric in zip(names, numeric, strict=True) if is_numeric),
            tuple(cells(pools)) if self.weights else None,
        )


def traits(sample: Sample) -> frozenset[str]:
    """What is unusual about a table. Extreme numbers count as awkward ones too."""
    cells = {cell for row in sample.rows for cell in row}
    plain = {x for pool in (*_NUMBERS, *_TARGETS) for x in pool}
    awkward = {abs(x) for x in cells if isinstance(x, float)} - {abs(x) for x in plain}
    has = {
        "missing values": None in cells,
        "weights": set(sample.weights or ()) - {1},
        "awkward text": any(isinstance(cell, str) and not cell.isalnum() for cell in cells),
        "awkward numbers": awkward,
        "extreme numbers": awkward.difference(NEIGHBOURS, *_ORDINARY_NUMBERS),
    }
    return frozenset(trait for trait, present in has.items() if present)


def _xor(rows: list[tuple[Hashable, ...]]) -> list[tuple[Hashable, ...]]:
    """Four rows in which neither of the first two features says anything alone."""
    xs, ys, *others, targets = (list(dict.fromkeys(c)) * 2 for c in zip(*rows, strict=True))
    rest = [cells[0] for cells in others]
    return [(xs[i], ys[j], *rest, targets[i ^ j]) for i in (0, 1) for j in (0, 1)]
