"""Scoring a split, for all the nodes of a level at once.

Weights and sums are integers throughout, so a running sum can cross from node to node without
error, and tests that make the same partition get the same score.
"""

from functree.growing.criteria.base import Criterion, Items, Scores
from functree.growing.criteria.entropy import Entropy
from functree.growing.criteria.gini import Gini
from functree.growing.criteria.squared_error import SquaredError

__all__ = ["CRITERIA", "Criterion", "Entropy", "Items", "Scores"]

CRITERIA: dict[str, type[Criterion]] = {
    "entropy": Entropy,
    "gini": Gini,
    "squared_error": SquaredError,
}
