"""The mean and variance of each node's target, at any scale and the same in any row order."""

import numpy as np

from functree.data.column import Floats, Ints
from functree.growing.arrays import totals
from functree.growing.frontier import Frontier
from functree.growing.problem import Problem

_MOST_COPIES = 1 << 24  # up to this weight, a case counts exactly as that many copies would
_COARSE = 64  # from this weight on, a case has fewer bits than a float
_BITS = 59  # of a node's total, leaving room for values up to 4


class Spread:
    """`deviation` from the mean and `variance` are in a unit, per node, that keeps them below 4.

    Sums are taken in fixed point, where they are exact. Weight × 1 sums to `one`.
    """

    def __init__(self, problem: Problem, cases: Frontier) -> None:
        self._cases, node, count = cases, cases.node, len(cases.size)
        fraction, exponent = np.frexp(cases.weight)
        self.one = fraction * 2.0**_BITS
        heaviest, weights = cases.weight[cases.weight.argmax()], cases.weights
        as_copies = weights is None or (weights.dtype.kind == "i" and heaviest <= _MOST_COPIES)
        self._copies = weights if as_copies else None
        self._as_copies, self._needs_more_bits = as_copies, heaviest >= _COARSE
        each = 1.0 if as_copies or weights is None else weights
        self._scale: Floats = np.ldexp(each, (_BITS - exponent).take(node))

        y, low, high = problem.measurements.take(cases.rows), np.empty(count), np.empty(count)
        low[node] = high[node] = y
        np.minimum.at(low, node, y)
        np.maximum.at(high, node, y)
        middle = np.maximum(low * 0.5 + high * 0.5, low)
        self._exponent = np.frexp(np.maximum(high - middle, middle - low))[1]
        self.deviation: Floats = np.ldexp(y - middle.take(node), (-self._exponent).take(node))
        shift = self._mean(self.deviation)
        self.deviation -= shift.take(node)
        self.variance = self._mean(self.deviation * self.deviation)
        self.mean = np.minimum(np.maximum(middle + np.ldexp(shift, self._exponent), low), high)
        self.impure = low < high

    @property
    def squared_error(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(np.ldexp(self.variance * self._cases.weight, 2 * self._exponent))

    def moments(self, values: Floats) -> Ints:
        """Weight × value, in fixed point."""
        moments = np.rint(values * self._scale).astype(np.intp)
        return moments if self._copies is None else moments * self._copies.astype(np.intp)

    def _mean(self, values: Floats) -> Floats:
        node, count = self._cases.node, len(self.one)
        if not self._as_copies:  # a light case may hold all the spread, so scale to the products
            products, largest = values * self._scale, np.zeros(count)
            np.maximum.at(largest, node, np.abs(products))
            bits = 62 - np.frexp(largest * self._cases.size)[1]
            sums = totals(node, count, np.rint(np.ldexp(products, bits.take(node))).astype(np.intp))
            return np.asarray(np.ldexp(sums, -bits) / self.one)
        mean: Floats = totals(node, count, self.moments(values)) / self.one
        if self._needs_more_bits:  # add what rounding left out
            scaled = values * self._scale
            left_out = totals(node, count, self.moments(scaled - np.rint(scaled)))
            weight = self._cases.weight
            mean += left_out / self.one * (weight / self.one) * (weight >= _COARSE)
        return mean
