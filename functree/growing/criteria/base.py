"""What the searches ask of a criterion."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from functree.data.column import Codes, Floats, Ints
from functree.growing.arrays import totals
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem, Weights

# The drop in impurity plus the criterion's floor, which leaves 0 free to mean "no test".
Scores: TypeAlias = NDArray[np.number]


class Items:
    """Things to put in order and cut in two, in segments: cases in nodes, or counts of values.

    An item's `outcome` is its class, or in regression its weighted deviation. Its mass is 1 unless
    given. `node` is each segment's node, if the segments are not simply the nodes.
    """

    def __init__(
        self, segment: Ints, size: Ints, mass: Ints | None, outcome: Codes, node: Ints | None = None
    ) -> None:
        self.segment, self.size, self.mass = segment, size, mass
        self.outcome, self.node = outcome, node
        self.total = size if mass is None else totals(segment, len(size), mass)

    def along(self, of_node: Scores) -> Scores:
        """A quantity of the nodes, for each position of the sorted items."""
        return (of_node if self.node is None else of_node.take(self.node)).repeat(self.size)


class Sweep(NamedTuple):
    """How to score the cut after each of some items, once they are sorted.

    Each item carries `payload`, of `bits` bits, through the sort. `scorer` takes the mass on each
    side of each cut, and then the sorted payloads: the first stage can serve many orderings.
    """

    payload: Codes
    bits: int
    scorer: Callable[[Ints, Ints], Callable[[Codes], Scores]]


class Criterion(ABC):
    """Mass is weight as an integer. Where weights are `scaled`, it is `unit` times the weight."""

    floor: float
    slack: Scores  # the most by which rounding can separate two of a node's equal scores
    certain = 0  # up to this weight, a node's equal scores are a true tie
    cases: Items

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        self.problem, self.weight = problem, cases.weight
        self._keys: dict[int, Ints] = {}
        whole = cases.weight.dtype.kind == "i"
        self.scaled = not whole or not self._can_count(cases.weight)
        self.unit: Floats | float = 1.0
        self.mass = cast("Ints | None", cases.weights)
        if self.scaled:  # to a total near 2**52 in each node
            exponent = 52 - self._exponents(cases.weight)
            weights = 1.0 if cases.weights is None else np.asarray(cases.weights, np.float64)
            mass = np.rint(np.ldexp(weights, exponent.take(cases.node)))
            self.mass = np.maximum(mass, 1).astype(np.intp)
            self.unit = np.ldexp(1.0, np.minimum(exponent, 1000))
        self.least: Floats | None = None  # the mass that each branch needs
        if min_leaf := problem.algorithm.min_leaf:
            rounding = 0 if whole else cases.size + 64
            self.least = np.full(len(cases), min_leaf) * self.unit - rounding

    @property
    @abstractmethod
    def worth(self) -> Floats | float:
        """The impurity, times the node's weight, of one point of score."""

    @abstractmethod
    def sweep(self, items: Items) -> Sweep: ...

    @abstractmethod
    def two_way(self, left: Ints, right: Ints, node: Ints) -> tuple[Scores, Ints, Ints]:
        """Scores and the mass on each side, from totals whose first axis runs over the classes."""

    def node_and_class(self, shift: int) -> Ints:
        """For each case, its node shifted left, plus its class if it has one."""
        if (keys := self._keys.get(shift)) is None:
            keys = self.cases.segment << shift
            if self.problem.schema.labels:
                keys += self.cases.outcome
            self._keys[shift] = keys
        return keys

    def _can_count(self, weight: Weights) -> bool:
        """Whether whole weights with these totals can serve as mass."""
        return True

    def _exponents(self, weight: Weights) -> Ints:
        return np.asarray(np.frexp(weight)[1], np.intp)
